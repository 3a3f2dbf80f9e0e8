package sparse

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
)

const (
	// samples is how many random roundings an error estimate rests on, and margin
	// is the factor on the largest response. The roundings themselves are sized as
	// if no errors cancelled.
	samples = 3
	margin  = 8
)

// A certificate is the check of an iterate against the optimality conditions of
// the whole problem: paper B, Theorems 19 and 30.
type certificate[T any] struct {
	*rung[T]
	*iterate[T]
	goal goal
	// deviations are the iterate's responses to its defect and to rounding errors.
	deviations []step[T]

	// flawed says that a condition fails beyond doubt, and missing lists the sites
	// where the dual function passes its bound.
	flawed  bool
	missing []peak[T]
	// doubt is the largest relative error within which a tie was called.
	doubt float64
	// rowTies says that a prediction lies on a kink without being held there.
	rowTies bool
	// touching holds the columns outside the support where the dual function meets its bound.
	touching []*column[T]
	// excess bounds |g| - level everywhere.
	excess float64

	weightErrors, fittedErrors []float64
}

// unbound reports whether the iterate stands for the limit of a level of 0.
func (c *certificate[T]) unbound() bool { return c.goal.Constrains() && !c.binds }

func (r *rung[T]) certify(ctx context.Context, it *iterate[T], g goal) (*certificate[T], error) {
	c := &certificate[T]{rung: r, iterate: it, goal: g}
	c.deviate()
	c.checkWeights()
	if it.places != nil {
		c.checkRows()
	}
	if c.binds {
		level := r.f.Float64(it.level)
		c.compare(level, c.spread(func(s step[T]) *T { return s.level }), r.columnSize*blas.SumAbs(floats(r.f, it.dual)))
	}
	if c.flawed {
		return c, nil
	}
	return c, c.checkSites(ctx)
}

// deviate finds how the iterate answers its defect plus rounding errors of random sign.
func (c *certificate[T]) deviate() {
	f, random := c.f, rand.New(rand.NewPCG(3, 4))
	fit, price := c.fitNoise(c.atoms), c.priceNoise(c.dual, c.level)
	shake := func(x []T, size float64) {
		for i := range x {
			f.Add(&x[i], &x[i], scalar(f, size*(2*random.Float64()-1)))
		}
	}
	for range samples {
		lack := defect[T]{arith.CloneVector(f, c.defect.rows), arith.CloneVector(f, c.defect.touch)}
		shake(lack.rows[:len(c.values)], 2*fit)
		shake(lack.rows[len(c.values):], 2*c.unit*magnitude(f, c.norm(c.atoms)))
		shake(lack.touch, 2*price)
		c.deviations = append(c.deviations, c.respond(lack))
	}
	primal := c.deviations
	if c.unbound() {
		// The way from the iterate to its limit is an error of the weights too.
		lack := defect[T]{f.Vector(len(c.defect.rows)), f.Vector(len(c.defect.touch))}
		for k, a := range c.atoms {
			setSigned(f, &lack.touch[k], c.level, a.sign)
		}
		limit := c.respond(lack)
		f.Zero(limit.dual)
		primal = append(primal, limit)
		c.deviations, c.doubt = primal, c.faint()
	}
	c.weightErrors = c.spreads(len(c.atoms), func(s step[T]) []T { return s.weights }, 0)
	c.fittedErrors = c.spreads(len(c.values), func(s step[T]) []T { return s.fitted }, fit)
}

// spread returns the error estimate of a number, given how each deviation changes it.
func (c *certificate[T]) spread(change func(step[T]) *T) float64 {
	size := 0.0
	for _, s := range c.deviations {
		size = max(size, magnitude(c.f, change(s)))
	}
	return margin * size
}

// spreads is spread for a vector, whose entries have a rounding error of their own.
func (c *certificate[T]) spreads(n int, changes func(step[T]) []T, rounding float64) []float64 {
	sizes := make([]float64, n)
	for _, s := range c.deviations {
		for i, change := range floats(c.f, changes(s)) {
			sizes[i] = max(sizes[i], margin*(math.Abs(change)+rounding))
		}
	}
	return sizes
}

// compare checks that a quantity of a natural scale is not negative, and reports whether it is a tie.
func (c *certificate[T]) compare(value, err, scale float64) (tied bool) {
	switch {
	case value > err:
		return false
	case !(value >= -err) || math.IsInf(err, 0):
		c.flawed = true
		return false
	case err > 0:
		c.doubt = max(c.doubt, err/scale)
	}
	return true
}

