package report

import (
	"fmt"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"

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

var styles = map[tasks.Style]view.Style{tasks.Line: view.Curve, tasks.Points: view.Scatter, tasks.Stems: view.Stems, tasks.Guide: view.Guide}

// panelFigure draws a panel of an inspection. Curves of one name look alike.
func panelFigure(panel tasks.Panel) view.Figure {
	title, caption, _ := strings.Cut(panel.Caption, ". ")
	figure := view.Figure{Name: panel.Name, Title: strings.TrimSuffix(title, "."), Caption: caption, X: view.Axis{Label: panel.Inputs[0]}}
	figure.Y = view.Axis{Label: panel.Output}
	if panel.Log {
		figure.Y.Scale = view.Log
		isNegative := func(value *big.Float) bool { return value != nil && value.Sign() < 0 }
		if slices.ContainsFunc(panel.Curves, func(curve tasks.Curve) bool { return slices.ContainsFunc(curve.Values, isNegative) }) {
			figure.Y.Label = "|" + panel.Output + "|"
		}
	}
	isMap := len(panel.Inputs) == 2
	var names, lines []string
	if isMap {
		figure.Y, figure.Z = view.Axis{Label: panel.Inputs[1]}, figure.Y
		names = []string{""} // the first colour is too like the map's own
	}
	place := func(list *[]string, name string) int {
		if !slices.Contains(*list, name) {
			*list = append(*list, name)
		}
		return slices.Index(*list, name)
	}
	for _, curve := range panel.Curves {
		if isMap && curve.Style == tasks.Line {
			figure.Cells = gridCells(curve, panel.Log)
			continue
		}
		series := view.Series{Colour: view.Key{Index: place(&names, curve.Name)}, Style: styles[curve.Style], Points: curvePoints(curve, panel.Log)}
		if len(panel.Curves) > 1 {
			series.Colour.Label = curve.Name
		}
		if isMap {
			series.Style = view.Scatter
		} else if curve.Style == tasks.Line { // dashes show one curve where it lies on another
			series.Stroke.Index = place(&lines, curve.Name)
		}
		if count := len(curve.Inputs[0]); len(series.Points) < count {
			figure.Caption = view.Sentences(figure.Caption, fmt.Sprintf("Of %s points (%s), %s are drawn.", view.Count(count), curve.Name, view.Count(len(series.Points))))
		}
		figure.Series = append(figure.Series, series)
	}
	return figure
}

// curvePoints returns as many of a curve's points as a page can show.
func curvePoints(curve tasks.Curve, magnitude bool) []view.Point {
	count := len(curve.Inputs[0])
	point := func(i int) view.Point {
		if len(curve.Inputs) == 2 {
			return view.Point{X: inputValue(curve.Inputs[0][i]), Y: inputValue(curve.Inputs[1][i])}
		}
		if magnitude && isRoot(curve.Values, i) {
			return view.Point{X: inputValue(curve.Inputs[0][i]), Y: view.Int(0)}
		}
		return view.Point{X: inputValue(curve.Inputs[0][i]), Y: curveValue(curve.Values[i], magnitude)}
	}
	if len(curve.Inputs) == 1 && curve.Style != tasks.Points {
		return view.Thin(count, maxCurvePoints, point)
	}
	points := make([]view.Point, min(count, maxCurvePoints))
	for i := range points {
		points[i] = point(i * count / len(points))
	}
	return points
}

// isRoot reports whether a value is zero to the digits of its neighbours. Its
// depth on a logarithmic scale would tell only how near the sample fell.
func isRoot(values []*big.Float, i int) bool {
	for _, j := range []int{i - 1, i + 1} {
		if 0 <= j && j < len(values) && curveValue(values[i], true).Log10 > curveValue(values[j], true).Log10-curveDigits {
			return false
		}
	}
	return len(values) > 2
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
			cells = append(cells, view.Cell{X: inputValue(first[i]), Y: inputValue(second[i]), Z: curveValue(curve.Values[i], magnitude)})
		}
	}
	return cells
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
