package linalg

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// BandCholesky is the factorisation B + λI = C·Cᵀ of a Band's middle factor.
type BandCholesky[T any] struct {
	// rows holds C[i][i-width] to C[i][i-1], and then 1/C[i][i], in its row i.
	rows arith.Matrix[T]
}

// Shifted factors B + λI, or returns ErrNotPositive.
func (b *Band[T]) Shifted(f arith.Field[T], lambda *T) (BandCholesky[T], error) {
	rows, width, reciprocal := b.lower.Clone(f), b.lower.Cols-1, f.New()
	for i := range rows.Rows {
		row := rows.Row(i)
		for k := max(0, width-i); k < width; k++ {
			earlier := rows.Row(i - width + k)
			f.SubDot(&row[k], &row[k], row[:k], earlier[width-k:width])
			f.Mul(&row[k], &row[k], &earlier[width])
		}
		if f.Add(&row[width], &row[width], lambda); !closeRow(f, row, reciprocal) {
			return BandCholesky[T]{}, ErrNotPositive
		}
		f.Set(&row[width], reciprocal)
	}
	return BandCholesky[T]{rows}, nil
}

// Solve replaces x by (B + λI)⁻¹·x.
func (c BandCholesky[T]) Solve(f arith.Field[T], x []T) {
	width, negated := c.rows.Cols-1, f.New()
	for i := range x {
		row, reach := c.rows.Row(i), min(i, width)
		f.SubDot(&x[i], &x[i], row[width-reach:width], x[i-reach:i])
		f.Mul(&x[i], &x[i], &row[width])
	}
	for i := len(x) - 1; i >= 0; i-- {
		row, reach := c.rows.Row(i), min(i, width)
		f.Mul(&x[i], &x[i], &row[width])
		f.Neg(negated, &x[i])
		f.AddScaled(x[i-reach:i], negated, row[width-reach:width])
	}
}

// ShiftedDiagonals returns, in one row for each factorisation, the diagonal of
// Zᵀ·(B + λI)⁻¹·Z: the squared lengths of the columns of C⁻¹·Z. z may be any
// matrix with as many rows as B.
func ShiftedDiagonals[T any](ctx context.Context, f arith.Field[T], factors []BandCholesky[T], z arith.Matrix[T]) (arith.Matrix[T], error) {
	diagonals := arith.NewMatrix(f, len(factors), z.Cols)
	if floatZ, ok := forBLAS(z); ok {
		return diagonals, shiftedDiagonalsBLAS(ctx, floats(diagonals.Data), any(factors).([]BandCholesky[float64]), floatZ)
	}
	return diagonals, ForStrips(ctx, f, z.Cols, StripSize(f), func(f arith.Field[T], left, right int) {
		for k, factor := range factors {
			factor.addSquares(f, diagonals.Row(k)[left:right], BlockOf(z).ColRange(left, right))
		}
	})
}

// addSquares adds the squares in each column of C⁻¹·z to sums. Only the latest
// rows of that product are kept.
func (c BandCholesky[T]) addSquares(f arith.Field[T], sums []T, z Block[T]) {
	width, factor, squares := c.rows.Cols-1, f.New(), f.Vector(z.Cols)
	latest := arith.NewMatrix(f, width+1, z.Cols)
	for i := range z.Rows {
		row, solved := c.rows.Row(i), latest.Row(i%latest.Rows)
		f.Copy(solved, z.Row(i))
		for back := 1; back <= min(i, width); back++ {
			f.Neg(factor, &row[width-back])
			f.AddScaled(solved, factor, latest.Row((i-back)%latest.Rows))
		}
		f.Scale(solved, &row[width], solved)
		f.MulEach(squares, solved, solved)
		f.SetInt(factor, 1)
		f.AddScaled(sums, factor, squares)
	}
}
