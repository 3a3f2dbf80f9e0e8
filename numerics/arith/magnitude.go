package arith

import (
	"math"
	"math/big"
)

// Magnitude is a non-negative number held as its binary logarithm: cheap
// arithmetic for error bounds, whose sizes may lie far outside float64's range.
// Magnitudes compare as their numbers do, and the zero value stands for 1.
type Magnitude float64

// The magnitudes of zero and of a number without bound.
var (
	Nothing   = Magnitude(math.Inf(-1))
	Unbounded = Magnitude(math.Inf(1))
)

// Size returns the Magnitude of x.
func Size(x float64) Magnitude { return SizeOf(Float64, &x) }

// SizeOf returns the Magnitude of a number of any rung.
func SizeOf[T any](f Field[T], x *T) Magnitude {
	if !f.Finite(x) {
		return Unbounded
	}
	return Magnitude(Log2(f, x))
}

// SizeOfBig returns the Magnitude of x.
func SizeOfBig(x *big.Float) Magnitude { return Magnitude(BigLog2(x)) }

// Roundoff returns the relative error of one operation in f.
func Roundoff[T any](f Field[T]) Magnitude { return Magnitude(-f.Bits()) }

// Plus returns m + other.
func (m Magnitude) Plus(other Magnitude) Magnitude {
	high, low := max(m, other), min(m, other)
	if !(high-low < 64) {
		return high
	}
	return high + Magnitude(math.Log2(1+math.Exp2(float64(low-high))))
}

// Times returns the product of m and the factors. Nothing times anything is Nothing.
func (m Magnitude) Times(factors ...Magnitude) Magnitude {
	for _, factor := range factors {
		if m == Nothing || factor == Nothing {
			return Nothing
		}
		m += factor
	}
	return m
}

// Over returns m divided by other.
func (m Magnitude) Over(other Magnitude) Magnitude { return m.Times(-other) }

// Sqrt returns the square root of m.
func (m Magnitude) Sqrt() Magnitude { return m / 2 }

// Float64 returns the number, which may underflow or overflow.
func (m Magnitude) Float64() float64 { return math.Exp2(float64(m)) }

// Big returns the number.
func (m Magnitude) Big() *big.Float {
	fraction, exponent := m.split()
	z := big.NewFloat(fraction)
	return z.SetMantExp(z, exponent)
}

// SetMagnitude sets z to the number that m stands for.
func SetMagnitude[T any](f Field[T], z *T, m Magnitude) {
	fraction, exponent := m.split()
	f.SetFloat64(z, fraction)
	f.Ldexp(z, z, exponent)
}

func (m Magnitude) split() (fraction float64, exponent int) {
	switch {
	case m == Nothing:
		return 0, 0
	case !(m < maxExp):
		return math.Inf(1), 0
	}
	m = max(m, 2-maxExp)
	whole := math.Floor(float64(m))
	return math.Exp2(float64(m) - whole), int(whole)
}
