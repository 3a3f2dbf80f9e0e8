package rkhs

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// span describes the range of a Gram matrix that may be singular.
type span struct {
	// basis lists lines whose kernel sections are independent and span all.
	basis []int
	// essential marks the lines of the basis for which the others cannot stand in.
	essential []bool
	// feasible says that the values lie in the range.
	feasible bool
	// pivot is the least in the Cholesky factorisation of the basis, if that was needed.
	pivot arith.Magnitude
}

// findSpan returns the span of the training points. For a strictly positive
// definite kernel it follows from which of them are repeated.
func (j *job) findSpan(ctx context.Context) (s *span, err error) {
	switch {
	case j.span != nil:
	case j.Kernel.Strict:
		j.span = distinctSpan(j.Train)
	default:
		j.span, err = j.revealSpan(ctx)
	}
	return j.span, err
}

func distinctSpan(set *sample.Set) *span {
	s, place := &span{feasible: set.Conflict() == nil}, map[int]int{}
	for i, first := range set.Firsts() {
		if first == i {
			place[i], s.basis, s.essential = len(s.basis), append(s.basis, i), append(s.essential, true)
		} else {
			s.essential[place[first]] = false
		}
	}
	return s
}

// revealSpan finds the span by pivoted Cholesky factorisation. A pivot, or what
// is left of a value, is not zero once it stands clear of rounding. It counts as
// zero only if it is still at that level with thoroughBits.
func (j *job) revealSpan(ctx context.Context) (*span, error) {
	rungs := arith.Rungs[*job, *span]{Float64: reveal[float64], Double: reveal[arith.Double], Multi: reveal[arith.Multi]}
	for bits := arith.Float64Bits; ; bits = nextBits(bits) {
		s, err := rungs.At(ctx, bits, j)
		switch {
		case !errors.Is(err, arith.ErrPrecision):
			return s, err
		case bits == arith.MaxBits:
			return nil, arith.ErrCeiling
		}
	}
}

// thoroughBits is a precision at which the input cannot hide a small number: a
// good many bits, and several times those that any coordinate or value spans.
func (j *job) thoroughBits() int {
	spanned := func(x arith.Decimal) float64 {
		if x.Sign() == 0 {
			return 0
		}
		return float64(x.Precision()) + math.Abs(x.Log10())
	}
	digits := 0.0
	for i := range j.Train.Len() {
		numbers, _ := j.Train.ListedPoint(i)
		value, _ := j.Train.ListedValue(i)
		for _, x := range append(numbers, value) {
			digits = max(digits, spanned(x))
		}
	}
	return min(arith.MaxBits, 512+int(16*(digits+spanned(j.Kernel.Width()))))
}

func reveal[T any](ctx context.Context, f arith.Field[T], j *job) (*span, error) {
	d, err := newDesign(f, j.Kernel, j.Train)
	if err != nil {
		return nil, err
	}
	defer arith.Phase(ctx, "rank", f.Bits())()
	most := len(distinctSpan(j.Train).basis)
	if j.Kernel.Rank > 0 {
		most = min(most, j.Kernel.Rank)
	}
	factor, tolerance := linalg.NewPivotedCholesky(f, d.diagonal()), f.New()
	clear, noise := d.rounding.Relative/2, 3*d.rounding.Relative/4
	arith.SetMagnitude(f, tolerance, d.rounding.Peak.Times(clear))
	if err := factor.Extend(ctx, f, most, tolerance, func(z []T, i int) { d.evaluator.Row(z, d.point(i), d.points) }); err != nil {
		return nil, err
	}
	rank, thorough := factor.Rank(), f.Bits() >= j.thoroughBits()
	if rank < most && !(thorough && length(f, factor.Residual) <= d.rounding.Peak.Times(noise)) {
		return nil, arith.ErrPrecision
	}
	s := &span{basis: factor.Pivots, pivot: arith.Unbounded}
	for k, line := range s.basis {
		s.pivot = min(s.pivot, 2*arith.SizeOf(f, &factor.Row(line)[k]))
	}
	// Rounding errors grow by up to the ratio of the pivots, here half of the bits.
	misfit, leanings := dependence(d, factor)
	visible, hidden := d.rounding.Relative/4, 3*d.rounding.Relative/8
	decided := func(x arith.Magnitude) bool {
		return x > visible || x == arith.Nothing && rank == d.n || thorough && x < hidden
	}
	if misfit = misfit.Over(d.size); !decided(misfit) {
		return nil, arith.ErrPrecision
	}
	s.feasible = misfit <= visible
	for _, leaning := range leanings {
		if s.feasible && !decided(leaning) {
			return nil, arith.ErrPrecision
		}
		s.essential = append(s.essential, leaning <= visible)
	}
	return s, nil
}

