package fit

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/internal/model"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/sample"
	"github.com/kernsweep/kernsweep/tasks"
)

// Inspect implements tasks.Study.
func (Study) Inspect(ctx context.Context, row tasks.Params) (inspection tasks.Inspection, err error) {
	t, found, err := solveInFull(ctx, row)
	if err != nil {
		return inspection, err
	}
	if reason := t.whyNoFunction(found); reason != "" {
		return tasks.Inspection{Remarks: []string{"There is no function to draw: " + reason + "."}}, nil
	}
	saved := t.model(found)
	if inspection.Model, err = saved.Encode(); err != nil {
		return inspection, err
	}
	p, err := newPortrait(t, saved)
	if err != nil {
		return inspection, err
	}
	steps := []func(context.Context) error{p.drawFit, p.drawError, p.drawPower, p.drawWeights}
	if found.dual != nil {
		steps = append(steps, func(ctx context.Context) error { return p.drawDual(ctx, *found.dual) })
	}
	for _, draw := range steps {
		if err := draw(ctx); err != nil {
			return inspection, err
		}
	}
	terms := len(slices.DeleteFunc(slices.Clone(found.Function.Weights), func(w arith.Decimal) bool { return w.Sign() == 0 }))
	inspection.Remarks = []string{fmt.Sprintf("Points fitted: %d. Terms in the model: %d.", t.train.Len(), terms)}
	inspection.Panels = p.panels
	return inspection, nil
}

// portrait draws a model over its data, in the data's units.
type portrait struct {
	*task
	predictor *model.Predictor
	dim       int
	names     []string
	// points and observed are the data. grid covers their range in dim 1 and 2.
	points, grid []arith.Decimal
	observed     []*big.Float
	// fitted and surface are the model's values at points and on the grid.
	fitted, surface []*big.Float
	panels          []tasks.Panel
}

func newPortrait(t *task, saved model.Model) (*portrait, error) {
	saved.Digits = 5
	predictor, err := model.NewPredictor(saved)
	if err != nil {
		return nil, err
	}
	p := &portrait{task: t, predictor: predictor, dim: len(t.inputs), points: t.raw.Coordinates(arith.DoubleBits)}
	for _, input := range t.inputs {
		p.names = append(p.names, input.Name)
	}
	values, err := decimalValues(t.raw)
	for _, value := range values {
		p.observed = append(p.observed, arith.OfDecimal(value).Value)
	}
	switch p.dim {
	case 1:
		p.grid = ticks(t.inputs[0], 400)
	case 2:
		second := ticks(t.inputs[1], 60)
		for _, x := range ticks(t.inputs[0], 60) {
			for _, y := range second {
				p.grid = append(p.grid, x, y)
			}
		}
	}
	return p, err
}

// ticks divides an input's range into so many steps.
func ticks(input model.Input, steps int) []arith.Decimal {
	width := input.Max.Sub(input.Min)
	if width.Sign() == 0 {
		width = arith.NewDecimal(1, 0)
	}
	ticks := make([]arith.Decimal, steps+1)
	for i := range ticks {
		ticks[i] = input.Min.Sub(width.Mul(arith.Round(big.NewRat(int64(-i), int64(steps)), 6)))
	}
	return ticks
}

// curve returns values at points that are given one after another.
func (p *portrait) curve(name string, style tasks.Style, points []arith.Decimal, values []*big.Float) tasks.Curve {
	curve := tasks.Curve{Name: name, Style: style, Inputs: make([][]float64, p.dim)}
	for i, value := range values {
		for axis := range curve.Inputs {
			curve.Inputs[axis] = append(curve.Inputs[axis], points[i*p.dim+axis].Float64())
		}
		curve.Values = append(curve.Values, value)
	}
	return curve
}

