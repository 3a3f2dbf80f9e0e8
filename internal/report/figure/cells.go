package figure

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kernsweep/kernsweep/tasks/view"
)

const (
	shadeCount = 48
	barWidth   = 9
	// seam lets neighbouring fills overlap, so that no hairline shows between them.
	seam = 0.3
)

// shading colours the cells of a map that hold numbers.
type shading struct {
	*axis
	shades  []color.Color
	ceiling view.Value
}

// newShading returns nil if no cell holds a number.
func newShading(figure view.Figure) *shading {
	var values []view.Value
	for _, cell := range figure.Cells {
		if cell.Z.Finite() {
			values = append(values, capped(cell.Z, figure.Z.Ceiling))
		}
	}
	if len(values) == 0 {
		return nil
	}
	for _, end := range []view.Value{figure.Z.Floor, figure.Z.Ceiling} {
		if end.Finite() {
			values = append(values, end)
		}
	}
	// Viridis: its lightness rises steadily, so it also reads in grey.
	viridis, err := moreland.NewLuminance([]color.Color{
		color.NRGBA{0x44, 0x01, 0x54, 0xff}, color.NRGBA{0x3b, 0x52, 0x8b, 0xff}, color.NRGBA{0x21, 0x91, 0x8c, 0xff},
		color.NRGBA{0x5e, 0xc9, 0x62, 0xff}, color.NRGBA{0xfd, 0xe7, 0x25, 0xff},
	})
	if err != nil {
		panic(err)
	}
	bar := newAxis(figure.Z, slices.DeleteFunc(values, func(value view.Value) bool {
		return value.IsZero() && figure.Z.Scale != view.Linear
	}), room{length: plotHeight * 0.7})
	return &shading{bar, viridis.Palette(shadeCount).Colors(), figure.Z.Ceiling}
}

func capped(value, ceiling view.Value) view.Value {
	if ceiling.IsNumber && value.Cmp(ceiling) > 0 {
		return ceiling
	}
	return value
}

func (s *shading) colour(value view.Value) color.Color {
	share := (s.position(capped(value, s.ceiling)) - s.low) / (s.high - s.low)
	return s.shades[max(0, min(shadeCount-1, int(share*shadeCount)))]
}

// width is the room that the colour bar and its labels take.
func (s *shading) width() vg.Length {
	if s == nil {
		return 0
	}
	style, widest := textStyle(tickSize), vg.Length(0)
	for _, tick := range s.ticks {
		widest = max(widest, style.Width(tick.Label))
	}
	return 8 + barWidth + 5 + widest + 5 + labelSize
}

// drawBar draws the colour bar to the right of the map.
func (s *shading) drawBar(canvas draw.Canvas) {
	left, height := canvas.Max.X+8, canvas.Max.Y-canvas.Min.Y
	for i, shade := range s.shades {
		bottom := canvas.Min.Y + height*vg.Length(i)/shadeCount
		canvas.SetColor(shade)
		canvas.Fill(vg.Rectangle{Min: vg.Point{X: left, Y: bottom}, Max: vg.Point{X: left + barWidth, Y: bottom + height/shadeCount + seam}}.Path())
	}
	for _, tick := range s.ticks {
		if share := (tick.Value - s.low) / (s.high - s.low); share >= 0 && share <= 1 {
			y := canvas.Y(share)
			canvas.StrokeLine2(draw.LineStyle{Color: ink, Width: 0.5}, left+barWidth, y, left+barWidth+3, y)
			canvas.FillText(textStyle(tickSize), vg.Point{X: left + barWidth + 5, Y: y - 0.33*tickSize}, tick.Label)
		}
	}
	name := textStyle(labelSize)
	name.Rotation, name.XAlign = math.Pi/2, draw.XCenter
	canvas.FillText(name, vg.Point{X: canvas.Max.X + s.width() - 2, Y: canvas.Center().Y}, s.label)
}

// drawCells fills each cell. One that has no colour on the bar shows its text instead.
func (f *frame) drawCells(canvas draw.Canvas) {
	var xs, ys []vg.Length
	for _, cell := range f.Cells {
		place := f.place(canvas, cell.Point)
		xs, ys = append(xs, place.X), append(ys, place.Y)
	}
	half := vg.Point{X: pitch(xs, canvas.Size().X) / 2, Y: pitch(ys, canvas.Size().Y) / 2}
	var fills []color.Color
	var written []int
	var marks [markKinds][]vg.Point
	paths := map[color.Color]vg.Path{}
	for i, cell := range f.Cells {
		centre, reach := vg.Point{X: xs[i], Y: ys[i]}, half.Add(vg.Point{X: seam, Y: seam})
		fill := wordColour(cell.Z.Text)
		if f.shading != nil && f.shading.shows(cell.Z) {
			fill = f.shading.colour(cell.Z)
		} else {
			reach, written = half.Sub(vg.Point{X: 0.6, Y: 0.6}), append(written, i)
		}
		if paths[fill] == nil {
			fills = append(fills, fill)
		}
		paths[fill] = append(paths[fill], vg.Rectangle{Min: centre.Sub(reach), Max: centre.Add(reach)}.Path()...)
		if kind := markOf(cell.Point, cell.Z); kind != answered {
			marks[kind] = append(marks[kind], centre)
		}
		if cell.Best {
			marks[best] = append(marks[best], centre)
		}
	}
	for _, fill := range fills {
		canvas.SetColor(fill)
		canvas.Fill(paths[fill])
	}
	style := textStyle(min(tickSize, 1.8*half.Y))
	style.XAlign = draw.XCenter
	for _, i := range written {
		canvas.FillText(style, vg.Point{X: xs[i], Y: ys[i] - 0.33*style.Font.Size}, label(f.Cells[i].Z.Text))
	}
	for kind, places := range marks {
		mark(kind).draw(canvas, look{colour: ink, shape: circle}, min(2.1, half.X/2, half.Y/2), places...)
	}
}

// pitch returns the distance between neighbouring places of an even grid.
func pitch(places []vg.Length, whole vg.Length) vg.Length {
	sorted := slices.Compact(slices.Sorted(slices.Values(places)))
	if len(sorted) < 2 {
		return whole
	}
	return sorted[1] - sorted[0]
}

func wordColour(word string) color.Color {
	switch word {
	case "yes":
		return color.RGBA{0xb5, 0xdb, 0xf3, 0xff}
	case "no":
		return color.RGBA{0xf7, 0xcf, 0xa8, 0xff}
	}
	return color.Gray{Y: 0xee}
}
