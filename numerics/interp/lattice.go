package interp

import (
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
)

// lattice places points among equispaced nodes. Cell m runs from node m to node
// m+1. What a point sees of the nodes to one side depends only on its distance
// from the nearest, so each such side is tabulated once and serves all cells.
type lattice[T any] struct {
	field   arith.Field[T]
	nodes   int
	origin  *T
	density *T // 1/h
	// Distances closer than tolerance differ by rounding only.
	tolerance float64
	// fill tabulates one side, from a distance in units of h.
	fill    func(s *side[T], n int)
	sides   map[int64]*side[T]
	scratch []T
}

// side holds one value for each node at distance, distance+1, ...
type side[T any] struct {
	distance *T
	values   []T
	// products is for the Gaussian's closed form.
	products []T
}

// maxSides bounds the tables, since a search visits ever new distances.
const maxSides = 256

func newLattice[T any](f arith.Field[T], p *problem, fill func(s *side[T], n int)) *lattice[T] {
	l := &lattice[T]{field: f, nodes: p.factorSet.Len(), origin: f.New(), density: f.New(), fill: fill, sides: map[int64]*side[T]{}, scratch: f.Vector(3)}
	spacing, _ := p.factorSet.Spacing()
	l.tolerance = p.reach() - log2Rat(spacing) + 2 - float64(f.Bits())
	f.SetDecimal(l.origin, p.set.Domain.Lo)
	f.SetRat(l.density, spacing.Inv(spacing))
	return l
}

// locate returns the cell of x, and how far across it x lies. The fraction lasts until the next call.
func (l *lattice[T]) locate(x *T) (cell int, fraction *T) {
	f, whole := l.field, &l.scratch[1]
	fraction = &l.scratch[0]
	f.Sub(fraction, x, l.origin)
	f.Mul(fraction, fraction, l.density)
	// A point just below a node counts as on it.
	cell = max(0, min(l.nodes-1, int(math.Round(f.Float64(fraction)))))
	f.SetInt(whole, cell)
	if f.Sub(fraction, fraction, whole); l.negligible(fraction) {
		f.SetInt(fraction, 0)
	} else if f.Sign(fraction) < 0 && cell > 0 {
		f.SetInt(whole, 1)
		f.Add(fraction, fraction, whole)
		cell--
	}
	return cell, fraction
}

func (l *lattice[T]) negligible(x *T) bool {
	frac, exp := l.field.Frexp(x)
	return frac == 0 || float64(exp-1) <= l.tolerance
}

// around returns the tables for so many nodes to the left and to the right of a fraction.
func (l *lattice[T]) around(fraction *T, lefts, rights int) (left, right *side[T]) {
	rest := &l.scratch[1]
	l.field.SetInt(rest, 1)
	l.field.Sub(rest, rest, fraction)
	return l.side(fraction, lefts), l.side(rest, rights)
}

func (l *lattice[T]) side(distance *T, n int) *side[T] {
	f, key := l.field, int64(l.field.Float64(distance)*0x1p30+0.3)
	s, known := l.sides[key]
	if known {
		f.Sub(&l.scratch[2], distance, s.distance)
		known = l.negligible(&l.scratch[2])
	}
	switch {
	case !known:
		if len(l.sides) == maxSides {
			clear(l.sides)
		}
		s = &side[T]{distance: f.New()}
		f.Set(s.distance, distance)
		l.sides[key] = s
	case n > len(s.values):
		n = l.nodes + 1 // it is in demand
	}
	if n > len(s.values) {
		l.fill(s, n)
	}
	return s
}

// twoWay is a vector in both orders, so that the nodes to either side of a cell are a slice.
type twoWay[T any] struct{ forward, backward []T }

func newTwoWay[T any](f arith.Field[T], x []T) twoWay[T] {
	backward := f.Vector(len(x))
	reverse(f, backward, x)
	return twoWay[T]{x, backward}
}

func (w twoWay[T]) mirrored() twoWay[T] { return twoWay[T]{w.backward, w.forward} }

// left returns the entries from node cell downward.
func (w twoWay[T]) left(cell int) []T { return w.backward[len(w.backward)-1-cell:] }

// right returns the entries from node cell+1 upward.
func (w twoWay[T]) right(cell int) []T { return w.forward[cell+1:] }

// combine sets z to the sum of the weights times the two sides' values.
func (l *lattice[T]) combine(z *T, weights twoWay[T], cell int, left, right *side[T]) {
	f, part := l.field, &l.scratch[2]
	f.Dot(z, weights.left(cell), left.values[:cell+1])
	f.Dot(part, weights.right(cell), right.values[:len(weights.forward)-1-cell])
	f.Add(z, z, part)
}

// spread writes the two sides' values in the order of the nodes.
func (l *lattice[T]) spread(z []T, cell int, left, right *side[T]) {
	reverse(l.field, z[:cell+1], left.values[:cell+1])
	l.field.Copy(z[cell+1:], right.values[:len(z)-1-cell])
}

func reverse[T any](f arith.Field[T], z, x []T) {
	for i := range z {
		f.Set(&z[i], &x[len(x)-1-i])
	}
}

// offsets evaluates a radial kernel along equispaced nodes.
type offsets[T any] struct {
	field     arith.Field[T]
	evaluator *kernel.Evaluator[T]
	squared   *T // h²
}

func newOffsets[T any](f arith.Field[T], p *problem) offsets[T] {
	o := offsets[T]{f, kernel.On(f, p.factor), f.New()}
	spacing, _ := p.factorSet.Spacing()
	f.SetRat(o.squared, new(big.Rat).Mul(spacing, spacing))
	return o
}

// fill sets z[i] to the kernel at the distance (start + i)·h.
func (o offsets[T]) fill(z []T, start *T) {
	for i := range z {
		o.field.SetInt(&z[i], i)
		o.field.Add(&z[i], &z[i], start)
	}
	o.field.MulEach(z, z, z)
	o.field.Scale(z, o.squared, z)
	o.evaluator.Each(z, z)
}
