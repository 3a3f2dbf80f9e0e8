package arith

import "math/big"

// Sub returns d - other exactly.
func (d Decimal) Sub(other Decimal) Decimal {
	if other.Sign() == 0 {
		return d
	}
	a, aExponent := d.Parts()
	b, bExponent := other.Parts()
	exponent := min(aExponent, bExponent)
	a.Mul(a, powerOfTen(aExponent-exponent))
	b.Mul(b, powerOfTen(bExponent-exponent))
	return decimalOfParts(a.Sub(a, b), exponent)
}

// Mul returns d·other exactly.
func (d Decimal) Mul(other Decimal) Decimal {
	if other == NewDecimal(1, 0) {
		return d
	}
	a, aExponent := d.Parts()
	b, bExponent := other.Parts()
	return decimalOfParts(a.Mul(a, b), aExponent+bExponent)
}

func decimalOfParts(significand *big.Int, exponent int) Decimal {
	if significand.IsInt64() {
		return NewDecimal(significand.Int64(), exponent)
	}
	negative := significand.Sign() < 0
	return fromDigits(negative, significand.Abs(significand).String(), exponent)
}

// Precision returns the number of significant digits of d.
func (d Decimal) Precision() int { return len(d.digits()) }
