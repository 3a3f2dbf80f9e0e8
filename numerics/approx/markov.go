package approx

import (
	"context"
	"errors"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// The whole space of a kernel of finite smoothness has singular values that fall
// only like a power, so no spectrum reaches a large R. Its minimiser has
// boundary layers, which narrow as R grows, and on a fixed mesh the norm would
// settle and show a false error of 0. So the mesh here follows the damping.

// system is a galerkin on any rung.
type system interface {
	at(ctx context.Context, logDamping float64) (point, error)
	residual(fraction *big.Rat, logDamping float64) *big.Float
}

var assemblies = arith.Rungs[assembly, system]{Double: assemble[arith.Double], Multi: assemble[arith.Multi]}

// markovian reports whether the space is the whole one of a Matérn or a piecewise polynomial kernel in dim 1.
func (s Space) markovian() bool {
	return s.Nodes == nil && s.Kernel.Dim == 1 && (s.Kernel.MaternOrder > 0 || s.Kernel.Polynomial != nil)
}

// curve finds the points of one target's curve, each on a mesh that suits its damping.
type curve struct {
	space     Space
	target    *quad.Target
	logTarget float64
	digits    int
	effort    effort

	// current was built for layers of width 2^layerBits.
	current   system
	layerBits int
	// spareBits are added to the predicted precision, once that has proved too low.
	spareBits int
	// last is the point found last, and limit the outcome for all radii beyond the end of the curve.
	last  *point
	limit *outcome
}

// layerWidth returns log2 of the width at which the kernel's transform, C/ξ^2m, meets the penalty.
func layerWidth(s Space, logDamping float64) float64 {
	p, twiceOrder := profileOf(s.Kernel), s.Kernel.Smoothness+2
	jump, _ := p.derivative(twiceOrder - 1).Float64()
	constant := 2 * math.Abs(jump) * math.Pow(float64(max(1, p.rateSquare)), float64(twiceOrder-1)/2)
	return min(-2, (penaltyBits(s, logDamping)-math.Log2(constant))/float64(twiceOrder))
}

// penaltyBits is log2 ν² in units of σ.
func penaltyBits(s Space, logDamping float64) float64 {
	return 2*logDamping/math.Ln2 - s.widthBits() - s.lengthBits()
}

func (c *curve) order() int { return max(c.digits, 6) + 2 + 2*c.effort.level }

// bits returns the working precision: the condition number, the cancellation in
// left·rightᵀ, and what it takes to place the smallest panel.
func (c *curve) bits(logDamping float64) int {
	s := c.space
	lengthBits, smallest := -s.widthBits(), -layerWidth(s, logDamping)
	condition := math.Abs(min(lengthBits, 2)-penaltyBits(s, logDamping)) + 2*float64(s.Kernel.Smoothness+2)
	if !s.Kernel.Compact {
		condition += float64(s.Kernel.Smoothness) * max(0, lengthBits+1)
	}
	if hasRoots(c.target) {
		smallest += float64(sublayers(c.effort)) * math.Log2(layerRatio)
	}
	bits := max(condition, smallest+max(0, lengthBits)) + float64(c.effort.accuracy+4*c.effort.level+s.offsetBits()+c.spareBits)
	return s.rung(int(bits), c.logTarget/math.Ln2, 4*math.Exp2(lengthBits))
}

// cost estimates one solve.
func (c *curve) cost(logDamping float64) Cost {
	layers := 4.0
	if hasRoots(c.target) {
		layers = float64(sublayers(c.effort)) - layerWidth(c.space, logDamping)/math.Log2(layerRatio)
	}
	return markovCost(c.space, c.order(), len(c.target.Singularities(0)), layers, logDamping)
}

func markovCost(s Space, order, singularities int, layers, logDamping float64) Cost {
	length, folds := math.Exp2(-s.widthBits()), 1.0
	if s.Kernel.Compact {
		length, folds = min(1, length), math.Ceil(length)
	}
	cells := 16 + 2*layers*float64(singularities) + length/longestPanel(s)
	n, states := float64(order)*folds, float64(len(profileOf(s.Kernel).polynomial))*(folds+1)
	bits := int(min(math.Abs(penaltyBits(s, logDamping)), arith.MaxBits)) + 60
	return work(cells*(n*n*(n/6+states/2+40)+n*states*states/2+3000), 2*cells*n*(n+states), bits).plus(Cost{Seconds: 5e-5 * cells})
}

func (c *curve) at(ctx context.Context, logDamping float64) (point, error) {
	const mostSpareBits = 512
	p, err := c.solve(ctx, logDamping)
	for errors.Is(err, arith.ErrPrecision) && c.spareBits < mostSpareBits {
		c.spareBits, c.current = max(64, 2*c.spareBits), nil
		p, err = c.solve(ctx, logDamping)
	}
	return p, err
}

func (c *curve) solve(ctx context.Context, logDamping float64) (point, error) {
	width := layerWidth(c.space, logDamping)
	// Once the layers are at their widest, only the precision follows the damping.
	if c.current == nil || math.Abs(width-float64(c.layerBits)) > 1 || width == -2 {
		if !c.cost(logDamping).within(markovBudget) {
			return point{}, errTooCostly
		}
		c.layerBits = int(math.Round(width))
		bits := c.bits(logDamping)
		mesh, err := newLayered(ctx, c.space, c.target, c.layerBits, bits+16, c.effort, c.order())
		if err != nil {
			return point{}, err
		}
		if c.current, err = assemblies.At(ctx, bits, assembly{c.space, c.target, mesh, c.order()}); err != nil {
			return point{}, err
		}
	}
	p, err := c.current.at(ctx, logDamping)
	if err == nil {
		c.last = &p
	}
	return p, err
}

// answer follows the curve to a radius, by Newton's method from the point found last.
// If it cannot get there, it returns the best bound with the reason.
func (c *curve) answer(ctx context.Context, logRadius, tolerance float64) (outcome, error) {
	if c.limit != nil {
		return c.beyond(logRadius), nil
	}
	logScale := c.space.scaleBits()*math.Ln2 + min(0, c.space.widthBits()*math.Ln2/2)
	best := outcome{logBound: c.logTarget + 0.01}
	low, high := logZero, math.Inf(1)
	var previous, p point
	var err error
	if c.last != nil {
		p = *c.last
	} else {
		p, err = c.at(ctx, max(logScale-3, (c.logTarget+logScale-logRadius)/2))
	}
	const maxSteps = 80
	for step := 0; err == nil && step < maxSteps; step++ {
		excess := p.logNorm - logRadius
		if o := binding(p, logRadius); math.Abs(excess) < 1e-3 && o.errorDoubt < tolerance/8 || math.Abs(excess) < rounding(logRadius) {
			if o.logBound = o.logError + 1; o.errorDoubt > 1 {
				o = reached(settled, p, 0, logRadius, c.logTarget)
			}
			return o, nil
		}
		if excess > 0 {
			low = p.logDamping
		} else {
			high, best.logBound = p.logDamping, min(best.logBound, p.logError+0.01)
			if step > 0 && c.ends(previous, p) {
				return c.beyond(logRadius), nil
			}
		}
		longest := max(8, 2*math.Abs(logScale-p.logDamping))
		if c.target.Analytic() && step > 0 && p.slope < previous.slope && p.logDamping < previous.logDamping {
			// The slope decays geometrically, and precision beyond where it is flat is wasted.
			decay := math.Log(previous.slope/p.slope) / (previous.logDamping - p.logDamping)
			longest = min(longest, 8+max(0, math.Log(p.slope/flat))/decay)
		}
		toZero := max(0, p.logError-c.logTarget+zeroBits*math.Ln2) + 20
		next := p.logDamping + max(-min(longest, toZero), min(longest, excess/p.slope))
		if !(low < next && next < high) {
			next = (low + high) / 2
		}
		previous = p
		p, err = c.at(ctx, next)
	}
	if err == nil {
		err = errDisagree
	}
	return best, err
}

// flat is the slope below which the norm has settled.
const flat = 1e-15

// ends reports whether the curve is as good as over at p, which lies further along it than previous.
func (c *curve) ends(previous, p point) bool {
	tiny := p.logError < c.logTarget-zeroBits*math.Ln2
	// Every analytic target lies in these spaces. Another may hide a singular part until the layers are thin.
	if p.slope < flat && (tiny || c.target.Analytic()) {
		c.limit = &outcome{verdict: settled, point: p, normDoubt: 8 * p.slope}
		return true
	}
	if !tiny || previous.logDamping <= p.logDamping {
		return false
	}
	// The square of the norm grows at this rate, which decays geometrically if it is to converge.
	rate := func(p point) float64 { return math.Log(p.slope) + 2*p.logNorm }
	c.limit = &outcome{verdict: vanishing, point: p, normDoubt: math.Inf(1)}
	if decay := rate(previous) - rate(p); decay > 1e-7 {
		c.limit.normDoubt = 2 * p.slope * (previous.logDamping - p.logDamping) / decay
	} else {
		c.limit.logNorm = math.Inf(1)
	}
	return true
}

func (c *curve) beyond(logRadius float64) outcome {
	if math.IsInf(c.limit.logNorm, 1) {
		o := *c.limit
		o.logNorm, o.normDoubt = logRadius, rounding(logRadius)
		return o
	}
	return reached(c.limit.verdict, c.limit.point, c.limit.normDoubt, logRadius, c.logTarget)
}

// markovSolver answers one target's radii, in rising order, on meshes of rising order until two agree.
type markovSolver struct {
	curves    []*curve
	tolerance float64
}

func newMarkovSolver(p Problem, g goal) *markovSolver {
	m := &markovSolver{tolerance: p.tolerance()}
	const levels = 5
	for level := range levels {
		e := effort{level: level, accuracy: usualAccuracy}
		m.curves = append(m.curves, &curve{space: p.Space, target: g.target, logTarget: g.logNorm, digits: p.Digits, effort: e})
	}
	return m
}

// answer returns the checked outcome and the curve that found it. An error comes with the best outcome so far.
func (m *markovSolver) answer(ctx context.Context, logRadius float64) (checked outcome, finest *curve, err error) {
	var coarse outcome
	for level, c := range m.curves {
		if level > 0 && c.limit == nil {
			if _, err := c.at(ctx, coarse.logDamping); err != nil {
				return checked, finest, err
			}
		}
		fine, err := c.answer(ctx, logRadius, m.tolerance)
		if err != nil && level > 0 {
			return checked, finest, err
		}
		if checked, coarse, finest = fine.checkedBy(coarse), fine, c; err != nil || checked.holds(m.tolerance) {
			return checked, finest, err
		}
		if level > 0 && !fine.holds(m.tolerance) {
			break
		}
	}
	return checked, finest, nil
}
