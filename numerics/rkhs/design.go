package rkhs

import (
	"context"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/parallel"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// design is a sample and a kernel on one rung.
type design[T any] struct {
	f         arith.Field[T]
	kernel    *kernel.Kernel
	evaluator *kernel.Evaluator[T]
	set       *sample.Set
	n         int
	points    []T
	values    []T
	// size is the 2-norm of the values.
	size     arith.Magnitude
	rounding kernel.Rounding
	roundoff arith.Magnitude
}

// tame bounds the binary exponents that the hardware rungs are trusted with:
// products of several such numbers stay within float64's range.
const tame = 150

// newDesign loads a sample, or returns arith.ErrPrecision if the rung cannot hold it.
func newDesign[T any](f arith.Field[T], k *kernel.Kernel, set *sample.Set) (*design[T], error) {
	values, err := sample.Values(f, set)
	if err != nil {
		return nil, err
	}
	d := &design[T]{
		f: f, kernel: k, evaluator: kernel.On(f, k), set: set, n: set.Len(),
		points: sample.Points(f, set), values: values, size: length(f, values), roundoff: arith.Roundoff(f),
	}
	d.rounding = d.evaluator.Rounding(d.points)
	if !d.holds(d.size) || !d.holds(d.rounding.Peak) || !d.holds(decimalSize(k.Width())) || !(d.rounding.Relative < -20) {
		return nil, arith.ErrPrecision
	}
	return d, nil
}

// holds reports whether the rung can be trusted with numbers of the given size.
// Zero is left to the multiprecision rung, where it cannot be an underflow.
func (d *design[T]) holds(size arith.Magnitude) bool {
	return wide(d.f) && size < arith.Unbounded || math.Abs(float64(size)) < tame
}

// wide reports whether a rung's exponents are all but unlimited.
func wide[T any](f arith.Field[T]) bool { return f.Bits() >= arith.WideBits }

func (d *design[T]) point(i int) []T { return d.points[i*d.kernel.Dim : (i+1)*d.kernel.Dim] }

// forEachRow calls body for each index below n on the cores of ctx, with a
// field and an evaluator of its own.
func (d *design[T]) forEachRow(ctx context.Context, n int, body func(f arith.Field[T], e *kernel.Evaluator[T], i int)) error {
	type worker struct {
		f arith.Field[T]
		e *kernel.Evaluator[T]
	}
	clone := func(worker) worker {
		f := d.f.Clone()
		return worker{f, kernel.On(f, d.kernel)}
	}
	const chunk = 16
	return parallel.ForWith(ctx, (n+chunk-1)/chunk, worker{d.f, d.evaluator}, clone, func(w worker, part int) error {
		for i := part * chunk; i < min(n, (part+1)*chunk); i++ {
			body(w.f, w.e, i)
		}
		return nil
	})
}

// section sets z to the kernel at x and the first len(z) points. On the hardware
// rungs, values too small to matter become zero: their products would be
// subnormal, and slow.
func (d *design[T]) section(e *kernel.Evaluator[T], z, x []T) {
	e.Row(z, x, d.points)
	negligible := d.rounding.Peak.Times(d.roundoff, -40).Float64()
	switch z := any(z).(type) {
	case []float64:
		for j, value := range z {
			if math.Abs(value) < negligible {
				z[j] = 0
			}
		}
	case []arith.Double:
		for j, value := range z {
			if math.Abs(value.Hi) < negligible {
				z[j] = arith.Double{}
			}
		}
	}
}

// fillLower sets the lower triangle of gram to that of the Gram matrix.
func (d *design[T]) fillLower(ctx context.Context, gram arith.Matrix[T]) error {
	defer arith.Phase(ctx, "gram", d.f.Bits())()
	return d.forEachRow(ctx, d.n, func(_ arith.Field[T], e *kernel.Evaluator[T], i int) {
		d.section(e, gram.Row(i)[:i+1], d.point(i))
	})
}

// newSquare returns room for the Gram matrix, or errTooLarge.
func (d *design[T]) newSquare() (arith.Matrix[T], error) {
	if d.f.Bits() > arith.Float64Bits && float64(d.n)*float64(d.n)*EntryBytes(d.f.Bits()) > MaxMatrixBytes {
		return arith.Matrix[T]{}, errTooLarge
	}
	return arith.NewMatrix(d.f, d.n, d.n), nil
}

// EntryBytes returns the room that one number takes on the rung with the given precision.
func EntryBytes(bits int) float64 {
	const multiHeader = 40
	switch bits = arith.RungBits(bits); bits {
	case arith.Float64Bits:
		return 8
	case arith.DoubleBits:
		return 16
	}
	return multiHeader + float64(bits/8)
}

// gram returns the whole Gram matrix.
func (d *design[T]) gram(ctx context.Context) (arith.Matrix[T], error) {
	gram, err := d.newSquare()
	if err != nil {
		return gram, err
	}
	if err := d.fillLower(ctx, gram); err != nil {
		return gram, err
	}
	return gram, mirror(ctx, d.f, gram)
}

// mirror copies the lower triangle of a square matrix into the upper.
func mirror[T any](ctx context.Context, f arith.Field[T], a arith.Matrix[T]) error {
	const tile = 32
	n, shared := a.Rows, wide(f)
	return linalg.ForStrips(ctx, f, n, tile, func(f arith.Field[T], top, bottom int) {
		for j := top + 1; j < n; j++ {
			for i := top; i < min(j, bottom); i++ {
				if shared {
					f.Set(&a.Data[i*n+j], &a.Data[j*n+i])
				} else {
					a.Data[i*n+j] = a.Data[j*n+i]
				}
			}
		}
	})
}

// diagonal returns K(x,x) at each point.
func (d *design[T]) diagonal() []T {
	diagonal := d.f.Vector(d.n)
	for i := range diagonal {
		d.evaluator.At(&diagonal[i], d.point(i), d.point(i))
	}
	return diagonal
}

// frobenius returns the Frobenius norm of a symmetric matrix, or up to √2 times
// that, from its lower triangle.
func frobenius[T any](f arith.Field[T], a arith.Matrix[T]) arith.Magnitude {
	sum, square := f.New(), f.New()
	for i := range a.Rows {
		f.Dot(square, a.Row(i)[:i+1], a.Row(i)[:i+1])
		f.Add(sum, sum, square)
	}
	return arith.SizeOf(f, sum).Times(arith.Size(2)).Sqrt()
}

// function returns the expansion at the design's points whose weights are the
// exact sum of the parts.
func function[T any](d *design[T], parts ...[]T) kernel.Expansion {
	bits := len(parts) * d.f.Bits()
	f := arith.Multiprecision(bits)
	sum, one := f.Vector(d.n), f.New()
	f.SetInt(one, 1)
	for _, part := range parts {
		f.AddScaled(sum, one, arith.Convert(f, d.f, part))
	}
	expansion := kernel.Expansion{Kernel: d.kernel.Spec, Centres: d.set.Coordinates(bits), Weights: make([]arith.Decimal, d.n)}
	for i := range sum {
		expansion.Weights[i] = arith.Round(f.Big(&sum[i]), int(float64(bits)*math.Log10(2))+3)
	}
	return expansion
}

// length returns the 2-norm of x.
func length[T any](f arith.Field[T], x []T) arith.Magnitude {
	norm := f.New()
	linalg.Norm(f, norm, x)
	return arith.SizeOf(f, norm)
}

func decimalSize(x arith.Decimal) arith.Magnitude { return arith.Magnitude(x.Log10() * math.Log2(10)) }

func count(n int) arith.Magnitude { return arith.Size(float64(n)) }

// around returns the Estimate x ± err.
func around[T any](f arith.Field[T], x *T, err arith.Magnitude) arith.Estimate {
	return arith.NewEstimate(f.Big(x), err.Big())
}

// exactScore is the score of predictions that equal their values.
func exactScore(lines int) sample.Score {
	return sample.Score{Lines: lines, Distance: arith.Estimate{Value: new(big.Float)}}
}
