package approximation

import (
	"context"
	"errors"

	"github.com/kernsweep/kernsweep/internal/model"
	"github.com/kernsweep/kernsweep/numerics/approx"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/canvas"
)

// Inspect implements tasks.Study.
func (Study) Inspect(ctx context.Context, row tasks.Params) (tasks.Inspection, error) {
	p, queries, err := pose(ctx, []tasks.Params{row})
	if err != nil {
		return tasks.Inspection{}, err
	}
	return Portray(ctx, p, queries[0])
}

// Portray returns the pictures and the model of the function that answers a query.
func Portray(ctx context.Context, p approx.Problem, query approx.Query) (tasks.Inspection, error) {
	minimiser, err := approx.Minimise(ctx, p, query)
	if errors.Is(err, approx.ErrNoMinimiser) {
		return tasks.Inspection{Remarks: []string{"There is nothing to draw: " + approx.ErrNoMinimiser.Error() + "."}}, nil
	} else if err != nil {
		return tasks.Inspection{}, err
	}
	inspection, err := canvas.Approximation(ctx, p.Domain, p.Kernel.Dim, p.Nodes, minimiser.Sample)
	if err != nil {
		return inspection, err
	}
	if minimiser.Substitute {
		inspection.Remarks = append(inspection.Remarks, "The least error is too small to trace. The function shown has a smaller norm, and the error of the second picture.")
	}
	if minimiser.Expansion == nil {
		inspection.Remarks = append(inspection.Remarks, "The best approximation is an integral of sections, not a finite sum, so there is no model to save.")
		return inspection, nil
	}
	inspection.Model, err = model.Function(*minimiser.Expansion, p.Domain, p.Digits).Encode()
	return inspection, err
}
