package interpolation

import (
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/internal/model"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/interp"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/tasks"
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
	c := newCanvas(portrait, t.set)
	if t.set.Dim > 2 {
		inspection.Remarks = append(inspection.Remarks, "The pictures show the plane of x1 and x2, with every other coordinate at the middle of the domain.")
	}
	if target != nil {
		inspection.Panels = c.fitPanels(portrait)
		if inspection.Model, err = model.Function(portrait.Expansion, t.set.Domain, row.Digits()).Encode(); err != nil {
			return inspection, err
		}
	}
	inspection.Panels = append(inspection.Panels,
		c.panel("power", "The power function: the largest error at each point for a target of norm 1.", portrait.Power, true),
		c.panel("lebesgue", "The Lebesgue function: how much an error in the data can grow at each point.", portrait.Lebesgue, true))
	return inspection, nil
}

// canvas holds the coordinates that all panels share.
type canvas struct {
	inputs         []string
	samples, nodes [][]float64
}

func newCanvas(portrait interp.Portrait, set *nodes.Set) canvas {
	c := canvas{inputs: []string{"x"}, samples: [][]float64{portrait.Ticks}}
	if set.Dim > 1 {
		c.inputs, c.samples = []string{"x1", "x2"}, make([][]float64, 2)
		for _, first := range portrait.Ticks {
			c.samples[0] = append(c.samples[0], slices.Repeat([]float64{first}, len(portrait.Ticks))...)
			c.samples[1] = append(c.samples[1], portrait.Ticks...)
		}
	}
	if set.Dim <= 2 {
		c.nodes = make([][]float64, set.Dim)
		for i, x := range nodes.Points(arith.Float64, set) {
			c.nodes[i%set.Dim] = append(c.nodes[i%set.Dim], x)
		}
	}
	return c
}

// panel draws one function, and in dim 2 marks the nodes on it.
func (c canvas) panel(name, caption string, values []*big.Float, log bool) tasks.Panel {
	panel := tasks.Panel{Name: name, Caption: caption, Inputs: c.inputs, Output: name, Log: log}
	panel.Curves = []tasks.Curve{{Name: name, Inputs: c.samples, Values: values}}
	if len(c.nodes) == 2 {
		marks := slices.Repeat([]*big.Float{new(big.Float)}, len(c.nodes[0]))
		panel.Curves = append(panel.Curves, tasks.Curve{Name: "nodes", Style: tasks.Points, Inputs: c.nodes, Values: marks})
	}
	return panel
}

func (c canvas) fitPanels(portrait interp.Portrait) []tasks.Panel {
	fit := c.panel("interpolant", "The interpolant.", portrait.Interpolant, false)
	if len(c.inputs) == 1 {
		fit.Caption, fit.Output = "The target, its interpolant, and the values at the nodes.", "value"
		fit.Curves = append(fit.Curves,
			tasks.Curve{Name: "target", Inputs: c.samples, Values: portrait.Target},
			tasks.Curve{Name: "nodes", Style: tasks.Points, Inputs: c.nodes, Values: portrait.Data})
	}
	return []tasks.Panel{fit, c.panel("error", "The target less its interpolant.", portrait.Error, true)}
}
