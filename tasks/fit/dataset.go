package fit

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/kernsweep/kernsweep/internal/model"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
	"github.com/kernsweep/kernsweep/numerics/sample"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/setting"
)

// dataset is what a row fits, and how that relates to the user's own units.
// It is shared between rows, and must not be modified.
type dataset struct {
	inputs   []model.Input
	response model.Column
	// labels is set for a loss that classifies.
	labels *labelling
	// raw is in the user's units, with -1 and 1 for labels. train is raw scaled,
	// and test, if there is one, is scaled likewise.
	raw, train, test *sample.Set

	// path and lines place each point in a file, unless the points are a family of nodes.
	path  string
	lines []int
	// target is set if the values are its samples.
	target *quad.Target
}

// load returns a row's data and its kernel.
func load(ctx context.Context, row tasks.Params) (*dataset, *kernel.Kernel, error) {
	if hasData(row) {
		data, err := loadData(row)
		if err != nil {
			return nil, nil, err
		}
		k, err := setting.KernelIn(row, len(data.inputs))
		return data, k, err
	}
	k, err := setting.Kernel(row)
	if err != nil {
		return nil, nil, err
	}
	data, err := sampleTarget(ctx, row, k)
	return data, k, err
}

// sampleTarget returns the values of a row's target at its nodes.
func sampleTarget(ctx context.Context, row tasks.Params, k *kernel.Kernel) (*dataset, error) {
	target, err := setting.Target(ctx, row)
	if err != nil {
		return nil, err
	}
	points, err := setting.Nodes(ctx, row, k)
	if err != nil {
		return nil, err
	}
	data := &dataset{
		inputs: model.Coordinates(k.Dim, points.Domain), response: model.Column{Name: "target", Scale: sample.Identity},
		raw: sample.Sampled(target, points), lines: setting.NodeLines(row), target: target,
	}
	if file := row.File("nodes"); file != nil {
		data.path = file.Path
	}
	values, err := decimalValues(data.raw)
	if err != nil {
		return nil, &tasks.KeyError{Key: "target", Err: err}
	}
	if classifies(row) {
		if data.labels, err = newLabelling(row, "the target", texts(values), values); err != nil {
			return nil, err
		}
		signs, _ := data.labels.signs(texts(values), values) // the labels are its own
		data.raw, data.target = sample.Listed(points, arith.NewDecimals(signs...)), nil
	}
	data.scale(row, values)
	if row.Has("test") {
		data.test, err = data.readTest(row)
	}
	return data, err
}

// decimalValues returns the values of a set, to more digits than their scale keeps.
func decimalValues(set *sample.Set) ([]arith.Decimal, error) {
	f := arith.Multiprecision(256)
	values, err := sample.Values(f, set)
	decimals := make([]arith.Decimal, len(values))
	for i := range values {
		decimals[i] = arith.Round(f.Big(&values[i]), 60)
	}
	return decimals, err
}

func texts(numbers []arith.Decimal) []string {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = number.String()
	}
	return texts
}

// radial reports whether the row's kernel sees only the distances between points.
func radial(row tasks.Params) bool {
	k, err := setting.KernelIn(row, 1)
	return err == nil && k.Form == kernel.Radial
}

// scale chooses the scales of the columns, and sets train.
func (d *dataset) scale(row tasks.Params, values []arith.Decimal) {
	standardize := row.Text("standardize")
	if d.labels == nil && (standardize == "response" || standardize == "both") {
		d.response.Scale = sample.Standard(values)
	}
	var coordinates []arith.Decimal
	if standardize == "inputs" || standardize == "both" {
		coordinates = d.raw.Coordinates(200)
	}
	for axis := range d.inputs {
		input := &d.inputs[axis]
		switch {
		case coordinates != nil:
			input.Scale = sample.Standard(columnOf(coordinates, axis, len(d.inputs)))
		case radial(row) && input.Min.Log10() > input.Max.Sub(input.Min).Log10()+0.5:
			// Rounding would spend its digits on an offset that the kernel does not see.
			input.Offset = input.Min
		}
	}
	d.train = d.raw.Scaled(d.axes(), d.response.Scale)
}

func columnOf(coordinates []arith.Decimal, axis, dim int) []arith.Decimal {
	column := make([]arith.Decimal, len(coordinates)/dim)
	for i := range column {
		column[i] = coordinates[i*dim+axis]
	}
	return column
}

func (d *dataset) axes() []sample.Scale {
	axes := make([]sample.Scale, len(d.inputs))
	for axis, input := range d.inputs {
		axes[axis] = input.Scale
	}
	return axes
}

// admits refuses a kernel that is undefined on the smallest cube around the points.
func (d *dataset) admits(k *kernel.Kernel) error {
	if k.Admits == nil {
		return nil
	}
	coordinates := d.train.Coordinates(arith.Float64Bits)
	if d.test != nil {
		coordinates = append(coordinates, d.test.Coordinates(arith.Float64Bits)...)
	}
	hull := nodes.Domain{Lo: slices.MinFunc(coordinates, arith.Decimal.Cmp), Hi: slices.MaxFunc(coordinates, arith.Decimal.Cmp)}
	if err := k.Admits(hull.Lo, hull.Hi); err != nil {
		return tasks.Refuse("kernel", "the inputs reach from %.6g to %.6g: %w", hull.Lo.Float64(), hull.Hi.Float64(), err)
	}
	return nil
}

// explain says why no function takes the data's values, and the way out.
func (d *dataset) explain(cause *sample.InfeasibleError) string {
	const wayOut = "; set lambda above 0"
	if cause.Lines == nil {
		return fmt.Sprintf("no function of the space takes these values at all %d points: the Gram matrix has rank %d%s", d.raw.Len(), cause.Rank, wayOut)
	}
	point, _ := d.raw.ListedPoint(cause.Lines[0])
	shared := "all their inputs"
	if len(point) == 1 {
		shared = fmt.Sprintf("%s=%v", d.inputs[0].Name, point[0])
	}
	return fmt.Sprintf("lines %d and %d of %s share %s but differ in %s%s", d.lines[cause.Lines[0]], d.lines[cause.Lines[1]], d.path, shared, d.response.Name, wayOut)
}

// baseline returns the score of a row's simplest rival, which always predicts
// the mean or the commoner label: the deviation of the response, or the share missed.
func baseline(ctx context.Context, row tasks.Params) (float64, error) {
	data, _, err := load(ctx, row)
	if err != nil {
		return 0, err
	}
	values, err := sample.Values(arith.Float64, data.raw)
	mean, deviation := stat.PopMeanStdDev(values, nil)
	if data.labels != nil {
		return (1 - math.Abs(mean)) / 2, err
	}
	return deviation, err
}
