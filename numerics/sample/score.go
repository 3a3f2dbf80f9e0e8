package sample

import (
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Negligible is the share of the values' norm below which a residual or an
// objective that has no digit of its own counts as zero. A prediction that is
// this share of the terms that cancel in it counts as zero too.
const Negligible = 1e-30

// Score compares predictions with the values of a Set.
type Score struct {
	Lines int
	// Distance is the 2-norm of the residuals.
	Distance arith.Estimate
	// Misses counts the predictions that certainly differ in sign from their
	// values, 0 being positive, and Doubts those whose sign is not certain.
	Misses, Doubts int
}

// Predictions are a function's values at the points of a Set.
type Predictions[T any] struct {
	Values []T
	// Errors bound how far each value is from that of the true solution.
	Errors []T
	// Sizes, unless nil, hold the sum of the magnitudes of each value's terms.
	// Only with them can a prediction be found to be zero by cancellation.
	Sizes []T
}

// Measure scores predictions against values.
func Measure[T any](f arith.Field[T], p Predictions[T], values []T) Score {
	score := Score{Lines: len(values)}
	residuals, reach, floor := f.Vector(len(values)), f.New(), f.New()
	for i := range values {
		f.Sub(&residuals[i], &values[i], &p.Values[i])
		f.Abs(reach, &p.Values[i])
		f.Add(reach, reach, &p.Errors[i])
		if p.Sizes != nil {
			f.SetFloat64(floor, Negligible)
			f.Mul(floor, floor, &p.Sizes[i])
		}
		sign := 1
		switch {
		case !f.Finite(reach):
			score.Doubts++
			continue
		case f.CmpAbs(&p.Values[i], &p.Errors[i]) > 0:
			sign = f.Sign(&p.Values[i])
		case f.Cmp(reach, floor) > 0:
			score.Doubts++
			continue
		}
		if sign != f.Sign(&values[i]) {
			score.Misses++
		}
	}
	distance, err, size := Norm(f, residuals), Norm(f, p.Errors), Norm(f, values)
	if distance.IsInf() || err.IsInf() || size.IsInf() {
		return score
	}
	rounding := new(big.Float).Mul(distance, big.NewFloat(float64(len(values)+2)))
	rounding.Add(rounding, size)
	score.Distance = arith.Estimate{Value: distance, Err: err.Add(err, rounding.SetMantExp(rounding, -f.Bits()))}
	return score
}

// Norm returns the 2-norm of x, whose squares need not fit the rung, or an
// infinity if an entry is not finite.
func Norm[T any](f arith.Field[T], x []T) *big.Float {
	largest := f.New()
	for i := range x {
		if !f.Finite(&x[i]) {
			return new(big.Float).SetInf(false)
		}
		if f.CmpAbs(&x[i], largest) > 0 {
			f.Set(largest, &x[i])
		}
	}
	_, exponent := f.Frexp(largest)
	scaled := f.Vector(len(x))
	for i := range x {
		f.Ldexp(&scaled[i], &x[i], -exponent)
	}
	f.Dot(largest, scaled, scaled)
	f.Sqrt(largest, largest)
	norm := f.Big(largest)
	return norm.SetMantExp(norm, exponent)
}

// Pool returns the score of the lines of several sets together.
func Pool(scores ...Score) Score {
	const precision = 128
	var pooled Score
	squares, errors, known := new(big.Float).SetPrec(precision), new(big.Float).SetPrec(precision), true
	for _, score := range scores {
		pooled.Lines += score.Lines
		pooled.Misses += score.Misses
		pooled.Doubts += score.Doubts
		distance := score.Distance
		if known = known && distance.Value != nil; !known {
			continue
		}
		squares.Add(squares, new(big.Float).SetPrec(precision).Mul(distance.Value, distance.Value))
		if distance.Err != nil {
			errors.Add(errors, new(big.Float).Mul(distance.Err, distance.Err))
		}
	}
	if known {
		pooled.Distance = arith.Estimate{Value: squares.Sqrt(squares), Err: errors.Sqrt(errors)}
	}
	return pooled
}

// Vanishes reports whether an estimate is certainly Negligible beside size.
func Vanishes(e arith.Estimate, size *big.Float) bool {
	if e.Value == nil {
		return false
	}
	reach := new(big.Float).Abs(e.Value)
	if e.Err != nil {
		reach.Add(reach, e.Err)
	}
	return reach.Cmp(new(big.Float).Mul(size, big.NewFloat(Negligible))) <= 0
}
