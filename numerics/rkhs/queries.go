package rkhs

import (
	"context"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// queries are the test points of a design, at which its fits are scored.
type queries[T any] struct {
	train          *design[T]
	set            *sample.Set
	points, values []T
	relative       arith.Magnitude
	// signs says that only the sign of a prediction counts, so that the kernel's
	// values at one point may all be multiplied by one number.
	signs bool
	// reach is the root of K(x,x) at each point, times that number.
	reach []arith.Magnitude
	// sections holds the kernel at the points from first on, one to a row.
	sections arith.Matrix[T]
	first    int
	// distant evaluates the kernel where the rung's range is too small.
	distant       *design[arith.Multi]
	distantPoints []arith.Multi
}

// newQueries returns nil for a problem without test points.
func newQueries[T any](d *design[T], problem sample.Problem) (*queries[T], error) {
	if problem.Test == nil {
		return nil, nil
	}
	values, err := sample.Values(d.f, problem.Test)
	if err != nil {
		return nil, err
	}
	q := &queries[T]{
		train: d, set: problem.Test, points: sample.Points(d.f, problem.Test), values: values,
		signs: problem.Loss.Kind.Classifies(), reach: make([]arith.Magnitude, len(values)), first: -1,
	}
	rounding := d.rounding.Join(d.evaluator.Rounding(q.points))
	if !d.holds(rounding.Peak) || !d.holds(max(d.size, length(d.f, values))) || !(rounding.Relative < -20) {
		return nil, arith.ErrPrecision
	}
	q.relative = rounding.Relative
	q.sections = arith.NewMatrix(d.f, min(len(values), max(256, min(d.n, 4_000_000/d.n))), d.n)
	return q, nil
}

func (q *queries[T]) radial() bool { return q.train.kernel.Form == kernel.Radial }

// products returns the value of each row of weights, one to a column, at each point.
func (q *queries[T]) products(ctx context.Context, weights arith.Matrix[T]) (arith.Matrix[T], error) {
	f, total := q.train.f, len(q.values)
	products := arith.NewMatrix(f, total, weights.Rows)
	for first := 0; first < total; first += q.sections.Rows {
		end := min(total, first+q.sections.Rows)
		if err := q.load(ctx, first, end); err != nil {
			return products, err
		}
		sections := linalg.BlockOf(q.sections).RowRange(0, end-first)
		if err := linalg.MultiplyAll(ctx, f, linalg.BlockOf(products).RowRange(first, end), linalg.Replace, sections, linalg.BlockOf(weights).T()); err != nil {
			return products, err
		}
	}
	return products, nil
}

// load evaluates the kernel at the points from first up to end.
func (q *queries[T]) load(ctx context.Context, first, end int) error {
	if q.first == first {
		return nil
	}
	q.first = first
	d, dim := q.train, q.set.Dim()
	err := d.forEachRow(ctx, end-first, func(f arith.Field[T], e *kernel.Evaluator[T], row int) {
		x, own := q.points[(first+row)*dim:(first+row+1)*dim], f.New()
		e.Row(q.sections.Row(row), x, d.points)
		e.At(own, x, x)
		q.reach[first+row] = arith.SizeOf(f, own).Sqrt()
	})
	if !q.signs || !q.radial() {
		return err
	}
	const faint = -100 // log2
	sum := d.f.New()
	for i := first; i < end && err == nil; i++ {
		if d.f.SumAbs(sum, q.sections.Row(i-first)); d.kernel.Compact && wide(d.f) || arith.SizeOf(d.f, sum) < faint {
			if err = ctx.Err(); err == nil {
				err = q.magnify(q.sections.Row(i-first), i)
			}
		}
	}
	return err
}

// magnify sets section to a multiple of the kernel at point i, which lies so far
// from all training points that the values themselves may underflow.
func (q *queries[T]) magnify(section []T, i int) (err error) {
	d, dim := q.train, q.set.Dim()
	if q.distant == nil {
		if q.distant, err = newDesign(arith.Multiprecision(max(192, d.f.Bits())), d.kernel, d.set); err != nil {
			return err
		}
		q.distantPoints = sample.Points(q.distant.f, q.set)
	}
	f, x := q.distant.f, q.distantPoints[i*dim:(i+1)*dim]
	exact, sum := f.Vector(d.n), f.New()
	q.distant.evaluator.Row(exact, x, q.distant.points)
	if d.kernel.Compact {
		// At the very edge of the support, rounding leaves a trace of the kernel.
		trace := 3 * q.distant.rounding.Join(q.distant.evaluator.Rounding(x)).Relative
		for j := range exact {
			if arith.SizeOf(f, &exact[j]) < trace {
				f.SetInt(&exact[j], 0)
			}
		}
	}
	f.SumAbs(sum, exact)
	_, exponent := f.Frexp(sum)
	for j := range exact {
		f.Ldexp(&exact[j], &exact[j], -exponent)
	}
	arith.ConvertInto(d.f, section, f, exact)
	switch {
	case f.Sign(sum) > 0:
		q.reach[i] = arith.Magnitude(-exponent)
	case d.kernel.Compact:
		q.reach[i] = arith.Nothing
	default:
		q.reach[i] = arith.Unbounded
	}
	return nil
}

// outlook is what is known of one function at the queries.
type outlook[T any] struct {
	products arith.Matrix[T]
	// value and size are the columns of products for the weights and for their
	// absolute values, and mass is the sum of those.
	value, size int
	mass        arith.Magnitude
}

// absolute sets z to the absolute values of x and returns their sum.
func absolute[T any](f arith.Field[T], z, x []T) arith.Magnitude {
	for i := range x {
		f.Abs(&z[i], &x[i])
	}
	sum := f.New()
	f.SumAbs(sum, z)
	return arith.SizeOf(f, sum)
}

// score measures a function whose value at point i, if evaluated exactly, is
// within deviation(i) of the true solution's.
func (q *queries[T]) score(o outlook[T], deviation func(i int) arith.Magnitude) sample.Score {
	f, m := q.train.f, len(q.values)
	p := sample.Predictions[T]{Values: f.Vector(m), Errors: f.Vector(m), Sizes: f.Vector(m)}
	for i := range m {
		if q.reach[i] == arith.Nothing {
			continue
		}
		size := arith.SizeOf(f, o.products.At(i, o.size))
		if !q.radial() {
			size = o.mass.Times(q.reach[i], q.train.rounding.Peak.Sqrt())
		}
		err := q.rounding(size, o.mass).Plus(deviation(i))
		if q.reach[i] == arith.Unbounded {
			err = arith.Unbounded
		}
		f.Set(&p.Values[i], o.products.At(i, o.value))
		arith.SetMagnitude(f, &p.Errors[i], err)
		arith.SetMagnitude(f, &p.Sizes[i], size)
	}
	return sample.Measure(f, p, q.values)
}

// rounding bounds the error of a sum of weights times kernel values, from the
// sum of the terms' magnitudes and that of the weights'.
func (q *queries[T]) rounding(size, mass arith.Magnitude) arith.Magnitude {
	floor := arith.Nothing
	if !wide(q.train.f) {
		floor = max(mass, 0).Times(-900)
		if q.train.kernel.Compact {
			floor = floor.Plus(mass.Times(3 * q.relative))
		}
	}
	// A value far below the peak errs by more than its own share.
	average, excess := min(0, size.Over(mass)), arith.Size(2)
	switch {
	case size == arith.Nothing || !q.radial():
	case q.train.kernel.Compact:
		excess = arith.Size(4).Over(average / 4)
	default:
		excess = arith.Size(2 - 2*math.Ln2*float64(average))
	}
	return size.Times(q.relative, excess).Plus(floor)
}
