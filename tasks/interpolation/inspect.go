package interpolation

import (
	"context"
	"errors"
	"fmt"

	"github.com/kernsweep/kernsweep/internal/model"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/canvas"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

// Inspect implements tasks.Study.
func (s Study) Inspect(ctx context.Context, row tasks.Params) (inspection tasks.Inspection, err error) {
	t, err := newTask(ctx, row)
	if err != nil {
		return inspection, err
	}
	if t.interpolator == nil {
		note := t.common.Result(s.Schema().Columns, row.Digits()).Note
		return tasks.Inspection{Remarks: []string{"There is no interpolant to draw: " + note + "."}}, nil
	}
	target, err := setting.Target(ctx, row)
	if err != nil {
		return inspection, err
	}
	portrait, err := t.interpolator.Portray(ctx, target, cutoff(row))
	if errors.Is(err, arith.ErrCeiling) {
		return tasks.Inspection{Remarks: []string{fmt.Sprintf("For the interpolant's weights and curves, %v.", err)}}, nil
	} else if err != nil {
		return inspection, err
	}
	c := canvas.New(portrait.Ticks, t.set.Dim, t.set)
	inspection.Remarks = c.Remarks
	if target != nil {
		inspection.Panels = []tasks.Panel{
			c.Beside("interpolant", portrait.Interpolant, portrait.Target, portrait.Data),
			c.Panel("error", "The target less its interpolant.", portrait.Error, true),
		}
		if inspection.Model, err = model.Function(portrait.Expansion, t.set.Domain, row.Digits()).Encode(); err != nil {
			return inspection, err
		}
	}
	inspection.Panels = append(inspection.Panels,
		c.Panel("power", "The power function: the largest error at each point for a target of norm 1.", portrait.Power, true),
		c.Panel("lebesgue", "The Lebesgue function: how much an error in the data can grow at each point.", portrait.Lebesgue, true))
	return inspection, nil
}
