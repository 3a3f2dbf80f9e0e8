package figure

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/kernsweep/kernsweep/tasks/view"
)

const (
	legendLine  = 13
	sampleWidth = 20
	entryGap    = 11
)

// legend flows in lines above the axes, where it covers no data.
type legend struct {
	entries []entry
	lines   int
}

type entry struct {
	label  string
	look   look
	mark   mark
	order  [2]int
	offset vg.Point
}

func newLegend(figure view.Figure) legend {
	var l legend
	add := func(text string, look look, kind mark, order [2]int) {
		if text != "" && !slices.ContainsFunc(l.entries, func(e entry) bool { return e.order == order }) {
			l.entries = append(l.entries, entry{label: label(text), look: look, mark: kind, order: order})
		}
	}
	special := func(point view.Point, value view.Value) {
		plain := look{style: view.Scatter, colour: ink, shape: circle}
		kind := markOf(point, value)
		add([]string{answered: "", imprecise: "fewer digits", unanswered: "no answer"}[kind], plain, kind, [2]int{2, int(kind)})
		if point.Best {
			add("best", plain, best, [2]int{2, int(best)})
		}
	}
	for _, series := range figure.Series {
		coloured, stroked := lookOf(series), lookOf(series).in(ink)
		if series.Stroke.Label != "" && series.Stroke != series.Colour {
			coloured = lookOf(view.Series{Colour: series.Colour, Style: series.Style})
			if stroked.style == view.Joined {
				stroked.style = view.Curve
			}
			add(series.Stroke.Label, stroked, answered, [2]int{1, series.Stroke.Index})
		}
		add(series.Colour.Label, coloured, answered, [2]int{0, series.Colour.Index})
		for _, point := range series.Points {
			special(point, point.Y)
		}
	}
	for _, cell := range figure.Cells {
		special(cell.Point, cell.Z)
	}
	slices.SortFunc(l.entries, func(a, b entry) int { return cmp.Or(a.order[0]-b.order[0], a.order[1]-b.order[1]) })
	l.flow()
	return l
}

func (l *legend) flow() {
	style, x := textStyle(tickSize), vg.Length(0)
	for i := range l.entries {
		entry := &l.entries[i]
		length := sampleWidth + 4 + style.Width(entry.label)
		// Colours have their own line, unless there is room for all that follows.
		newGroup := i > 0 && entry.order[0] == 1 && l.entries[i-1].order[0] == 0 && x+150 > width
		if i == 0 || newGroup || x+length > width-2*border {
			l.lines, x = l.lines+1, 0
		}
		entry.offset = vg.Point{X: x, Y: (0.5 - vg.Length(l.lines)) * legendLine}
		x += length + entryGap
	}
}

func (l legend) height() vg.Length {
	if l.lines == 0 {
		return 0
	}
	return vg.Length(l.lines)*legendLine + 7
}

func (l legend) draw(canvas draw.Canvas) {
	style, widest := textStyle(tickSize), vg.Length(0)
	for _, entry := range l.entries {
		widest = max(widest, entry.offset.X+sampleWidth+4+style.Width(entry.label))
	}
	corner := vg.Point{X: canvas.Center().X - widest/2, Y: canvas.Max.Y}
	for _, entry := range l.entries {
		start := corner.Add(entry.offset)
		if entry.look.style != view.Scatter && entry.look.style != view.Stems {
			canvas.StrokeLine2(entry.look.line(), start.X, start.Y, start.X+sampleWidth, start.Y)
		}
		if entry.look.style != view.Curve && entry.look.style != view.Guide {
			entry.mark.draw(canvas, entry.look, 2.1, start.Add(vg.Point{X: sampleWidth / 2}))
		}
		canvas.FillText(style, start.Add(vg.Point{X: sampleWidth + 4, Y: -0.33 * tickSize}), entry.label)
	}
}
