package sparse

import (
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
	"github.com/kernsweep/kernsweep/numerics/sparse/peaks"
)

// continuum is the Source of a radial kernel's sections with centres anywhere, on one rung.
type continuum[T any] struct {
	f        arith.Field[T]
	geometry *geometry[T]
	sections *peaks.Sections[T]
	// rounded serves searches and proofs whenever float64 is enough for them.
	rounded *peaks.Sections[float64]
	// cusps, unless nil, holds the sections at the data, for a kernel with a cusp
	// at 0. A peak there has no gradient to follow.
	cusps *table[T]
}

func newContinuum[T any](ctx context.Context, g *geometry[T]) (c *continuum[T], err error) {
	c = &continuum[T]{f: g.f, geometry: g, sections: peaks.New(g.f, g.standard, g.points)}
	if c.rounded, _ = any(c.sections).(*peaks.Sections[float64]); c.rounded == nil {
		c.rounded = peaks.New(arith.Float64, g.standard, floats(g.f, g.points))
	}
	if g.kernel.Smoothness == 0 {
		c.cusps, err = g.atData(ctx)
	}
	return c, err
}

func (c *continuum[T]) Scale() (size, noise float64) { return 1, c.geometry.noise + 2 }

func (c *continuum[T]) At(index int64, centre []T) (*column[T], error) {
	if index > 0 {
		return c.cusps.At(index, nil)
	}
	return c.column(centre), nil
}

func (c *continuum[T]) column(centre []T) *column[T] {
	values := c.f.Vector(c.geometry.Rows())
	c.sections.Column(values, centre)
	return &column[T]{centre: arith.CloneVector(c.f, centre), values: values, size: largest(floats(c.f, values))}
}

// Opening returns sections at the data and round it. Centres outside the data
// make an exact fit far better conditioned.
func (c *continuum[T]) Opening() (all []*column[T], err error) {
	for i, first := range c.geometry.firsts {
		index := int64(0)
		if c.cusps != nil {
			index = int64(i + 1)
		}
		if first == i {
			at, err := c.At(index, c.geometry.point(i))
			if err != nil {
				return nil, err
			}
			all = append(all, at)
		}
	}
	sites := c.rounded.Sites()
	for k := 0; k < len(sites) && c.cusps == nil; k += 1 + len(sites)/(200+4*len(c.geometry.firsts)) {
		all = append(all, c.column(c.sections.Centre(sites[k])))
	}
	return all, nil
}

// coefficients returns those of the dual function over its level, with repeated points added up.
func (c *continuum[T]) coefficients(dual []T, level *T) []T {
	f := c.f
	merged, inverse := arith.CloneVector(f, dual), scalar(f, 1)
	for i, first := range c.geometry.firsts {
		if first != i {
			f.Add(&merged[first], &merged[first], &merged[i])
			f.SetInt(&merged[i], 0)
		}
	}
	f.Quo(inverse, inverse, level)
	f.Scale(merged, inverse, merged)
	return merged
}

func (c *continuum[T]) Scan(ctx context.Context, q query[T]) (found survey[T], err error) {
	coefficients := c.coefficients(q.dual, q.level)
	if c.cusps != nil {
		if found, err = c.cusps.Scan(ctx, q); err != nil {
			return found, err
		}
	}
	starts, proof, err := c.starts(ctx, coefficients, q)
	if err != nil {
		return found, err
	}
	found.excess, found.unfinished = max(found.excess, proof.Excess*c.f.Float64(q.level)), proof.Abandoned
	var tops []peaks.Point
	for _, a := range q.support {
		if q.settled {
			tops = append(tops, peaks.Round(c.f, a.centre))
		}
	}
	for _, p := range found.peaks {
		tops = append(tops, peaks.Round(c.f, p.centre))
	}
	known := func(p peaks.Point) bool {
		return slices.ContainsFunc(tops, func(top peaks.Point) bool { return top.Distance(p) < peaks.Resolution })
	}
	noise := math.Ldexp(c.geometry.noise*blas.SumAbs(floats(c.f, coefficients)), -c.f.Bits())
	for _, start := range starts {
		if err := ctx.Err(); err != nil {
			return found, err
		}
		jet := c.sections.Climb(coefficients, start, noise, known)
		if jet == nil || known(peaks.Round(c.f, jet.Centre)) {
			continue
		}
		tops = append(tops, peaks.Round(c.f, jet.Centre))
		p := measurePeak(c.f, &column[T]{centre: jet.Centre, values: jet.Values}, q)
		if p.excess >= -q.width && (c.cusps == nil || c.cuspNear(atom[T]{column: p.column, sign: p.sign}, q.dual) == nil) {
			p.column = c.column(jet.Centre)
			found.peaks = append(found.peaks, p)
		}
	}
	sortPeaks(found.peaks)
	return found, nil
}

// starts returns the places from which to climb: those that a proof leaves open
// if the query asks for one, and otherwise a guess.
func (c *continuum[T]) starts(ctx context.Context, coefficients []T, q query[T]) (starts [][]T, proof peaks.Proof, err error) {
	rounded := floats(c.f, coefficients)
	rounding := c.rounded.Rounding(blas.SumAbs(rounded))
	switch {
	case q.tolerance > 0 && rounding < q.tolerance/10:
		proof, err = c.rounded.Prove(ctx, rounded, q.tolerance)
	case q.tolerance > 0:
		proof, err = c.sections.Prove(ctx, coefficients, q.tolerance)
	case rounding < 1:
		proof.Starts = c.choose(c.rounded.Seeds(rounded), q)
	default:
		proof.Starts = c.choose(c.sections.Seeds(coefficients), q)
	}
	for _, a := range q.support {
		if !q.settled && a.index == 0 {
			starts = append(starts, a.centre)
		}
	}
	for _, start := range proof.Starts {
		starts = append(starts, c.sections.Centre(start))
	}
	return starts, proof, err
}

// choose keeps the first seeds that do not merely point to an atom.
func (c *continuum[T]) choose(seeds []peaks.Point, q query[T]) []peaks.Point {
	reach := 0.75 * min(c.rounded.Spacing(), 0.5)
	for _, a := range q.support {
		centre := peaks.Round(c.f, a.centre)
		seeds = slices.DeleteFunc(seeds, func(seed peaks.Point) bool { return seed.Distance(centre) < reach })
	}
	return seeds[:min(len(seeds), q.batch())]
}

// cuspNear returns the column at a data point if an atom has as good as reached a cusp there.
func (c *continuum[T]) cuspNear(a atom[T], dual []T) *column[T] {
	if c.cusps == nil {
		return nil
	}
	i, distance := c.sections.Nearest(peaks.Round(c.f, a.centre), func(i int) bool { return c.geometry.firsts[i] == i })
	if distance > 1e-3 {
		return nil
	}
	cusp, _ := c.cusps.At(int64(i+1), nil) // building a section cannot fail
	here, there := c.f.New(), c.f.New()
	c.f.Dot(here, a.values, dual)
	c.f.Dot(there, cusp.values, dual)
	if distance > 1e-9 && a.sign*c.f.Cmp(there, here) < 0 {
		return nil
	}
	return cusp
}
