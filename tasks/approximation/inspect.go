package approximation

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/internal/model"
	"github.com/kernsweep/kernsweep/numerics/approx"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/tasks"
)

// Curves have this many intervals on a line, and along each side of a plane.
const (
	lineIntervals  = 1200
	planeIntervals = 64
)

// Inspect implements tasks.Study.
func (Study) Inspect(ctx context.Context, row tasks.Params) (inspection tasks.Inspection, err error) {
	p, queries, err := pose(ctx, []tasks.Params{row})
	if err != nil {
		return inspection, err
	}
	minimiser, err := approx.Minimise(ctx, p, queries[0])
	if errors.Is(err, approx.ErrNoMinimiser) {
		return tasks.Inspection{Remarks: []string{"There is nothing to draw: " + approx.ErrNoMinimiser.Error() + "."}}, nil
	} else if err != nil {
		return inspection, err
	}
	if minimiser.Substitute {
		inspection.Remarks = append(inspection.Remarks, "The least error is too small to trace. The function shown has a smaller norm, and the error of the second picture.")
	}
	if minimiser.Expansion == nil {
		inspection.Remarks = append(inspection.Remarks, "The best approximation is an integral of sections, not a finite sum, so there is no model to save.")
	} else if inspection.Model, err = model.Function(*minimiser.Expansion, p.Domain, row.Digits()).Encode(); err != nil {
		return inspection, err
	}
	if p.Kernel.Dim > 2 {
		inspection.Remarks = append(inspection.Remarks, "The pictures show the plane of x1 and x2, with every other coordinate at the middle of the domain.")
	}
	inspection.Panels, err = draw(ctx, p, minimiser)
	return inspection, err
}

// samplePoints returns the points of the curves, as fractions of the domain and as the panels' inputs.
func samplePoints(p approx.Problem) (fractions [][]*big.Rat, inputs [][]float64) {
	shown, intervals, count := 1, lineIntervals, lineIntervals+1
	if p.Kernel.Dim > 1 {
		shown, intervals, count = 2, planeIntervals, (planeIntervals+1)*(planeIntervals+1)
	}
	inputs = make([][]float64, shown)
	for i := range count {
		point := slices.Repeat([]*big.Rat{big.NewRat(1, 2)}, p.Kernel.Dim)
		for axis, rest := shown-1, i; axis >= 0; axis, rest = axis-1, rest/(intervals+1) {
			point[axis] = big.NewRat(int64(rest%(intervals+1)), int64(intervals))
			x, _ := p.Domain.At(point[axis]).Float64()
			inputs[axis] = append(inputs[axis], x)
		}
		fractions = append(fractions, point)
	}
	return fractions, inputs
}

func draw(ctx context.Context, p approx.Problem, minimiser *approx.Minimiser) ([]tasks.Panel, error) {
	fractions, inputs := samplePoints(p)
	target, residuals, err := minimiser.Sample(ctx, fractions)
	if err != nil {
		return nil, err
	}
	best := make([]*big.Float, len(target))
	for i := range best {
		best[i] = new(big.Float).Sub(target[i], residuals[i])
	}
	fit := tasks.Panel{
		Name: "approximation", Caption: "The best approximation.", Inputs: []string{"x1", "x2"}, Output: "value",
		Curves: []tasks.Curve{{Name: "approximation", Inputs: inputs, Values: best}},
	}
	if p.Kernel.Dim == 1 {
		fit.Caption, fit.Inputs = "The target and its best approximation.", []string{"x"}
		fit.Curves = append(fit.Curves, tasks.Curve{Name: "target", Inputs: inputs, Values: target})
	}
	miss := tasks.Panel{
		Name: "error", Caption: "The target less its best approximation.", Inputs: fit.Inputs, Output: "error",
		Curves: []tasks.Curve{{Name: "error", Inputs: inputs, Values: residuals}},
	}
	if p.Nodes != nil && p.Kernel.Dim <= 2 {
		miss.Curves = append(miss.Curves, nodeMarks(p.Nodes))
	}
	return []tasks.Panel{fit, miss}, nil
}

func nodeMarks(set *nodes.Set) tasks.Curve {
	marks := tasks.Curve{Name: "nodes", Style: tasks.Points, Inputs: make([][]float64, set.Dim)}
	for i, x := range nodes.Points(arith.Float64, set) {
		marks.Inputs[i%set.Dim] = append(marks.Inputs[i%set.Dim], x)
	}
	marks.Values = slices.Repeat([]*big.Float{new(big.Float)}, set.Len())
	return marks
}
