package interp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/internal/lobatto"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// guide rules out cells of a line without a solve for each. For a wide analytic
// kernel, the nodal functions and the power function are smooth multiples of
// polynomials with zeros at the nodes, so a few solves give them everywhere.
// The guide only chooses cells: no result is taken from it.
type guide struct {
	// zeros are the nodes, on a domain scaled to [0,1].
	zeros []float64
	grid  lobatto.Grid
	// quotients holds the sizes of the smooth factors on the grid: the nodal functions', then that of P².
	quotients [][]float64
	weights   []float64
}

const (
	// guidedCells is the least number of wide cells that repays a guide.
	guidedCells = 40
	// cellSolves is about how many solves a cell costs without one.
	cellSolves = 4
)

// prune marks the wide cells of l that hold neither supremum.
func (b *dense[T]) prune(ctx context.Context, l *line[T], wanted int) error {
	var open []int
	for i := l.first; i < len(l.cells); i++ {
		if l.wide(&l.cells[i]) {
			open = append(open, i)
		}
	}
	if len(open) < guidedCells || b.field.Bits() < arith.WideBits {
		return nil
	}
	g := &guide{zeros: newPlacer(b.field, b.set.Domain).toUnit(b.points), quotients: make([][]float64, len(b.points)+wanted-1)}
	edges := append(slices.DeleteFunc(slices.Clone(g.zeros), func(x float64) bool { return x <= 0 || x >= 1 }), 0, 1)
	if slices.Sort(edges); len(edges) != len(l.cells)+1 { // a node is within rounding of an end
		return nil
	}
	for degree := 16; degree < cellSolves*len(open) && degree <= 128; degree *= 2 {
		if err := b.refine(ctx, g, degree); err != nil {
			return err
		}
		margin := 4*g.grid.Error(g.quotients...) + 1e-8
		if margin > 8 {
			continue
		}
		heights := make([][measures]float64, len(l.cells))
		best := [measures]float64{math.Inf(-1), math.Inf(-1)}
		for _, i := range open {
			for measure := range wanted {
				heights[i][measure] = g.height(ctx, measure, edges[i], edges[i+1], l.cells[i].crest)
				best[measure] = max(best[measure], heights[i][measure])
			}
		}
		open = slices.DeleteFunc(open, func(i int) bool {
			low := func(measure int) bool { return heights[i][measure] < best[measure]-margin }
			l.cells[i].pruned = low(lebesgue) && low(wanted-1)
			return l.cells[i].pruned
		})
	}
	return ctx.Err()
}

// refine doubles the guide's degree, or gives it its first.
func (b *dense[T]) refine(ctx context.Context, g *guide, degree int) error {
	f, n := b.field, len(g.zeros)
	coarse := slices.Clone(g.quotients)
	g.grid, g.weights = lobatto.New(degree), make([]float64, degree+1)
	for j := range g.quotients {
		g.quotients[j] = make([]float64, degree+1)
		for i, value := range coarse[j] {
			g.quotients[j][2*i] = value
		}
	}
	x, u, values, place := f.Vector(1), f.Vector(n), f.Vector(measures), newPlacer(f, b.set.Domain)
	for i, at := range g.grid {
		if err := ctx.Err(); err != nil {
			return err
		}
		if coarse[0] != nil && i%2 == 0 {
			continue
		}
		place.fromUnit(x, fractions(f, at))
		b.Sections(u, x)
		b.evaluator.At(&values[squaredPower], x, x)
		b.Measure(f, values, u)
		polynomial := g.polynomial(at)
		for j := range u {
			g.quotients[j][i] = arith.Log2(f, &u[j]) - polynomial + math.Log2(math.Abs(at-g.zeros[j]))
		}
		if len(g.quotients) > n {
			g.quotients[n][i] = arith.Log2(f, &values[squaredPower]) - 2*polynomial
		}
	}
	return nil
}

// polynomial returns the size of the product of the distances from x to the nodes.
func (g *guide) polynomial(x float64) float64 {
	product, exp := 1.0, 0
	for _, zero := range g.zeros {
		frac, e := math.Frexp(product * (x - zero))
		product, exp = frac, exp+e
	}
	return math.Log2(math.Abs(product)) + float64(exp)
}

// at returns the size of a measure at a point that is no node.
func (g *guide) at(measure int, x float64) float64 {
	g.grid.Weights(g.weights, x)
	if measure == squaredPower {
		return floats.Dot(g.weights, g.quotients[len(g.zeros)]) + 2*g.polynomial(x)
	}
	terms := make([]float64, len(g.zeros))
	for j := range terms {
		terms[j] = floats.Dot(g.weights, g.quotients[j])
	}
	top, sum := floats.Max(terms), 0.0
	for j, zero := range g.zeros {
		sum += math.Exp2(terms[j]-top) / math.Abs(x-zero)
	}
	return top + math.Log2(sum) + g.polynomial(x)
}

// height returns the size of a measure's bump between lo and hi, or NaN if it cannot be found.
func (g *guide) height(ctx context.Context, measure int, lo, hi, crest float64) float64 {
	const inset = 1e-10
	base := g.at(measure, lo+crest*(hi-lo))
	peak, err := quad.Maximize(ctx, arith.Float64, func(z, fraction *float64) {
		x := min(max(lo+*fraction*(hi-lo), math.Nextafter(lo, 1)), math.Nextafter(hi, 0))
		*z = math.Exp2(g.at(measure, x) - base)
	}, new(inset), new(1-inset), 9)
	if err != nil {
		return math.NaN()
	}
	return base + size(peak.Value)
}
