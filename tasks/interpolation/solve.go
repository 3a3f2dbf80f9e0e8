package interpolation

import (
	"context"
	"errors"
	"fmt"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/interp"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

// task is what the rows of one kernel on one set of nodes share.
type task struct {
	kernel *kernel.Kernel
	set    *nodes.Set
	// interpolator is nil if the Gram matrix is singular or out of reach, and common then says so.
	interpolator *interp.Interpolator
	bounds       *interp.Bounds
	common       tasks.Answer
}

func newTask(ctx context.Context, row tasks.Params) (*task, error) {
	k, err := setting.Kernel(row)
	if err != nil {
		return nil, err
	}
	t := &task{kernel: k}
	t.common.Count("points", setting.PointCount(row))
	if t.set, err = setting.Nodes(ctx, row, k); err == nil {
		t.bounds = interp.NewBounds(k, t.set, row.Digits())
		t.interpolator, err = interp.New(ctx, k, t.set, row.Digits())
	}
	var geometry interp.Geometry
	switch singular, isSingular := errors.AsType[*interp.SingularError](err); {
	case isSingular:
		t.common.Conclude(tasks.Singular, "%v: %s", singular, t.whySingular(row))
		return t, nil
	case errors.Is(err, arith.ErrCeiling):
		t.common.Note("%v; fewer nodes or another sigma need less", err)
	case err != nil:
		return nil, err
	default:
		geometry = t.interpolator.Geometry()
		if !geometry.Power.Known() {
			t.common.Note("for the power function, %v", arith.ErrCeiling)
		}
	}
	t.common.Real("inv_norm", geometry.InverseNorm)
	t.common.Real("cond", geometry.Cond)
	t.common.Real("power", geometry.Power)
	t.common.Real("lebesgue", geometry.Lebesgue)
	if geometry.Power.IsExact() {
		t.common.Note("power is exactly 0: the nodes' sections span the kernel's whole space")
	}
	if t.bounds != nil {
		setBound(&t.common, "inv_norm_bound", t.bounds.InverseNorm)
		setBound(&t.common, "power_bound", arith.Vast{Estimate: t.bounds.Power})
	}
	return t, nil
}

func (t *task) whySingular(row tasks.Params) string {
	if distinct, first, second := t.set.Repeats(); distinct < t.set.Len() {
		lines, path := setting.NodeLines(row), row.File("nodes").Path
		return fmt.Sprintf("%s:%d and %s:%d are the same point", path, lines[first], path, lines[second])
	}
	if t.kernel.Rank > 0 && t.kernel.Rank < t.set.Len() {
		return fmt.Sprintf("the kernel's space has dimension %d", t.kernel.Rank)
	}
	return "the kernel's sections at these nodes are linearly dependent"
}

func setBound(answer *tasks.Answer, column string, bound arith.Vast) {
	if answer.Vast(column, bound); !bound.Known() {
		answer.Note("%s is beyond the range of the arithmetic", column)
	}
}

// Solve implements tasks.Study.
func (Study) Solve(ctx context.Context, rows []tasks.Params, emit tasks.Emit) error {
	t, err := newTask(ctx, rows[0])
	if err != nil {
		return err
	}
	for i, row := range rows {
		answer := t.common.Clone()
		if t.interpolator != nil && hasTarget(row) {
			if err := t.fit(ctx, row, &answer); ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				answer.Conclude(tasks.Failed, "%v", err)
			}
		}
		emit(i, answer)
	}
	return nil
}

func (t *task) fit(ctx context.Context, row tasks.Params, answer *tasks.Answer) error {
	target, err := setting.Target(ctx, row)
	if err != nil {
		return err
	}
	var fit interp.Fit
	band, digits := cutoff(row), row.Digits()
	if band.Sign() > 0 {
		fit, err = t.interpolator.FitBandLimited(ctx, target, band)
	} else {
		fit, err = t.interpolator.Fit(ctx, target)
	}
	switch {
	case errors.Is(err, arith.ErrCeiling):
		answer.Note("for this target, %v", err)
	case err != nil:
		return err
	case min(fit.Norm.Digits(), fit.ErrorL2.Digits(), fit.ErrorSup.Digits()) < digits:
		answer.Note("the finest mesh does not resolve the target or its error")
	}
	answer.Real("norm", fit.Norm)
	answer.Real("error_l2", fit.ErrorL2)
	answer.Real("error_sup", fit.ErrorSup)
	if fit.Norm.IsExact() {
		answer.Note("norm is 0: the values at the nodes are 0, or below 1e-300 of the target's norm")
	}
	if fit.ErrorL2.IsExact() {
		answer.Note("the error is 0: it is below 1e-300 of the target's norm")
	}
	if fit.ErrorSup.Known() && fit.ErrorSup.Digits() == 0 {
		answer.Note("error_sup is below %s", tasks.FormatBound(fit.ErrorSup.Upper()))
	}
	if band.Sign() == 0 || t.bounds == nil {
		return nil
	}
	split, err := interp.NewSplit(ctx, target, band, digits)
	setBound(answer, "norm_bound", t.bounds.Norm(split))
	setBound(answer, "error_bound", t.bounds.Error(split))
	return err
}
