package rkhs

import (
	"context"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// meet minimises the loss subject to a bound on the norm, by a search for the λ
// at which the bound is met, or for proof that it never is.
func (c *convex[T]) meet(ctx context.Context, bound arith.Decimal, start **iterate) (sample.Fit, error) {
	const maxRounds = 200
	f, search := c.f, newSearch(c.f, bound)
	var level plateau[T]
	least, idle := arith.Unbounded, 0
	for round := 1; ; round++ {
		p, err := c.minimise(ctx, start)
		if err != nil {
			return sample.Fit{}, err
		}
		distance, mismatch := p.distance(p.gap()), search.mismatch(f, p.square)
		blur := distance.Times(decimalSize(bound), arith.Size(4)).Plus(p.squareError())
		if f.Cmp(p.square, search.square) < 0 && mismatch > blur {
			if fit, found, err := c.slackFit(ctx, p, &level); found || err != nil {
				return fit, err
			}
			if level.possible {
				search.stride = math.Min(search.stride, 20)
			}
		}
		if idle++; mismatch < least-1 || mismatch > blur {
			least, idle = mismatch, 0
		}
		if mismatch <= p.squareError().Plus(2*distance) || idle == 3 || round == maxRounds || !c.advance(search, p) {
			return c.boundFit(ctx, p, search)
		}
		if !c.holds(arith.SizeOf(f, c.lambda)) || distance > arith.SizeOf(f, p.square).Sqrt().Times(-4) {
			return sample.Fit{}, arith.ErrPrecision
		}
	}
}

// advance takes one step of the search, and moves the weights along their path.
func (c *convex[T]) advance(search *radius[T], p certificate[T]) bool {
	// Where the response is not on a slope it is proportional to 1/λ, which gives
	// the derivative of the weights in log λ.
	f, tangent, image, v := c.f, c.f.Vector(c.n), c.f.Vector(c.n), c.f.Vector(3)
	derivative, lambda, move := &v[0], &v[1], &v[2]
	f.SetInt(move, -1)
	f.Scale(tangent, move, c.weights)
	if c.loss.Kind != loss.Logistic {
		for _, line := range c.system.lines {
			f.SetInt(&tangent[line], 0)
		}
	}
	c.linearSolve(tangent, image)
	f.Dot(derivative, c.weights, image)
	f.MulInt(derivative, derivative, 2)
	f.Set(lambda, c.lambda)
	if !search.step(f, lambda, p.square, derivative) {
		return false
	}
	f.Quo(move, lambda, c.lambda)
	f.Log(move, move)
	near := math.Abs(f.Float64(move)) < 0.05
	c.moveTo(lambda)
	if near || c.loss.Kind == loss.Logistic {
		f.AddScaled(c.weights, move, tangent)
		f.AddScaled(c.fitted, move, image)
		f.Copy(c.centre, c.weights)
	}
	return true
}

// boundFit returns the results where the norm is at its bound R. The function,
// shrunk into the ball if need be, has a loss that exceeds the dual value less
// λ·R²/2 by the gap, the mismatch of the norms, and what shrinking costs.
func (c *convex[T]) boundFit(ctx context.Context, p certificate[T], search *radius[T]) (sample.Fit, error) {
	f, square := c.f, arith.SizeOf(c.f, search.square)
	mismatch := search.mismatch(f, p.square).Plus(p.squareError()).Plus(square.Times(c.roundoff, arith.Size(4)))
	shrinking := mismatch.Over(square).Times(length(f, c.fitted), count(c.n).Sqrt())
	if c.loss.Kind == loss.Logistic && shrinking < -4 {
		// No slope of the logistic loss exceeds the loss itself.
		shrinking = shrinking.Times(min(0, arith.SizeOf(f, p.loss)+1))
	}
	gap := p.gap().Plus(mismatch.Times(p.lambda, -1)).Plus(shrinking)
	fit, err := c.results(ctx, p, gap, false)
	fit.Objective = c.summedLoss(p, gap)
	return fit, err
}

// plateau watches the solution as λ falls, for the cases in which the least loss
// is not known beforehand: a kernel of finite rank, or the logistic loss where
// every point has both labels.
type plateau[T any] struct {
	examined, possible bool
	// below is the λ under which all of the Gram matrix's range has had its say.
	below arith.Magnitude
	// weights, fitted and proof are those of an earlier λ.
	weights, fitted []T
	proof           certificate[T]
}

// slackFit returns the results if the bound on the norm is found not to bind.
func (c *convex[T]) slackFit(ctx context.Context, p certificate[T], level *plateau[T]) (fit sample.Fit, found bool, err error) {
	if found, err = c.resting(ctx, p); err != nil {
		return fit, false, err
	}
	if found {
		fit, err = c.results(ctx, p, p.gap(), true)
		fit.Objective = c.summedLoss(p, p.gap())
		if c.job.Train.Conflict() == nil {
			fit.Objective = arith.Exact(0)
			if !c.loss.Kind.Classifies() && c.f.Sign(c.tube) == 0 {
				fit.Train = exactScore(c.n)
			}
		}
		return fit, true, err
	}
	if err := c.examine(ctx, level); err != nil || !level.possible || p.lambda > level.below {
		return fit, false, err
	}
	// The solution counts as the limit if it has stood still over eight decades of λ.
	if level.weights != nil {
		if level.proof.lambda.Over(p.lambda) < arith.Size(1e8) {
			return fit, false, nil
		}
		moved := c.distanceFrom(level).Plus(level.proof.distance(level.proof.gap())).Plus(p.distance(p.gap()).Times(1))
		fit, err = c.results(ctx, p, (2*moved).Times(p.lambda, -1), false)
		fit.Objective = c.summedLoss(p, p.gap().Plus(arith.SizeOf(c.f, p.square).Times(p.lambda)))
		if err != nil || c.job.settled(fit) {
			return fit, true, err
		}
	}
	level.weights, level.fitted, level.proof = arith.CloneVector(c.f, c.weights), arith.CloneVector(c.f, c.fitted), p
	return sample.Fit{}, false, nil
}

// examine finds out whether a plateau is possible, and from which λ on.
func (c *convex[T]) examine(ctx context.Context, level *plateau[T]) error {
	if level.examined {
		return nil
	}
	level.examined, level.possible = true, !c.kernel.Strict || c.loss.Kind == loss.Logistic && c.allContested()
	if !level.possible {
		return nil
	}
	find := c.job.findSpan
	if c.kernel.Strict {
		find = c.job.revealSpan
	}
	s, err := find(ctx)
	if err == nil {
		level.below = s.pivot.Over(max(0, c.size)).Times(arith.Size(1e-4))
	}
	return err
}

// allContested reports whether every point occurs with two different values.
func (c *convex[T]) allContested() bool {
	contested := make([]bool, c.n)
	for i, first := range c.firsts {
		contested[first] = contested[first] || c.f.Cmp(&c.values[i], &c.values[first]) != 0
	}
	for _, first := range c.firsts {
		if !contested[first] {
			return false
		}
	}
	return true
}

// distanceFrom returns the distance from the plateau's function to the current one.
func (c *convex[T]) distanceFrom(level *plateau[T]) arith.Magnitude {
	f, square := c.f, c.f.New()
	f.SetInt(square, -1)
	f.AddScaled(level.weights, square, c.weights)
	f.AddScaled(level.fitted, square, c.fitted)
	f.Dot(square, level.weights, level.fitted)
	return arith.SizeOf(f, square).Plus(c.noise().Times(length(f, c.weights), count(c.n).Sqrt())).Sqrt()
}
