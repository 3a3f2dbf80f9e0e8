package figure

import (
	"bytes"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/tasks/view"
)

func curve(xs, ys []string) view.Figure {
	var series view.Series
	for i := range xs {
		series.Points = append(series.Points, view.Point{X: view.Parse(xs[i]), Y: view.Parse(ys[i])})
	}
	figure := view.Figure{X: view.Axis{Label: "R"}, Y: view.Axis{Label: "sigma"}, Series: []view.Series{series}}
	figure.ChooseScales()
	return figure
}

func labels(a *axis) string {
	var texts []string
	for _, tick := range a.ticks {
		texts = append(texts, strings.Replace(strings.TrimSuffix(tick.Label, raise), raise, "^", 1))
	}
	return a.label + ": " + strings.Join(texts, " ")
}

func TestAxes(t *testing.T) {
	for _, c := range []struct{ xs, ys, wantX, wantY string }{
		{"4 8 16 32", "1e-5000 0 1e5000 ", "R: 4 8 16 32", "σ: 10^−4000 10^−2000 10^0 10^2000 10^4000 0 none"},
		{"10 1e10 1e20 1e100", "1.0e-400 1.5e-400 2.0e-400 3.0e-400", "R (spaced by log log R): 10 10^10 10^20 10^100", "σ (×" + power(-400) + "): 1.0 1.5 2.0 2.5 3.0"},
		{"0 1e-9 0.000001 1 inf", "-1 0 1 2 2", "R: 10^−8 10^−6 10^−4 10^−2 10^0 0 ∞", "σ: −1 0 1 2"},
		{"b a", "0.02 0.7", "R: b a", "σ: 0.02 0.05 0.1 0.2 0.5"},
	} {
		frame := newFrame(curve(strings.Split(c.xs, " "), strings.Split(c.ys, " ")))
		if x, y := labels(frame.x), labels(frame.y); x != c.wantX || y != c.wantY {
			t.Errorf("%s against %s: the axes are %q and %q", c.ys, c.xs, x, y)
		}
	}
}

// anyCells draws cells that share a size, or do not, with the odd ones among them.
func anyCells(t *rapid.T, count int) []string {
	centre := rapid.SampledFrom([]int{0, -3, 9, -400, 5000}).Draw(t, "centre")
	reach := rapid.SampledFrom([]int{0, 1, 30, 5000}).Draw(t, "reach")
	first := rapid.SampledFrom([]string{"1.", "1.00000000", "-2.", "1.0000000000000000000"}).Draw(t, "first")
	number := rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprintf("%s%de%d", first, rapid.IntRange(0, 99).Draw(t, "last"), centre+rapid.IntRange(-reach, reach).Draw(t, "exponent"))
	})
	odd := rapid.SampledFrom([]string{"0", "inf", "", "3", "a rather long word indeed"})
	return rapid.SliceOfN(rapid.OneOf(number, number, number, number, number, odd), count, count).Draw(t, "cells")
}

func TestEveryValueLandsOnThePage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 6).Draw(t, "count")
		figure := curve(anyCells(t, count), anyCells(t, count))
		if rapid.Bool().Draw(t, "map") {
			for _, point := range figure.Series[0].Points {
				figure.Cells = append(figure.Cells, view.Cell{Point: point, Z: point.Y})
			}
			figure.Z.Scale, figure.X.Scale, figure.Y.Scale, figure.Series = min(figure.Y.Scale, view.Log), view.Category, view.Category, nil
		}
		frame := newFrame(figure)
		var record recorder.Canvas
		page := draw.NewCanvas(&record, width, frame.height())
		frame.draw(page)
		for _, action := range record.Actions {
			var path vg.Path
			switch action := action.(type) {
			case *recorder.Fill:
				path = action.Path
			case *recorder.Stroke:
				path = action.Path
			}
			for _, part := range path {
				if !page.Contains(part.Pos) || math.IsNaN(float64(part.Pos.X+part.Pos.Y)) {
					t.Fatalf("%v is off the page", part.Pos)
				}
			}
		}
	})
}

func TestOrderIsKept(t *testing.T) {
	ys := []string{"", "0", "1e-5000", "1e-4999", "1", "1e5000", "inf"}
	frame := newFrame(curve(slices.Repeat([]string{"1"}, len(ys)), ys))
	for i := range ys[1:] {
		if low, high := frame.y.position(view.Parse(ys[i])), frame.y.position(view.Parse(ys[i+1])); low >= high {
			t.Errorf("%q is drawn at %g and %q at %g", ys[i], low, ys[i+1], high)
		}
	}
}

func TestLegendStaysAboveTheAxes(t *testing.T) {
	figure := curve([]string{"1", "2"}, []string{"1", "2"})
	for i := range colours {
		figure.Series = append(figure.Series, view.Series{Colour: view.Key{Index: i, Label: strings.Repeat("long ", 30)}})
	}
	frame := newFrame(figure)
	var record recorder.Canvas
	frame.draw(draw.NewCanvas(&record, width, frame.height()))
	var colour color.Color
	for _, action := range record.Actions {
		switch action := action.(type) {
		case *recorder.SetColor:
			colour = action.Color
		case *recorder.Stroke:
			if colour == colours[1] && action.Path[0].Pos.Y <= plotHeight+border {
				t.Errorf("a legend entry at %v lies within the axes", action.Path[0].Pos)
			}
		}
	}
	if frame.legend.lines != len(colours) {
		t.Errorf("the legend has %d lines", frame.legend.lines)
	}
}

func TestPDFIsRepeatableAndEmbedsItsFont(t *testing.T) {
	var documents [2]bytes.Buffer
	for i := range documents {
		if err := PDF(&documents[i], curve([]string{"漢😀", "σ"}, []string{"1e-9", "1"})); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(documents[0].Bytes(), documents[1].Bytes()) || !bytes.Contains(documents[0].Bytes(), []byte("/FontFile2")) {
		t.Error("the documents differ, or lack their font")
	}
}
