package arith

import (
	"math"
	"math/big"
	"math/bits"
)

// setWord sets z to sign·word·2^exp.
func (z *Multi) setWord(sign int, word uint64, exp int) {
	if word == 0 {
		z.setZero()
		return
	}
	clear(z.limbs)
	z.limbs[len(z.limbs)-1] = word << bits.LeadingZeros64(word)
	z.sign, z.exp = sign, exp+bits.Len64(word)
}

func (*multiField) SetInt(z *Multi, x int) {
	sign, magnitude := split(x)
	z.setWord(sign, magnitude, 0)
}

func (*multiField) SetFloat64(z *Multi, x float64) {
	if !finite(x) {
		z.setUndefined()
		return
	}
	frac, exp := math.Frexp(x)
	sign, magnitude := split(int(frac * (1 << 53)))
	z.setWord(sign, magnitude, exp-53)
}

// setBigInt sets z to x·2^exp.
func (f *multiField) setBigInt(z *Multi, x *big.Int, exp int) {
	words := x.Bits()
	limbs := f.scratch(len(words))
	for i, word := range words {
		limbs[i] = uint64(word)
	}
	z.round(x.Sign(), limbs, exp+64*len(limbs))
}

func (f *multiField) SetRat(z *Multi, x *big.Rat) {
	defer f.release(f.used)
	numerator := f.temp(len(z.limbs) + 1)
	f.setBigInt(numerator, x.Num(), 0)
	if x.Denom().IsInt64() {
		f.QuoInt(z, numerator, int(x.Denom().Int64()))
		return
	}
	denominator := f.temp(len(z.limbs) + 1)
	f.setBigInt(denominator, x.Denom(), 0)
	f.Quo(z, numerator, denominator)
}

func (f *multiField) SetDecimal(z *Multi, x Decimal) {
	defer f.release(f.used)
	significand, exponent := f.temp(len(z.limbs)+1), int(x.exponent)
	if x.long == "" {
		f.SetInt(significand, int(x.significand))
	} else {
		long, _ := x.Parts()
		f.setBigInt(significand, long, 0)
	}
	if -shortDigits <= exponent && exponent <= 0 {
		f.QuoInt(z, significand, int(math.Pow10(-exponent)))
		return
	}
	f.scaleByTen(z, significand, exponent)
}

// scaleByTen sets z to x·10^exponent.
func (f *multiField) scaleByTen(z, x *Multi, exponent int) {
	defer f.release(f.used)
	power := f.temp(len(z.limbs) + 1)
	f.SetInt(power, 10)
	f.PowInt(power, power, max(exponent, -exponent))
	if exponent < 0 {
		f.Quo(z, x, power)
	} else {
		f.Mul(z, x, power)
	}
}

func (f *multiField) SetBig(z *Multi, x *big.Float) {
	if x.IsInf() {
		z.setUndefined()
		return
	}
	var mantissa big.Float
	exp, width := x.MantExp(&mantissa), 64*(len(z.limbs)+1)
	whole, _ := mantissa.SetMantExp(&mantissa, width).Int(nil)
	f.setBigInt(z, whole, exp-width)
}

func (f *multiField) Float64(x *Multi) float64 { return ldexp(f.Frexp(x)) }

func (*multiField) Frexp(x *Multi) (frac float64, exp int) {
	if x.undefined() {
		return math.NaN(), 0
	}
	if x.sign == 0 {
		return 0, 0
	}
	head := x.limbFromTop(1)
	if x.lowestBit() < x.exp-64 {
		head |= 1 // breaks what would look like a tie
	}
	frac, exp = float64(head)*0x1p-64, x.exp
	if frac == 1 {
		frac, exp = 0.5, exp+1
	}
	return float64(x.sign) * frac, exp
}

// roughFloat64 returns z, of a size below 2^1000, to about 50 bits or as 0 if it is tiny.
func (z *Multi) roughFloat64() float64 {
	if z.exp < -900 {
		return 0
	}
	return float64(z.sign*int(z.limbFromTop(1)>>1)) * powerOfTwo(z.exp-63)
}

// log2 returns the logarithm of |z| to float64's absolute accuracy.
func (z *Multi) log2() float64 {
	return math.Log(float64(z.limbFromTop(1))*0x1p-64)*math.Log2E + float64(z.exp)
}

func (*multiField) Big(x *Multi) *big.Float {
	z := new(big.Float).SetPrec(uint(64 * len(x.limbs)))
	if x.undefined() {
		return z.SetInf(false)
	}
	if x.sign == 0 {
		return z
	}
	words := make([]big.Word, len(x.limbs))
	for i, limb := range x.limbs {
		words[i] = big.Word(limb)
	}
	z.SetInt(new(big.Int).SetBits(words))
	if x.sign < 0 {
		z.Neg(z)
	}
	return z.SetMantExp(z, x.exp-64*len(words))
}
