package linalg

import (
	"context"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/parallel"
)

// Block is a rectangle of a matrix, or the transpose of one. It shares the
// matrix's numbers.
type Block[T any] struct {
	Rows, Cols int

	data       []T
	stride     int
	transposed bool
}

// BlockOf returns all of m.
func BlockOf[T any](m arith.Matrix[T]) Block[T] {
	return Block[T]{Rows: m.Rows, Cols: m.Cols, data: m.Data, stride: m.Cols}
}

// T returns the transpose.
func (b Block[T]) T() Block[T] {
	b.Rows, b.Cols, b.transposed = b.Cols, b.Rows, !b.transposed
	return b
}

// Slice returns the rows from top up to bottom, and the columns from left up to right.
func (b Block[T]) Slice(top, bottom, left, right int) Block[T] {
	b.Rows, b.Cols = bottom-top, right-left
	if b.transposed {
		top, left = left, top
	}
	b.data = b.data[min(len(b.data), top*b.stride+left):]
	return b
}

// RowRange returns the rows from top up to bottom.
func (b Block[T]) RowRange(top, bottom int) Block[T] { return b.Slice(top, bottom, 0, b.Cols) }

// ColRange returns the columns from left up to right.
func (b Block[T]) ColRange(left, right int) Block[T] { return b.Slice(0, b.Rows, left, right) }

// Row returns row i of a block that is not transposed.
func (b Block[T]) Row(i int) []T { return b.data[i*b.stride : i*b.stride+b.Cols] }

// byRows returns the block with each row contiguous, for reading only.
func (b Block[T]) byRows() Block[T] {
	if !b.transposed {
		return b
	}
	return b.byRowsIn(make([]T, b.Rows*b.Cols))
}

// byRowsIn is byRows for a transposed block, in the given room.
func (b Block[T]) byRowsIn(data []T) Block[T] {
	const cached = 64
	for top := 0; top < b.Rows; top += cached {
		for j := range b.Cols {
			for i, entry := range b.data[j*b.stride+top:][:min(cached, b.Rows-top)] {
				data[(top+i)*b.Cols+j] = entry
			}
		}
	}
	return Block[T]{Rows: b.Rows, Cols: b.Cols, data: data, stride: b.Cols}
}

// Update says how a product enters the block that receives it.
type Update int

// The updates.
const (
	Replace Update = iota
	Add
	Subtract
)

// Multiply updates c, which is not transposed and overlaps neither factor, with
// a·b. On float64 it is one call of the BLAS.
func Multiply[T any](f arith.Field[T], c Block[T], update Update, a, b Block[T]) {
	if c.Rows == 0 || c.Cols == 0 {
		return
	}
	if floats, ok := any(c).(Block[float64]); ok && a.Cols > 0 {
		multiplyFloats(floats, update, any(a).(Block[float64]), any(b).(Block[float64]))
		return
	}
	if update == Replace {
		for i := range c.Rows {
			f.Zero(c.Row(i))
		}
	}
	if a.Cols == 0 {
		return
	}
	a = a.byRows()
	term, byDots := f.New(), prefersDot(f) || b.transposed || b.Cols < b.Rows
	if byDots {
		b = b.T().byRows()
	}
	for i := range c.Rows {
		target, row := c.Row(i), a.Row(i)
		for j := range b.Rows {
			switch {
			case byDots && update == Subtract:
				f.SubDot(&target[j], &target[j], row, b.Row(j))
			case byDots:
				f.Dot(term, row, b.Row(j))
				f.Add(&target[j], &target[j], term)
			case update == Subtract:
				f.Neg(term, &row[j])
				f.AddScaled(target, term, b.Row(j))
			default:
				f.AddScaled(target, &row[j], b.Row(j))
			}
		}
	}
}

func multiplyFloats(c Block[float64], update Update, a, b Block[float64]) {
	alpha, beta := 1.0, 1.0
	switch update {
	case Replace:
		beta = 0
	case Subtract:
		alpha = -1
	}
	form := map[bool]blas.Transpose{false: blas.NoTrans, true: blas.Trans}
	blas64.Implementation().Dgemm(form[a.transposed], form[b.transposed], c.Rows, c.Cols, a.Cols,
		alpha, a.data, a.stride, b.data, b.stride, beta, c.data, c.stride)
}

// MultiplyAll is Multiply for large blocks: it heeds ctx and uses its cores.
func MultiplyAll[T any](ctx context.Context, f arith.Field[T], c Block[T], update Update, a, b Block[T]) error {
	if c.Rows >= c.Cols {
		return ForStrips(ctx, f, c.Rows, StripSize(f), func(f arith.Field[T], start, end int) {
			Multiply(f, c.RowRange(start, end), update, a.RowRange(start, end), b)
		})
	}
	return ForStrips(ctx, f, c.Cols, StripSize(f), func(f arith.Field[T], start, end int) {
		Multiply(f, c.ColRange(start, end), update, a, b.ColRange(start, end))
	})
}

// StripSize is how many rows or columns of a product make one piece of work.
func StripSize[T any](f arith.Field[T]) int {
	switch {
	case prefersDot(f):
		return 16
	case f.Bits() > arith.Float64Bits:
		return 96
	}
	return 192
}

// ForStrips calls body for consecutive stretches of 0 to n, on the cores of ctx.
func ForStrips[T any](ctx context.Context, f arith.Field[T], n, size int, body func(f arith.Field[T], start, end int)) error {
	return parallel.ForWith(ctx, (n+size-1)/size, f, arith.Field[T].Clone, func(f arith.Field[T], strip int) error {
		body(f, strip*size, min(n, (strip+1)*size))
		return nil
	})
}
