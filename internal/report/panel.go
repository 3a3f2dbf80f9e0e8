package report

import (
	"io"
	"math/big"
	"slices"
	"strconv"

	"github.com/kernsweep/kernsweep/internal/table"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/view"
)

const (
	// curveDigits is how many digits of its largest value a tasks.Curve vouches for.
	curveDigits    = 5
	maxCurvePoints = 2000
	maxGridSide    = 96
)

// panelFigure draws a panel of an inspection.
func panelFigure(panel tasks.Panel) view.Figure {
	figure := view.Figure{Name: panel.Name, Title: panel.Output, Caption: panel.Caption, X: view.Axis{Label: panel.Inputs[0]}}
	values := view.Axis{Label: panel.Output}
	if panel.Log {
		values.Scale = view.Log
	}
	flat := len(panel.Inputs) == 1
	if figure.Y = values; !flat {
		figure.Y, figure.Z = view.Axis{Label: panel.Inputs[1]}, values
	}
	for _, curve := range panel.Curves {
		if !flat && curve.Style == tasks.Line {
			if figure.Cells == nil {
				figure.Cells = gridCells(curve, panel.Log)
			}
			continue
		}
		series := view.Series{
			Colour: view.Key{Index: len(figure.Series)},
			Style:  map[tasks.Style]view.Style{tasks.Line: view.Curve, tasks.Points: view.Scatter, tasks.Stems: view.Stems}[curve.Style],
		}
		if len(panel.Curves) > 1 {
			series.Colour.Label = curve.Name
		}
		point := func(i int) view.Point {
			return view.Point{X: inputValue(curve.Inputs[0][i]), Y: curveValue(curve.Values[i], panel.Log)}
		}
		if !flat {
			series.Style, series.Colour.Index = view.Scatter, series.Colour.Index+1
			point = func(i int) view.Point {
				return view.Point{X: inputValue(curve.Inputs[0][i]), Y: inputValue(curve.Inputs[1][i])}
			}
		}
		if series.Style == view.Scatter {
			for _, i := range view.Spread(upTo(len(curve.Inputs[0])), maxCurvePoints) {
				series.Points = append(series.Points, point(i))
			}
		} else {
			series.Points = view.Thin(len(curve.Values), maxCurvePoints, point)
		}
		if series.Style == view.Curve { // so that a curve shows where it lies on another
			series.Stroke.Index = len(slices.DeleteFunc(slices.Clone(figure.Series), func(s view.Series) bool { return s.Style != view.Curve }))
		}
		if len(series.Points) < len(curve.Values) {
			figure.Caption = view.Sentences(figure.Caption, "Of "+view.Count(len(curve.Values))+" points of "+curve.Name+", "+view.Count(len(series.Points))+" are drawn.")
		}
		figure.Series = append(figure.Series, series)
	}
	return figure
}

// gridCells takes every few points of a full grid, if it is finer than a page can show.
func gridCells(curve tasks.Curve, magnitude bool) (cells []view.Cell) {
	first, second := curve.Inputs[0], curve.Inputs[1]
	columns := slices.IndexFunc(first, func(x float64) bool { return x != first[0] })
	if columns < 0 {
		columns = max(1, len(first))
	}
	stride := max(columns, len(first)/columns)/(maxGridSide+1) + 1
	for i := range first {
		if i/columns%stride == 0 && i%columns%stride == 0 {
			cells = append(cells, view.Cell{Point: view.Point{X: inputValue(first[i]), Y: inputValue(second[i])}, Z: curveValue(curve.Values[i], magnitude)})
		}
	}
	return cells
}

func upTo(count int) []int {
	indices := make([]int, count)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

func inputValue(x float64) view.Value { return view.Parse(strconv.FormatFloat(x, 'g', 15, 64)) }

func curveValue(value *big.Float, magnitude bool) view.Value {
	switch {
	case value == nil || value.IsInf():
		return view.Value{}
	case magnitude:
		value = new(big.Float).Abs(value)
	}
	return view.Parse(arith.Round(value, curveDigits+1).String())
}

// writeCurves writes every point of a panel.
func writeCurves(w io.Writer, panel tasks.Panel) error {
	out := table.NewWriter(w)
	out.Write(slices.Concat([]string{"curve"}, panel.Inputs, []string{panel.Output})...)
	for _, curve := range panel.Curves {
		for i, value := range curve.Values {
			cells := []string{curve.Name}
			for _, input := range curve.Inputs {
				cells = append(cells, inputValue(input[i]).Text)
			}
			out.Write(append(cells, curveValue(value, false).Text)...)
		}
	}
	return out.Close()
}
