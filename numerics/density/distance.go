package density

import (
	"context"
	"errors"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// The bases here are far too ill-conditioned for the fixed rungs.
type (
	number = arith.Multi
	field  = arith.Field[arith.Multi]
	matrix = arith.Matrix[arith.Multi]
)

// A Span is a list of linearly independent functions on an interval.
type Span interface {
	// layout cuts the interval so that the functions, made orthonormal, have about eight half-waves in a cell.
	layout() quad.Layout
	// conditionBits foretells log2 of the Gram matrix's condition number, and
	// lostBits is what rounding costs the functions' values.
	conditionBits() int
	lostBits() int
	// sample returns the functions' values, one function to a row.
	sample(ctx context.Context, f field, points []number) (matrix, error)
	// factor returns the Cholesky factor of the functions' L2 inner products, for
	// which it may use their values on a rule and that rule's weights.
	factor(ctx context.Context, f field, values matrix, weights []number) (*linalg.Cholesky[number], error)
}

// Projection is the best approximation of a target from a Span, in L2.
type Projection struct {
	// Distance is exactly 0 if Negligible.
	Distance arith.Estimate
	// Negligible says that the distance is below 1e-300 of the target's norm.
	Negligible bool

	span   Span
	target *quad.Target
	fit    fit
}

const (
	// negligible is 1e-300.
	negligible = arith.Magnitude(-997)
	// mostBits leaves room for the normal equations, which take twice the working precision.
	mostBits = arith.MaxBits / 2
)

// Project returns the distance of the target from the span. It is computed on
// ever finer rules and at ever higher precision until two results agree. If they
// never do, or the error is arith.ErrCeiling, the distance has fewer digits.
func Project(ctx context.Context, span Span, target *quad.Target, digits int) (Projection, error) {
	const levels = 7
	result := Projection{span: span, target: target}
	e := effort{accuracy: arith.DigitBits(digits) + 8}
	e.order, e.ruleBits = 18+e.accuracy/5, e.accuracy
	e.bits = span.conditionBits()/2 + span.lostBits() + e.accuracy + 64
	var previous fit
	for range levels {
		current, err := fitAtEnoughBits(ctx, span, target, &e)
		if err != nil && !errors.Is(err, errUnresolved) {
			return result, err
		}
		if current.negligible {
			// The rule has several points for each function, and some on every piece of the target.
			return Projection{Distance: arith.Exact(0), Negligible: true, span: span, target: target, fit: current}, nil
		}
		if err == nil && previous.distance != nil {
			// Beside a singular point two rules can share most of their error, so agreement is not trusted past their aim.
			result.fit, result.Distance = current, arith.Agreed(previous.distance, current.distance).WidenRelative(math.Ldexp(1, -e.accuracy))
			if result.Distance.Digits() > digits {
				break
			}
		}
		previous = current
		e.order, e.bits, e.ruleBits = e.order+e.order/4, min(e.bits+64, mostBits), e.ruleBits+8
		if err == nil && !target.Analytic() {
			// Beside a singular point the rule must see what is left of the target, not the target.
			e.ruleBits = max(e.ruleBits, e.accuracy+int(min(current.depth, 100)))
		}
	}
	return result, nil
}

// Sample returns the target and its residual at the given points, if a distance was found.
func (p Projection) Sample(ctx context.Context, points []*big.Rat) (values, residuals []*big.Float, err error) {
	if p.fit.weights == nil {
		return nil, nil, arith.ErrCeiling
	}
	f := p.fit.field.Clone()
	x, sums := f.Vector(len(points)), f.Vector(len(points))
	for i, point := range points {
		f.SetRat(&x[i], point)
	}
	basis, err := p.span.sample(ctx, f, x)
	if err != nil {
		return nil, nil, err
	}
	linalg.MulTransposeVector(f, sums, basis, p.fit.weights)
	for i := range points {
		value, err := p.target.At(points[i:i+1], f.Bits())
		if err != nil {
			return nil, nil, err
		}
		values, residuals = append(values, value.Value), append(residuals, new(big.Float).Sub(value.Value, f.Big(&sums[i])))
	}
	return values, residuals, nil
}

// effort is how hard one computation tries.
type effort struct {
	// accuracy is the number of bits wanted, and bits the working precision.
	accuracy, bits int
	// order and ruleBits decide the quadrature rule.
	order, ruleBits int
}

// fit is the least-squares solution on one rule.
type fit struct {
	distance   *big.Float
	negligible bool
	// depth is how many bits the distance lies below the target's norm.
	depth   float64
	field   field
	weights []number
}

var errUnresolved = errors.New("density: the rule does not resolve the span")

func fitAtEnoughBits(ctx context.Context, span Span, target *quad.Target, e *effort) (fit, error) {
	for e.bits <= mostBits {
		result, err := leastSquares(ctx, span, target, *e)
		if !errors.Is(err, arith.ErrPrecision) {
			return result, err
		}
		if e.bits == mostBits {
			break
		}
		e.bits = min(e.bits+max(e.bits/2, 1024), mostBits) // enough to reach a negligible distance
	}
	return fit{}, arith.ErrCeiling
}

// chebyshevBreaks cuts [lo, hi] into cells that hold equally many zeros of a polynomial.
func chebyshevBreaks(lo, hi *big.Rat, cells int) []*big.Rat {
	var breaks []*big.Rat
	length := new(big.Rat).Sub(hi, lo)
	for i := 1; i < cells; i++ {
		at := new(big.Rat).SetFloat64((1 - math.Cos(math.Pi*float64(i)/float64(cells))) / 2)
		breaks = append(breaks, at.Add(at.Mul(at, length), lo))
	}
	return breaks
}
