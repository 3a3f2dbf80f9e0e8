package linalg

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Eigenpair is an approximate eigenvalue with its unit vector. Some eigenvalue
// of the operator lies within Residual of Value, rounding errors aside.
type Eigenpair[T any] struct {
	Value, Residual *T
	Vector          []T
}

// LargestEigenvalue returns the top eigenpair of a symmetric operator of order
// n, where apply sets z to its product with x. It stops when the residual is
// below 2^-accuracy of the value, or when the whole space is spanned. Value is
// never above the largest eigenvalue. The method is Lanczos's, with full
// reorthogonalisation, from a fixed pseudo-random vector.
func LargestEigenvalue[T any](ctx context.Context, f arith.Field[T], n, accuracy int, apply func(z, x []T)) (Eigenpair[T], error) {
	random, next := rand.New(rand.NewPCG(1, 2)), f.Vector(n)
	for i := range next {
		f.SetFloat64(&next[i], random.NormFloat64())
	}
	var t tridiagonal[T]
	basis, norm, scale := arith.Matrix[T]{Cols: n}, f.New(), f.New()
	weights, correction := f.Vector(n), f.Vector(n)
	Norm(f, norm, next)
	for check := 2; ; {
		if err := ctx.Err(); err != nil {
			return Eigenpair[T]{}, err
		}
		invert(f, scale, norm)
		basis.Data, basis.Rows = append(basis.Data, f.Vector(n)...), basis.Rows+1
		k := basis.Rows - 1
		f.Scale(basis.Row(k), scale, next)
		apply(next, basis.Row(k))
		entries := f.Vector(2)
		f.SetInt(scale, -1)
		for range 2 { // Gram and Schmidt's process is accurate if done twice
			MulVector(f, weights[:k+1], basis, next)
			MulTransposeVector(f, correction, basis, weights[:k+1])
			f.AddScaled(next, scale, correction)
			f.Add(&entries[0], &entries[0], &weights[k])
		}
		if Norm(f, norm, next); !f.Finite(norm) {
			return Eigenpair[T]{}, ErrNoConvergence
		}
		f.Set(&entries[1], norm)
		t.diagonal, t.beside = append(t.diagonal, entries[0]), append(t.beside, entries[1])
		exhausted := basis.Rows == n || arith.Log2(f, norm) <= t.size(f)+8-float64(f.Bits())
		if basis.Rows < check && !exhausted {
			continue
		}
		check += 1 + check/4
		value, ritz := t.top(f, accuracy)
		if exhausted || arith.Log2(f, norm)+arith.Log2(f, &ritz[k]) < arith.Log2(f, value)-float64(accuracy+1) {
			MulTransposeVector(f, next, basis, ritz)
			return measure(f, next, apply), nil
		}
	}
}

// measure returns the Rayleigh quotient of the unit vector x and its true residual.
func measure[T any](f arith.Field[T], x []T, apply func(z, x []T)) Eigenpair[T] {
	pair, image := Eigenpair[T]{Value: f.New(), Residual: f.New(), Vector: x}, f.Vector(len(x))
	apply(image, x)
	f.Dot(pair.Value, x, image)
	f.Neg(pair.Residual, pair.Value)
	f.AddScaled(image, pair.Residual, x)
	Norm(f, pair.Residual, image)
	return pair
}

// tridiagonal is a symmetric matrix whose entries beside the diagonal are not
// negative. The last of those lies outside it.
type tridiagonal[T any] struct{ diagonal, beside []T }

// size returns the logarithm of the largest entry.
func (t *tridiagonal[T]) size(f arith.Field[T]) float64 {
	return max(arith.Log2(f, &t.diagonal[largest(f, t.diagonal)]), arith.Log2(f, &t.beside[largest(f, t.beside)]))
}

// top returns the largest eigenvalue and its unit vector, by inverse iteration
// from a shift just above that eigenvalue.
func (t *tridiagonal[T]) top(f arith.Field[T], accuracy int) (value *T, vector []T) {
	n, size := len(t.diagonal), t.size(f)
	value, vector = f.New(), f.Vector(n)
	for i := range vector {
		f.SetInt(&vector[i], 1) // the eigenvector is positive, so this is not orthogonal to it
	}
	if math.IsInf(size, -1) {
		return value, vector
	}
	exp := int(size)
	diagonal, beside := arith.CloneVector(f, t.diagonal), arith.CloneVector(f, t.beside)
	roughDiagonal, roughBeside := make([]float64, n), make([]float64, n)
	for i := range n {
		f.Ldexp(&diagonal[i], &diagonal[i], -exp)
		f.Ldexp(&beside[i], &beside[i], -exp)
		roughDiagonal[i], roughBeside[i] = f.Float64(&diagonal[i]), f.Float64(&beside[i])
	}
	f.SetFloat64(value, upperBound(roughDiagonal, roughBeside))
	// Eigenvalues that float64 cannot tell apart need a nearer shift.
	scaled, term := tridiagonal[T]{diagonal, beside}, f.New()
	diagonal, beside = f.Vector(n), f.Vector(n)
	for bits := shiftBits; bits <= min(accuracy+4, f.Bits()-8); bits++ {
		f.SetFloat64(term, math.Ldexp(1, -bits))
		if f.Sub(term, value, term); scaled.factorShifted(f, term, diagonal, beside) {
			f.Set(value, term)
		}
	}
	scaled.factorShifted(f, value, diagonal, beside)
	for range 2 + accuracy/16 {
		for i := 1; i < n; i++ {
			f.Mul(term, &beside[i-1], &vector[i-1])
			f.Add(&vector[i], &vector[i], term)
		}
		f.SetInt(term, 0)
		for i := n - 1; i >= 0; i-- {
			f.Quo(&vector[i], &vector[i], &diagonal[i])
			f.Mul(term, term, &beside[i])
			f.Add(&vector[i], &vector[i], term)
			f.Set(term, &vector[i])
		}
		Norm(f, term, vector)
		f.PowInt(term, term, -1)
		f.Scale(vector, term, vector)
	}
	f.Ldexp(value, value, exp)
	return value, vector
}

// factorShifted factors shift·I - t as M·D·Mᵀ, and reports whether the shift is
// above every eigenvalue. The multipliers are M's entries, negated.
func (t *tridiagonal[T]) factorShifted(f arith.Field[T], shift *T, pivots, multipliers []T) bool {
	term := f.New()
	for i := range pivots {
		f.Sub(&pivots[i], shift, &t.diagonal[i])
		if f.Sub(&pivots[i], &pivots[i], term); f.Sign(&pivots[i]) <= 0 {
			return false
		}
		f.Quo(&multipliers[i], &t.beside[i], &pivots[i])
		f.Mul(term, &t.beside[i], &multipliers[i])
	}
	return true
}

// shiftBits is how near upperBound comes to the largest eigenvalue.
const shiftBits = 46

// upperBound returns a number slightly above every eigenvalue of a tridiagonal
// matrix with entries below 2 in size, by bisection on Sturm's test.
func upperBound(diagonal, beside []float64) float64 {
	low, high := -6.0, 6.0
	for range 52 {
		middle, term, above := (low+high)/2, 0.0, true
		for i := 0; above && i < len(diagonal); i++ {
			pivot := middle - diagonal[i] - term
			term, above = beside[i]*beside[i]/pivot, pivot > 0
		}
		if above {
			high = middle
		} else {
			low = middle
		}
	}
	return high + math.Ldexp(1, -shiftBits)
}
