package blas

import (
	"sync"
	"unsafe"

	"gonum.org/v1/gonum/blas"
)

// matrix is a view whose rows or columns are contiguous. Its bounds are checked
// once, when it is made.
type matrix struct {
	data             []float64
	rows, cols       int
	rowStep, colStep int
}

func newMatrix(rows, cols int, data []float64, stride int) matrix {
	if rows < 0 || cols < 0 || stride < cols || rows > 0 && cols > 0 && len(data) < (rows-1)*stride+cols {
		panic("blas: a matrix does not fit its slice")
	}
	return matrix{data, rows, cols, stride, 1}
}

// operand returns a stored matrix of the given size, transposed if t says so.
func operand(t blas.Transpose, rows, cols int, data []float64, stride int) matrix {
	if t == blas.NoTrans {
		return newMatrix(rows, cols, data, stride)
	}
	return newMatrix(rows, cols, data, stride).transpose()
}

// sizedOperand is operand for a size that applies after any transposition.
func sizedOperand(t blas.Transpose, rows, cols int, data []float64, stride int) matrix {
	if t != blas.NoTrans {
		rows, cols = cols, rows
	}
	return operand(t, rows, cols, data, stride)
}

func (m matrix) transpose() matrix     { return matrix{m.data, m.cols, m.rows, m.colStep, m.rowStep} }
func (m *matrix) at(i, j int) *float64 { return &m.data[i*m.rowStep+j*m.colStep] }
func (m *matrix) row(i int) []float64  { return m.data[i*m.rowStep:][:m.cols] }

// part returns the block at (i, j) of up to the given size, which must not be empty.
func (m *matrix) part(i, j, rows, cols int) matrix {
	return matrix{m.data[i*m.rowStep+j*m.colStep:], min(rows, m.rows-i), min(cols, m.cols-j), m.rowStep, m.colStep}
}

// symmetricAt returns entry (i, j) of a symmetric matrix of which one triangle is stored.
func (m *matrix) symmetricAt(stored shape, i, j int) float64 {
	if (j < i) == (stored == upper) {
		i, j = j, i
	}
	return *m.at(i, j)
}

// copyFrom copies x to m.
func (m *matrix) copyFrom(x matrix) {
	z := *m
	if z.colStep != 1 {
		z, x = z.transpose(), x.transpose()
	}
	if x.colStep == 1 {
		for i := range z.rows {
			copy(z.row(i), x.row(i))
		}
		return
	}
	evenRows, groupedCols := z.rows&^1, z.cols&^3
	for j := 0; j < groupedCols; j += 4 {
		active().transpose4(z.at(0, j), z.rowStep, x.at(0, j), x.colStep, evenRows)
	}
	for j := groupedCols; j < z.cols; j++ {
		for i := range evenRows {
			*z.at(i, j) = *x.at(i, j)
		}
	}
	for j := 0; evenRows < z.rows && j < z.cols; j++ {
		*z.at(evenRows, j) = *x.at(evenRows, j)
	}
}

// A shape is the part of a square matrix that counts.
type shape int

const (
	lower shape = iota - 1
	whole
	upper
)

func triangle(ul blas.Uplo) shape {
	if ul == blas.Upper {
		return upper
	}
	return lower
}

func (s shape) transpose() shape { return -s }

// columns returns the part of the columns from start to end that row i has in s.
func (s shape) columns(i, start, end int) (from, to int) {
	switch s {
	case lower:
		return start, max(start, min(end, i+1))
	case upper:
		return min(end, max(start, i)), end
	}
	return start, end
}

// rescale multiplies a part of m by factor.
func (m *matrix) rescale(part shape, factor float64) {
	z := *m
	if z.colStep != 1 {
		z, part = z.transpose(), part.transpose()
	}
	for i := 0; factor != 1 && z.cols > 0 && i < z.rows; i++ {
		from, to := part.columns(i, 0, z.cols)
		rescale(z.row(i)[from:to], factor)
	}
}

// buffer is reusable scratch space.
type buffer struct{ data []float64 }

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func newBuffer() *buffer   { return buffers.Get().(*buffer) }
func (b *buffer) release() { buffers.Put(b) }

// floats returns n unspecified entries that start on a cache line.
func (b *buffer) floats(n int) []float64 {
	if len(b.data) < n {
		b.data = make([]float64, n+n/4+8)
		b.data = b.data[-uintptr(unsafe.Pointer(&b.data[0]))%64/8:]
	}
	return b.data[:n]
}

func (b *buffer) matrix(rows, cols int) matrix {
	return matrix{b.floats(rows * cols), rows, cols, cols, 1}
}
