package linalg

import (
	"context"
	"fmt"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// ErrNotPositive says that a matrix is not positive definite at the working precision.
var ErrNotPositive = fmt.Errorf("the matrix is not positive definite: %w", arith.ErrPrecision)

// Cholesky is the factorisation A = L·Lᵀ. The zero value is that of the empty
// matrix, ready for Append.
type Cholesky[T any] struct {
	// rows[i] holds L[i][0] to L[i][i].
	rows        [][]T
	reciprocals []T
	// dense is the matrix that holds the first rows, if BLAS can work on it.
	dense arith.Matrix[float64]
}

// NewCholesky factors the symmetric matrix a, of which it reads the lower
// triangle and overwrites it with L.
func NewCholesky[T any](ctx context.Context, f arith.Field[T], a arith.Matrix[T]) (*Cholesky[T], error) {
	n := a.Rows
	c := &Cholesky[T]{rows: make([][]T, n), reciprocals: f.Vector(n)}
	for i := range n {
		c.rows[i] = a.Row(i)[:i+1]
	}
	if m, ok := forBLAS(a); ok && n > blasPanel {
		c.dense = m
		if err := choleskyBLAS(ctx, m.Data, n, floats(c.reciprocals)); err != nil {
			return nil, err
		}
		return c, nil
	}
	// A panel of rows stays in cache while all later rows are reduced against it.
	const panel = 16
	for start := 0; start < n; start += panel {
		end := min(n, start+panel)
		for i := start; i < end; i++ {
			c.forward(f, c.rows[i], start, i)
			if !closeRow(f, c.rows[i], &c.reciprocals[i]) {
				return nil, ErrNotPositive
			}
		}
		err := forEach(ctx, f, n-end, panel*end, func(f arith.Field[T], i int) { c.forward(f, c.rows[end+i], start, end) })
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// forward does steps start to end-1 of the forward substitution on x.
func (c *Cholesky[T]) forward(f arith.Field[T], x []T, start, end int) {
	for j := start; j < end; j++ {
		f.SubDot(&x[j], &x[j], c.rows[j][:j], x[:j])
		f.Mul(&x[j], &x[j], &c.reciprocals[j])
	}
}

// closeRow computes the diagonal entry of a row of L and reports whether it is positive.
func closeRow[T any](f arith.Field[T], row []T, reciprocal *T) bool {
	i := len(row) - 1
	f.SubDot(&row[i], &row[i], row[:i], row[:i])
	if !f.Finite(&row[i]) || f.Sign(&row[i]) <= 0 {
		return false
	}
	f.Sqrt(&row[i], &row[i])
	invert(f, reciprocal, &row[i])
	return true
}

// invert sets z, which must differ from x, to 1/x.
func invert[T any](f arith.Field[T], z, x *T) {
	f.SetInt(z, 1)
	f.Quo(z, z, x)
}

// Len returns the order of A.
func (c *Cholesky[T]) Len() int { return len(c.rows) }

// Row returns L[i][0] to L[i][i], which the caller must not modify.
func (c *Cholesky[T]) Row(i int) []T { return c.rows[i] }

// SolveLower replaces x by L⁻¹·x. A shorter x takes the leading block of L.
func (c *Cholesky[T]) SolveLower(f arith.Field[T], x []T) { c.forward(f, x, 0, len(x)) }

// SolveUpper replaces x by L⁻ᵀ·x. A shorter x takes the leading block of L.
func (c *Cholesky[T]) SolveUpper(f arith.Field[T], x []T) {
	if prefersDot(f) {
		view := make([]T, len(x))
		for j := len(x) - 1; j >= 0; j-- {
			for i := j + 1; i < len(x); i++ {
				view[i] = c.rows[i][j]
			}
			f.SubDot(&x[j], &x[j], view[j+1:], x[j+1:])
			f.Mul(&x[j], &x[j], &c.reciprocals[j])
		}
		return
	}
	negated := f.New()
	for i := len(x) - 1; i >= 0; i-- {
		f.Mul(&x[i], &x[i], &c.reciprocals[i])
		f.Neg(negated, &x[i])
		f.AddScaled(x[:i], negated, c.rows[i][:i])
	}
}

// Solve replaces x by A⁻¹·x.
func (c *Cholesky[T]) Solve(f arith.Field[T], x []T) {
	c.SolveLower(f, x)
	c.SolveUpper(f, x)
}

// SolveLowerRows applies SolveLower to each row of x.
func (c *Cholesky[T]) SolveLowerRows(ctx context.Context, f arith.Field[T], x arith.Matrix[T]) error {
	if m, ok := forBLAS(x); ok && c.dense.Rows >= m.Cols {
		solveRowsBLAS(ctx, c.dense.Data, c.dense.Cols, m.Data, m.Rows, m.Cols, m.Cols)
		return ctx.Err()
	}
	return forEach(ctx, f, x.Rows, x.Cols*x.Cols/2, func(f arith.Field[T], i int) { c.SolveLower(f, x.Row(i)) })
}

// InverseFactor returns the upper triangular matrix L⁻ᵀ. Entry (i, j) of A⁻¹
// is the dot product of its rows i and j.
func (c *Cholesky[T]) InverseFactor(ctx context.Context, f arith.Field[T]) (arith.Matrix[T], error) {
	n := c.Len()
	inverse := Identity(f, n)
	if c.dense.Rows == n {
		for i := 0; i < n; i += blasStrip {
			solveRowsBLAS(ctx, c.dense.Data[i*c.dense.Cols+i:], c.dense.Cols, floats(inverse.Data[i*n+i:]), min(blasStrip, n-i), n-i, n)
		}
		return inverse, ctx.Err()
	}
	return inverse, forEach(ctx, f, n, n*n/6, func(f arith.Field[T], i int) {
		x := inverse.Row(i)
		for j := i; j < n; j++ {
			f.SubDot(&x[j], &x[j], c.rows[j][i:j], x[i:j])
			f.Mul(&x[j], &x[j], &c.reciprocals[j])
		}
	})
}

// Inverse returns A⁻¹.
func (c *Cholesky[T]) Inverse(ctx context.Context, f arith.Field[T]) (arith.Matrix[T], error) {
	factor, err := c.InverseFactor(ctx, f)
	if err != nil {
		return arith.Matrix[T]{}, err
	}
	if m, ok := forBLAS(factor); ok {
		return any(gramBLAS(ctx, m, true)).(arith.Matrix[T]), ctx.Err()
	}
	n := c.Len()
	return symmetric(ctx, f, n, n*n/6, func(f arith.Field[T], z *T, i, j int) { f.Dot(z, factor.Row(i)[i:], factor.Row(j)[i:]) })
}

// Append extends A by a last row, which includes the diagonal entry. After
// ErrNotPositive the factorisation is as it was.
func (c *Cholesky[T]) Append(f arith.Field[T], row []T) error {
	n := c.Len()
	own, reciprocal := arith.CloneVector(f, row[:n+1]), f.New()
	c.forward(f, own, 0, n)
	if !closeRow(f, own, reciprocal) {
		return ErrNotPositive
	}
	c.rows, c.reciprocals = append(c.rows, own), append(c.reciprocals, *reciprocal)
	return nil
}

// Delete removes row and column k from A, and restores L by Givens rotations.
func (c *Cholesky[T]) Delete(f arith.Field[T], k int) {
	c.dense = arith.Matrix[float64]{}
	c.rows, c.reciprocals = slices.Delete(c.rows, k, k+1), slices.Delete(c.reciprocals, k, k+1)
	n := c.Len()
	cos, sin := f.New(), f.New()
	left, right := make([]T, n), make([]T, n)
	for j := k; j < n; j++ {
		row := c.rows[j]
		Norm(f, sin, row[j:j+2])
		invert(f, &c.reciprocals[j], sin)
		f.Mul(cos, &row[j], &c.reciprocals[j])
		f.Set(&row[j], sin)
		f.Mul(sin, &row[j+1], &c.reciprocals[j])
		c.rows[j] = row[:j+1]
		// The two columns move out for one vector rotation, and back.
		for i := j + 1; i < n; i++ {
			left[i], right[i] = c.rows[i][j], c.rows[i][j+1]
		}
		f.Rotate(left[j+1:], right[j+1:], cos, sin)
		for i := j + 1; i < n; i++ {
			c.rows[i][j], c.rows[i][j+1] = left[i], right[i]
		}
	}
}
