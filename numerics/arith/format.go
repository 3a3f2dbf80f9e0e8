package arith

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// Format prints the value with so many significant digits, as in 1.2345678e+08.
// Zero prints as 0, and an unknown Estimate as nothing.
func (e Estimate) Format(digits int) string {
	switch {
	case !e.Known() || digits < 1:
		return ""
	case e.Value.Sign() == 0:
		return "0"
	}
	// Up to 13 digits, going through float64 adds under a hundredth of a unit.
	if x, accuracy := e.Value.Float64(); finite(x) && math.Abs(x) > 1e-300 && (digits <= 13 || accuracy == big.Exact) {
		return strconv.FormatFloat(x, 'e', digits-1, 64)
	}
	scaled, tens := nearOne(e.Value, digits)
	mantissa, exponent, _ := strings.Cut(scaled.Text('e', digits-1), "e")
	rest, _ := strconv.Atoi(exponent)
	return fmt.Sprintf("%se%+03d", mantissa, tens+rest)
}

// String prints the digits that hold, up to 17, or a bound where none does.
func (e Estimate) String() string {
	switch digits := e.Digits(); {
	case !e.Known():
		return "unknown"
	case digits == 0:
		return e.Format(2) + "±" + Estimate{Value: e.Err}.Format(2)
	default:
		return e.Format(min(digits, 17))
	}
}

// nearOne returns x as scaled·10^tens, to well over the given digits. Package
// big would take quadratic time to print a number with a large exponent.
func nearOne(x *big.Float, digits int) (scaled *big.Float, tens int) {
	if exp := x.MantExp(nil); max(exp, -exp) < 512 {
		return x, 0
	}
	f := &multiField{limbs: DigitBits(digits)/64 + 2}
	z := f.New()
	tens = int(BigLog2(x) * math.Ln2 / math.Ln10)
	f.SetBig(z, x)
	// Two steps keep the power of ten within range whenever x is.
	f.scaleByTen(z, z, -tens/2)
	f.scaleByTen(z, z, tens/2-tens)
	return f.Big(z), tens
}

// Round returns the finite number x rounded to so many significant digits, ties to even.
func Round[X *big.Float | *big.Rat](x X, digits int) Decimal {
	if float, ok := any(x).(*big.Float); ok {
		if rounded, certain := roundQuickly(float, digits); certain {
			return rounded
		}
		scaled, tens := nearOne(float, digits)
		exact, _ := scaled.Rat(nil)
		return roundRat(exact, digits, tens)
	}
	return roundRat(any(x).(*big.Rat), digits, 0)
}

// roundQuickly rounds in float64, which is certain unless x is close to a tie:
// up to 13 digits, the few roundings made here stay below 0.01 of the last one.
func roundQuickly(x *big.Float, digits int) (rounded Decimal, certain bool) {
	if size := x.MantExp(nil); digits > 13 || x.Sign() == 0 || max(size, -size) > 900 {
		return Decimal{}, false
	}
	near, _ := x.Float64()
	shift := digits - 1 - int(math.Floor(math.Log10(math.Abs(near))))
	scaled := near * math.Pow10(shift)
	whole := math.Round(scaled)
	certain = math.Abs(scaled-whole) < 0.49 && math.Abs(scaled) >= math.Pow10(digits-1) && math.Abs(scaled) < math.Pow10(digits)
	return NewDecimal(int64(whole), -shift), certain
}

// roundRat rounds x·10^tens.
func roundRat(x *big.Rat, digits, tens int) Decimal {
	if x.Sign() == 0 {
		return Decimal{}
	}
	// This shift leaves at least the digits wanted before the point.
	shift := digits - int(math.Floor(float64(x.Num().BitLen()-x.Denom().BitLen()-1)*math.Ln2/math.Ln10))
	numerator, denominator := new(big.Int).Abs(x.Num()), new(big.Int).Set(x.Denom())
	if shift > 0 {
		numerator.Mul(numerator, powerOfTen(shift))
	} else {
		denominator.Mul(denominator, powerOfTen(-shift))
	}
	excess := len(new(big.Int).Quo(numerator, denominator).String()) - digits
	denominator.Mul(denominator, powerOfTen(excess))
	whole, rest := numerator.QuoRem(numerator, denominator, new(big.Int))
	if side := rest.Lsh(rest, 1).Cmp(denominator); side > 0 || side == 0 && whole.Bit(0) == 1 {
		whole.Add(whole, big.NewInt(1))
	}
	return fromDigits(x.Sign() < 0, whole.String(), tens+excess-shift)
}
