// Package sweeptest solves a sweep inside a test, with no worker or folder.
package sweeptest

import (
	"cmp"
	"context"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/kernsweep/kernsweep/internal/reference"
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

// Float returns a cell's number, or NaN if it has none.
func (r Row) Float(column string) float64 {
	value, err := strconv.ParseFloat(r[column], 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

// Expect fails unless the row has the cells of want: numbers to the given
// digits, a note in part, and other text exactly. The status is ok unless stated.
func (r Row) Expect(t T, want Row, digits int) {
	t.Helper()
	if status := cmp.Or(want["status"], string(tasks.OK)); r["status"] != status {
		t.Fatalf("the status is not %s: %v", status, r)
	}
	for column, cell := range want {
		if r[column] != cell && !reference.Agree(r[column], cell, digits) && (column != "note" || !strings.Contains(r[column], cell)) {
			t.Fatalf("%s is not %q: %v", column, cell, r)
		}
	}
}

// Only returns some of the row's cells.
func (r Row) Only(columns ...string) Row {
	some := Row{}
	for _, column := range columns {
		some[column] = r[column]
	}
	return some
}
