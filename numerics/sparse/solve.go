package sparse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sync"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// Solve calls emit once for each of the problem's penalties, as soon as it can.
// It takes them from the sparsest solution on, and each starts from the last.
func Solve(ctx context.Context, p Problem, emit func(i int, s Solution)) error {
	if p.Values.Len() != p.Columns.Rows() {
		return fmt.Errorf("there are %d functionals but %d values", p.Columns.Rows(), p.Values.Len())
	}
	j := &job{
		source: p.Columns, loss: p.Loss, digits: p.Digits, listed: p.Values,
		values: func(bits int) ([]*big.Float, error) {
			return rounded(p.Values.Len(), p.Values.At, bits), nil
		},
		settled: func(o *outcome) bool {
			short := func(t Term) bool { return p.SureWeights && t.Weight.Digits() < p.Digits }
			return min(o.Objective.Digits(), o.Norm.Digits()) >= p.Digits && !slices.ContainsFunc(o.Terms, short)
		},
	}
	return j.run(ctx, p.Penalties, func(i int, o *outcome) { emit(i, o.Solution) })
}

// A job is a problem less its penalties.
type job struct {
	source source
	values func(bits int) ([]*big.Float, error)
	// listed holds the values if they are decimals.
	listed *arith.Decimals
	loss   loss.Loss
	digits int
	// fit, unless nil, asks for scores and perhaps for the function.
	fit *sample.Problem
	// settled reports whether an outcome has the digits wanted.
	settled func(*outcome) bool

	// span is that of the source and the values together.
	span func() int
	// path serves the loss, and flawless the constraint that it be zero.
	path, flawless *path
}

// An outcome is a Solution as one rung found it.
type outcome struct {
	Solution
	// doubt is the largest relative error within which a tie was called, or 0.
	doubt float64
	// redundant says that some rows of an exact fit hold only as a tie.
	redundant bool
	fit       Fitted
}

func (j *job) run(ctx context.Context, penalties []loss.Penalty, emit func(int, *outcome)) error {
	j.span = sync.OnceValue(func() int { return max(j.source.span(), spanOf(j.listed), digitsOf(j.loss.Tube())) })
	j.path, j.flawless = &path{job: j, loss: j.loss}, &path{job: j, loss: j.loss, exact: true}
	interpolation := j.flawless
	if j.loss.Kind.Classifies() || j.loss.Tube().Sign() != 0 {
		interpolation = &path{job: j, exact: true}
	}
	order := make([]int, len(penalties))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(penalties[a].Radius.Cmp(penalties[b].Radius), penalties[b].Lambda.Cmp(penalties[a].Lambda))
	})
	for _, i := range order {
		chosen := j.path
		if penalties[i].Interpolates() {
			chosen = interpolation
		}
		found, err := chosen.climb(ctx, goal{Penalty: penalties[i], mayFit: j.loss.Kind != loss.Logistic})
		if err != nil {
			return err
		}
		emit(i, found)
	}
	return nil
}

// A goal is a penalty for one rung to solve.
type goal struct {
	loss.Penalty
	// mayFit says that the loss may yet be zero within R.
	mayFit bool
}

// ladder lists the precisions of the rungs. Tolerances are float64s, whose range sets the top.
var ladder = [...]int{arith.Float64Bits, arith.DoubleBits, 192, 384, MaxBits}

// MaxBits is the highest precision that the solver uses.
const MaxBits = 768

// Why a rung gives no outcome.
var (
	errMayFit   = errors.New("the loss may be zero within R")
	errRange    = errors.New("the values, the columns and lambda or R must each be 0 or between 1e-100 and 1e100 in size; rescale them")
	errUnproven = errors.New("the dual function could not be bounded on all sites within the limit on work")
)

// rayError says that a combination of the rows vanishes on every column, as far
// as the rung tells, but not on the values.
type rayError struct{ Infeasibility }

func (*rayError) Error() string { return "the values lie outside the span of the columns" }

// A solver is a rung, whatever its numbers.
type solver interface {
	solve(ctx context.Context, g goal) (*outcome, error)
	Save() *snapshot
	Load(ctx context.Context, from *snapshot) error
}

// A path solves one penalty after another, each on the lowest rung that serves.
type path struct {
	*job
	loss  loss.Loss
	exact bool

	rungs [len(ladder)]solver
	// current marks the rungs whose own last solution is a fit start; the others start from latest.
	current [len(ladder)]bool
	latest  solver
	// failures counts the goals in a row for which each rung was too coarse.
	failures [len(ladder)]int
	// least is the exact fit, once it is known.
	least *outcome
}

