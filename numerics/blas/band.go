package blas

// BandSolver is forward substitution with a lower triangular band C, as matrix
// products: a tile of C⁻¹·Z follows from the rows above it and from its own rows of Z.
type BandSolver struct {
	*kernels
	width int
	// coefficients holds, for each row, those of the earlier rows and then those of Z's.
	coefficients []float64
}

// NewBandSolver takes the rows of C one after another: C[i][i-width] to
// C[i][i-1], with zeros before the first column, and then 1/C[i][i].
func NewBandSolver(rows []float64, width int) BandSolver {
	k, n := active(), len(rows)/(width+1)
	depth := width + k.tileRows
	s := BandSolver{k, width, make([]float64, (n+k.tileRows)*depth)}
	for i := range n {
		row, own, within := rows[i*(width+1):], s.coefficients[i*depth:][:depth], i%k.tileRows
		copy(own[min(within, width):width], row)
		own[width+within] = -1
		for back := 1; back <= min(within, width); back++ {
			k.axpy(own, row[width-back], s.coefficients[(i-back)*depth:][:depth])
		}
		k.scale(own, -row[width], own)
	}
	return s
}

// SquaredSolutions sets row k of sums to the squared lengths of the columns of
// C⁻¹·Z, for the C of solvers[k]. Both matrices have the given stride, and the
// solvers one width.
func SquaredSolutions(solvers []BandSolver, rows, cols int, z, sums []float64, stride int) {
	if len(solvers) == 0 {
		return
	}
	k, scratch := solvers[0].kernels, newBuffer()
	defer scratch.release()
	stripSize, strips := rows*k.tileCols, (cols+k.tileCols-1)/k.tileCols
	work := scratch.floats(strips*stripSize + (solvers[0].width+3*windowRows)*k.tileCols)
	clear(work[(strips-1)*stripSize:])
	pack(k, work, newMatrix(rows, cols, z, stride))
	for i, s := range solvers {
		for strip := range strips {
			lengths := s.squaredLengths(work[strip*stripSize:][:stripSize], work[strips*stripSize:])
			copy(sums[i*stride:][strip*k.tileCols:cols], lengths)
		}
	}
}

// windowRows are solved at a time, in the first-level cache. Every tile's height divides it.
const windowRows = 48

// squaredLengths solves for one packed strip, and returns a part of work.
func (s BandSolver) squaredLengths(strip, work []float64) []float64 {
	cols, depth, tile := s.tileCols, s.width+s.tileRows, s.tiles[s.tileCols]
	above, size := s.width*cols, windowRows*cols
	window, totals, squares := work[:above+size], work[above+size:][:size], work[above+2*size:]
	clear(work)
	for start := 0; start < len(strip); start += size {
		copy(window, window[size:])
		fresh := window[above:][:copy(window[above:], strip[start:])]
		for place, row := 0, start/cols; place < len(fresh); place, row = place+s.tileRows*cols, row+s.tileRows {
			// A tile reads all of B before it writes, so the solution can replace Z.
			tile(s.tileRows, cols, depth, &s.coefficients[row*depth], depth, 1, &window[place], cols, &fresh[place], cols, 1, 0)
		}
		s.mul(squares[:len(fresh)], fresh, fresh)
		s.axpy(totals[:len(fresh)], 1, squares[:len(fresh)])
	}
	for row := cols; row < size; row += cols {
		s.axpy(totals[:cols], 1, totals[row:][:cols])
	}
	return totals[:cols]
}
