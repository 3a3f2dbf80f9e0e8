package arith

import (
	"cmp"
	"math"
	"math/big"
)

// DoubleDouble is the middle rung. It holds no state, so goroutines may share it.
var DoubleDouble Field[Double] = doubleField{}

type doubleField struct{}

func (doubleField) Bits() int              { return DoubleBits }
func (f doubleField) Clone() Field[Double] { return f }
func (doubleField) New() *Double           { return new(Double) }
func (doubleField) Vector(n int) []Double  { return make([]Double, n) }

func (doubleField) Set(z, x *Double)                { *z = *x }
func (doubleField) SetInt(z *Double, x int)         { *z = doubleOfInt(x) }
func (doubleField) SetFloat64(z *Double, x float64) { *z = Double{Hi: x} }
func (doubleField) Float64(x *Double) float64       { return x.Hi }
func (doubleField) Frexp(x *Double) (float64, int)  { return math.Frexp(x.Hi) }

func (doubleField) SetRat(z *Double, x *big.Rat) {
	if x.Num().IsInt64() && x.Denom().IsInt64() {
		*z = doubleOfInt(int(x.Num().Int64())).Quo(doubleOfInt(int(x.Denom().Int64())))
		return
	}
	*z = viaMulti(Double{}, func(f *multiField, z, _ *Multi) { f.SetRat(z, x) })
}

func (doubleField) SetDecimal(z *Double, x Decimal) {
	// Powers of ten up to 1e22 are exact in float64.
	switch e := int(x.exponent); {
	case x.long != "" || max(e, -e) > 22:
		*z = viaMulti(Double{}, func(f *multiField, z, _ *Multi) { f.SetDecimal(z, x) })
	case e < 0:
		*z = doubleOfInt(int(x.significand)).Quo(Double{Hi: math.Pow10(-e)})
	default:
		*z = doubleOfInt(int(x.significand)).Mul(Double{Hi: math.Pow10(e)})
	}
}

func (doubleField) SetBig(z *Double, x *big.Float) {
	*z = viaMulti(Double{}, func(f *multiField, z, _ *Multi) { f.SetBig(z, x) })
}

func (f doubleField) Big(x *Double) *big.Float {
	if !f.Finite(x) {
		return big.NewFloat(math.Inf(1))
	}
	_, high := math.Frexp(x.Hi)
	_, low := math.Frexp(cmp.Or(x.Lo, x.Hi))
	z := new(big.Float).SetPrec(uint(max(DoubleBits, high-low+54)))
	return z.Add(big.NewFloat(x.Hi), big.NewFloat(x.Lo))
}

func (doubleField) Add(z, x, y *Double)         { *z = x.Add(*y) }
func (doubleField) Sub(z, x, y *Double)         { *z = x.Add(y.Neg()) }
func (doubleField) Mul(z, x, y *Double)         { *z = x.Mul(*y) }
func (doubleField) Quo(z, x, y *Double)         { *z = x.Quo(*y) }
func (doubleField) MulInt(z, x *Double, n int)  { *z = x.Mul(doubleOfInt(n)) }
func (doubleField) QuoInt(z, x *Double, n int)  { *z = x.Quo(doubleOfInt(n)) }
func (doubleField) Ldexp(z, x *Double, exp int) { *z = x.ldexp(exp) }
func (doubleField) Neg(z, x *Double)            { *z = x.Neg() }
func (doubleField) Abs(z, x *Double)            { *z = x.Abs() }
func (doubleField) Sqrt(z, x *Double)           { *z = x.Sqrt() }
func (doubleField) Sign(x *Double) int          { return float64Field{}.Sign(&x.Hi) }
func (doubleField) Finite(x *Double) bool       { return finite(x.Hi) && finite(x.Lo) }

func (doubleField) Floor(z, x *Double) {
	if whole := math.Floor(x.Hi); whole != x.Hi {
		*z = Double{Hi: whole}
		return
	}
	*z = quickSum(x.Hi, math.Floor(x.Lo))
}

func (doubleField) Cmp(x, y *Double) int {
	if x.Hi != y.Hi {
		return cmp.Compare(x.Hi, y.Hi)
	}
	return cmp.Compare(x.Lo, y.Lo)
}

func (f doubleField) CmpAbs(x, y *Double) int {
	a, b := x.Abs(), y.Abs()
	return f.Cmp(&a, &b)
}

func (doubleField) Pi(z *Double)               { *z = Double{piHigh, piMiddle} }
func (doubleField) Exp(z, x *Double)           { *z = x.exp() }
func (doubleField) Expm1(z, x *Double)         { *z = x.expm1() }
func (doubleField) Log(z, x *Double)           { *z = x.log() }
func (doubleField) Log1p(z, x *Double)         { *z = x.log1p() }
func (doubleField) SinCos(sin, cos, x *Double) { *sin, *cos = x.sinCos() }
func (doubleField) Atan(z, x *Double)          { *z = x.atan() }
func (doubleField) Erf(z, x *Double)           { *z = viaMulti(*x, (*multiField).Erf) }
func (doubleField) PowInt(z, x *Double, n int) { *z = x.powInt(n) }
func (doubleField) Pow(z, x, y *Double)        { *z = x.pow(*y) }
