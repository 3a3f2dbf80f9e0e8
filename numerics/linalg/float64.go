package linalg

import (
	"context"

	gonumblas "gonum.org/v1/gonum/blas"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
)

// This file holds the shortcuts that float64 matrices take through BLAS.

const (
	plain      = gonumblas.NoTrans
	transposed = gonumblas.Trans

	// blasPanel is the order up to which dot products factor a matrix as quickly.
	blasPanel = 32
	// blasStrip is how much of a triangular matrix is treated as a rectangle at a time.
	blasStrip = 192
)

// forBLAS returns a as a float64 matrix, if it is one and is not empty.
func forBLAS[T any](a arith.Matrix[T]) (arith.Matrix[float64], bool) {
	m, ok := any(a).(arith.Matrix[float64])
	return m, ok && m.Rows > 0 && m.Cols > 0
}

func floats[T any](x []T) []float64 { return any(x).([]float64) }

// gramBLAS returns a·aᵀ, and skips the zeros of an upper triangular a.
func gramBLAS(ctx context.Context, a arith.Matrix[float64], triangular bool) arith.Matrix[float64] {
	n := a.Rows
	gram := arith.NewMatrix(arith.Float64, n, n)
	for j := 0; j < a.Cols; j += blasStrip {
		rows, depth := n, min(blasStrip, a.Cols-j)
		if triangular {
			rows = j + depth
		}
		blas.On(ctx).Dsyrk(gonumblas.Lower, plain, rows, depth, 1, a.Data[j:], a.Cols, 1, gram.Data, n)
	}
	const block = 8 // one cache line of each row
	for left := 0; left < n; left += block {
		for i := left + 1; i < n; i++ {
			for j := left; j < min(i, left+block); j++ {
				gram.Data[j*n+i] = gram.Data[i*n+j]
			}
		}
	}
	return gram
}

// solveRowsBLAS applies L⁻¹ to each row of x.
func solveRowsBLAS(ctx context.Context, l []float64, lStride int, x []float64, rows, cols, xStride int) {
	blas.On(ctx).Dtrsm(gonumblas.Right, gonumblas.Lower, transposed, gonumblas.NonUnit, rows, cols, 1, l, lStride, x, xStride)
}

// choleskyBLAS factors a matrix of order len(reciprocals) by halves.
func choleskyBLAS(ctx context.Context, a []float64, stride int, reciprocals []float64) error {
	n := len(reciprocals)
	if n <= blasPanel {
		// Column by column, the rows' sums are independent and so overlap in the processor.
		for j := range n {
			pivot := a[j*stride:][:j+1]
			if !closeRow(arith.Float64, pivot, &reciprocals[j]) {
				return ErrNotPositive
			}
			for i := j + 1; i < n; i++ {
				a[i*stride+j] = (a[i*stride+j] - blas.Dot(pivot[:j], a[i*stride:])) * reciprocals[j]
			}
		}
		return nil
	}
	cut := (n/2 + blasPanel - 1) / blasPanel * blasPanel
	if err := choleskyBLAS(ctx, a, stride, reciprocals[:cut]); err != nil {
		return err
	}
	below := a[cut*stride:]
	solveRowsBLAS(ctx, a, stride, below, n-cut, cut, stride)
	blas.On(ctx).Dsyrk(gonumblas.Lower, plain, n-cut, cut, -1, below, stride, 1, below[cut:], stride)
	if err := ctx.Err(); err != nil {
		return err
	}
	return choleskyBLAS(ctx, below[cut:], stride, reciprocals[cut:])
}

func shiftedDiagonalsBLAS(ctx context.Context, diagonals []float64, factors []BandCholesky[float64], z arith.Matrix[float64]) error {
	const columns = 64
	solvers := make([]blas.BandSolver, len(factors))
	err := ForStrips(ctx, arith.Float64, len(factors), 1, func(_ arith.Field[float64], k, _ int) {
		solvers[k] = blas.NewBandSolver(factors[k].rows.Data, factors[k].rows.Cols-1)
	})
	if err != nil {
		return err
	}
	return ForStrips(ctx, arith.Float64, z.Cols, columns, func(_ arith.Field[float64], left, right int) {
		blas.SquaredSolutions(solvers, z.Rows, right-left, z.Data[left:], diagonals[left:], z.Cols)
	})
}
