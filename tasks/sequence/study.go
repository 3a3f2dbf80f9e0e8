// Package sequence is the study of minimum norm and regularised solutions in
// l1(N) and lp(N): paper B, section 5.
package sequence

import (
	"context"
	_ "embed"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/sparse"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

// Study implements tasks.Study.
type Study struct{}

//go:embed starter.yaml
var starter string

var one = arith.NewDecimal(1, 0)

// Schema implements tasks.Study.
func (Study) Schema() tasks.Schema {
	keys := []tasks.Key{
		{
			Name: "functionals", Kind: tasks.Expression, List: true, OrPath: true, Required: `["1/j", "(-2)^(1-j)"]`,
			Variables: func(name string) bool { return name == "j" },
		},
		{Name: "values", Kind: tasks.Number, List: true, OrPath: true, Required: "[1, 1]"},
		{Name: "p", Kind: tasks.Number, Default: "1", Check: tasks.AtLeast(1)},
	}
	return tasks.Schema{
		Name:    "sequence",
		Summary: "sparse solutions in l1(N), for a matrix or for infinite sequences",
		Starter: starter,
		Keys:    append(keys, setting.LossKeys()...),
		Columns: append([]string{"objective", "norm"}, setting.SparsityColumns()...),
		Digits:  8,
	}
}

// Check implements tasks.Study.
func (Study) Check(_ context.Context, row tasks.Params) error {
	if err := setting.CheckLoss(row); err != nil {
		return err
	}
	s, err := systemOf(row)
	if err != nil {
		return err
	}
	penalty := setting.Penalty(row)
	if row.Number("p") != one && !penalty.Interpolates() {
		return tasks.Refuse("p", "lambda above 0 and R need p: 1; for p = %v only the least norm is computed, so remove lambda and R", row.Number("p"))
	}
	if kind := setting.Loss(row).Kind; kind.Classifies() && !penalty.Interpolates() {
		for i := range s.values.Len() {
			if value := s.values.At(i); value != one && value != arith.NewDecimal(-1, 0) {
				return tasks.Refuse("values", "the %v loss takes the labels -1 and 1, but value %d is %v; change the values or the loss", kind, i+1, value)
			}
		}
	}
	return nil
}

// Cost implements tasks.Study.
func (Study) Cost(rows []tasks.Params) tasks.Cost {
	s, err := systemOf(rows[0])
	if err != nil {
		return tasks.Cost{}
	}
	if rows[0].Number("p") != one {
		return s.leastNormCost(rows[0])
	}
	n, count := float64(s.values.Len()), float64(len(rows))
	if s.matrix == nil {
		return tasks.Cost{Seconds: 1e-3 * n * (1 + n/10) * (3 + count), Bytes: 4e6 + 1e5*n}
	}
	entries, terms := float64(s.matrix.Entries.Len()), math.Min(n, float64(s.matrix.Columns))
	seconds := 2e-7*entries + 6e-10*terms*entries*math.Sqrt(count)
	if setting.Loss(rows[0]).Kind == loss.Square && !setting.Penalty(rows[0]).Interpolates() {
		seconds = 2e-7*entries + 4e-10*(n*terms*terms+2*entries*count)
	}
	return tasks.Cost{Seconds: seconds, Bytes: 32*entries + 24*terms*terms}
}

// Solve implements tasks.Study.
func (Study) Solve(ctx context.Context, rows []tasks.Params, emit tasks.Emit) error {
	s, err := systemOf(rows[0])
	if err != nil {
		return err
	}
	emitAll := func(answer tasks.Answer, err error) error {
		for i := 0; i < len(rows) && err == nil; i++ {
			emit(i, answer)
		}
		return err
	}
	if rows[0].Number("p") != one {
		return emitAll(s.answerLeastNorm(ctx, rows[0]))
	}
	problem, err := s.problem(rows)
	if err != nil {
		return emitAll(unsolvable(err))
	}
	return sparse.Solve(ctx, problem, func(i int, solution sparse.Solution) { emit(i, answerOf(solution, problem)) })
}

func answerOf(solution sparse.Solution, problem sparse.Problem) tasks.Answer {
	var answer tasks.Answer
	if why := solution.Infeasible; why != nil {
		scope := ""
		if why.Examined {
			scope = " on all the terms examined"
		}
		answer.Conclude(tasks.Infeasible, "the %d functionals have rank %d%s, and the values lie outside their range; set lambda above 0 to fit them as well as can be",
			problem.Values.Len(), why.Rank, scope)
		return answer
	}
	answer = setting.Sparsity(solution)
	answer.Real("objective", solution.Objective)
	answer.Real("norm", solution.Norm)
	if solution.Objective.IsExact() && solution.Objective.Value.Sign() == 0 {
		answer.Note("the objective is exactly zero")
	}
	if solution.Shortfall != "" {
		answer.Conclude(tasks.Imprecise, "%s", solution.Shortfall)
	}
	return answer
}
