package arith

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
)

// The precision of the two fixed rungs, and the ladder's ceiling.
const (
	Float64Bits = 53
	DoubleBits  = 102
	MaxBits     = 16384
)

var (
	// ErrPrecision says that a computation broke down for want of bits or of
	// exponent range, so that a higher rung may succeed.
	ErrPrecision = errors.New("the working precision is too low")
	// ErrCeiling says that the top of the ladder is not enough.
	ErrCeiling = fmt.Errorf("more precision is needed than the ceiling of %d bits", MaxBits)
)

// Rungs holds one generic function, instantiated for each rung, that takes a
// problem P to a result R. Float64 and Double may be nil.
type Rungs[P, R any] struct {
	Float64 func(context.Context, Field[float64], P) (R, error)
	Double  func(context.Context, Field[Double], P) (R, error)
	Multi   func(context.Context, Field[Multi], P) (R, error)
}

// At runs the function on the cheapest rung that has the given precision. Above
// MaxBits it returns ErrCeiling.
func (r Rungs[P, R]) At(ctx context.Context, bits int, problem P) (result R, err error) {
	switch {
	case ctx.Err() != nil:
		return result, ctx.Err()
	case bits <= Float64Bits && r.Float64 != nil:
		return r.Float64(ctx, Float64, problem)
	case bits <= DoubleBits && r.Double != nil:
		return r.Double(ctx, DoubleDouble, problem)
	case bits <= MaxBits:
		return r.Multi(ctx, Multiprecision(bits), problem)
	}
	return result, ErrCeiling
}

// WideBits is the least precision that reaches the multiprecision rung. Ask for
// at least this where values may leave float64's range of exponents.
const WideBits = DoubleBits + 1

// RungBits returns the precision of the cheapest rung that has the given bits.
func RungBits(bits int) int {
	switch {
	case bits <= Float64Bits:
		return Float64Bits
	case bits <= DoubleBits:
		return DoubleBits
	}
	return (bits + 63) &^ 63
}

// DigitBits returns the relative accuracy, in bits, that lets an Estimate have the given digits.
func DigitBits(digits int) int { return int(math.Ceil(float64(digits)*math.Log2(10))) + 2 }

// Climb calls compute at rising precision, from bits on, until all its estimates
// have the given digits. compute bounds its own errors, or returns ErrPrecision.
// If the ladder or ctx ends first, Climb returns the last estimates, if any,
// with ErrCeiling or ctx's error.
func Climb(ctx context.Context, bits, digits int, compute func(bits int) ([]Estimate, error)) ([]Estimate, error) {
	var last []Estimate
	for bits = RungBits(min(bits, MaxBits)); ; {
		if err := ctx.Err(); err != nil {
			return last, err
		}
		estimates, err := compute(bits)
		next := 2*bits - 4
		switch {
		case err == nil:
			last = estimates
			worst := worstEstimate(estimates)
			if worst.Digits() >= digits {
				return last, nil
			}
			if accuracy := worst.Accuracy(); accuracy > 2 {
				next = max(bits+bits/8, bits+DigitBits(digits)-int(accuracy)+8)
			}
		case !errors.Is(err, ErrPrecision):
			return last, err
		}
		if bits == MaxBits {
			return last, ErrCeiling
		}
		bits = RungBits(min(next, MaxBits))
	}
}

func worstEstimate(estimates []Estimate) Estimate {
	worst := Exact(0)
	for _, estimate := range estimates {
		if estimate.Digits() < worst.Digits() {
			worst = estimate
		}
	}
	return worst
}

// Compare is Climb for a computation without an error bound: it runs compute at
// two precisions at least 26 bits apart and takes the results as Agreed. Values
// that are exactly zero never agree, so compute must leave those out.
func Compare(ctx context.Context, bits, digits int, compute func(bits int) ([]*big.Float, error)) ([]Estimate, error) {
	// The finer run of one round often serves as the coarser run of the next.
	var fine []*big.Float
	fineBits := 0
	return Climb(ctx, bits, digits, func(bits int) (estimates []Estimate, err error) {
		bits = min(bits, MaxBits-64)
		coarse := fine
		if bits != fineBits {
			if coarse, err = compute(bits); err != nil {
				return nil, err
			}
		}
		finer, err := compute(RungBits(bits + 1))
		if err != nil {
			return nil, err
		}
		fine, fineBits = finer, RungBits(bits+1)
		for i := range fine {
			estimates = append(estimates, Agreed(coarse[i], fine[i]))
		}
		return estimates, nil
	})
}
