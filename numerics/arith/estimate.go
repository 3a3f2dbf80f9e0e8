package arith

import (
	"math"
	"math/big"
)

// Estimate says that the true value lies within Err of Value. A nil Value means
// that nothing is known, and a nil or zero Err that Value is exact. Estimates
// are immutable, and whatever is computed from an unknown one is unknown.
type Estimate struct{ Value, Err *big.Float }

// AllDigits is what Digits returns for an exact Estimate.
const AllDigits = math.MaxInt32

// estimateBits is the least precision of arithmetic on estimates.
const estimateBits = 192

// bound returns a zero that rounds up, to hold an error bound.
func bound() *big.Float { return new(big.Float).SetPrec(32).SetMode(big.AwayFromZero) }

func magnitude(x *big.Float) *big.Float { return bound().Abs(x) }

// addInto sets z to x + y. Package big would spend time and memory on the gap
// between their exponents, so an operand far below the result's last place is
// replaced by a nearer one that rounds the same way.
func addInto(z, x, y *big.Float) *big.Float {
	if x.MantExp(nil) < y.MantExp(nil) {
		x, y = y, x
	}
	if floor := x.MantExp(nil) - int(max(z.Prec(), x.Prec())) - 4; x.Sign() != 0 && !x.IsInf() && !y.IsInf() && y.MantExp(nil) < floor {
		stand := big.NewFloat(float64(y.Sign()))
		y = stand.SetMantExp(stand, floor)
	}
	return z.Add(x, y)
}

func subInto(z, x, y *big.Float) *big.Float { return addInto(z, x, new(big.Float).Neg(y)) }

// NewEstimate returns value ± |err|, which is unknown if either is nil or infinite.
func NewEstimate(value, err *big.Float) Estimate {
	if value == nil || err == nil || value.IsInf() || err.IsInf() {
		return Estimate{}
	}
	return Estimate{value, magnitude(err)}
}

// Exact returns the Estimate of a number that is exactly x.
func Exact(x float64) Estimate { return Absolute(x, 0) }

// Absolute returns x ± err.
func Absolute(x, err float64) Estimate { return Bounded(Float64, &x, &err) }

// Relative returns x ± |x|·relative.
func Relative(x, relative float64) Estimate { return Exact(x).WidenRelative(relative) }

// Bounded returns x ± err for numbers of any rung.
func Bounded[T any](f Field[T], x, err *T) Estimate { return NewEstimate(f.Big(x), f.Big(err)) }

// Within returns x ± |x|·2^-accuracy for a number of any rung.
func Within[T any](f Field[T], x *T, accuracy float64) Estimate {
	if !f.Finite(x) || !(accuracy > -maxExp) {
		return Estimate{}
	}
	return withAccuracy(f.Big(x), min(accuracy, maxExp/2))
}

func withAccuracy(value *big.Float, accuracy float64) Estimate {
	whole := math.Floor(accuracy)
	err := bound().Mul(value, big.NewFloat(math.Exp2(whole-accuracy)))
	return NewEstimate(value, err.SetMantExp(err, -int(whole)))
}

// OfDecimal returns the Estimate of an exact decimal, good to more than 50 digits.
func OfDecimal(x Decimal) Estimate {
	f := Multiprecision(estimateBits)
	z := f.New()
	f.SetDecimal(z, x)
	return Within(f, z, estimateBits-1)
}

// Between returns the Estimate of a number that lies between a and b.
func Between(a, b *big.Float) Estimate {
	if a == nil || b == nil || a.IsInf() || b.IsInf() {
		return Estimate{}
	}
	middle := Estimate{Value: a}.Add(Estimate{Value: b}).Widen(subInto(bound(), a, b))
	return middle.Mul(Exact(0.5))
}

// Agreed returns the Estimate from two computations of one number, of which
// fine is much the more accurate: its error is taken to be at most their
// difference plus coarse's own rounding. Two zeros prove nothing, since both
// may have underflowed or cancelled, and give the unknown Estimate.
func Agreed(coarse, fine *big.Float) Estimate {
	if coarse == nil || fine == nil || coarse.IsInf() || fine.IsInf() || coarse.Sign() == 0 && fine.Sign() == 0 {
		return Estimate{}
	}
	return withAccuracy(fine, float64(coarse.Prec())).Widen(subInto(bound(), coarse, fine))
}

// Known reports whether e has a value and a finite error.
func (e Estimate) Known() bool {
	return e.Value != nil && !e.Value.IsInf() && (e.Err == nil || !e.Err.IsInf())
}

// IsExact reports whether e is known without error.
func (e Estimate) IsExact() bool { return e.Known() && e.err().Sign() == 0 }

func (e Estimate) err() *big.Float {
	if e.Err == nil {
		return bound()
	}
	return e.Err
}

// Float64 returns the value, or NaN if it is unknown.
func (e Estimate) Float64() float64 {
	if !e.Known() {
		return math.NaN()
	}
	x, _ := e.Value.Float64()
	return x
}

// BigLog2 returns the binary logarithm of |x| at any magnitude; it is -Inf for zero.
func BigLog2(x *big.Float) float64 {
	var mantissa big.Float
	exp := x.MantExp(&mantissa)
	frac, _ := mantissa.Float64()
	return math.Log2(math.Abs(frac)) + float64(exp)
}

// Accuracy returns the number of correct bits, log2(|Value|/Err). It is +Inf
// for an exact Estimate and -Inf for an unknown one.
func (e Estimate) Accuracy() float64 {
	switch {
	case !e.Known():
		return math.Inf(-1)
	case e.IsExact():
		return math.Inf(1)
	}
	return BigLog2(e.Value) - BigLog2(e.Err)
}

