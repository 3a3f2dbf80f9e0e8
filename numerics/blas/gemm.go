package blas

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/parallel"
)

// A block of B stays in the second-level cache while a few rows of A at a time,
// in the first, pass over it.
const (
	blockDepth = 256
	blockCols  = 192
	// Below so many rows of A, B is read in place and not packed.
	packingRows = 25
)

// product is the update C = alpha·A·B + beta·C of one part of C.
type product struct {
	c, a, b     matrix
	alpha, beta float64
	part        shape
}

// run carries out the product. Each entry's sum is taken in the same order
// however C is divided, so the number of cores does not change the result.
func (p product) run(ctx context.Context) {
	if p.c.rows == 0 || p.c.cols == 0 {
		return
	}
	if p.alpha == 0 || p.a.cols == 0 {
		p.c.rescale(p.part, p.beta)
		return
	}
	if p.c.colStep != 1 {
		p.c, p.a, p.b, p.part = p.c.transpose(), p.b.transpose(), p.a.transpose(), p.part.transpose()
	}
	if parallel.Cores(ctx) > 1 && p.c.rows*p.c.cols*p.a.cols > 1<<22 {
		p.share(ctx)
		return
	}
	for j := 0; j < p.c.cols; j += blockCols {
		p.block(ctx, 0, p.c.rows, j)
	}
}

func (p product) share(ctx context.Context) {
	columnBlocks := (p.c.cols + blockCols - 1) / blockCols
	rowBlocks := max(1, min(p.c.rows/96, 4*parallel.Cores(ctx)/columnBlocks))
	// A multiple of every tile's height keeps the tiles where one core has them.
	height := (p.c.rows + 6*rowBlocks - 1) / (6 * rowBlocks) * 6
	_ = parallel.For(ctx, rowBlocks*columnBlocks, func(_, index int) error { // the caller checks ctx
		top := index % rowBlocks * height
		p.block(ctx, top, min(p.c.rows, top+height), index/rowBlocks*blockCols)
		return nil
	})
}

// block computes rows top to bottom-1 of the block of columns that starts at left.
func (p *product) block(ctx context.Context, top, bottom, left int) {
	k, scratch := active(), newBuffer()
	defer scratch.release()
	blocks := (p.a.cols + blockDepth - 1) / blockDepth
	depth, cols := (p.a.cols+blocks-1)/blocks, min(blockCols, p.c.cols-left)
	packedSize := depth * ((cols + k.tileCols - 1) / k.tileCols * k.tileCols)
	work := scratch.floats(packedSize + k.tileRows*(k.tileCols+depth))
	s := slab{product: p, kernels: k, left: left, right: left + cols, beta: p.beta}
	s.corner, s.panel = work[packedSize:][:k.tileRows*k.tileCols], work[packedSize+k.tileRows*k.tileCols:]
	for start := 0; start < p.a.cols && ctx.Err() == nil; start, s.beta = start+depth, 1 {
		b := p.b.part(start, left, depth, cols)
		s.strips, s.stripStep, s.stripRow = b.data, 1, b.rowStep
		if b.colStep != 1 || bottom-top >= packingRows {
			pack(k, work, b)
			s.strips, s.stripStep, s.stripRow = work, b.rows, k.tileCols
		}
		for i := top; i < bottom; i += k.tileRows {
			s.rowOfTiles(i, p.a.part(i, start, k.tileRows, depth))
		}
	}
}

// pack copies b to z in strips of k.tileCols columns.
func pack(k *kernels, z []float64, b matrix) {
	j := 0
	if b.colStep == 1 {
		k.pack(&z[0], b.cols/k.tileCols, b.rows, &b.data[0], b.rowStep)
		j = b.cols - b.cols%k.tileCols
	}
	for ; j < b.cols; j += k.tileCols {
		strip := matrix{z[j*b.rows:], b.rows, min(k.tileCols, b.cols-j), k.tileCols, 1}
		strip.copyFrom(b.part(0, j, b.rows, k.tileCols))
	}
}

// slab is the part of a product that one block of B contributes.
type slab struct {
	*product
	*kernels
	left, right int
	beta        float64
	// The strip for column j starts at strips[(j-left)·stripStep], with rows stripRow apart.
	strips              []float64
	stripStep, stripRow int
	// corner holds a tile that crosses the diagonal, and panel a copy of A's rows.
	corner, panel []float64
}

// rowOfTiles multiplies a, a few rows of A from row i on, by the block of B.
func (s *slab) rowOfTiles(i int, a matrix) {
	from, firstEnd := s.part.columns(i, s.left, s.right)
	lastStart, to := s.part.columns(i+a.rows-1, s.left, s.right)
	if from >= to {
		return
	}
	if a.colStep != 1 && a.rows == 6 && to-from > s.tileCols {
		// Distant columns would evict each other from the cache between tiles.
		for j := range a.cols {
			*(*[6]float64)(s.panel[6*j:]) = [6]float64(a.data[j*a.colStep:])
		}
		a.data, a.colStep = s.panel, 6
	}
	for j := from - (from-s.left)%s.tileCols; j < to; j += s.tileCols {
		cols, b := min(s.tileCols, to-j), &s.strips[(j-s.left)*s.stripStep]
		if lastStart <= j && j+cols <= firstEnd {
			s.tiles[cols](a.rows, cols, a.cols, &a.data[0], a.rowStep, a.colStep, b, s.stripRow, s.c.at(i, j), s.c.rowStep, s.alpha, s.beta)
			continue
		}
		s.tiles[cols](a.rows, cols, a.cols, &a.data[0], a.rowStep, a.colStep, b, s.stripRow, &s.corner[0], s.tileCols, s.alpha, 0)
		for row := range a.rows {
			start, end := s.part.columns(i+row, j, j+cols)
			target := s.c.row(i + row)[start:end]
			rescale(target, s.beta)
			Axpy(target, 1, s.corner[row*s.tileCols+start-j:])
		}
	}
}
