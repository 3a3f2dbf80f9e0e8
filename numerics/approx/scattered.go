package approx

import (
	"context"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// embedScattered serves a space with no tensor structure, directly on the points of each target's rule.
func embedScattered[T any](ctx context.Context, f arith.Field[T], j job, use func(*frame[T], int, []loads) error) (err error) {
	var newton *newtonBasis[T]
	if j.space.Nodes != nil {
		if newton, err = newNewtonBasis(ctx, f, j.space, j.effort); err != nil {
			return err
		}
	}
	for _, g := range j.goals {
		fr, rule, err := pointFrame(ctx, f, j.space, j.effort, newton, g)
		if err != nil {
			return err
		}
		if err := use(fr, 1, []loads{{toBig(f, rule.loads), new(big.Float), g.logNorm, rule.logDoubt}}); err != nil {
			return err
		}
	}
	return nil
}

// pointRule is a rule as one list of points. Its loads are the target's values times the roots of the weights.
type pointRule[T any] struct {
	points, weights, loads []T
	logDoubt               float64
}

// pointFrame returns the frame on the points of a target's rule. newton is nil for the whole space.
func pointFrame[T any](ctx context.Context, f arith.Field[T], s Space, e effort, newton *newtonBasis[T], g goal) (*frame[T], pointRule[T], error) {
	bits, rank := wholeResolution(s, e), 1
	if newton != nil {
		bits, rank = min(newton.resolution(e), newton.conditionBits/2+float64(e.accuracy)/2), newton.cholesky.Len()
	}
	rule, logDoubt, err := newRule(ctx, f, s, e, g, sectionLayout(s, e, bits))
	if err != nil {
		return nil, pointRule[T]{}, err
	}
	count := 0
	for _, block := range rule.Blocks {
		count += block.Len()
	}
	if !work(0, 2*float64(count)*float64(rank), f.Bits()).within(largestFrame(s, e)) {
		return nil, pointRule[T]{}, errTooCostly
	}
	flat := flatten(f, rule, s.Kernel.Dim, count)
	flat.logDoubt = logDoubt
	var fr *frame[T]
	if newton != nil {
		fr, err = newton.sample(ctx, f, s, flat.points, flat.weights)
	} else {
		fr, err = wholeFrame(ctx, f, s, e, rankLimit(s, float64(count), f.Bits()), flat.points, flat.weights)
	}
	return fr, flat, err
}

func flatten[T any](f arith.Field[T], rule quad.Rule[T], dim, count int) pointRule[T] {
	flat, next := pointRule[T]{points: f.Vector(count * dim), weights: f.Vector(count), loads: f.Vector(count)}, 0
	for _, block := range rule.Blocks {
		for i := range block.Target {
			block.Point(f, flat.points[next*dim:(next+1)*dim], i)
			block.Weight(f, &flat.weights[next], i)
			f.Sqrt(&flat.loads[next], &flat.weights[next])
			f.Mul(&flat.loads[next], &flat.loads[next], &block.Target[i])
			next++
		}
	}
	return flat
}

// rankLimit is as far as the whole space is resolved on so many points.
func rankLimit(s Space, points float64, bits int) int {
	limit := math.Sqrt(wholeScatteredSeconds / work(points, 0, bits).Seconds)
	if !s.analytic() {
		limit = min(limit, points/4)
	}
	return int(max(1, min(limit, points, 1200)))
}

// sidePoints returns how many points along each axis resolve the space's functions
// to the given bits, and whether the axes are cut at the nodes.
func sidePoints(s Space, e effort, bits float64) (points float64, cut bool) {
	perAxis := func(total float64) float64 { return math.Pow(total, 1/float64(s.Kernel.Dim)) }
	switch {
	case s.analytic():
		points = polynomials(s, bits) + 3
		if s.Nodes == nil {
			points = min(points, perAxis(10_000))
		} else {
			points = min(points, max(perAxis(1e6), 4*perAxis(float64(s.Nodes.Len()))))
		}
	case s.Nodes == nil:
		points = perAxis(2000)
	default:
		lines := float64(s.Nodes.Len())
		if s.Nodes.Kind.Tensor() {
			lines = float64(s.Nodes.N)
		}
		across := math.Exp2(-s.widthBits())
		points = (lines + 1) * (coneOrder(s) + min(40, 3*across/(lines+1)))
		if cut = points < perAxis(3e5) || s.Nodes.Kind.Tensor() || s.Kernel.Dim == 1; !cut {
			points = max(perAxis(4e4), 8*perAxis(lines))
		}
	}
	return float64(e.refined(min(points, maxBasis))), cut
}

// coneOrder is the order of a cell with a node at its corner, where Gauss rules converge like a power.
func coneOrder(s Space) float64 {
	switch {
	case s.Kernel.Compact:
		return 20
	case s.Kernel.Smoothness == 0:
		return 30
	}
	return 12
}

// sectionLayout tells a rule where the space's functions are rough, and how fast they vary.
func sectionLayout(s Space, e effort, bits float64) quad.Layout {
	points, cut := sidePoints(s, e, bits)
	lo, hi := s.Domain.Lo.Rat(), s.Domain.Hi.Rat()
	if !cut {
		layout, _ := polynomialLayout([]panel{{lo: lo, hi: hi, size: int(points)}}, 0, s.Kernel.Dim)
		return layout
	}
	layout := quad.Layout{Breaks: make([][]*big.Rat, s.Kernel.Dim), Layer: s.Kernel.Sigma.Float64()}
	for i, x := range coordinatesOf(s.Nodes, arith.DoubleBits+s.offsetBits()) {
		layout.Breaks[i%s.Kernel.Dim] = append(layout.Breaks[i%s.Kernel.Dim], x)
	}
	gaps := 1
	for axis, breaks := range layout.Breaks {
		if s.Kernel.Dim == 1 {
			breaks = newMesher(s, bits, 0).edges()
		}
		breaks = sortedWithin(append(breaks, lo, hi), lo, hi)
		if s.Kernel.Smoothness == 0 && s.Kernel.Dim > 1 {
			breaks = gradedTowards(breaks)
		}
		layout.Breaks[axis], gaps = breaks, max(gaps, len(breaks)-1)
	}
	layout.Order = max(e.refined(8), int(points)/gaps)
	return layout
}

// gradedTowards adds a short panel on each side of every edge.
func gradedTowards(edges []*big.Rat) []*big.Rat {
	graded := edges[:1:1]
	for i, hi := range edges[1:] {
		step := new(big.Rat).Sub(hi, edges[i])
		step.Mul(step, big.NewRat(1, 7))
		graded = append(graded, new(big.Rat).Add(edges[i], step), new(big.Rat).Sub(hi, step), hi)
	}
	return graded
}
