package quad

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/expr"
)

// cell is the image of a cube, on which the target is analytic.
type cell struct {
	sides []side
	// signatures are those of the slices in which each side's gap is counted.
	signatures []uint64
	// blind says that a feature of the target may hide between the samples.
	blind bool
	// stalls counts the bisections in a row that have not helped.
	stalls int
}

func (c cell) size() int {
	count := 1
	for _, s := range c.sides {
		count = min(count*s.order, math.MaxInt32/1024)
	}
	return count
}

// split cuts the cell where its parameter along the axis is t.
func (c cell) split(axis int, t float64) [2]cell {
	lower, upper := c, c
	lower.sides, upper.sides = slices.Clone(c.sides), slices.Clone(c.sides)
	lower.sides[axis].span.Hi, upper.sides[axis].span.Lo = t, t
	return [2]cell{lower, upper}
}

// mesh makes cells that are fit to be sampled, without calling anyone's function.
type mesh struct {
	*chart
	layout   Layout
	order    int
	encloser *expr.Encloser
	// unfollowed holds the seams that the chart does not follow.
	unfollowed []*expr.Encloser
	// spare and spareSingular are how many more cuts the target's features may take.
	spare, spareSingular int
}

// errChart says that a sample met an order of cuts which the chart did not expect there.
var errChart = errors.New("quad: the oblique kinks could not be followed")

// maxCellPoints bounds the samples of one cell, and so the order in high dimensions.
const maxCellPoints = 1 << 20

func newMesh(target *Target, layout Layout, order int, substitute, followSeams bool) (*mesh, error) {
	dim := target.box.Dim
	fixed := make([][]edge, dim)
	for axis := range fixed {
		var breaks []*big.Rat
		if len(layout.Breaks) > 0 {
			breaks = layout.Breaks[min(axis, len(layout.Breaks)-1)]
		}
		fixed[axis] = fixedEdges(target, axis, breaks, substitute)
	}
	chart, err := newChart(target, fixed, followSeams)
	if err != nil {
		return nil, err
	}
	m := &mesh{chart: chart, layout: layout, order: order}
	if m.encloser, err = target.encloser(target.expr); err != nil {
		return nil, err
	}
	for _, seam := range target.oblique[len(chart.seams):] {
		encloser, err := target.encloser(seam)
		if err != nil {
			return nil, err
		}
		m.unfollowed = append(m.unfollowed, encloser)
	}
	return m, nil
}

// cover returns the first cells, with single points among their sides if those are wanted.
func (m *mesh) cover(ctx context.Context, points bool) ([]cell, error) {
	m.spare = int(min(20_000, 4e6/math.Pow(float64(min(m.order, 16)), float64(len(m.fixed)))))
	m.spareSingular = m.spare / 8
	var cells []cell
	var extend func(partial cell, prefix []float64)
	extend = func(partial cell, prefix []float64) {
		if len(prefix) == len(m.fixed) {
			cells = append(cells, partial)
			return
		}
		cuts := m.at(ctx, prefix)
		for _, s := range m.sidesAlong(cuts.edges, points) {
			if len(cells) < maxCellPoints {
				longer := cell{sides: append(slices.Clone(partial.sides), s), signatures: append(slices.Clone(partial.signatures), cuts.signature)}
				extend(longer, append(slices.Clone(prefix), s.coordinate(cuts.edges, s.span.Lo+0.4871*s.span.Width())))
			}
		}
	}
	switch extend(cell{}, nil); {
	case m.work > maxChartWork:
		return nil, errChart
	case len(cells) == maxCellPoints || cells[0].size() > maxCellPoints:
		return nil, ErrTooManyPoints
	}
	return m.reveal(ctx, cells)
}

// ErrTooManyPoints says that a rule would be too large, as it is in many dimensions.
var ErrTooManyPoints = errors.New("quad: the box needs too many points")

