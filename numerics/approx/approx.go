package approx

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// Metric is the norm in which the error is measured.
type Metric int

// The metrics.
const (
	// L2 is the root of the integral of the square over the domain.
	L2 Metric = iota
	// Sup is the supremum over the domain.
	Sup
)

// Problem is what the queries of one call have in common.
type Problem struct {
	Space
	Metric Metric
	// Digits is how many significant digits are wanted, at most 10.
	Digits int
}

func (p Problem) tolerance() float64 { return 0.4 * math.Pow(10, -float64(max(p.Digits, 3))) }

// Query is a target on the problem's domain, and the radius R > 0 of the ball.
type Query struct {
	Target *quad.Target
	Radius arith.Decimal
}

// Result is the answer to a Query. Either estimate may be unknown, or have fewer digits than were asked for.
type Result struct {
	// Error is the least error, and Norm the least |g|_K among the functions that attain it.
	Error, Norm arith.Estimate
	// Zero gives the reason if Error is 0.
	Zero Zero
	// Shortfall is the reason if digits are missing. Bound, unless nil, is then an upper bound on the error.
	Shortfall error
	Bound     *big.Float
}

// Zero is a reason to report an error of 0.
type Zero string

// The reasons.
const (
	ZeroTarget  Zero = "the target is 0"
	ZeroSettled Zero = "the norm settles below R as the penalty vanishes"
	ZeroTiny    Zero = "it is below 1e-300 of the target's norm"
)

// Reasons for missing digits, beside arith.ErrCeiling.
var (
	errTooCostly  = errors.New("more digits would take more work than the limit for one row")
	errBorderline = errors.New("the target's own norm is so near R that rounding hides the error")
	errUnsettled  = errors.New("the norm has not settled where the error passes 1e-300 of the target's")
	errDisagree   = errors.New("finer discretisations still differ")
)

// isShortfall tells a limit of the method from a failure.
func isShortfall(err error) bool {
	return errors.Is(err, errTooCostly) || errors.Is(err, errDisagree) || errors.Is(err, arith.ErrCeiling) || errors.Is(err, arith.ErrPrecision) ||
		errors.Is(err, quad.ErrTooManyPoints)
}

// goal is a target with its L2 norm.
type goal struct {
	target  *quad.Target
	logNorm float64
}

// request is a query on its way.
type request struct {
	index     int
	goal      goal
	logRadius float64
}

// Solve answers the queries, and calls emit once for each, as soon as it is known.
// Queries with the same Target pointer share more work than others.
func Solve(ctx context.Context, p Problem, queries []Query, emit func(i int, result Result)) error {
	requests, err := newRequests(ctx, p, queries, emit)
	if err != nil || len(requests) == 0 {
		return err
	}
	if p.Metric == Sup {
		return solveSup(ctx, p, requests, func(r request, u uniform) { emit(r.index, u.Result) })
	}
	return solveL2(ctx, p, requests, func(r request, o outcome, cause error) { emit(r.index, o.result(p.tolerance(), cause)) })
}

// newRequests answers the queries whose target is 0, and returns the others by rising radius.
func newRequests(ctx context.Context, p Problem, queries []Query, emit func(int, Result)) ([]request, error) {
	var requests []request
	norms := map[*quad.Target]float64{}
	for i, query := range queries {
		logNorm, known := norms[query.Target]
		if !known {
			var err error
			if logNorm, err = measure(ctx, p.Space, query.Target); isShortfall(err) {
				emit(i, Result{Shortfall: err})
				continue
			} else if err != nil {
				return nil, err
			}
			norms[query.Target] = logNorm
		}
		if logNorm == logZero {
			emit(i, Result{Error: arith.Exact(0), Norm: arith.Exact(0), Zero: ZeroTarget})
			continue
		}
		requests = append(requests, request{i, goal{query.Target, logNorm}, query.Radius.Log10() * math.Ln10})
	}
	slices.SortStableFunc(requests, func(a, b request) int { return cmp.Compare(a.logRadius, b.logRadius) })
	return requests, nil
}

// report receives a request's outcome, with the reason if the search ended early.
type report func(r request, o outcome, cause error)

func solveL2(ctx context.Context, p Problem, requests []request, done report) error {
	if !p.markovian() {
		return solveSpectral(ctx, p, requests, done)
	}
	solvers := map[goal]*markovSolver{}
	for _, r := range requests {
		if solvers[r.goal] == nil {
			solvers[r.goal] = newMarkovSolver(p, r.goal)
		}
		o, _, err := solvers[r.goal].answer(ctx, r.logRadius)
		if err != nil && !isShortfall(err) {
			return err
		}
		done(r, o, err)
	}
	return nil
}

// result turns the outcome into estimates. cause is why its search ended early, if it did.
func (o outcome) result(tolerance float64, cause error) Result {
	var r Result
	if o.verdict != open {
		r.Norm = estimate(o.logNorm, o.normDoubt)
	}
	switch {
	case o.verdict == borderline:
		cause = errBorderline
	case o.isZero() && o.errorDoubt == 0:
		r.Error, r.Zero = arith.Exact(0), ZeroTiny
		if o.verdict == settled {
			r.Zero = ZeroSettled
		}
		cause = errUnsettled
	case o.verdict != open:
		r.Error = estimate(o.logError, o.errorDoubt)
	}
	if !o.holds(tolerance) || o.verdict == borderline {
		r.Shortfall, r.Bound = cmp.Or(cause, errDisagree), exponential(o.logBound)
	}
	return r
}

func estimate(logValue, doubt float64) arith.Estimate {
	if math.IsInf(logValue, 0) || !(doubt < 1) {
		return arith.Estimate{}
	}
	return arith.Estimate{Value: exponential(logValue)}.WidenRelative(doubt)
}

// exponential is exp at any magnitude.
func exponential(x float64) *big.Float {
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return new(big.Float).SetInf(false)
	}
	exponent := math.Floor(x / math.Ln2)
	return new(big.Float).SetMantExp(big.NewFloat(math.Exp(math.FMA(-exponent, math.Ln2, x))), int(exponent))
}
