package quad

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/expr"
)

// chart says where each axis is cut. Without oblique seams the cuts are fixed.
//
// With them it is a cylindrical decomposition: the last axis is cut where a line
// along it crosses a seam, and each axis before it where the order of the later
// cuts changes. Between those events the cuts move smoothly, so each region maps
// onto a cube on which the target is analytic, and a ridge becomes a cell's face.
type chart struct {
	target *Target
	fixed  [][]edge
	seams  []*expr.Encloser
	// seeds are the coordinates at which to look for a change in the later cuts.
	seeds  [][]float64
	slices map[sliceKey]*slice
	// work counts the lines examined.
	work int
}

// Oblique seams are charted up to this dimension, and with this many lines at most.
const (
	maxChartDim  = 3
	maxChartWork = 1_500_000
)

type sliceKey struct {
	axis   int
	prefix [maxChartDim - 1]float64
}

// slice holds the cuts along one axis, given the coordinates before it.
type slice struct {
	edges []edge
	// signature is equal for slices whose cuts, and all later cuts, come in the same order.
	signature uint64
}

func newChart(target *Target, fixed [][]edge, followSeams bool) (*chart, error) {
	c := &chart{target: target, fixed: fixed, slices: map[sliceKey]*slice{}, seeds: make([][]float64, len(fixed))}
	for _, seam := range target.oblique {
		encloser, err := target.encloser(seam)
		if err != nil {
			return nil, err
		}
		if followSeams {
			c.seams = append(c.seams, encloser)
			c.seed(encloser)
		}
	}
	return c, nil
}

func (c *chart) curved() bool { return len(c.seams) > 0 }

// seed bisects the box until the seam is monotone along the last axis or clear
// of each part, so that even a tiny closed seam leaves seeds within its reach.
func (c *chart) seed(seam *expr.Encloser) {
	dim := len(c.fixed)
	pending := [][]expr.Interval{c.target.domain}
	for level := 0; level < 40*dim && len(pending) > 0 && len(pending) < 4096; level++ {
		var next [][]expr.Interval
		for _, box := range pending {
			if values, _ := seam.Enclose(box); !values.Contains(0) {
				continue
			}
			if level < 3*dim || !slices.ContainsFunc(seam.Gradient(), func(slope expr.Interval) bool { return !slope.Contains(0) }) {
				parts := halves(box, func(int) bool { return true })
				next = append(next, parts[:]...)
			} else if level > 3*dim && len(c.seeds[0]) < 256 {
				for axis, x := range within(box) {
					c.seeds[axis] = append(c.seeds[axis], x)
				}
			}
		}
		pending = next
	}
}

// at returns the cuts along the axis that follows the given coordinates.
func (c *chart) at(ctx context.Context, prefix []float64) *slice {
	key := sliceKey{axis: len(prefix)}
	if c.curved() {
		copy(key.prefix[:], prefix)
	}
	found, ok := c.slices[key]
	if !ok {
		found = &slice{edges: c.fixed[len(prefix)]}
		if c.curved() {
			*found = c.cut(ctx, prefix)
			c.markTangencies(ctx, prefix, found.edges)
		}
		found.edges = separate(found.edges)
		c.slices[key] = found
	}
	return found
}

func mix(signature, label uint64) uint64 {
	return (signature^label)*0x9e3779b97f4a7c15 + signature>>29 + 1
}

// closeness is the share of the box within which two cuts of the last axis are one.
// Each axis before it inherits that blur, and so allows more.
const closeness = 1e-14

func (c *chart) resolution(axis int) float64 {
	side := c.target.domain[0]
	return closeness * max(side.Width(), side.Largest()) * math.Pow(16, float64(len(c.fixed)-1-axis))
}

func (c *chart) cut(ctx context.Context, prefix []float64) slice {
	axis := len(prefix)
	var moving []edge
	var signature uint64
	switch {
	case c.work > maxChartWork || ctx.Err() != nil:
	case axis == len(c.fixed)-1:
		moving = c.crossings(prefix)
	default:
		moving, signature = c.events(ctx, prefix)
	}
	result := slice{edges: slices.Clone(c.fixed[axis]), signature: signature}
	for _, next := range moving {
		i, _ := slices.BinarySearchFunc(result.edges, next.at, func(e edge, x float64) int { return cmp.Compare(e.at, x) })
		if i < len(result.edges) && result.edges[i].at-next.at <= c.resolution(axis) {
			result.edges[i].below, result.edges[i].above = max(result.edges[i].below, next.below), max(result.edges[i].above, next.above)
		} else if i > 0 && i < len(result.edges) && next.at-result.edges[i-1].at > c.resolution(axis) {
			next.breaks = result.edges[i-1].breaks
			result.edges = slices.Insert(result.edges, i, next)
		}
	}
	for _, e := range result.edges {
		result.signature = mix(result.signature, e.label)
	}
	if axis == len(c.fixed)-1 {
		// A seam that runs along the line shows only in its sign.
		point := append(slices.Clone(prefix), result.edges[0].at+0.4871*(result.edges[1].at-result.edges[0].at))
		for i, seam := range c.seams {
			if value, _ := seam.At(point); value.Lo > 0 {
				result.signature = mix(result.signature, uint64(i))
			}
		}
	}
	return result
}

