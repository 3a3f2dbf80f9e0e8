package linalg

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// ErrNoConvergence says that an iteration did not settle at the working precision.
var ErrNoConvergence = fmt.Errorf("the iteration does not converge: %w", arith.ErrPrecision)

// SVD is the decomposition A = Σ Values[k]·Left.Row(k)ᵀ·Right.Row(k), with
// Values in falling order. The right vector of a zero value is zero.
type SVD[T any] struct {
	Values      []T
	Left, Right arith.Matrix[T]
}

// NewSVD decomposes a, which it destroys, by OrthogonalizeRows. Pass the
// transpose of a matrix that has more rows than columns.
func NewSVD[T any](ctx context.Context, f arith.Field[T], a arith.Matrix[T]) (*SVD[T], error) {
	left, exponents := Identity(f, a.Rows), make([]int, a.Rows)
	if err := OrthogonalizeRows(ctx, f, a, exponents, left); err != nil {
		return nil, err
	}
	values, reciprocal := f.Vector(a.Rows), f.New()
	for i := range values {
		if Norm(f, &values[i], a.Row(i)); f.Sign(&values[i]) > 0 {
			invert(f, reciprocal, &values[i])
			f.Scale(a.Row(i), reciprocal, a.Row(i))
		}
		f.Ldexp(&values[i], &values[i], exponents[i])
	}
	order := naturalOrder(a.Rows)
	slices.SortStableFunc(order, func(i, j int) int { return f.Cmp(&values[j], &values[i]) })
	svd := &SVD[T]{Values: f.Vector(a.Rows), Left: arith.NewMatrix(f, a.Rows, a.Rows), Right: arith.NewMatrix(f, a.Rows, a.Cols)}
	for k, i := range order {
		f.Set(&svd.Values[k], &values[i])
		f.Copy(svd.Left.Row(k), left.Row(i))
		f.Copy(svd.Right.Row(k), a.Row(i))
	}
	return svd, nil
}

// OrthogonalizeRows rotates pairs of rows until all are orthogonal (one-sided
// Jacobi), which finds small singular values to high relative accuracy when the
// rows differ in scale (Demmel and Veselić, 1992). Row i stands for
// a.Row(i)·2^exponents[i] before and after, so the scales may exceed the rung's
// range. The rows of companion, which may have no columns, undergo the same rotations.
func OrthogonalizeRows[T any](ctx context.Context, f arith.Field[T], a arith.Matrix[T], exponents []int, companion arith.Matrix[T]) error {
	j := &jacobi[T]{f: f, a: a, exponents: exponents, companion: companion, squares: f.Vector(a.Rows), temps: f.Vector(6)}
	j.threshold = math.Log2(float64(a.Cols))/2 + 1 - float64(f.Bits())
	order, floors := naturalOrder(a.Rows), make([]float64, a.Rows)
	const maxSweeps = 60
	for sweep := range maxSweeps {
		for i := range a.Rows {
			if j.rescale(i); !f.Finite(&j.squares[i]) {
				return ErrNoConvergence
			}
			if sweep == 0 {
				floors[i] = j.size(i) - 4*float64(f.Bits())
			} else if j.size(i) < floors[i] {
				// A dependent row is rounding noise that would shrink for ever.
				f.Zero(a.Row(i))
				f.SetInt(&j.squares[i], 0)
			}
		}
		slices.SortStableFunc(order, func(p, q int) int { return cmp.Compare(j.size(q), j.size(p)) })
		rotated := false
		for k, p := range order {
			if err := ctx.Err(); err != nil {
				return err
			}
			for _, q := range order[k+1:] {
				rotated = j.rotate(p, q) || rotated
			}
		}
		if !rotated {
			return nil
		}
	}
	return ErrNoConvergence
}

type jacobi[T any] struct {
	f            arith.Field[T]
	a, companion arith.Matrix[T]
	exponents    []int
	// squares are the squared norms of a's rows as stored.
	squares []T
	// threshold is the logarithm of the cosine below which rows count as orthogonal.
	threshold float64
	temps     []T
}

// rescale measures row i afresh, and keeps its stored entries of moderate size.
func (j *jacobi[T]) rescale(i int) {
	row, square := j.a.Row(i), &j.squares[i]
	j.f.Dot(square, row, row)
	if size := arith.Log2(j.f, square); !(math.Abs(size) < 64) {
		j.exponents[i] += normalise(j.f, row)
		j.f.Dot(square, row, row)
	}
}

// size returns the logarithm of row i's true norm.
func (j *jacobi[T]) size(i int) float64 {
	return arith.Log2(j.f, &j.squares[i])/2 + float64(j.exponents[i])
}

// rotate makes rows p and q orthogonal and reports whether they were not yet.
func (j *jacobi[T]) rotate(p, q int) bool {
	if j.exponents[p] < j.exponents[q] {
		p, q = q, p
	}
	f, x, y := j.f, j.a.Row(p), j.a.Row(q)
	dot, h, tau, cos, t, one := &j.temps[0], &j.temps[1], &j.temps[2], &j.temps[3], &j.temps[4], &j.temps[5]
	f.Dot(dot, x, y)
	_, dotExp := f.Frexp(dot)
	_, xExp := f.Frexp(&j.squares[p])
	_, yExp := f.Frexp(&j.squares[q])
	if f.Sign(dot) == 0 || float64(2*dotExp-xExp-yExp) < 2*j.threshold+1 {
		return false
	}
	// With ρ = 2^shift <= 1, the tangent is ρ·τ, where τ = ±1/(|h| + √(h² + ρ²))
	// and h = (|x|² - ρ²|y|²)/(2·x·y).
	shift := j.exponents[q] - j.exponents[p]
	f.SetInt(one, 1)
	f.Ldexp(h, &j.squares[q], 2*shift)
	f.Sub(h, &j.squares[p], h)
	f.Quo(h, h, dot)
	f.Ldexp(h, h, -1)
	f.Mul(tau, h, h)
	f.Ldexp(t, one, 2*shift)
	f.Add(tau, tau, t)
	if f.Sqrt(tau, tau); f.Sign(h) < 0 {
		f.Neg(tau, tau)
	}
	f.Add(tau, tau, h)
	f.Quo(tau, one, tau)
	f.Mul(t, t, tau)
	f.Mul(h, t, tau)
	f.Add(h, h, one)
	f.Sqrt(h, h)
	f.Quo(cos, one, h)

	// x becomes cos·(x + ρ²τ·y), and then y becomes y/cos - τ·x.
	f.AddScaled(x, t, y)
	f.Scale(x, cos, x)
	f.Scale(y, h, y)
	f.Neg(h, tau)
	f.AddScaled(y, h, x)
	j.addToSquare(p, t, dot)
	j.addToSquare(q, h, dot)
	if j.companion.Cols > 0 {
		f.Mul(t, tau, cos)
		f.Ldexp(t, t, shift)
		f.Rotate(j.companion.Row(p), j.companion.Row(q), cos, t)
	}
	return true
}

// addToSquare adds factor·dot to the squared norm of row i, or measures it
// again if that cancels. It destroys factor.
func (j *jacobi[T]) addToSquare(i int, factor, dot *T) {
	f, square := j.f, &j.squares[i]
	f.Mul(factor, factor, dot)
	f.Add(square, square, factor)
	if f.Sign(square) <= 0 || f.Sign(factor) < 0 && f.CmpAbs(square, factor) < 0 {
		j.rescale(i)
	}
}
