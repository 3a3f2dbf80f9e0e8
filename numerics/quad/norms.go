package quad

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Residual is a caller's function on a target's box, typically the target less
// an approximation. It must be as smooth as the target, but for what Layout says.
type Residual[T any] struct {
	Layout
	// Digits is the number of significant digits wanted.
	Digits int
	// L2 and Sup choose what Norms computes.
	L2, Sup bool
	// Log2Noise, unless zero, is log2 of the function's rounding errors. It
	// spares the bisection of cells that show nothing else.
	Log2Noise float64
	// Eval sets the function's values at the points of a block. If it is nil,
	// the function is the target itself.
	Eval func(values []T, b *Block[T]) error
}

// Result holds the norms that were asked for. One that could not be resolved
// within the budget of samples has fewer digits than were wanted, or is unknown.
type Result struct {
	L2, Sup arith.Estimate
	// Peak is roughly where the supremum is attained or approached.
	Peak []float64
}

func (r Residual[T]) job(field arith.Field[T]) job[T] {
	j := job[T]{bits: arith.DigitBits(r.Digits) + 1, noise: arith.Nothing, layout: r.Layout, eval: r.Eval}
	j.order = cmp.Or(r.Order, 8+3*r.Digits/4)
	if r.Log2Noise != 0 {
		j.noise = arith.Magnitude(r.Log2Noise)
	}
	if r.Eval == nil {
		j.eval = copyTarget(field)
	}
	return j
}

func copyTarget[T any](field arith.Field[T]) func([]T, *Block[T]) error {
	return func(values []T, b *Block[T]) error {
		field.Copy(values, b.Target)
		return nil
	}
}

// Norms returns the L2 norm and the supremum of |r| over the box, from one set of
// samples. At a jump, the supremum counts the limits from both sides.
func Norms[T any](ctx context.Context, field arith.Field[T], target *Target, r Residual[T]) (Result, error) {
	j := r.job(field)
	if j.sup = r.Sup; r.L2 {
		j.power = 2
	}
	_, found, err := run(ctx, field, target, j)
	switch {
	case errors.Is(err, ErrTooManyPoints):
		return Result{}, nil
	case err != nil:
		return Result{}, err
	}
	return Result{found.integral.Sqrt(), found.sup, found.peak}, nil
}

// Integrate returns the integral of r over the box, to r.Digits of the integral of |r|.
func Integrate[T any](ctx context.Context, field arith.Field[T], target *Target, r Residual[T]) (arith.Estimate, error) {
	j := r.job(field)
	j.power = 1
	_, found, err := run(ctx, field, target, j)
	switch {
	case errors.Is(err, ErrTooManyPoints):
		return arith.Estimate{}, nil
	case err != nil:
		return arith.Estimate{}, err
	}
	return found.integral, nil
}

// Rule is a composite rule over a target's box, with the target's values.
type Rule[T any] struct {
	Blocks []Block[T]
	// Err estimates the rule's error on the target, or on its product with a
	// smooth function of size 1.
	Err arith.Magnitude
}

func ruleJob[T any](field arith.Field[T], layout Layout, bits int) job[T] {
	return job[T]{
		power: 1, bits: bits, noise: arith.Nothing, layout: layout,
		order: cmp.Or(layout.Order, 8+bits/4), eval: copyTarget(field),
	}
}

// NewRule returns a rule on whose cells a polynomial matches the target to about
// 2^-bits in the mean. A second rule with a higher Order checks a result.
func NewRule[T any](ctx context.Context, field arith.Field[T], target *Target, layout Layout, bits int) (Rule[T], error) {
	s, found, err := run(ctx, field, target, ruleJob(field, layout, bits))
	if err != nil {
		return Rule[T]{}, err
	}
	rule := Rule[T]{Err: arith.Unbounded}
	if found.integral.Known() {
		rule.Err = arith.SizeOfBig(found.integral.Err)
	}
	slices.SortStableFunc(found.cells, func(a, b *summary) int { return cmp.Compare(a.box[0].Lo, b.box[0].Lo) })
	for _, c := range found.cells {
		patches, err := s.patches(ctx, c.cell)
		if err != nil {
			return Rule[T]{}, err
		}
		for _, part := range patches {
			rule.Blocks = append(rule.Blocks, part.Block)
		}
	}
	return rule, nil
}

// Panels returns, in dim 1, the ends of panels on which polynomials of the given
// order match the target to about 2^-bits in the mean. They include the ends of
// the box and the singular points, and shrink towards spikes and roots as far as
// float64 can place them.
func (t *Target) Panels(ctx context.Context, order, bits int) ([]float64, error) {
	return arith.Rungs[*Target, []float64]{
		Float64: panels[float64](order, bits), Double: panels[arith.Double](order, bits), Multi: panels[arith.Multi](order, bits),
	}.At(ctx, max(bits+samplerSlack, t.leastBits()), t)
}

// leastBits is the precision of the cheapest rung whose range holds the target.
func (t *Target) leastBits() int {
	if t.log2Scale > 500 {
		return arith.WideBits
	}
	return arith.Float64Bits
}

func panels[T any](order, bits int) func(context.Context, arith.Field[T], *Target) ([]float64, error) {
	return func(ctx context.Context, field arith.Field[T], t *Target) ([]float64, error) {
		j := ruleJob(field, Layout{Order: order}, bits)
		j.plain = true
		_, found, err := run(ctx, field, t, j)
		if err != nil {
			return nil, err
		}
		var ends []float64
		for _, e := range fixedEdges(t, 0, nil, false) {
			ends = append(ends, e.at)
		}
		for _, c := range found.cells {
			if c.sides[0].span.Lo > 0 {
				ends = append(ends, c.box[0].Lo)
			}
		}
		slices.Sort(ends)
		return slices.Compact(ends), nil
	}
}
