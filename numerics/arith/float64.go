package arith

import (
	"cmp"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/blas"
)

// Float64 is the lowest rung. It holds no state, so goroutines may share it.
var Float64 Field[float64] = float64Field{}

type float64Field struct{}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// powerOfTwo returns 2^exp, which must be a normal number.
func powerOfTwo(exp int) float64 { return math.Float64frombits(uint64(exp+1023) << 52) }

// ldexp is math.Ldexp, in one multiplication where that is possible.
func ldexp(x float64, exp int) float64 {
	if -1022 <= exp && exp <= 1023 {
		return x * powerOfTwo(exp)
	}
	return math.Ldexp(x, exp)
}

func (float64Field) Bits() int               { return Float64Bits }
func (f float64Field) Clone() Field[float64] { return f }
func (float64Field) New() *float64           { return new(float64) }
func (float64Field) Vector(n int) []float64  { return make([]float64, n) }

func (float64Field) Set(z, x *float64)                { *z = *x }
func (float64Field) SetInt(z *float64, x int)         { *z = float64(x) }
func (float64Field) SetFloat64(z *float64, x float64) { *z = x }
func (float64Field) SetRat(z *float64, x *big.Rat)    { *z, _ = x.Float64() }
func (float64Field) SetDecimal(z *float64, x Decimal) { *z = x.Float64() }
func (float64Field) SetBig(z *float64, x *big.Float)  { *z, _ = x.Float64() }
func (float64Field) Float64(x *float64) float64       { return *x }
func (float64Field) Frexp(x *float64) (float64, int)  { return math.Frexp(*x) }

func (float64Field) Big(x *float64) *big.Float {
	if math.IsNaN(*x) {
		return big.NewFloat(math.Inf(1))
	}
	return big.NewFloat(*x)
}

func (float64Field) Add(z, x, y *float64)         { *z = *x + *y }
func (float64Field) Sub(z, x, y *float64)         { *z = *x - *y }
func (float64Field) Mul(z, x, y *float64)         { *z = *x * *y }
func (float64Field) Quo(z, x, y *float64)         { *z = *x / *y }
func (float64Field) MulInt(z, x *float64, n int)  { *z = *x * float64(n) }
func (float64Field) QuoInt(z, x *float64, n int)  { *z = *x / float64(n) }
func (float64Field) Ldexp(z, x *float64, exp int) { *z = ldexp(*x, exp) }
func (float64Field) Neg(z, x *float64)            { *z = -*x }
func (float64Field) Abs(z, x *float64)            { *z = math.Abs(*x) }
func (float64Field) Floor(z, x *float64)          { *z = math.Floor(*x) }
func (float64Field) Sqrt(z, x *float64)           { *z = math.Sqrt(*x) }
func (float64Field) Cmp(x, y *float64) int        { return cmp.Compare(*x, *y) }
func (float64Field) CmpAbs(x, y *float64) int     { return cmp.Compare(math.Abs(*x), math.Abs(*y)) }
func (float64Field) Finite(x *float64) bool       { return finite(*x) }

func (float64Field) Sign(x *float64) int {
	switch {
	case *x > 0:
		return 1
	case *x < 0:
		return -1
	}
	return 0
}

func (float64Field) Pi(z *float64)       { *z = math.Pi }
func (float64Field) Exp(z, x *float64)   { *z = math.Exp(*x) }
func (float64Field) Expm1(z, x *float64) { *z = math.Expm1(*x) }
func (float64Field) Log1p(z, x *float64) { *z = math.Log1p(*x) }
func (float64Field) Atan(z, x *float64)  { *z = math.Atan(*x) }
func (float64Field) Erf(z, x *float64)   { *z = math.Erf(*x) }

func (float64Field) Log(z, x *float64) {
	if *x < 0x1p-1022 { // package math gets subnormal numbers wrong on amd64
		*z = math.Log(*x*0x1p64) - 64*math.Ln2
		return
	}
	*z = math.Log(*x)
}

func (float64Field) SinCos(sin, cos, x *float64) {
	angle := *x
	*sin, *cos = math.Sincos(angle)
	// Package math loses relative accuracy next to a multiple of π/2, and sooner at a huge angle.
	if size := math.Abs(angle); size >= 0x1p29 || size > 1 && min(math.Abs(*sin), math.Abs(*cos)) < size*0x1p-45 {
		s, c := Double{Hi: angle}.sinCos()
		*sin, *cos = s.Hi, c.Hi
	}
}

// PowInt and Pow go through double-double, because math.Pow errs by about as many units as the exponent.
func (float64Field) PowInt(z, x *float64, n int) {
	switch n {
	case 1:
		*z = *x
	case 2:
		*z = *x * *x
	case -1:
		*z = 1 / *x
	default:
		*z = Double{Hi: *x}.roughPowInt(n).Hi
	}
}

func (float64Field) Pow(z, x, y *float64) {
	switch {
	case math.Abs(*y) <= 4 || *x == 0:
		*z = math.Pow(*x, *y)
	case *x > 0:
		*z = Double{Hi: *x}.log().Mul(Double{Hi: *y}).exp().Hi
	default:
		*z = Double{Hi: *x}.pow(Double{Hi: *y}).Hi
	}
}

func (float64Field) Copy(z, x []float64)                  { copy(z, x) }
func (float64Field) Zero(z []float64)                     { clear(z) }
func (float64Field) Dot(z *float64, x, y []float64)       { *z = blas.Dot(x, y) }
func (float64Field) SubDot(z, c *float64, x, y []float64) { *z = *c - blas.Dot(x, y) }
func (float64Field) SumAbs(z *float64, x []float64)       { *z = blas.SumAbs(x) }
func (float64Field) MulEach(z, x, y []float64)            { blas.Mul(z, x, y) }

func (float64Field) AddScaled(z []float64, a *float64, x []float64) { blas.Axpy(z, *a, x) }
func (float64Field) Scale(z []float64, a *float64, x []float64)     { blas.Scale(z, *a, x) }
func (float64Field) ExpEach(z, x []float64)                         { blas.Exp(z, x) }
func (float64Field) Rotate(x, y []float64, c, s *float64)           { blas.Rotate(x, y, *c, *s) }
