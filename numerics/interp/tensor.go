package interp

import (
	"context"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/parallel"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// blockFunction sets z to a function's values on a tensor grid, with the first axis varying slowest.
type blockFunction[T any] func(z []T, axes []quad.Axis[T]) error

func pointByPoint[T any](ctx context.Context, f arith.Field[T], dim int, at func(z *T, x []T)) blockFunction[T] {
	x := f.Vector(dim)
	return func(z []T, axes []quad.Axis[T]) error {
		for i := range z {
			for a, rest := dim-1, i; a >= 0; a-- {
				points := axes[a].Points
				f.Set(&x[a], &points[rest%len(points)])
				rest /= len(points)
			}
			if at(&z[i], x); ctx.Err() != nil {
				return ctx.Err()
			}
		}
		return nil
	}
}

// alongAxes applies a linear map to every line of n entries of a tensor of the given order, in place.
func alongAxes[T any](ctx context.Context, tensor []T, n, order int, apply func(line []T)) error {
	line := make([]T, n)
	for stride := 1; order > 0; order, stride = order-1, stride*n {
		for i := range len(tensor) / n {
			start := i/stride*stride*n + i%stride
			for j := range line {
				line[j] = tensor[start+j*stride]
			}
			apply(line)
			for j := range line {
				tensor[start+j*stride] = line[j]
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
	}
	return nil
}

// kronecker evaluates an interpolant on tensor nodes by summing out one axis at
// a time, last first. Blocks that share their last axes share that work.
type kronecker[T any] struct {
	field arith.Field[T]
	n     int
	// along sets its first argument to the one-axis functions at a coordinate.
	along func(u, x []T)
	root  partial[T]
	held  int
}

// partial is the tensor with some last axes summed out at the given points.
// The axes that are done come first, and the next to do is last.
type partial[T any] struct {
	points, values []T
	next           map[float64]*partial[T]
}

// maxHeld bounds the numbers kept in partial sums, beside a few copies of the tensor.
const maxHeld = 1 << 19

func (k *kronecker[T]) on(ctx context.Context) blockFunction[T] {
	return func(z []T, axes []quad.Axis[T]) error {
		if k.held > maxHeld+4*len(k.root.values) {
			k.root.next, k.held = nil, 0
		}
		from := &k.root
		for a := len(axes) - 1; a > 0; a-- {
			points := axes[a].Points
			key := k.field.Float64(&points[0]) + float64(len(points))*k.field.Float64(&points[len(points)-1])
			to := from.next[key]
			if to == nil || !slices.EqualFunc(to.points, points, func(x, y T) bool { return k.field.Cmp(&x, &y) == 0 }) {
				to = &partial[T]{points: arith.CloneVector(k.field, points), values: k.field.Vector(len(from.values) / k.n * len(points))}
				if err := k.contract(ctx, to.values, from.values, points); err != nil {
					return err
				}
				if from.next == nil {
					from.next = map[float64]*partial[T]{}
				}
				from.next[key], k.held = to, k.held+len(to.values)
			}
			from = to
		}
		return k.contract(ctx, z, from.values, axes[0].Points)
	}
}

func (k *kronecker[T]) contract(ctx context.Context, z, tensor, points []T) error {
	lines, functions := len(tensor)/k.n, arith.NewMatrix(k.field, len(points), k.n)
	for i := range points {
		k.along(functions.Row(i), points[i:i+1])
	}
	return parallel.ForWith(ctx, len(points), k.field, arith.Field[T].Clone, func(f arith.Field[T], i int) error {
		for line := range lines {
			f.Dot(&z[i*lines+line], functions.Row(i), tensor[line*k.n:(line+1)*k.n])
		}
		return nil
	})
}

// powerProduct builds up ΠK(xₐ,xₐ) - Π(K(xₐ,xₐ) - P²(xₐ)), the squared power
// function of a Kronecker product, as a sum in which nothing cancels.
type powerProduct[T any] struct {
	field                arith.Field[T]
	sum, explained, term *T
}

func newPowerProduct[T any](f arith.Field[T]) powerProduct[T] {
	return powerProduct[T]{f, f.New(), f.New(), f.New()}
}

func (p powerProduct[T]) reset() {
	p.field.SetInt(p.sum, 0)
	p.field.SetInt(p.explained, 1)
}

func (p powerProduct[T]) include(squaredPower, diagonal *T) {
	f := p.field
	f.Mul(p.sum, p.sum, diagonal)
	f.Mul(p.term, p.explained, squaredPower)
	f.Add(p.sum, p.sum, p.term)
	f.Sub(p.term, diagonal, squaredPower)
	f.Mul(p.explained, p.explained, p.term)
}