// Digits returns how many significant digits Format may print so that the true
// value lies within one unit of the last. Rounding takes half of that unit.
func (e Estimate) Digits() int {
	switch {
	case e.IsExact():
		return AllDigits
	case !e.Known() || e.Value.Sign() == 0:
		return 0
	}
	// The margin keeps a value just below a power of ten out of the next decade.
	const log10Of2, margin = math.Ln2 / math.Ln10, 1e-6
	leading := math.Floor(BigLog2(e.Value)*log10Of2 - margin)
	unit := math.Ceil(BigLog2(e.Err)*log10Of2 - math.Log10(0.49))
	return int(max(0, leading-unit+1))
}

// Lower returns a number that the true value is not below. e must be Known.
func (e Estimate) Lower() *big.Float {
	return subInto(e.result(e).SetMode(big.ToNegativeInf), e.Value, e.err()).SetMode(big.ToNearestEven)
}

// Upper returns a number that the true value is not above. e must be Known.
func (e Estimate) Upper() *big.Float {
	return addInto(e.result(e).SetMode(big.ToPositiveInf), e.Value, e.err()).SetMode(big.ToNearestEven)
}

// Widen returns e with |err| added to its error.
func (e Estimate) Widen(err *big.Float) Estimate {
	if !e.Known() || err == nil {
		return Estimate{}
	}
	return NewEstimate(e.Value, addInto(bound(), e.err(), magnitude(err)))
}

// WidenRelative returns e with |Value|·relative added to its error.
func (e Estimate) WidenRelative(relative float64) Estimate {
	if !e.Known() || !finite(relative) {
		return Estimate{}
	}
	return e.Widen(bound().Mul(e.Value, big.NewFloat(relative)))
}

// result returns a zero precise enough for an operation on e and other.
func (e Estimate) result(other Estimate) *big.Float {
	return new(big.Float).SetPrec(max(estimateBits, e.Value.Prec(), other.Value.Prec()))
}

// rounded returns the Estimate of the operation that has just set value.
func rounded(value *big.Float) Estimate {
	switch {
	case value.Acc() == big.Exact:
		return Estimate{Value: value}
	case value.Sign() == 0:
		return Estimate{}
	}
	return withAccuracy(value, float64(value.Prec()))
}

// Neg returns -e.
func (e Estimate) Neg() Estimate {
	if !e.Known() {
		return Estimate{}
	}
	return Estimate{new(big.Float).Neg(e.Value), e.Err}
}

// Abs returns |e|.
func (e Estimate) Abs() Estimate {
	if e.Known() && e.Value.Sign() < 0 {
		return e.Neg()
	}
	return e
}

// Add returns e + other.
func (e Estimate) Add(other Estimate) Estimate {
	if !e.Known() || !other.Known() {
		return Estimate{}
	}
	return rounded(addInto(e.result(other), e.Value, other.Value)).Widen(e.err()).Widen(other.err())
}

// Sub returns e - other.
func (e Estimate) Sub(other Estimate) Estimate { return e.Add(other.Neg()) }

// Mul returns e·other.
func (e Estimate) Mul(other Estimate) Estimate {
	if !e.Known() || !other.Known() {
		return Estimate{}
	}
	return rounded(e.result(other).Mul(e.Value, other.Value)).Widen(bound().Mul(e.err(), other.Value)).
		Widen(bound().Mul(other.err(), e.Value)).Widen(bound().Mul(e.err(), other.err()))
}

// Quo returns e/other, which is unknown if other may be zero.
func (e Estimate) Quo(other Estimate) Estimate {
	if !e.Known() || !other.Known() {
		return Estimate{}
	}
	least, quotient := other.Abs().Lower(), e.result(other)
	if least.Sign() <= 0 || quotient.Quo(e.Value, other.Value).IsInf() {
		return Estimate{}
	}
	spread := addInto(bound(), e.err(), magnitude(bound().Mul(quotient, other.err())))
	return rounded(quotient).Widen(spread.Quo(spread, least))
}

// Max returns the larger of e and other.
func (e Estimate) Max(other Estimate) Estimate {
	if !e.Known() || !other.Known() {
		return Estimate{}
	}
	if e.Value.Cmp(other.Value) < 0 {
		e, other = other, e
	}
	if upper := other.Upper(); upper.Cmp(e.Upper()) > 0 {
		return NewEstimate(e.Value, subInto(bound(), upper, e.Value))
	}
	return e
}

// Sqrt returns the square root of a number that is known not to be negative.
func (e Estimate) Sqrt() Estimate { return e.Pow(big.NewRat(1, 2)) }

// Pow returns the given power of a number that is known not to be negative.
func (e Estimate) Pow(power *big.Rat) Estimate {
	if !e.Known() || e.Upper().Sign() < 0 {
		return Estimate{}
	}
	f := Multiprecision(estimateBits + 64)
	x, exponent := f.New(), f.New()
	f.SetRat(exponent, power)
	raise := func(base *big.Float) Estimate {
		f.SetBig(x, base)
		if base.Sign() < 0 {
			f.SetInt(x, 0)
		}
		if f.Pow(x, x, exponent); f.Sign(x) == 0 && base.Sign() > 0 {
			return Estimate{}
		}
		return Within(f, x, estimateBits)
	}
	low, high := raise(e.Lower()), raise(e.Upper())
	return Between(low.Value, high.Value).Widen(low.Err).Widen(high.Err)
}
