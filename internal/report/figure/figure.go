// Package figure draws a view.Figure as SVG or PDF, at the size of a journal's page.
package figure

import (
	"bytes"
	"image/color"
	"io"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/kernsweep/kernsweep/tasks/view"
)

// Sizes in points.
const (
	width      = 360
	plotHeight = 225
	border     = 5
	labelSize  = 10
	tickSize   = 9
)

// SVG draws a figure as an SVG document that can also stand inside a page.
func SVG(figure view.Figure) ([]byte, error) {
	frame := newFrame(figure)
	canvas := vgsvg.New(width, frame.height())
	frame.draw(draw.New(canvas))
	var document bytes.Buffer
	if _, err := canvas.WriteTo(&document); err != nil {
		return nil, err
	}
	svg := document.Bytes()
	svg = svg[bytes.Index(svg, []byte("<svg")):]
	// Arial and Helvetica have the metrics of the font that the text was measured in.
	return bytes.ReplaceAll(svg, []byte(`style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal`),
		[]byte(`style="font-family:Liberation Sans,Arial,Helvetica,sans-serif`)), nil
}

// PDF draws a figure as a PDF document with its font embedded.
func PDF(w io.Writer, figure view.Figure) error {
	frame := newFrame(figure)
	canvas := newPDFCanvas(width, frame.height())
	frame.draw(draw.New(canvas))
	return canvas.document.Output(w)
}

// frame is a figure with its layout.
type frame struct {
	view.Figure
	x, y    *axis
	shading *shading
	legend  legend
	// turned says that the labels of the horizontal axis are slanted to fit.
	turned bool
}

func newFrame(figure view.Figure) *frame {
	var xs, ys []view.Value
	for _, cell := range figure.Cells {
		xs, ys = append(xs, cell.X), append(ys, cell.Y)
	}
	for _, series := range figure.Series {
		for _, point := range series.Points {
			xs, ys = append(xs, point.X), append(ys, point.Y)
		}
		if series.Style == view.Stems && figure.Y.Scale == view.Linear {
			ys = append(ys, view.Int(0))
		}
	}
	f := &frame{Figure: figure, shading: newShading(figure), legend: newLegend(figure)}
	f.y = newAxis(figure.Y, ys, room{length: plotHeight * 0.75})
	across := room{length: width - 2*border - 2*labelSize - f.y.widestLabel() - f.shading.width(), horizontal: true}
	f.x = newAxis(figure.X, xs, across)
	f.turned = !across.fits(f.x.ticks, f.x.max-f.x.min) && figure.X.Scale == view.Category
	if len(figure.Cells) > 0 && f.shading == nil { // a table of words reads from the top
		f.y.reverse()
	}
	return f
}

func (a *axis) widestLabel() (widest vg.Length) {
	for _, tick := range a.ticks {
		widest = max(widest, textStyle(tickSize).Width(tick.Label))
	}
	return widest
}

func (a *axis) reverse() {
	for text, place := range a.places {
		a.places[text] = a.min + a.max - place
	}
	for i, tick := range a.ticks {
		a.ticks[i].Value = a.min + a.max - tick.Value
	}
}

const slant = math.Pi / 4

func (f *frame) height() vg.Length {
	height := vg.Length(plotHeight)
	if len(f.Cells) > 0 && f.shading == nil {
		height = min(height, 36+20*vg.Length(len(f.y.places)))
	}
	if f.turned {
		height += f.x.widestLabel() * vg.Length(math.Sin(slant))
	}
	return height + f.legend.height() + 2*border
}

func (f *frame) draw(page draw.Canvas) {
	page.SetColor(color.White)
	page.Fill(page.Path())
	page = draw.Crop(page, border, -border, border, -border)
	f.legend.draw(page)

	axes := plot.New()
	axes.BackgroundColor = nil
	f.x.apply(&axes.X)
	f.y.apply(&axes.Y)
	if f.turned {
		axes.X.Tick.Label.Rotation, axes.X.Tick.Label.XAlign, axes.X.Tick.Label.YAlign = slant, draw.XRight, -0.8
	}
	axes.Add(f)
	axes.Draw(draw.Crop(page, 0, -f.shading.width(), 0, -f.legend.height()))
}

// Plot implements plot.Plotter.
func (f *frame) Plot(canvas draw.Canvas, _ *plot.Plot) {
	if len(f.Cells) > 0 {
		f.drawCells(canvas)
	} else {
		f.drawGrid(canvas)
	}
	if f.shading != nil {
		f.shading.drawBar(canvas)
	}
	for _, series := range f.Series {
		f.drawSeries(canvas, series)
	}
}

func (f *frame) drawGrid(canvas draw.Canvas) {
	faint := draw.LineStyle{Color: color.Gray{Y: 0xe6}, Width: 0.4}
	divider := draw.LineStyle{Color: grey, Width: 0.5, Dashes: []vg.Length{1.5, 1.5}}
	for _, axis := range []*axis{f.x, f.y} {
		rule := func(style draw.LineStyle, position float64) {
			if x := canvas.X(axis.share(position)); axis == f.x {
				canvas.StrokeLine2(style, x, canvas.Min.Y, x, canvas.Max.Y)
				return
			}
			y := canvas.Y(axis.share(position))
			canvas.StrokeLine2(style, canvas.Min.X, y, canvas.Max.X, y)
		}
		for _, tick := range slices.DeleteFunc(slices.Clone(axis.ticks), plot.Tick.IsMinor) {
			rule(faint, tick.Value)
		}
		for _, position := range axis.breaks {
			rule(divider, position)
		}
	}
}

func (a *axis) share(position float64) float64 { return (position - a.min) / (a.max - a.min) }

func (f *frame) place(canvas draw.Canvas, point view.Point) vg.Point {
	return vg.Point{X: canvas.X(f.x.share(f.x.position(point.X))), Y: canvas.Y(f.y.share(f.y.position(point.Y)))}
}

// baseline is the height at which stems start.
func (f *frame) baseline(canvas draw.Canvas) vg.Length {
	if f.y.scale == view.Linear {
		return canvas.Y(f.y.share(0))
	}
	return canvas.Min.Y
}
