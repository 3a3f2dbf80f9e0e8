package approx

import (
	"context"
	"errors"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// Minimiser is the function g that answers a Query.
type Minimiser struct {
	Result
	// Expansion is g, unless it is an integral of sections, as it is in the whole space of a rough kernel.
	Expansion *kernel.Expansion
	// Substitute says that the error is too small to trace, so that g is a function of smaller norm on the way there.
	Substitute bool

	space    Space
	target   *quad.Target
	residual func(fraction *big.Rat) *big.Float
}

// ErrNoMinimiser says that a query's function could not be found within the limits of work and precision.
var ErrNoMinimiser = errors.New("the best approximation is out of reach, as the row's note says")

// Minimise is Solve for one query, with the function that attains the error.
func Minimise(ctx context.Context, p Problem, query Query) (*Minimiser, error) {
	m := &Minimiser{space: p.Space, target: query.Target}
	requests, err := newRequests(ctx, p, []Query{query}, func(_ int, result Result) { m.Result = result })
	if err != nil {
		return nil, err
	}
	if len(requests) == 0 {
		if m.Expansion = (&kernel.Expansion{Kernel: p.Kernel.Spec}); m.Zero == "" {
			return nil, ErrNoMinimiser
		}
		return m, nil
	}
	var l2 outcome
	if p.Metric == Sup {
		err = solveSup(ctx, p, requests, func(_ request, u uniform) { m.Result, m.Expansion, l2 = u.Result, u.minimiser, u.l2 })
	} else {
		err = solveL2(ctx, p, requests, func(_ request, o outcome, cause error) { m.Result, l2 = o.result(p.tolerance(), cause), o })
	}
	if err != nil || m.Expansion != nil {
		return m, err
	}
	if l2.logDamping == 0 {
		return nil, ErrNoMinimiser
	}
	if err = m.trace(ctx, p, requests[0].goal, l2); isShortfall(err) {
		err = errors.Join(ErrNoMinimiser, err)
	}
	return m, err
}

// trace finds the minimiser in L2 from its damping.
func (m *Minimiser) trace(ctx context.Context, p Problem, g goal, o outcome) error {
	logScale, logDamping := p.scaleBits()*math.Ln2, o.logDamping
	if m.Substitute = o.verdict != binds && o.verdict != slack; m.Substitute {
		logDamping = max(logDamping, logScale-40*math.Ln2)
		o.logError = logDamping - logScale + g.logNorm
	}
	if p.markovian() {
		c := newMarkovSolver(p, g).curves[2]
		_, err := c.at(ctx, logDamping)
		m.residual = func(fraction *big.Rat) *big.Float { return c.current.residual(fraction, logDamping) }
		return err
	}
	depth := int(max(0, logScale-logDamping)/math.Ln2) + 24
	e := effort{depth: depth, precision: int((g.logNorm-o.logError)/math.Ln2) + usualPrecision, level: 1, accuracy: usualAccuracy}
	bits := wholeBits(p.Space, e)
	if p.Nodes != nil {
		gram, err := gramBits(ctx, p.Space, e)
		if err != nil {
			return err
		}
		bits = gram
	}
	expansion, err := tikhonovRungs.At(ctx, max(bits, 2*depth)+32, tikhonovJob{p.Space, e, g, logDamping})
	m.Expansion = &expansion
	return err
}

type tikhonovJob struct {
	space      Space
	effort     effort
	goal       goal
	logDamping float64
}

var tikhonovRungs = arith.Rungs[tikhonovJob, kernel.Expansion]{Multi: tikhonov[arith.Multi]}

// tikhonov minimises |f - g|² + ν²|g|²_K by the normal equations of a frame.
func tikhonov[T any](ctx context.Context, f arith.Field[T], j tikhonovJob) (none kernel.Expansion, err error) {
	var newton *newtonBasis[T]
	if j.space.Nodes != nil {
		if newton, err = newNewtonBasis(ctx, f, j.space, j.effort); err != nil {
			return none, err
		}
	}
	fr, rule, err := pointFrame(ctx, f, j.space, j.effort, newton, j.goal)
	if err != nil {
		return none, err
	}
	b := fr.blocks[0]
	columns := b.matrix.Transpose(f)
	normal, err := linalg.Gram(ctx, f, columns)
	if err != nil {
		return none, err
	}
	penalty, weights := f.New(), f.Vector(columns.Rows)
	f.SetBig(penalty, exponential(2*j.logDamping))
	for i := range weights {
		f.Add(normal.At(i, i), normal.At(i, i), penalty)
	}
	cholesky, err := linalg.NewCholesky(ctx, f, normal)
	if err != nil {
		return none, err
	}
	linalg.MulVector(f, weights, columns, rule.loads)
	if cholesky.Solve(f, weights); newton != nil {
		newton.cholesky.SolveUpper(f, weights)
		return kernel.NewExpansion(f, j.space.Kernel, newton.centres, weights)
	}
	// The pivots' rows are the Cholesky factor of their Gram matrix, each scaled by the root of its weight.
	factor := f.New()
	for k := len(weights) - 1; k >= 0; k-- {
		row := b.matrix.Row(b.pivots[k])
		f.Quo(&weights[k], &weights[k], &row[k])
		f.Neg(factor, &weights[k])
		f.AddScaled(weights[:k], factor, row[:k])
		f.Sqrt(factor, &rule.weights[b.pivots[k]])
		f.Mul(&weights[k], &weights[k], factor)
	}
	return kernel.NewExpansion(f, j.space.Kernel, pick(f, rule.points, j.space.Kernel.Dim, b.pivots), weights)
}

// Sample returns the target f and the residual f - g at points, each given as fractions of the domain.
func (m *Minimiser) Sample(ctx context.Context, fractions [][]*big.Rat) (values, residuals []*big.Float, err error) {
	f := arith.Multiprecision(m.bits())
	var g *kernel.Function[arith.Multi]
	if m.Expansion != nil {
		if g, err = kernel.Bind(f, *m.Expansion); err != nil {
			return nil, nil, err
		}
	}
	sampler, dim := quad.NewSampler(f, m.target), m.space.Kernel.Dim
	point, x, value, approximation := make([]*big.Rat, dim), f.Vector(dim), f.New(), f.New()
	for _, fraction := range fractions {
		for axis := range point {
			point[axis] = m.space.Domain.At(fraction[axis])
			f.SetRat(&x[axis], point[axis])
		}
		if err := errors.Join(ctx.Err(), sampler.Exact(value, point)); err != nil {
			return nil, nil, err
		}
		if values = append(values, f.Big(value)); g == nil {
			residuals = append(residuals, m.residual(fraction[0]))
			continue
		}
		g.At(approximation, nil, x)
		f.Sub(value, value, approximation)
		residuals = append(residuals, f.Big(value))
	}
	return values, residuals, nil
}

// bits is the precision at which the expansion's weights were stored.
func (m *Minimiser) bits() int {
	bits := arith.WideBits
	for i := 0; m.Expansion != nil && i < len(m.Expansion.Weights); i++ {
		significand, _ := m.Expansion.Weights[i].Parts()
		bits = max(bits, significand.BitLen())
	}
	return bits
}
