package interp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/parallel"
)

// The functions whose suprema are sought, as indices into a probe's values.
const (
	lebesgue = iota
	squaredPower
	measures
)

// probe sets values to the measures at x.
type probe[T any] func(values, x []T)

// sweep visits the measures at the same fraction of the way across each cell from first to last.
type sweep[T any] func(first, last int, fraction *T, visit func(cell int, values []T))

// line finds the suprema in dim 1. The nodes cut the domain into cells, in each
// of which the measures have a bump or two. A cell is sampled until its bumps
// are concave between samples, and those that could then be the highest are climbed.
type line[T any] struct {
	*problem
	field arith.Field[T]
	// The cells before first are mirror images of later ones.
	first int
	cells []cell[T]
	// uniform says that the cells are alike, so that one sweep serves many.
	uniform  bool
	newSweep func(arith.Field[T]) sweep[T]
}

type cell[T any] struct {
	// width is the size of σ over the cell's length.
	width float64
	// crest is the fraction near which a wide kernel's bump is highest.
	crest float64
	// open marks the ends that are ends of the domain, and not nodes.
	open [2]bool
	// pruned marks a cell that is known to hold no supremum.
	pruned  bool
	samples []sample[T]
}

type sample[T any] struct {
	fraction *T
	values   []T
}

func uniformLine[T any](f arith.Field[T], p *problem, shared sweep[T]) *line[T] {
	n, count := p.factorSet.Len(), p.factorSet.Intervals()
	l := &line[T]{problem: p, field: f, first: (n - 1) / 2, uniform: true, newSweep: func(arith.Field[T]) sweep[T] { return shared }}
	l.cells = slices.Repeat([]cell[T]{{width: p.relativeWidth() + math.Log2(float64(count)), crest: 0.5}}, count)
	l.cells[count-1].open[1] = count == n
	return l
}

func scatteredLine[T any](f arith.Field[T], p *problem, points []T, newProbe func(arith.Field[T]) probe[T]) *line[T] {
	ends := f.Vector(2)
	f.SetDecimal(&ends[0], p.set.Domain.Lo)
	f.SetDecimal(&ends[1], p.set.Domain.Hi)
	edges, open := []*T{&ends[0], &ends[1]}, [2]bool{true, true}
	for i := range points {
		below, above := f.Cmp(&points[i], &ends[0]), f.Cmp(&points[i], &ends[1])
		if below > 0 && above < 0 {
			edges = append(edges, &points[i])
		}
		open = [2]bool{open[0] && below != 0, open[1] && above != 0}
	}
	slices.SortFunc(edges, f.Cmp)
	l := &line[T]{problem: p, field: f, cells: make([]cell[T], len(edges)-1)}
	lengths := f.Vector(len(l.cells))
	for i := range l.cells {
		f.Sub(&lengths[i], edges[i+1], edges[i])
		l.cells[i].width = p.kernel.Width().Log10()*math.Log2(10) - arith.Log2(f, &lengths[i])
		l.cells[i].crest = crest(f, points, edges[i], &lengths[i])
	}
	l.cells[0].open[0], l.cells[len(l.cells)-1].open[1] = open[0], open[1]
	if p.factorSet.Symmetric() && p.kernel.Form == kernel.Radial {
		l.first = len(l.cells) / 2
	}
	l.newSweep = func(f arith.Field[T]) sweep[T] {
		at, x, values := newProbe(f), f.Vector(1), f.Vector(measures)
		return func(cell, _ int, fraction *T, visit func(int, []T)) {
			f.Mul(&x[0], fraction, &lengths[cell])
			f.Add(&x[0], &x[0], edges[cell])
			at(values, x)
			visit(cell, values)
		}
	}
	return l
}

