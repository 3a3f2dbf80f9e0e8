package density

import (
	"context"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// system is a span and a target at the points of a quadrature rule.
type system struct {
	f field
	// basis has one function to a row.
	basis             matrix
	weights, residual []number
	// wide has twice the bits of f, since normal equations square the condition number.
	wide   field
	factor *linalg.Cholesky[number]
	// norms are those of the span's functions.
	norms []arith.Magnitude
}

func newSystem(ctx context.Context, span Span, target *quad.Target, e effort) (*system, error) {
	s := &system{f: arith.Multiprecision(e.bits), wide: arith.Multiprecision(2 * e.bits)}
	layout := span.layout()
	layout.Order = e.order
	rule, err := quad.NewRule(ctx, s.f, target, layout, e.ruleBits)
	if err != nil {
		return nil, err
	}
	var points []number
	for _, block := range rule.Blocks {
		points, s.weights = append(points, block.Axes[0].Points...), append(s.weights, block.Axes[0].Weights...)
		s.residual = append(s.residual, block.Target...)
	}
	if s.basis, err = span.sample(ctx, s.f, points); err != nil {
		return nil, err
	}
	if s.factor, err = span.factor(ctx, s.wide, s.basis, s.weights); err != nil {
		return nil, err
	}
	norm := s.wide.New()
	for i := range s.basis.Rows {
		linalg.Norm(s.wide, norm, s.factor.Row(i))
		s.norms = append(s.norms, arith.SizeOf(s.wide, norm))
		// Pivots show only a part of the condition number: four fifths of the bits, for Hilbert's matrix.
		if drop := s.norms[i].Over(arith.SizeOf(s.wide, &s.factor.Row(i)[i])); !(1.3*drop < arith.Magnitude(e.bits-e.accuracy-span.lostBits())) {
			return nil, arith.ErrPrecision
		}
	}
	return s, nil
}

// project returns the residual's norm, and its projection's norm and weights.
func (s *system) project() (norm *big.Float, change arith.Magnitude, step []number) {
	weighted, moments, size := s.f.Vector(len(s.weights)), s.f.Vector(s.basis.Rows), s.f.New()
	s.f.MulEach(weighted, s.weights, s.residual)
	s.f.Dot(size, weighted, s.residual)
	s.f.Sqrt(size, size)
	linalg.MulVector(s.f, moments, s.basis, weighted)

	step, length := arith.Convert(s.wide, s.f, moments), s.wide.New()
	s.factor.SolveLower(s.wide, step)
	linalg.Norm(s.wide, length, step)
	s.factor.SolveUpper(s.wide, step)
	return s.f.Big(size), arith.SizeOf(s.wide, length), arith.Convert(s.f, s.wide, step)
}

// termSizes adds the norms of the terms of a combination, which bound its rounding.
func (s *system) termSizes(weights []number) arith.Magnitude {
	sum := arith.Nothing
	for i := range weights {
		sum = sum.Plus(arith.SizeOf(s.f, &weights[i]).Times(s.norms[i]))
	}
	return sum
}

// leastSquares takes the residual's projection out of it again and again. The
// integrals of a residual need only a few digits, however small it is or however
// badly conditioned the span, whereas those of the target would need hundreds.
func leastSquares(ctx context.Context, span Span, target *quad.Target, e effort) (fit, error) {
	defer arith.Phase(ctx, "project", e.bits)()
	s, err := newSystem(ctx, span, target, e)
	if err != nil {
		return fit{}, err
	}
	f, one := s.f, s.f.New()
	result, fitted := fit{field: f, weights: f.Vector(s.basis.Rows)}, f.Vector(len(s.residual))
	whole, lastChange := arith.Nothing, arith.Unbounded
	for ctx.Err() == nil {
		norm, change, step := s.project()
		left := arith.SizeOfBig(norm)
		whole = max(whole, left)
		result.distance, result.depth = norm, float64(whole-left)
		noise := s.termSizes(result.weights).Plus(whole).Times(arith.Magnitude(span.lostBits() + 8 - f.Bits()))
		switch result.negligible = left.Plus(noise) <= whole.Times(negligible); {
		case result.negligible:
			return result, nil
		case left < noise.Times(arith.Magnitude(e.accuracy)):
			return fit{}, arith.ErrPrecision
		case change < left.Times(arith.Magnitude(-e.accuracy/2-4)): // it enters the distance squared
			return result, nil
		case change > lastChange-2:
			return fit{}, errUnresolved
		}
		lastChange = change
		f.SetInt(one, 1)
		f.AddScaled(result.weights, one, step)
		linalg.MulTransposeVector(f, fitted, s.basis, step)
		f.Neg(one, one)
		f.AddScaled(s.residual, one, fitted)
	}
	return fit{}, ctx.Err()
}
