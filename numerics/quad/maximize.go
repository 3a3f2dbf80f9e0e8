package quad

import (
	"context"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Peak is a local maximum.
type Peak struct {
	Value arith.Estimate
	At    []float64
}

// probe is a point and the function's value there.
type probe[T any] struct{ x, value *T }

// bracket is the state of Brent's method. Points stay on the caller's rung, and
// only their differences, which need few digits, are taken in float64.
type bracket[T any] struct {
	field          arith.Field[T]
	g              func(z, x *T)
	width, scratch *T
	// scale is the binary exponent of the values.
	scale               int
	lower, best, upper  probe[T]
	second, third       probe[T]
	tolerance           float64
	lastStep, olderStep float64
}

// Maximize returns the maximum of g on [lo, hi], ends included, where g has one
// peak. It uses Brent's method, and bounds the error by concavity near the peak.
// A maximum at an end costs four evaluations.
func Maximize[T any](ctx context.Context, field arith.Field[T], g func(z, x *T), lo, hi *T, digits int) (Peak, error) {
	b := &bracket[T]{field: field, g: g, width: field.New(), scratch: field.New(), lastStep: 1, olderStep: 1}
	b.tolerance = math.Ldexp(1, -min(arith.DigitBits(digits)+2, field.Bits()-2, 1000))
	field.Sub(b.width, hi, lo)
	b.lower, b.best, b.upper = b.probe(lo, 0), b.probe(lo, 0.5), b.probe(hi, 0)
	b.rescale(b.lower, b.best, b.upper)
	b.second, b.third = b.lower, b.upper
	if b.rise(b.upper, b.lower) > 0 {
		b.second, b.third = b.upper, b.lower
	}
	if end := b.second; b.rise(end, b.best) >= 0 {
		inward := b.offset(b.best, end)
		inside := b.probe(end.x, inward*math.Sqrt(b.tolerance)/8)
		if b.rise(inside, end) <= 0 {
			return b.peak(end, b.tolerance*b.size(end)/2)
		}
		b.accept(inside)
	}
	for range 200 + 4*digits {
		if b.rescale(b.best); b.doubt() <= b.tolerance*b.size(b.best) || ctx.Err() != nil {
			break
		}
		next := b.probe(b.best.x, b.step())
		if b.offset(next, b.best) == 0 {
			break
		}
		b.accept(next)
	}
	if ctx.Err() != nil {
		return Peak{}, ctx.Err()
	}
	return b.peak(b.best, b.doubt())
}

func (b *bracket[T]) probe(from *T, share float64) probe[T] {
	p := probe[T]{b.field.New(), b.field.New()}
	b.field.SetFloat64(p.x, share)
	b.field.Mul(p.x, p.x, b.width)
	b.field.Add(p.x, p.x, from)
	b.g(p.value, p.x)
	return p
}

func (b *bracket[T]) rescale(probes ...probe[T]) {
	largest := arith.Nothing
	for _, p := range probes {
		largest = max(largest, arith.SizeOf(b.field, p.value))
	}
	if !math.IsInf(float64(largest), 0) {
		b.scale = int(largest)
	}
}

func (b *bracket[T]) scaled(x *T) float64 {
	frac, exp := b.field.Frexp(x)
	return math.Ldexp(frac, min(exp-b.scale, 500))
}

func (b *bracket[T]) size(p probe[T]) float64 { return math.Abs(b.scaled(p.value)) }

// rise returns g(p) - g(q), scaled.
func (b *bracket[T]) rise(p, q probe[T]) float64 {
	b.field.Sub(b.scratch, p.value, q.value)
	return b.scaled(b.scratch)
}

// offset returns p - q as a share of the whole interval.
func (b *bracket[T]) offset(p, q probe[T]) float64 {
	b.field.Sub(b.scratch, p.x, q.x)
	b.field.Quo(b.scratch, b.scratch, b.width)
	return b.field.Float64(b.scratch)
}

// doubt bounds how far a concave function can rise above the best point within the bracket.
func (b *bracket[T]) doubt() float64 {
	left, right := b.offset(b.best, b.lower), b.offset(b.upper, b.best)
	dropLeft, dropRight := b.rise(b.best, b.lower), b.rise(b.best, b.upper)
	// A drop lost in rounding still allows a slope.
	rounding := math.Ldexp(b.size(b.best), -b.field.Bits())
	return max((dropLeft+rounding)*right/left, (dropRight+rounding)*left/right)
}

// step returns the next offset from the best point: to the top of the parabola
// through the best three if that is making progress, else a golden section.
func (b *bracket[T]) step() float64 {
	left, right := b.offset(b.lower, b.best), b.offset(b.upper, b.best)
	longer := left
	if right > -left {
		longer = right
	}
	x2, x3 := b.offset(b.second, b.best), b.offset(b.third, b.best)
	slope2, slope3 := b.rise(b.second, b.best)/x2, b.rise(b.third, b.best)/x3
	curvature := (slope2 - slope3) / (x2 - x3)
	step := (x2 - slope2/curvature) / 2
	// At this distance from the top, the parabola has dropped by a quarter of the tolerance.
	least := math.Sqrt(b.tolerance*b.size(b.best)/-curvature) / 2
	switch {
	case curvature < 0 && math.Abs(step) < least && least < math.Abs(longer)/1.5:
		step = math.Copysign(least, longer)
	case !(curvature < 0 && left < step && step < right && least <= math.Abs(step) && math.Abs(step) < math.Abs(b.olderStep)/2):
		step, b.lastStep = 0.381966*longer, longer
	}
	b.olderStep, b.lastStep = b.lastStep, step
	return step
}

func (b *bracket[T]) accept(p probe[T]) {
	above := b.offset(p, b.best) > 0
	if b.rise(p, b.best) > 0 {
		b.best, p = p, b.best
		above = !above
	}
	if above {
		b.upper = p
	} else {
		b.lower = p
	}
	if b.rise(p, b.second) >= 0 {
		b.second, b.third = p, b.second
	} else if b.rise(p, b.third) >= 0 {
		b.third = p
	}
}

func (b *bracket[T]) peak(p probe[T], doubt float64) (Peak, error) {
	if !b.field.Finite(p.value) {
		return Peak{}, arith.ErrPrecision
	}
	err := arith.Size(doubt).Times(arith.Magnitude(b.scale))
	return Peak{arith.NewEstimate(b.field.Big(p.value), err.Big()), []float64{b.field.Float64(p.x)}}, nil
}
