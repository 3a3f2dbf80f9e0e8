package view

import (
	"slices"
)

const maxMapSide = 40

// HeatMap draws the chart's first filled column over its X and the key y. It
// draws nothing unless both are swept.
func (r Rows) HeatMap(chart Chart, y string) []Figure {
	chart.Y = r.Filled(chart.Y...)
	factors := r.Factors()
	if len(chart.Y) == 0 || !slices.Contains(factors, chart.X) || !slices.Contains(factors, y) {
		return nil
	}
	chart.Y = chart.Y[:1]
	chart.Ignore = slices.Concat(chart.Ignore, []string{chart.X, y})
	return r.panels(chart, r.Factors(chart.Ignore...), func(panel Rows) Figure { return panel.heatMap(chart, y) })
}

func (r Rows) heatMap(chart Chart, y string) Figure {
	figure := Figure{X: Axis{Label: chart.X, Scale: Category}, Y: Axis{Label: y, Scale: Category}}
	figure.Z = Axis{Label: chart.Y[0], Floor: chart.Floor, Ceiling: chart.Ceiling}
	for _, key := range []string{chart.X, y} {
		r, _ = r.limitChoices(key, maxMapSide, &figure)
	}
	var values []Value
	for row := range r.All() {
		point := Point{X: row.Choice(chart.X), Y: row.Choice(y), Row: row.Number(), Status: row.Status(), Best: row.Best()}
		figure.Cells = append(figure.Cells, Cell{point, row.Value(chart.Y[0])})
		values = append(values, row.Value(chart.Y[0]))
	}
	if chart.Ceiling.IsNumber {
		values = append(slices.DeleteFunc(values, func(value Value) bool { return value.Cmp(chart.Ceiling) > 0 }), chart.Floor, chart.Ceiling)
	}
	figure.Z.Scale = scaleBySpan(values)
	return figure
}