// dependence writes each line outside the basis as a combination of those in it.
// It returns by how much the values fail to follow, and for each line of the
// basis its largest coefficient in any combination.
func dependence[T any](d *design[T], factor *linalg.PivotedCholesky[T]) (misfit arith.Magnitude, leanings []arith.Magnitude) {
	f, rank, leading := d.f, factor.Rank(), factor.Leading(d.f)
	values, coefficients, left := f.Vector(rank), f.Vector(rank), f.New()
	for k, line := range factor.Pivots {
		f.Set(&values[k], &d.values[line])
	}
	misfit, leanings = arith.Nothing, slices.Repeat([]arith.Magnitude{arith.Nothing}, rank)
	for i := range d.n {
		if slices.Contains(factor.Pivots, i) {
			continue
		}
		f.Copy(coefficients, factor.Row(i))
		leading.SolveUpper(f, coefficients)
		f.SubDot(left, &d.values[i], coefficients, values)
		misfit = max(misfit, arith.SizeOf(f, left))
		for k := range coefficients {
			leanings[k] = max(leanings[k], arith.SizeOf(f, &coefficients[k]))
		}
	}
	return misfit, leanings
}

// project returns, at the lines of the basis, the point of the Gram matrix's
// range that is nearest to the values, good to bits, and its distance from them.
func (j *job) project(ctx context.Context, s *span, bits int) ([]*big.Float, arith.Estimate, error) {
	bits = max(bits, 256)
	if !j.Kernel.Strict {
		bits = 2*bits + 2*int(max(0, -s.pivot))
	}
	d, err := newDesign(arith.Multiprecision(bits+64), j.Kernel, j.Train)
	if err != nil {
		return nil, arith.Estimate{}, err
	}
	f, nearest := d.f, d.f.Vector(d.n)
	if j.Kernel.Strict {
		groupMeans(f, nearest, d.values, j.Train.Firsts())
	} else if err := leastSquares(ctx, d, nearest, s.basis); err != nil {
		return nil, arith.Estimate{}, err
	}
	projected := make([]*big.Float, len(s.basis))
	for k, line := range s.basis {
		projected[k] = f.Big(&nearest[line])
	}
	for i := range nearest {
		f.Sub(&nearest[i], &nearest[i], &d.values[i])
	}
	return projected, arith.NewEstimate(sample.Norm(f, nearest), d.size.Times(-250).Big()), nil
}

// groupMeans sets each entry of z to the mean of the values at the same point.
func groupMeans[T any](f arith.Field[T], z, values []T, firsts []int) {
	sums, counts := f.Vector(len(z)), make([]int, len(z))
	for i, first := range firsts {
		f.Add(&sums[first], &sums[first], &values[i])
		counts[first]++
	}
	for i, first := range firsts {
		f.QuoInt(&z[i], &sums[first], counts[first])
	}
}

// leastSquares sets z to the projection of the values on the basis's columns of K.
func leastSquares[T any](ctx context.Context, d *design[T], z []T, basis []int) error {
	f, columns := d.f, arith.NewMatrix(d.f, len(basis), d.n)
	for k, line := range basis {
		d.evaluator.Row(columns.Row(k), d.point(line), d.points)
	}
	qr, err := linalg.NewQR(ctx, f, columns, false)
	if err != nil {
		return err
	}
	f.Copy(z, d.values)
	qr.ApplyTranspose(f, z)
	f.Zero(z[len(basis):])
	qr.Apply(f, z)
	return nil
}
