package lp

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/functional"
	"github.com/kernsweep/kernsweep/numerics/linalg"
)

// SolveInfinite solves the problem for infinite sequences, with their tails
// summed. The error covers the duality gap and the difference between two
// meshes of the tails. It wraps [functional.ErrOutside] for a sequence that is
// not in lq, and [functional.ErrTail] for one that cannot be shown to be.
func SolveInfinite(ctx context.Context, set *functional.Set, problem Problem) (Solution, error) {
	sums, err := set.Sums(problem.conjugate())
	switch {
	case err != nil:
		return Solution{}, err
	case problem.valuesAreZero():
		return Solution{Norm: arith.Exact(0)}, nil
	}
	job := infiniteJob{Problem: problem, sums: sums, rows: allRows(set.Rows())}
	rungs := arith.Rungs[infiniteJob, Solution]{Float64: solveInfinite[float64], Double: solveInfinite[arith.Double], Multi: solveInfinite[arith.Multi]}
	judged := false
	return climb(ctx, arith.Float64Bits, problem.Digits, func(bits int) (Solution, error) {
		solution, err := rungs.At(ctx, bits, job)
		if !errors.Is(err, arith.ErrPrecision) || judged || bits <= arith.Float64Bits {
			return solution, err
		}
		if job.rows, err = independentRows(ctx, job); err != nil {
			return Solution{}, err
		}
		judged = true
		return rungs.At(ctx, bits, job)
	})
}

type infiniteJob struct {
	Problem
	sums *functional.Sums
	rows []int
}

const firstOrder = 16

func solveInfinite[T any](ctx context.Context, f arith.Field[T], job infiniteJob) (best Solution, err error) {
	const mostMeshes = 9
	q, _ := job.conjugate().Float64()
	tolerance := math.Ldexp(1, -arith.DigitBits(job.Digits)-2)
	latest := max(job.sums.Start, min(functional.MaxStart, int64(4*functional.MaxStart*arith.Float64Bits/f.Bits()/job.Values.Len())))
	mesh, last := functional.Mesh{Start: job.sums.Start, Order: firstOrder}, arith.Estimate{}
	for range mostMeshes {
		table, err := functional.Tabulate(ctx, f, job.sums, mesh)
		if err != nil {
			return best, err
		}
		found, err := minimise(ctx, f, chosenRows(f, table.Matrix, job.rows), job.rows, job.Problem, functional.Slack)
		if err != nil || found.Norm.Accuracy() < -math.Log2(tolerance) {
			return Solution{Norm: found.Norm.WidenRelative(1)}, err // this rung is too low to judge the mesh
		}
		weights := slices.Repeat([]*big.Float{new(big.Float)}, table.Rows)
		for i, row := range job.rows {
			weights[row] = found.weights[i]
		}
		review, err := table.Review(weights, found.dual)
		if err != nil {
			return best, err
		}
		// A share s of the sum moves the norm by s/q.
		near, far := 2*review.Near/q, 2*review.Far/q
		best = Solution{Norm: found.Norm.WidenRelative(near + far).Widen(found.Norm.Sub(last).Value), Terms: found.Terms[:mesh.Start]}
		if best.Norm.Digits() >= job.Digits {
			return best, nil
		}
		if meshesAgree := last.Known() && found.Norm.Sub(last).Abs().Quo(last).Float64() < max(near, far); meshesAgree && (far > near || mesh.Start == latest) {
			break
		}
		growth := int64(2)
		if !(near <= tolerance) {
			growth = 16
		}
		mesh, last = functional.Mesh{Start: min(latest, growth*mesh.Start), Order: mesh.Order * 3 / 2, Zeros: review.Zeros}, found.Norm
	}
	best.Shortfall = "the tails of the functionals fall too slowly, or oscillate too long, to be summed to more digits"
	return best, nil
}

func chosenRows[T any](f arith.Field[T], all arith.Matrix[T], rows []int) arith.Matrix[T] {
	chosen := arith.NewMatrix(f, len(rows), all.Cols)
	for i, row := range rows {
		f.Copy(chosen.Row(i), all.Row(row))
	}
	return chosen
}

// independentRows drops the sequences that are combinations of the others, as far
// as hundreds of digits can tell, and checks that their values follow suit.
func independentRows(ctx context.Context, job infiniteJob) ([]int, error) {
	f := arith.Multiprecision(1024 + 32*len(job.rows))
	table, err := functional.Tabulate(ctx, f, job.sums, functional.Mesh{Start: max(job.sums.Start, int64(4*len(job.rows))), Order: firstOrder / 4})
	if err != nil {
		return nil, err
	}
	shifts, err := equilibrate(f, table.Matrix)
	if err != nil {
		return nil, err
	}
	gram, err := linalg.Gram(ctx, f, table.Matrix)
	if err != nil {
		return nil, err
	}
	diagonal, tolerance := f.Vector(gram.Rows), f.New()
	for i := range diagonal {
		f.Set(&diagonal[i], gram.At(i, i))
	}
	arith.SetMagnitude(f, tolerance, arith.Roundoff(f).Times(128))
	factor := linalg.NewPivotedCholesky(f, diagonal)
	if err := factor.Extend(ctx, f, gram.Rows, tolerance, func(z []arith.Multi, j int) { f.Copy(z, gram.Row(j)) }); err != nil {
		return nil, err
	}
	y, _ := scaledValues(f, job.Values, job.rows, shifts)
	coordinates, miss := f.Vector(factor.Rank()), f.New()
	for i, pivot := range factor.Pivots {
		f.Set(&coordinates[i], &y[pivot])
	}
	factor.Leading(f).SolveLower(f, coordinates)
	for i := range y {
		if f.SubDot(miss, &y[i], factor.Row(i), coordinates); arith.SizeOf(f, miss) > arith.Roundoff(f).Sqrt().Times(length(f, coordinates)) {
			return nil, &InfeasibleError{factor.Rank()}
		}
	}
	return slices.Sorted(slices.Values(factor.Pivots)), nil
}