// each returns a function's values at points that are given one after another.
func (p *portrait) each(points []arith.Decimal, at func(point []arith.Decimal) (arith.Estimate, error)) ([]*big.Float, error) {
	var values []*big.Float
	for point := range slices.Chunk(points, p.dim) {
		value, err := at(point)
		if err != nil {
			return nil, err
		}
		if !value.Known() {
			return nil, fmt.Errorf("the model is undefined at %v", point)
		}
		values = append(values, value.Value)
	}
	return values, nil
}

func (p *portrait) predictions(ctx context.Context, points []arith.Decimal) ([]*big.Float, error) {
	return p.each(points, func(point []arith.Decimal) (arith.Estimate, error) { return p.predictor.At(ctx, point) })
}

func (p *portrait) add(name, caption, output string, log bool, curves ...tasks.Curve) {
	p.panels = append(p.panels, tasks.Panel{Name: name, Caption: caption, Inputs: p.names, Output: output, Log: log, Curves: curves})
}

// addAgainst adds a panel of one value for each line against another.
func (p *portrait) addAgainst(name, caption, input, output string, across, up []*big.Float, guide func(x float64) float64) {
	x := make([]float64, len(across))
	for i := range x {
		x[i], _ = across[i].Float64()
	}
	ends := []float64{slices.Min(x), slices.Max(x)}
	p.panels = append(p.panels, tasks.Panel{Name: name, Caption: caption, Inputs: []string{input}, Output: output, Curves: []tasks.Curve{
		{Name: "data", Style: tasks.Points, Inputs: [][]float64{x}, Values: up},
		{Name: "exact", Style: tasks.Guide, Inputs: [][]float64{ends}, Values: []*big.Float{big.NewFloat(guide(ends[0])), big.NewFloat(guide(ends[1]))}},
	}})
}

func (p *portrait) drawFit(ctx context.Context) (err error) {
	// A residual is a difference, so its digits lie further down.
	p.predictor.Digits = p.problem.Digits + 3
	if p.fitted, err = p.predictions(ctx, p.points); err != nil {
		return err
	}
	if p.predictor.Digits = 5; p.target != nil {
		p.predictor.Digits = 30
	}
	if p.surface, err = p.predictions(ctx, p.grid); err != nil {
		return err
	}
	p.predictor.Digits = 5
	caption := "The model and its data."
	if p.labels != nil {
		caption += fmt.Sprintf(" It answers %s where it is 0 or above, and %s elsewhere.", p.labels.Positive, p.labels.Negative)
	}
	if p.grid == nil {
		p.addAgainst("fit", "The model's prediction for each line of the data, against the response.", p.response.Name, "prediction", p.observed, p.fitted, func(x float64) float64 { return x })
		return nil
	}
	p.add("fit", caption, p.response.Name, false, p.curve("model", tasks.Line, p.grid, p.surface), p.curve("data", tasks.Points, p.points, p.observed))
	return nil
}

// drawError draws the target less the model, or else the residuals.
func (p *portrait) drawError(context.Context) error {
	if p.target == nil || p.grid == nil {
		residuals := differences(p.observed, p.fitted)
		if p.labels != nil || p.problem.Penalties[0].Interpolates() {
			return nil
		}
		if p.dim == 1 {
			p.add("residuals", "The response less the model, for each line of the data.", "residual", false, p.curve("data", tasks.Points, p.points, residuals))
		} else {
			p.addAgainst("residuals", "The response less the model, for each line of the data.", "prediction", "residual", p.fitted, residuals, func(float64) float64 { return 0 })
		}
		return nil
	}
	exact, err := p.each(p.grid, func(point []arith.Decimal) (arith.Estimate, error) {
		rationals := make([]*big.Rat, len(point))
		for axis, x := range point {
			rationals[axis] = x.Rat()
		}
		return p.target.At(rationals, 128)
	})
	if err != nil {
		return err
	}
	if fit := &p.panels[0]; p.dim == 1 {
		fit.Curves = append(fit.Curves, p.curve("target", tasks.Line, p.grid, exact))
	}
	p.add("error", "The target less the model.", "error", true, p.curve("error", tasks.Line, p.grid, differences(exact, p.surface)))
	return nil
}

