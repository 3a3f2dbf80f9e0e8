package rkhs

import (
	"context"
	"errors"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// Power is the function sqrt(K(x,x) - bᵀ·(K + λI)⁻¹·b), where b holds the kernel
// at x and the centres. It is the deviation of a Gaussian process at x, given
// values at the centres with noise of variance λ. It is not safe for concurrent use.
type Power struct {
	kernel  *kernel.Kernel
	centres *sample.Set
	lambda  arith.Decimal
	// rungs holds a nil for a precision that cannot factor the matrix.
	rungs map[int]powerRung
}

// powerRung returns the function at points, given one after another.
type powerRung func(ctx context.Context, points []arith.Decimal, digits int) ([]arith.Estimate, error)

// NewPower returns the function for the centres of an expansion, which must be
// independent if λ is 0. It factors nothing until it is evaluated.
func NewPower(e kernel.Expansion, lambda arith.Decimal) (*Power, error) {
	k, err := kernel.New(e.Kernel)
	if err != nil {
		return nil, err
	}
	points, err := nodes.List(arith.NewDecimals(e.Centres...), k.Dim, nodes.Unit)
	if err != nil {
		return nil, err
	}
	ones := arith.NewDecimals(slices.Repeat([]arith.Decimal{arith.NewDecimal(1, 0)}, points.Len())...)
	return &Power{k, sample.Listed(points, ones), lambda, map[int]powerRung{}}, nil
}

// At returns the function at points, given one after another, to the digits
// wanted. An estimate has fewer only where the ladder ends.
func (p *Power) At(ctx context.Context, points []arith.Decimal, digits int) ([]arith.Estimate, error) {
	dim := p.kernel.Dim
	powers := make([]arith.Estimate, len(points)/dim)
	var pending []int
	for i := range powers {
		if p.vanishesAt(points[i*dim : (i+1)*dim]) {
			powers[i] = arith.Exact(0)
		} else {
			pending = append(pending, i)
		}
	}
	for bits := arith.Float64Bits; len(pending) > 0; bits = nextBits(bits) {
		var chosen []arith.Decimal
		for _, i := range pending {
			chosen = append(chosen, points[i*dim:(i+1)*dim]...)
		}
		found, err := p.on(ctx, bits, chosen, digits)
		if errors.Is(err, errTooLarge) {
			break
		} else if err != nil && !errors.Is(err, arith.ErrPrecision) {
			return nil, err
		}
		for k, power := range found {
			powers[pending[k]] = power
		}
		if pending = slices.DeleteFunc(pending, func(i int) bool { return powers[i].Digits() >= digits }); bits == arith.MaxBits {
			break
		}
	}
	return powers, nil
}

// vanishesAt reports whether a point is a centre of an interpolant.
func (p *Power) vanishesAt(point []arith.Decimal) bool {
	for i := 0; i < p.centres.Len() && p.lambda.Sign() == 0; i++ {
		if centre, _ := p.centres.ListedPoint(i); slices.Equal(centre, point) {
			return true
		}
	}
	return false
}

func (p *Power) on(ctx context.Context, bits int, points []arith.Decimal, digits int) (_ []arith.Estimate, err error) {
	rung, tried := p.rungs[bits]
	if !tried {
		builders := arith.Rungs[*Power, powerRung]{Float64: newPowerRung[float64], Double: newPowerRung[arith.Double], Multi: newPowerRung[arith.Multi]}
		if rung, err = builders.At(ctx, bits, p); err != nil && !errors.Is(err, arith.ErrPrecision) {
			return nil, err
		}
		p.rungs[bits] = rung
	}
	if rung == nil {
		return nil, arith.ErrPrecision
	}
	return rung(ctx, points, digits)
}

// powerOn is a Power on one rung.
type powerOn[T any] struct {
	*ridge[T]
	cholesky *linalg.Cholesky[T]
	row      *ridgeRow[T]
}

func newPowerRung[T any](ctx context.Context, f arith.Field[T], p *Power) (powerRung, error) {
	d, err := newDesign(f, p.kernel, p.centres)
	if err != nil {
		return nil, err
	}
	factors, err := newDirect(d)
	if err != nil {
		return nil, err
	}
	r, lambdas := &ridge[T]{design: d, job: new(job), inverse: factors}, f.Vector(1)
	f.SetDecimal(&lambdas[0], p.lambda)
	if _, err := factors.Shift(ctx, lambdas); err != nil {
		return nil, err
	}
	rows, err := r.rows(ctx, factors, lambdas, make([]*radius[T], 1))
	if err != nil {
		return nil, err
	}
	if rows[0].least == arith.Nothing {
		return nil, arith.ErrPrecision
	}
	return powerOn[T]{r, factors.cholesky, rows[0]}.at, nil
}

// at evaluates the function. Its square errs by (1, -u)ᵀ·E·(1, -u) for u = G⁻¹·b,
// whose length is first bounded, through G's least eigenvalue or because λ·|u|² is
// a part of the square, and only then computed.
func (p powerOn[T]) at(ctx context.Context, decimals []arith.Decimal, digits int) ([]arith.Estimate, error) {
	const summedAtOnce = 32 // a sum in parts has a smaller rounding error
	f, dim := p.f, p.kernel.Dim
	points, sections, square := f.Vector(len(decimals)), arith.NewMatrix(f, len(decimals)/dim, p.n), f.New()
	for i, x := range decimals {
		f.SetDecimal(&points[i], x)
	}
	err := p.forEachRow(ctx, sections.Rows, func(_ arith.Field[T], e *kernel.Evaluator[T], i int) {
		p.section(e, sections.Row(i), points[i*dim:(i+1)*dim])
	})
	if err != nil {
		return nil, err
	}
	if err := p.cholesky.SolveLowerRows(ctx, f, sections); err != nil {
		return nil, err
	}
	powers := make([]arith.Estimate, sections.Rows)
	for i := range powers {
		x, b := points[i*dim:(i+1)*dim], sections.Row(i)
		rounding := p.rounding.Join(p.evaluator.Rounding(x))
		p.evaluator.At(square, x, x)
		own := arith.SizeOf(f, square)
		for part := range slices.Chunk(b, summedAtOnce) {
			f.SubDot(square, square, part, part)
		}
		entries := p.entrywise(rounding.Relative.Plus(p.roundoff.Times(arith.Size(16))))
		direct := rounding.Peak.Times(rounding.Relative.Plus(p.roundoff.Times(count(summedAtOnce+p.n/summedAtOnce))), arith.Size(4))
		estimate := func(cardinal arith.Magnitude) arith.Estimate {
			return around(f, square, direct.Plus(entries.Times(cardinal, cardinal, 1))).Sqrt()
		}
		cardinal := own.Over(p.row.least)
		if f.Sign(p.row.lambda) > 0 {
			cardinal = min(cardinal, arith.SizeOf(f, square).Plus(direct).Times(arith.Size(2)).Over(arith.SizeOf(f, p.row.lambda)))
		}
		if powers[i] = estimate(cardinal.Sqrt()); powers[i].Digits() < digits {
			p.cholesky.SolveUpper(f, b)
			powers[i] = estimate(length(f, b))
		}
		// Only a kernel of finite rank has a power that vanishes away from the centres.
		if powers[i].Digits() < digits && !p.kernel.Strict && sample.NormVanishes(powers[i], rounding.Peak.Sqrt().Big()) {
			powers[i] = arith.Exact(0)
		}
	}
	return powers, ctx.Err()
}
