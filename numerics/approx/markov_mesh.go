package approx

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/quad"
)

// layered is the mesh of a rough kernel's whole space. Positions count from the
// domain's lower end in units of σ. A compact kernel couples points σ apart, so
// its mesh is one period, repeated in folds.
type layered struct {
	// length is the domain's, and period what the edges cover.
	length, period *big.Rat
	edges          []*big.Rat
}

// layerRatio is the growth of panels away from a singular point.
const layerRatio = 3

// newLayered returns the mesh for boundary layers of width 2^layerBits. They sit
// on the domain's ends and on the target's singular points, which are located to the given bits.
func newLayered(ctx context.Context, s Space, target *quad.Target, layerBits, bits int, e effort, order int) (*layered, error) {
	m := &layered{length: new(big.Rat).Quo(s.Domain.Length(), s.Kernel.Sigma.Rat())}
	m.period = m.length
	if one := big.NewRat(1, 1); s.Kernel.Compact && m.length.Cmp(one) > 0 {
		m.period = one
	}
	position := func(x *big.Rat) *big.Rat {
		y := new(big.Rat).Sub(x, s.Domain.Lo.Rat())
		return y.Quo(y, s.Kernel.Sigma.Rat())
	}
	type anchor struct {
		at           *big.Rat
		below, above bool // whether the target is like a root on that side
	}
	anchors := []anchor{{at: new(big.Rat)}, {at: m.length}}
	for _, singular := range target.Singularities(0) {
		anchors = append(anchors, anchor{position(locate(singular, bits)), singular.Below > 1, singular.Above > 1})
	}
	m.edges = []*big.Rat{new(big.Rat), m.period}
	for _, a := range anchors {
		m.insert(a.at, new(big.Rat))
	}
	for _, a := range anchors {
		m.grade(a.at, -1, a.below, layerBits, e)
		m.grade(a.at, 1, a.above, layerBits, e)
	}
	breaks, err := target.Panels(ctx, order, e.accuracy+8+4*e.level)
	if err != nil {
		return nil, err
	}
	for i := 1; i+1 < len(breaks); i++ {
		room := min(breaks[i]-breaks[i-1], breaks[i+1]-breaks[i]) / 4
		m.insert(position(ratOf(breaks[i])), new(big.Rat).Quo(ratOf(room), s.Kernel.Sigma.Rat()))
	}
	m.limit(longestPanel(s))
	return m, nil
}

func locate(singular quad.Singularity, bits int) *big.Rat {
	if x := singular.At.Rat(); x != nil {
		return x
	}
	x, _ := singular.At.Big(bits).Rat(nil)
	return x
}

// longestPanel is short enough for the kernel's Taylor series, and for the waves that its inverse has.
func longestPanel(s Space) float64 {
	if s.Kernel.Compact {
		return 0.25
	}
	return 4 / math.Sqrt(float64(2*s.Kernel.MaternOrder-1))
}

// sublayers is how many panels lie inside the layer at a root-like point.
func sublayers(e effort) int { return 18 + 3*e.level }

// grade adds growing panels on one side of a point. Beside a kink or a jump the
// layer dies out within four of them; a root needs every scale.
func (m *layered) grade(at *big.Rat, side int64, root bool, layerBits int, e effort) {
	offset, ratio := new(big.Rat), big.NewRat(layerRatio, 1)
	new(big.Float).SetMantExp(big.NewFloat(float64(side)), layerBits+1).Rat(offset)
	count := 4
	if root {
		count = math.MaxInt
		for range sublayers(e) {
			offset.Quo(offset, ratio)
		}
	}
	for range count {
		distance, edge := new(big.Rat).Abs(offset), new(big.Rat).Add(at, offset)
		if distance.Cmp(m.period) >= 0 || edge.Sign() < 0 || edge.Cmp(m.length) > 0 {
			return
		}
		m.insert(edge, distance.Mul(distance, big.NewRat(1, 5)))
		offset.Mul(offset, ratio)
	}
}

// fold returns how many whole periods lie before a position, and the rest.
func (m *layered) fold(position *big.Rat) (int, *big.Rat) {
	if m.period == m.length {
		return 0, position
	}
	whole := new(big.Int).Div(position.Num(), position.Denom())
	return int(whole.Int64()), new(big.Rat).Sub(position, new(big.Rat).SetInt(whole))
}

// insert adds an edge, unless one lies within room of it.
func (m *layered) insert(position, room *big.Rat) {
	_, edge := m.fold(position)
	i, _ := slices.BinarySearchFunc(m.edges, edge, (*big.Rat).Cmp)
	gap := new(big.Rat)
	if i > 0 && i < len(m.edges) && gap.Sub(m.edges[i], edge).Cmp(room) > 0 && gap.Sub(edge, m.edges[i-1]).Cmp(room) > 0 {
		m.edges = slices.Insert(m.edges, i, edge)
	}
}

// limit cuts longer panels into equal parts.
func (m *layered) limit(longest float64) {
	edges := m.edges[:1:1]
	for i, hi := range m.edges[1:] {
		step := new(big.Rat).Sub(hi, m.edges[i])
		length, _ := step.Float64()
		parts := max(1, int64(math.Ceil(length/longest)))
		step.Quo(step, big.NewRat(parts, 1))
		for range parts - 1 {
			edges = append(edges, new(big.Rat).Add(edges[len(edges)-1], step))
		}
		edges = append(edges, hi)
	}
	m.edges = edges
}

// folds returns how many copies of panel i lie in the domain.
func (m *layered) folds(i int) int {
	whole, rest := m.fold(m.length)
	if m.edges[i].Cmp(rest) < 0 {
		return whole + 1
	}
	return whole
}