func (m *mesh) sidesAlong(edges []edge, points bool) (sides []side) {
	highest := max(4, min(96, int(math.Pow(maxCellPoints, 1/float64(len(m.fixed)))+1e-9)))
	for i, from := range edges {
		if points && from.alone && !m.curved() {
			sides = append(sides, side{gap: i, power: 1, order: 1})
		}
		if i == len(edges)-1 {
			break
		}
		whole := sideOfGap(edges, i)
		// A polynomial needs pi/2 degrees for each half-wave; m.order allows for the first.
		waves := float64(whole.power*m.layout.Waves) * whole.gapWidth(edges) / m.target.domain[0].Width()
		parts := 1.0
		if whole.order = m.order; m.layout.Order == 0 {
			parts = math.Exp2(max(0, math.Ceil(math.Log2(waves/40))))
			if waves /= parts; waves > 1.5 {
				whole.order += int(math.Pi/2*(waves-1) + 3*(math.Cbrt(waves)-1))
			}
			if len(m.fixed) > 1 {
				whole.order = min(whole.order, highest)
			}
		}
		for part := range int(parts) {
			s := whole
			s.span = expr.Interval{Lo: whole.span.Lo + float64(part)/parts, Hi: whole.span.Lo + float64(part+1)/parts}
			sides = append(sides, s)
		}
	}
	return sides
}

// edgesOf returns the cuts along a cell's next axis after the given coordinates.
func (m *mesh) edgesOf(ctx context.Context, c cell, prefix []float64) ([]edge, error) {
	cuts := m.at(ctx, prefix)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if cuts.signature != c.signatures[len(prefix)] || c.sides[len(prefix)].gap+1 >= len(cuts.edges) && m.curved() {
		for axis, x := range prefix {
			m.seeds[axis] = append(m.seeds[axis], x)
		}
		return nil, errChart
	}
	return cuts.edges, nil
}

// bounds returns a box around the cell, and the length of its longest line along
// each axis. Where the cuts are curved, both are judged from a few lines.
func (m *mesh) bounds(ctx context.Context, c cell) (box []expr.Interval, lengths []float64, err error) {
	box, lengths = make([]expr.Interval, len(c.sides)), make([]float64, len(c.sides))
	for axis := range box {
		box[axis] = expr.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}
	}
	shares := []float64{0.5}
	if m.curved() {
		shares = []float64{0.001, 0.5, 0.999}
	}
	var visit func(prefix []float64) error
	visit = func(prefix []float64) error {
		axis := len(prefix)
		edges, err := m.edgesOf(ctx, c, prefix)
		if err != nil {
			return err
		}
		s := c.sides[axis]
		extent := s.extent(edges)
		box[axis], lengths[axis] = expr.Interval{Lo: min(box[axis].Lo, extent.Lo), Hi: max(box[axis].Hi, extent.Hi)}, max(lengths[axis], extent.Width())
		for _, share := range shares {
			if axis+1 < len(box) && err == nil {
				err = visit(append(prefix[:axis:axis], s.coordinate(edges, s.span.Lo+share*s.span.Width())))
			}
		}
		return err
	}
	return box, lengths, visit(nil)
}

// reveal bisects cells, the largest first, until no spike can hide in any.
func (m *mesh) reveal(ctx context.Context, queue []cell) (cells []cell, err error) {
	for ; len(queue) > 0; queue = queue[1:] {
		c := queue[0]
		box, lengths, err := m.bounds(ctx, c)
		if err != nil {
			return nil, err
		}
		axis, blind := m.hiding(c, box)
		if axis >= 0 && lengths[axis] < box[axis].Width()/2 {
			axis = slices.Index(lengths, slices.Max(lengths[:axis])) // the cell is a slanted strip
		}
		if axis >= 0 && m.divisible(c.sides[axis], lengths[axis], box[axis], 48) {
			parts := m.bisect(c, axis, box)
			queue = append(queue, parts[:]...)
		} else {
			c.blind = blind
			cells = append(cells, c)
		}
	}
	return cells, nil
}

