package view

import (
	"cmp"
	"slices"
)

// usualAxes are the keys that results are most often read against.
var usualAxes = []string{"R", "N", "lambda", "sigma"}

// Choice is a view that a user asks for. What it leaves empty is chosen from what was swept.
type Choice struct {
	X     string
	Y, By []string
}

// Chosen describes the rows as the user asked.
func (r Rows) Chosen(choice Choice) Description {
	chart := Chart{Name: "view", X: choice.X, Y: choice.Y, By: choice.By}
	if len(chart.Y) == 0 {
		results := r.Filled(without(r.Columns(), []string{chart.X})...)
		chart.Y = results[:min(1, len(results))]
	}
	if !slices.Contains(r.Keys(), chart.X) {
		unused := r
		if groups := r.GroupBy(chart.By...); len(groups) > 0 {
			unused = groups[0]
		}
		chart.Along = cmp.Or(unused.Axis(usualAxes...), r.Axis(usualAxes...))
		chart.X = cmp.Or(chart.X, chart.Along)
	}
	chart.Title, chart.YLabel = List(chart.Y)+" against "+chart.X, List(chart.Y)
	var description Description
	description.Show(r.Curves(chart)...)
	for _, column := range chart.Y {
		if slices.Contains(r.Keys(), chart.X) {
			description.Say(r.Rates(chart.X, column))
		}
	}
	return description
}

// EachColumn describes the rows of a study that is no Describer.
func (r Rows) EachColumn() Description {
	var description Description
	for _, column := range r.Filled(r.Columns()...) {
		chosen := r.Chosen(Choice{Y: []string{column}})
		for _, figure := range chosen.Figures {
			figure.Name = column + figure.Name[len("view"):]
			description.Show(figure)
		}
		description.Say(chosen.Findings...)
	}
	return description
}
