// Package arith is the precision ladder: float64, double-double and
// multiprecision numbers behind one interface, so that an algorithm is written
// once and runs on every rung.
package arith

import "math/big"

// Field is the arithmetic of one rung, over numbers stored as T.
//
// The first pointer receives the result and may alias any operand. Numbers come
// from Vector or New and are copied with Set, never by assignment, because a
// multiprecision T refers to its digits; swapping two of them is fine. An
// undefined or overflowing operation gives a number that is not Finite and
// never panics. A Field holds scratch space, so each goroutine needs its own
// Clone.
type Field[T any] interface {
	Converter[T]
	Scalars[T]
	Functions[T]
	Vectors[T]

	// Bits is the precision: one operation errs by at most 2^-Bits of its result.
	Bits() int
	// Clone returns a Field that can work on the same numbers concurrently.
	Clone() Field[T]
	// New returns a zero. It allocates, so inner loops reuse their temporaries.
	New() *T
	// Vector returns n zeros, stored contiguously.
	Vector(n int) []T
}

// Converter moves numbers into and out of a rung, rounding to nearest.
type Converter[T any] interface {
	Set(z, x *T)
	SetInt(z *T, x int)
	SetFloat64(z *T, x float64)
	SetRat(z *T, x *big.Rat)
	SetDecimal(z *T, x Decimal)
	SetBig(z *T, x *big.Float)

	Float64(x *T) float64
	// Frexp returns x as frac·2^exp with 0.5 <= |frac| < 1, or 0, 0. Unlike
	// Float64 it holds at any magnitude.
	Frexp(x *T) (frac float64, exp int)
	// Big returns x exactly, or an infinity if x is not Finite.
	Big(x *T) *big.Float
}

// Scalars are the operations on single numbers.
type Scalars[T any] interface {
	Add(z, x, y *T)
	Sub(z, x, y *T)
	Mul(z, x, y *T)
	Quo(z, x, y *T)
	MulInt(z, x *T, n int)
	QuoInt(z, x *T, n int)
	// Ldexp sets z to x·2^exp.
	Ldexp(z, x *T, exp int)
	Neg(z, x *T)
	Abs(z, x *T)
	Floor(z, x *T)
	Sqrt(z, x *T)

	Sign(x *T) int
	Cmp(x, y *T) int
	CmpAbs(x, y *T) int
	Finite(x *T) bool
}

// Functions are the elementary functions, each good to a few units of 2^-Bits.
type Functions[T any] interface {
	Pi(z *T)
	Exp(z, x *T)
	Expm1(z, x *T)
	Log(z, x *T)
	Log1p(z, x *T)
	SinCos(sin, cos, x *T)
	Atan(z, x *T)
	Erf(z, x *T)
	PowInt(z, x *T, n int)
	// Pow sets z to x^y. A negative x takes integer powers only, and 0^0 is 1.
	Pow(z, x, y *T)
}

// Vectors are the kernels in which algorithms should spend their time. Slices
// in one call have equal lengths. A sum errs by at most len·2^-Bits of the sum
// of its terms' magnitudes.
type Vectors[T any] interface {
	Copy(z, x []T)
	Zero(z []T)
	// Dot sets z to x·y.
	Dot(z *T, x, y []T)
	// SubDot sets z to c - x·y.
	SubDot(z, c *T, x, y []T)
	// SumAbs sets z to the 1-norm of x.
	SumAbs(z *T, x []T)
	// AddScaled adds a·x to z. On the multiprecision rung Dot is the faster form.
	AddScaled(z []T, a *T, x []T)
	// Scale sets z to a·x.
	Scale(z []T, a *T, x []T)
	// MulEach sets z[i] to x[i]·y[i].
	MulEach(z, x, y []T)
	// ExpEach sets z[i] to exp(x[i]).
	ExpEach(z, x []T)
	// Rotate replaces (x, y) by (c·x + s·y, c·y - s·x).
	Rotate(x, y []T, c, s *T)
}
