package kernel

import (
	"context"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Checked evaluates an Expansion at exact points, each on the lowest rung that
// its cancellation allows. It is not safe for concurrent use.
type Checked struct {
	expansion Expansion
	rungs     map[int]evaluation
	// ceiling is the precision beyond which a sum is finer than its own weights.
	ceiling int
}

// Reading is the value of an Expansion at one point.
type Reading struct {
	arith.Estimate
	// Reach is the square root of K(x,x) or, for a radial kernel, the largest
	// K(x, centre). An error in the weights shows in proportion to it.
	Reach arith.Magnitude
}

// evaluation is a Checked expansion on one rung. Its second result says that
// the kernel vanishes at every centre.
type evaluation func(point []arith.Decimal) (Reading, bool)

// NewChecked returns the evaluator of e, or what is wrong with e.
func NewChecked(e Expansion) (*Checked, error) {
	first, err := evaluationOn(context.Background(), arith.Float64, e)
	if err != nil {
		return nil, err
	}
	digits := 0
	for _, weight := range e.Weights {
		digits = max(digits, weight.Precision())
	}
	return &Checked{e, map[int]evaluation{arith.Float64Bits: first}, min(arith.MaxBits, arith.DigitBits(digits+100))}, nil
}

// At returns the value at a point to the given digits. A sum that cancels to a
// hundred digits below the last of its weights is zero. Where the kernel is
// undefined, the estimate is unknown.
func (c *Checked) At(ctx context.Context, point []arith.Decimal, digits int) (Reading, error) {
	var coarse Reading
	for bits := arith.Float64Bits; ; bits = arith.RungBits(min(2*bits-4, arith.MaxBits)) {
		evaluate, err := c.rung(ctx, bits)
		if err != nil {
			return Reading{}, err
		}
		reading, vanishes := evaluate(point)
		if vanishes && bits > arith.DoubleBits && !coarse.nonzero() {
			return Reading{arith.Exact(0), arith.Nothing}, nil
		}
		// Far out in the kernel's tail the bound is too wide, but two rungs agree.
		if reading.Digits() < digits && reading.nonzero() && coarse.nonzero() && bits > arith.DoubleBits {
			difference := new(big.Float).Sub(coarse.Value, reading.Value)
			if agreed := arith.NewEstimate(reading.Value, difference).WidenRelative(0x1p-50); agreed.Digits() >= digits {
				reading.Estimate = agreed
			}
		}
		switch {
		case reading.Digits() >= digits:
			return reading, nil
		case bits >= c.ceiling && (coarse.Known() || !reading.Known() || bits == arith.MaxBits):
			if reading.Known() && reading.Digits() == 0 {
				reading.Estimate = arith.Exact(0)
			}
			return reading, nil
		}
		coarse = reading
	}
}

func (r Reading) nonzero() bool { return r.Known() && r.Value.Sign() != 0 }

func (c *Checked) rung(ctx context.Context, bits int) (evaluate evaluation, err error) {
	if evaluate, ok := c.rungs[bits]; ok {
		return evaluate, ctx.Err()
	}
	rungs := arith.Rungs[Expansion, evaluation]{Double: evaluationOn[arith.Double], Multi: evaluationOn[arith.Multi]}
	if evaluate, err = rungs.At(ctx, bits, c.expansion); err == nil {
		c.rungs[bits] = evaluate
	}
	return evaluate, err
}

func evaluationOn[T any](_ context.Context, f arith.Field[T], e Expansion) (evaluation, error) {
	g, err := Bind(f, e)
	if err != nil {
		return nil, err
	}
	x, value := f.Vector(e.Kernel.Dim), f.New()
	f.SumAbs(value, g.Weights)
	mass, centres := arith.SizeOf(f, value), g.evaluator.Rounding(g.Centres)
	summing := arith.Size(2 * math.Sqrt(float64(len(g.Weights)))).Times(arith.Roundoff(f))
	underflow := arith.Magnitude(-900)
	if f.Bits() > arith.DoubleBits {
		underflow = arith.Nothing
	}
	return func(point []arith.Decimal) (Reading, bool) {
		for axis := range x {
			f.SetDecimal(&x[axis], point[axis])
		}
		own := g.evaluator.Rounding(x)
		g.At(value, nil, x)
		largest := largestOf(f, g.sections)
		relative := max(own.Relative, centres.Relative).Times(arith.Size(2)).Plus(summing)
		bound := relative.Times(mass.Plus(underflow), own.Peak.Times(centres.Peak).Sqrt()).Plus(underflow.Times(max(0, mass)))
		reading := Reading{arith.NewEstimate(f.Big(value), bound.Big()), own.Peak.Sqrt()}
		if g.evaluator.Kernel.Form == Radial {
			reading.Reach = largest
		}
		// Coordinates that the rung cannot tell apart give values that two rungs share.
		if relative > -20 {
			return Reading{}, false
		}
		return reading, largest == arith.Nothing
	}, nil
}

func largestOf[T any](f arith.Field[T], x []T) arith.Magnitude {
	if len(x) == 0 {
		return arith.Nothing
	}
	largest := &x[0]
	for i := range x {
		if f.CmpAbs(&x[i], largest) > 0 {
			largest = &x[i]
		}
	}
	return arith.SizeOf(f, largest)
}
