package quad

import (
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

// A cell's tail tells how well a polynomial follows the function, which is far
// more than an integral or one peak needs: a Gauss rule is exact to twice the
// degree. Beyond dim 1 it costs too many cells to close that gap by bisection,
// so a cell that is roughly resolved gets a second opinion first.

const (
	// integralResolution and peakResolution are how many bits of a cell's largest
	// sample its polynomial must have right for a second opinion.
	integralResolution = 6
	peakResolution     = 12
	// mostGain bounds the bits by which lower rules may improve on the tail's estimate.
	mostGain = 20
)

// resolved reports whether the polynomial is within doubt of the function, that
// is so many bits below the largest sample, with nothing hidden between the samples.
func (s *survey[T]) resolved(c *summary, doubt, bits arith.Magnitude) bool {
	return len(c.sides) > 1 && doubt < c.largest-bits && !c.blind && len(s.unfollowed) == 0
}

// crossCheck estimates anew the integrals' errors of the wanted cells that are
// fit for it, and reports whether there were any.
func (s *survey[T]) crossCheck(ctx context.Context, cells []*summary, wanted map[*summary]bool) (checked bool, err error) {
	for _, c := range cells {
		if wanted[c] && !c.crossChecked && s.resolved(c, c.tail, integralResolution) {
			if err := s.compareRules(ctx, c); err != nil {
				return false, err
			}
			c.crossChecked, checked = true, true
		}
	}
	return checked, nil
}

// compareRules takes a cell's error from the differences to two lower rules.
// One alone may agree by chance where a kink crosses the cell.
func (s *survey[T]) compareRules(ctx context.Context, c *summary) error {
	doubt, lower := c.integralErr-mostGain, c.cell
	// The second difference is expected to be several times the first.
	for _, weight := range []float64{2, 0.25} {
		lower.sides = slices.Clone(lower.sides)
		for axis, side := range lower.sides {
			lower.sides[axis].order = max(1, side.order-max(2, side.order/6))
		}
		other, err := s.sample(ctx, lower)
		if err != nil {
			return err
		}
		difference := arith.SizeOfBig(other.integral.Sub(other.integral, c.integral))
		if doubt = max(doubt, difference.Times(arith.Size(weight))); doubt >= c.integralErr {
			return nil
		}
	}
	c.integralErr = doubt
	return nil
}

// sharpens reports whether the polynomial shows where the cell's peaks are, but not their height.
func (s *survey[T]) sharpens(c *summary) bool {
	doubt := c.pointError()
	return s.resolved(c, doubt, peakResolution) && doubt > c.largest-arith.Magnitude(s.bits) &&
		!c.final && !s.curved() && !s.encloser.Feature(c.box).Possible
}

// sharpen climbs from a peak of the cell's polynomial to that of the function
// itself, divided by 2^scale.
func (s *survey[T]) sharpen(ctx context.Context, c cell, scale int, start []float64, digits int) (Peak, error) {
	f, value, dim := s.field, s.field.Vector(1), len(start)
	order := 0
	for _, side := range c.sides {
		order = max(order, side.order)
	}
	var failure error
	peak, err := Ascend(ctx, arith.Float64, func(z *float64, at []float64) {
		patches, err := s.patches(ctx, c.around(at))
		if err == nil {
			err = s.eval(value, &patches[0].Block)
		}
		if err != nil {
			failure = err
		}
		f.Ldexp(&value[0], &value[0], -scale)
		*z = math.Abs(f.Float64(&value[0]))
	}, start, make([]float64, dim), slices.Repeat([]float64{1}, dim), 2/float64(order), digits)
	if failure != nil {
		return Peak{}, failure
	}
	return peak, err
}

// around returns a cell with a single sample, at the given shares of the way
// across c. On a face it lies just inside, where the target is c's own.
func (c cell) around(shares []float64) cell {
	c.sides = slices.Clone(c.sides)
	for axis, side := range c.sides {
		if !side.isPoint() {
			t, reach := side.span.Lo+shares[axis]*side.span.Width(), 0x1p-50*side.span.Largest()
			c.sides[axis].span, c.sides[axis].order = expr.Interval{Lo: max(side.span.Lo, t-reach), Hi: min(side.span.Hi, t+reach)}, 1
		}
	}
	return c
}
