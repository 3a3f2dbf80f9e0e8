package figure

import (
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/kernsweep/kernsweep/internal/table"
	"github.com/kernsweep/kernsweep/tasks/view"
)

// CSV writes the numbers that a figure shows, a line for each point or cell.
// With log10, each axis has a second column that float64 can hold.
func CSV(w io.Writer, figure view.Figure, log10 bool) error {
	axes := []string{cmp.Or(figure.X.Label, "x"), cmp.Or(figure.Y.Label, "y")}
	if len(figure.Cells) > 0 {
		axes = append(axes, figure.Z.Label)
	}
	header := slices.Concat([]string{"series"}, axes, []string{"row", "status"})
	if log10 {
		for _, axis := range axes {
			header = append(header, "log10_"+axis)
		}
	}
	out := table.NewWriter(w)
	out.Write(header...)
	write := func(series string, point view.Point, z view.Value) {
		values, line, row := []view.Value{point.X, point.Y, z}[:len(axes)], []string{series}, ""
		for _, value := range values {
			line = append(line, value.Text)
		}
		if point.Row > 0 {
			row = strconv.Itoa(point.Row)
		}
		line = append(line, row, string(point.Status))
		for _, value := range values {
			if log10 {
				line = append(line, value.Logarithm())
			}
		}
		out.Write(line...)
	}
	for _, cell := range figure.Cells {
		write("", cell.Point, cell.Z)
	}
	for _, series := range figure.Series {
		name := cmp.Or(series.Colour.Label, series.Stroke.Label)
		if series.Stroke.Label != "" && series.Stroke.Label != name {
			name += ", " + series.Stroke.Label
		}
		for _, point := range series.Points {
			write(name, point, view.Value{})
		}
	}
	return out.Close()
}
