package linalg

import (
	"context"
	"slices"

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
		return 24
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
	work := newReducer(f, n)
	for start := width; start < n-1; start += width {
		h := annihilate(f, whole.Slice(start-width, start, start, n))
		h.start = start
		if err := work.transform(ctx, whole, h); err != nil {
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

// reducer holds what the panels of a reduction share.
type reducer[T any] struct {
	f arith.Field[T]
	// wide has the rows of Vᵀ, Wᵀ, Vᵀ again and Sᵀ = Tᵀ·Vᵀ, and then each further team's part of Xᵀ.
	wide Block[T]
	// tall has room for X, and view for two transposes.
	tall, view []T
}

// teams is the number of parts in which a product with a matrix of order n is
// summed. It ignores the cores, so that they do not change the result.
func teams[T any](f arith.Field[T], n int) int { return 1 + n/(3*StripSize(f)) }

func newReducer[T any](f arith.Field[T], n int) reducer[T] {
	width := BandWidth(f)
	return reducer[T]{f, BlockOf(arith.NewMatrix(f, (3+teams(f, n))*width, n)), f.Vector(n * width), make([]T, 2*n*width)}
}

// strips cuts the rows of a trailing block. They keep their places in the whole
// matrix, so the first is short. Only their diagonal blocks and what lies above are kept up.
func (r reducer[T]) strips(start, n int) (ends []int) {
	size := StripSize(r.f) / 2
	for end := start; end < n; end += size - end%size {
		ends = append(ends, end-start)
	}
	return append(ends, n-start)
}

// transform applies a reflection to both sides of the trailing block of a. With
// X = A·S and W = X - V·Sᵀ·X/2, the result is A - V·Wᵀ - W·Vᵀ.
func (r reducer[T]) transform(ctx context.Context, a Block[T], h reflection[T]) error {
	f, n, count, rest := r.f, a.Rows, h.vectors.Rows, a.Rows-h.start
	a, ends := a.Slice(h.start, n, h.start, n), r.strips(h.start, n)
	rows := func(first, last int) Block[T] { return r.wide.Slice(first*count, (last+1)*count, 0, rest) }
	w, scaled, parts := rows(1, 1), rows(3, 3), []Block[T]{rows(1, 1)}
	for team := 1; team < teams(f, rest); team++ {
		parts = append(parts, rows(3+team, 3+team))
	}
	Multiply(f, scaled, Replace, h.triangle.T(), h.vectors)
	if err := r.multiplySymmetric(ctx, parts, scaled, a, ends); err != nil {
		return err
	}
	half := arith.NewMatrix(f, count, count)
	Multiply(f, BlockOf(half), Replace, w, scaled.T())
	for i := range half.Data {
		f.Ldexp(&half.Data[i], &half.Data[i], -1)
	}
	Multiply(f, w, Subtract, BlockOf(half), h.vectors)
	for k := range count {
		f.Copy(rows(0, 0).Row(k), h.vectors.Row(k))
		f.Copy(rows(2, 2).Row(k), h.vectors.Row(k))
	}
	left, right := rows(0, 1).T().byRowsIn(r.view), rows(1, 2)
	return ForStrips(ctx, f, len(ends)-1, 1, func(f arith.Field[T], strip, _ int) {
		top, bottom := ends[strip], ends[strip+1]
		Multiply(f, a.Slice(top, bottom, top, rest), Subtract, left.RowRange(top, bottom), right.ColRange(top, rest))
	})
}

// multiplySymmetric sets parts[0] to s·a, and uses the other parts for the teams'
// sums. Each block above a's diagonal also serves as its mirror image while it is in the cache.
func (r reducer[T]) multiplySymmetric(ctx context.Context, parts []Block[T], s, a Block[T], ends []int) error {
	count, n, step := s.Rows, a.Rows, StripSize(r.f)
	x, columns := Block[T]{Rows: n, Cols: count, data: r.tall, stride: count}, s.T().byRowsIn(r.view)
	err := ForStrips(ctx, r.f, len(parts), 1, func(f arith.Field[T], team, _ int) {
		for k := range count {
			f.Zero(parts[team].Row(k))
		}
		for strip := team; strip < len(ends)-1; strip += len(parts) {
			top, bottom := ends[strip], ends[strip+1]
			Multiply(f, x.RowRange(top, bottom), Replace, a.Slice(top, bottom, top, bottom), columns.RowRange(top, bottom))
			for left := bottom; left < n; left += step {
				right := min(n, left+step)
				block := a.Slice(top, bottom, left, right)
				Multiply(f, x.RowRange(top, bottom), Add, block, columns.RowRange(left, right))
				Multiply(f, parts[team].ColRange(left, right), Add, s.ColRange(top, bottom), block)
			}
		}
	})
	one := r.f.New()
	r.f.SetInt(one, 1)
	for _, part := range slices.Concat(parts[1:], []Block[T]{x.T().byRowsIn(r.view)}) {
		for k := range count {
			r.f.AddScaled(parts[0].Row(k), one, part.Row(k))
		}
	}
	return err
}

// accumulate sets some rows of Z, from top on, by reflecting those of the identity.
func accumulate[T any](f arith.Field[T], rows Block[T], top int, reflections []reflection[T]) {
	for i := range rows.Rows {
		f.Zero(rows.Row(i))
		f.SetInt(&rows.Row(i)[top+i], 1)
	}
	width := BandWidth(f)
	projected, scaled := BlockOf(arith.NewMatrix(f, rows.Rows, width)), BlockOf(arith.NewMatrix(f, rows.Rows, width))
	for _, h := range slices.Backward(reflections) {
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
