package fit

import (
	"strings"

	"github.com/kernsweep/kernsweep/tasks/view"
)

func (c contest) figures() []view.Figure {
	figures := c.maps()
	if c.score == "" {
		x, column := c.Axis(c.penalty(), "sigma", "N"), c.measure()
		figures = append(figures, c.Curves(view.Chart{Name: "error", Title: column + " against " + x, X: x, Y: []string{column}, By: []string{"sigma"}})...)
	} else {
		figures = append(figures, c.sections()...)
	}
	return append(figures, c.tradeOff()...)
}

// maps draws the score over sigma and the penalty, in the same colours for every kernel or other choice.
func (c contest) maps() []view.Figure {
	column := c.measure()
	chart := view.Chart{Name: "score", Title: column + " over sigma and " + c.penalty(), X: "sigma", Y: []string{column}}
	worst, ok := c.Greatest(column)
	if !ok {
		return nil
	}
	least, _ := c.Least(column)
	chart.Floor, chart.Ceiling = least.Value(column), worst.Value(column)
	if exceeds(chart.Ceiling, near, c.rival) && exceeds(c.rival, near, chart.Floor) {
		chart.Ceiling, chart.Remark = c.rival, "Scores above "+c.rival.Short()+", that of "+c.rivalName()+", share the last colour."
	}
	return c.HeatMap(chart, c.penalty())
}

// sections draws every error as one key moves away from the best row.
func (c contest) sections() (figures []view.Figure) {
	columns, axis := []string{c.score, columnTrainRMSE, columnTestRMSE, columnErrorL2}, "error"
	if c.score == columnCVMiss {
		columns, axis = []string{c.score, columnTrainMiss, columnTestMiss}, "share misclassified"
	}
	section := func(name, key string) {
		if line := c.through(key); line.Varies(key) && line.Affects(key) {
			figures = append(figures, line.Curves(view.Chart{
				Name: name, Title: "Errors against " + key + ", through the best row", X: key, Y: columns, YLabel: axis,
			})...)
		}
	}
	for _, key := range []string{c.penalty(), "sigma", "N", "degree", "epsilon"} {
		section("errors-"+strings.ToLower(key), key)
	}
	if len(figures) == 0 {
		section("errors", c.Axis())
	}
	return figures
}

// tradeOff draws what each further term of a sparse model buys.
func (c contest) tradeOff() []view.Figure {
	counted, column := c.With("terms"), c.measure()
	if !counted.Varies("terms") {
		return nil
	}
	along := counted.Axis(c.penalty(), "sigma")
	return counted.Curves(view.Chart{
		Name: "terms", Title: column + " against the number of terms", X: "terms", Y: []string{column}, Along: along, By: []string{"sigma"},
		Remark: "Each line follows " + along + ".",
	})
}
