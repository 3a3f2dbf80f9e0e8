package linalg

import (
	"context"
	"fmt"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// ErrSingular says that a matrix is singular at the working precision.
var ErrSingular = fmt.Errorf("the matrix is singular: %w", arith.ErrPrecision)

// LU is the factorisation A[RowOrder[i]][ColumnOrder[j]] = (L·U)[i][j].
type LU[T any] struct {
	// Factors holds U on and above its diagonal, and below it L, whose diagonal is 1.
	Factors               arith.Matrix[T]
	RowOrder, ColumnOrder []int
	// Rank is the number of columns of L and of rows of U.
	Rank int
}

func naturalOrder(n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	return order
}

func swapRows[T any](a arith.Matrix[T], i, k int) {
	x, y := a.Row(i), a.Row(k)
	for j := range x {
		x[j], y[j] = y[j], x[j]
	}
}

func (lu *LU[T]) movePivot(k, row, col int) {
	swapRows(lu.Factors, k, row)
	lu.RowOrder[k], lu.RowOrder[row] = lu.RowOrder[row], lu.RowOrder[k]
	if col != k {
		for i := range lu.Factors.Rows {
			x := lu.Factors.Row(i)
			x[k], x[col] = x[col], x[k]
		}
		lu.ColumnOrder[k], lu.ColumnOrder[col] = lu.ColumnOrder[col], lu.ColumnOrder[k]
	}
}

// NewLU factors the square matrix a in place, with partial pivoting.
func NewLU[T any](ctx context.Context, f arith.Field[T], a arith.Matrix[T]) (*LU[T], error) {
	n := a.Rows
	lu := &LU[T]{Factors: a, RowOrder: naturalOrder(n), ColumnOrder: naturalOrder(n), Rank: n}
	current, reciprocal := f.Vector(n), f.New()
	for j := range n {
		// Column j is brought up to date only now, so each entry is one dot product.
		for i := range n {
			f.Set(&current[i], a.At(i, j))
		}
		reduce := func(f arith.Field[T], i int) {
			k := min(i, j)
			f.SubDot(&current[i], &current[i], a.Row(i)[:k], current[:k])
			f.Set(a.At(i, j), &current[i])
		}
		for i := range j {
			reduce(f, i)
		}
		if err := forEach(ctx, f, n-j, j, func(f arith.Field[T], i int) { reduce(f, j+i) }); err != nil {
			return nil, err
		}
		lu.movePivot(j, j+largest(f, current[j:]), j)
		if invert(f, reciprocal, a.At(j, j)); !f.Finite(reciprocal) || !f.Finite(a.At(j, j)) {
			return nil, ErrSingular
		}
		for i := j + 1; i < n; i++ {
			f.Mul(a.At(i, j), a.At(i, j), reciprocal)
		}
	}
	return lu, nil
}

// NewCompleteLU factors a matrix of any shape in place, with complete pivoting.
// It stops before a pivot that is zero, or at most tolerance if that is not nil.
func NewCompleteLU[T any](ctx context.Context, f arith.Field[T], a arith.Matrix[T], tolerance *T) (*LU[T], error) {
	lu := &LU[T]{Factors: a, RowOrder: naturalOrder(a.Rows), ColumnOrder: naturalOrder(a.Cols)}
	if len(a.Data) == 0 {
		return lu, nil
	}
	// peak[i] is the column of the largest entry left in row i.
	peak, negated := make([]int, a.Rows), f.Vector(a.Rows)
	for i := range peak {
		peak[i] = largest(f, a.Row(i))
	}
	for k := range min(a.Rows, a.Cols) {
		best := k
		for i := k + 1; i < a.Rows; i++ {
			if f.CmpAbs(a.At(i, peak[i]), a.At(best, peak[best])) > 0 {
				best = i
			}
		}
		switch pivot := a.At(best, peak[best]); {
		case !f.Finite(pivot):
			return nil, ErrSingular
		case f.Sign(pivot) == 0 || tolerance != nil && f.CmpAbs(pivot, tolerance) <= 0:
			return lu, nil
		}
		lu.movePivot(k, best, peak[best])
		lu.Rank++
		pivotRow := a.Row(k)
		err := forEach(ctx, f, a.Rows-k-1, 2*(a.Cols-k), func(f arith.Field[T], i int) {
			i += k + 1
			row := a.Row(i)
			f.Quo(&row[k], &row[k], &pivotRow[k])
			f.Neg(&negated[i], &row[k])
			f.AddScaled(row[k+1:], &negated[i], pivotRow[k+1:])
			peak[i] = k + 1 + largest(f, row[k+1:])
		})
		if err != nil {
			return nil, err
		}
	}
	return lu, nil
}

// Solve replaces x by A⁻¹·x, for a square A of full rank.
func (lu *LU[T]) Solve(f arith.Field[T], x []T) {
	y := f.Vector(len(x))
	for i, from := range lu.RowOrder {
		f.SubDot(&y[i], &x[from], lu.Factors.Row(i)[:i], y[:i])
	}
	for i := len(y) - 1; i >= 0; i-- {
		row := lu.Factors.Row(i)
		f.SubDot(&y[i], &y[i], row[i+1:], y[i+1:])
		f.Quo(&y[i], &y[i], &row[i])
		f.Set(&x[lu.ColumnOrder[i]], &y[i])
	}
}

// SolveTranspose replaces x by A⁻ᵀ·x, for a square A of full rank.
func (lu *LU[T]) SolveTranspose(f arith.Field[T], x []T) {
	y, view := f.Vector(len(x)), make([]T, len(x))
	for j, from := range lu.ColumnOrder {
		above := arith.Matrix[T]{Rows: j, Cols: len(x), Data: lu.Factors.Data}
		f.SubDot(&y[j], &x[from], column(view, above, 0, j), y[:j])
		f.Quo(&y[j], &y[j], lu.Factors.At(j, j))
	}
	for j := len(y) - 1; j >= 0; j-- {
		f.SubDot(&y[j], &y[j], column(view, lu.Factors, j+1, j), y[j+1:])
		f.Set(&x[lu.RowOrder[j]], &y[j])
	}
}
