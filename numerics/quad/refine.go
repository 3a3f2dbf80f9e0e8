package quad

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// outcome is a finished survey.
type outcome struct {
	cells         []*summary
	integral, sup arith.Estimate
	peak          []float64
}

// job is a survey to be run.
type job[T any] struct {
	goal
	layout Layout
	order  int
	// plain forbids substitutions at singular ends.
	plain bool
	eval  func(values []T, b *Block[T]) error
}

// run surveys the box. A sample that contradicts the chart of oblique seams
// leaves a seed for a better one; if none will do, the seams are left to bisection.
func run[T any](ctx context.Context, field arith.Field[T], target *Target, j job[T]) (*survey[T], outcome, error) {
	const mostCharts = 6
	var seeds [][]float64
	for attempt := 0; ; attempt++ {
		m, err := newMesh(target, j.layout, j.order, !j.plain, attempt < mostCharts && target.box.Dim <= maxChartDim)
		if err != nil {
			return nil, outcome{}, err
		}
		if seeds != nil {
			m.seeds = seeds
		}
		s := &survey[T]{grid: newGrid(field, m), goal: j.goal, eval: j.eval}
		result, err := s.refine(ctx)
		if !errors.Is(err, errChart) {
			return s, result, err
		}
		if seeds = m.seeds; m.work > maxChartWork/2 {
			attempt = mostCharts
		}
	}
}

func (s *survey[T]) refine(ctx context.Context) (result outcome, err error) {
	first, err := s.cover(ctx, s.sup)
	if err != nil {
		return result, err
	}
	planned := 0
	for _, c := range first {
		planned += c.size()
	}
	if planned > 200*maxCellPoints {
		return result, ErrTooManyPoints
	}
	if result.cells, err = s.sampleAll(ctx, first); err != nil {
		return result, err
	}
	budget := 100_000 + 40*planned
	if len(s.fixed) > 1 {
		budget = max(6_000_000, 4*planned)
	}
	for {
		wanted := map[*summary]bool{}
		s.judgeIntegral(&result, wanted)
		if checked, err := s.crossCheck(ctx, result.cells, wanted); err != nil {
			return result, err
		} else if checked {
			continue
		}
		if err := s.judgeSup(ctx, &result, wanted); err != nil {
			return result, err
		}
		if len(wanted) == 0 || s.samples > budget {
			return result, nil
		}
		var next []*summary
		for _, c := range result.cells {
			parts := []*summary{c}
			if wanted[c] && s.samples <= budget {
				if parts, err = s.divide(ctx, c); err != nil {
					return result, err
				}
			}
			next = append(next, parts...)
		}
		result.cells = next
	}
}

func (s *survey[T]) sampleAll(ctx context.Context, cells []cell) (all []*summary, err error) {
	highest := arith.Nothing
	for _, c := range cells {
		next, err := s.sample(ctx, c)
		if err != nil {
			return nil, err
		}
		// Dropping the samples of cells that cannot hold the supremum keeps memory small.
		if highest = max(highest, next.largest); s.ceiling(next) < highest-1 {
			next.findPeak = nil
		}
		all = append(all, next)
	}
	return all, nil
}

// divide bisects a cell across its least resolved axis, or marks it final.
func (s *survey[T]) divide(ctx context.Context, parent *summary) ([]*summary, error) {
	axis := slices.Index(parent.tails, slices.Max(parent.tails))
	if parent.tails[axis] < parent.tail-4 { // the doubt is about what the samples may have missed
		axis = slices.Index(parent.lengths, slices.Max(parent.lengths))
	}
	if !s.divisible(parent.sides[axis], parent.lengths[axis], parent.box[axis], s.field.Bits()-8) {
		parent.final = true
		return []*summary{parent}, nil
	}
	halves := s.bisect(parent.cell, axis, parent.box)
	cells, err := s.reveal(ctx, halves[:])
	if err != nil {
		return nil, err
	}
	parts, err := s.sampleAll(ctx, cells)
	// Rounding noise, unlike a kink, is as bad in every part as in the whole.
	stalled := !slices.ContainsFunc(parts, func(part *summary) bool { return part.tails[axis] < parent.tails[axis]-2 })
	for _, part := range parts {
		if part.stalls++; !stalled {
			part.stalls = 0
		}
		part.final = part.final || part.stalls >= 8 || part.stalls >= 4 && slices.Max(part.tails) < part.largest-12
	}
	return parts, err
}

