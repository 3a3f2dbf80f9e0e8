package sparse

import (
	"context"
	"fmt"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/sample"
	"github.com/kernsweep/kernsweep/numerics/sparse/peaks"
)

// Centres says where the atoms of a measure may lie.
type Centres int

// The choices of Centres.
const (
	AtData Centres = iota
	// Anywhere is all of R^dim, for a kernel that Slides.
	Anywhere
)

// Slides reports whether a kernel's centres can be placed Anywhere.
func Slides(k *kernel.Kernel) bool { return k.Shape != nil && k.Dim <= peaks.MaxDim }

// Fitted is a function that is an integral of a kernel against a measure.
type Fitted struct {
	sample.Fit
	// DualFunction is set with Fit.Function, unless it is zero. Its bound is 1.
	DualFunction *kernel.Expansion
}

// Fit is Solve in the space of paper B, section 6, whose norm is the total
// variation of the measure. The Solution's terms are those of Fitted.Function.
func Fit(ctx context.Context, p sample.Problem, centres Centres, emit func(i int, fitted Fitted, s Solution)) error {
	if centres == Anywhere && !Slides(p.Kernel) {
		return fmt.Errorf("centres anywhere need a radial kernel in at most %d dimensions", peaks.MaxDim)
	}
	j := &job{source: newSections(p.Kernel, p.Train, centres == Anywhere), loss: p.Loss, digits: p.Digits, fit: &p}
	j.values = func(bits int) ([]*big.Float, error) {
		wide := arith.Multiprecision(bits + 8)
		values, err := sample.Values(wide, p.Train)
		return toBig(wide, values), err
	}
	if _, listed := p.Train.ListedValue(0); listed {
		j.listed = new(arith.Decimals)
		for i := range p.Train.Len() {
			value, _ := p.Train.ListedValue(i)
			j.listed.Append(value)
		}
	}
	wide := arith.Multiprecision(arith.WideBits)
	values, err := sample.Values(wide, p.Train)
	if err != nil {
		return err
	}
	size := sample.Norm(wide, values)
	j.settled = func(o *outcome) bool { return o.Objective.Digits() >= 1 && p.Settled(o.fitted().Fit, size) }
	return j.run(ctx, p.Penalties, func(i int, o *outcome) { emit(i, o.fitted(), o.Solution) })
}

func (o *outcome) fitted() Fitted {
	fitted := o.fit
	fitted.Objective, fitted.Norm, fitted.Shortfall = o.Objective, o.Norm, o.Shortfall
	if o.Infeasible != nil {
		fitted.Infeasible = &sample.InfeasibleError{Rank: o.Infeasible.Rank}
	}
	return fitted
}

// describe adds the scores of a kernel's fit, and the functions if they are asked for.
func (c *certificate[T]) describe(ctx context.Context, o *outcome, kept []int) error {
	f, p := c.f, c.job.fit
	var err error
	if o.fit.Train, err = c.trainScore(ctx, kept); err != nil {
		return err
	}
	if p.Test != nil {
		values, err := sample.Values(f, p.Test)
		if err != nil {
			return err
		}
		predictions, err := c.predictions(ctx, c.geometry.place(p.Test), kept)
		if err != nil {
			return err
		}
		o.fit.Test = sample.Measure(f, predictions, values)
	}
	if p.Within == nil {
		return nil
	}
	g, bits := c.geometry, float64(f.Bits())
	o.fit.Function, o.fit.Drift = kernel.Expansion{Kernel: p.Kernel.Spec}, c.drift()
	for _, k := range kept {
		a := c.atoms[k]
		o.fit.Function.Centres = append(o.fit.Function.Centres, g.locate(a.index, a.centre)...)
		o.fit.Function.Weights = append(o.fit.Function.Weights, roundToBits(f.Big(a.weight), bits))
	}
	if o.Dual != nil {
		o.fit.DualFunction = &kernel.Expansion{Kernel: p.Kernel.Spec}
		for i, coefficient := range o.Dual {
			o.fit.DualFunction.Centres = append(o.fit.DualFunction.Centres, g.locate(int64(i+1), g.point(i))...)
			o.fit.DualFunction.Weights = append(o.fit.DualFunction.Weights, roundToBits(coefficient, bits))
		}
	}
	return nil
}

