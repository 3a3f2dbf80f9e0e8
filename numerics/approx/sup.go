package approx

import (
	"context"
	"errors"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// uniform is the answer in the supremum norm, with the function that attains it.
type uniform struct {
	Result
	// l2 is the outcome in L2, which is the answer if the error there is 0 or too small to find.
	l2        outcome
	minimiser *kernel.Expansion
}

const (
	mostContacts = 600
	// supSeconds bounds the estimated work of the exchange for one row.
	supSeconds = 40
)

var errGap = errors.New("the duality gap did not close within the limit of work for one row")

// supCost estimates a whole exchange, and roundCost one search for peaks with its changes of contacts.
func supCost(contacts float64, dim, bits int) Cost { return roundCost(contacts, dim, bits).times(14) }

func roundCost(contacts float64, dim, bits int) Cost {
	visits := math.Pow(gridSide(contacts, dim), float64(dim)) + 20*float64(dim*dim)*contacts
	return work(visits*(contacts*kernelOperations+300)+4*contacts*contacts*contacts, contacts*contacts+4*visits, bits)
}

func gridSide(contacts float64, dim int) float64 {
	return math.Ceil(3*math.Pow(contacts, 1/float64(dim)) + math.Pow(48, 1/math.Sqrt(float64(dim))))
}

// solveSup starts from the answers in L2, which tell the zeros, and bound the other errors from below.
func solveSup(ctx context.Context, p Problem, requests []request, done func(request, uniform)) error {
	outcomes, causes := map[int]outcome{}, map[int]error{}
	err := solveL2(ctx, p, requests, func(r request, o outcome, cause error) { outcomes[r.index], causes[r.index] = o, cause })
	if err != nil {
		return err
	}
	// An answer that the radius does not bind holds for all larger radii.
	free := map[goal]uniform{}
	for _, r := range requests {
		u, known := free[r.goal]
		if o := outcomes[r.index]; o.isZero() || o.verdict == borderline {
			u = uniform{Result: o.result(p.tolerance(), causes[r.index]), l2: o}
			u.Bound = nil
		} else if !known {
			if u, err = minimax(ctx, p, r, o); err != nil {
				return err
			}
			if u.Shortfall == nil && arith.BigLog2(u.Norm.Upper())*math.Ln2 < r.logRadius-1e-6 {
				free[r.goal] = u
			}
		}
		done(r, u)
	}
	return nil
}

// supJob is one run of the exchange method.
type supJob struct {
	Problem
	target *quad.Target
	radius *big.Float
	// logLeast is below the error, if trusted, and otherwise a guess of that.
	logLeast float64
	trusted  bool
	// gapBits is the relative duality gap to reach.
	gapBits int
	effort  effort
	// starts are the coordinates of an earlier run's contacts.
	starts []float64
}

// supRun is what one run found.
type supRun struct {
	lower, upper, norm *big.Float
	// normDoubt is relative to the radius, which binds if it is small.
	normDoubt float64
	closed    bool
	contacts  []float64
	minimiser kernel.Expansion
}

var supRungs = arith.Rungs[supJob, supRun]{Multi: exchangeOn[arith.Multi]}

// minimax solves one request, given its outcome in L2.
func minimax(ctx context.Context, p Problem, r request, l2 outcome) (uniform, error) {
	logRoot := float64(p.Kernel.Dim) * p.lengthBits() * math.Ln2 / 2
	j := supJob{Problem: p, target: r.goal.target, radius: exponential(r.logRadius), gapBits: arith.DigitBits(p.Digits) + 12}
	if j.trusted = l2.verdict != open && l2.errorDoubt < 0.1; j.trusted {
		j.logLeast = l2.logError - logRoot - 0.2
	} else {
		j.logLeast = min(l2.logBound, r.goal.logNorm-8) - logRoot - 8
	}
	// A radius that is far from binding only costs precision.
	const roomy = 20 * math.Ln2
	if l2.verdict == slack && l2.logNorm+roomy < r.logRadius {
		smaller := j
		smaller.radius = exponential(l2.logNorm + roomy)
		if u, binds, err := smaller.settle(ctx); err != nil || !binds {
			return u, err
		}
	}
	u, _, err := j.settle(ctx)
	return u, err
}

// settle runs the exchange until the radius is shown to bind, or two runs with different gaps agree on the norm.
func (j supJob) settle(ctx context.Context) (u uniform, binds bool, err error) {
	const runs = 3
	var last supRun
	for range runs {
		run, err := j.run(ctx)
		if isShortfall(err) {
			u.Shortfall = err
			return u, false, nil
		} else if err != nil {
			return u, false, err
		}
		u = uniform{Error: arith.Between(run.lower, run.upper), minimiser: &run.minimiser}
		if binds = run.normDoubt < 0.5; binds {
			u.Norm = arith.Estimate{Value: j.radius}.WidenRelative(run.normDoubt + rounding(arith.BigLog2(j.radius)))
		} else if last.norm != nil {
			difference := new(big.Float).Sub(run.norm, last.norm)
			u.Norm = arith.NewEstimate(run.norm, difference.Mul(difference, big.NewFloat(3))).WidenRelative(1e-15)
		}
		if min(u.Error.Digits(), u.Norm.Digits()) >= j.Digits {
			return u, binds, nil
		}
		if u.Shortfall, u.Bound = errGap, run.upper; !run.closed {
			break
		}
		last, j.starts, j.gapBits = run, run.contacts, j.gapBits+24
	}
	return u, binds, nil
}

// ridgeBits is how far the ridge lies below the kernel's peak: it moves no value by more than a small share of the gap.
func (j supJob) ridgeBits() float64 {
	reach := arith.BigLog2(j.radius) + j.peakBits()/2 - j.logLeast/math.Ln2
	return 2 * (max(reach, 0) + float64(j.gapBits+6))
}

func (j supJob) run(ctx context.Context) (supRun, error) {
	reach := arith.BigLog2(j.radius) + j.peakBits()/2 - j.logLeast/math.Ln2
	bits := int(j.ridgeBits()+max(0, -2*reach)) + j.lostBits() + j.offsetBits() + 48
	if j.Nodes != nil {
		j.effort = effort{depth: int(j.ridgeBits() / 2), precision: j.gapBits + 8}
		gram, err := gramBits(ctx, j.Space, j.effort)
		if err != nil {
			return supRun{}, err
		}
		bits = max(bits, gram+j.gapBits)
	} else if j.hasJump() {
		// The least norm may lie far below R, and comes from a sum as large as R².
		bits += int(2 * max(0, reach))
	}
	return supRungs.At(ctx, bits, j)
}

func (j supJob) hasJump() bool {
	for axis := range j.Kernel.Dim {
		for _, singular := range j.target.Singularities(axis) {
			if singular.Jump || singular.Isolated {
				return true
			}
		}
	}
	return j.target.Oblique()
}

func exchangeOn[T any](ctx context.Context, f arith.Field[T], j supJob) (run supRun, err error) {
	defer arith.Phase(ctx, "exchange", f.Bits())()
	x := &exchange[T]{f: f, evaluator: kernel.On(f, j.Kernel), radius: f.New(), ridge: f.New(), least: f.New(), level: f.New()}
	f.SetBig(x.radius, j.radius)
	f.SetBig(x.ridge, arith.Magnitude(j.peakBits()-j.ridgeBits()).Big())
	if j.trusted {
		f.SetBig(x.least, exponential(j.logLeast))
		f.Set(x.level, x.least)
	}
	if j.Nodes != nil {
		if x.newton, err = newNewtonBasis(ctx, f, j.Space, j.effort); err != nil {
			return run, err
		}
	}
	p, err := newFinder(ctx, x, j.Space, j.target)
	if err != nil {
		return run, err
	}
	var peaks []peak[T]
	for i := 0; i < len(j.starts); i += j.Kernel.Dim {
		peaks = append(peaks, p.visit(arith.Convert(f, arith.Float64, j.starts[i:i+j.Kernel.Dim])))
	}
	const mostRounds = 300
	for round, seconds := 0, 0.0; ; round++ {
		if err := p.admit(ctx, peaks, j.gapBits); err != nil {
			return run, err
		}
		contacts := float64(len(x.contacts))
		if peaks, err = p.find(ctx, int(gridSide(contacts, j.Kernel.Dim)), j.gapBits*3/10+2); err != nil {
			return run, err
		}
		seconds += roundCost(contacts, j.Kernel.Dim, f.Bits()).Seconds
		spent := round == mostRounds || contacts >= mostContacts || seconds > supSeconds
		if run.closed = len(peaks) == 0 || !p.exceeds(peaks[0].residual, j.gapBits); !run.closed && !spent {
			continue
		}
		missed, err := p.certify(ctx, j, peaks, &run)
		if err != nil || missed == nil || spent {
			return run, err
		}
		p.strays = append(p.strays, missed...)
		seconds += supSeconds / 8
	}
}

// exceeds reports whether a residual lies above the level by more than the gap allows.
func (p *finder[T]) exceeds(residual *T, gapBits int) bool {
	excess := p.f.New()
	p.f.Abs(excess, residual)
	p.f.Sub(excess, excess, p.level)
	return p.f.Sign(excess) > 0 && arith.Log2(p.f, excess) > arith.Log2(p.f, p.level)-float64(gapBits)
}

// admit makes a contact of each peak that still exceeds the level when its turn comes.
func (p *finder[T]) admit(ctx context.Context, peaks []peak[T], gapBits int) error {
	for _, found := range peaks {
		if err := ctx.Err(); err != nil {
			return err
		}
		if p.residual(found.residual, found.site); p.exceeds(found.residual, gapBits+2) && len(p.contacts) < mostContacts {
			if err := p.add(found.site, p.f.Sign(found.residual)); err != nil {
				return err
			}
		}
	}
	return nil
}

// certify fills in the run's bounds. The upper one comes from a search of the
// whole domain that owes nothing to the grid, and returns a peak that the grid missed.
func (p *finder[T]) certify(ctx context.Context, j supJob, peaks []peak[T], run *supRun) (missed []float64, err error) {
	f, dim := p.f, j.Kernel.Dim
	if len(p.contacts) == 0 || len(peaks) == 0 {
		return nil, errDisagree
	}
	norm, lower, mass := p.certificate()
	run.norm, run.lower, run.upper = f.Big(norm), f.Big(lower), f.Big(peaks[0].residual)
	run.upper.Abs(run.upper)
	run.contacts = nil
	for _, c := range p.contacts {
		run.contacts = append(run.contacts, arith.Convert(arith.Float64, f, c.x)...)
	}
	if run.minimiser, err = kernel.NewExpansion(f, j.Kernel, p.centres, p.expansion); err != nil {
		return nil, err
	}
	point := f.Vector(dim)
	norms, err := quad.Norms(ctx, f, j.target, quad.Residual[T]{
		Layout: p.layout(), Digits: j.Digits + 2, Sup: true,
		Eval: func(values []T, b *quad.Block[T]) error {
			for i := range values {
				b.Point(f, point, i)
				p.residual(&values[i], site[T]{point, &b.Target[i]})
			}
			return ctx.Err()
		},
	})
	if err != nil || !norms.Sup.Known() {
		return nil, errors.Join(err, errDisagree)
	}
	if norms.Sup.Lower().Cmp(arith.Estimate{Value: run.upper}.WidenRelative(j.tolerance()/100).Upper()) > 0 {
		missed = norms.Peak
	}
	// The grid's own peak is the more precise, unless the search doubts it.
	if missed != nil || norms.Sup.Digits() < j.Digits+1 {
		run.upper, run.closed = arith.Estimate{Value: run.upper}.Max(norms.Sup).Upper(), false
	}
	// A function of smaller norm has a lower bound that is higher by the rate times the difference.
	f.Mul(norm, norm, p.radius)
	f.Quo(norm, norm, mass)
	gap := new(big.Float).Sub(run.upper, run.lower)
	run.normDoubt = math.Exp2(max(arith.BigLog2(gap), arith.BigLog2(run.upper)-float64(j.gapBits+4)) - arith.Log2(f, norm))
	if arith.BigLog2(run.norm) < arith.BigLog2(j.radius)-1e-6 {
		run.normDoubt = math.Inf(1)
	}
	return missed, nil
}

// layout describes g to a search for its supremum.
func (p *finder[T]) layout() quad.Layout {
	s, dim := p.space, len(p.pieces)
	layout := quad.Layout{Waves: int(math.Pow(float64(len(p.contacts)), 1/float64(dim))), Layer: s.Kernel.Sigma.Float64()}
	if s.Kernel.Form != kernel.Radial || s.analytic() && s.widthBits() > -5 {
		layout.Layer = 0
		return layout
	}
	if dim > 1 {
		centres := arith.Convert(arith.Float64, p.f, p.centres)
		for ; len(centres) > 0; centres = centres[dim:] {
			layout.Cones = append(layout.Cones, centres[:dim])
		}
		return layout
	}
	var breaks []*big.Rat
	for i := range p.centres {
		centre := exact(p.f, &p.centres[i])
		if breaks = append(breaks, centre); s.Kernel.Compact {
			breaks = append(breaks, new(big.Rat).Sub(centre, s.Kernel.Sigma.Rat()), new(big.Rat).Add(centre, s.Kernel.Sigma.Rat()))
		}
	}
	layout.Breaks, layout.Waves = [][]*big.Rat{breaks}, 0
	return layout
}