// crest returns the fraction of a cell at which the polynomial with zeros at the points peaks.
func crest[T any](f arith.Field[T], points []T, start, length *T) float64 {
	zeros, offset, scale := make([]float64, len(points)), f.New(), f.New()
	f.PowInt(scale, length, -1)
	for j := range points {
		f.Sub(offset, &points[j], start)
		f.Mul(offset, offset, scale)
		zeros[j] = f.Float64(offset)
	}
	at := 0.5
	for step := 0.25; step > 1e-3; step /= 2 {
		slope := 0.0
		for _, zero := range zeros {
			slope += 1 / (at - zero)
		}
		at += math.Copysign(step, slope)
	}
	return at
}

// wide reports whether the measures in a cell are like a polynomial's, with a single smooth bump.
func (l *line[T]) wide(c *cell[T]) bool {
	return l.kernel.Smoothness == kernel.Analytic && c.width >= 1
}

// Suprema returns those of the first so many measures.
func (l *line[T]) Suprema(ctx context.Context, wanted int) ([]arith.Estimate, error) {
	all := make([]int, 0, len(l.cells))
	for i := l.first; i < len(l.cells); i++ {
		if !l.cells[i].pruned {
			all = append(all, i)
		}
	}
	if err := l.sampleEnds(ctx, all); err != nil {
		return nil, err
	}
	if err := l.sampleCells(ctx, all, l.firstFractions); err != nil {
		return nil, err
	}
	if err := l.sampleCells(ctx, l.contenders(all, wanted), l.secondFractions); err != nil {
		return nil, err
	}
	for i := range l.cells {
		slices.SortFunc(l.cells[i].samples, func(a, b sample[T]) int { return l.field.Cmp(a.fraction, b.fraction) })
	}
	found := make([]arith.Estimate, wanted)
	for measure := range found {
		var err error
		if found[measure], err = l.climb(ctx, measure); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (l *line[T]) sampleEnds(ctx context.Context, cells []int) error {
	f := l.field
	ends, atNode := fractions(f, 0, 1), f.Vector(measures)
	f.SetInt(&atNode[lebesgue], 1)
	for _, i := range cells {
		for end, open := range l.cells[i].open {
			if open {
				l.newSweep(f)(i, i, &ends[end], l.recorder(f, &ends[end]))
			} else {
				l.cells[i].samples = append(l.cells[i].samples, sample[T]{&ends[end], atNode})
			}
		}
	}
	return ctx.Err()
}

func (l *line[T]) recorder(f arith.Field[T], fraction *T) func(int, []T) {
	return func(cell int, values []T) {
		l.cells[cell].samples = append(l.cells[cell].samples, sample[T]{fraction, arith.CloneVector(f, values)})
	}
}

// sampleCells samples the listed cells, which are in order, at the fractions that choose gives.
func (l *line[T]) sampleCells(ctx context.Context, cells []int, choose func(arith.Field[T], *cell[T]) []T) error {
	type worker struct {
		field arith.Field[T]
		sweep sweep[T]
	}
	hire := func(w worker) worker {
		f := w.field.Clone()
		return worker{f, l.newSweep(f)}
	}
	jobs, run := len(cells), 1
	if l.uniform && jobs > 0 {
		jobs, run = 1, cells[jobs-1]-cells[0]+1
	}
	return parallel.ForWith(ctx, jobs, worker{l.field, l.newSweep(l.field)}, hire, func(w worker, i int) error {
		chosen := choose(w.field, &l.cells[cells[i]])
		for j := 0; j < len(chosen) && ctx.Err() == nil; j++ {
			w.sweep(cells[i], cells[i]+run-1, &chosen[j], l.recorder(w.field, &chosen[j]))
		}
		return ctx.Err()
	})
}

func fractions[T any](f arith.Field[T], values ...float64) []T {
	return arith.Convert(f, arith.Float64, values)
}

// firstFractions is a single sample where the kernel is wide. Elsewhere it is
// an even grid, and a graded one near the nodes if the kernel is narrower still.
func (l *line[T]) firstFractions(f arith.Field[T], c *cell[T]) []T {
	if l.wide(c) {
		return fractions(f, c.crest)
	}
	chosen := fractions(f, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875)
	if l.kernel.Form != kernel.Radial {
		return chosen
	}
	const gradedSamples = 12
	nearest := int(math.Floor(c.width)) - 3
	for exp := nearest; exp < min(-3, nearest+gradedSamples); exp++ {
		pair := fractions(f, 1, 1)
		f.Ldexp(&pair[0], &pair[0], exp)
		f.Sub(&pair[1], &pair[1], &pair[0])
		chosen = append(chosen, pair...)
	}
	return chosen
}

func (l *line[T]) secondFractions(f arith.Field[T], c *cell[T]) []T {
	switch {
	case c.crest < 0.25:
		return fractions(f, c.crest/2, 2*c.crest, 0.625)
	case c.crest > 0.75:
		return fractions(f, 0.375, 2*c.crest-1, (1+c.crest)/2)
	}
	return fractions(f, c.crest/2, (1+c.crest)/2)
}

// contenders returns the wide cells whose one sample is near enough to the
// highest. At its crest a bump is within a small factor of its height.
func (l *line[T]) contenders(cells []int, wanted int) []int {
	const factorBits = 4
	var least [measures]float64
	for measure := range wanted {
		least[measure] = arith.Log2(l.field, l.highest(measure, l.cells)) - factorBits*float64(measure+1)
	}
	return slices.DeleteFunc(cells, func(i int) bool {
		for measure := range wanted {
			if l.wide(&l.cells[i]) && arith.Log2(l.field, l.highest(measure, l.cells[i:i+1])) >= least[measure] {
				return false
			}
		}
		return true
	})
}

func (l *line[T]) highest(measure int, cells []cell[T]) (best *T) {
	for _, c := range cells {
		for _, s := range c.samples {
			if value := &s.values[measure]; best == nil || l.field.Cmp(value, best) > 0 {
				best = value
			}
		}
	}
	return best
}

// bump is a local maximum among a cell's samples.
type bump[T any] struct {
	first, last int // the cell, or a run of like cells
	lo, hi      *T
	// hope is the most by which it could exceed the highest sample, relative to that.
	hope float64
}

// bumps returns the local maxima, the most hopeful first.
func (l *line[T]) bumps(measure int, best *T) []bump[T] {
	f, difference := l.field, l.field.New()
	var found []bump[T]
	for index, c := range l.cells {
		last := len(c.samples) - 1
		heights, steps := make([]float64, last+1), make([]float64, max(0, last))
		for i, s := range c.samples {
			f.Sub(difference, &s.values[measure], best)
			f.Quo(difference, difference, best)
			if heights[i] = f.Float64(difference); i > 0 {
				f.Sub(difference, s.fraction, c.samples[i-1].fraction)
				steps[i-1] = arith.Log2(f, difference)
			}
		}
		for i, height := range heights {
			if before, after := max(0, i-1), min(last, i+1); height >= heights[before] && height >= heights[after] {
				hope := height + 2*concaveGain(heights, steps, i)
				found = append(found, bump[T]{index, index, c.samples[before].fraction, c.samples[after].fraction, hope})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b bump[T]) int { return cmp.Compare(b.hope, a.hope) })
	return found
}

// concaveGain returns how far a concave function can rise above its highest
// sample i: it stays below each chord's extension. steps are sizes.
func concaveGain(heights, steps []float64, i int) float64 {
	extend := func(from, to int, over float64) float64 {
		return heights[to] + (heights[to]-heights[from])*math.Exp2(min(60, over-steps[min(from, to)])) - heights[i]
	}
	switch last := len(heights) - 1; i {
	case 0:
		return max(0, extend(2, 1, steps[0]))
	case last:
		return max(0, extend(last-2, last-1, steps[last-1]))
	}
	return max(extend(i-1, i, steps[i]), extend(i+1, i, steps[i-1]))
}
