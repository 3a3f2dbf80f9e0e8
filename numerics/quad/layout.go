package quad

import (
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

// Layout is what a caller knows about its own function. The zero value
// describes one that is smooth and varies slowly.
type Layout struct {
	// Breaks lists for each axis the coordinates at which to cut the box. A single list serves all axes.
	Breaks [][]*big.Rat
	// Cones are scattered points at which the function is not smooth.
	Cones [][]float64
	// Layer, if positive, is the width of the function's features at the Breaks
	// and Cones. Cells there are made small enough to see them.
	Layer float64
	// Waves is the number of half-waves across the box along one axis.
	Waves int
	// Order, if positive, fixes the number of points along each side of a cell.
	Order int
}

// Block is a tensor grid of points, the first axis varying slowest.
type Block[T any] struct {
	Axes []Axis[T]
	// Target holds the target's value at each point.
	Target []T
}

// Axis is one side of a Block.
type Axis[T any] struct {
	// Points ascend. The weight of a point of the block is the product of its Weights.
	Points, Weights []T
	// Interval is the number of the caller's Breaks that lie below the points.
	Interval int
	// Pattern, unless zero, is the same for all axes whose points lie at the same
	// shares of the way across their intervals, so that values can be tabulated on it.
	Pattern Pattern
}

// Pattern identifies a set of relative positions.
type Pattern struct {
	span         expr.Interval
	order, power int
}

// Len returns the number of points.
func (b *Block[T]) Len() int {
	count := 1
	for _, axis := range b.Axes {
		count *= len(axis.Points)
	}
	return count
}

// Point sets x to the coordinates of point i.
func (b *Block[T]) Point(field arith.Field[T], x []T, i int) {
	for axis, side := range slices.Backward(b.Axes) {
		field.Set(&x[axis], &side.Points[i%len(side.Points)])
		i /= len(side.Points)
	}
}

// Weight sets z to the weight of point i.
func (b *Block[T]) Weight(field arith.Field[T], z *T, i int) {
	field.SetInt(z, 1)
	for _, side := range slices.Backward(b.Axes) {
		field.Mul(z, z, &side.Weights[i%len(side.Points)])
		i /= len(side.Points)
	}
}

// edge is a coordinate at which the box is cut.
type edge struct {
	at float64
	// root is nil for an edge that depends on the coordinates before it.
	root *expr.Root
	// below and above are the powers of the substitutions on its two sides.
	below, above int
	// breaks counts the caller's breaks up to here; boundary marks one of them or an end of the box.
	breaks   int
	boundary bool
	// alone marks a point that the supremum must sample by itself.
	alone bool
	// label tells what makes the edge; see signature.
	label uint64
}

// fixedEdges merges the ends of the box, the target's singular points and the caller's breaks.
func fixedEdges(target *Target, axis int, breaks []*big.Rat, substitute bool) []edge {
	lo, hi := expr.RationalRoot(target.box.Lo.Rat()), expr.RationalRoot(target.box.Hi.Rat())
	all := []edge{{root: lo, boundary: true}, {root: hi, boundary: true}}
	for _, x := range breaks {
		all = append(all, edge{root: expr.RationalRoot(x), boundary: true, breaks: 1})
	}
	for _, point := range target.singular[axis] {
		softened := target.box.Dim == 1 && max(point.Below, point.Above) > 2 && point.At.Rat() != nil
		next := edge{root: point.At, alone: point.Isolated || softened}
		if substitute {
			next.below, next.above = point.Below, point.Above
		}
		all = append(all, next)
	}
	slices.SortStableFunc(all, func(a, b edge) int { return a.root.Cmp(b.root) })
	var edges []edge
	passed := 0
	for _, next := range all {
		if passed += next.breaks; next.root.Cmp(lo) < 0 || next.root.Cmp(hi) > 0 {
			continue
		}
		if len(edges) == 0 || edges[len(edges)-1].root.Cmp(next.root) != 0 {
			edges = append(edges, edge{at: next.root.Float64(), root: next.root, below: 1, above: 1})
		}
		last := &edges[len(edges)-1]
		last.below, last.above, last.breaks = max(last.below, next.below), max(last.above, next.above), passed
		last.boundary, last.alone = last.boundary || next.boundary, last.alone || next.alone
	}
	return edges
}

// side is the extent of a cell along one axis: the image of span under
// x = from + (to - from)·t^power for t in [0, 1], or under
// x = to - (to - from)·|t|^power for t in [-1, 0], where from and to are
// consecutive edges. Thus t is small, and so precise, near a singular end.
type side struct {
	gap   int
	span  expr.Interval
	power int
	// order is the number of points; a side of order 1 and empty span is the edge from itself.
	order int
}

func (s side) isPoint() bool { return s.span.Lo == s.span.Hi }

// share returns (x - anchor)/(to - from), where the anchor is the edge at t = 0.
func (s side) share(t float64) float64 {
	return math.Copysign(math.Pow(math.Abs(t), float64(s.power)), t)
}

func (s side) shares() expr.Interval {
	return expr.Interval{Lo: s.share(s.span.Lo), Hi: s.share(s.span.Hi)}
}

func (s side) anchor(edges []edge) edge {
	if s.span.Lo < 0 {
		return edges[s.gap+1]
	}
	return edges[s.gap]
}

func (s side) gapWidth(edges []edge) float64 {
	if s.isPoint() {
		return 0
	}
	return edges[s.gap+1].at - edges[s.gap].at
}

func (s side) coordinate(edges []edge, t float64) float64 {
	return s.anchor(edges).at + s.gapWidth(edges)*s.share(t)
}

func (s side) extent(edges []edge) expr.Interval {
	return expr.Interval{Lo: s.coordinate(edges, s.span.Lo), Hi: s.coordinate(edges, s.span.Hi)}
}

// parameter is the inverse of coordinate.
func (s side) parameter(edges []edge, x float64) float64 {
	share := (x - s.anchor(edges).at) / s.gapWidth(edges)
	return math.Copysign(math.Pow(math.Abs(share), 1/float64(s.power)), share)
}

// sideOfGap covers the gap after edge i, at most one of whose ends is singular.
func sideOfGap(edges []edge, i int) side {
	if power := edges[i+1].below; power > 1 {
		return side{gap: i, span: expr.Interval{Lo: -1}, power: power}
	}
	return side{gap: i, span: expr.Interval{Hi: 1}, power: edges[i].above}
}

// separate puts a plain edge into each gap that is singular at both ends.
func separate(edges []edge) (separated []edge) {
	for i, next := range edges {
		if i > 0 && next.below > 1 && edges[i-1].above > 1 {
			last := edges[i-1]
			middle := edge{at: last.at/2 + next.at/2, below: 1, above: 1, breaks: last.breaks}
			if last.root != nil && next.root != nil {
				sum, _ := new(big.Float).Add(last.root.Big(256), next.root.Big(256)).Rat(nil)
				middle.root = expr.RationalRoot(sum.Quo(sum, big.NewRat(2, 1)))
			}
			separated = append(separated, middle)
		}
		separated = append(separated, next)
	}
	return separated
}