func differences(a, b []*big.Float) []*big.Float {
	differences := make([]*big.Float, len(a))
	for i := range a {
		differences[i] = new(big.Float).SetPrec(64).Sub(a[i], b[i])
	}
	return differences
}

func (p *portrait) drawPower(ctx context.Context) error {
	// Each point costs the square of the number of lines.
	const affordable = 4e9
	if lines := float64(p.train.Len()); p.predictor.Lambda == nil || p.grid == nil || lines*lines*float64(len(p.grid)/p.dim) > affordable {
		return nil
	}
	powers, err := p.predictor.Powers(ctx, p.grid)
	if err != nil || slices.ContainsFunc(powers, func(power arith.Estimate) bool { return power.Digits() < 3 }) {
		return err
	}
	values := make([]*big.Float, len(powers))
	for i, power := range powers {
		values[i] = power.Value
	}
	p.add("power", "The power function: how uncertain the model is at each point.", "power", true, p.curve("power", tasks.Line, p.grid, values))
	return nil
}

// support returns the model's centres in the data's units, and its weights.
func (p *portrait) support() (centres []arith.Decimal, weights []*big.Float) {
	function := p.predictor.Function
	for i, x := range function.Centres {
		centres = append(centres, arith.Round(p.inputs[i%p.dim].Undo(arith.OfDecimal(x)).Value, 25))
	}
	for _, weight := range function.Weights {
		weights = append(weights, arith.OfDecimal(weight).Value)
	}
	return centres, weights
}

func (p *portrait) drawWeights(context.Context) error {
	centres, weights := p.support()
	switch {
	case len(weights) == 0:
	case p.dim <= 2:
		p.add("weights", "The centres and their weights.", "weight", false, p.curve("weights", tasks.Stems, centres, weights))
	default:
		terms := make([]float64, len(weights))
		for i := range terms {
			terms[i] = float64(i + 1)
		}
		p.panels = append(p.panels, tasks.Panel{
			Name: "weights", Caption: "The weight of each term.", Inputs: []string{"term"}, Output: "weight",
			Curves: []tasks.Curve{{Name: "weights", Style: tasks.Stems, Inputs: [][]float64{terms}, Values: weights}},
		})
	}
	return nil
}

// drawDual draws the certificate of a sparse solution, on a grid that takes in its centres.
func (p *portrait) drawDual(ctx context.Context, dual kernel.Expansion) error {
	certificate := model.Model{Digits: 5, Inputs: slices.Clone(p.inputs), Response: model.Column{Scale: sample.Identity}, Function: &dual}
	predictor, err := model.NewPredictor(certificate)
	if err != nil || p.grid == nil {
		return err
	}
	at := func(point []arith.Decimal) (arith.Estimate, error) { return predictor.At(ctx, point) }
	centres, _ := p.support()
	grid := p.grid
	if p.dim == 1 {
		all := append(slices.Clone(centres), p.inputs[0].Min, p.inputs[0].Max)
		grid = append(ticks(model.Input{Min: slices.MinFunc(all, arith.Decimal.Cmp), Max: slices.MaxFunc(all, arith.Decimal.Cmp)}, 400), centres...)
		slices.SortFunc(grid, arith.Decimal.Cmp)
	}
	values, err := p.each(grid, at)
	if err != nil {
		return err
	}
	touches, err := p.each(centres, at)
	curves := []tasks.Curve{p.curve("dual", tasks.Line, grid, values), p.curve("centres", tasks.Points, centres, touches)}
	for _, bound := range []float64{-1, 1} {
		if p.dim == 1 {
			curves = append(curves, p.curve("bound", tasks.Guide, []arith.Decimal{grid[0], grid[len(grid)-1]}, slices.Repeat([]*big.Float{big.NewFloat(bound)}, 2)))
		}
	}
	p.add("dual", "The dual function over its bound. It stays within ±1 wherever a centre may lie, and touches that at the centres.", "dual", false, curves...)
	return err
}