// climb solves a goal on rising rungs until the outcome is settled.
func (p *path) climb(ctx context.Context, g goal) (*outcome, error) {
	best, cause := new(outcome), fmt.Errorf("more precision is needed than this solver's ceiling of %d bits", MaxBits)
	var lastRay *rayError
	for level, unproven := 0, 0; level < len(ladder) && unproven < 2; level++ {
		if p.failures[level] >= 2 && level+1 < len(ladder) {
			continue
		}
		found, err := p.attempt(ctx, level, g)
		var ray *rayError
		switch {
		case errors.Is(err, errMayFit):
			if found, err = p.fitWithin(ctx, g.Radius); found != nil || err != nil {
				return found, err
			}
			g.mayFit, level = false, level-1
		case errors.As(err, &ray):
			if verdict, err := p.infeasibility(ctx, level, ray, lastRay); verdict != nil || err != nil {
				return verdict, err
			}
			lastRay = ray
		case errors.Is(err, errRange):
			return &outcome{Shortfall: err.Error()}, nil
		case errors.Is(err, errUnproven):
			cause, unproven = err, unproven+1
		case errors.Is(err, arith.ErrPrecision):
			p.failures[level]++
		case err != nil:
			return nil, err
		default:
			if found.redundant {
				if verdict, err := p.infeasibility(ctx, level, nil, nil); verdict != nil || err != nil {
					return verdict, err
				}
			}
			if best = found; p.accepts(level, g, found) {
				return found, nil
			}
		}
		if level >= 0 && level+1 < len(ladder) {
			p.current[level+1] = false
		}
	}
	best.Shortfall = cause.Error()
	return best, nil
}

// attempt solves a goal on one rung.
func (p *path) attempt(ctx context.Context, level int, g goal) (*outcome, error) {
	defer arith.Phase(ctx, "solve", ladder[level])()
	if !p.current[level] {
		var start *snapshot
		if p.latest != nil {
			start = p.latest.Save()
		}
		if p.rungs[level] == nil {
			opened, err := rungs.At(ctx, ladder[level], p)
			if err != nil {
				return nil, err
			}
			p.rungs[level] = opened
		}
		if err := p.rungs[level].Load(ctx, start); err != nil {
			return nil, err
		}
	}
	found, err := p.rungs[level].solve(ctx, g)
	p.latest, p.current[level] = p.rungs[level], err == nil || errors.Is(err, errMayFit)
	return found, err
}

var rungs = arith.Rungs[*path, solver]{Float64: newRung[float64], Double: newRung[arith.Double], Multi: newRung[arith.Multi]}

// accepts reports whether an outcome is final. If its ties are not to be trusted,
// it takes back all that rests on them.
func (p *path) accepts(level int, g goal, found *outcome) bool {
	found.Counted = found.doubt == 0 || level > 0 && p.resolves(found.doubt, g.Lambda, g.Radius)
	enough := p.settled(found)
	if enough {
		p.failures[level] = 0
	} else {
		p.failures[level]++
	}
	if !found.Counted {
		found.Terms, found.fit = nil, Fitted{}
		if found.Norm = (arith.Estimate{}); p.exact {
			found.Norm = found.Objective
		}
	}
	return enough && found.Counted
}

// resolves reports whether a relative error is far below the last digit of every input.
func (j *job) resolves(doubt float64, more ...arith.Decimal) bool {
	span := max(j.span(), 8)
	for _, number := range more {
		span = max(span, digitsOf(number))
	}
	return math.Log10(doubt) <= float64(-span-12)
}

// infeasibility returns the outcome of an exact fit that is impossible, or nil.
// A matrix is judged in exact arithmetic. Other columns are infeasible if two
// rungs find a ray at the same rank, the second one far below the input's digits.
func (p *path) infeasibility(ctx context.Context, level int, ray, lastRay *rayError) (*outcome, error) {
	if m, exact := p.source.(*matrix); exact && !p.loss.Kind.Classifies() && p.loss.Tube().Sign() == 0 {
		rows, solvable, err := IndependentRows(ctx, m.entries, p.listed)
		rank := len(rows)
		if err != nil || solvable {
			return nil, err
		}
		return &outcome{Infeasible: &Infeasibility{Rank: rank}}, nil
	}
	if s, isKernel := p.source.(*sections); isKernel && s.independent() {
		return nil, nil
	}
	if ray == nil || lastRay == nil || ray.Rank != lastRay.Rank || level < 2 || !p.resolves(math.Exp2(-0.7*float64(ladder[level]))) {
		return nil, nil
	}
	return &outcome{Infeasible: &ray.Infeasibility}, nil
}

// fitWithin returns the weights of least norm whose loss is zero, if that norm is at most radius.
func (j *job) fitWithin(ctx context.Context, radius arith.Decimal) (*outcome, error) {
	p, bound := j.flawless, arith.OfDecimal(radius)
	// The comparison is decided, or a tie like any other.
	decided := func(o *outcome) bool {
		spare := bound.Sub(o.Norm)
		return spare.Accuracy() > 1 || j.resolves(math.Exp2(-o.Norm.Accuracy()), radius)
	}
	if p.least == nil || p.least.Counted && !decided(p.least) {
		settled := j.settled
		j.settled = func(o *outcome) bool { return settled(o) && decided(o) }
		found, err := p.climb(ctx, goal{})
		if j.settled = settled; err != nil {
			return nil, err
		}
		p.least = found
	}
	if !p.least.Counted || !decided(p.least) || bound.Sub(p.least.Norm).Upper().Sign() < 0 {
		return nil, nil
	}
	within := *p.least
	within.Objective, within.Gap, within.Unbound = arith.Exact(0), 0, true
	within.Active, within.Rank, within.Dual, within.fit.DualFunction = 0, 0, nil, nil
	return &within, nil
}
