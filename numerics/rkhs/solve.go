package rkhs

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// MaxMatrixBytes bounds a Gram matrix on the rungs above float64. A fit that
// would need a larger one keeps the digits that it has.
const MaxMatrixBytes = 2 << 30

var errTooLarge = fmt.Errorf("more precision would need a Gram matrix of over %d GiB", MaxMatrixBytes>>30)

// Solve calls emit once with the fit for each of the problem's penalties, as
// soon as it is known.
func Solve(ctx context.Context, problem sample.Problem, emit func(i int, fit sample.Fit)) error {
	size, err := problem.Train.Size()
	if err != nil {
		return err
	}
	if size.Sign() == 0 {
		return solveZero(problem, emit)
	}
	j := &job{Problem: problem, size: size, emit: emit, best: make([]sample.Fit, len(problem.Penalties)), done: make([]bool, len(problem.Penalties))}
	var interpolating, penalised []int
	for i, penalty := range problem.Penalties {
		if penalty.Interpolates() {
			interpolating = append(interpolating, i)
		} else {
			penalised = append(penalised, i)
		}
	}
	if problem.Loss.Kind == loss.Square {
		err = j.solveSquare(ctx, penalised)
	} else {
		err = j.solveConvex(ctx, penalised)
	}
	if err != nil {
		return err
	}
	return j.interpolate(ctx, interpolating)
}

// solveZero emits the zero function, which fits values that are all zero.
func solveZero(problem sample.Problem, emit func(int, sample.Fit)) error {
	zero, train := arith.Exact(0), exactScore(problem.Train.Len())
	fit := sample.Fit{Objective: zero, Norm: zero, Train: train, Drift: new(big.Float)}
	if problem.Test != nil {
		size, err := problem.Test.Size()
		if err != nil {
			return err
		}
		fit.Test = sample.Score{Lines: problem.Test.Len(), Distance: arith.Estimate{Value: size}.WidenRelative(1e-25)}
	}
	distinct := problem.Train.Subset(distinctSpan(problem.Train).basis)
	for i, penalty := range problem.Penalties {
		own, centres := fit, distinct
		if problem.Loss.Kind == loss.Square || penalty.Interpolates() {
			own.Ridge = arith.OfDecimal(penalty.Lambda)
			if penalty.Lambda.Sign() > 0 {
				centres = problem.Train
			}
			if problem.LeaveOneOut && !penalty.Constrains() {
				own.LeftOut = &train
			}
		}
		own.Function = kernel.Expansion{Kernel: problem.Kernel.Spec, Centres: centres.Coordinates(arith.DoubleBits), Weights: make([]arith.Decimal, centres.Len())}
		emit(i, own)
	}
	return nil
}

// job is a problem on its way up the ladder.
type job struct {
	sample.Problem
	// size is the norm of the training values.
	size *big.Float
	emit func(int, sample.Fit)
	// best holds the latest fit of each penalty that is not done.
	best []sample.Fit
	done []bool
	// span is found when it is first needed.
	span *span
}

func (j *job) settled(fit sample.Fit) bool { return j.Settled(fit, j.size) }

// offer emits a fit if it is settled, and otherwise keeps it.
func (j *job) offer(i int, fit sample.Fit) {
	switch {
	case j.settled(fit):
		j.finish(i, fit)
	case fit.Train.Lines > 0:
		j.best[i] = fit
	}
}

func (j *job) finish(i int, fit sample.Fit) {
	j.emit(i, fit)
	j.best[i], j.done[i] = sample.Fit{}, true
}

// climb calls attempt at rising precision, from bits on, until the given
// penalties are done. If the ladder ends first, it emits what is known.
func (j *job) climb(ctx context.Context, bits int, penalties []int, attempt func(bits int, pending []int) error) error {
	pending := slices.Clone(penalties)
	for ; len(pending) > 0; bits = nextBits(bits) {
		err := ctx.Err()
		if err == nil {
			err = attempt(bits, pending)
		}
		pending = slices.DeleteFunc(pending, func(i int) bool { return j.done[i] })
		if err == nil || errors.Is(err, arith.ErrPrecision) {
			if bits < arith.MaxBits {
				continue
			}
			err = arith.ErrCeiling
		}
		if !errors.Is(err, arith.ErrCeiling) && !errors.Is(err, errTooLarge) && !errors.Is(err, errStalled) {
			return err
		}
		for _, i := range pending {
			j.best[i].Shortfall = err.Error()
			j.finish(i, j.best[i])
		}
		return nil
	}
	return nil
}

// nextBits returns the rung after bits. The cost of a rung grows with the square
// of its precision, so the high ones are taken in smaller steps.
func nextBits(bits int) int {
	if bits < 256 {
		return arith.RungBits(2*bits - 12)
	}
	return min(arith.MaxBits, arith.RungBits(bits+bits/2))
}

// sorted returns the penalties from the strongest to the weakest.
func (j *job) sorted(penalties []int) []int {
	return slices.SortedStableFunc(slices.Values(penalties), func(a, b int) int {
		p, q := j.Penalties[a], j.Penalties[b]
		if p.Radius != q.Radius {
			return p.Radius.Cmp(q.Radius)
		}
		return q.Lambda.Cmp(p.Lambda)
	})
}
