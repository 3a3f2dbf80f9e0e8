package rkhs

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// penalisedFit returns the results for the current λ.
func (c *convex[T]) penalisedFit(ctx context.Context, p certificate[T]) (sample.Fit, error) {
	fit, err := c.results(ctx, p, p.gap(), true)
	if err != nil || c.job.TestOnly {
		return fit, err
	}
	penalty := around(c.f, p.square, p.squareError()).Mul(around(c.f, c.lambda, p.lambda.Times(c.roundoff))).Mul(arith.Exact(0.5))
	fit.Objective = c.summedLoss(p, p.gap()).Add(penalty)
	if !c.loss.Kind.Classifies() && c.f.Sign(c.tube) == 0 && c.job.Train.Conflict() == nil {
		exact, err := c.resting(ctx, p)
		if exact {
			fit.Train = exactScore(c.n)
		}
		return fit, err
	}
	return fit, nil
}

// summedLoss returns the loss, to within its rounding and the given slack.
func (c *convex[T]) summedLoss(p certificate[T], slack arith.Magnitude) arith.Estimate {
	summing := arith.SizeOf(c.f, p.loss).Times(c.roundoff, count(c.n))
	return around(c.f, p.loss, slack.Plus(summing).Plus(p.squareError().Times(p.lambda, arith.Size(2))))
}

// results returns all but the objective, for a solution that has the given gap.
// sameLambda says that the true solution belongs to the current λ.
func (c *convex[T]) results(ctx context.Context, p certificate[T], gap arith.Magnitude, sameLambda bool) (fit sample.Fit, err error) {
	f, distance := c.f, p.distance(gap).Plus(p.mass.Times(c.roundoff, c.rounding.Peak.Sqrt()))
	train := sample.Predictions[T]{Values: c.fitted, Errors: f.Vector(c.n), Sizes: f.Vector(c.n)}
	for i := range c.n {
		if reach := arith.SizeOf(f, c.matrix.At(i, i)).Sqrt(); reach > arith.Nothing || !wide(f) {
			arith.SetMagnitude(f, &train.Errors[i], distance.Times(reach).Plus(p.noise))
			arith.SetMagnitude(f, &train.Sizes[i], p.mass.Times(reach, c.rounding.Peak.Sqrt()))
		}
	}
	fit.Train = sample.Measure(f, train, c.values)
	fit.Norm = around(f, p.square, p.squareError()).Abs().Sqrt().Widen(distance.Big())
	if c.job.Within != nil {
		fit.Function, fit.Drift = withoutZeros(function(c.design, c.weights)), distance.Big()
	}
	if c.test != nil {
		fit.Test, err = c.testScore(ctx, p, gap, distance, sameLambda)
	}
	return fit, err
}

// testScore scores the test points. Far from the data a prediction is smaller
// than any distance in the norm, and its sign follows from the weights' errors.
func (c *convex[T]) testScore(ctx context.Context, p certificate[T], gap, distance arith.Magnitude, sameLambda bool) (sample.Score, error) {
	f, stacked := c.f, arith.NewMatrix(c.f, 3, c.n)
	o := outlook[T]{value: 0, size: 1, mass: absolute(f, stacked.Row(1), c.weights)}
	f.Copy(stacked.Row(0), c.weights)
	moving := c.moving(p, distance, sameLambda)
	for _, line := range moving {
		f.SetInt(stacked.At(2, line), 1)
	}
	var err error
	if o.products, err = c.test.products(ctx, stacked); err != nil {
		return sample.Score{}, err
	}
	score := c.test.score(o, func(i int) arith.Magnitude { return distance.Times(c.test.reach[i]) })
	if score.Doubts == 0 || !c.test.signs || !c.test.radial() {
		return score, nil
	}
	// The dual of the logistic loss has a second derivative of at least 4.
	shift := gap.Times(-1).Sqrt().Over(p.lambda)
	if c.loss.Kind != loss.Logistic {
		shift, err = c.weightError(ctx, moving, distance)
	}
	return c.test.score(o, func(i int) arith.Magnitude {
		exposure := arith.SizeOf(f, o.products.At(i, 2))
		exposure = exposure.Plus(c.test.rounding(exposure, count(len(moving))))
		return min(distance.Times(c.test.reach[i]), shift.Times(exposure))
	}), err
}

// moving returns the lines whose weight may differ from the true solution's.
func (c *convex[T]) moving(p certificate[T], distance arith.Magnitude, sameLambda bool) (lines []int) {
	if c.loss.Kind != loss.Logistic {
		lines = c.tight(p, distance)
	}
	for i := range c.n {
		if c.loss.Kind == loss.Logistic || !sameLambda && c.f.Sign(&c.weights[i]) != 0 {
			lines = append(lines, i)
		}
	}
	return lines
}

// withoutZeros returns an expansion without the centres that have no weight.
func withoutZeros(e kernel.Expansion) kernel.Expansion {
	kept, dim := kernel.Expansion{Kernel: e.Kernel}, e.Kernel.Dim
	for j, weight := range e.Weights {
		if weight.Sign() != 0 {
			kept.Centres, kept.Weights = append(kept.Centres, e.Centres[j*dim:(j+1)*dim]...), append(kept.Weights, weight)
		}
	}
	return kept
}
