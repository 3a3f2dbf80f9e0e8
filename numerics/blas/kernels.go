package blas

import "github.com/kernsweep/kernsweep/numerics/cpu"

// kernels are the inner loops of one instruction set. They check no bounds.
type kernels struct {
	dot    func(x, y []float64) float64
	sumAbs func(x []float64) float64
	axpy   func(z []float64, a float64, x []float64)
	scale  func(z []float64, a float64, x []float64)
	mul    func(z, x, y []float64)
	rotate func(x, y []float64, cos, sin float64)
	exp    func(z, x []float64)

	// These pass once over four rows of a, step apart. They return the rows' dot
	// products with x, add the rows with weights w to z, or do both.
	dot4     func(a []float64, step int, x []float64) (d0, d1, d2, d3 float64)
	axpy4    func(a []float64, step int, z []float64, w0, w1, w2, w3 float64)
	dotAxpy4 func(a []float64, step int, x, z []float64, w0, w1, w2, w3 float64) (d0, d1, d2, d3 float64)

	// tiles[cols] is the kernel for so many columns; tileCols is the most.
	tiles              []tile
	tileRows, tileCols int
	// pack copies depth rows of b to z, as strips of tileCols columns one after another.
	pack func(z *float64, strips, depth int, b *float64, bRow int)
	// transpose4 copies four rows of x, of even length, to four columns of z.
	transpose4 func(z *float64, zRow int, x *float64, xRow, cols int)
}

// A tile sets C to alpha·A·B + beta·C, for a C small enough to stay in
// registers. The integers after each matrix are its strides.
type tile func(rows, cols, depth int, a *float64, aRow, aCol int, b *float64, bRow int, c *float64, cRow int, alpha, beta float64)

var kernelSets = [cpu.Sets]kernels{cpu.Portable: portable}

func active() *kernels { return &kernelSets[cpu.Active()] }
