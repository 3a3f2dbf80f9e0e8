package sample

import (
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

// Scale takes a number v to (v - Offset)·Factor. Both are exact, so that scaled
// data keeps its structure: what was a polynomial still is one.
type Scale struct {
	Offset arith.Decimal `json:"offset"`
	Factor arith.Decimal `json:"factor"`
}

// Identity leaves numbers as they are.
var Identity = Scale{Factor: arith.NewDecimal(1, 0)}

// standardDigits is the precision of a mean or a deviation, well past Negligible.
const standardDigits = 40

// Standard returns the Scale that gives numbers a mean of 0 and a deviation of
// 1, with divisor n. Numbers that are all equal are only centred.
func Standard(numbers []arith.Decimal) Scale {
	// Minus the sums of the differences from the first number, and of their squares.
	var sum, squares arith.Decimal
	for _, x := range numbers {
		difference := x.Sub(numbers[0])
		sum, squares = sum.Sub(difference), squares.Sub(difference.Mul(difference))
	}
	if squares.Sign() == 0 {
		return Scale{numbers[0], Identity.Factor}
	}
	n := big.NewRat(int64(len(numbers)), 1)
	shift, variance := new(big.Rat).Quo(sum.Rat(), n), new(big.Rat).Quo(squares.Rat(), n)
	variance.Add(variance, new(big.Rat).Mul(shift, shift)).Neg(variance)
	factor := new(big.Float).SetPrec(256).SetRat(variance.Inv(variance))
	return Scale{numbers[0].Sub(arith.Round(shift, standardDigits)), arith.Round(factor.Sqrt(factor), standardDigits)}
}

// Apply scales a number, exactly.
func (s Scale) Apply(x arith.Decimal) arith.Decimal { return x.Sub(s.Offset).Mul(s.Factor) }

// Stretch undoes the scaling of a difference of numbers.
func (s Scale) Stretch(e arith.Estimate) arith.Estimate {
	if s.Factor == Identity.Factor {
		return e
	}
	return e.Quo(arith.OfDecimal(s.Factor))
}

// Undo undoes the scaling of a number.
func (s Scale) Undo(e arith.Estimate) arith.Estimate {
	if s.Offset.Sign() == 0 {
		return s.Stretch(e)
	}
	return s.Stretch(e).Add(arith.OfDecimal(s.Offset))
}

// Guard returns the bits that scaling loses to cancellation, and some to spare,
// if the scaled numbers are of size 1.
func (s Scale) Guard() int {
	return 64 + int(max(0, 4*(s.Offset.Log10()+s.Factor.Log10())))
}

// scaler returns the function that scales a number of a rung in place.
func scaler[T any](f arith.Field[T], s Scale) func(x *T) {
	offset, factor := f.New(), f.New()
	f.SetDecimal(offset, s.Offset)
	f.SetDecimal(factor, s.Factor)
	return func(x *T) {
		f.Sub(x, x, offset)
		f.Mul(x, x, factor)
	}
}

// Scaled returns the set with each axis and the values scaled. Call it before Subset.
func (s *Set) Scaled(axes []Scale, values Scale) *Set {
	scaled := *s
	switch {
	case !slices.ContainsFunc(axes, func(axis Scale) bool { return axis != Identity }):
	case s.points.Kind == nodes.Listed:
		coordinates := new(arith.Decimals)
		for i, x := range s.Coordinates(0) {
			coordinates.Append(axes[i%len(axes)].Apply(x))
		}
		scaled.points, _ = nodes.List(coordinates, s.Dim(), s.points.Domain) // the shape is that of s
	default:
		scaled.axes = axes
	}
	switch {
	case values == Identity:
	case s.listed != nil:
		scaled.listed = new(arith.Decimals)
		for i := range s.listed.Len() {
			scaled.listed.Append(values.Apply(s.listed.At(i)))
		}
	default:
		scaled.compute = func(bits int) ([]*big.Float, error) {
			f := arith.Multiprecision(bits + values.Guard())
			numbers, err := Values(f, s)
			scale, results := scaler(f, values), make([]*big.Float, len(numbers))
			for i := range numbers {
				scale(&numbers[i])
				results[i] = f.Big(&numbers[i])
			}
			return results, err
		}
	}
	return &scaled
}

// allPoints returns every point that the set's lines refer to.
func allPoints[T any](f arith.Field[T], s *Set) []T {
	if s.axes == nil {
		return nodes.Points(f, s.points)
	}
	guard := 0
	for _, axis := range s.axes {
		guard = max(guard, axis.Guard())
	}
	fine := arith.Multiprecision(f.Bits() + guard)
	points := nodes.Points(fine, s.points)
	for a, axis := range s.axes {
		scale := scaler(fine, axis)
		for i := a; i < len(points); i += len(s.axes) {
			scale(&points[i])
		}
	}
	return arith.Convert(f, fine, points)
}
