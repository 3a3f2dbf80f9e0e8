package sequence

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/internal/model"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/sparse"
	"github.com/kernsweep/kernsweep/tasks"
)

// Inspect implements tasks.Study.
func (Study) Inspect(ctx context.Context, row tasks.Params) (inspection tasks.Inspection, err error) {
	s, err := systemOf(row)
	if err != nil {
		return inspection, err
	}
	if row.Number("p") != one {
		return s.inspectLeastNorm(ctx, row)
	}
	problem, err := s.problem([]tasks.Params{row})
	if err != nil {
		return nothingToShow(err)
	}
	problem.SureWeights = true
	var solution sparse.Solution
	if err := sparse.Solve(ctx, problem, func(_ int, found sparse.Solution) { solution = found }); err != nil {
		return inspection, err
	}
	if solution.Infeasible != nil || solution.Shortfall != "" {
		note := answerOf(solution, problem).Result(Study{}.Schema().Columns, problem.Digits).Note
		return tasks.Inspection{Remarks: []string{"There is no solution to show: " + note + "."}}, nil
	}
	support, weights := make([]int64, len(solution.Terms)), make([]arith.Decimal, len(solution.Terms))
	stems := tasks.Curve{Name: "weights", Style: tasks.Stems, Inputs: make([][]float64, 1)}
	for k, term := range solution.Terms {
		support[k], weights[k] = term.Index, arith.Round(term.Weight.Value, min(term.Weight.Digits(), 2*problem.Digits+10))
		stems.Inputs[0], stems.Values = append(stems.Inputs[0], float64(term.Index)), append(stems.Values, term.Weight.Value)
	}
	if inspection.Model, err = model.Sequence(support, weights, problem.Digits).Encode(); err != nil {
		return inspection, err
	}
	if len(support) == 0 {
		inspection.Remarks = append(inspection.Remarks, "The solution is zero.")
	} else {
		inspection.Panels = append(inspection.Panels, tasks.Panel{
			Name: "weights", Caption: "The non-zero terms of the solution.", Inputs: []string{"j"}, Output: "x(j)", Curves: []tasks.Curve{stems},
		})
	}
	if solution.Active > 0 {
		inspection.Remarks = append(inspection.Remarks, fmt.Sprintf(
			"The dual sequence touches its bound at %d of its terms, where the functionals have rank %d. The solution uses %d of those.",
			solution.Active, solution.Rank, len(support)))
	}
	if solution.Dual != nil {
		panel, err := dualPanel(ctx, solution, problem.Columns, support, s.extent(support))
		if err != nil {
			return inspection, err
		}
		inspection.Panels = append(inspection.Panels, panel)
	}
	return inspection, nil
}

// extent returns the last index worth drawing.
func (s system) extent(support []int64) int64 {
	if s.matrix != nil {
		return int64(s.matrix.Columns)
	}
	return max(20, 2*slices.Max(append([]int64{1}, support...)))
}

func dualPanel(ctx context.Context, solution sparse.Solution, columns sparse.Source, support []int64, extent int64) (tasks.Panel, error) {
	const drawn = 2000
	indices := slices.Clone(support)
	for k := range min(extent, drawn) {
		indices = append(indices, 1+k, 1+int64(math.Round(float64(k)*float64(extent-1)/(drawn-1))))
	}
	slices.Sort(indices)
	dual := tasks.Curve{Name: "dual sequence", Inputs: make([][]float64, 1)}
	touches := tasks.Curve{Name: "support", Style: tasks.Points, Inputs: make([][]float64, 1)}
	for _, j := range slices.Compact(indices) {
		value, err := solution.DualFunction(columns, j)
		if err != nil || ctx.Err() != nil {
			return tasks.Panel{}, cmp.Or(err, ctx.Err())
		}
		dual.Inputs[0], dual.Values = append(dual.Inputs[0], float64(j)), append(dual.Values, value)
		if _, used := slices.BinarySearch(support, j); used {
			touches.Inputs[0], touches.Values = append(touches.Inputs[0], float64(j)), append(touches.Values, value)
		}
	}
	bound := func(level float64) tasks.Curve {
		return tasks.Curve{Name: "bound", Style: tasks.Guide, Inputs: [][]float64{{1, float64(extent)}}, Values: []*big.Float{big.NewFloat(level), big.NewFloat(level)}}
	}
	return tasks.Panel{
		Name: "dual", Caption: "The dual sequence over its bound. It stays within ±1, and every term of the solution lies where it touches.",
		Inputs: []string{"j"}, Output: "v(j) / bound",
		Curves: []tasks.Curve{dual, touches, bound(1), bound(-1)},
	}, nil
}
