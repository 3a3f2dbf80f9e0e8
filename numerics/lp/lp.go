// Package lp solves minimum norm interpolation in lp(N) for p above 1: the least
// |x|_p such that Vx = y, for a matrix or for infinite sequences. Unlike the
// solution in l1, it is unique and seldom has a zero term (paper B, section 5).
//
// The norm lies between two bounds: that of a feasible x, and c·y/|Vᵀc|_q for a
// dual vector c, where 1/p + 1/q = 1.
package lp

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/sparse"
)

// Problem is what matrices and infinite sequences have in common.
type Problem struct {
	Values *arith.Decimals
	// P is above 1.
	P      arith.Decimal
	Digits int
}

// Solution is the least norm. If it has fewer digits than were wanted, Shortfall says why.
type Solution struct {
	Norm      arith.Estimate
	Shortfall string
	// Terms holds the terms of x, or the first of them, roughly: for drawing.
	Terms []*big.Float
}

// Gap bounds the relative duality gap of the whole problem. The Norm must be known.
func (s Solution) Gap() *big.Float {
	if s.Norm.IsExact() {
		return new(big.Float)
	}
	return arith.Magnitude(1 - s.Norm.Accuracy()).Big()
}

// InfeasibleError says that no x meets the constraints.
type InfeasibleError struct{ Rank int }

func (e *InfeasibleError) Error() string {
	return fmt.Sprintf("the functionals have rank %d, and the values lie outside their range", e.Rank)
}

func (p Problem) conjugate() *big.Rat {
	exponent := p.P.Rat()
	return new(big.Rat).Quo(exponent, new(big.Rat).Sub(exponent, big.NewRat(1, 1)))
}

func (p Problem) valuesAreZero() bool {
	for i := range p.Values.Len() {
		if p.Values.At(i).Sign() != 0 {
			return false
		}
	}
	return true
}

// SolveMatrix solves the problem for a matrix whose entries lie one row after another.
func SolveMatrix(ctx context.Context, entries *arith.Decimals, problem Problem) (Solution, error) {
	if problem.valuesAreZero() {
		return Solution{Norm: arith.Exact(0)}, nil
	}
	job := matrixJob{Problem: problem, entries: entries, rows: allRows(problem.Values.Len())}
	rungs := arith.Rungs[matrixJob, Solution]{Float64: solveMatrix[float64], Double: solveMatrix[arith.Double], Multi: solveMatrix[arith.Multi]}
	if solution, err := rungs.At(ctx, arith.Float64Bits, job); !errors.Is(err, arith.ErrPrecision) && (err != nil || solution.Norm.Digits() >= problem.Digits) {
		return solution, err
	}
	rows, solvable, err := sparse.IndependentRows(ctx, entries, problem.Values)
	switch {
	case err != nil:
		return Solution{}, err
	case !solvable:
		return Solution{}, &InfeasibleError{len(rows)}
	}
	bits := arith.DoubleBits
	if len(rows) < len(job.rows) {
		job.rows, bits = rows, arith.Float64Bits
	}
	return climb(ctx, bits, problem.Digits, func(bits int) (Solution, error) { return rungs.At(ctx, bits, job) })
}

func allRows(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

type matrixJob struct {
	Problem
	entries *arith.Decimals
	rows    []int
}

func solveMatrix[T any](ctx context.Context, f arith.Field[T], job matrixJob) (Solution, error) {
	columns := job.entries.Len() / job.Values.Len()
	v := arith.NewMatrix(f, len(job.rows), columns)
	for i, row := range job.rows {
		for j, line := 0, v.Row(i); j < columns; j++ {
			f.SetDecimal(&line[j], job.entries.At(row*columns+j))
		}
	}
	found, err := minimise(ctx, f, v, job.rows, job.Problem, 0)
	return found.Solution, err
}

// climb raises the precision until the norm has its digits, or a solution says why it cannot.
func climb(ctx context.Context, bits, digits int, solve func(bits int) (Solution, error)) (best Solution, err error) {
	errStop := errors.New("more precision would not help")
	var gaps []float64
	_, err = arith.Climb(ctx, bits, digits, func(bits int) ([]arith.Estimate, error) {
		solution, err := solve(bits)
		if err != nil {
			return nil, err
		}
		if solution.Norm.Accuracy() >= best.Norm.Accuracy() {
			best = solution
		}
		if gaps = append(gaps, solution.Norm.Accuracy()); solution.Shortfall != "" || len(gaps) > 4 && slices.Max(gaps) > 0 {
			return nil, errStop
		}
		return []arith.Estimate{solution.Norm}, nil
	})
	switch {
	case errors.Is(err, arith.ErrCeiling):
		best.Shortfall = err.Error()
	case errors.Is(err, errStop) && best.Shortfall == "" && best.Norm.Digits() < digits:
		best.Shortfall = "the duality gap did not close"
	case !errors.Is(err, errStop):
		return best, err
	}
	return best, nil
}
