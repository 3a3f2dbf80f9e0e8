package fit

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/sample"
	"github.com/kernsweep/kernsweep/tasks"
)

// space is where the fitted function is sought. Files, scaling, folds, scores
// and models are the same for every space, which sees scaled numbers only.
type space interface {
	// keys and columns are those that the space adds to the study's.
	keys() []tasks.Key
	columns() []string
	// check refuses a row that the space cannot serve with this kernel.
	check(row tasks.Params, k *kernel.Kernel) error
	// cost estimates one call of solve.
	cost(row tasks.Params, job workload) tasks.Cost
	// solve calls emit once for each of the problem's penalties, in any order and
	// as soon as it can. Repeated points whose values conflict do not reach it
	// with a penalty that interpolates.
	solve(ctx context.Context, row tasks.Params, problem sample.Problem, emit func(i int, found solution)) error
}

// workload is the size of a sample.Problem, known before its data is loaded.
type workload struct {
	kernel *kernel.Kernel
	// train and test count lines.
	train, test float64
	// extents are the lengths of the scaled inputs' ranges.
	extents  []float64
	rows     []tasks.Params
	testOnly bool
}

// solution is a fit with what is particular to its space.
type solution struct {
	sample.Fit
	// extras holds the space's own columns and notes.
	extras tasks.Answer
	// dual, if the problem asks for the function and the space has a certificate
	// to show, is the dual function divided by its bound.
	dual *kernel.Expansion
}
