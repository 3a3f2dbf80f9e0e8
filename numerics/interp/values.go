package interp

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// nodeValues are the data to interpolate.
type nodeValues struct {
	field  arith.Field[arith.Multi]
	values []arith.Multi
	// noise is the size of their error.
	noise float64
}

// source computes the data to at least the given bits.
type source func(ctx context.Context, bits int) (nodeValues, error)

// guardBits keep the rounding of the nodes out of a steep target's values.
const guardBits = 60

// sampled returns the source of a target's own values.
func (p *problem) sampled(target *quad.Target) source {
	return func(ctx context.Context, bits int) (nodeValues, error) {
		f, dim := arith.Multiprecision(bits), p.set.Dim
		data := nodeValues{f, f.Vector(p.set.Len()), math.Inf(-1)}
		points, sampler := nodes.Points(f, p.set), quad.NewSampler(f, target)
		var singular []float64
		for axis := range dim {
			for _, s := range target.Singularities(axis) {
				singular = append(singular, s.At.Float64())
			}
		}
		near := math.Exp2(p.reach() - 40)
		delicate := func(x arith.Multi) bool {
			return slices.ContainsFunc(singular, func(at float64) bool { return !(math.Abs(at-f.Float64(&x)) > near) })
		}
		for i := range data.values {
			// Which side of a jump a node lies on must not depend on its rounding.
			var err error
			if point := points[i*dim : (i+1)*dim]; target.Oblique() || slices.ContainsFunc(point, delicate) {
				err = sampler.Exact(&data.values[i], exactPoint(f, p.set, i, point))
			} else {
				err = sampler.Eval(&data.values[i], point)
			}
			if err != nil {
				return data, err
			}
			if err := ctx.Err(); err != nil {
				return data, err
			}
			data.noise = max(data.noise, sampler.Log2Error())
		}
		return data, nil
	}
}

// exactPoint returns point i of the set or, if that is irrational, its rounded form.
func exactPoint[T any](f arith.Field[T], set *nodes.Set, i int, rounded []T) []*big.Rat {
	point := make([]*big.Rat, set.Dim)
	for axis := range point {
		var rational bool
		if point[axis], rational = set.Exact(i, axis); !rational {
			point[axis], _ = f.Big(&rounded[axis]).Rat(nil)
		}
	}
	return point
}
