package interp

import (
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// perAxis is the number of nodes per axis, or its like for scattered nodes.
func (p *problem) perAxis() float64 { return math.Pow(float64(p.set.Len()), 1/float64(p.set.Dim)) }

// layout tells the integrator where an interpolant has its features.
func (p *problem) layout() quad.Layout {
	layout := quad.Layout{Waves: int(p.perAxis()) + 1}
	k, tabulated := p.kernel, p.route != denseRoute && p.order == 1
	wide := k.Smoothness == kernel.Analytic && p.relativeWidth()+math.Log2(p.perAxis()) >= 0
	if k.Form != kernel.Radial || wide && !tabulated {
		return layout
	}
	layout.Layer = max(k.Sigma.Float64(), math.SmallestNonzeroFloat64)
	axis, ok := p.set.Axis()
	if !ok {
		layout.Cones = slices.Collect(slices.Chunk(nodes.Points(arith.Float64, p.set), p.set.Dim))
		return layout
	}
	breaks := rationalNodes(axis, int(p.accuracy()+p.slack())+64)
	if k.Compact && k.Dim == 1 {
		for _, node := range breaks {
			breaks = append(breaks, new(big.Rat).Add(node, k.Sigma.Rat()), new(big.Rat).Sub(node, k.Sigma.Rat()))
		}
	}
	if _, ordered := axis.Spacing(); !ordered || k.Compact {
		lo, hi := p.set.Domain.Lo.Rat(), p.set.Domain.Hi.Rat()
		breaks = slices.DeleteFunc(breaks, func(x *big.Rat) bool { return x.Cmp(lo) < 0 || x.Cmp(hi) > 0 })
		slices.SortFunc(breaks, (*big.Rat).Cmp)
		breaks = slices.CompactFunc(breaks, func(x, y *big.Rat) bool { return x.Cmp(y) == 0 })
	}
	layout.Breaks = [][]*big.Rat{breaks}
	return layout
}

// rationalNodes returns the coordinates of a set in dim 1, rounded to bits only if they are irrational.
func rationalNodes(set *nodes.Set, bits int) []*big.Rat {
	f, coordinates := arith.Multiprecision(bits), make([]*big.Rat, set.Len())
	var rounded []arith.Multi
	for i := range coordinates {
		var rational bool
		if coordinates[i], rational = set.Exact(i, 0); !rational {
			if rounded == nil {
				rounded = nodes.Points(f, set)
			}
			coordinates[i], _ = f.Big(&rounded[i]).Rat(nil)
		}
	}
	return coordinates
}
