package interp

import (
	"context"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// The band-limited part f_M (59) of a target that is 0 outside the domain is its
// convolution with sin(Mπx)/(πx). A quadrature rule turns the target into point
// masses, whose own band-limited part is summed to the full working precision.
// So the rule's error is itself band-limited, and is not amplified as noise would be.

// maxRuleBits ends the refinement of the rule.
const maxRuleBits = 1200

// masses is a target reduced to weighted points.
type masses struct {
	field           arith.Field[arith.Multi]
	points, weights []arith.Multi
	// squares is the rule's value for the target's squared norm.
	squares *arith.Multi
	cutoff  arith.Decimal
}

func newMasses(ctx context.Context, target *quad.Target, cutoff arith.Decimal, bits int) (*masses, error) {
	domain := nodes.Domain{Lo: target.Box().Lo, Hi: target.Box().Hi}
	f := arith.Multiprecision(bits + 16 + int(max(0, domain.Reach()-log2Rat(domain.Length()))))
	waves, _ := new(big.Rat).Mul(cutoff.Rat(), domain.Length()).Float64()
	rule, err := quad.NewRule(ctx, f, target, quad.Layout{Waves: int(waves) + 1}, bits)
	if err != nil {
		return nil, err
	}
	m, part := &masses{field: f, squares: f.New(), cutoff: cutoff}, f.New()
	for _, block := range rule.Blocks {
		weights := f.Vector(len(block.Target))
		f.MulEach(weights, block.Axes[0].Weights, block.Target)
		f.Dot(part, weights, block.Target)
		f.Add(m.squares, m.squares, part)
		m.points, m.weights = append(m.points, block.Axes[0].Points...), append(m.weights, weights...)
	}
	return m, nil
}

// filter sums the masses' band-limited part on one rung.
type filter struct {
	field                           arith.Field[arith.Multi]
	points, weights, sines, cosines []arith.Multi
	frequency, pi                   *arith.Multi
	terms, work                     []arith.Multi
}

func (m *masses) filter(ctx context.Context, f arith.Field[arith.Multi]) (*filter, error) {
	n := len(m.points)
	s := &filter{f, arith.Convert(f, m.field, m.points), arith.Convert(f, m.field, m.weights), f.Vector(n), f.Vector(n), f.New(), f.New(), f.Vector(n), f.Vector(5)}
	f.Pi(s.pi)
	f.SetDecimal(s.frequency, m.cutoff)
	f.Mul(s.frequency, s.frequency, s.pi)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		f.Mul(&s.work[0], s.frequency, &s.points[i])
		f.SinCos(&s.sines[i], &s.cosines[i], &s.work[0])
	}
	return s, ctx.Err()
}

// closeBits is the most that the addition theorem may lose for sin(Mπ(x-y)).
const closeBits = 16

// at sets z to the part of the sum at x that comes from the first n masses.
func (s *filter) at(z, x *arith.Multi, n int) {
	f := s.field
	sin, cos, distance, angle, spare := &s.work[0], &s.work[1], &s.work[2], &s.work[3], &s.work[4]
	f.Mul(angle, s.frequency, x)
	f.SinCos(sin, cos, angle)
	_, scale := f.Frexp(s.frequency)
	for i := range n {
		term := &s.terms[i]
		f.Sub(distance, x, &s.points[i])
		switch frac, exp := f.Frexp(distance); {
		case frac == 0:
			f.Set(term, s.frequency)
			continue
		case exp+scale < -closeBits:
			f.Mul(angle, s.frequency, distance)
			f.SinCos(term, spare, angle)
		default:
			f.Mul(term, sin, &s.cosines[i])
			f.Mul(spare, cos, &s.sines[i])
			f.Sub(term, term, spare)
		}
		f.Quo(term, term, distance)
	}
	f.Dot(z, s.terms[:n], s.weights[:n])
	f.Quo(z, z, s.pi)
}

// noise is the size of at's rounding error for points up to 2^reach.
func (s *filter) noise(reach float64) float64 {
	frequency := arith.Log2(s.field, s.frequency)
	return mass(s.field, s.weights) + frequency + max(0, frequency+reach) + closeBits + 4 - float64(s.field.Bits())
}

