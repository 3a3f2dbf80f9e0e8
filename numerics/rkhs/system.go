package rkhs

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/loss"
)

// system is Newton's matrix I - diag(ψ')·K. Only the lines whose response has a
// slope take part, and on them it is K + diag(ridge), with ridge = -1/ψ'.
type system[T any] struct {
	lines []int
	ridge []T
	solve func(x []T)
}

// prepare factors the system for a response, unless the one at hand will do.
func (c *convex[T]) prepare(ctx context.Context, r response[T], refactor bool) (err error) {
	f, next := c.f, &system[T]{ridge: c.f.Vector(c.n)}
	if c.loss.Kind == loss.Logistic {
		if c.system != nil && !refactor {
			return nil
		}
		// A line whose ridge is far above K hardly feels the others.
		faint := arith.SizeOf(f, c.lambda).Over(c.norm.Times(arith.Size(1e4)))
		for i := range c.n {
			ridge := &next.ridge[len(next.lines)]
			if c.loss.Curvature(ridge, &c.fitted[i]); arith.SizeOf(f, ridge) > faint {
				f.Quo(ridge, c.lambda, ridge)
				next.lines = append(next.lines, i)
			}
		}
	} else {
		f.SetInt(&next.ridge[0], 1)
		f.Ldexp(&next.ridge[0], &next.ridge[0], c.smoothingExponent())
		for i, piece := range r.pieces {
			if piece >= onSlope {
				f.Set(&next.ridge[len(next.lines)], &next.ridge[0])
				next.lines = append(next.lines, i)
			}
		}
		if c.system != nil && slices.Equal(next.lines, c.system.lines) && (next.lines == nil || f.Cmp(&next.ridge[0], &c.system.ridge[0]) == 0) {
			return nil
		}
	}
	next.ridge, c.system = next.ridge[:len(next.lines)], nil
	least := arith.Unbounded
	for k := range next.ridge {
		least = min(least, arith.SizeOf(f, &next.ridge[k]))
	}
	if next.solve, err = c.factor(ctx, next.lines, next.ridge, least >= c.leastSmoothing(-arith.Float64Bits)); errors.Is(err, arith.ErrPrecision) {
		return errLost
	}
	c.system = next
	return err
}

// factor returns the solver of K + diag(ridge) on some lines. With rough, it
// may work in float64, whatever the rung.
func (c *convex[T]) factor(ctx context.Context, lines []int, ridge []T, rough bool) (func(x []T), error) {
	if rough && math.Abs(float64(c.norm)) < tame && length(c.f, ridge) < 4*tame {
		return factorOn(ctx, arith.Float64, c, lines, ridge)
	}
	return factorOn(ctx, c.f, c, lines, ridge)
}

func factorOn[S, T any](ctx context.Context, g arith.Field[S], c *convex[T], lines []int, ridge []T) (func(x []T), error) {
	f, m := c.f, len(lines)
	matrix, view, diagonal := arith.NewMatrix(g, m, m), make([]T, m), f.New()
	for k, line := range lines {
		row := c.matrix.Row(line)
		for place, other := range lines[:k] {
			view[place] = row[other]
		}
		f.Add(diagonal, &row[line], &ridge[k])
		view[k] = *diagonal
		arith.ConvertInto(g, matrix.Row(k)[:k+1], f, view[:k+1])
	}
	cholesky, err := linalg.NewCholesky(ctx, g, matrix)
	return func(x []T) {
		// The right side may be far too small for the lower rung's exponents.
		size := length(f, x)
		if math.IsInf(float64(size), 0) {
			return
		}
		scale := f.New()
		arith.SetMagnitude(f, scale, -arith.Magnitude(math.Round(float64(size))))
		f.Scale(x, scale, x)
		lowered := arith.Convert(g, f, x)
		cholesky.Solve(g, lowered)
		arith.ConvertInto(f, x, g, lowered)
		arith.SetMagnitude(f, scale, arith.Magnitude(math.Round(float64(size))))
		f.Scale(x, scale, x)
	}, err
}

// linearSolve replaces x by the solution of Newton's system, and sets image to K·x.
func (c *convex[T]) linearSolve(x, image []T) {
	f, s := c.f, c.system
	inner := f.Vector(len(s.lines))
	for k, line := range s.lines {
		f.Mul(&inner[k], &x[line], &s.ridge[k])
		f.SetInt(&x[line], 0)
	}
	c.multiply(image, x)
	for k, line := range s.lines {
		f.Sub(&inner[k], &inner[k], &image[line])
	}
	s.solve(inner)
	for k, line := range s.lines {
		f.Set(&x[line], &inner[k])
		f.AddScaled(image, &inner[k], c.matrix.Row(line))
	}
}

// leastEigenvalueOn returns a number below the eigenvalues of K on some lines,
// proved by factoring K less that number, or Nothing.
func (c *convex[T]) leastEigenvalueOn(ctx context.Context, lines []int) (arith.Magnitude, error) {
	shifts := c.f.Vector(len(lines))
	for _, roundoff := range slices.Compact([]arith.Magnitude{-arith.Float64Bits, c.roundoff}) {
		least := c.norm.Times(max(roundoff, c.rounding.Relative), arith.Size(1024))
		for k := range shifts {
			arith.SetMagnitude(c.f, &shifts[k], least+1)
			c.f.Neg(&shifts[k], &shifts[k])
		}
		if _, err := c.factor(ctx, lines, shifts, roundoff == -arith.Float64Bits); !errors.Is(err, arith.ErrPrecision) {
			return least, err
		}
	}
	return arith.Nothing, nil
}
