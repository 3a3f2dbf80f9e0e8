package rkhs

import (
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// The computed weights solve (G + E)·w = y, where G = K + λI and E collects the
// rounding of K's entries, that of the factorisation, and any truncation. Every
// error below follows from the residual r = E·w and the least eigenvalue μ of G.
// The size of E is an estimate, which takes rounding errors to be independent;
// TestErrorEstimatesKeepTheirMargin holds it against higher precision.

// entrywise estimates the norm of a matrix whose entries err independently, each
// by the given share of K's. No row of K is longer than the root of |K|·peak.
func (r *ridge[T]) entrywise(relative arith.Magnitude) arith.Magnitude {
	norm, _ := r.inverse.Bounds()
	return relative.Times(norm.Times(r.rounding.Peak).Sqrt())
}

// perturbation estimates the norm of E.
func (r *ridge[T]) perturbation(lambda *T) arith.Magnitude {
	norm, left := r.inverse.Bounds()
	factoring := norm.Plus(arith.SizeOf(r.f, lambda).Times(arith.Size(4))).Times(r.roundoff, arith.Size(8))
	return factoring.Plus(r.entrywise(r.rounding.Relative.Times(arith.Size(2)))).Plus(left.trace)
}

// diagonalError estimates the relative error that rounding leaves in the inverse's
// diagonal. That of entry i is gᵀ·E·g for column g of G⁻¹, and such a form sees E's entries and not its norm.
func (r *ridge[T]) diagonalError(least arith.Magnitude) arith.Magnitude {
	entries := r.entrywise(r.rounding.Relative.Plus(r.roundoff.Times(arith.Size(16))))
	return entries.Over(least).Plus(r.roundoff.Times(count(16 + r.n)))
}

// truncationError bounds how far a truncation E moves the leave-one-out residuals.
// With h = 1 - λgᵢ, the leverage of line i, λ times column i of G⁻¹ is within √h
// of a unit vector. So gᵢ moves by a share of at most (√Eᵢᵢ + √(h·|E|))²/(λ·(1 - h)),
// which for most lines is far below |E|/μ.
func (r *ridge[T]) truncationError(row *ridgeRow[T], residuals []T) arith.Magnitude {
	_, left := r.inverse.Bounds()
	if left.trace == arith.Nothing {
		return arith.Nothing
	}
	f, moved, share := r.f, r.f.Vector(r.n), r.f.New()
	entry := math.Exp2(float64(left.largest.Over(left.trace).Sqrt()))
	for i := range moved {
		f.Mul(share, row.lambda, &row.diagonal[i])
		kept := f.Float64(share)
		root := entry + math.Sqrt(math.Abs(1-kept))
		f.SetFloat64(share, min(1, root*root/math.Abs(kept)))
		f.Mul(&moved[i], share, &residuals[i])
	}
	return length(f, moved).Times(left.trace).Over(min(row.least, arith.SizeOf(f, row.lambda)))
}

// leastEigenvalue returns a number below the eigenvalues of G, or Nothing if the
// rung cannot tell G from a singular matrix.
func (r *ridge[T]) leastEigenvalue(row *ridgeRow[T]) arith.Magnitude {
	// The trace of the inverse is above its norm. The length of a probe is about
	// its Frobenius norm, and that all of them are ten times less is most unlikely.
	inverse, sum := arith.Nothing, r.f.New()
	if row.diagonal != nil {
		r.f.SumAbs(sum, row.diagonal)
		inverse = arith.SizeOf(r.f, sum)
	} else {
		for _, probe := range row.probes {
			inverse = max(inverse, length(r.f, probe).Times(arith.Size(10)))
		}
	}
	least := max(arith.SizeOf(r.f, row.lambda), -inverse)
	if inverse == arith.Unbounded || !(r.perturbation(row.lambda).Over(least) < arith.Size(1.0/8)) {
		return arith.Nothing
	}
	return least.Times(arith.Size(0.75))
}

// normSquared returns wᵀ·K·w. It errs by wᵀ·(I - 2λG⁻¹)·r, at most |w|·|r|.
func (r *ridge[T]) normSquared(z *T, lambda *T, weights []T, residual arith.Magnitude) (err arith.Magnitude) {
	r.f.Dot(z, weights, r.fitted(lambda, weights))
	return residual.Plus(r.summing()).Times(length(r.f, weights))
}

// fitted returns K·w as y - λ·w.
func (r *ridge[T]) fitted(lambda *T, weights []T) []T {
	fitted, negated := arith.CloneVector(r.f, r.values), r.f.New()
	r.f.Neg(negated, lambda)
	r.f.AddScaled(fitted, negated, weights)
	return fitted
}

// summing is the rounding of the values and of a dot product with them, as a residual.
func (d *design[T]) summing() arith.Magnitude {
	return d.size.Times(d.roundoff, count(16+d.n).Sqrt(), arith.Size(2))
}

// assess returns a row's results with their errors, but for the function itself.
func (r *ridge[T]) assess(row *ridgeRow[T]) sample.Fit {
	f, lambda, weights := r.f, arith.SizeOf(r.f, row.lambda), length(r.f, row.weights)
	if row.least == arith.Nothing || weights == arith.Unbounded {
		return sample.Fit{}
	}
	square := f.New()
	squareError := r.normSquared(square, row.lambda, row.weights, row.residual)
	slip := row.radius.slip(f, square, squareError)
	if !(slip.Over(lambda) < arith.Size(1.0/8)) {
		return sample.Fit{}
	}
	// An error in λ is one more perturbation of G.
	residual := row.residual.Plus(slip.Times(weights)).Plus(r.size.Times(r.roundoff))
	fit := sample.Fit{Train: exactScore(r.job.Train.Len()), Ridge: around(f, row.lambda, slip.Plus(lambda.Times(r.roundoff)))}
	if r.test != nil {
		fit.Test = r.testScore(row, residual)
	}
	if r.job.TestOnly {
		return fit
	}
	if r.job.Within != nil {
		fit.Drift = row.residual.Plus(r.valuesRounding(row)).Over(row.least.Sqrt()).Plus(slip.Over(lambda).Times(arith.SizeOf(f, square).Sqrt())).Big()
	}
	if row.diagonal != nil && row.radius == nil {
		fit.LeftOut = r.leftOut(row, residual)
	}
	fit.Norm = around(f, square, squareError).Sqrt()
	if f.Sign(row.lambda) == 0 {
		fit.Objective = fit.Norm
		return fit
	}
	linalg.Norm(f, square, row.weights)
	fit.Train.Distance = around(f, square, residual.Over(row.least).Plus(weights.Times(r.roundoff, count(r.n)))).Mul(fit.Ridge)
	if row.radius != nil {
		fit.Norm = arith.OfDecimal(row.radius.exact)
		fit.Objective = fit.Train.Distance.Mul(fit.Train.Distance).Mul(arith.Exact(0.5))
		return fit
	}
	f.Dot(square, r.values, row.weights)
	fit.Objective = around(f, square, residual.Plus(r.summing()).Times(weights)).Mul(fit.Ridge).Mul(arith.Exact(0.5))
	return fit
}

// valuesRounding is what rounding the values adds to the residual, unless a
// refinement has seen them more precisely.
func (r *ridge[T]) valuesRounding(row *ridgeRow[T]) arith.Magnitude {
	if len(row.parts) > 1 {
		return arith.Nothing
	}
	return r.size.Times(r.roundoff)
}

// testScore scores the test points. The prediction kᵀ·w errs by kᵀ·G⁻¹·r, and
// kᵀ·G⁻¹ applied to a probe is about as large as its length.
func (r *ridge[T]) testScore(row *ridgeRow[T], residual arith.Magnitude) sample.Score {
	return r.test.score(row.outlook, func(i int) arith.Magnitude {
		probed := length(r.f, row.outlook.products.Row(i)[row.outlook.size+1:][:probeCount]).Times(arith.Size(2))
		return min(probed, r.test.reach[i].Over(row.least.Sqrt())).Times(residual)
	})
}

// leftOut scores the residuals wᵢ/gᵢ, where gᵢ is entry (i,i) of G⁻¹.
func (r *ridge[T]) leftOut(row *ridgeRow[T], residual arith.Magnitude) *sample.Score {
	f, score := r.f, exactScore(r.job.Train.Len())
	// The weights err by G⁻¹·r. Divided by a large gᵢ, that is within 4|r| in all;
	// for a small one, row i of G⁻¹ is no longer than the root of gᵢ/μ.
	residuals, large, reciprocal, small, one := f.Vector(r.n), f.New(), f.New(), f.New(), f.New()
	arith.SetMagnitude(f, large, arith.Size(0.25).Over(row.least))
	f.SetInt(one, 1)
	gain := arith.Nothing
	for i := range residuals {
		if r.essential != nil && !r.essential[i] {
			continue
		}
		if f.Sign(&row.diagonal[i]) <= 0 {
			return &sample.Score{Lines: score.Lines}
		}
		f.Quo(reciprocal, one, &row.diagonal[i])
		f.Mul(&residuals[i], &row.weights[i], reciprocal)
		if f.Cmp(&row.diagonal[i], large) < 0 {
			f.Add(small, small, reciprocal)
		} else {
			gain = arith.Size(4)
		}
	}
	gain = gain.Plus(arith.SizeOf(f, small).Over(row.least).Sqrt())
	linalg.Norm(f, small, residuals)
	score.Distance = around(f, small, gain.Times(residual).Plus(arith.SizeOf(f, small).Times(r.diagonalError(row.least))).Plus(r.truncationError(row, residuals)))
	return &score
}