func (c *certificate[T]) trainScore(ctx context.Context, kept []int) (sample.Score, error) {
	f, n := c.f, len(c.values)
	if c.loss.Kind.Classifies() || len(kept) == 0 {
		// Signs need errors in proportion to each prediction, however small it is.
		predictions, err := c.predictions(ctx, c.geometry.points, kept)
		return sample.Measure(f, predictions, c.values), err
	}
	exact := c.kinks != nil && c.kinks.sharp
	for i := 0; exact && !c.exact && i < n; i++ {
		exact = c.places[i].pinned()
	}
	if exact {
		return sample.Score{Lines: n, Distance: arith.Exact(0)}, nil
	}
	return sample.Measure(f, sample.Predictions[T]{Values: c.fitted, Errors: arith.Convert(f, arith.Float64, c.fittedErrors)}, c.values), nil
}

// predictions evaluates the function at points. Its error comes from evaluating each deviation of it too.
func (c *certificate[T]) predictions(ctx context.Context, points []T, kept []int) (p sample.Predictions[T], err error) {
	f, g := c.f, c.geometry
	n := len(points) / g.kernel.Dim
	p = sample.Predictions[T]{Values: f.Vector(n), Errors: f.Vector(n), Sizes: f.Vector(n)}
	section, moved, factor := f.Vector(n), f.Vector(n), f.New()
	changes := make([][]T, len(c.deviations))
	for d := range changes {
		changes[d] = f.Vector(n)
	}
	starts := c.moveOffsets()
	for _, k := range kept {
		if err := ctx.Err(); err != nil {
			return p, err
		}
		a := c.atoms[k]
		g.evaluator.Row(section, a.centre, points)
		f.AddScaled(p.Values, a.weight, section)
		for d, s := range c.deviations {
			if f.AddScaled(changes[d], &s.weights[k], section); a.jet != nil {
				centre := arith.CloneVector(f, a.centre)
				f.AddScaled(centre, c.one, s.moves[starts[k]:starts[k]+len(centre)])
				g.evaluator.Row(moved, centre, points)
				f.AddScaled(moved, c.minusOne, section)
				f.AddScaled(changes[d], a.weight, moved)
			}
		}
		for i := range section {
			f.Mul(factor, a.weight, &section[i])
			f.Abs(factor, factor)
			f.Add(&p.Sizes[i], &p.Sizes[i], factor)
		}
	}
	f.Scale(p.Errors, scalar(f, c.unit*(float64(len(kept))+4*(1+largest(floats(f, points))))), p.Sizes)
	// A section that underflows to 0 has a sign all the same.
	underflow := f.New()
	if len(kept) > 0 && !g.compact && f.Bits() <= arith.DoubleBits {
		f.SetFloat64(underflow, 1e-280)
	}
	for i := range p.Errors {
		worst := &changes[0][i]
		for _, change := range changes {
			if f.CmpAbs(&change[i], worst) > 0 {
				worst = &change[i]
			}
		}
		f.MulInt(factor, worst, margin*f.Sign(worst))
		f.Add(factor, factor, underflow)
		f.Add(&p.Errors[i], &p.Errors[i], factor)
	}
	return p, nil
}

// moveOffsets returns where each atom's shift starts in a step's moves.
func (c *certificate[T]) moveOffsets() []int {
	offsets, next := make([]int, len(c.atoms)), 0
	for k, a := range c.atoms {
		if offsets[k] = next; a.jet != nil {
			next += len(a.centre)
		}
	}
	return offsets
}

// drift estimates how far the function is from the true one, over sqrt(K(x,x)).
func (c *certificate[T]) drift() *big.Float {
	const steepest = 2.2 // no radial kernel here falls faster, per unit of σ
	drift := blas.SumAbs(c.weightErrors)*2 + c.unit*magnitude(c.f, c.norm(c.atoms))
	if len(c.atoms) > 0 {
		moves := c.spreads(len(c.deviations[0].moves), func(s step[T]) []T { return s.moves }, c.unit)
		for k, offset := range c.moveOffsets() {
			if a := c.atoms[k]; a.jet != nil {
				drift += steepest * magnitude(c.f, a.weight) * blas.SumAbs(moves[offset:offset+len(a.centre)])
			}
		}
	}
	if math.IsNaN(drift) {
		return nil
	}
	return big.NewFloat(drift * math.Sqrt(c.columnSize))
}
