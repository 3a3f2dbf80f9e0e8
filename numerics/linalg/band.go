package linalg

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Band is a symmetric matrix reduced to A = Zᵀ·B·Z, where Z is orthogonal and B
// has few diagonals. Each A + λI then costs the factorisation of a band, and
// unlike an eigendecomposition the reduction is all matrix products.
type Band[T any] struct {
	// Z takes the place of A.
	Z arith.Matrix[T]
	// lower holds B[i][i-width] to B[i][i] in its row i.
	lower arith.Matrix[T]
}

// BandWidth returns the number of diagonals that a Band keeps beside the main one.
func BandWidth[T any](f arith.Field[T]) int {
	if f.Bits() == arith.Float64Bits {
		return 32
	}
	return 4
}

// reflection is the product I - V·T·Vᵀ of a panel's Householder reflectors,
// which act on the coordinates from start on (Schreiber and Van Loan, 1989).
type reflection[T any] struct {
	start int
	// vectors is Vᵀ and triangle is T.
	vectors, triangle Block[T]
}

// NewBand reduces the symmetric matrix a, which it overwrites with Z.
func NewBand[T any](ctx context.Context, f arith.Field[T], a arith.Matrix[T]) (*Band[T], error) {
	n, width, whole := a.Rows, BandWidth(f), BlockOf(a)
	var reflections []reflection[T]
	work := BlockOf(arith.NewMatrix(f, 5*width, n))
	for start := width; start < n-1; start += width {
		h := annihilate(f, whole.Slice(start-width, start, start, n))
		h.start = start
		if err := h.transform(ctx, f, whole, work); err != nil {
			return nil, err
		}
		reflections = append(reflections, h)
	}
	band := &Band[T]{Z: a, lower: arith.NewMatrix(f, n, width+1)}
	for i := range n {
		for j := max(0, i-width); j <= i; j++ {
			f.Set(band.lower.At(i, j-i+width), a.At(j, i))
		}
	}
	return band, ForStrips(ctx, f, n, StripSize(f), func(f arith.Field[T], top, bottom int) {
		accumulate(f, whole.RowRange(top, bottom), top, reflections)
	})
}

// annihilate makes a panel lower triangular by reflections from the right.
func annihilate[T any](f arith.Field[T], panel Block[T]) reflection[T] {
	count := min(panel.Rows, panel.Cols)
	vectors, triangle := arith.NewMatrix(f, count, panel.Cols), arith.NewMatrix(f, count, count)
	scratch := f.New()
	for k := range count {
		v, tau := vectors.Row(k)[k:], triangle.At(k, k)
		x := panel.Row(k)[k:]
		// A row at the edge of the exponent range has no accurate direction, and counts as cleared.
		if f.SumAbs(scratch, x); !prefersDot(f) && arith.Log2(f, scratch) < -800 {
			continue
		}
		householder(f, tau, x)
		f.Copy(v, x)
		f.SetInt(&v[0], 1)
		for i := k + 1; i < panel.Rows; i++ {
			row := panel.Row(i)[k:]
			f.Dot(scratch, row, v)
			f.Mul(scratch, scratch, tau)
			f.Neg(scratch, scratch)
			f.AddScaled(row, scratch, v)
		}
	}
	h := reflection[T]{vectors: BlockOf(vectors), triangle: BlockOf(triangle)}
	overlaps := arith.NewMatrix(f, count, count)
	Multiply(f, BlockOf(overlaps), Replace, h.vectors, h.vectors.T())
	for k := range count {
		for i := range k {
			f.Dot(scratch, triangle.Row(i)[i:k], overlaps.Row(k)[i:k])
			f.Mul(scratch, scratch, triangle.At(k, k))
			f.Neg(triangle.At(i, k), scratch)
		}
	}
	return h
}

// transform applies the reflection to both sides of the trailing block of a.
// Only the strips' diagonal blocks and what lies above them are kept up.
func (h reflection[T]) transform(ctx context.Context, f arith.Field[T], a, work Block[T]) error {
	n, count, size := a.Rows, h.vectors.Rows, StripSize(f)
	rest := n - h.start
	a = a.Slice(h.start, n, h.start, n)
	// Strips keep their places in the whole matrix, so the first one is short.
	skipped := h.start % size
	overStrips := func(body func(f arith.Field[T], start, end int)) error {
		return ForStrips(ctx, f, rest+skipped, size, func(f arith.Field[T], start, end int) {
			body(f, max(0, start-skipped), end-skipped)
		})
	}
	// With X = A·V·T and W = X - V·Tᵀ·Vᵀ·X/2, the result is A - V·Wᵀ - W·Vᵀ.
	tall := func(row int) Block[T] {
		return Block[T]{Rows: rest, Cols: count, data: work.data[row*n:], stride: count}
	}
	scaled, x := tall(3*count), tall(4*count)
	Multiply(f, scaled, Replace, h.vectors.T(), h.triangle)
	err := overStrips(func(f arith.Field[T], start, end int) {
		Multiply(f, x.RowRange(start, end), Replace, a.Slice(start, end, start, rest), scaled.RowRange(start, rest))
		Multiply(f, x.RowRange(start, end), Add, a.Slice(0, start, start, end).T(), scaled.RowRange(0, start))
	})
	if err != nil {
		return err
	}
	half := arith.NewMatrix(f, count, count)
	Multiply(f, BlockOf(half), Replace, scaled.T(), x)
	for i := range half.Data {
		f.Ldexp(&half.Data[i], &half.Data[i], -1)
	}
	Multiply(f, x, Subtract, h.vectors.T(), BlockOf(half))

	// The rows of stack are Vᵀ, Wᵀ and Vᵀ again.
	stack := work.Slice(0, 3*count, 0, rest)
	for k := range count {
		f.Copy(stack.Row(k), h.vectors.Row(k))
		f.Copy(stack.Row(2*count+k), h.vectors.Row(k))
		f.Copy(stack.Row(count+k), x.T().RowRange(k, k+1).byRows().Row(0))
	}
	return overStrips(func(f arith.Field[T], start, end int) {
		Multiply(f, a.Slice(0, end, start, end), Subtract, stack.Slice(0, 2*count, 0, end).T(), stack.Slice(count, 3*count, start, end))
	})
}

// accumulate sets some rows of Z, from top on, by reflecting those of the identity.
func accumulate[T any](f arith.Field[T], rows Block[T], top int, reflections []reflection[T]) {
	for i := range rows.Rows {
		f.Zero(rows.Row(i))
		f.SetInt(&rows.Row(i)[top+i], 1)
	}
	width := BandWidth(f)
	projected, scaled := BlockOf(arith.NewMatrix(f, rows.Rows, width)), BlockOf(arith.NewMatrix(f, rows.Rows, width))
	for k := len(reflections) - 1; k >= 0; k-- {
		h := reflections[k]
		first := max(0, h.start-top)
		if first >= rows.Rows {
			continue
		}
		part := rows.Slice(first, rows.Rows, h.start, rows.Cols)
		p, s := projected.Slice(0, part.Rows, 0, h.vectors.Rows), scaled.Slice(0, part.Rows, 0, h.vectors.Rows)
		Multiply(f, p, Replace, part, h.vectors.T())
		Multiply(f, s, Replace, p, h.triangle.T())
		Multiply(f, part, Subtract, s, h.vectors)
	}
}
