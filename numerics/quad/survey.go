package quad

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

// summary is what the samples of one cell say. Its size does not depend on their
// number, except while the cell may hold the supremum.
type summary struct {
	cell
	box     []expr.Interval
	lengths []float64
	// integral is that of the function or of its square, mass that of their magnitudes.
	integral          *big.Float
	mass, integralErr arith.Magnitude
	// largest is the largest sample, and tail estimates how far the polynomial
	// through the samples is from the function.
	largest, tail arith.Magnitude
	// tails has the tail along each axis.
	tails []arith.Magnitude
	// final says that bisecting would not help.
	final bool
	// crossChecked says that lower rules have judged the integral, and sharp that
	// the peak is the function's own and not the polynomial's.
	crossChecked, sharp bool
	// findPeak returns the polynomial's maximum, if that is above floor.
	findPeak func(ctx context.Context, floor arith.Magnitude) (Peak, error)
	peak     Peak
}

// goal is what a survey is after.
type goal struct {
	// power is 1 for the integral, 2 for that of the square, and 0 for neither.
	power int
	sup   bool
	// bits is the relative accuracy wanted.
	bits int
	// noise bounds the rounding errors of the function.
	noise arith.Magnitude
}

// survey samples a function cell by cell.
type survey[T any] struct {
	*grid[T]
	goal
	eval    func(values []T, b *Block[T]) error
	samples int
}

// floatBits is the highest accuracy for which a cell is summarised in float64.
const floatBits = 42

func (s *survey[T]) sample(ctx context.Context, c cell) (*summary, error) {
	f := s.field
	patches, err := s.patches(ctx, c)
	if err != nil {
		return nil, err
	}
	values := f.Vector(c.size())
	s.samples += len(values)
	length := len(values) / len(patches)
	for i := range patches {
		if err := s.eval(values[i*length:(i+1)*length], &patches[i].Block); err != nil {
			return nil, err
		}
	}
	result := &summary{cell: c, largest: arith.Nothing}
	if result.box, result.lengths, err = s.bounds(ctx, c); err != nil {
		return nil, err
	}
	highest := &values[0]
	for i := range values {
		if !f.Finite(&values[i]) {
			return nil, arith.ErrPrecision
		}
		if f.CmpAbs(&values[i], highest) > 0 {
			highest = &values[i]
		}
	}
	_, scale := f.Frexp(highest)
	result.largest = arith.SizeOf(f, highest)
	for i := range values {
		f.Ldexp(&values[i], &values[i], -scale)
	}
	if s.bits <= floatBits {
		summarise(s, result, arith.Float64, arith.Convert(arith.Float64, f, values), scale, patches)
	} else {
		summarise(s, result, f, values, scale, patches)
	}
	return result, nil
}

// summarise fills in a summary from samples that were divided by 2^scale, on the rung of X.
func summarise[T, X any](s *survey[T], result *summary, f arith.Field[X], values []X, scale int, patches []patch[T]) {
	p := &proxy[X]{field: f, values: values}
	for _, side := range result.sides {
		p.orders = append(p.orders, side.order)
	}
	unit := arith.Magnitude(scale)
	largest, typical := p.tails()
	hidden := arith.Size(s.hiddenRange(result.cell, result.box, s.targetRange(patches)))
	result.tail = hidden
	for _, along := range largest {
		result.tail = result.tail.Plus(along.Times(unit))
	}
	if s.curved() && s.power > 0 {
		// For an integral the faces must be resolved too, however flat the function is.
		stretchedLargest, stretchedTypical := stretched(p, patches).tails()
		for axis := range largest {
			largest[axis], typical[axis] = max(largest[axis], stretchedLargest[axis]), max(typical[axis], stretchedTypical[axis])
		}
	}
	typicalTail := hidden
	for axis := range largest {
		result.tails, typicalTail = append(result.tails, largest[axis].Times(unit)), typicalTail.Plus(typical[axis].Times(unit))
	}
	rounding := result.largest.Times(arith.Roundoff(f), 2)
	noise := max(s.noise, s.targetError, rounding).Times(arith.Size(float64(slices.Max(p.orders))).Sqrt(), 1)
	result.final = max(result.tail, typicalTail) <= noise

	volume := integrate(s, result, f, values, scale, patches)
	result.integralErr = volume.Times(typicalTail.Plus(rounding))
	if s.power == 2 {
		result.integralErr = result.integralErr.Times(result.mass.Over(volume).Sqrt().Times(1).Plus(typicalTail))
	}
	result.tail = result.tail.Plus(rounding)
	if s.sup {
		digits := int(float64(s.bits)*math.Log10(2)) + 1
		if result.sharp = s.sharpens(result); result.sharp {
			p.slack = result.pointError().Over(unit).Float64()
			p.sharpen = func(ctx context.Context, start []float64) (Peak, error) {
				return s.sharpen(ctx, result.cell, scale, start, digits+1)
			}
		}
		result.findPeak = func(ctx context.Context, floor arith.Magnitude) (Peak, error) {
			peak, err := p.peak(ctx, floor.Over(unit).Float64(), digits)
			peak.Value = peak.Value.Mul(arith.Estimate{Value: unit.Big()})
			return peak, err
		}
	}
}