// weightless reports whether atom k has no weight, as far as the rung tells.
func (c *certificate[T]) weightless(k int) bool {
	return magnitude(c.f, c.atoms[k].weight) <= c.weightErrors[k]
}

func (c *certificate[T]) checkWeights() {
	scale := max(magnitude(c.f, c.norm(c.atoms)), c.largestValue/c.columnSize)
	for k, a := range c.atoms {
		c.compare(float64(a.sign)*c.f.Float64(a.weight), c.weightErrors[k], scale)
	}
	if c.unbound() {
		spare := c.decimal(c.goal.Radius)
		c.f.Sub(spare, spare, c.norm(c.atoms))
		c.compare(c.f.Float64(spare), blas.SumAbs(c.weightErrors), scale)
	}
}

// checkRows checks that each prediction lies in its stretch, and each dual in its range.
func (c *certificate[T]) checkRows() {
	f, k, work := c.f, c.kinks, c.f.New()
	dualErrors := c.spreads(len(c.dual), func(s step[T]) []T { return s.dual }, c.unit)
	for i := range c.values {
		room := func(kink place, direction int) float64 {
			f.Sub(work, k.edge(i, kink), &c.fitted[i])
			return float64(direction) * f.Float64(work)
		}
		for direction := -1; direction <= 1; direction += 2 {
			p := c.places[i]
			if p.pinned() {
				c.compare(-pinnedGain(f, work, k, i, p, direction, &c.dual[i]), dualErrors[i], 1)
				if c.redundant {
					c.rowTies = c.compare(room(p, direction), c.fittedErrors[i], c.largestValue) || c.rowTies
				}
			} else if kink, exists := k.next(i, p, direction); exists {
				c.rowTies = c.compare(room(kink, direction), c.fittedErrors[i], c.largestValue) || c.rowTies
			}
		}
	}
}

// checkSites bounds the dual function everywhere, and finds where else it touches its bound.
func (c *certificate[T]) checkSites(ctx context.Context) error {
	f, level := c.f, magnitude(c.f, c.level)
	if largest(floats(f, c.dual)) == 0 {
		return nil
	}
	noise := c.priceNoise(c.dual, c.level)
	width := c.spread(func(s step[T]) *T {
		return scalar(f, c.columnSize*blas.SumAbs(floats(f, s.dual))+magnitude(f, s.level)+noise)
	})
	found, err := c.source.Scan(ctx, query[T]{
		dual: c.dual, level: c.level, width: min(width, level/100), support: c.atoms, settled: true, tolerance: c.tolerance(),
	})
	if err != nil {
		return err
	}
	c.excess = found.excess
	for k, a := range c.atoms {
		c.excess = max(c.excess, float64(a.sign)*f.Float64(&c.defect.touch[k]))
	}
	for _, p := range found.peaks {
		c.excess = max(c.excess, p.excess)
		err := margin*noise + c.spread(func(s step[T]) *T {
			change := f.New()
			f.Dot(change, p.values, s.dual)
			setSigned(f, change, change, p.sign)
			f.Sub(change, change, s.level)
			return change
		})
		switch {
		case p.excess > err:
			c.missing = append(c.missing, p)
		case c.compare(-p.excess, err, level) && !slices.Contains(c.touching, p.column):
			c.touching = append(c.touching, p.column)
		}
	}
	// A sum of n terms errs by at most n units of their magnitudes.
	c.excess += noise + math.Ldexp(float64(len(c.dual))*c.columnSize*blas.SumAbs(floats(f, c.dual)), -f.Bits())
	switch {
	case len(c.missing) > 0:
	case found.unfinished:
		return errUnproven
	case !(c.excess < math.Inf(1)):
		c.flawed = true
	}
	return nil
}

// tolerance is how sharp, relative to the level, the bound on the dual function must be for the digits wanted.
func (c *certificate[T]) tolerance() float64 {
	tolerance := math.Pow10(-c.job.digits - 2)
	if c.goal.Constrains() {
		total := c.f.New()
		c.loss.Sum(total, c.fitted, c.values)
		tolerance *= min(1, c.f.Float64(total)/(c.f.Float64(c.level)*c.goal.Radius.Float64()))
	}
	return max(tolerance, 1e-13)
}
