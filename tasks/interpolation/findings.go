package interpolation

import (
	"context"

	"github.com/kernsweep/kernsweep/tasks/view"
)

// Describe implements view.Describer.
func (Study) Describe(_ context.Context, rows view.Rows) view.Description {
	var description view.Description
	x := rows.Axis("N", "sigma")
	// The power function and the Gram matrix do not depend on the target.
	geometry, unused := rows.Without("target", "cutoff")
	quality, second, measured, ignored := "power", "cond", geometry, unused
	if len(rows.Filled("error_sup")) > 0 {
		quality, second, measured, ignored = "error_sup", "power", rows, nil
	}
	description.Say(measured.BestRow(quality, measured.Problems("target", "dim")),
		measured.Rates(x, quality), geometry.Rates(x, second), measured.Winners("sigma", x, quality))
	description.Say(rows.Slack("error_bound", "error_l2"), rows.Slack("norm_bound", "norm"),
		geometry.Slack("power_bound", "power"), geometry.Slack("inv_norm_bound", "inv_norm"))

	show := func(rows view.Rows, ignored []string, name, title, axis string, columns ...string) {
		chart := view.Chart{Name: name, Title: title + " against " + x, X: x, Y: columns, YLabel: axis, By: []string{"sigma", "kernel", "nodes"}, Ignore: ignored}
		description.Show(rows.Curves(chart)...)
	}
	// A bound can be so far above the truth that it flattens it, so it has a figure of its own.
	showBound := func(rows view.Rows, ignored []string, name, title, column, bound string) {
		if len(rows.Filled(bound)) > 0 {
			show(rows, ignored, name, title+", with its bound,", column, column, bound)
		}
	}
	show(rows, nil, "errors", "Interpolation error", "error", "error_sup", "error_l2")
	show(geometry, unused, "power", "Supremum of the power function", "", "power")
	show(geometry, unused, "cond", "Condition number of the Gram matrix", "", "cond")
	show(geometry, unused, "lebesgue", "Lebesgue constant", "", "lebesgue")
	showBound(rows, nil, "error-bound", "Interpolation error", "error_l2", "error_bound")
	showBound(geometry, unused, "power-bound", "Supremum of the power function", "power", "power_bound")
	showBound(geometry, unused, "inverse", "Norm of the inverse Gram matrix", "inv_norm", "inv_norm_bound")
	showBound(rows, nil, "norm", "Norm of the interpolant", "norm", "norm_bound")
	heat := view.Chart{Name: "map", Title: quality + " over N and sigma", X: "N", Y: []string{quality}, Ignore: ignored}
	description.Show(measured.HeatMap(heat, "sigma")...)
	return description
}
