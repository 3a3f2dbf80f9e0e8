package kernel

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Evaluator computes one kernel on one rung without allocating. Points are
// slices of Dim coordinates, and a list of points holds one after another.
// Each goroutine needs its own Evaluator, on its own Field.
type Evaluator[T any] struct {
	Kernel *Kernel

	field      arith.Field[T]
	profile    *Program[T]
	scale      *T // 1/σ²
	difference *T
	single     []T
}

// On returns an evaluator of k, which must have a Profile.
func On[T any](f arith.Field[T], k *Kernel) *Evaluator[T] {
	e := &Evaluator[T]{Kernel: k, field: f, profile: Compile(f, k.Profile), scale: f.New(), difference: f.New(), single: f.Vector(1)}
	width := k.Width().Rat()
	f.SetRat(e.scale, width.Inv(width.Mul(width, width)))
	return e
}

// Each sets z[i] to the kernel at the squared distance or the dot product
// raw[i], not yet divided by σ². The two may be the same slice.
func (e *Evaluator[T]) Each(z, raw []T) {
	e.field.Scale(z, e.scale, raw)
	e.profile.Run(z, z)
}

// At sets z to K(x,y).
func (e *Evaluator[T]) At(z *T, x, y []T) {
	e.Row(e.single, x, y)
	e.field.Set(z, &e.single[0])
}

// Row sets z[j] to K(x, point j) for the first len(z) points.
func (e *Evaluator[T]) Row(z, x, points []T) {
	e.Raw(z, x, points)
	e.Each(z, z)
}

// Raw sets z[j] to the squared distance or the dot product of x and point j,
// which kernels that differ only in σ can share.
func (e *Evaluator[T]) Raw(z, x, points []T) {
	f, dim := e.field, len(x)
	if e.Kernel.Form == DotProduct {
		for j := range z {
			f.Dot(&z[j], x, points[j*dim:(j+1)*dim])
		}
		return
	}
	if floats, ok := any(z).([]float64); ok {
		squaredDistances(floats, any(x).([]float64), any(points).([]float64))
		return
	}
	for j := range z {
		point := points[j*dim : (j+1)*dim]
		f.Sub(&z[j], &x[0], &point[0])
		f.Mul(&z[j], &z[j], &z[j])
		for axis := 1; axis < dim; axis++ {
			f.Sub(e.difference, &x[axis], &point[axis])
			f.Mul(e.difference, e.difference, e.difference)
			f.Add(&z[j], &z[j], e.difference)
		}
	}
}

// squaredDistances spares float64 three calls through the Field per coordinate.
func squaredDistances(z, x, points []float64) {
	for j := range z {
		sum := 0.0
		for axis, y := range points[j*len(x) : (j+1)*len(x)] {
			difference := x[axis] - y
			sum += float64(difference * difference)
		}
		z[j] = sum
	}
}

// Gram fills the n×n matrix z, stored by rows, with the kernel at all pairs of the n points.
func (e *Evaluator[T]) Gram(ctx context.Context, z, points []T) error {
	dim := e.Kernel.Dim
	n := len(points) / dim
	for i := range n {
		if err := ctx.Err(); err != nil {
			return err
		}
		e.Row(z[i*n:i*n+i+1], points[i*dim:(i+1)*dim], points)
		for j := range i {
			e.field.Set(&z[j*n+i], &z[i*n+j])
		}
	}
	return nil
}