// stretched returns the polynomial of the samples times the widths of their gaps.
func stretched[T, X any](p *proxy[X], patches []patch[T]) *proxy[X] {
	f, widest := p.field, 0.0
	for _, line := range patches {
		widest = max(widest, line.stretch)
	}
	values, factor, length := f.Vector(len(p.values)), f.New(), len(p.values)/len(patches)
	for i, line := range patches {
		f.SetFloat64(factor, line.stretch/widest)
		f.Scale(values[i*length:(i+1)*length], factor, p.values[i*length:(i+1)*length])
	}
	return &proxy[X]{field: f, orders: p.orders, values: values}
}

// targetRange returns the spread of the target's samples, where hiddenRange needs it.
func (s *survey[T]) targetRange(patches []patch[T]) float64 {
	if len(s.unfollowed) == 0 {
		return 0
	}
	values := arith.Convert(arith.Float64, s.field, patches[0].Target)
	return slices.Max(values) - slices.Min(values)
}

// integrate sets the summary's integral and mass, and returns the cell's volume.
func integrate[T, X any](s *survey[T], result *summary, f arith.Field[X], values []X, scale int, patches []patch[T]) (volume arith.Magnitude) {
	terms, sizes := arith.CloneVector(f, values), f.Vector(len(values))
	if s.power == 2 {
		f.MulEach(terms, terms, terms)
	}
	for i := range terms {
		f.Abs(&sizes[i], &terms[i])
	}
	length := len(values) / len(patches)
	result.integral, result.mass, volume = new(big.Float).SetPrec(uint(f.Bits()+32)), arith.Nothing, arith.Nothing
	total := f.New()
	for i, part := range patches {
		signed, unsigned := terms[i*length:(i+1)*length], sizes[i*length:(i+1)*length]
		exponent, extent := 0, arith.Magnitude(0)
		for _, axis := range slices.Backward(part.Axes) {
			weights, shift := normalised(f, s.field, axis.Weights)
			signed, unsigned, exponent = contract(f, signed, weights), contract(f, unsigned, weights), exponent+shift
			f.SumAbs(total, weights)
			extent = extent.Times(arith.SizeOf(f, total), arith.Magnitude(shift))
		}
		exponent += s.power * scale
		sum := f.Big(&signed[0])
		result.integral.Add(result.integral, sum.SetMantExp(sum, exponent))
		result.mass, volume = result.mass.Plus(arith.SizeOf(f, &unsigned[0]).Times(arith.Magnitude(exponent))), volume.Plus(extent)
	}
	return volume
}

// normalised returns the weights on another rung, divided by 2^shift to keep them in its range.
func normalised[T, X any](to arith.Field[X], from arith.Field[T], weights []T) (result []X, shift int) {
	_, shift = from.Frexp(&weights[len(weights)/2])
	weights = arith.CloneVector(from, weights)
	for i := range weights {
		from.Ldexp(&weights[i], &weights[i], -shift)
	}
	return arith.Convert(to, from, weights), shift
}

// contract sums the last axis of a tensor against weights, in place.
func contract[X any](f arith.Field[X], tensor, weights []X) []X {
	sum, order := f.New(), len(weights)
	for line := range len(tensor) / order {
		f.Dot(sum, weights, tensor[line*order:(line+1)*order])
		f.Set(&tensor[line], sum)
	}
	return tensor[:len(tensor)/order]
}
