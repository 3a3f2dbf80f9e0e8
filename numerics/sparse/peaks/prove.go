package peaks

import (
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
	"github.com/kernsweep/kernsweep/numerics/kernel"
)

// A Proof is the outcome of covering R^dim with bounds on |g|.
type Proof struct {
	// Excess bounds |g| - 1 everywhere. It is +Inf if |g| passes 1 by half the
	// tolerance or more, or if the cover was not finished.
	Excess float64
	// Starts holds a point near each place where |g| may reach 1.
	Starts []Point
	// Abandoned says that the cover would have taken too many cells.
	Abandoned bool
}

// Rounding bounds the error that the rung makes in a Taylor model of g, whose
// coefficients have the given 1-norm.
func (s *Sections[T]) Rounding(norm float64) float64 {
	low, high := s.box()
	extent := max(low.Distance(Point{}), high.Distance(Point{}))
	return math.Ldexp(norm*(4*float64(s.n)+8*extent+64), -s.f.Bits())
}

// Prove bounds |g| by 1 + tolerance on all of R^dim, or finds where it is larger.
// Far from the points the kernel's decay is enough. The rest is covered by cubes,
// each with a Taylor polynomial and a bound on its remainder, and a cube is
// halved until the bound on its polynomial decides.
func (s *Sections[T]) Prove(ctx context.Context, c []T, tolerance float64) (Proof, error) {
	if s.expander == nil {
		s.expander = newExpander(s)
	}
	p := &prover[T]{expander: s.expander, ctx: ctx, tolerance: tolerance, sizes: make([]float64, s.n)}
	p.c = c
	var points []int
	norm := 0.0
	for i := range c {
		if p.sizes[i] = math.Abs(s.f.Float64(&c[i])); p.sizes[i] > 0 {
			points, norm = append(points, i), norm+p.sizes[i]
		}
	}
	rounding := s.Rounding(norm) + 32*0x1p-53
	if !(rounding <= tolerance/8) {
		return Proof{}, arith.ErrPrecision
	}
	p.order = taylorOrder(&s.traits, s.dim, math.Log2(norm/tolerance))
	p.mayHandDown = norm*0x1p-53 < tolerance/4096
	p.cover(p.root(norm), legacy{points: points, debt: rounding})
	if p.Abandoned = p.work > maxWork; p.Abandoned || p.violations > 0 {
		p.Excess = math.Inf(1)
	}
	return p.Proof, ctx.Err()
}

// taylorOrder balances the cost of one polynomial against the number of cells, when so many bits cancel.
func taylorOrder(k *kernel.Traits, dim int, bits float64) int {
	perOrder := [...]float64{2, 2.5, 3.5}[dim-1]
	if k.Smoothness != kernel.Analytic {
		perOrder *= 1.3
	}
	return int(min(max(6, bits/perOrder), [...]float64{maxOrder, 48, 24}[dim-1]))
}

const (
	// maxWork bounds the terms that one proof handles, which is minutes of work.
	maxWork = 2e11
	// maxViolations is how many places above the level are enough to go on with.
	maxViolations = 64
)

type prover[T any] struct {
	*expander[T]
	Proof
	ctx context.Context
	// sizes holds the magnitudes of the coefficients.
	sizes     []float64
	tolerance float64
	order     int
	// mayHandDown says that the polynomials of some of the sections do not cancel by more than float64 bears.
	mayHandDown bool
	violations  int
	work        float64
}

// A cell is a box. Its radii are powers of 2, so its halves fill it exactly.
type cell struct{ centre, radii Point }

func (c cell) halve(axis int) [2]cell {
	c.radii[axis] /= 2
	lower, upper := c, c
	lower.centre[axis] -= c.radii[axis]
	upper.centre[axis] += c.radii[axis]
	return [2]cell{lower, upper}
}

// gap returns the distance from the cell to a point.
func (c cell) gap(p Point) float64 {
	square := 0.0
	for axis := range p {
		if outside := math.Abs(p[axis]-c.centre[axis]) - c.radii[axis]; outside > 0 {
			square += outside * outside
		}
	}
	return math.Sqrt(square)
}

