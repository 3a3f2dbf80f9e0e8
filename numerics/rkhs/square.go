package rkhs

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

// ridge solves (K + λI)·w = y on one rung.
type ridge[T any] struct {
	*design[T]
	job     *job
	inverse resolvent[T]
	test    *queries[T]
	// essential, unless nil, marks the lines that have a leave-one-out residual.
	essential []bool
}

// ridgeRow is the solution for one λ, with what its errors depend on.
type ridgeRow[T any] struct {
	lambda *T
	// exact is the number of which lambda is a rounding.
	exact arith.Decimal
	// weights are w. After a refinement they are the rounded sum of parts.
	weights []T
	parts   [][]T
	// diagonal is that of (K + λI)⁻¹, if residuals are wanted.
	diagonal []T
	// probes are the solutions for random right-hand sides.
	probes  [][]T
	outlook outlook[T]
	// least is below the eigenvalues of K + λI, and residual above |y - (K + λI)·w|.
	least, residual arith.Magnitude
	// radius is set if λ stands for a bound on the norm.
	radius *radius[T]
}

// probeCount random vectors measure the inverse where its entries are not at hand.
const probeCount = 4

// solveSquare fits the square loss for the given penalties, none of which interpolates.
func (j *job) solveSquare(ctx context.Context, penalties []int) error {
	rungs := arith.Rungs[squareAttempt, []int]{Float64: attemptSquare[float64], Double: attemptSquare[arith.Double], Multi: attemptSquare[arith.Multi]}
	binding := map[int]bool{}
	return j.climb(ctx, arith.Float64Bits, j.sorted(penalties), func(bits int, pending []int) error {
		loose, err := rungs.At(ctx, bits, squareAttempt{j, pending})
		if loose = slices.DeleteFunc(loose, func(i int) bool { return binding[i] }); err != nil || len(loose) == 0 {
			return err
		}
		return j.trySlack(ctx, bits, loose, binding)
	})
}

type squareAttempt struct {
	*job
	pending []int
}

// attemptSquare offers the fits that one rung gives. It returns the penalties
// whose bound on the norm is not reached at any λ that the rung can trust.
func attemptSquare[T any](ctx context.Context, f arith.Field[T], a squareAttempt) (loose []int, err error) {
	d, err := newDesign(f, a.Kernel, a.Train)
	if err != nil {
		return nil, err
	}
	var pending []int
	target, shifts := arith.Unbounded, 0
	for _, i := range a.pending {
		switch penalty := a.Penalties[i]; {
		case penalty.Constrains() && d.holds(decimalSize(penalty.Radius)):
			pending, target, shifts = append(pending, i), arith.Nothing, math.MaxInt32
		case !penalty.Constrains() && d.holds(decimalSize(penalty.Lambda)):
			pending, target, shifts = append(pending, i), min(target, decimalSize(penalty.Lambda)), shifts+1
		}
	}
	if len(pending) == 0 {
		return nil, arith.ErrPrecision
	}
	r := &ridge[T]{design: d, job: a.job}
	if r.test, err = newQueries(d, a.Problem); err != nil {
		return nil, err
	}
	share := min(arith.Size(math.Pow10(-a.Digits-2)), 0.45*d.roundoff)
	if a.Within != nil && target != arith.Nothing && d.size != arith.Nothing {
		// A truncation of share·λ moves the function by up to share·|y|/√λ.
		share = min(share, arith.SizeOfBig(a.Within).Times(target.Sqrt()).Over(d.size.Times(arith.Size(8))))
	}
	target = target.Times(share)
	if r.inverse, err = newResolvent(ctx, d, shifts, target); err != nil {
		return nil, err
	}
	if loose, err = r.attemptAll(ctx, pending); err != nil {
		return nil, err
	}
	if pending = r.hurtByTruncation(pending); len(pending) > 0 {
		if r.inverse, err = newDense(ctx, d, len(pending)); err == nil {
			_, err = r.attemptAll(ctx, pending)
		}
	}
	return loose, err
}

func (r *ridge[T]) attemptAll(ctx context.Context, pending []int) (loose []int, err error) {
	for batch := range slices.Chunk(pending, r.inverse.Batch()) {
		unreached, err := r.attempt(ctx, batch)
		if err != nil {
			return nil, err
		}
		loose = append(loose, unreached...)
	}
	return loose, nil
}

// hurtByTruncation returns the penalties that a low rank has left unsettled but the
// whole matrix should settle in float64, if that is cheaper than a low rank on the next rung.
func (r *ridge[T]) hurtByTruncation(pending []int) []int {
	// A rung up, the rank doubles and an operation costs about ten times as much.
	const nextRung, mostFactorisations = 270, 5
	low, truncated := r.inverse.(*lowRank[T])
	if !truncated || r.f.Bits() != arith.Float64Bits {
		return nil
	}
	pending = slices.DeleteFunc(slices.Clone(pending), func(i int) bool {
		penalty := r.job.Penalties[i]
		return r.job.done[i] || penalty.Constrains() || r.diagonalError(decimalSize(penalty.Lambda)) > arith.Size(math.Pow10(-r.job.Digits)/2)
	})
	if rank := low.z.Rows; min(len(pending), mostFactorisations)*r.n*r.n > nextRung*rank*rank {
		return nil
	}
	return pending
}

