package rkhs

import (
	"context"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// interpolate finds the interpolant of least norm, for each of the penalties.
func (j *job) interpolate(ctx context.Context, penalties []int) error {
	conflict := j.Train.Conflict()
	return j.climb(ctx, arith.Float64Bits, penalties, func(bits int, pending []int) error {
		fit := sample.Fit{Infeasible: conflict}
		if conflict == nil {
			span, err := j.findSpan(ctx)
			if err != nil {
				return err
			}
			if !span.feasible {
				fit.Infeasible = &sample.InfeasibleError{Rank: len(span.basis)}
			} else if fit, err = j.interpolant(ctx, bits, j.Train.Subset(span.basis), span.essential); err != nil {
				return err
			}
		}
		for _, i := range pending {
			j.offer(i, fit)
		}
		return nil
	})
}

// interpolant interpolates on a basis, whose Gram matrix is regular.
func (j *job) interpolant(ctx context.Context, bits int, basis *sample.Set, essential []bool) (sample.Fit, error) {
	rungs := arith.Rungs[interpolation, sample.Fit]{Float64: interpolateOn[float64], Double: interpolateOn[arith.Double], Multi: interpolateOn[arith.Multi]}
	own := *j
	own.LeaveOneOut = j.LeaveOneOut && essential != nil && !j.Loss.Kind.Classifies()
	return rungs.At(ctx, bits, interpolation{&own, basis, essential})
}

type interpolation struct {
	*job
	basis     *sample.Set
	essential []bool
}

func interpolateOn[T any](ctx context.Context, f arith.Field[T], p interpolation) (sample.Fit, error) {
	d, err := newDesign(f, p.Kernel, p.basis)
	if err != nil {
		return sample.Fit{}, err
	}
	r := &ridge[T]{design: d, job: p.job, essential: p.essential}
	if r.test, err = newQueries(d, p.Problem); err != nil {
		return sample.Fit{}, err
	}
	if r.inverse, err = newDirect(d); err != nil {
		return sample.Fit{}, err
	}
	fits, err := r.fits(ctx, f.Vector(1), make([]arith.Decimal, 1), make([]*radius[T], 1))
	if err != nil {
		return sample.Fit{}, err
	}
	return fits[0], nil
}

// trySlack offers the least-squares fit of least norm to the penalties whose
// bound it meets, and marks those whose bound it breaks as binding.
func (j *job) trySlack(ctx context.Context, bits int, penalties []int, binding map[int]bool) error {
	span, err := j.findSpan(ctx)
	if err != nil {
		return err
	}
	basis, distance := j.Train.Subset(span.basis), arith.Exact(0)
	if !span.feasible {
		var projected []*big.Float
		if projected, distance, err = j.project(ctx, span, bits); err != nil {
			return err
		}
		basis = basis.WithValues(func(int) ([]*big.Float, error) { return projected, nil })
	}
	whole := *j
	whole.TestOnly = false // the norm decides whether the fit is the answer
	fit, err := whole.interpolant(ctx, bits, basis, nil)
	if err != nil || !fit.Norm.Known() {
		return err
	}
	fit.Train.Distance, fit.Objective = distance, distance.Mul(distance).Mul(arith.Exact(0.5))
	for _, i := range penalties {
		room := arith.OfDecimal(j.Penalties[i].Radius).Sub(fit.Norm)
		// A norm that equals the bound to 50 digits is taken to meet it.
		const equal = 166
		switch {
		case room.Upper().Sign() < 0:
			binding[i] = true
		case room.Lower().Sign() >= 0 || fit.Norm.Accuracy() > equal:
			j.offer(i, fit)
		}
	}
	return nil
}