// root returns a cube outside which the kernel's decay bounds |g| by a half.
func (p *prover[T]) root(norm float64) (root cell) {
	margin := 1.0
	for norm*decay(&p.traits, margin) > 0.5 {
		margin *= 2
	}
	low, high := p.box()
	radius := math.Exp2(math.Ceil(math.Log2(low.Distance(high)/2 + margin + 1)))
	for axis := range p.dim {
		root.centre[axis], root.radii[axis] = math.Round((low[axis]+high[axis])/2), radius
	}
	return root
}

func (p *prover[T]) stopped() bool {
	return p.violations >= maxViolations || p.work > maxWork || p.ctx.Err() != nil
}

// floor is the bound below which a cell holds no peak of interest.
func (p *prover[T]) floor() float64 { return 1 - p.tolerance }

// A legacy is what a cube hands down to its parts.
type legacy struct {
	// points are those whose sections are still to be modelled.
	points []int
	// settled, unless nil, models the sections that need no new polynomial.
	settled *polynomial
	// debt bounds what rounding and all other sections add.
	debt float64
}

// negligible is the error that each section may leave in a model for good.
func (p *prover[T]) negligible() float64 { return p.tolerance / float64(16*p.n) }

// cover bounds g on a cube.
func (p *prover[T]) cover(c cell, l legacy) {
	if c.radii[0] < 0x1p-50*c.centre.Distance(Point{}) || c.radii[0] < 0x1p-60 {
		p.work = math.Inf(1) // float64 cannot tell the halves apart
	}
	if p.stopped() {
		return
	}
	p.work += 100 * float64(10+len(l.points))
	kept, total, rooted := make([]int, 0, len(l.points)), 0.0, 0.0
	for _, i := range l.points {
		value := decay(&p.traits, c.gap(p.points[i]))
		if reach := p.sizes[i] * value; reach < p.negligible() {
			l.debt += reach
		} else {
			kept, total, rooted = append(kept, i), total+reach, rooted+p.sizes[i]*math.Sqrt(value)
		}
	}
	if l.points = kept; l.settled != nil {
		total += l.settled.bound(p.dim, math.Inf(1))
	}
	if total*(1+1e-12)+l.debt < p.floor() {
		return
	}
	defer func(used int) { p.memory.used = used }(p.memory.used)
	if p.traits.Gaussian() {
		p.coverGaussian(c, l, rooted)
		return
	}
	switch model, useful := p.model(c, &l); {
	case !useful:
		p.split(c, nil, 0, l)
	case model.slack <= p.tolerance/3:
		p.resolve(c, &model, 0)
	case !p.violated(c, &model):
		p.split(c, &model, 0, l)
	}
}

// coverGaussian raises the order of the polynomial rather than halve the cube.
// rooted sums the roots of the sections' bounds there, times their coefficients.
func (p *prover[T]) coverGaussian(c cell, l legacy, rooted float64) {
	if c.radii[0] > 0.5 {
		p.split(c, nil, 0, l)
		return
	}
	expand := func(accuracy float64) (model polynomial, possible bool) {
		radius, order := c.radii.Distance(Point{}), 2
		for ; rooted*gaussianRemainder(radius, order) > accuracy; order++ {
			if order == [...]int{maxOrder, 80, 40}[p.dim-1] {
				return model, false
			}
		}
		p.begin(order)
		p.addGaussian(l.points, c.centre, c.radii[0])
		return p.finished(len(l.points), l.debt+rooted*gaussianRemainder(radius, order), nil), true
	}
	if rough, possible := expand(0.03); possible && p.clears(&rough, p.dim) {
		return
	}
	if model, possible := expand(p.tolerance / 8); possible {
		p.resolve(c, &model, 0)
	} else {
		p.split(c, nil, 0, l)
	}
}

