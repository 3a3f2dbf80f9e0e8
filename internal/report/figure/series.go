package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/view"
)

// colours are Okabe and Ito's, which readers with any kind of colour blindness can tell apart.
var colours = []color.RGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xd5, 0x5e, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xcc, 0x79, 0xa7, 0xff},
	{0xe6, 0x9f, 0x00, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x22, 0x22, 0x22, 0xff},
}

var (
	dashes = [][]vg.Length{nil, {5, 2.5}, {1.2, 1.8}, {6, 2, 1.2, 2}}
	grey   = color.Gray{Y: 0x77}
)

// A joined series with more points than this marks only some, which still tell it from the others in grey print.
const maxMarks = 26

// look is how one series is drawn.
type look struct {
	style  view.Style
	colour color.Color
	dashes []vg.Length
	shape  shape
}

func lookOf(series view.Series) look {
	result := look{
		style:  series.Style,
		colour: colours[series.Colour.Index%len(colours)],
		dashes: dashes[series.Stroke.Index%len(dashes)],
		shape:  shapes[series.Colour.Index%len(shapes)],
	}
	switch {
	case series.Style == view.Guide:
		result.colour, result.dashes = grey, dashes[1]
	case series.Style == view.Scatter && series.Stroke.Label != "":
		result.shape = shapes[series.Stroke.Index%len(shapes)]
	}
	return result
}

func (l look) line() draw.LineStyle {
	width := vg.Length(1.2)
	if l.style == view.Guide || l.style == view.Stems {
		width = 0.8
	}
	return draw.LineStyle{Color: l.colour, Width: width, Dashes: l.dashes}
}

// shape adds a mark's outline to a path.
type shape func(path *vg.Path, centre vg.Point, radius vg.Length)

var shapes = []shape{circle, polygon(4, 45, 1.2), polygon(3, 90, 1.35), polygon(4, 0, 1.3), polygon(3, 270, 1.35), polygon(5, 90, 1.15), polygon(3, 0, 1.35)}

func circle(path *vg.Path, centre vg.Point, radius vg.Length) {
	path.Move(centre.Add(vg.Point{X: radius}))
	path.Arc(centre, radius, 0, 2*math.Pi)
	path.Close()
}

func cross(path *vg.Path, centre vg.Point, radius vg.Length) {
	for _, arm := range []vg.Point{{X: radius, Y: radius}, {X: radius, Y: -radius}} {
		path.Move(centre.Sub(arm))
		path.Line(centre.Add(arm))
	}
}

// polygon is regular, with its first corner at an angle in degrees; size makes up for its smaller area.
func polygon(corners int, angle float64, size vg.Length) shape {
	return func(path *vg.Path, centre vg.Point, radius vg.Length) {
		for i := range corners {
			sin, cos := math.Sincos((angle/180 + 2*float64(i)/float64(corners)) * math.Pi)
			corner := centre.Add(vg.Point{X: vg.Length(cos), Y: vg.Length(sin)}.Scale(size * radius))
			if i == 0 {
				path.Move(corner)
			} else {
				path.Line(corner)
			}
		}
		path.Close()
	}
}

// mark is a kind of point.
type mark int

const (
	answered mark = iota
	imprecise
	unanswered
	best
	markKinds
)

func markOf(point view.Point, value view.Value) mark {
	switch {
	case value.Text == "":
		return unanswered
	case point.Status == tasks.Imprecise:
		return imprecise
	}
	return answered
}

// draw puts marks of one kind at some places.
func (m mark) draw(canvas draw.Canvas, look look, radius vg.Length, places ...vg.Point) {
	if len(places) == 0 {
		return
	}
	switch m {
	case unanswered:
		look.shape = cross
	case best:
		look.shape, look.colour, radius = circle, ink, 4.6
	}
	var path vg.Path
	for _, place := range places {
		look.shape(&path, place, radius)
	}
	switch m {
	case answered:
		canvas.SetColor(look.colour)
		canvas.Fill(path)
		return
	case imprecise:
		canvas.SetColor(color.White)
		canvas.Fill(path)
	case best:
		canvas.SetLineStyle(draw.LineStyle{Color: color.White, Width: 2.8})
		canvas.Stroke(path)
	}
	canvas.SetLineStyle(draw.LineStyle{Color: look.colour, Width: 1})
	canvas.Stroke(path)
}

func (f *frame) drawSeries(canvas draw.Canvas, series view.Series) {
	look, radius := lookOf(series), vg.Length(2.1)
	if look.style == view.Scatter && len(series.Points) > 100 {
		radius = 1.3
	}
	var line vg.Path
	var marks [markKinds][]vg.Point
	joined := func(i int) bool {
		if i < 0 || i >= len(series.Points) {
			return false
		}
		// A function's graph does reach its zeros.
		point := series.Points[i]
		return f.x.joins(point.X) && (f.y.joins(point.Y) || look.style == view.Curve && point.Y.IsZero())
	}
	lastMark := vg.Point{X: vg.Length(math.Inf(-1))}
	for i, point := range series.Points {
		place, kind := f.place(canvas, point), markOf(point, point.Y)
		switch {
		case look.style == view.Stems:
			line.Move(vg.Point{X: place.X, Y: f.baseline(canvas)})
			line.Line(place)
		case look.style == view.Scatter || !joined(i):
		case joined(i - 1):
			line.Line(place)
		default:
			line.Move(place)
		}
		// On a line, ordinary marks are left out where they would crowd it.
		spacing := vg.Length(0)
		if onLine := joined(i) && (joined(i-1) || joined(i+1)); onLine && kind == answered && look.style != view.Scatter && look.style != view.Stems {
			spacing = vg.Length(math.Inf(1))
			if look.style == view.Joined {
				spacing = 22 * vg.Length(min(1, len(series.Points)/(maxMarks+1)))
			}
		}
		if step := place.Sub(lastMark); step.Dot(step) > spacing*spacing || spacing == 0 {
			marks[kind], lastMark = append(marks[kind], place), place
		}
		if point.Best {
			marks[best] = append(marks[best], place)
		}
	}
	if len(line) > 1 {
		canvas.SetLineStyle(look.line())
		canvas.Stroke(line)
	}
	for kind, places := range marks {
		if len(f.Cells) > 0 { // a white rim shows on any colour of the map
			mark(kind).draw(canvas, look.in(color.White), radius+0.8, places...)
		}
		mark(kind).draw(canvas, look, radius, places...)
	}
}

func (l look) in(colour color.Color) look {
	l.colour = colour
	return l
}
