package sparse

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/sparse/peaks"
)

// outcome reads the results off a certificate.
func (c *certificate[T]) outcome(ctx context.Context) (*outcome, error) {
	f := c.f
	if s, isKernel := c.job.source.(*sections); isKernel && c.unbound() && s.independent() {
		return nil, arith.ErrPrecision // some weights fit exactly, so R binds at a level too faint for this rung
	}
	o := &outcome{doubt: c.doubt, redundant: c.exact && c.rowTies}
	kept := c.terms()
	for _, k := range kept {
		weight := arith.Bounded(f, c.atoms[k].weight, scalar(f, c.weightErrors[k]))
		o.Terms = append(o.Terms, Term{Index: c.atoms[k].index, Weight: weight})
	}
	o.Unbound, o.Norm = c.unbound(), c.normEstimate(len(kept))
	o.Objective, o.Gap = c.objective()
	if !o.Unbound && largest(floats(f, c.dual)) > 0 {
		o.Dual = toBig(f, c.scaledDual())
		if len(kept) > 0 {
			rank, err := c.rank(ctx)
			if err != nil {
				return nil, err
			}
			o.Active, o.Rank = c.active(), rank
		}
	}
	if c.job.fit == nil {
		return o, nil
	}
	return o, c.describe(ctx, o, kept)
}

// terms returns the atoms that have weight, in the order of their sites.
func (c *certificate[T]) terms() (kept []int) {
	for k := range c.atoms {
		if !c.weightless(k) {
			kept = append(kept, k)
		}
	}
	slices.SortFunc(kept, func(k, l int) int {
		a, b := c.atoms[k], c.atoms[l]
		if c.space == nil {
			return cmp.Compare(a.index, b.index)
		}
		first, second := peaks.Round(c.f, a.centre), peaks.Round(c.f, b.centre)
		return slices.Compare(first[:], second[:])
	})
	return kept
}

func (c *certificate[T]) scaledDual() []T {
	scaled, inverse := c.f.Vector(len(c.dual)), c.f.New()
	c.f.Quo(inverse, c.one, c.level)
	c.f.Scale(scaled, inverse, c.dual)
	return scaled
}

func (c *certificate[T]) normError() float64 {
	f := c.f
	return math.Ldexp(float64(len(c.atoms))*magnitude(f, c.norm(c.atoms)), -f.Bits()) + c.spread(func(s step[T]) *T {
		change, term := f.New(), f.New()
		for k, a := range c.atoms {
			setSigned(f, term, &s.weights[k], a.sign)
			f.Add(change, change, term)
		}
		return change
	})
}

func (c *certificate[T]) normEstimate(terms int) arith.Estimate {
	switch {
	case c.binds:
		return arith.OfDecimal(c.goal.Radius)
	case terms == 0:
		return arith.Exact(0)
	}
	return arith.Bounded(c.f, c.norm(c.atoms), scalar(c.f, c.normError()))
}

// objective returns the value of the primal problem, whose error is the duality gap, and that gap's share of it.
func (c *certificate[T]) objective() (value arith.Estimate, gap float64) {
	f, norm := c.f, c.norm(c.atoms)
	primal, dual, term := f.New(), arith.CloneVector(f, c.dual), f.New()
	if !c.exact {
		c.loss.Sum(primal, c.fitted, c.values)
	}
	if !c.goal.Constrains() {
		f.Mul(term, c.level, norm)
		f.Add(primal, primal, term)
	}
	if len(c.terms()) == 0 && (c.exact || f.Sign(primal) == 0) {
		return arith.Exact(0), 0
	}
	difference := c.dualValue(dual)
	f.Sub(difference, primal, difference)
	size := magnitude(f, primal)
	err := magnitude(f, difference) + 2*c.fitNoise(c.atoms)*blas.SumAbs(floats(f, dual)) + 4*c.unit*float64(len(dual))*size
	switch {
	case c.exact:
		err += c.normError() // the weights meet the constraints only to rounding
	case c.binds:
		err += magnitude(f, c.level) * magnitude(f, &c.defect.rows[len(dual)])
	}
	if c.places != nil && !c.exact {
		err += c.fitNoise(c.atoms) * float64(len(dual))
	}
	return arith.Bounded(f, primal, scalar(f, err)), err / size
}

// dualValue makes a copy of the duals feasible, and returns the lower bound that it gives.
func (c *certificate[T]) dualValue(dual []T) *T {
	f, value, bound := c.f, c.f.New(), c.f.New()
	for i := range dual {
		if !c.exact {
			c.loss.Clamp(&dual[i], &c.values[i])
		} else if c.loss.Kind.Classifies() && f.Sign(&dual[i]) != f.Sign(&c.values[i]) {
			f.SetInt(&dual[i], 0)
		}
	}
	clamped := arith.CloneVector(f, dual)
	f.AddScaled(clamped, c.minusOne, c.dual)
	f.Add(bound, c.level, scalar(f, c.excess+c.columnSize*blas.SumAbs(floats(f, clamped))))
	if c.goal.Constrains() {
		c.loss.DualSum(value, dual, c.values)
		f.Mul(bound, bound, c.decimal(c.goal.Radius))
		f.Sub(value, value, bound)
		return value
	}
	f.Quo(bound, c.level, bound)
	f.Scale(dual, bound, dual)
	c.loss.DualSum(value, dual, c.values)
	return value
}

// active counts the sites where the dual function touches its bound.
func (c *certificate[T]) active() int {
	count := len(c.atoms) + len(c.touching)
	if c.geometry == nil {
		return count
	}
	for _, a := range c.atoms {
		count += c.geometry.copies(a.index)
	}
	for _, touched := range c.touching {
		count += c.geometry.copies(touched.index)
	}
	return count
}

// rank returns that of the columns where the dual function touches its bound.
func (c *certificate[T]) rank(ctx context.Context) (int, error) {
	if len(c.touching) == 0 && (c.space == nil || len(c.terms()) == len(c.atoms)) || c.f.Bits() == arith.Float64Bits {
		return len(c.atoms), nil // a support is independent, and this rung decides no tie
	}
	columns := slices.Clone(c.touching)
	for _, a := range c.atoms {
		columns = append(columns, a.column)
	}
	entries := arith.NewMatrix(c.f, len(columns), len(c.values))
	for k, active := range columns {
		c.f.Scale(entries.Row(k), scalar(c.f, math.Exp2(-math.Round(math.Log2(active.size)))), active.values)
	}
	factors, err := linalg.NewCompleteLU(ctx, c.f, entries, scalar(c.f, math.Pow(c.unit, 0.8)))
	if err != nil {
		return 0, err
	}
	return max(factors.Rank, len(c.terms())), nil
}
