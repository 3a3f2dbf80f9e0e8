package blas

import (
	"context"

	"gonum.org/v1/gonum/blas"
)

// Dgemm implements blas.Float64Level3.
func (impl Implementation) Dgemm(tA, tB blas.Transpose, m, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	product{newMatrix(m, n, c, ldc), sizedOperand(tA, m, k, a, lda), sizedOperand(tB, k, n, b, ldb), alpha, beta, whole}.run(impl.context())
}

// Dsyrk implements blas.Float64Level3.
func (impl Implementation) Dsyrk(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float64, a []float64, lda int, beta float64, c []float64, ldc int) {
	x := sizedOperand(tA, n, k, a, lda)
	product{newMatrix(n, n, c, ldc), x, x.transpose(), alpha, beta, triangle(ul)}.run(impl.context())
}

// Dsyr2k implements blas.Float64Level3.
func (impl Implementation) Dsyr2k(ul blas.Uplo, tA blas.Transpose, n, k int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	z, x, y := newMatrix(n, n, c, ldc), sizedOperand(tA, n, k, a, lda), sizedOperand(tA, n, k, b, ldb)
	if n == 0 || k == 0 || k > blockDepth/2 {
		product{z, x, y.transpose(), alpha, beta, triangle(ul)}.run(impl.context())
		product{z, y, x.transpose(), alpha, 1, triangle(ul)}.run(impl.context())
		return
	}
	// A shallow update is limited by memory, so [X Y]·[Y X]ᵀ passes over C only once.
	scratch := newBuffer()
	defer scratch.release()
	joined := scratch.matrix(n, 3*k)
	for i, factor := range []matrix{x, y, x} {
		target := joined.part(0, i*k, n, k)
		target.copyFrom(factor)
	}
	product{z, joined.part(0, 0, n, 2*k), joined.part(0, k, n, 2*k).transpose(), alpha, beta, triangle(ul)}.run(impl.context())
}

// square is a symmetric or triangular matrix, of which one triangle is stored.
type square struct {
	matrix
	stored shape
	// unit says that the diagonal is 1, whatever is stored.
	unit bool
}

// fromLeft restates an operation of a on b as one from the left, by transposing both if need be.
func fromLeft(side blas.Side, ul blas.Uplo, tA blas.Transpose, a []float64, lda int, b matrix) (square, matrix) {
	if side == blas.Right {
		b = b.transpose()
	}
	s := square{matrix: newMatrix(b.rows, b.rows, a, lda), stored: triangle(ul)}
	if (side == blas.Right) == (tA == blas.NoTrans) {
		s.matrix, s.stored = s.transpose(), s.stored.transpose()
	}
	return s, b
}

// halves is a square cut in two, so that the stored off-diagonal block maps the
// source half to the target half.
type halves struct {
	source, target       square
	coupling             matrix
	sourceRow, targetRow int
}

func (s square) halve() halves {
	cut := (s.rows/2 + 5) / 6 * 6 // whole tiles
	first, second := s, s
	first.matrix, second.matrix = s.part(0, 0, cut, cut), s.part(cut, cut, s.rows, s.rows)
	if s.stored == lower {
		return halves{first, second, s.part(cut, 0, s.rows, cut), 0, cut}
	}
	return halves{second, first, s.part(0, cut, cut, s.rows), cut, 0}
}

// split returns the rows of b that match the two halves.
func (h *halves) split(b matrix) (source, target matrix) {
	return b.part(h.sourceRow, 0, h.source.rows, b.cols), b.part(h.targetRow, 0, h.target.rows, b.cols)
}

// smallOrder is the order up to which a square is copied out in full, or its operand transposed.
const smallOrder = 64

// Dsymm implements blas.Float64Level3.
func (impl Implementation) Dsymm(s blas.Side, ul blas.Uplo, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int, beta float64, c []float64, ldc int) {
	symmetric, x := fromLeft(s, ul, blas.NoTrans, a, lda, newMatrix(m, n, b, ldb))
	_, z := fromLeft(s, ul, blas.NoTrans, a, lda, newMatrix(m, n, c, ldc))
	if m > 0 && n > 0 {
		symmetric.mulSymmetric(impl.context(), z, x, alpha, beta)
	}
}

