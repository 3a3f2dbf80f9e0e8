package sequence

import (
	"context"
	"errors"
	"math"

	"github.com/kernsweep/kernsweep/numerics/functional"
	"github.com/kernsweep/kernsweep/numerics/lp"
	"github.com/kernsweep/kernsweep/tasks"
)

// leastNorm solves a row whose p is above 1.
func (s system) leastNorm(ctx context.Context, row tasks.Params) (lp.Solution, error) {
	problem := lp.Problem{Values: s.values, P: row.Number("p"), Digits: row.Digits()}
	if s.matrix != nil {
		return lp.SolveMatrix(ctx, s.matrix.Entries, problem)
	}
	return lp.SolveInfinite(ctx, s.formulas, problem)
}

func (s system) answerLeastNorm(ctx context.Context, row tasks.Params) (answer tasks.Answer, err error) {
	solution, err := s.leastNorm(ctx, row)
	if err != nil {
		return unsolvable(err)
	}
	answer.Real("objective", solution.Norm)
	answer.Real("norm", solution.Norm)
	if solution.Norm.Digits() > 0 {
		answer.Bound("gap", solution.Gap())
	}
	if solution.Norm.IsExact() {
		answer.Note("the objective is exactly zero")
	}
	if solution.Shortfall != "" {
		answer.Conclude(tasks.Imprecise, "%s", solution.Shortfall)
	}
	return answer, nil
}

// unsolvable turns the errors that describe the problem itself into an answer, and passes on the others.
func unsolvable(cause error) (answer tasks.Answer, err error) {
	_, infeasible := errors.AsType[*lp.InfeasibleError](cause)
	switch {
	case infeasible:
		answer.Conclude(tasks.Infeasible, "%v", cause)
	case errors.Is(cause, functional.ErrOutside):
		answer.Conclude(tasks.Singular, "%v", cause)
	case errors.Is(cause, functional.ErrTail):
		answer.Conclude(tasks.Imprecise, "%v", cause)
	default:
		return answer, cause
	}
	return answer, nil
}

// leastNormCost counts some four Newton steps for each doubling of the steeper exponent.
func (s system) leastNormCost(row tasks.Params) tasks.Cost {
	p, n, columns := row.Number("p").Float64(), float64(s.values.Len()), 6000.0
	if s.matrix != nil {
		columns = float64(s.matrix.Columns)
	}
	steps := 2 + 4*min(45, math.Log2(max(p, p/(p-1))/2))
	seconds := steps * columns * (4e-7 + n*(1e-8+6e-11*n))
	if s.matrix == nil {
		seconds += 2e-6 * n * columns
	} else {
		seconds += 1e-7 * n * columns
	}
	return tasks.Cost{Seconds: seconds, Bytes: 4e6 + columns*(200+64*n)}
}

func (s system) inspectLeastNorm(ctx context.Context, row tasks.Params) (tasks.Inspection, error) {
	solution, err := s.leastNorm(ctx, row)
	if err != nil {
		return nothingToShow(err)
	}
	if len(solution.Terms) == 0 {
		return tasks.Inspection{Remarks: []string{"The solution is zero, or could not be computed."}}, nil
	}
	const mostDrawn = 2000
	stems := tasks.Curve{Name: "terms", Style: tasks.Stems, Inputs: make([][]float64, 1), Values: solution.Terms[:min(len(solution.Terms), mostDrawn)]}
	for j := range stems.Values {
		stems.Inputs[0] = append(stems.Inputs[0], float64(j+1))
	}
	return tasks.Inspection{
		Remarks: []string{"For p above 1 the solution is unique, and a term is zero only where the dual sequence is."},
		Panels: []tasks.Panel{{
			Name: "weights", Caption: "The first terms of the solution.", Inputs: []string{"j"}, Output: "x(j)", Curves: []tasks.Curve{stems},
		}},
	}, nil
}

func nothingToShow(cause error) (tasks.Inspection, error) {
	if _, err := unsolvable(cause); err != nil {
		return tasks.Inspection{}, err
	}
	return tasks.Inspection{Remarks: []string{"There is no solution to show: " + cause.Error() + "."}}, nil
}
