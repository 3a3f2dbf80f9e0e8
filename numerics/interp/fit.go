package interp

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// Fit describes the interpolant of a target. A result below 1e-300 of the
// target's L2 norm that no precision so far could tell from zero is given as
// exactly zero.
type Fit struct {
	// Norm is the interpolant's norm in the kernel's space, (61).
	Norm arith.Estimate
	// ErrorL2 and ErrorSup measure its distance from the target over the domain.
	ErrorL2, ErrorSup arith.Estimate
}

// negligibleBits is the size of 1e-300, rounded away from zero.
const negligibleBits = -997

// Fit interpolates the target. With arith.ErrCeiling comes whatever is known.
func (in *Interpolator) Fit(ctx context.Context, target *quad.Target) (Fit, error) {
	return in.fitFrom(ctx, target, in.sampled(target))
}

func (in *Interpolator) fitFrom(ctx context.Context, target *quad.Target, data source) (Fit, error) {
	job := in.newFitting(target, data)
	err := in.climb(ctx, in.base.bits(), func(s stage) error { return s.fit(ctx, job) })
	return job.result, err
}

// fitting is one target on its way up the ladder.
type fitting struct {
	target   *quad.Target
	geometry Geometry
	source   source
	data     nodeValues
	// floor is the size below which a result counts as zero, once that is needed.
	floor  *float64
	result Fit
}

func (in *Interpolator) newFitting(target *quad.Target, data source) *fitting {
	return &fitting{target: target, geometry: in.geometry, source: data}
}

func (job *fitting) zeroLevel(ctx context.Context) (float64, error) {
	if job.floor == nil {
		norm, err := targetNorm(ctx, job.target, 2)
		if err != nil {
			return 0, err
		}
		job.floor = new(size(norm) + negligibleBits)
	}
	return *job.floor, nil
}

// targetNorm returns the target's L2 norm.
func targetNorm(ctx context.Context, target *quad.Target, digits int) (arith.Estimate, error) {
	f := arith.Multiprecision(arith.DigitBits(digits) + 32)
	norms, err := quad.Norms(ctx, f, target, quad.Residual[arith.Multi]{
		Digits: digits, L2: true, Log2Noise: math.Inf(-1),
		Eval: func(z []arith.Multi, block *quad.Block[arith.Multi]) error {
			f.Copy(z, block.Target)
			return nil
		},
	})
	return norms.L2, err
}

// fitted is an interpolant on one rung, with the sizes of its errors.
type fitted[T any] struct {
	values []T
	on     blockFunction[T]
	norm   *T
	// The norm is norm·2^normExp.
	normExp          int
	noise, normNoise float64
}

func (r *rung[T]) Interpolate(ctx context.Context, job *fitting) (g fitted[T], err error) {
	f, order := r.field, float64(r.order)
	if bits := r.bits() + guardBits + int(max(0, r.reach()-log2Rat(r.set.Domain.Length()))); job.data.field == nil || job.data.field.Bits() < bits {
		if job.data, err = job.source(ctx, max(bits, arith.DoubleBits+guardBits)); err != nil {
			return g, err
		}
	}
	top := largest(job.data.field, job.data.values)
	if err := inRange(f, top); err != nil {
		return g, err
	}
	g.values = arith.Convert(f, job.data.field, job.data.values)
	relative, spread := rounding(f, r.problem), size(job.geometry.Lebesgue)+1
	dataNoise := max(job.data.noise, top+relative) + 1
	// An error in the data reaches the norm through L⁻¹.
	sensitivity := (size(job.geometry.InverseNorm) + math.Log2(float64(len(g.values)))) / 2
	if r.order == 1 {
		one := r.basis.Interpolate(g.values)
		g.on, g.norm = pointByPoint(ctx, f, r.set.Dim, one.at), one.norm
		dataNoise = max(dataNoise, one.mass+relative+1)
		if g.noise = spread + dataNoise; g.norm != nil {
			g.normNoise = dataNoise + sensitivity
			return g, nil
		}
	} else {
		product := &kronecker[T]{field: f, n: r.factorSet.Len(), along: r.basis.Nodal, root: partial[T]{values: g.values}}
		g.on, g.noise = product.on(ctx), spread+math.Log2(order)+max(dataNoise, top+relative+r.basis.Loss())+1
	}
	whitened, exp := arith.CloneVector(f, g.values), 0
	if err := alongAxes(ctx, whitened, r.factorSet.Len(), r.order, func(line []T) { exp = r.basis.Whiten(line) }); err != nil {
		return g, err
	}
	g.norm, g.normExp = f.New(), exp*r.order
	linalg.Norm(f, g.norm, whitened)
	g.normNoise = max(dataNoise+sensitivity, g.normSize(f)+relative+r.basis.Loss()) + math.Log2(order) + 1
	return g, nil
}

