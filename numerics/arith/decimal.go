package arith

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// MaxDecimalExponent bounds the decimal exponent of an input number.
const MaxDecimalExponent = 100_000

// Errors of ParseDecimal.
var (
	ErrNotANumber    = errors.New("not a number")
	ErrExponentLimit = fmt.Errorf("a number's exponent must lie within ±%d", MaxDecimalExponent)
)

// Decimal is an exact, immutable decimal number: 0.1 is 1/10 and 1e-400 is not
// zero. The zero value is 0. Equal numbers compare equal with ==.
type Decimal struct {
	// The value is significand·10^exponent, with no trailing zero in the significand.
	significand int64
	exponent    int32
	// long holds a significand of more than shortDigits digits, with its sign.
	long string
}

const shortDigits = 18

// NewDecimal returns significand·10^exponent.
func NewDecimal(significand int64, exponent int) Decimal {
	if significand == 0 {
		return Decimal{}
	}
	for significand%10 == 0 {
		significand /= 10
		exponent++
	}
	if significand <= -1e18 || significand >= 1e18 {
		return Decimal{exponent: int32(exponent), long: strconv.FormatInt(significand, 10)}
	}
	return Decimal{significand: significand, exponent: int32(exponent)}
}

// ParseDecimal reads forms such as -12, 010, .5, 3. and 1E-400.
func ParseDecimal(text string) (Decimal, error) {
	negative := strings.HasPrefix(text, "-")
	if negative || strings.HasPrefix(text, "+") {
		text = text[1:]
	}
	var significand int64
	digits, significant, point, end := 0, 0, -1, 0
	for ; end < len(text); end++ {
		digit := text[end] - '0'
		if digit > 9 {
			if text[end] != '.' || point >= 0 {
				break
			}
			point = digits
			continue
		}
		digits++
		if digit != 0 || significant > 0 {
			significant++
		}
		significand = significand*10 + int64(digit) // overflows only where it is not used
	}
	if digits == 0 {
		return Decimal{}, ErrNotANumber
	}
	exponent, err := parseExponent(text[end:])
	if err != nil || significant == 0 {
		return Decimal{}, err
	}
	if point >= 0 {
		exponent -= digits - point
	}
	if magnitude := exponent + significant - 1; magnitude > MaxDecimalExponent || magnitude < -MaxDecimalExponent {
		return Decimal{}, ErrExponentLimit
	}
	if significant > shortDigits {
		return fromDigits(negative, strings.Replace(text[:end], ".", "", 1), exponent), nil
	}
	if negative {
		significand = -significand
	}
	return NewDecimal(significand, exponent), nil
}

func parseExponent(text string) (int, error) {
	if text == "" {
		return 0, nil
	}
	if text[0] != 'e' && text[0] != 'E' {
		return 0, ErrNotANumber
	}
	exponent, err := strconv.ParseInt(text[1:], 10, 31)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, ErrExponentLimit
	case err != nil:
		return 0, ErrNotANumber
	}
	return int(exponent), nil
}

func fromDigits(negative bool, digits string, exponent int) Decimal {
	trimmed := strings.TrimRight(digits, "0")
	exponent += len(digits) - len(trimmed)
	trimmed = strings.TrimLeft(trimmed, "0")
	short := len(trimmed) <= shortDigits
	if negative {
		trimmed = "-" + trimmed
	}
	if short {
		significand, _ := strconv.ParseInt(trimmed, 10, 64) // no digits at all is 0
		return NewDecimal(significand, exponent)
	}
	return Decimal{exponent: int32(exponent), long: strings.Clone(trimmed)}
}

// MustDecimal is ParseDecimal for constants; it panics on an error.
func MustDecimal(text string) Decimal {
	d, err := ParseDecimal(text)
	if err != nil {
		panic(fmt.Sprintf("arith: %q: %v", text, err))
	}
	return d
}

// digits returns the significand's digits without the sign.
func (d Decimal) digits() string {
	if d.long != "" {
		return strings.TrimPrefix(d.long, "-")
	}
	return strconv.FormatInt(max(d.significand, -d.significand), 10)
}

