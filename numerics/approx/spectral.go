package approx

import (
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// pending is a request that no two computations have agreed on yet.
type pending struct {
	request
	// needs is the depth and precision of its next computation.
	needs effort
	// last is the latest outcome, and checked the same with its distance from the one before.
	last, checked outcome
	// checks counts the computations that differed from the one before in level only.
	checks int
}

// maxLevel bounds the refinements of the discretisation.
const maxLevel = 7

// firstEffort expects an error of 2^-14 of the target's norm or more.
func firstEffort(p Problem, logRatio float64) effort {
	const errorBits, least = 16, 8
	depth := logRatio/math.Ln2 + p.scaleBits() + errorBits - math.Log2(p.tolerance())/2 + 4
	return effort{depth: int(max(least, min(depth, arith.MaxBits))), precision: usualPrecision, accuracy: usualAccuracy}
}

// with returns the effort that covers both.
func (e effort) with(other effort) effort {
	return effort{max(e.depth, other.depth), max(e.precision, other.precision), max(e.level, other.level), max(e.accuracy, other.accuracy)}
}

// solveSpectral computes spectra with rising effort. One computation serves all
// the requests that are left, and a request ends when two agree.
func solveSpectral(ctx context.Context, p Problem, requests []request, done report) error {
	rows, budget := admit(p, requests)
	logScale := p.scaleBits() * math.Ln2
	for level := 0; len(rows) > 0; {
		spent, goals := effort{level: level}, []goal(nil)
		for _, row := range rows {
			if spent = spent.with(row.needs); !slices.Contains(goals, row.goal) {
				goals = append(goals, row.goal)
			}
		}
		spectra, err := computeSpectra(ctx, p.Space, spent, goals)
		if err != nil {
			if !isShortfall(err) {
				return err
			}
			for _, row := range rows {
				done(row.request, row.checked, err)
			}
			return nil
		}
		refine := false
		rows = slices.DeleteFunc(rows, func(row *pending) bool {
			whole, analytic := p.Nodes == nil, row.goal.target.Analytic()
			q := question{row.logRadius, logScale, p.tolerance(), whole && analytic, whole && p.analytic() && p.Kernel.Strict && !analytic}
			o := spectra[slices.Index(goals, row.goal)].answer(q, spent)
			row.last, row.checked = o, o.checkedBy(row.last)
			more, cause := row.advance(p, spent, budget)
			if refine = refine || more && o.verdict != open; !more {
				done(row.request, row.checked, cause)
			}
			return !more
		})
		if refine {
			level++
		}
	}
	return nil
}

// admit gives each request its first effort, and returns what a further computation may cost.
// A request that is out of reach gets a cheap one, which still yields a bound.
func admit(p Problem, requests []request) ([]*pending, Cost) {
	rows, budget := make([]*pending, len(requests)), searchBudget
	var last effort
	var allowed effort
	for i, r := range requests {
		if wanted := firstEffort(p, r.logRadius-r.goal.logNorm); wanted != last {
			last, allowed = wanted, affordable(p.Space, wanted)
			if cost := spectralCost(p.Space, allowed).times(4); cost.Seconds > budget.Seconds {
				budget = Cost{cost.Seconds, max(cost.Bytes, budget.Bytes)}
			}
		}
		rows[i] = &pending{request: r, needs: allowed, checked: outcome{logBound: r.goal.logNorm + 0.01}}
	}
	return rows, budget
}

// affordable returns e, or if the whole space costs too much at that depth, a shallower effort.
func affordable(s Space, e effort) effort {
	if s.Nodes != nil || spectralCost(s, e).within(firstBudget) {
		return e
	}
	for e.depth > 8 && !spectralCost(s, e).within(searchBudget.times(0.25)) {
		e.depth = e.depth * 7 / 8
	}
	return e
}

// advance decides whether the request gets another computation, and with what
// effort. If it does not, and the outcome is in doubt, cause says why.
func (row *pending) advance(p Problem, spent effort, budget Cost) (more bool, cause error) {
	if row.checked.holds(p.tolerance()) {
		return false, nil
	}
	checked, own := !math.IsInf(row.checked.errorDoubt, 1), row.last.holds(p.tolerance())
	wanted := spent.with(row.last.wants)
	if own && checked && row.checks > 1 {
		// Rounding in float64 may be what keeps the levels apart.
		wanted.precision = max(wanted.precision, finer(usualPrecision))
	}
	if wanted != spent {
		if spectralCost(p.Space, wanted).within(budget) && spent.level < 2*maxLevel {
			row.needs = wanted
			row.needs.level = 0
			return true, nil
		}
		cause = errTooCostly
	}
	if row.last.verdict == open || !own && (checked || row.checks > 0) || row.checks >= maxLevel {
		return false, cause
	}
	row.checks++
	if spent.level++; row.checks > 1 && !spectralCost(p.Space, spent).within(budget) {
		return false, errTooCostly
	}
	row.needs.depth, row.needs.precision = min(spent.depth, row.needs.depth)+4, spent.precision
	if row.last.verdict != binds {
		row.needs.depth = spent.depth + 4
	}
	return true, nil
}
