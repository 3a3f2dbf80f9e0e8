package rkhs

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/loss"
)

// At the minimum w = ψ(K·w), where the response ψᵢ(t) is -ℓ'(t, yᵢ)/λ. A piecewise
// linear loss gets a response from a proximal term (s/2)·|w - centre|² in its
// dual, which rounds its kinks; moving the centre to each solution in turn
// converges to the exact minimum (Rockafellar, 1976). In both cases Newton's
// method solves w = ψ(K·w), with a line search on the objective.

// errLost says that a rung came nowhere near the minimum.
var errLost = fmt.Errorf("no progress: %w", arith.ErrPrecision)

// piece says on which linear piece of its response a line is.
type piece int8

const (
	atZero piece = iota
	atLow
	atHigh
	// A line on a slope lies on a kink of the loss, with its weight free.
	onSlope
	onNegativeSlope
)

// response is ψ at some t.
type response[T any] struct {
	weights []T
	pieces  []piece
}

func (c *convex[T]) newResponse() response[T] {
	return response[T]{c.f.Vector(c.n), make([]piece, c.n)}
}

// respond sets r to the response at t.
func (c *convex[T]) respond(r response[T], t []T) {
	f, v := c.f, c.f.Vector(3)
	smoothing, gain, bound := &v[0], &v[1], &v[2]
	f.SetInt(bound, 1)
	f.Quo(bound, bound, c.lambda)
	if c.loss.Kind == loss.Logistic {
		for i := range t {
			c.loss.Derivative(&r.weights[i], &t[i], &c.values[i])
		}
		f.Neg(bound, bound)
		f.Scale(r.weights, bound, r.weights)
		return
	}
	exponent := c.smoothingExponent()
	f.SetInt(gain, 1)
	f.Ldexp(smoothing, gain, exponent)
	f.Ldexp(gain, gain, -exponent)
	f.Copy(r.weights, c.values)
	f.AddScaled(r.weights, smoothing, c.centre)
	hasTube, hinge := f.Sign(c.tube) > 0, c.loss.Kind == loss.Hinge
	for i := range t {
		w := &r.weights[i]
		f.Sub(w, w, &t[i])
		sign := f.Sign(w)
		r.pieces[i] = onSlope
		switch {
		case hinge && sign != f.Sign(&c.values[i]) || hasTube && f.CmpAbs(w, c.tube) <= 0:
			f.SetInt(w, 0)
			r.pieces[i] = atZero
			continue
		case hasTube && sign > 0:
			f.Sub(w, w, c.tube)
		case hasTube:
			f.Add(w, w, c.tube)
			r.pieces[i] = onNegativeSlope
		}
		switch f.Mul(w, w, gain); {
		case f.CmpAbs(w, bound) < 0:
		case sign > 0:
			f.Set(w, bound)
			r.pieces[i] = atHigh
		default:
			f.Neg(w, bound)
			r.pieces[i] = atLow
		}
	}
}

// smoothingExponent rounds the smoothing to a power of two that the rung can factor.
func (c *convex[T]) smoothingExponent() int {
	return int(math.Ceil(float64(max(c.smoothing, c.leastSmoothing(c.roundoff)))))
}

// leastSmoothing is the least diagonal that keeps a factorisation of K accurate.
func (c *convex[T]) leastSmoothing(roundoff arith.Magnitude) arith.Magnitude {
	return max(c.norm, c.size.Times(arith.SizeOf(c.f, c.lambda), roundoff)).Times(roundoff, arith.Size(256))
}

// newtonStep improves the weights. It returns the decrement, which measures the
// step in units of the objective over λ, and whether the step met no kink.
func (c *convex[T]) newtonStep(ctx context.Context, refactor bool) (decrement arith.Magnitude, smooth bool, err error) {
	f, here := c.f, c.newResponse()
	c.respond(here, c.fitted)
	if err := c.prepare(ctx, here, refactor); err != nil {
		return 0, false, err
	}
	line := search[T]{convex: c, step: arith.CloneVector(f, here.weights), image: f.Vector(c.n), there: c.newResponse()}
	length := f.New()
	f.SetInt(length, -1)
	f.AddScaled(line.step, length, c.weights)
	gradient := arith.CloneVector(f, line.step)
	c.linearSolve(line.step, line.image)
	descent := f.New()
	if f.Dot(descent, gradient, line.image); !f.Finite(descent) {
		return 0, false, errLost
	}
	full := line.slope(1, descent)
	smooth = c.loss.Kind != loss.Logistic && slices.Equal(here.pieces, line.there.pieces)
	f.SetInt(length, 1)
	if !smooth && f.Sign(descent) > 0 {
		f.SetFloat64(length, line.minimum(full, descent))
	}
	f.AddScaled(c.weights, length, line.step)
	f.AddScaled(c.fitted, length, line.image)
	return arith.SizeOf(f, descent), smooth, ctx.Err()
}

// search is the objective along a step of the weights, whose image is K·step.
type search[T any] struct {
	*convex[T]
	step, image []T
	there       response[T]
}

