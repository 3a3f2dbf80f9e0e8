// Package sweeptest solves a sweep inside a test, with no worker or folder.
package sweeptest

import (
	"context"
	"os"
	"path/filepath"
	"strconv"

	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/tasks"
)

// T is what testing.T and rapid.T have in common.
type T interface {
	Helper()
	Context() context.Context
	Fatalf(format string, args ...any)
}

// Files holds the content of data files, by name.
type Files map[string]string

// Row holds the cells of results.csv, by column.
type Row map[string]string

// Load plans a sweep that may name the given files.
func Load(t T, study tasks.Study, text string, files Files) (*sweep.Plan, error) {
	t.Helper()
	folder, err := os.MkdirTemp("", "sweeptest")
	if err != nil {
		t.Fatalf("%v", err)
	}
	defer func() { _ = os.RemoveAll(folder) }() // the plan has read the files by then
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatalf("%v", err)
		}
	}
	return sweep.Parse(t.Context(), filepath.Join(folder, "sweep.yaml"), []byte(text), nil, tasks.Registry{study})
}

// Solve returns the rows of a sweep, which must be valid. A failure prints the
// sweep, so that it can be run.
func Solve(t T, study tasks.Study, text string, files Files) []Row {
	t.Helper()
	plan, err := Load(t, study, text, files)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	rows := make([]Row, plan.Rows())
	for task := range plan.Tasks() {
		indices := plan.Task(task)
		err := study.Solve(t.Context(), plan.Params(indices), func(i int, answer tasks.Answer) {
			rows[indices[i]] = newRow(plan, indices[i], answer.Result(plan.Schema().Columns, plan.Digits()))
		})
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
	}
	for i, row := range rows {
		if row == nil {
			t.Fatalf("row %d was not answered\n%s", i+1, text)
		}
	}
	return rows
}

func newRow(plan *sweep.Plan, index int, result tasks.Result) Row {
	row := Row{"status": string(result.Status), "digits": strconv.Itoa(result.Digits), "note": result.Note}
	cells := plan.AppendCells(nil, index)
	for i, column := range plan.Columns() {
		row[column.Name] = cells[i]
	}
	for i, column := range plan.Schema().Columns {
		row[column] = result.Cells[i]
	}
	return row
}
