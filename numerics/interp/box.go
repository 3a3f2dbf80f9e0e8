package interp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/parallel"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// box finds the suprema beyond dim 1: it samples the domain more finely than
// the nodes do, and ascends from each sample that could be near the highest
// peak. Its coordinates are those of the unit cube.
type box[T any] struct {
	*problem
	field    arith.Field[T]
	points   []T // the nodes, if they need samples of their own
	newProbe func(arith.Field[T]) probe[T]
}

// spot is a sample, with the sizes of the measures there.
type spot struct {
	at    []float64
	sizes [measures]float64
	// step is the distance to its neighbours, and hope the size that an ascent from it may reach.
	step, hope float64
}

// looseStarts is the number of ascents from samples that have no neighbours to judge them by.
const looseStarts = 16

func newBox[T any](f arith.Field[T], p *problem, points []T, newProbe func(arith.Field[T]) probe[T]) *box[T] {
	return &box[T]{p, f, points, newProbe}
}

// unitProbe returns a probe that takes coordinates in the unit cube.
func (b *box[T]) unitProbe(f arith.Field[T]) probe[T] {
	at, x, place := b.newProbe(f), f.Vector(b.set.Dim), newPlacer(f, b.set.Domain)
	return func(values, unit []T) {
		place.fromUnit(x, unit)
		at(values, x)
	}
}

func (b *box[T]) measureSpots(ctx context.Context, spots []*spot) error {
	type worker struct {
		field     arith.Field[T]
		probe     probe[T]
		values, x []T
	}
	hire := func(w worker) worker {
		f := w.field.Clone()
		return worker{f, b.unitProbe(f), f.Vector(measures), f.Vector(b.set.Dim)}
	}
	return parallel.ForWith(ctx, len(spots), hire(worker{field: b.field}), hire, func(w worker, i int) error {
		arith.ConvertInto(w.field, w.x, arith.Float64, spots[i].at)
		w.probe(w.values, w.x)
		for measure := range w.values {
			spots[i].sizes[measure] = arith.Log2(w.field, &w.values[measure])
		}
		return nil
	})
}