// bandLimited returns the source of the values of the masses' band-limited part.
func (p *problem) bandLimited(m *masses) source {
	return func(ctx context.Context, bits int) (nodeValues, error) {
		f := arith.Multiprecision(max(bits, m.field.Bits()))
		s, err := m.filter(ctx, f)
		if err != nil {
			return nodeValues{}, err
		}
		points := nodes.Points(f, p.set)
		data := nodeValues{f, f.Vector(len(points)), s.noise(p.reach())}
		for i := 0; i < len(points) && ctx.Err() == nil; i++ {
			s.at(&data.values[i], &points[i], len(m.points))
		}
		return data, ctx.Err()
	}
}

// FitBandLimited interpolates the part of the target, taken as 0 outside the
// domain, whose frequencies lie within ±cutoff·π, and measures the errors against
// the target itself. It serves dim 1.
func (in *Interpolator) FitBandLimited(ctx context.Context, target *quad.Target, cutoff arith.Decimal) (Fit, error) {
	fit, _, err := in.fitBandLimited(ctx, target, cutoff)
	return fit, err
}

func (in *Interpolator) fitBandLimited(ctx context.Context, target *quad.Target, cutoff arith.Decimal) (Fit, source, error) {
	var data source
	found, err := refineRule(ctx, target, cutoff, in.digits, func(m *masses) ([]arith.Estimate, error) {
		data = in.bandLimited(m)
		fit, err := in.fitFrom(ctx, target, data)
		return []arith.Estimate{fit.Norm, fit.ErrorL2, fit.ErrorSup}, err
	})
	if found == nil {
		return Fit{}, nil, err
	}
	return Fit{found[0], found[1], found[2]}, data, err
}

// refineRule computes with ever finer rules, and adds the difference between
// the last two to the error, until that no longer matters.
func refineRule(ctx context.Context, target *quad.Target, cutoff arith.Decimal, digits int, compute func(*masses) ([]arith.Estimate, error)) ([]arith.Estimate, error) {
	var coarse, checked []arith.Estimate
	for bits := arith.DigitBits(digits) + 16; bits < maxRuleBits; bits += max(24, bits*len(checked)/4) {
		m, err := newMasses(ctx, target, cutoff, bits)
		if err != nil {
			return checked, err
		}
		fine, err := compute(m)
		if err != nil {
			return checked, err
		}
		if coarse != nil {
			settled := true
			checked = make([]arith.Estimate, len(fine))
			for i, e := range fine {
				checked[i] = e.Widen(coarse[i].Sub(e).Value)
				settled = settled && checked[i].Digits() >= min(digits, e.Digits())
			}
			if settled {
				break
			}
		}
		coarse = fine
	}
	return checked, nil
}

// Split divides a target, taken as 0 outside its domain, at a cutoff.
type Split struct {
	Cutoff arith.Decimal
	// Whole is the L2 norm of f, and Beyond that of f - f_M, over the whole line.
	Whole, Beyond arith.Estimate
}

// NewSplit measures a target in dim 1.
func NewSplit(ctx context.Context, target *quad.Target, cutoff arith.Decimal, digits int) (Split, error) {
	found, err := refineRule(ctx, target, cutoff, digits+1, func(m *masses) ([]arith.Estimate, error) {
		f := m.field
		s, err := m.filter(ctx, f)
		if err != nil {
			return nil, err
		}
		// |f_M|² is the integral of f·f_M: a symmetric sum over pairs of masses.
		lower, within, diagonal := f.Vector(len(s.points)), f.New(), f.New()
		for i := 0; i < len(lower) && ctx.Err() == nil; i++ {
			s.at(&lower[i], &s.points[i], i)
		}
		f.Dot(within, lower, s.weights)
		f.Ldexp(within, within, 1)
		f.Dot(diagonal, s.weights, s.weights)
		f.Mul(diagonal, diagonal, s.frequency)
		f.Quo(diagonal, diagonal, s.pi)
		f.Add(within, within, diagonal)
		f.Sub(within, m.squares, within)
		return []arith.Estimate{{Value: f.Big(m.squares)}, {Value: f.Big(within)}}, ctx.Err()
	})
	if found == nil {
		return Split{Cutoff: cutoff}, err
	}
	return Split{cutoff, rootOrZero(found[0]), rootOrZero(found[1])}, err
}

func rootOrZero(square arith.Estimate) arith.Estimate {
	if square.IsExact() && math.IsInf(size(square), -1) {
		return square
	}
	return square.Sqrt()
}
