package rkhs

import (
	"context"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// radius is the search for the λ at which the norm equals a bound R. The norm
// falls as λ grows, and Newton's method runs on their logarithms, inside a bracket.
type radius[T any] struct {
	exact arith.Decimal
	// square is R².
	square *T
	// low and high bracket λ. They are nil until the search has been on that side.
	low, high *T
	// stride is the largest step outside a bracket, in units of log λ.
	stride float64
	// slope is that of the squared norm against λ, once the search has ended.
	slope arith.Magnitude
	ended bool
}

func newSearch[T any](f arith.Field[T], bound arith.Decimal) *radius[T] {
	s := &radius[T]{exact: bound, square: f.New(), stride: 3, slope: arith.Nothing}
	f.SetDecimal(s.square, bound)
	f.Mul(s.square, s.square, s.square)
	return s
}

// step moves λ towards the root, given the squared norm there and its
// derivative in log λ. It reports whether λ still changes.
func (s *radius[T]) step(f arith.Field[T], lambda, square, derivative *T) bool {
	here, move, limit := f.New(), f.New(), f.New()
	f.Set(here, lambda)
	direction := f.Cmp(square, s.square)
	if direction > 0 {
		s.low = here
	} else {
		s.high, direction = here, -1
	}
	f.Quo(move, s.square, square)
	f.Log(move, move)
	f.Mul(move, move, square)
	f.Quo(move, move, derivative)
	f.SetFloat64(limit, s.stride*float64(direction))
	if !f.Finite(move) || f.Sign(move) == -direction || f.CmpAbs(move, limit) > 0 {
		f.Set(move, limit)
		s.stride *= 1.5
	}
	if arith.SizeOf(f, move) < arith.Roundoff(f)+1 {
		return false
	}
	f.Exp(move, move)
	f.Mul(lambda, lambda, move)
	if s.low != nil && s.high != nil && (f.Cmp(lambda, s.low) <= 0 || f.Cmp(lambda, s.high) >= 0) {
		f.Mul(lambda, s.low, s.high)
		f.Sqrt(lambda, lambda)
	}
	return f.Cmp(lambda, here) != 0
}

// mismatch returns how far a squared norm is from R².
func (s *radius[T]) mismatch(f arith.Field[T], square *T) arith.Magnitude {
	difference := f.New()
	f.Sub(difference, square, s.square)
	return arith.SizeOf(f, difference)
}

// slip bounds the error of λ, given the squared norm there. Without a search, λ is exact.
func (s *radius[T]) slip(f arith.Field[T], square *T, err arith.Magnitude) arith.Magnitude {
	switch {
	case s == nil:
		return arith.Nothing
	case s.slope == arith.Nothing:
		return arith.Unbounded
	}
	rounding := arith.SizeOf(f, s.square).Times(arith.Roundoff(f), arith.Size(4))
	return s.mismatch(f, square).Plus(err).Plus(rounding).Over(s.slope).Times(arith.Size(2))
}

// newRadius starts a search, and sets λ to a value at which the norm is below the bound.
func (r *ridge[T]) newRadius(bound arith.Decimal, lambda *T) *radius[T] {
	norm, _ := r.inverse.Bounds()
	arith.SetMagnitude(r.f, lambda, max(norm.Sqrt().Times(r.size).Over(decimalSize(bound)), r.leastShift()))
	return newSearch(r.f, bound)
}

// leastShift is the smallest λ that the rung can trust whatever K's spectrum.
func (r *ridge[T]) leastShift() arith.Magnitude {
	return max(r.perturbation(r.f.New()).Times(arith.Size(32)), 2*r.roundoff.Times(r.rounding.Peak/2))
}

// searchRadii moves each λ that stands for a bound to where the norm meets it.
func (r *ridge[T]) searchRadii(ctx context.Context, lambdas []T, radii []*radius[T]) error {
	const maxRounds = 100
	searching := func(s *radius[T]) bool { return s != nil && !s.ended }
	for round := 0; round < maxRounds && slices.ContainsFunc(radii, searching); round++ {
		inverse, err := r.inverse.Shift(ctx, lambdas)
		if err != nil {
			return err
		}
		weights := r.rightSides(len(lambdas), 0)
		if err := inverse.Solve(ctx, weights); err != nil {
			return err
		}
		again := weights.Clone(r.f)
		if err := inverse.Solve(ctx, again); err != nil {
			return err
		}
		for k, search := range radii {
			if searching(search) {
				r.advance(search, &lambdas[k], weights.Row(k), again.Row(k))
			}
		}
	}
	return nil
}

// advance takes one step of a search, from w and G⁻¹·w. The derivative of the
// squared norm in λ is -2·wᵀ·K·G⁻¹·w.
func (r *ridge[T]) advance(s *radius[T], lambda *T, weights, again []T) {
	f, square, derivative, floor := r.f, r.f.New(), r.f.New(), r.f.New()
	noise := r.normSquared(square, lambda, weights, r.perturbation(lambda).Times(length(f, weights)))
	f.Dot(derivative, r.fitted(lambda, weights), again)
	slope := arith.SizeOf(f, derivative).Times(arith.Size(2))
	f.Mul(derivative, derivative, lambda)
	f.MulInt(derivative, derivative, -2)
	arith.SetMagnitude(f, floor, r.leastShift())
	mismatch, reliable := s.mismatch(f, square), f.Sign(derivative) < 0 && arith.SizeOf(f, derivative) > noise.Times(arith.Size(8))
	switch {
	case !f.Finite(square) || f.Cmp(lambda, floor) <= 0 && f.Cmp(square, s.square) <= 0:
		s.ended = true
	case mismatch <= noise.Over(arith.Size(16)) || !s.step(f, lambda, square, derivative):
		if s.ended = true; reliable {
			s.slope = slope
		}
	case f.Cmp(lambda, floor) < 0:
		f.Set(lambda, floor)
	}
}