func (b *box[T]) Suprema(ctx context.Context, wanted int) ([]arith.Estimate, error) {
	g := newGrid(b.problem)
	loose := b.looseSpots(g)
	if err := b.measureSpots(ctx, slices.Concat(g.distinct, loose)); err != nil {
		return nil, err
	}
	found := make([]arith.Estimate, wanted)
	for measure := range found {
		slices.SortStableFunc(loose, func(a, b *spot) int { return cmp.Compare(b.sizes[measure], a.sizes[measure]) })
		starts := g.summits(measure)
		for _, s := range loose[:min(len(loose), looseStarts)] {
			s.hope = s.sizes[measure] + 1
			starts = append(starts, s)
		}
		slices.SortStableFunc(starts, func(a, b *spot) int { return cmp.Compare(b.hope, a.hope) })
		var err error
		if found[measure], err = b.ascend(ctx, measure, starts); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// ascend climbs from each start that has hope. Creases split the Lebesgue
// function's peaks, so it then climbs again from all around the highest.
func (b *box[T]) ascend(ctx context.Context, measure int, starts []*spot) (arith.Estimate, error) {
	f, dim := b.field, b.set.Dim
	at, values := b.unitProbe(f), f.Vector(measures)
	function := func(z *T, x []T) {
		at(values, x)
		f.Set(z, &values[measure])
	}
	var best quad.Peak
	var bestStep float64
	try := func(start []float64, step float64) error {
		peak, err := quad.Ascend(ctx, f, function, start, make([]float64, dim), slices.Repeat([]float64{1}, dim), step, b.searchDigits())
		switch {
		case err != nil:
		case best.At == nil:
			best, bestStep = peak, step
		case size(peak.Value) > size(best.Value):
			best, bestStep = quad.Peak{Value: peak.Value.Max(best.Value), At: peak.At}, step
		default:
			best.Value = best.Value.Max(peak.Value)
		}
		return err
	}
	for i, s := range starts {
		if i > 0 && !(s.hope > size(best.Value)+math.Exp2(-b.accuracy()-1)) {
			break
		}
		if err := try(s.at, s.step/2); err != nil {
			return arith.Estimate{}, err
		}
	}
	centre, step := best.At, bestStep
	for i := 0; centre != nil && i < 4*dim && dim <= maxCreaseDim; i++ {
		start, axis, distance := slices.Clone(centre), i/4, []float64{-1.5, -0.5, 0.5, 1.5}[i%4]
		if start[axis] += distance * step; start[axis] > 0 && start[axis] < 1 {
			if err := try(start, step/4); err != nil {
				return arith.Estimate{}, err
			}
		}
	}
	return best.Value.WidenRelative(math.Exp2(-b.accuracy() - 1)), nil
}

const maxCreaseDim = 6

// looseSpots returns the samples that the grid lacks: around the nodes if the
// kernel is narrower than the grid, and all over if dim is too high for a grid.
func (b *box[T]) looseSpots(g *grid) (spots []*spot) {
	dim := b.set.Dim
	if len(g.ticks) < 5 {
		scattered := nodes.Points(arith.Float64, nodes.HaltonPoints(g.budget/4, dim, nodes.Unit))
		for point := range slices.Chunk(scattered, dim) {
			corner := make([]float64, dim)
			for a, x := range point {
				corner[a] = math.Round(x)
			}
			spots = append(spots, &spot{at: point, step: 0.25}, &spot{at: corner, step: 0.25})
		}
		spots = append(spots, &spot{at: make([]float64, dim), step: 0.25}, &spot{at: slices.Repeat([]float64{1}, dim), step: 0.25})
	}
	width := math.Exp2(b.relativeWidth())
	if b.kernel.Form != kernel.Radial || width*float64(len(g.ticks)) > 4 {
		return spots
	}
	for node := range slices.Chunk(newPlacer(b.field, b.set.Domain).toUnit(b.points), dim) {
		for a := range node {
			node[a] = max(0, min(1, node[a]))
		}
		spots = append(spots, &spot{at: node, step: width / 2})
		for i := range 2 * dim {
			beside := slices.Clone(node)
			beside[i/2] = max(0, min(1, node[i/2]+width*(float64(i%2)-0.5)))
			spots = append(spots, &spot{at: beside, step: width / 2})
		}
	}
	return spots
}

// grid is a tensor grid of samples, in which points that the nodes' symmetry
// makes equivalent share a spot.
type grid struct {
	dim, budget     int
	ticks           []float64
	spots, distinct []*spot
}

// gridTicks returns the number of samples per axis, and the most in all.
func gridTicks(p *problem) (ticks, budget int) {
	dim, count := float64(p.set.Dim), float64(p.set.Len())
	budget = int(min(1<<21, max(1<<14, 128*count)))
	intervals := math.Ceil(math.Pow(count, 1/dim) - 1e-9)
	if _, ok := p.set.Spacing(); ok {
		intervals = float64(p.set.Intervals())
	}
	perInterval := max(4, 2*math.Ceil(12/intervals))
	if p.set.Dim == 2 {
		perInterval = max(6, perInterval)
	}
	return int(min(perInterval*intervals+1, math.Pow(float64(budget), 1/dim))), budget
}

func newGrid(p *problem) *grid {
	n, budget := gridTicks(p)
	g := &grid{dim: p.set.Dim, budget: budget}
	if n < 3 {
		return g
	}
	// A wide analytic kernel's bumps crowd towards the boundary, like a polynomial's.
	_, even := p.set.Spacing()
	crowded := p.set.Kind == nodes.Chebyshev || !even && p.kernel.Smoothness == kernel.Analytic
	for i := range n {
		t := float64(i) / float64(n-1)
		if crowded {
			t = (t + 3*(1-math.Cos(math.Pi*t))/2) / 4
		}
		g.ticks = append(g.ticks, t)
	}
	mirrored := p.set.Symmetric() && p.kernel.Form == kernel.Radial
	g.spots = make([]*spot, int(math.Round(math.Pow(float64(n), float64(g.dim)))))
	place := make([]int, g.dim)
	for i := range g.spots {
		g.place(place, i)
		for a := 0; mirrored && a < g.dim; a++ {
			place[a] = min(place[a], n-1-place[a])
		}
		if p.set.Kind.Tensor() {
			slices.Sort(place)
		}
		if twin := g.index(place); twin < i {
			g.spots[i] = g.spots[twin]
			continue
		}
		g.spots[i] = &spot{at: make([]float64, g.dim), step: 1}
		for a, tick := range place {
			g.spots[i].at[a] = g.ticks[tick]
			g.spots[i].step = min(g.spots[i].step, g.ticks[max(1, tick)]-g.ticks[max(1, tick)-1])
		}
		g.distinct = append(g.distinct, g.spots[i])
	}
	return g
}

func (g *grid) place(place []int, index int) {
	for a := g.dim - 1; a >= 0; a-- {
		index, place[a] = index/len(g.ticks), index%len(g.ticks)
	}
}

func (g *grid) index(place []int) (index int) {
	for _, tick := range place {
		index = index*len(g.ticks) + tick
	}
	return index
}

// summits returns the grid's local maxima. Along an axis, a parabola rises above
// its highest sample by at most a quarter of the drop to the lower neighbour;
// a summit's hope is four times that. On a crease, as at a node, the nearest
// samples hide the curvature, so the next ones are asked too.
func (g *grid) summits(measure int) (found []*spot) {
	place, seen := make([]int, g.dim), map[*spot]bool{}
	for i, s := range g.spots {
		g.place(place, i)
		gain, top := 0.0, !seen[s]
		for a, stride := g.dim-1, 1; top && a >= 0; a, stride = a-1, stride*len(g.ticks) {
			drop := 0.0
			for _, side := range []int{-1, 1, -2, 2} {
				if tick := place[a] + side; tick >= 0 && tick < len(g.ticks) {
					ratio := math.Exp2(g.spots[i+side*stride].sizes[measure] - s.sizes[measure])
					top, drop = top && (ratio <= 1 || side*side > 1), max(drop, (1-ratio)/float64(side*side))
				}
			}
			gain += drop
		}
		if top {
			seen[s], s.hope = true, s.sizes[measure]+math.Log2(1+gain)
			found = append(found, s)
		}
	}
	return found
}
