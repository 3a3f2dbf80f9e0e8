package rkhs

import (
	"context"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// refine improves float64 rows by iterative refinement, if that will settle their
// fits: the residual is computed from the kernel itself, in float64 or else in
// double-double, and the factors at hand solve for a correction. A step costs n²
// a row where the next rung costs n³.
func (r *ridge[T]) refine(ctx context.Context, inverse shifted[T], rows []*ridgeRow[T], fits []sample.Fit) error {
	const mostSteps = 5
	for left := mostSteps; left > 0 && r.f.Bits() == arith.Float64Bits; left-- {
		chosen, bits := r.curable(rows, fits, left)
		if len(chosen) == 0 {
			break
		}
		if err := r.refineOnce(ctx, inverse, rows, chosen, bits); err != nil {
			return err
		}
		for _, k := range chosen {
			fits[k] = r.assess(rows[k])
		}
	}
	return nil
}

func (r *ridge[T]) refineOnce(ctx context.Context, inverse shifted[T], rows []*ridgeRow[T], chosen []int, bits int) error {
	defer arith.Phase(ctx, "refine", bits)()
	request := residualRequest{kernel: r.kernel, set: r.set}
	for _, k := range chosen {
		var parts [][]float64
		for _, part := range rows[k].parts {
			parts = append(parts, arith.Convert(arith.Float64, r.f, part))
		}
		request.lambdas, request.weights = append(request.lambdas, rows[k].exact), append(request.weights, parts)
	}
	rungs := arith.Rungs[residualRequest, arith.Matrix[float64]]{Float64: residuals[float64], Double: residuals[arith.Double]}
	found, err := rungs.At(ctx, bits, request)
	if err != nil {
		return err
	}
	corrections := arith.NewMatrix(r.f, len(rows), r.n)
	for c, k := range chosen {
		arith.ConvertInto(r.f, corrections.Row(k), arith.Float64, found.Row(c))
	}
	if err := inverse.Solve(ctx, corrections); err != nil {
		return err
	}
	for _, k := range chosen {
		r.correct(rows[k], corrections.Row(k), bits)
	}
	return r.predict(ctx, rows)
}

// curable returns the rows that so many steps will settle, and the precision
// that their residuals need.
func (r *ridge[T]) curable(rows []*ridgeRow[T], fits []sample.Fit, steps int) (chosen []int, bits int) {
	for k, row := range rows {
		if row.least == arith.Nothing || r.job.settled(fits[k]) {
			continue
		}
		for _, precision := range []int{arith.Float64Bits, arith.DoubleBits} {
			hoped := *row
			hoped.parts = slices.Repeat(row.parts, 2)
			for range steps {
				hoped.residual = r.refinedResidual(row, hoped.residual.Over(row.least), precision).Times(arith.Size(1.05))
			}
			if r.job.settled(r.assess(&hoped)) {
				chosen, bits = append(chosen, k), max(bits, precision)
				break
			}
		}
	}
	return chosen, bits
}

// refinedResidual estimates the residual after a correction of the given length:
// what the factors get wrong of the correction, and the rounding of the residual.
func (r *ridge[T]) refinedResidual(row *ridgeRow[T], correction arith.Magnitude, bits int) arith.Magnitude {
	const summed = 4 // units of roundoff that the blocked sums add to an entry's error
	noise := r.entrywise(r.rounding.Relative.Plus(r.roundoff.Times(arith.Size(summed)))).Times(length(r.f, row.weights)).Plus(r.summing())
	return noise.Times(arith.Magnitude(r.f.Bits() - bits)).Plus(r.perturbation(row.lambda).Times(correction))
}

func (r *ridge[T]) correct(row *ridgeRow[T], correction []T, bits int) {
	one := r.f.New()
	r.f.SetInt(one, 1)
	row.parts = append(row.parts, correction)
	row.weights = arith.CloneVector(r.f, row.weights)
	r.f.AddScaled(row.weights, one, correction)
	row.residual = r.refinedResidual(row, length(r.f, correction), bits)
}

type residualRequest struct {
	kernel  *kernel.Kernel
	set     *sample.Set
	lambdas []arith.Decimal
	// weights holds, for each λ, the parts whose sum is w.
	weights [][][]float64
}

// residuals returns y - (K + λI)·w for each λ and its weights. K is computed
// from the exact points, a strip of its lower triangle at a time.
func residuals[T any](ctx context.Context, f arith.Field[T], request residualRequest) (arith.Matrix[float64], error) {
	d, err := newDesign(f, request.kernel, request.set)
	if err != nil {
		return arith.Matrix[float64]{}, err
	}
	weights := arith.NewMatrix(f, len(request.weights), d.n)
	result, lambda, one := arith.NewMatrix(f, weights.Rows, d.n), f.New(), f.New()
	f.SetInt(one, 1)
	for k, parts := range request.weights {
		for _, part := range parts {
			f.AddScaled(weights.Row(k), one, arith.Convert(f, arith.Float64, part))
		}
		f.SetDecimal(lambda, request.lambdas[k])
		f.Neg(lambda, lambda)
		f.Copy(result.Row(k), d.values)
		f.AddScaled(result.Row(k), lambda, weights.Row(k))
	}
	const height = 64
	room, w, r := linalg.BlockOf(arith.NewMatrix(f, min(height, d.n), d.n)), linalg.BlockOf(weights), linalg.BlockOf(result)
	for top := 0; top < d.n; top += height {
		bottom := min(d.n, top+height)
		strip := room.Slice(0, bottom-top, 0, bottom)
		err := d.forEachRow(ctx, strip.Rows, func(_ arith.Field[T], e *kernel.Evaluator[T], i int) { d.section(e, strip.Row(i), d.point(top+i)) })
		if err != nil {
			return arith.Matrix[float64]{}, err
		}
		linalg.Multiply(f, r.ColRange(top, bottom), linalg.Subtract, w.ColRange(0, bottom), strip.T())
		linalg.Multiply(f, r.ColRange(0, top), linalg.Subtract, w.ColRange(top, bottom), strip.ColRange(0, top))
	}
	return arith.Matrix[float64]{Rows: result.Rows, Cols: d.n, Data: arith.Convert(arith.Float64, f, result.Data)}, nil
}
