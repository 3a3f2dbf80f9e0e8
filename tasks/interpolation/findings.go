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
	show(rows, nil, "errors", "Interpolation error", "error", "error_sup", "error_l2", "error_bound")
	show(geometry, unused, "power", "Supremum of the power function", "power", "power", "power_bound")
	show(geometry, unused, "cond", "Condition number of the Gram matrix", "", "cond")
	if len(rows.Filled("inv_norm_bound")) > 0 {
		show(geometry, unused, "inverse", "Norm of the inverse Gram matrix", "inv_norm", "inv_norm", "inv_norm_bound")
	}
	show(geometry, unused, "lebesgue", "Lebesgue constant", "", "lebesgue")
	if len(rows.Filled("norm_bound")) > 0 {
		show(rows, nil, "norm", "Norm of the interpolant", "norm", "norm", "norm_bound")
	}
	heat := view.Chart{Name: "map", Title: quality + " over N and sigma", X: "N", Y: []string{quality}, Ignore: ignored}
	description.Show(measured.HeatMap(heat, "sigma")...)
	return description
}
