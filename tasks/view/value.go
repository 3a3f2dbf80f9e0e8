package view

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Value is one cell: a number of any magnitude, a word, or nothing. A number is
// held by its logarithm, because results such as 1e-5000 have no float64.
type Value struct {
	// Text is the cell as results.csv prints it.
	Text     string
	IsNumber bool
	Sign     int8
	// Log10 is the logarithm of the magnitude: -Inf for 0 and +Inf for inf.
	Log10 float64
}

// Parse reads a cell.
func Parse(text string) Value {
	if text == "inf" {
		return Value{Text: text, IsNumber: true, Sign: 1, Log10: math.Inf(1)}
	}
	number, err := arith.ParseDecimal(text)
	if err == nil {
		return Value{Text: text, IsNumber: true, Sign: int8(number.Sign()), Log10: number.Log10()}
	}
	// A result, unlike an input, may have any exponent.
	mantissa, exponent, _ := strings.Cut(text, "e")
	number, err = arith.ParseDecimal(mantissa)
	power, badPower := strconv.Atoi(exponent)
	if err != nil || badPower != nil {
		return Value{Text: text}
	}
	return Value{Text: text, IsNumber: true, Sign: int8(number.Sign()), Log10: number.Log10() + float64(power)}
}

// Int returns a count as a Value.
func Int(n int) Value { return Parse(strconv.Itoa(n)) }

// PowerOfTen returns 10^exponent, to the given number of significant digits.
func PowerOfTen(exponent float64, digits int) Value {
	whole := math.Floor(exponent)
	mantissa := strconv.FormatFloat(math.Pow(10, exponent-whole), 'f', digits-1, 64)
	if strings.HasPrefix(mantissa, "10") {
		mantissa, whole = strconv.FormatFloat(1, 'f', digits-1, 64), whole+1
	}
	return Parse(mantissa + "e" + strconv.Itoa(int(whole)))
}

// Finite reports whether v is a number other than inf.
func (v Value) Finite() bool { return v.IsNumber && !math.IsInf(v.Log10, 1) }

// Positive reports whether v is finite and above zero, and so has a logarithm.
func (v Value) Positive() bool { return v.Finite() && v.Sign > 0 }

// IsZero reports whether v is the number 0.
func (v Value) IsZero() bool { return v.IsNumber && v.Sign == 0 }

// Scaled returns v/10^exponent.
func (v Value) Scaled(exponent float64) float64 {
	return float64(v.Sign) * math.Pow(10, v.Log10-exponent)
}

// Cmp orders numbers by size, and puts words after them. Words have no order among themselves.
func (v Value) Cmp(other Value) int {
	switch {
	case v.IsNumber && other.IsNumber:
		return cmp.Or(cmp.Compare(v.Sign, other.Sign), int(v.Sign)*cmp.Compare(v.Log10, other.Log10))
	case v.IsNumber:
		return -1
	case other.IsNumber:
		return 1
	}
	return 0
}

// Digits returns the number of significant digits that a number is printed with.
func (v Value) Digits() int {
	mantissa, _, _ := strings.Cut(v.Text, "e")
	if !strings.ContainsAny(v.Text, ".e") {
		mantissa = strings.TrimRight(mantissa, "0")
	}
	return len(strings.TrimLeft(strings.Replace(mantissa, ".", "", 1), "-0"))
}

// Short prints v for a sentence or a label: a number with at most four digits,
// and never more than its cell has; a long word cut off.
func (v Value) Short() string {
	const digits, longestWord = 4, 60
	if !v.Finite() || v.Sign == 0 {
		return Clip(v.Text, longestWord)
	}
	if _, err := strconv.Atoi(v.Text); err == nil && len(v.Text) <= 7 {
		return v.Text
	}
	known := min(v.Digits(), digits)
	rounded := PowerOfTen(v.Log10, known)
	text := rounded.Text
	if power := int(math.Floor(rounded.Log10 + 1e-9)); power >= -3 && power < digits {
		text = strconv.FormatFloat(rounded.Scaled(0), 'f', max(0, known-1-power), 64)
	}
	if v.Sign < 0 {
		return "-" + text
	}
	return text
}

// Clip cuts text to at most limit characters, marking the cut.
func Clip(text string, limit int) string {
	if letters := []rune(text); len(letters) > limit {
		return string(letters[:limit-1]) + "…"
	}
	return text
}

// Logarithm prints the decimal logarithm of a number that is not negative. Other values have none.
func (v Value) Logarithm() string {
	switch {
	case !v.IsNumber || v.Sign < 0:
		return ""
	case v.Sign == 0:
		return "-inf"
	case !v.Finite():
		return "inf"
	}
	return strconv.FormatFloat(v.Log10, 'f', 9, 64)
}
