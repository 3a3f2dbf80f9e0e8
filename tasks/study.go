// Package tasks says what a study, a row and its result are. Each study is a
// sub-package; the scheduler, the workers and the report know studies only
// through this package.
package tasks

import (
	"context"
	"iter"
)

// NumericsVersion changes whenever a build could print other results for the
// same row. Rows are never reused, and fleets never mixed, across versions.
const NumericsVersion = 1

// Study is one kind of problem.
type Study interface {
	// Schema describes the study's keys and columns.
	Schema() Schema
	// Check refuses a row whose keys, each valid alone, do not go together, or
	// whose files are unfit. It runs for many rows, so it caches what is costly.
	// Of a large plain product only the combinations of each numeric key's
	// extreme values are checked before the sweep starts.
	Check(ctx context.Context, row Params) error
	// Cost estimates what Solve needs for rows that passed Check, in microseconds
	// of its own time and without overflow at absurd sizes.
	Cost(rows []Params) Cost
	// Solve answers rows that passed Check and differ in Shared keys only. It
	// calls emit once for each, in any order, from one goroutine, as soon as the
	// row is known: the sweep's timeout runs from one call to the next. The same
	// rows give the same answers. An error fails the rows not yet emitted.
	Solve(ctx context.Context, rows []Params, emit Emit) error
	// Inspect solves one row again and returns it in depth.
	Inspect(ctx context.Context, row Params) (Inspection, error)
}

// Emit receives the answer to rows[i].
type Emit func(i int, answer Answer)

// Schema is what a sweep file may say to a study, and what it gets back.
type Schema struct {
	// Name is the value of the sweep's study key.
	Name string
	// Summary is one line for help texts.
	Summary string
	// Starter is the commented sweep that init prints. It needs no other file.
	Starter string
	Keys    []Key
	// Columns are the study's results, in the order of results.csv.
	Columns []string
	// Digits is the default of the digits key.
	Digits int
	// MaxDigits gives a row's limit on digits. Nil means UsualMaxDigits.
	MaxDigits func(row Params) int
}

// UsualMaxDigits limits the digits key unless a Schema says otherwise.
const UsualMaxDigits = 10

// Cost is an estimate of one core's time and of peak memory.
type Cost struct{ Seconds, Bytes float64 }

// Row is a row of a sweep with its result. Index counts from 0, and is printed
// from 1.
type Row struct {
	Index  int
	Params Params
	Result Result
}

// Chooser is a Study whose rows compete, and whose winners are saved as models.
type Chooser interface {
	// Best returns the indices of the winning rows, in order.
	Best(rows iter.Seq[Row]) []int
	// Model returns the content of a row's model file.
	Model(ctx context.Context, row Params) ([]byte, error)
}

// Registry lists the studies of a program.
type Registry []Study

// Names returns the studies' names, in order.
func (r Registry) Names() []string {
	names := make([]string, len(r))
	for i, study := range r {
		names[i] = study.Schema().Name
	}
	return names
}

// Find returns the study with the given name.
func (r Registry) Find(name string) (Study, bool) {
	for _, study := range r {
		if study.Schema().Name == name {
			return study, true
		}
	}
	return nil, false
}
