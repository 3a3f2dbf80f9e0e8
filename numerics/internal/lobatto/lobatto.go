// Package lobatto interpolates smooth functions on [0,1] in float64, at
// Chebyshev points. It gives searches a cheap guide to where their costly
// evaluations are worth making.
package lobatto

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Grid is the degree+1 extrema of a Chebyshev polynomial, drawn in unevenly from
// the ends so that they avoid round numbers, where the nodes usually lie. A
// grid's points are every second one of the grid of twice its degree.
type Grid []float64

// New returns the grid of an even degree.
func New(degree int) Grid {
	const below, above = 3.1e-5 * math.Sqrt2, 2.3e-5 * math.Pi
	grid := make(Grid, degree+1)
	for i := range grid {
		grid[i] = below + (1-below-above)*(1-math.Cos(math.Pi*(float64(i)/float64(degree))))/2
	}
	return grid
}

// Weights sets w so that its dot product with the values on the grid is the interpolant at x.
func (g Grid) Weights(w []float64, x float64) {
	for i, point := range g {
		if x == point {
			clear(w)
			w[i] = 1
			return
		}
		if w[i] = float64(1-2*(i%2)) / (x - point); i == 0 || i == len(g)-1 {
			w[i] /= 2
		}
	}
	floats.Scale(1/floats.Sum(w), w)
}

// Error returns the worst miss of the interpolant of half the degree, for any of
// the functions. That far exceeds the error of the full one if they are smooth.
// It is infinite if a value is not finite.
func (g Grid) Error(functions ...[]float64) (worst float64) {
	half := New(len(g) / 2)
	w := make([]float64, len(half))
	for i := 1; i < len(g); i += 2 {
		half.Weights(w, g[i])
		for _, values := range functions {
			miss := -values[i]
			for j := range w {
				miss += w[j] * values[2*j]
			}
			if math.IsNaN(miss) {
				return math.Inf(1)
			}
			worst = max(worst, math.Abs(miss))
		}
	}
	return worst
}
