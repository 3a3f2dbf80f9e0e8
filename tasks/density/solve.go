package density

import (
	"context"
	"errors"

	"github.com/kernsweep/kernsweep/numerics/approx"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/density"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/approximation"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

// Solve implements tasks.Study.
func (Study) Solve(ctx context.Context, rows []tasks.Params, emit tasks.Emit) error {
	row := rows[0] // no key is shared, so the rows are alike
	k, err := setting.Kernel(row)
	if err != nil {
		return err
	}
	var answer tasks.Answer
	verdict := density.Decide(k, setting.Domain(row))
	answer.Word("dense", string(verdict.Continuous))
	answer.Word("dense_l2", string(verdict.L2))
	answer.Note("%s", verdict.Reason)
	if hasDistance(row, k) {
		add := addProjection
		if isRadial(k) {
			add = addDistance
		}
		if err := add(ctx, &answer, row, k); err != nil {
			return err
		}
	}
	for i := range rows {
		emit(i, answer)
	}
	return nil
}

// isRadial tells the kernels whose sections package approx knows.
func isRadial(k *kernel.Kernel) bool { return k.Form != kernel.DotProduct && !k.MeanZero }

func addDistance(ctx context.Context, answer *tasks.Answer, row tasks.Params, k *kernel.Kernel) error {
	target, set, err := pose(ctx, row, k)
	result := approx.Result{Shortfall: err}
	if err == nil {
		result, err = approx.Distance(ctx, k, set, target, row.Digits())
	}
	if err != nil && !errors.Is(err, arith.ErrCeiling) {
		return err
	}
	approximation.SetError(answer, "distance", result)
	return nil
}

func pose(ctx context.Context, row tasks.Params, k *kernel.Kernel) (*quad.Target, *nodes.Set, error) {
	target, err := setting.Target(ctx, row)
	if err != nil {
		return nil, nil, err
	}
	set, err := setting.Nodes(ctx, row, k)
	return target, set, err
}

func addProjection(ctx context.Context, answer *tasks.Answer, row tasks.Params, k *kernel.Kernel) error {
	projection, err := project(ctx, row, k)
	switch {
	case errors.Is(err, arith.ErrCeiling), errors.Is(err, density.ErrExponent):
		answer.Note("%v", err)
	case err != nil:
		return err
	case projection.Negligible:
		answer.Note("distance is 0: it is below 1e-300 of the target's norm")
	}
	answer.Real("distance", projection.Distance)
	return nil
}

func project(ctx context.Context, row tasks.Params, k *kernel.Kernel) (density.Projection, error) {
	target, err := setting.Target(ctx, row)
	if err != nil {
		return density.Projection{}, err
	}
	span, err := spanOf(ctx, row, k)
	if err != nil {
		return density.Projection{}, err
	}
	return density.Project(ctx, span, target, row.Digits())
}

func spanOf(ctx context.Context, row tasks.Params, k *kernel.Kernel) (density.Span, error) {
	if k.Form == kernel.DotProduct {
		return density.Monomials(k, setting.PointCount(row), setting.Domain(row))
	}
	set, err := setting.Nodes(ctx, row, k)
	return density.MeanZeroSections(k, set), err
}
