package sweep_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/tasks"
)

// grammar is a study with a key of every kind, and no mathematics.
type grammar struct{}

func (grammar) Schema() tasks.Schema {
	isGaussian := func(row tasks.Params) bool { return row.Text("kernel") == "gaussian" }
	return tasks.Schema{Name: "grammar", Digits: 8, Columns: []string{"error"}, Keys: []tasks.Key{
		{Name: "kernel", Kind: tasks.Word, Words: []string{"gaussian", "series"}, Default: "gaussian"},
		{Name: "sigma", Check: tasks.Positive, Required: "0.5", Applies: isGaussian},
		{Name: "degree", Kind: tasks.Count, Default: "2", Applies: func(row tasks.Params) bool { return !isGaussian(row) }},
		{Name: "N", Kind: tasks.Count, Inf: true, Check: tasks.AtLeast(1)},
		{Name: "R", Shared: true},
		{Name: "target", Kind: tasks.Expression, Shared: true, Variables: func(name string) bool { return name == "x" }},
		{Name: "coefficients", Kind: tasks.Expression, Variables: func(name string) bool { return name == "k" }},
		{Name: "values", List: true, OrPath: true},
	}}
}

func (grammar) Check(_ context.Context, row tasks.Params) error {
	if row.Text("kernel") == "series" && row.Count("N") > 5000 {
		return tasks.Refuse("N", "too many nodes for a series")
	}
	return nil
}

func (grammar) Cost(rows []tasks.Params) tasks.Cost {
	return tasks.Cost{Seconds: float64(len(rows)), Bytes: float64(rows[0].Count("N"))}
}

func (grammar) Solve(context.Context, []tasks.Params, tasks.Emit) error { return errors.ErrUnsupported }

func (grammar) Inspect(context.Context, tasks.Params) (tasks.Inspection, error) {
	return tasks.Inspection{}, errors.ErrUnsupported
}

var studies = tasks.Registry{grammar{}}

func parse(ctx context.Context, lines string, settings ...string) (*sweep.Plan, error) {
	return sweep.Parse(ctx, "s.yaml", []byte("study: grammar\n"+lines), settings, studies)
}

func mustParse(t testing.TB, lines string, settings ...string) *sweep.Plan {
	t.Helper()
	plan, err := parse(t.Context(), lines, settings...)
	if err != nil {
		t.Fatalf("%s: %v", lines, err)
	}
	return plan
}

// cells prints one column of a plan.
func cells(plan *sweep.Plan, name string) string {
	var texts []string
	for i, column := range plan.Columns() {
		for row := 0; column.Name == name && row < plan.Rows(); row++ {
			texts = append(texts, plan.AppendCells(nil, row)[i])
		}
	}
	return strings.Join(texts, " | ")
}