// model returns a Taylor model on a cube, unless its remainder is too large to
// be of use, and settles the sections that it has modelled well enough for good.
// A point near the cube, where the kernel may be rough, enters at the order of
// the kernel's smoothness only.
func (p *prover[T]) model(c cell, l *legacy) (model polynomial, useful bool) {
	radius := c.radii.Distance(Point{})
	done, far, near := p.done[:0], p.far[:0], p.near[:0]
	var doneSlack, slack float64
	for _, i := range l.points {
		r := c.centre.Distance(p.points[i])
		smooth, rough := p.sizes[i]*remainder(&p.traits, r, radius, p.order), p.sizes[i]*roughRemainder(&p.traits, r, radius)
		switch {
		case smooth < p.negligible() && p.mayHandDown:
			done, doneSlack = append(done, i), doneSlack+smooth
		case smooth <= rough:
			far, slack = append(far, i), slack+smooth
		default:
			near, slack = append(near, i), slack+rough
		}
		if !(slack < 0.7) {
			return model, false
		}
	}
	p.done, p.far, p.near = done, far, near
	if len(done) > 0 {
		p.begin(p.order)
		p.add(done, c.centre, c.radii[0], p.order)
		settled := p.finished(len(done), doneSlack, l.settled)
		l.settled, l.points = &settled, slices.Concat(far, near)
	}
	p.begin(p.order)
	p.add(far, c.centre, c.radii[0], p.order)
	p.add(near, c.centre, c.radii[0], p.traits.Smoothness)
	return p.finished(len(l.points), l.debt+slack, l.settled), true
}

// finished returns the polynomial that has been added up, plus another unless that is nil.
func (p *prover[T]) finished(points int, slack float64, other *polynomial) polynomial {
	model := p.finish(&p.memory)
	if model.slack = slack; other != nil {
		model.add(other)
	}
	model.slack += 16 * 0x1p-53 * blas.SumAbs(model.coefficients)
	p.work += float64((10 + points) * len(model.coefficients))
	return model
}

// split covers the parts of a cube, halved along each axis from the given one on,
// that its model, if it has one, does not clear.
func (p *prover[T]) split(c cell, model *polynomial, axis int, l legacy) {
	if axis == p.dim {
		if model == nil || !p.clears(model, p.dim) {
			p.cover(c, l)
		}
		return
	}
	if model != nil && model.bound(p.dim, p.floor()) < p.floor() {
		return
	}
	defer func(used int) { p.memory.used = used }(p.memory.used)
	var models, settled [2]*polynomial
	if model != nil {
		halves := model.halve(p.dim, model.slack/64, &p.memory)
		models = [2]*polynomial{&halves[0], &halves[1]}
	}
	if l.settled != nil {
		halves := l.settled.halve(p.dim, p.tolerance/4096, &p.memory)
		settled = [2]*polynomial{&halves[0], &halves[1]}
	}
	for k, half := range c.halve(axis) {
		l.settled = settled[k]
		p.split(half, models[k], axis+1, l)
	}
}

// clears reports whether a model stays below the floor, halving it at most so often.
func (p *prover[T]) clears(model *polynomial, halvings int) bool {
	if model.bound(p.dim, p.floor()) < p.floor() {
		return true
	}
	if halvings == 0 || !(model.atCentre()+2*model.slack < p.floor()) {
		return false
	}
	defer func(used int) { p.memory.used = used }(p.memory.used)
	halves := model.halve(p.dim, model.slack/16, &p.memory)
	return p.clears(&halves[0], halvings-1) && p.clears(&halves[1], halvings-1)
}

// violated reports, and records, that |g| passes the level at the centre of a cell.
func (p *prover[T]) violated(c cell, model *polynomial) bool {
	if !(model.atCentre() > 1) {
		return false
	}
	p.violations++
	p.Starts = append(p.Starts, c.centre)
	return true
}

// resolve decides a cell whose model is accurate enough, and reports whether |g|
// keeps within the tolerance there.
func (p *prover[T]) resolve(c cell, model *polynomial, depth int) bool {
	switch bound := model.bound(p.dim, p.floor()); {
	case bound < p.floor():
		return true
	case bound <= 1+p.tolerance:
		p.Excess = max(p.Excess, bound-1)
		if !slices.ContainsFunc(p.Starts[max(0, len(p.Starts)-4):], func(q Point) bool { return c.gap(q) <= 2*c.radii[0] }) {
			p.Starts = append(p.Starts, c.centre)
		}
		return true
	case p.violated(c, model):
		return false
	case depth > 50*p.dim || math.IsNaN(bound):
		p.work = math.Inf(1)
	}
	if p.work += float64(20 * len(model.coefficients)); depth%8 == 7 && p.stopped() || p.work > maxWork {
		return false
	}
	used, axis := p.memory.used, depth%p.dim
	halves, cells := model.halve(p.dim, p.tolerance/float64(16*(depth+8)), &p.memory), c.halve(axis)
	within := p.resolve(cells[0], &halves[0], depth+1) && p.resolve(cells[1], &halves[1], depth+1)
	p.memory.used = used
	return within
}
