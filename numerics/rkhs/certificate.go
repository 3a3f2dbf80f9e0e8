package rkhs

import (
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/loss"
)

// certificate is the duality gap of the weights, with c = λ·w as dual variables.
// For any function g with values tᵢ, the objective at g less the dual value is
//
//	Σ [ℓ(tᵢ, yᵢ) + cᵢ·tᵢ - D(cᵢ)] + (λ/2)·|g - f|²,
//
// whose terms are not negative. So the minimiser is within √(2·gap/λ) of f.
type certificate[T any] struct {
	f arith.Field[T]
	// loss is the summed loss, and square the squared norm.
	loss, square *T
	lambda       arith.Magnitude
	// measured is the gap as computed, and rounding what may have to be added.
	measured, rounding arith.Magnitude
	// noise is the error of a fitted value, and mass the 1-norm of the weights.
	noise, mass arith.Magnitude
}

func (p certificate[T]) gap() arith.Magnitude { return p.measured.Plus(p.rounding) }

// closed reports whether the rung can do no better.
func (p certificate[T]) closed() bool {
	return p.measured <= p.rounding && p.rounding < arith.Unbounded
}

func (p certificate[T]) objective() arith.Magnitude {
	return arith.SizeOf(p.f, p.loss).Plus(arith.SizeOf(p.f, p.square).Times(p.lambda, -1))
}

// distance turns a gap into a distance in the space's norm.
func (p certificate[T]) distance(gap arith.Magnitude) arith.Magnitude {
	return gap.Times(arith.Size(2)).Over(p.lambda).Sqrt()
}

func (p certificate[T]) squareError() arith.Magnitude { return p.noise.Times(p.mass) }

// noise estimates the rounding error of a fitted value.
func (c *convex[T]) noise() arith.Magnitude {
	relative := c.rounding.Relative.Times(arith.Size(2)).Plus(c.roundoff.Times(count(c.n).Sqrt()))
	return relative.Times(c.rounding.Peak, length(c.f, c.weights))
}

// confine moves the weights into the dual box, and returns the dual variables.
// One that is within rounding of an end of the box is put on it.
func (c *convex[T]) confine() []T {
	f, duals, nearlyOne := c.f, c.f.Vector(c.n), c.f.New()
	f.Scale(duals, c.lambda, c.weights)
	arith.SetMagnitude(f, nearlyOne, c.roundoff+2)
	one := f.New()
	f.SetInt(one, 1)
	f.Sub(nearlyOne, one, nearlyOne)
	for i := range duals {
		if c.loss.Clamp(&duals[i], &c.values[i]); f.CmpAbs(&duals[i], nearlyOne) >= 0 {
			f.SetInt(&duals[i], f.Sign(&duals[i]))
		}
		if f.Sign(&duals[i]) == 0 || f.CmpAbs(&duals[i], one) == 0 {
			f.Quo(&c.weights[i], &duals[i], c.lambda)
		}
	}
	return duals
}

// certify computes the fitted values afresh, and their duality gap.
func (c *convex[T]) certify() certificate[T] {
	f, duals := c.f, c.confine()
	c.multiply(c.fitted, c.weights)
	p := certificate[T]{f: f, loss: f.New(), square: f.New(), lambda: arith.SizeOf(f, c.lambda), noise: c.noise()}
	f.Dot(p.square, c.weights, c.fitted)
	v := f.Vector(5)
	value, dual, term, gap, pull := &v[0], &v[1], &v[2], &v[3], &v[4]
	for i := range duals {
		c.loss.Value(value, &c.fitted[i], &c.values[i])
		c.loss.Dual(dual, &duals[i], &c.values[i])
		f.Add(p.loss, p.loss, value)
		f.Mul(term, &duals[i], &c.fitted[i])
		f.Add(term, term, value)
		f.Sub(term, term, dual)
		f.Abs(term, term)
		f.Add(gap, gap, term)
	}
	f.SumAbs(term, c.weights)
	p.measured, p.mass = arith.SizeOf(f, gap), arith.SizeOf(f, term)
	f.MulEach(duals, duals, c.fitted)
	f.SumAbs(pull, duals)
	p.rounding = arith.SizeOf(f, p.loss).Plus(arith.SizeOf(f, pull)).Times(c.roundoff, arith.Size(8))
	switch {
	case c.loss.Kind != loss.Logistic:
		p.rounding = p.rounding.Plus(c.kinkNoise(p).Times(count(len(c.tight(p, arith.Nothing))), arith.Size(2)))
	case p.noise < -4:
		// A smooth loss feels an error in t only to second order.
		p.measured++
		p.rounding = p.rounding.Plus(p.mass.Times(p.lambda, p.noise, p.noise, arith.Size(4)))
	default:
		p.rounding = arith.Unbounded
	}
	return p
}

// kinkNoise is the rounding error of a line's distance from a kink of the loss.
func (c *convex[T]) kinkNoise(p certificate[T]) arith.Magnitude {
	return p.noise.Plus(c.size.Times(c.roundoff, arith.Size(2)))
}

// tight returns the lines whose dual variable may change if the function moves
// by a distance: those near a kink, or whose variable is not the loss's slope.
func (c *convex[T]) tight(p certificate[T], distance arith.Magnitude) (lines []int) {
	f, v := c.f, c.f.Vector(3)
	margin, off, slope := &v[0], &v[1], &v[2]
	arith.SetMagnitude(f, margin, distance.Times(c.rounding.Peak.Sqrt()).Plus(c.kinkNoise(p)))
	for i := range c.n {
		f.Sub(off, &c.values[i], &c.fitted[i])
		f.Abs(off, off)
		f.Sub(off, off, c.tube)
		c.loss.Derivative(slope, &c.fitted[i], &c.values[i])
		f.Quo(slope, slope, c.lambda)
		f.Add(slope, slope, &c.weights[i])
		if f.CmpAbs(off, margin) <= 0 || f.Sign(slope) != 0 {
			lines = append(lines, i)
		}
	}
	return lines
}

// weightError bounds the 2-norm of the change in the weights, summed over equal
// points, if the function moves by a distance and only the given lines take part.
func (c *convex[T]) weightError(ctx context.Context, lines []int, distance arith.Magnitude) (arith.Magnitude, error) {
	distinct := make([]int, len(lines))
	for k, line := range lines {
		distinct[k] = c.firsts[line]
	}
	slices.Sort(distinct)
	least, err := c.leastEigenvalueOn(ctx, slices.Compact(distinct))
	return distance.Over(least.Sqrt()), err
}

// resting reports whether the minimiser certainly has the least loss possible at
// every point. The slopes of a piecewise linear loss are whole numbers, so it has
// if the dual variables of each point sum to less than 1 in size.
func (c *convex[T]) resting(ctx context.Context, p certificate[T]) (bool, error) {
	if c.loss.Kind.Smooth() {
		return false, nil
	}
	f, sums := c.f, c.f.Vector(c.n)
	for i, first := range c.firsts {
		f.Add(&sums[first], &sums[first], &c.weights[i])
	}
	room := 1.0
	for i := range sums {
		room = math.Min(room, 1-arith.SizeOf(f, &sums[i]).Times(p.lambda).Float64())
	}
	if distance := p.distance(p.gap()); room > 1e-9 && distance.Times(p.lambda) < arith.Size(room).Times(c.norm.Sqrt()) {
		shift, err := c.weightError(ctx, c.tight(p, distance), distance)
		return shift.Times(p.lambda) < arith.Size(room/2), err
	}
	return false, nil
}
