package lp

import (
	"context"
	"errors"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
)

// whitened is the problem Qx = y with orthonormal rows, Q = MV, and what it takes to bound its rounding.
type whitened[T any] struct {
	f    arith.Field[T]
	q, m arith.Matrix[T]
	y    []T
	// rowShifts are the powers of two by which V's rows were divided, and valueShift that of the values.
	rowShifts  []int
	valueShift int
	// columnErrors bound the 2-norm of the rounding in each column of Q, and valueError that in y.
	columnErrors []T
	valueError   arith.Magnitude
}

// equilibrate divides each row by a power of two near its length.
func equilibrate[T any](f arith.Field[T], v arith.Matrix[T]) (shifts []int, err error) {
	length := f.New()
	for i := range v.Rows {
		linalg.Norm(f, length, v.Row(i))
		_, shift := f.Frexp(length)
		if !f.Finite(length) || shift < -800 && f.Bits() <= arith.DoubleBits {
			return nil, arith.ErrPrecision
		}
		for j, line := 0, v.Row(i); j < len(line); j++ {
			f.Ldexp(&line[j], &line[j], -shift)
		}
		shifts = append(shifts, shift)
	}
	return shifts, nil
}

// scaledValues returns the values of the given rows, divided like the rows and by a common power of two.
func scaledValues[T any](f arith.Field[T], values *arith.Decimals, rows, shifts []int) (y []T, shift int) {
	wide := arith.Multiprecision(f.Bits() + 8)
	exact, largest := wide.Vector(len(rows)), arith.Nothing
	for i, row := range rows {
		wide.SetDecimal(&exact[i], values.At(row))
		wide.Ldexp(&exact[i], &exact[i], -shifts[i])
		largest = max(largest, arith.SizeOf(wide, &exact[i]))
	}
	shift = int(max(largest, -1<<30))
	for i := range exact {
		wide.Ldexp(&exact[i], &exact[i], -shift)
	}
	return arith.Convert(f, wide, exact), shift
}

// whiten overwrites v, whose entries have lost up to slack bits.
func whiten[T any](ctx context.Context, f arith.Field[T], v arith.Matrix[T], rows []int, values *arith.Decimals, slack int) (w *whitened[T], err error) {
	w = &whitened[T]{f: f, y: f.Vector(v.Rows), columnErrors: f.Vector(v.Cols)}
	if w.rowShifts, err = equilibrate(f, v); err != nil {
		return nil, err
	}
	gram, err := linalg.Gram(ctx, f, v)
	if err != nil {
		return nil, err
	}
	factor, err := linalg.NewCholesky(ctx, f, gram)
	if err != nil {
		return nil, errors.Join(err, arith.ErrPrecision)
	}
	inverse, err := factor.InverseFactor(ctx, f)
	if err != nil {
		return nil, err
	}
	w.m = inverse.Transpose(f)
	size := length(f, w.m.Data)
	if arith.Roundoff(f).Times(size, size, arith.Size(float64(v.Rows+v.Cols))) > -6 {
		return nil, arith.ErrPrecision // Q would not be orthonormal
	}
	if w.q, err = linalg.Mul(ctx, f, w.m, v); err != nil {
		return nil, err
	}
	var y []T
	y, w.valueShift = scaledValues(f, values, rows, w.rowShifts)
	linalg.MulVector(f, w.y, w.m, y)

	relative := arith.Roundoff(f).Times(size, arith.Size(math.Sqrt(float64(v.Rows))+math.Ldexp(2, slack)))
	w.valueError = relative.Times(length(f, y))
	squares, scale := f.Vector(v.Cols), f.New()
	f.SetInt(scale, 1)
	for i := range v.Rows {
		f.MulEach(squares, v.Row(i), v.Row(i))
		f.AddScaled(w.columnErrors, scale, squares)
	}
	arith.SetMagnitude(f, scale, relative)
	for j := range w.columnErrors {
		f.Sqrt(&w.columnErrors[j], &w.columnErrors[j])
	}
	f.Scale(w.columnErrors, scale, w.columnErrors)
	return w, nil
}

func length[T any](f arith.Field[T], x []T) arith.Magnitude {
	z := f.New()
	linalg.Norm(f, z, x)
	return arith.SizeOf(f, z)
}

// spread returns Qᵀc.
func (w *whitened[T]) spread(c []T) []T {
	g := w.f.Vector(w.q.Cols)
	linalg.MulTransposeVector(w.f, g, w.q, c)
	return g
}

// defect returns y - Qx.
func (w *whitened[T]) defect(x []T) []T {
	r := w.f.Vector(len(w.y))
	for i := range r {
		w.f.SubDot(&r[i], &w.y[i], w.q.Row(i), x)
	}
	return r
}
