package linalg

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// NewRookLU factors a matrix of any shape in place, up to its first zero pivot.
// Each pivot is at least half of every entry left in its row and column, which
// reveals a rank as complete pivoting does (Foster, 1997), though the pivots
// need not fall. Only the lines that the search visits are brought up to date,
// each entry by one dot product.
func NewRookLU[T any](ctx context.Context, f arith.Field[T], a arith.Matrix[T]) (*LU[T], error) {
	lu := &LU[T]{Factors: a, RowOrder: naturalOrder(a.Rows), ColumnOrder: naturalOrder(a.Cols)}
	steps := min(a.Rows, a.Cols)
	r := rook[T]{f: f, a: a, upper: arith.NewMatrix(f, a.Cols, steps), row: f.Vector(a.Cols), column: f.Vector(a.Rows)}
	reciprocal := f.New()
	for k := range steps {
		i, j, err := r.search(ctx, k)
		if err != nil {
			return nil, err
		} else if i < 0 {
			break
		}
		lu.movePivot(k, i, j)
		swapRows(r.upper, k, j)
		r.row[k], r.row[j] = r.row[j], r.row[k]
		r.column[k], r.column[i] = r.column[i], r.column[k]
		if invert(f, reciprocal, &r.row[k]); !f.Finite(reciprocal) || !f.Finite(&r.row[k]) {
			return nil, ErrSingular
		}
		f.Copy(a.Row(k)[k:], r.row[k:])
		for j := k + 1; j < a.Cols; j++ {
			f.Set(r.upper.At(j, k), &r.row[j])
		}
		for i := k + 1; i < a.Rows; i++ {
			f.Mul(a.At(i, k), &r.column[i], reciprocal)
		}
		lu.Rank++
	}
	return lu, nil
}

// rook holds one row and one column of what is left of a after k steps.
type rook[T any] struct {
	f arith.Field[T]
	// upper has the columns of U as its rows.
	a, upper    arith.Matrix[T]
	row, column []T
}

// search returns the place of pivot k, or -1 if only zeros are left.
func (r *rook[T]) search(ctx context.Context, k int) (i, j int, err error) {
	f, doubled := r.f, r.f.New()
	exceeds := func(x, pivot *T) bool {
		f.Ldexp(doubled, pivot, 1)
		return f.CmpAbs(x, doubled) > 0
	}
	for i, j = k, -1; i < r.a.Rows; {
		left := r.a.Row(i)
		err := forEach(ctx, f, r.a.Cols-k, k+1, func(f arith.Field[T], c int) {
			f.SubDot(&r.row[k+c], &left[k+c], left[:k], r.upper.Row(k + c)[:k])
		})
		if err != nil {
			return 0, 0, err
		}
		best := k + largest(f, r.row[k:])
		if j < 0 && f.Sign(&r.row[best]) == 0 {
			i++
			continue
		} else if j >= 0 && !exceeds(&r.row[best], &r.row[j]) {
			return i, j, nil
		}
		j = best
		above := r.upper.Row(j)[:k]
		err = forEach(ctx, f, r.a.Rows-k, k+1, func(f arith.Field[T], c int) {
			f.SubDot(&r.column[k+c], r.a.At(k+c, j), r.a.Row(k + c)[:k], above)
		})
		if best = k + largest(f, r.column[k:]); err != nil || !exceeds(&r.column[best], &r.column[i]) {
			return i, j, err
		}
		i = best
	}
	return -1, -1, nil
}
