package arith

import (
	"math"
	"slices"
	"strconv"
)

// Decimals is a long list of exact decimals that usually takes no more room
// than their float64 values: a decimal of up to 15 digits is the shortest one
// that rounds to its float64. The zero value is an empty list.
type Decimals struct {
	floats []float64
	// exact is empty until a number comes that its float64 does not determine.
	exact []Decimal
}

// NewDecimals returns a list of the given numbers.
func NewDecimals(values ...Decimal) *Decimals {
	list := new(Decimals)
	for _, value := range values {
		list.Append(value)
	}
	return list
}

// Grow makes room for n more numbers.
func (l *Decimals) Grow(n int) { l.floats = slices.Grow(l.floats, n) }

// Append adds d to the end of the list.
func (l *Decimals) Append(d Decimal) {
	if d.long != "" || max(d.significand, -d.significand) >= 1e15 || max(d.exponent, -d.exponent) > 290 {
		l.exact = append(l.exact, make([]Decimal, len(l.floats)-len(l.exact))...)
		l.exact = append(l.exact, d)
	}
	l.floats = append(l.floats, d.Float64())
}

// Len returns the number of entries.
func (l *Decimals) Len() int { return len(l.floats) }

// Floats returns the nearest float64 of each entry, which the caller must not
// modify. An entry outside float64's range appears as 0 or an infinity.
func (l *Decimals) Floats() []float64 { return l.floats }

// At returns entry i exactly.
func (l *Decimals) At(i int) Decimal {
	if i < len(l.exact) && l.exact[i] != (Decimal{}) {
		return l.exact[i]
	}
	f := l.floats[i]
	// Most data has few decimals, and then one product recovers the digits.
	if scaled := math.Round(f * 1e8); math.Abs(scaled) < 1e15 && scaled/1e8 == f {
		return NewDecimal(int64(scaled), -8)
	}
	return MustDecimal(strconv.FormatFloat(f, 'e', -1, 64))
}
