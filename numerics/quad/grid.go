package quad

import (
	"context"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

// grid lays points on cells and evaluates the target there, on one rung.
type grid[T any] struct {
	*mesh
	field   arith.Field[T]
	sampler *Sampler[T]
	roots   map[*expr.Root]*T
	point   []T
	// targetError is the largest rounding error of the target in the last cell.
	targetError arith.Magnitude
}

func newGrid[T any](field arith.Field[T], m *mesh) *grid[T] {
	return &grid[T]{mesh: m, field: field, sampler: NewSampler(field, m.target), roots: map[*expr.Root]*T{}, point: field.Vector(len(m.fixed))}
}

// patch is a block with the product of the gaps in which its sides lie, which
// varies over a cell with curved faces.
type patch[T any] struct {
	Block[T]
	stretch float64
}

// patches returns the points of a cell: one block, or one for each line if the cuts are curved.
func (g *grid[T]) patches(ctx context.Context, c cell) (all []patch[T], err error) {
	g.targetError = arith.Nothing
	var visit func(axes []Axis[T], prefix []float64, stretch float64) error
	visit = func(axes []Axis[T], prefix []float64, stretch float64) error {
		level := len(axes)
		if level == len(c.sides) {
			all = append(all, patch[T]{Block[T]{Axes: slices.Clone(axes)}, stretch})
			return g.evaluate(&all[len(all)-1].Block, c)
		}
		edges, err := g.edgesOf(ctx, c, prefix)
		if err != nil {
			return err
		}
		whole, stretch := g.axis(c.sides[level], edges), stretch*c.sides[level].gapWidth(edges)
		if !g.curved() || level == len(c.sides)-1 {
			return visit(append(axes, whole), append(prefix, 0), stretch)
		}
		nodes, _ := GaussLegendre(arith.Float64, len(whole.Points))
		for i, s := 0, c.sides[level]; i < len(nodes) && err == nil; i++ {
			one := Axis[T]{Points: whole.Points[i : i+1], Weights: whole.Weights[i : i+1], Interval: whole.Interval}
			err = visit(append(axes, one), append(prefix, s.coordinate(edges, s.span.Lo+nodes[i]*s.span.Width())), stretch)
		}
		return err
	}
	return all, visit(nil, nil, 1)
}

func (g *grid[T]) position(e edge) *T {
	x, ok := g.roots[e.root]
	switch {
	case e.root == nil:
		x = g.field.New()
		g.field.SetFloat64(x, e.at)
	case !ok:
		x = g.field.New()
		g.field.SetBig(x, e.root.Big(g.field.Bits()+16))
		g.roots[e.root] = x
	}
	return x
}

func (g *grid[T]) axis(s side, edges []edge) Axis[T] {
	f, from := g.field, edges[s.gap]
	axis := Axis[T]{Points: f.Vector(s.order), Weights: f.Vector(s.order), Interval: from.breaks}
	if s.isPoint() {
		f.Set(&axis.Points[0], g.position(from))
		return axis
	}
	to := edges[s.gap+1]
	if from.boundary && to.boundary {
		axis.Pattern = Pattern{s.span, s.order, s.power}
	}
	scratch := f.Vector(4)
	width, start, length, slope := &scratch[0], &scratch[1], &scratch[2], &scratch[3]
	f.Sub(width, g.position(to), g.position(from))
	f.SetFloat64(start, s.span.Lo)
	f.SetFloat64(length, s.span.Hi)
	f.Sub(length, length, start)
	nodes, weights := GaussLegendre(f, s.order)
	anchor := g.position(s.anchor(edges))
	for i := range nodes {
		x, weight := &axis.Points[i], &axis.Weights[i]
		f.Mul(x, &nodes[i], length)
		f.Add(x, x, start)
		f.Abs(slope, x)
		f.PowInt(slope, slope, s.power-1)
		f.Mul(slope, slope, width)
		f.Mul(x, x, slope)
		f.Add(x, x, anchor)
		f.Mul(weight, &weights[i], length)
		f.Mul(weight, weight, slope)
		f.MulInt(weight, weight, s.power)
	}
	return axis
}

// evaluate fills in the target's values.
func (g *grid[T]) evaluate(b *Block[T], c cell) error {
	b.Target = g.field.Vector(b.Len())
	if len(c.sides) == 1 && c.sides[0].isPoint() {
		return g.sampler.Exact(&b.Target[0], []*big.Rat{g.slices[sliceKey{}].edges[c.sides[0].gap].root.Rat()})
	}
	for i := range b.Target {
		b.Point(g.field, g.point, i)
		if err := g.sampler.Eval(&b.Target[i], g.point); err != nil {
			return err
		}
		g.targetError = max(g.targetError, arith.Magnitude(g.sampler.Log2Error()))
	}
	return nil
}
