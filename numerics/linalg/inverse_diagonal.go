package linalg

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// InverseDiagonal sets z to the diagonal of (L·Lᵀ)⁻¹, where L is the lower
// triangle of factor, as NewCholesky leaves it. It finds L⁻¹ a strip of columns
// at a time, and so needs no second matrix.
func InverseDiagonal[T any](ctx context.Context, f arith.Field[T], z []T, factor arith.Matrix[T]) error {
	n, lower, step := factor.Rows, BlockOf(factor), StripSize(f)/4
	err := ForStrips(ctx, f, n, StripSize(f), func(f arith.Field[T], left, right int) {
		// Row i of strip is row left+i of L⁻¹.
		strip, scale, squares := BlockOf(arith.NewMatrix(f, n-left, right-left)), f.New(), f.Vector(right-left)
		f.Zero(z[left:right])
		for j := range right - left {
			f.SetInt(&strip.Row(j)[j], 1)
		}
		for top := left; top < n && ctx.Err() == nil; top += step {
			bottom := min(n, top+step)
			Multiply(f, strip.RowRange(top-left, bottom-left), Subtract, lower.Slice(top, bottom, left, top), strip.RowRange(0, top-left))
			for i := top; i < bottom; i++ {
				row := strip.Row(i - left)
				for j := top; j < i; j++ {
					f.Neg(scale, factor.At(i, j))
					f.AddScaled(row, scale, strip.Row(j-left))
				}
				invert(f, scale, factor.At(i, i))
				f.Scale(row, scale, row)
				f.MulEach(squares, row, row)
				f.SetInt(scale, 1)
				f.AddScaled(z[left:right], scale, squares)
			}
		}
	})
	if err != nil {
		return err
	}
	return ctx.Err()
}
