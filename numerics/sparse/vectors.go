package sparse

import (
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// magnitude returns |x| as a float64. Tolerances and choices need no more.
func magnitude[T any](f arith.Field[T], x *T) float64 { return math.Abs(f.Float64(x)) }

// floats returns x as float64s, for reading only: on that rung it is x itself.
func floats[T any](f arith.Field[T], x []T) []float64 {
	if same, ok := any(x).([]float64); ok {
		return same
	}
	rounded := make([]float64, len(x))
	for i := range x {
		rounded[i] = f.Float64(&x[i])
	}
	return rounded
}

func largest(x []float64) float64 {
	size := 0.0
	for _, entry := range x {
		// A NaN wins, and stays.
		if entry = math.Abs(entry); entry > size || math.IsNaN(entry) {
			size = entry
		}
	}
	return size
}

// extend appends n zeros to x.
func extend[T any](f arith.Field[T], x []T, n int) []T { return append(x, f.Vector(n)...) }

// swapOut moves the last entry of x to place i and drops what was there.
func swapOut[E any](x []E, i int) []E {
	last := len(x) - 1
	x[i], x[last] = x[last], x[i]
	return x[:last]
}

// shiftOut drops entry i of x and keeps the order. The dropped number ends up
// just past the result, so that no two places share their digits.
func shiftOut[E any](x []E, i int) []E {
	dropped := x[i]
	x = slices.Delete(x, i, i+1)
	return append(x, dropped)[:len(x)]
}

// setSigned sets z to x times a sign.
func setSigned[T any](f arith.Field[T], z, x *T, sign int) {
	if sign < 0 {
		f.Neg(z, x)
	} else {
		f.Set(z, x)
	}
}

// scalar returns a new number with the value x.
func scalar[T any](f arith.Field[T], x float64) *T {
	z := f.New()
	f.SetFloat64(z, x)
	return z
}

// clone returns a new number with the value of x.
func clone[T any](f arith.Field[T], x *T) *T {
	z := f.New()
	f.Set(z, x)
	return z
}