// hiding returns the axis to cut if something may hide in the box, else -1; and
// whether the samples of the cell as it stands cannot be trusted.
func (m *mesh) hiding(c cell, box []expr.Interval) (axis int, blind bool) {
	if axis := m.layerAxis(c, box); axis >= 0 {
		return axis, false
	}
	feature := m.encloser.Feature(box)
	switch {
	case !feature.Possible:
		return -1, false
	case !feature.Singular && m.spare > 0:
		m.spare--
		return feature.Axis, true
	case feature.Singular && m.spareSingular > 0 && box[feature.Axis].Width() > 0x1p-20*m.target.domain[0].Width() && !m.curved():
		m.spareSingular--
		return feature.Axis, false
	}
	return -1, !feature.Singular
}

// layerAxis returns an axis along which the cell is too long to see the caller's
// layer at a break or cone that it touches, else -1.
func (m *mesh) layerAxis(c cell, box []expr.Interval) int {
	widest := 16 * m.layout.Layer
	for axis, extent := range box {
		if widest == 0 || extent.Width() <= widest {
			continue
		}
		near := expr.Interval{Lo: extent.Lo - widest/2, Hi: extent.Hi + widest/2}
		edges := m.fixed[axis]
		first, _ := slices.BinarySearchFunc(edges, near.Lo, func(e edge, x float64) int { return int(math.Copysign(1, e.at-x)) })
		for i := first; i < len(edges) && edges[i].at <= near.Hi; i++ {
			if edges[i].boundary && len(m.layout.Breaks) > 0 {
				return axis
			}
		}
		if slices.ContainsFunc(m.layout.Cones, func(cone []float64) bool { return holds(box, cone, widest/2) }) {
			return axis
		}
	}
	return -1
}

func holds(box []expr.Interval, point []float64, margin float64) bool {
	for axis, x := range point {
		if x < box[axis].Lo-margin || x > box[axis].Hi+margin {
			return false
		}
	}
	return true
}

// divisible reports whether the halves of a side can be told apart with so many bits.
func (m *mesh) divisible(s side, length float64, extent expr.Interval, bits int) bool {
	if m.curved() {
		return length > 1e3*m.resolution(len(m.fixed)-1)
	}
	if bits > 53 { // length is from float64 coordinates, which may have run out
		length = max(length, s.shares().Width()*0x1p-52*extent.Largest())
	}
	return s.span.Width() > 0x1p-48*s.span.Largest() && s.shares().Width() > 1e-250 && length > math.Ldexp(extent.Largest(), -bits)
}

// bisect halves a cell, or cuts it through the cone nearest its middle.
func (m *mesh) bisect(c cell, axis int, box []expr.Interval) [2]cell {
	s := c.sides[axis]
	t, offCentre := s.span.Mid(), 0.45*s.span.Width()
	for _, cone := range m.layout.Cones {
		if !m.curved() && holds(box, cone, 0) {
			if through := s.parameter(m.slices[sliceKey{axis: axis}].edges, cone[axis]); math.Abs(through-s.span.Mid()) < offCentre {
				t, offCentre = through, math.Abs(through-s.span.Mid())
			}
		}
	}
	return c.split(axis, t)
}

// hiddenRange bounds how much of the target's variation in a cell the samples, which span seen, may have missed.
func (m *mesh) hiddenRange(c cell, box []expr.Interval, seen float64) float64 {
	crossed := slices.ContainsFunc(m.unfollowed, func(seam *expr.Encloser) bool {
		values, _ := seam.Enclose(box)
		return values.Lo < 0 && values.Hi > 0
	})
	if !c.blind && !crossed {
		return 0
	}
	if values, _ := m.encloser.Enclose(box); c.blind || values.Width() > 8*seen {
		return min(values.Width(), math.MaxFloat64)
	}
	return 0
}
