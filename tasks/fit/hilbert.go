package fit

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/rkhs"
	"github.com/kernsweep/kernsweep/numerics/sample"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

// hilbert is the kernel's own reproducing kernel Hilbert space.
type hilbert struct{}

func (hilbert) keys() []tasks.Key { return nil }

func (hilbert) columns() []string { return nil }

func (hilbert) check(tasks.Params, *kernel.Kernel) error { return nil }

func (hilbert) cost(row tasks.Params, job workload) tasks.Cost {
	seconds, bytes := rkhs.Cost(rkhs.Workload{
		Kernel: job.kernel, Loss: setting.Loss(row).Kind, Penalties: setting.Penalties(job.rows),
		Lines: job.train, TestLines: job.test, Extents: job.extents, LeaveOneOut: !job.testOnly, Digits: row.Digits(),
	})
	return tasks.Cost{Seconds: seconds, Bytes: bytes}
}

func (hilbert) solve(ctx context.Context, _ tasks.Params, problem sample.Problem, emit func(i int, found solution)) error {
	return rkhs.Solve(ctx, problem, func(i int, fit sample.Fit) { emit(i, solution{Fit: fit}) })
}

// isRidge reports whether a row is kernel ridge regression, which has a power function.
func isRidge(row tasks.Params) bool {
	return row.Text("space") == "hilbert" && setting.Loss(row).Kind == loss.Square
}

// leavesOneOut reports whether a row has leave-one-out residuals in closed form.
func leavesOneOut(row tasks.Params) bool { return isRidge(row) && !setting.Penalty(row).Constrains() }
