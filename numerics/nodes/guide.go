package nodes

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/internal/lobatto"
	"github.com/kernsweep/kernsweep/numerics/kernel"
)

// guideDegree sets the number of anchors, at which the power function is followed for the guide.
const guideDegree = 128

// guide shortens the list of greedy candidates in dim 1. For an analytic kernel
// P² is a smooth multiple of the squared polynomial with zeros at the picks, so
// its values at a few anchors give it everywhere, with a known error.
type guide struct {
	grid lobatto.Grid
	// places holds the candidates and then the anchors, on [0,1].
	places []float64
	// polynomial is log2 of the squared polynomial at each place, for the first picked picks.
	polynomial []float64
	picked     int
	weights    [][]float64
}

// newGuide returns nil where following every candidate is cheap, or the only way.
func newGuide(job *selection, bits int) *guide {
	if job.set.Dim > 1 || job.kernel.Smoothness != kernel.Analytic || bits < arith.WideBits {
		return nil
	}
	g := &guide{grid: lobatto.New(guideDegree)}
	for c := range Candidates(job.set.count, 1) {
		x, _ := candidate(c, 0, 1).Float64()
		g.places, g.weights = append(g.places, x), append(g.weights, make([]float64, len(g.grid)))
		g.grid.Weights(g.weights[c], x)
	}
	g.places = append(g.places, g.grid...)
	g.polynomial = make([]float64, len(g.places))
	return g
}

// shortlist returns those of the open candidates that may have the largest power.
func (p *powers[T]) shortlist(g *guide, open []int) []int {
	picks, anchors := p.set.picks, len(g.weights)
	for ; g.picked < len(picks); g.picked++ {
		for c, x := range g.places {
			g.polynomial[c] += 2 * math.Log2(math.Abs(x-g.places[picks[g.picked]]))
		}
	}
	quotient, square := make([]float64, len(g.grid)), &p.scratch[0]
	for i := range quotient {
		p.squaredPower(square, p.follow(anchors+i, len(picks)))
		quotient[i] = arith.Log2(p.field, square) - g.polynomial[anchors+i]
	}
	margin := 4*g.grid.Error(quotient) + 1e-8
	if margin > 8 {
		return open
	}
	heights, best := make([]float64, anchors), math.Inf(-1)
	for _, c := range open {
		heights[c] = floats.Dot(g.weights[c], quotient) + g.polynomial[c]
		best = max(best, heights[c])
	}
	return slices.DeleteFunc(slices.Clone(open), func(c int) bool { return heights[c] < best-margin })
}