// attempt is attemptSquare for one batch of penalties.
func (r *ridge[T]) attempt(ctx context.Context, batch []int) (loose []int, err error) {
	lambdas, radii, exact := r.f.Vector(len(batch)), make([]*radius[T], len(batch)), make([]arith.Decimal, len(batch))
	for k, i := range batch {
		if penalty := r.job.Penalties[i]; penalty.Constrains() {
			radii[k] = r.newRadius(penalty.Radius, &lambdas[k])
		} else {
			exact[k] = penalty.Lambda
			r.f.SetDecimal(&lambdas[k], exact[k])
		}
	}
	if err := r.searchRadii(ctx, lambdas, radii); err != nil {
		return nil, err
	}
	fits, err := r.fits(ctx, lambdas, exact, radii)
	for k, fit := range fits {
		if r.job.offer(batch[k], fit); !r.job.done[batch[k]] && radii[k] != nil && !fit.Norm.Known() {
			loose = append(loose, batch[k])
		}
	}
	return loose, err
}

// fits returns the fit for each λ. One that the rung cannot give is empty.
func (r *ridge[T]) fits(ctx context.Context, lambdas []T, exact []arith.Decimal, radii []*radius[T]) ([]sample.Fit, error) {
	inverse, err := r.inverse.Shift(ctx, lambdas)
	if err != nil {
		return nil, err
	}
	rows, err := r.rows(ctx, inverse, lambdas, radii)
	if err != nil {
		return nil, err
	}
	fits := make([]sample.Fit, len(rows))
	for k, row := range rows {
		if row.exact = exact[k]; row.radius != nil {
			row.exact = arith.Round(r.f.Big(row.lambda), 40)
		}
		fits[k] = r.assess(row)
	}
	if err := r.refine(ctx, inverse, rows, fits); err != nil {
		return nil, err
	}
	for k, row := range rows {
		if fits[k].Drift != nil {
			fits[k].Function = function(r.design, row.parts...)
		}
	}
	return fits, nil
}

// rows solves for each λ.
func (r *ridge[T]) rows(ctx context.Context, inverse shifted[T], lambdas []T, radii []*radius[T]) ([]*ridgeRow[T], error) {
	f, shifts := r.f, len(lambdas)
	leaveOut := r.job.LeaveOneOut && !r.job.TestOnly && slices.Contains(radii, nil)
	probes := probeCount
	if leaveOut && r.test == nil {
		probes = 0
	}
	solutions := r.rightSides(shifts, probes)
	if err := inverse.Solve(ctx, solutions); err != nil {
		return nil, err
	}
	var diagonals arith.Matrix[T]
	if leaveOut {
		var err error
		if diagonals, err = inverse.Diagonals(ctx); err != nil {
			return nil, err
		}
	}
	rows := make([]*ridgeRow[T], shifts)
	for k := range rows {
		row := &ridgeRow[T]{lambda: &lambdas[k], weights: solutions.Row(k), parts: [][]T{solutions.Row(k)}, radius: radii[k]}
		for p := range probes {
			row.probes = append(row.probes, solutions.Row((p+1)*shifts+k))
		}
		if leaveOut {
			row.diagonal = diagonals.Row(k)
		}
		row.least = r.leastEigenvalue(row)
		row.residual = r.perturbation(row.lambda).Times(length(f, row.weights))
		rows[k] = row
	}
	return rows, r.predict(ctx, rows)
}

// rightSides returns the values, and then each probe, once for each λ.
func (r *ridge[T]) rightSides(shifts, probes int) arith.Matrix[T] {
	sides, random := arith.NewMatrix(r.f, (1+probes)*shifts, r.n), rand.New(rand.NewPCG(3, 4))
	r.f.Copy(sides.Row(0), r.values)
	for p := 1; p <= probes; p++ {
		for j := range r.n {
			r.f.SetFloat64(sides.At(p*shifts, j), random.NormFloat64())
		}
	}
	for i := range sides.Rows {
		r.f.Copy(sides.Row(i), sides.Row(i-i%shifts))
	}
	return sides
}

// predict evaluates the weights and probes of the rows at the test points.
func (r *ridge[T]) predict(ctx context.Context, rows []*ridgeRow[T]) error {
	if r.test == nil {
		return nil
	}
	const each = 2 + probeCount
	stacked := arith.NewMatrix(r.f, each*len(rows), r.n)
	for k, row := range rows {
		row.outlook = outlook[T]{value: each * k, size: each*k + 1, mass: absolute(r.f, stacked.Row(each*k+1), row.weights)}
		r.f.Copy(stacked.Row(each*k), row.weights)
		for p, probe := range row.probes {
			r.f.Copy(stacked.Row(each*k+2+p), probe)
		}
	}
	products, err := r.test.products(ctx, stacked)
	for _, row := range rows {
		row.outlook.products = products
	}
	return err
}