// crossings returns the points at which a line along the last axis crosses the seams.
func (c *chart) crossings(prefix []float64) (found []edge) {
	c.work++
	power := 1
	if c.target.rooted {
		power = 2
	}
	for i, seam := range c.seams {
		line := seamLine{seam: seam, point: append(slices.Clone(prefix), 0), resolution: c.resolution(len(prefix)), budget: 1024}
		for _, x := range line.point {
			line.box = append(line.box, expr.Point(x))
		}
		side := c.target.domain[0]
		line.search(side, line.value(side.Lo), line.value(side.Hi), func(x float64, rising bool) {
			label := uint64(2*i + 2)
			if rising {
				label++
			}
			found = append(found, edge{at: x, below: power, above: power, label: label})
		})
	}
	return found
}

// events returns the coordinates at which the later cuts change their order,
// and a signature of the orders between them.
func (c *chart) events(ctx context.Context, prefix []float64) (found []edge, signature uint64) {
	axis := len(prefix)
	resolution := c.resolution(axis)
	probe := func(x float64) uint64 { return c.cut(ctx, append(prefix[:axis:axis], x)).signature }
	for i, from := range c.fixed[axis][:len(c.fixed[axis])-1] {
		scan := c.scan(axis, expr.Interval{Lo: from.at + resolution, Hi: c.fixed[axis][i+1].at - resolution})
		last, lastSignature := scan[0], probe(scan[0])
		signature = mix(signature, lastSignature)
		for _, x := range scan[1:] {
			for here := probe(x); here != lastSignature && c.work <= maxChartWork; {
				lo, hi := last, x
				for hi-lo > resolution/8 {
					if middle := lo/2 + hi/2; probe(middle) == lastSignature {
						lo = middle
					} else {
						hi = middle
					}
				}
				found = append(found, edge{at: hi, below: 1, above: 1, label: 1})
				// Events closer than the resolution are one, whatever happens between them.
				if last, lastSignature = hi+resolution, here; last < x {
					lastSignature = probe(last)
				}
				signature = mix(signature, lastSignature)
			}
			last = max(last, x)
		}
	}
	return found, signature
}

func (c *chart) scan(axis int, gap expr.Interval) []float64 {
	points := []float64{gap.Lo, gap.Hi}
	count := math.Ceil(16 * gap.Width() / c.target.domain[0].Width())
	for i := range int(count) {
		points = append(points, gap.Lo+gap.Width()*(float64(i)+0.4142)/count)
	}
	for _, x := range c.seeds[axis] {
		if gap.Contains(x) {
			points = append(points, x)
		}
	}
	slices.Sort(points)
	return slices.Compact(points)
}

// markTangencies gives the power 2 to each side of an edge from which a later
// cut moves away like a square root, as it does where a circle turns.
func (c *chart) markTangencies(ctx context.Context, prefix []float64, edges []edge) {
	axis := len(prefix)
	if axis == len(c.fixed)-1 {
		return
	}
	steep := func(from, towards float64) bool {
		var cuts [3][]edge
		for i := range cuts {
			cuts[i] = c.cut(ctx, append(prefix[:axis:axis], from+(towards-from)*1e-6*math.Pow(4, float64(i)))).edges
		}
		for i := range min(len(cuts[0]), len(cuts[1]), len(cuts[2])) {
			// Four times as far, a line has moved four times as much, and a root twice.
			first, second := math.Abs(cuts[1][i].at-cuts[0][i].at), math.Abs(cuts[2][i].at-cuts[1][i].at)
			if first > 8*c.resolution(axis) && second < 3*first {
				return true
			}
		}
		return false
	}
	for i := range len(edges) - 1 {
		from, to := &edges[i], &edges[i+1]
		if c.target.rooted || steep(from.at, to.at) {
			from.above = max(from.above, 2)
		}
		if c.target.rooted || steep(to.at, from.at) {
			to.below = max(to.below, 2)
		}
	}
}

// seamLine finds the sign changes of a seam along the last axis.
type seamLine struct {
	seam       *expr.Encloser
	point      []float64
	box        []expr.Interval
	resolution float64
	budget     int
}

// value returns the seam's value, or zero where rounding hides its sign.
func (l *seamLine) value(x float64) float64 {
	l.point[len(l.point)-1] = x
	if value, _ := l.seam.At(l.point); !value.Contains(0) {
		return value.Mid()
	}
	return 0
}

func (l *seamLine) search(part expr.Interval, atLo, atHi float64, report func(x float64, rising bool)) {
	last := len(l.box) - 1
	l.box[last] = part
	values, defined := l.seam.Enclose(l.box)
	slope := l.seam.Gradient()[last]
	monotone := defined && (slope.Lo >= 0 || slope.Hi <= 0)
	if l.budget--; values.Contains(0) && !monotone && l.budget > 0 && part.Width() > l.resolution {
		middle := part.Lo + 0.4871*part.Width() // off centre, where symmetric seams have no zero
		atMiddle := l.value(middle)
		l.search(expr.Interval{Lo: part.Lo, Hi: middle}, atLo, atMiddle, report)
		l.search(expr.Interval{Lo: middle, Hi: part.Hi}, atMiddle, atHi, report)
	} else if (atLo > 0) != (atHi > 0) {
		report(l.refine(part.Lo, part.Hi, atLo, atHi), atHi > 0)
	}
}

// refine is regula falsi with the Illinois rule.
func (l *seamLine) refine(a, b, atA, atB float64) float64 {
	for count := 0; math.Abs(b-a) > l.resolution/32 && count < 200; count++ {
		x := b - atB*(b-a)/(atB-atA)
		secant := (x-a)*(x-b) < 0 && count%8 < 7
		if !secant {
			x = a/2 + b/2
		}
		atX := l.value(x)
		switch {
		case atX == 0 && secant:
			return x
		case (atX > 0) != (atB > 0):
			a, atA = b, atB
		default:
			atA /= 2
		}
		b, atB = x, atX
	}
	return b
}
