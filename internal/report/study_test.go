package report

import (
	"context"
	"encoding/csv"
	"math/big"
	"os"
	"path/filepath"
	"testing"

	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/internal/journal"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/view"
)

// echo is a study without findings of its own, whose result is scale/N^2. It
// fails at N = 13, and its note and its curves repeat the user's label.
type echo struct{}

func (echo) Schema() tasks.Schema {
	return tasks.Schema{Name: "echo", Digits: 8, Columns: []string{"error"}, Keys: []tasks.Key{
		{Name: "label", Kind: tasks.Text},
		{Name: "scale", Kind: tasks.Number, Default: "1"},
		{Name: "N", Kind: tasks.Count, Default: "1", Shared: true},
	}}
}

func (echo) Check(context.Context, tasks.Params) error { return nil }
func (echo) Cost([]tasks.Params) tasks.Cost            { return tasks.Cost{} }

func (echo) Solve(context.Context, []tasks.Params, tasks.Emit) error { return nil }

func (echo) result(row tasks.Params) tasks.Result {
	scale, cell := row.Number("scale"), "0"
	if row.Count("N") == 13 {
		return tasks.Result{Status: tasks.Failed, Note: "unlucky " + row.Text("label")}
	}
	if scale.Sign() != 0 {
		cell = view.PowerOfTen(scale.Log10()-2*row.Number("N").Log10(), 8).Text
	}
	if scale.Sign() < 0 {
		cell = "-" + cell
	}
	return tasks.Result{Status: tasks.OK, Digits: 8, Cells: []string{cell}, Note: row.Text("label")}
}

func (echo) Inspect(_ context.Context, row tasks.Params) (tasks.Inspection, error) {
	label := row.Text("label")
	tiny := new(big.Float).SetMantExp(big.NewFloat(1), -10000)
	curve := tasks.Curve{Name: label, Inputs: [][]float64{{0, 1}}, Values: []*big.Float{tiny, new(big.Float).Neg(tiny)}}
	panel := tasks.Panel{Name: "curve", Caption: label, Inputs: []string{label}, Output: label, Curves: []tasks.Curve{curve, curve}}
	return tasks.Inspection{Model: []byte("{}\n"), Remarks: []string{label}, Panels: []tasks.Panel{panel}}, nil
}

// solved returns the folder of an echo sweep that has all its rows but the last few.
func solved(t testing.TB, text string, pending int) *folder.Folder {
	t.Helper()
	plan, err := sweep.Parse(t.Context(), "test.yaml", []byte("study: echo\n"+text), nil, tasks.Registry{echo{}})
	check(t, err)
	output, err := folder.Create(t.TempDir(), plan, folder.Provenance{Build: "test"})
	check(t, err)
	t.Cleanup(func() { check(t, output.Close()) })
	for task := range plan.Tasks() {
		record := journal.Record{Task: task, Worker: "=worker"}
		for _, index := range plan.Task(task) {
			if index < plan.Rows()-pending {
				record.Rows = append(record.Rows, journal.Row{Index: index, Result: journal.Pack(echo{}.result(plan.Row(index)))})
			}
		}
		check(t, output.Append([]journal.Record{record}))
	}
	return output
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t testing.TB, output *folder.Folder, options Options) Summary {
	t.Helper()
	summary, err := Write(t.Context(), output, options)
	check(t, err)
	return summary
}

func read(t testing.TB, output *folder.Folder, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(output.Path(), name))
	check(t, err)
	return string(content)
}

func readCSV(t testing.TB, path string) [][]string {
	t.Helper()
	file, err := os.Open(path)
	check(t, err)
	defer func() { check(t, file.Close()) }()
	lines, err := csv.NewReader(file).ReadAll()
	check(t, err)
	return lines
}
