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
	const columns = 160
	diagonals, recurrences := arith.NewMatrix(f, len(factors), z.Cols), make([]recurrence[T], len(factors))
	err := ForStrips(ctx, f, len(factors), 1, func(f arith.Field[T], k, _ int) { recurrences[k] = factors[k].recurrence(f) })
	if err != nil {
		return diagonals, err
	}
	return diagonals, ForStrips(ctx, f, z.Cols, columns, func(f arith.Field[T], left, right int) {
		strip, window := arith.NewMatrix(f, z.Rows, right-left), arith.NewMatrix(f, min(z.Rows, 144)+BandWidth(f), right-left)
		for i := range z.Rows {
			f.Copy(strip.Row(i), z.Row(i)[left:right])
		}
		for k, r := range recurrences {
			r.addSquares(f, diagonals.Row(k)[left:right], window, strip)
		}
	})
}

// recurrence is forward substitution as matrix products: a few rows of C⁻¹·z at
// a time follow from the width rows before them and from their own rows of z.
type recurrence[T any] struct {
	width, height int
	// coefficients holds, for each row, those of the earlier rows and then those of z's.
	coefficients Block[T]
}

func (c BandCholesky[T]) recurrence(f arith.Field[T]) recurrence[T] {
	width, factor := c.rows.Cols-1, f.New()
	height := max(1, 3*width/8)
	coefficients := arith.NewMatrix(f, c.rows.Rows, width+height)
	for i := range c.rows.Rows {
		row, own, within := c.rows.Row(i), coefficients.Row(i), i%height
		f.Copy(own[within:width], row[:width-within])
		f.SetInt(&own[width+within], -1)
		for back := 1; back <= within; back++ {
			f.AddScaled(own, &row[width-back], coefficients.Row(i-back))
		}
		f.Neg(factor, &row[width])
		f.Scale(own, factor, own)
	}
	return recurrence[T]{width, height, BlockOf(coefficients)}
}

// addSquares adds the squares in each column of C⁻¹·strip to sums. Only the
// latest rows of that product are kept, in window.
func (r recurrence[T]) addSquares(f arith.Field[T], sums []T, window, strip arith.Matrix[T]) {
	cols, one := strip.Cols, f.New()
	squares, totals := f.Vector(r.height*cols), arith.NewMatrix(f, r.height, cols)
	f.SetInt(one, 1)
	f.Zero(window.Data[:r.width*cols])
	for top, place := 0, r.width; top < strip.Rows; top, place = top+r.height, place+r.height {
		count := min(r.height, strip.Rows-top)
		if place+count > window.Rows {
			f.Copy(window.Data[:r.width*cols], window.Data[(place-r.width)*cols:place*cols])
			place = r.width
		}
		coefficients, fresh := r.coefficients.RowRange(top, top+count), BlockOf(window).RowRange(place, place+count)
		Multiply(f, fresh, Replace, coefficients.ColRange(r.width, r.width+count), BlockOf(strip).RowRange(top, top+count))
		Multiply(f, fresh, Add, coefficients.ColRange(0, r.width), BlockOf(window).RowRange(place-r.width, place))
		solved := window.Data[place*cols : (place+count)*cols]
		f.MulEach(squares[:len(solved)], solved, solved)
		f.AddScaled(totals.Data[:len(solved)], one, squares[:len(solved)])
	}
	for i := range totals.Rows {
		f.AddScaled(sums, one, totals.Row(i))
	}
}
