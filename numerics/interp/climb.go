package interp

import (
	"context"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// soloBumps is the number of bumps on a uniform line that are climbed one by
// one. Any further rivals are the all but equal bumps of the inner cells, and
// one search of their upper envelope serves them all.
const soloBumps = 6

// climb returns the supremum of a measure whose cells have been sampled.
func (l *line[T]) climb(ctx context.Context, measure int) (arith.Estimate, error) {
	f, at := l.field, l.newSweep(l.field)
	highest := l.highest(measure, l.cells)
	if !f.Finite(highest) || f.Sign(highest) <= 0 {
		return arith.Estimate{}, arith.ErrPrecision
	}
	sampled := arith.Estimate{Value: f.Big(highest)}
	best, gained, tolerance := sampled, 0.0, math.Exp2(-l.accuracy()-1)
	bumps := l.bumps(measure, highest)
	for i := 0; i < len(bumps); i++ {
		// The highest sample is always tested, even where the samples look convex.
		if hope := bumps[i].hope; hope <= gained+tolerance && (i > 0 || hope < 0) {
			break
		}
		if l.uniform && i >= soloBumps {
			bumps = merge(bumps, i, gained+tolerance)
		}
		b := bumps[i]
		peak, err := quad.Maximize(ctx, f, func(z, fraction *T) {
			at(b.first, b.last, fraction, func(cell int, values []T) {
				if cell == b.last || f.Cmp(&values[measure], z) > 0 {
					f.Set(z, &values[measure])
				}
			})
		}, b.lo, b.hi, l.searchDigits())
		if err != nil {
			return arith.Estimate{}, err
		}
		best = best.Max(peak.Value)
		gained = best.Sub(sampled).Quo(sampled).Float64()
	}
	return best.WidenRelative(tolerance), nil
}

// merge extends bump i over the later ones with the same bracket, and drops those.
func merge[T any](bumps []bump[T], i int, threshold float64) []bump[T] {
	joint, kept := &bumps[i], bumps[:i+1]
	for _, b := range bumps[i+1:] {
		switch {
		case b.hope <= threshold:
		case b.lo == joint.lo && b.hi == joint.hi:
			joint.first, joint.last = min(joint.first, b.first), max(joint.last, b.last)
		default:
			kept = append(kept, b)
		}
	}
	return kept
}
