package fit

import (
	"context"
	"math"

	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/sample"
	"github.com/kernsweep/kernsweep/numerics/sparse"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

// measure is the space of paper B, section 6: integrals of the kernel against
// a measure, whose total variation is the norm.
type measure struct{}

func (measure) keys() []tasks.Key {
	return []tasks.Key{{
		Name: "centers", Kind: tasks.Word, Words: []string{"anywhere", "data"},
		Applies: func(row tasks.Params) bool { return row.Text("space") == "measure" },
	}}
}

func (measure) columns() []string { return setting.SparsityColumns() }

// centresOf lets the centres go anywhere if the kernel allows it and the row does not forbid it.
func centresOf(row tasks.Params, k *kernel.Kernel) sparse.Centres {
	if row.Text("centers") != "data" && sparse.Slides(k) {
		return sparse.Anywhere
	}
	return sparse.AtData
}

func (measure) check(row tasks.Params, k *kernel.Kernel) error {
	if row.Text("centers") == "anywhere" && !sparse.Slides(k) {
		return tasks.Refuse("centers", "centres can lie anywhere for a radial kernel up to dim 3, but this is %s in dim %d; use centers: data", k.Name, k.Dim)
	}
	return nil
}

func (measure) cost(row tasks.Params, job workload) tasks.Cost {
	n, rows := job.train, float64(len(job.rows))
	// The number of terms is not known in advance, unless the values are met exactly.
	terms := math.Min(n, 4*math.Sqrt(n))
	if setting.Penalty(row).Interpolates() {
		terms = n
	}
	cost := tasks.Cost{Seconds: 4e-9*n*n*(2+rows) + 3e-9*n*terms*terms*rows, Bytes: 8*n*n + 64*n*terms}
	if centresOf(row, job.kernel) == sparse.Anywhere {
		perLine := [...]float64{4e-6, 2e-5, 5e-4}[job.kernel.Dim-1]
		if !job.kernel.Gaussian() {
			perLine *= math.Pow(3, float64(job.kernel.Dim))
		}
		cost = tasks.Cost{Seconds: (perLine*(n+30) + 5e-9*n*terms*terms) * (rows + 2), Bytes: 2e7 + 200*n*terms}
	}
	if !setting.Loss(row).Kind.Smooth() {
		cost.Seconds *= 4
	}
	return cost
}

func (measure) solve(ctx context.Context, row tasks.Params, problem sample.Problem, emit func(i int, found solution)) error {
	return sparse.Fit(ctx, problem, centresOf(row, problem.Kernel), func(i int, fitted sparse.Fitted, s sparse.Solution) {
		emit(i, solution{Fit: fitted.Fit, extras: setting.Sparsity(s), dual: fitted.DualFunction})
	})
}
