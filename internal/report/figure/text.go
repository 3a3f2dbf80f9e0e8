package figure

import (
	"image/color"
	"math"
	"strings"
	"unicode"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"github.com/kernsweep/kernsweep/tasks/view"
)

// raise switches a label to superscript and back. Being a control character, it never survives in a user's text.
const raise = "\x0e"

const (
	superscriptSize = 0.75
	superscriptRise = 0.42
	longestLabel    = 56
)

var ink = color.Gray{Y: 0x22}

func textStyle(size vg.Length) text.Style {
	return text.Style{
		Color:   ink,
		Font:    font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		Handler: typesetter{text.Plain{Fonts: font.DefaultCache}},
	}
}

// label makes any text fit to be drawn on one line, and sets the usual symbols.
func label(raw string) string {
	clean := strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, view.Clip(raw, longestLabel))
	key, rest, _ := strings.Cut(clean, " = ")
	if symbol, ok := map[string]string{"sigma": "σ", "lambda": "λ", "epsilon": "ε", "inf": "∞"}[key]; ok {
		clean = symbol + strings.TrimPrefix(clean, key)
	}
	if rest == "inf" {
		clean = strings.TrimSuffix(clean, rest) + "∞"
	}
	return clean
}

// typesetter is a text.Handler for single lines with superscripts.
type typesetter struct{ text.Plain }

// runs visits the parts of a line with their offsets, and returns its width.
func (t typesetter) runs(line string, base font.Font, visit func(part string, face font.Face, offset vg.Point)) (width vg.Length) {
	for i, part := range strings.Split(line, raise) {
		size, offset := base.Size, vg.Point{X: width}
		if i%2 == 1 {
			size, offset.Y = superscriptSize*base.Size, superscriptRise*base.Size
		}
		face := t.Fonts.Lookup(base, size)
		if part != "" {
			visit(part, face, offset)
		}
		width += face.Width(part)
	}
	return width
}

func (t typesetter) Box(line string, base font.Font) (width, height, depth vg.Length) {
	extents := t.Extents(base)
	return t.runs(line, base, func(string, font.Face, vg.Point) {}), extents.Ascent, extents.Descent
}

func (t typesetter) Draw(canvas vg.Canvas, line string, style text.Style, at vg.Point) {
	canvas.SetColor(style.Color)
	if style.Rotation != 0 {
		canvas.Push()
		defer canvas.Pop()
		canvas.Rotate(style.Rotation)
		sin, cos := math.Sincos(style.Rotation)
		at = vg.Point{X: at.X*vg.Length(cos) + at.Y*vg.Length(sin), Y: at.Y*vg.Length(cos) - at.X*vg.Length(sin)}
	}
	width, height, depth := t.Box(line, style.Font)
	at.X += vg.Length(style.XAlign) * width
	at.Y += vg.Length(style.YAlign) * (height + depth)
	t.runs(line, style.Font, func(part string, face font.Face, offset vg.Point) {
		canvas.FillString(face, at.Add(offset), part)
	})
}