func (g fitted[T]) normSize(f arith.Field[T]) float64 {
	return arith.Log2(f, g.norm) + float64(g.normExp)
}

func (r *rung[T]) fit(ctx context.Context, job *fitting) error {
	defer arith.Phase(ctx, "fit", r.bits())()
	f := r.field
	g, err := r.Interpolate(ctx, job)
	if err != nil {
		return err
	}
	norm := scaled(arith.Within(f, g.norm, float64(f.Bits())), g.normExp)
	if job.result.Norm, err = r.resolve(ctx, job, norm, g.normNoise); err != nil && !r.last(err) {
		return err
	}
	normErr := err
	// A few samples show most shortfalls before the integration does. The L2
	// norm of an error that crowds into a corner is that much below them.
	crowding := float64(r.set.Dim)*math.Log2(r.perAxis()+1)/2 + 2
	sample, err := r.sampleError(job.target, g)
	if err != nil {
		return err
	}
	if _, err := r.resolve(ctx, job, sample, g.noise+crowding); err != nil && !r.last(err) {
		return err
	}
	norms, err := quad.Norms(ctx, f, job.target, quad.Residual[T]{
		Layout: r.layout(), Digits: r.digits, L2: true, Sup: true, Log2Noise: g.noise,
		Eval: func(z []T, block *quad.Block[T]) error {
			if err := g.on(z, block.Axes); err != nil {
				return err
			}
			for i := range z {
				f.Sub(&z[i], &block.Target[i], &z[i])
			}
			return nil
		},
	})
	if err != nil {
		return err
	}
	// Past the digits asked for, the cells' polynomials are good only to float64's rounding.
	norms.Sup = norms.Sup.WidenRelative(math.Exp2(-r.accuracy() - 4))
	var supErr, l2Err error
	job.result.ErrorSup, supErr = r.resolve(ctx, job, norms.Sup, g.noise)
	job.result.ErrorL2, l2Err = r.resolve(ctx, job, norms.L2, g.noise+float64(r.set.Dim)*log2Rat(r.set.Domain.Length())/2)
	if job.result.ErrorSup.IsExact() {
		job.result.ErrorL2, l2Err = job.result.ErrorSup, nil
	}
	return errors.Join(l2Err, supErr, normErr)
}

// last reports whether err asks for a higher rung where there is none.
func (r *rung[T]) last(err error) bool {
	_, lacking := errors.AsType[shortfall](err)
	return lacking && r.bits() == arith.MaxBits
}

// resolve widens a result by its rounding noise. If that drowns it, it is zero
// or comes with a shortfall.
func (r *rung[T]) resolve(ctx context.Context, job *fitting, result arith.Estimate, noise float64) (arith.Estimate, error) {
	if math.IsNaN(noise) || math.IsInf(noise, 1) {
		return arith.Estimate{}, arith.ErrPrecision
	}
	if math.IsInf(noise, -1) || !result.Known() {
		return result, nil
	}
	bits, clearance := float64(r.bits()), size(result)-noise
	switch {
	case clearance >= r.accuracy():
		return result.Widen(exp2(noise)), nil
	case clearance > 0:
		return result.Widen(exp2(noise)), shortfall{bits + r.accuracy() - clearance}
	}
	floor, err := job.zeroLevel(ctx)
	if err != nil {
		return arith.Estimate{}, err
	}
	if max(noise, arith.BigLog2(result.Upper()))+1 < floor || math.IsInf(floor, -1) {
		return arith.Exact(0), nil
	}
	step := min(max(bits, 48), noise-floor+16)
	return result.Widen(exp2(noise)), shortfall{bits + max(8, step) - 8}
}

// sampleError returns the largest error at a few points on the domain's diagonal.
func (r *rung[T]) sampleError(target *quad.Target, g fitted[T]) (arith.Estimate, error) {
	f, cell := r.field, 1/r.perAxis()
	sampler, place, work, x := quad.NewSampler(f, target), newPlacer(f, r.set.Domain), f.Vector(3), f.Vector(r.set.Dim)
	value, worst, axes := &work[1], &work[2], make([]quad.Axis[T], len(x))
	for a := range axes {
		axes[a].Points = x[a : a+1]
	}
	for _, fraction := range []float64{0.23 * cell, 0.5 + 0.31*cell, 0.618, 1 - 0.19*cell, 1 - cell/1024} {
		place.fromUnit(x, fractions(f, slices.Repeat([]float64{fraction}, len(x))...))
		if err := errors.Join(g.on(work[:1], axes), sampler.Eval(value, x)); err != nil {
			return arith.Estimate{}, err
		}
		if f.Sub(value, value, &work[0]); !f.Finite(value) {
			return arith.Estimate{}, arith.ErrPrecision
		}
		if f.CmpAbs(value, worst) > 0 {
			f.Abs(worst, value)
		}
	}
	return arith.Estimate{Value: f.Big(worst)}, nil
}
