package approx

import (
	"context"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// alongAxes applies a linear map of vectors of the given size along each axis
// of a tensor, which it destroys. The map may destroy its fibre.
func alongAxes[T any](ctx context.Context, f arith.Field[T], tensor []T, size, dim int, apply func(out, fibre []T)) ([]T, error) {
	next, out, fibres := f.Vector(len(tensor)), f.Vector(size), len(tensor)/size
	for range dim {
		// The last axis becomes the first, so dim steps restore the order.
		for i := range fibres {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			apply(out, tensor[i*size:(i+1)*size])
			for j := range out {
				f.Set(&next[j*fibres+i], &out[j])
			}
		}
		tensor, next = next, tensor
	}
	return tensor, nil
}

// firstAxisLast reorders a tensor whose entries are runs of count numbers.
func firstAxisLast(data []float64, size, count int) []float64 {
	moved, rest := make([]float64, len(data)), len(data)/(size*count)
	for i := range size {
		for j := range rest {
			copy(moved[(j*size+i)*count:][:count], data[(i*rest+j)*count:])
		}
	}
	return moved
}

func outerSum(slow, fast []float64) []float64 {
	sums := make([]float64, 0, len(slow)*len(fast))
	for _, a := range slow {
		for _, b := range fast {
			sums = append(sums, a+b)
		}
	}
	return sums
}

func fromBig[T any](f arith.Field[T], values []*big.Float) []T {
	z := f.Vector(len(values))
	for i, value := range values {
		f.SetBig(&z[i], value)
	}
	return z
}

func toBig[T any](f arith.Field[T], values []T) []*big.Float {
	z := make([]*big.Float, len(values))
	for i := range values {
		z[i] = f.Big(&values[i])
	}
	return z
}

func sequence(first, step, end int) []int {
	var indices []int
	for i := first; i < end; i += step {
		indices = append(indices, i)
	}
	return indices
}