// judgeIntegral sums the cells, and marks those whose errors stand in the way of the goal.
func (s *survey[T]) judgeIntegral(result *outcome, wanted map[*summary]bool) {
	if s.power == 0 {
		return
	}
	sum := new(big.Float).SetPrec(uint(s.bits + 64))
	mass, fixedErr, openErr := arith.Nothing, arith.Nothing, arith.Nothing
	var open []*summary
	for _, c := range result.cells {
		mass = mass.Plus(c.mass)
		if c.final {
			fixedErr = fixedErr.Plus(c.integralErr)
		} else {
			open, openErr = append(open, c), openErr.Plus(c.integralErr)
		}
	}
	for _, c := range result.cells {
		// Negligible terms are left out: big.Float would align them bit by bit, however far.
		if c.mass > mass-arith.Magnitude(s.bits+64) {
			sum.Add(sum, c.integral)
		}
	}
	result.integral = arith.NewEstimate(sum, fixedErr.Plus(openErr).Plus(mass.Times(arith.Magnitude(-s.bits-32))).Big())
	allowed := mass.Times(arith.Magnitude(s.power - 1 - s.bits))
	if fixedErr.Plus(openErr) <= allowed || openErr <= fixedErr-2 {
		return
	}
	slices.SortStableFunc(open, func(a, b *summary) int { return cmp.Compare(a.integralErr, b.integralErr) })
	kept := arith.Nothing
	for _, c := range open {
		// Lesser errors wait, since resolving the greater ones may change what is allowed.
		if kept = kept.Plus(c.integralErr); kept > max(allowed-1, fixedErr-3) && c.integralErr >= open[len(open)-1].integralErr-8 {
			wanted[c] = true
		}
	}
	wanted[open[len(open)-1]] = true
}

// pointError bounds the polynomial's error anywhere in the cell. Where the
// coefficients fall slowly, as they do beside a singular end or the tip of a cone, many of them add up.
func (c *summary) pointError() arith.Magnitude {
	margin := 4
	for _, s := range c.sides {
		if len(c.sides) > 1 {
			margin = max(margin, s.order)
		}
		if s.power > 2 && s.span.Contains(0) {
			margin = max(margin, 2*s.order)
		}
	}
	return c.tail.Times(arith.Size(float64(margin)))
}

// ceiling is a rough bound on the function in a cell.
func (s *survey[T]) ceiling(c *summary) arith.Magnitude {
	return c.largest.Times(arith.Size(float64(2 + len(c.sides)))).Plus(c.pointError())
}

// judgeSup finds the peaks of the cells that may hold the supremum, and marks
// those that are not yet resolved well enough to tell.
func (s *survey[T]) judgeSup(ctx context.Context, result *outcome, wanted map[*summary]bool) error {
	if !s.sup {
		return nil
	}
	ranked := slices.Clone(result.cells)
	slices.SortStableFunc(ranked, func(a, b *summary) int { return cmp.Compare(b.largest, a.largest) })
	floor := ranked[0].largest - 1e-9
	lower, upper := floor.Big(), floor.Big()
	var rivals []*summary
	var best *summary
	for _, c := range ranked {
		if s.ceiling(c) < floor && c != ranked[0] {
			c.findPeak = nil
			continue
		}
		if err := c.polish(ctx, floor); err != nil {
			return err
		}
		if !c.peak.Value.Known() {
			result.sup = arith.Estimate{}
			return nil
		}
		if rivals = append(rivals, c); best == nil || c.peak.Value.Value.Cmp(best.peak.Value.Value) > 0 {
			best = c
		}
		lower, upper = larger(lower, c.peak.Value.Lower()), larger(upper, c.peak.Value.Upper())
		floor = max(floor, arith.SizeOfBig(lower)-1e-9)
	}
	if result.sup = arith.Between(lower, upper); upper.Sign() == 0 {
		result.sup = arith.Exact(0)
	}
	result.peak = s.locate(ctx, best)
	enough := arith.Estimate{Value: lower}.WidenRelative(math.Ldexp(2, -s.bits)).Upper()
	for _, c := range rivals {
		// A cell that cannot be improved sets the accuracy that is worth having elsewhere.
		if c.final {
			enough = larger(enough, c.peak.Value.Upper())
		}
	}
	for _, c := range rivals {
		if !c.final && c.peak.Value.Upper().Cmp(enough) > 0 && arith.SizeOfBig(c.peak.Value.Err) > floor-arith.Magnitude(s.bits) {
			wanted[c] = true
		}
	}
	return nil
}

// polish sets the cell's peak, once. A peak that is surely below floor is given as zero.
func (c *summary) polish(ctx context.Context, floor arith.Magnitude) (err error) {
	if c.findPeak == nil {
		if !c.peak.Value.Known() && c.peak.At == nil {
			c.peak.Value = arith.Exact(0)
		}
		return nil
	}
	margin := c.pointError()
	c.peak, err = c.findPeak(ctx, floor.Times(arith.Size(max(0, 1-margin.Over(floor).Float64()))))
	switch c.findPeak = nil; {
	case c.sharp:
	case c.peak.At != nil:
		c.peak.Value = c.peak.Value.Widen(margin.Big())
	case margin > floor-1:
		c.peak.Value = arith.NewEstimate(c.largest.Big(), margin.Big())
	}
	return err
}

func larger(a, b *big.Float) *big.Float {
	if a.Cmp(b) < 0 {
		return b
	}
	return a
}

// locate returns the coordinates of a cell's peak.
func (s *survey[T]) locate(ctx context.Context, c *summary) (point []float64) {
	for axis, side := range c.sides {
		share := 0.5
		if c.peak.At != nil {
			share = c.peak.At[axis]
		}
		if s.curved() && axis+1 < len(c.sides) { // on an event itself the later cuts are ambiguous
			share = min(max(share, 1e-4), 1-1e-4)
		}
		edges, err := s.edgesOf(ctx, c.cell, point)
		if err != nil {
			point = append(point, c.box[axis].Mid())
			continue
		}
		point = append(point, side.coordinate(edges, side.span.Lo+share*side.span.Width()))
	}
	return point
}