// Parts returns d as significand·10^exponent.
func (d Decimal) Parts() (significand *big.Int, exponent int) {
	significand = big.NewInt(d.significand)
	if d.long != "" {
		significand.SetString(d.long, 10)
	}
	return significand, int(d.exponent)
}

// Rat returns d exactly.
func (d Decimal) Rat() *big.Rat {
	if d.long == "" && -shortDigits <= d.exponent && d.exponent < 0 {
		// Only twos and fives can cancel, which spares package big's search for a common divisor.
		numerator, denominator := d.significand, int64(math.Pow10(int(-d.exponent)))
		for numerator%2 == 0 && denominator%2 == 0 {
			numerator, denominator = numerator/2, denominator/2
		}
		for numerator%5 == 0 && denominator%5 == 0 {
			numerator, denominator = numerator/5, denominator/5
		}
		x := new(big.Rat).Set(new(big.Rat).SetInt64(numerator)) // Set makes Denom a reference
		x.Denom().SetInt64(denominator)
		return x
	}
	significand, exponent := d.Parts()
	if exponent < 0 {
		return new(big.Rat).SetFrac(significand, powerOfTen(-exponent))
	}
	return new(big.Rat).SetInt(significand.Mul(significand, powerOfTen(exponent)))
}

func powerOfTen(n int) *big.Int {
	if n <= shortDigits {
		return big.NewInt(int64(math.Pow10(n)))
	}
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

// Float64 returns the nearest float64, which may be 0 or infinite.
func (d Decimal) Float64() float64 {
	// Both operands are exact here, so the one operation rounds correctly.
	if e := int(d.exponent); d.long == "" && max(d.significand, -d.significand) < 1<<53 && max(e, -e) <= 22 {
		if e < 0 {
			return float64(d.significand) / math.Pow10(-e)
		}
		return float64(d.significand) * math.Pow10(e)
	}
	f, _ := strconv.ParseFloat(d.String(), 64) // out of range gives the infinity wanted
	return f
}

// Log10 returns the logarithm of |d| at any magnitude.
func (d Decimal) Log10() float64 {
	if d.long == "" {
		return math.Log10(math.Abs(float64(d.significand))) + float64(d.exponent)
	}
	digits := d.digits()
	head, _ := strconv.ParseFloat(digits[:shortDigits], 64)
	return math.Log10(head) + float64(len(digits)-shortDigits) + float64(d.exponent)
}

// Int returns d if it is an integer below 1e15 in size.
func (d Decimal) Int() (n int, ok bool) {
	if f := d.Float64(); d.exponent >= 0 && math.Abs(f) < 1e15 {
		return int(f), true
	}
	return 0, false
}

// Sign returns -1, 0 or 1.
func (d Decimal) Sign() int {
	switch {
	case d.significand < 0 || strings.HasPrefix(d.long, "-"):
		return -1
	case d == Decimal{}:
		return 0
	}
	return 1
}

// Cmp returns the sign of d - other.
func (d Decimal) Cmp(other Decimal) int {
	sign := d.Sign()
	if d == other {
		return 0
	}
	if sign != other.Sign() {
		return max(-1, min(1, sign-other.Sign()))
	}
	a, b := d.digits(), other.digits()
	if longer := len(a) + int(d.exponent) - len(b) - int(other.exponent); longer != 0 {
		return sign * max(-1, min(1, longer))
	}
	return sign * strings.Compare(a, b)
}

// String prints d exactly: plainly at everyday sizes, otherwise in e-notation.
func (d Decimal) String() string {
	digits, exponent, sign := d.digits(), int(d.exponent), ""
	if d.Sign() < 0 {
		sign = "-"
	}
	point := len(digits) + exponent
	switch {
	case exponent > 8 || point < -5:
		if len(digits) > 1 {
			digits = digits[:1] + "." + digits[1:]
		}
		return sign + digits + "e" + strconv.Itoa(point-1)
	case exponent >= 0:
		return sign + digits + strings.Repeat("0", exponent)
	case point > 0:
		return sign + digits[:point] + "." + digits[point:]
	}
	return sign + "0." + strings.Repeat("0", -point) + digits
}

// MarshalText implements encoding.TextMarshaler.
func (d Decimal) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Decimal) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDecimal(string(text))
	return err
}
