package blas

import "gonum.org/v1/gonum/blas"

// strided is a vector of BLAS, with a contiguous copy if its entries are apart.
type strided struct {
	entries     []float64
	data        []float64
	first, step int
	buffer      *buffer
}

func newStrided(n int, data []float64, step int) strided {
	if step == 1 {
		return strided{entries: data[:n]}
	}
	v := strided{data: data, first: max(0, (1-n)*step), step: step, buffer: newBuffer()}
	v.entries = v.buffer.floats(n)
	for i := range v.entries {
		v.entries[i] = data[v.first+i*step]
	}
	return v
}

func (v *strided) release() {
	if v.buffer != nil {
		v.buffer.release()
	}
}

// commit writes the copy back, and releases it.
func (v *strided) commit() {
	if v.buffer != nil {
		for i, entry := range v.entries {
			v.data[v.first+i*v.step] = entry
		}
		v.release()
	}
}

// Dgemv implements blas.Float64Level2.
func (Implementation) Dgemv(tA blas.Transpose, m, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	if m == 0 || n == 0 {
		return
	}
	op := operand(tA, m, n, a, lda)
	in, out := newStrided(op.cols, x, incX), newStrided(op.rows, y, incY)
	rescale(out.entries, beta)
	switch {
	case alpha == 0:
	case tA == blas.NoTrans:
		addRowDots(out.entries, alpha, op, in.entries)
	default:
		addRows(out.entries, alpha, op.transpose(), in.entries)
	}
	in.release()
	out.commit()
}

// addRowDots adds alpha·a·x to y.
func addRowDots(y []float64, alpha float64, a matrix, x []float64) {
	k, i := active(), 0
	for ; i+4 <= a.rows; i += 4 {
		d0, d1, d2, d3 := k.dot4(a.data[i*a.rowStep:], a.rowStep, x)
		y[i], y[i+1], y[i+2], y[i+3] = y[i]+alpha*d0, y[i+1]+alpha*d1, y[i+2]+alpha*d2, y[i+3]+alpha*d3
	}
	for ; i < a.rows; i++ {
		y[i] += alpha * k.dot(a.row(i), x)
	}
}

// addRows adds alpha·aᵀ·x to y.
func addRows(y []float64, alpha float64, a matrix, x []float64) {
	k, i := active(), 0
	for ; i+4 <= a.rows; i += 4 {
		k.axpy4(a.data[i*a.rowStep:], a.rowStep, y, alpha*x[i], alpha*x[i+1], alpha*x[i+2], alpha*x[i+3])
	}
	for ; i < a.rows; i++ {
		k.axpy(y, alpha*x[i], a.row(i))
	}
}

// Dsymv implements blas.Float64Level2.
func (Implementation) Dsymv(ul blas.Uplo, n int, alpha float64, a []float64, lda int, x []float64, incX int, beta float64, y []float64, incY int) {
	in, out := newStrided(n, x, incX), newStrided(n, y, incY)
	if rescale(out.entries, beta); alpha != 0 {
		addSymmetric(out.entries, alpha, newMatrix(n, n, a, lda), triangle(ul), in.entries)
	}
	in.release()
	out.commit()
}

// addSymmetric adds alpha·a·x to y, reading each entry of one triangle once.
func addSymmetric(y []float64, alpha float64, a matrix, stored shape, x []float64) {
	// The rows that do not make up a group of four are the shortest ones.
	n, odd := a.rows, a.rows%4
	first, corner := odd, 0
	if stored == upper {
		first, corner = 0, n-odd
	}
	addBlock := func(start, end int) {
		for i := start; i < end; i++ {
			y[i] += alpha * x[i] * *a.at(i, i)
			for j := start; j < i; j++ {
				entry := alpha * a.symmetricAt(stored, i, j)
				y[i], y[j] = y[i]+entry*x[j], y[j]+entry*x[i]
			}
		}
	}
	addBlock(corner, corner+odd)
	for i := first; i+4 <= n; i += 4 {
		addBlock(i, i+4)
		from, to := 0, i
		if stored == upper {
			from, to = i+4, n
		}
		d0, d1, d2, d3 := active().dotAxpy4(a.data[i*a.rowStep+from:], a.rowStep, x[from:to], y[from:to],
			alpha*x[i], alpha*x[i+1], alpha*x[i+2], alpha*x[i+3])
		y[i], y[i+1], y[i+2], y[i+3] = y[i]+alpha*d0, y[i+1]+alpha*d1, y[i+2]+alpha*d2, y[i+3]+alpha*d3
	}
}

// Dger implements blas.Float64Level2.
func (Implementation) Dger(m, n int, alpha float64, x []float64, incX int, y []float64, incY int, a []float64, lda int) {
	if m == 0 || n == 0 || alpha == 0 {
		return
	}
	target, column, row := newMatrix(m, n, a, lda), newStrided(m, x, incX), newStrided(n, y, incY)
	for i, weight := range column.entries {
		Axpy(target.row(i), alpha*weight, row.entries)
	}
	column.release()
	row.release()
}
