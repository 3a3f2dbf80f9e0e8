// Package approximation is the study of the approximation error: how near a
// function of bounded norm in a kernel's space can come to a target.
package approximation

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/kernsweep/kernsweep/numerics/approx"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

//go:embed starter.yaml
var starter string

// Study implements tasks.Study.
type Study struct{}

// Schema implements tasks.Study.
func (Study) Schema() tasks.Schema {
	target := setting.TargetKey()
	target.Shared, target.Required = true, "abs(x - 0.5)"
	return tasks.Schema{
		Name:    "approximation",
		Summary: "least error of a function whose norm in the kernel's space is at most R",
		Starter: starter,
		Keys: append(append(setting.KernelKeys(), setting.WholeSpaceKeys()...),
			target,
			tasks.Key{Name: "R", Kind: tasks.Number, Shared: true, Required: "100", Check: tasks.Positive},
			tasks.Key{Name: "metric", Kind: tasks.Word, Words: []string{"l2", "sup"}, Default: "l2"},
		),
		Columns: []string{"error", "norm"},
		Digits:  8,
	}
}

// Check implements tasks.Study.
func (Study) Check(ctx context.Context, row tasks.Params) error {
	if err := setting.CheckNodes(row); err != nil {
		return err
	}
	_, err := setting.Target(ctx, row)
	return err
}

// problemOf returns the row's problem, without its nodes.
func problemOf(row tasks.Params) (approx.Problem, error) {
	k, err := setting.Kernel(row)
	p := approx.Problem{Kernel: k, Domain: setting.Domain(row), Digits: row.Digits()}
	if row.Text("metric") == "sup" {
		p.Metric = approx.Sup
	}
	return p, err
}

// pose returns the problem and queries of the rows of one task.
func pose(ctx context.Context, rows []tasks.Params) (approx.Problem, []approx.Query, error) {
	p, err := problemOf(rows[0])
	if err != nil {
		return p, nil, err
	}
	queries := make([]approx.Query, len(rows))
	for i, row := range rows {
		if queries[i].Target, err = setting.Target(ctx, row); err != nil {
			return p, nil, err
		}
		queries[i].Radius = row.Number("R")
	}
	p.Nodes, err = setting.Nodes(ctx, rows[0], p.Kernel)
	return p, queries, err
}

// Cost implements tasks.Study.
func (Study) Cost(rows []tasks.Params) tasks.Cost {
	row := rows[0]
	p, err := problemOf(row)
	if err != nil {
		return tasks.Cost{}
	}
	if p.Nodes, err = setting.NodesForCost(row, p.Kernel); err != nil {
		return tasks.Cost{}
	}
	var radii []arith.Decimal
	seen := map[arith.Decimal]bool{}
	for _, row := range rows {
		if radius := row.Number("R"); !seen[radius] {
			seen[radius], radii = true, append(radii, radius)
		}
	}
	cost := approx.Estimate(p, len(rows)/len(radii), radii)
	return tasks.Cost{Seconds: cost.Seconds, Bytes: cost.Bytes}
}

// Solve implements tasks.Study.
func (Study) Solve(ctx context.Context, rows []tasks.Params, emit tasks.Emit) error {
	p, queries, err := pose(ctx, rows)
	if errors.Is(err, arith.ErrCeiling) {
		for i := range rows {
			emit(i, answerOf(approx.Result{Shortfall: fmt.Errorf("to choose the greedy nodes, %w", err)}))
		}
		return nil
	} else if err != nil {
		return err
	}
	return approx.Solve(ctx, p, queries, func(i int, result approx.Result) { emit(i, answerOf(result)) })
}

func answerOf(result approx.Result) (answer tasks.Answer) {
	SetError(&answer, "error", result)
	answer.Real("norm", result.Norm)
	return answer
}

// SetError puts a result's error in a column, and notes why it is 0 or lacks digits.
func SetError(answer *tasks.Answer, column string, result approx.Result) {
	answer.Real(column, result.Error)
	if result.Zero != "" {
		answer.Note("%s is 0: %s", column, result.Zero)
	}
	if result.Shortfall != nil {
		answer.Note("%v", result.Shortfall)
		if result.Bound != nil && result.Zero == "" {
			answer.Note("%s <= %s", column, tasks.FormatBound(result.Bound))
		}
	}
}