func (s square) mulSymmetric(ctx context.Context, c, b matrix, alpha, beta float64) {
	if s.rows <= smallOrder {
		scratch := newBuffer()
		defer scratch.release()
		full := scratch.matrix(s.rows, s.rows)
		for i := range s.rows {
			for j := 0; j <= i; j++ {
				entry := s.symmetricAt(s.stored, i, j)
				*full.at(i, j), *full.at(j, i) = entry, entry
			}
		}
		product{c, full, b, alpha, beta, whole}.run(ctx)
		return
	}
	h := s.halve()
	bSource, bTarget := h.split(b)
	cSource, cTarget := h.split(c)
	h.source.mulSymmetric(ctx, cSource, bSource, alpha, beta)
	h.target.mulSymmetric(ctx, cTarget, bTarget, alpha, beta)
	product{cTarget, h.coupling, bSource, alpha, 1, whole}.run(ctx)
	product{cSource, h.coupling.transpose(), bTarget, alpha, 1, whole}.run(ctx)
}

// Dtrmm implements blas.Float64Level3.
func (impl Implementation) Dtrmm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	triangular, x := fromLeft(s, ul, tA, a, lda, newMatrix(m, n, b, ldb))
	if triangular.unit = d == blas.Unit; m > 0 && n > 0 {
		triangular.mulTriangular(impl.context(), x, alpha)
	}
}

func (s square) mulTriangular(ctx context.Context, b matrix, alpha float64) {
	if s.rows > smallOrder {
		h := s.halve()
		source, target := h.split(b)
		h.target.mulTriangular(ctx, target, alpha)
		product{target, h.coupling, source, alpha, 1, whole}.run(ctx)
		h.source.mulTriangular(ctx, source, alpha)
		return
	}
	first, second := newBuffer(), newBuffer()
	defer first.release()
	defer second.release()
	full := first.matrix(s.rows, s.rows)
	full.copyFrom(s.matrix)
	for i := range s.rows {
		diagonal := *s.at(i, i)
		if s.unit {
			diagonal = 1
		}
		from, to := s.stored.transpose().columns(i, 0, s.rows)
		clear(full.row(i)[from:to])
		*full.at(i, i) = diagonal
	}
	for j := 0; j < b.cols; j += blockCols {
		target := b.part(0, j, b.rows, blockCols)
		original := second.matrix(target.rows, target.cols)
		if b.colStep != 1 {
			original = second.matrix(target.cols, target.rows).transpose()
		}
		original.copyFrom(target)
		product{target, full, original, alpha, 0, whole}.run(ctx)
	}
}

// Dtrsm implements blas.Float64Level3.
func (impl Implementation) Dtrsm(s blas.Side, ul blas.Uplo, tA blas.Transpose, d blas.Diag, m, n int, alpha float64, a []float64, lda int, b []float64, ldb int) {
	triangular, x := fromLeft(s, ul, tA, a, lda, newMatrix(m, n, b, ldb))
	x.rescale(whole, alpha)
	if triangular.unit = d == blas.Unit; m > 0 && n > 0 && alpha != 0 {
		triangular.solve(impl.context(), x)
	}
}

func (s square) solve(ctx context.Context, b matrix) {
	if s.rows > smallOrder {
		h := s.halve()
		source, target := h.split(b)
		h.source.solve(ctx, source)
		product{target, h.coupling, source, -1, 1, whole}.run(ctx)
		h.target.solve(ctx, target)
		return
	}
	scratch := newBuffer()
	defer scratch.release()
	const width = 64
	for j := 0; j < b.cols; j += width {
		part := b.part(0, j, b.rows, width)
		compact := scratch.matrix(part.rows, part.cols)
		compact.copyFrom(part)
		s.substitute(compact)
		part.copyFrom(compact)
	}
}

// substitute solves a small system whose right-hand side stays in the cache, a
// tile's rows at a time.
func (s *square) substitute(b matrix) {
	k := active()
	// eliminate subtracts from so many rows at i their multiples of the solved rows from start to end.
	eliminate := func(i, rows, start, end int) {
		for j := 0; j < b.cols && start < end; j += k.tileCols {
			cols := min(k.tileCols, b.cols-j)
			k.tiles[cols](rows, cols, end-start, s.at(i, start), s.rowStep, s.colStep, b.at(start, j), b.rowStep, b.at(i, j), b.rowStep, -1, 1)
		}
	}
	for done := 0; done < s.rows; done += k.tileRows {
		rows := min(k.tileRows, s.rows-done)
		first, step := done, 1
		if s.stored == lower {
			eliminate(first, rows, 0, done)
		} else {
			first, step = s.rows-done-1, -1
			eliminate(first+1-rows, rows, first+1, s.rows)
		}
		for i := first; i != first+rows*step; i += step {
			for j := first; j != i; j += step {
				k.axpy(b.row(i), -*s.at(i, j), b.row(j))
			}
			if !s.unit {
				k.scale(b.row(i), 1 / *s.at(i, i), b.row(i))
			}
		}
	}
}
