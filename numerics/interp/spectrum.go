package interp

import (
	"context"
	"errors"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

// The largest eigenvalue of a matrix is well conditioned, so Lanczos's method
// runs on a low rung S of its own, whatever the rung T of the factorisation.

// eigenBits is the precision for Lanczos's method.
func (p *problem) eigenBits() int {
	return int(p.accuracy()+2*math.Log2(float64(p.factorSet.Len()))) + 3
}

func largestEigenvalue[S any](ctx context.Context, f arith.Field[S], p *problem, apply func(z, x []S)) (arith.Estimate, error) {
	n := p.factorSet.Len()
	pair, err := linalg.LargestEigenvalue(ctx, f, n, int(p.accuracy())+1, apply)
	if err != nil {
		return arith.Estimate{}, err
	}
	return arith.Bounded(f, pair.Value, pair.Residual).WidenRelative(math.Ldexp(2*float64(n)*float64(n), -f.Bits())), nil
}

// gramNorm returns the 2-norm of the factor's Gram matrix.
func gramNorm(ctx context.Context, p *problem) (arith.Estimate, error) {
	rungs := arith.Rungs[*problem, arith.Estimate]{Float64: gramNormOn[float64], Double: gramNormOn[arith.Double], Multi: gramNormOn[arith.Multi]}
	bits := max(p.eigenBits(), int(p.accuracy()+p.slack())+1)
	norm, err := rungs.At(ctx, bits, p)
	if _, narrow := errors.AsType[shortfall](err); narrow {
		return rungs.At(ctx, max(bits, arith.WideBits), p)
	}
	return norm, err
}

func gramNormOn[S any](ctx context.Context, f arith.Field[S], p *problem) (arith.Estimate, error) {
	if err := inRange(f, p.reach(), p.relativeWidth(), log2Rat(p.set.Domain.Length())); err != nil {
		return arith.Estimate{}, err
	}
	n := p.factorSet.Len()
	var entries []S
	row := func(i int) []S { return entries[i*n : (i+1)*n] }
	if p.route == denseRoute {
		entries = f.Vector(n * n)
		if err := kernel.On(f, p.factor).Gram(ctx, entries, nodes.Points(f, p.factorSet)); err != nil {
			return arith.Estimate{}, err
		}
	} else {
		entries = f.Vector(2*n - 1)
		newOffsets(f, p).fill(entries[n-1:], f.New())
		reverse(f, entries[:n-1], entries[n:])
		row = func(i int) []S { return entries[n-1-i : 2*n-1-i] }
	}
	if err := inRange(f, largest(f, entries)); err != nil {
		return arith.Estimate{}, err
	}
	norm, err := largestEigenvalue(ctx, f, p, func(z, x []S) {
		for i := range z {
			f.Dot(&z[i], row(i), x)
		}
	})
	return norm.WidenRelative(math.Exp2(rounding(f, p))), err
}

// inverse is a factorised matrix on its way to the low rung.
type inverse[T any] struct {
	*problem
	field arith.Field[T]
	// Either solve multiplies by A⁻¹, or A is Toeplitz and column is a multiple of the first column of A⁻¹.
	solve  func(x []T)
	column []T
}

// norm returns the 2-norm of A⁻¹; for a Toeplitz matrix, divided by its first entry.
func (a inverse[T]) norm(ctx context.Context) (arith.Estimate, error) {
	rungs := arith.Rungs[inverse[T], arith.Estimate]{Float64: solvedNorm[float64, T], Double: solvedNorm[arith.Double, T], Multi: solvedNorm[arith.Multi, T]}
	if a.column != nil {
		rungs = arith.Rungs[inverse[T], arith.Estimate]{Float64: toeplitzNorm[float64, T], Double: toeplitzNorm[arith.Double, T], Multi: toeplitzNorm[arith.Multi, T]}
	}
	return rungs.At(ctx, a.eigenBits(), a)
}

func solvedNorm[S, T any](ctx context.Context, low arith.Field[S], a inverse[T]) (arith.Estimate, error) {
	f, work := a.field, a.field.Vector(a.factorSet.Len())
	exp, first := 0, true
	norm, err := largestEigenvalue(ctx, low, a.problem, func(z, x []S) {
		arith.ConvertInto(f, work, low, x)
		if a.solve(work); first {
			exp, first = int(largest(f, work)), false
		}
		shift(f, work, -exp)
		arith.ConvertInto(low, z, f, work)
	})
	return scaled(norm, exp), err
}

// toeplitzNorm applies the inverse by Gohberg and Semencul's formula
// x₀·A⁻¹ = L(x)·L(x)ᵀ - L(y)·L(y)ᵀ, where x is the first column of A⁻¹,
// y = (0, xₙ₋₁, …, x₁), and L(·) is lower triangular Toeplitz.
func toeplitzNorm[S, T any](ctx context.Context, low arith.Field[S], a inverse[T]) (arith.Estimate, error) {
	f, n := a.field, len(a.column)
	exp, column := int(largest(f, a.column)), arith.CloneVector(f, a.column)
	shift(f, column, -exp)
	x := newTwoWay(low, arith.Convert(low, f, column))
	p, q := low.Vector(n), low.Vector(n)
	norm, err := largestEigenvalue(ctx, low, a.problem, func(z, v []S) {
		for i := range n {
			low.Dot(&p[i], x.forward[:n-i], v[i:])
			low.Dot(&q[i], x.backward[:n-1-i], v[i+1:])
		}
		for i := range n {
			low.Dot(&z[i], x.backward[n-1-i:], p[:i+1])
			low.SubDot(&z[i], &z[i], x.forward[n-i:], q[:i])
		}
	})
	return norm.Quo(raise(arith.Within(f, &column[0], float64(f.Bits())), 2)), err
}

// shift multiplies x by 2^exp.
func shift[T any](f arith.Field[T], x []T, exp int) {
	for i := range x {
		f.Ldexp(&x[i], &x[i], exp)
	}
}