// slope returns the objective's derivative at a multiple of the step, scaled to
// start from -1.
func (s search[T]) slope(at float64, descent *T) float64 {
	f, v := s.f, s.f.Vector(2)
	length, slope := &v[0], &v[1]
	f.SetFloat64(length, at)
	moved := arith.CloneVector(f, s.fitted)
	f.AddScaled(moved, length, s.image)
	s.respond(s.there, moved)
	f.Copy(moved, s.weights)
	f.AddScaled(moved, length, s.step)
	f.SetInt(length, -1)
	f.AddScaled(moved, length, s.there.weights)
	f.Dot(slope, moved, s.image)
	f.Quo(slope, slope, descent)
	return f.Float64(slope)
}

// minimum returns a multiple of the step at which the slope has all but
// vanished, given the slope at the full step.
func (s search[T]) minimum(full float64, descent *T) float64 {
	const flat, maxTrials = 0.1, 60
	low, lowSlope, high, highSlope := 0.0, -1.0, 1.0, full
	// Far out on the logistic loss, a Newton step is much too short.
	for s.loss.Kind == loss.Logistic && highSlope < -2*flat && high < 8 {
		low, lowSlope, high = high, highSlope, 2*high
		highSlope = s.slope(high, descent)
	}
	if highSlope <= flat {
		return high
	}
	for trial := range maxTrials {
		at := low + (high-low)*lowSlope/(lowSlope-highSlope)
		if trial%2 == 1 || !(at > low) {
			at = max(math.Sqrt(low*high), high/16)
		}
		slope := s.slope(at, descent)
		switch {
		case math.Abs(slope) <= flat:
			return at
		case slope < 0:
			low, lowSlope = at, slope
		default:
			high, highSlope = at, slope
		}
	}
	return high
}

// minimise closes the duality gap as far as the rung can, and saves the result in start.
func (c *convex[T]) minimise(ctx context.Context, start **iterate) (proof certificate[T], err error) {
	if c.loss.Kind == loss.Logistic {
		proof, err = c.minimiseSmooth(ctx)
	} else {
		proof, err = c.minimisePiecewise(ctx)
	}
	const hopeless = 512
	switch {
	case err != nil:
		return proof, err
	case proof.gap() <= proof.objective().Times(arith.Size(0.01)) || proof.closed() && proof.noise < c.size.Times(-20):
		*start = c.save()
		return proof, nil
	case c.f.Bits() > hopeless && c.leastSmoothing(c.roundoff) < c.smoothingFor(1e-30):
		return proof, errStalled
	}
	return proof, errLost
}

// maxSteps bounds the Newton steps for one λ on one rung.
func (c *convex[T]) maxSteps() int { return 400 + c.n/2 + c.f.Bits() }

func (c *convex[T]) minimiseSmooth(ctx context.Context) (certificate[T], error) {
	previous, least, idle, refactor := arith.Unbounded, arith.Unbounded, 0, true
	for range c.maxSteps() {
		decrement, _, err := c.newtonStep(ctx, refactor)
		if err != nil {
			return certificate[T]{}, err
		}
		// An old factorisation serves while it converges quickly.
		refactor, previous = decrement > previous.Over(arith.Size(16)), decrement
		square := c.f.New()
		c.f.Dot(square, c.weights, c.fitted)
		if decrement > arith.SizeOf(c.f, square).Times(c.roundoff/2) && decrement > c.noise().Times(length(c.f, c.weights)) {
			continue
		}
		proof := c.certify()
		if idle++; proof.gap() < least-1 {
			least, idle = proof.gap(), 0
		}
		if proof.closed() || idle == 3 {
			return proof, nil
		}
	}
	return c.certify(), nil
}

func (c *convex[T]) minimisePiecewise(ctx context.Context) (certificate[T], error) {
	const patience = 50
	previous, idle, shrink, run := arith.Unbounded, 0, arith.Size(8), 0
	for range c.maxSteps() {
		_, smooth, err := c.newtonStep(ctx, false)
		if err != nil {
			return certificate[T]{}, err
		}
		if run++; !smooth && run < patience {
			continue
		}
		proof := c.certify()
		if proof.closed() {
			return proof, nil
		}
		c.f.Copy(c.centre, c.weights)
		gap, floor := proof.gap(), c.leastSmoothing(c.roundoff)
		switch {
		case gap < previous.Over(arith.Size(256)) && previous < arith.Unbounded:
		case c.smoothing > floor:
			// While the pieces stay as they are, the smoothing can fall ever faster.
			if shrink *= 2; run > 1 {
				shrink = arith.Size(8)
			}
			c.reduceSmoothing(shrink)
		case gap > previous-1:
			if idle++; idle == 4 {
				return proof, nil
			}
		}
		previous, run = gap, 0
	}
	return c.certify(), nil
}

// reduceSmoothing divides the smoothing, but pauses at the least with which
// float64 can still do the factoring.
func (c *convex[T]) reduceSmoothing(by arith.Magnitude) {
	reduced := max(c.smoothing.Over(by), c.leastSmoothing(c.roundoff))
	if quick := c.leastSmoothing(-arith.Float64Bits); c.smoothing > quick {
		reduced = max(reduced, quick)
	}
	c.smoothing = reduced
}
