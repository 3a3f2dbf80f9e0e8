package figure

import (
	"image"
	"image/color"
	"math"
	"strings"
	"time"

	"codeberg.org/go-fonts/liberation/liberationsansregular"
	"codeberg.org/go-pdf/fpdf"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// pdfCanvas is a vg.Canvas for what figures draw. gonum's own PDF canvas sets
// only Windows-1252 text, which has no Greek letter and no minus sign, and
// embeds the whole font where this one embeds the glyphs in use.
type pdfCanvas struct {
	document      *fpdf.Fpdf
	width, height vg.Length
}

func newPDFCanvas(width, height vg.Length) pdfCanvas {
	document := fpdf.NewCustom(&fpdf.InitType{UnitStr: "pt", Size: fpdf.SizeType{Wd: width.Points(), Ht: height.Points()}})
	// The same figure gives the same bytes.
	document.SetCatalogSort(true)
	document.SetCreationDate(time.Unix(0, 0).UTC())
	document.SetModificationDate(time.Unix(0, 0).UTC())
	document.AddUTF8FontFromBytes("LiberationSans", "", liberationsansregular.TTF)
	document.AddPage()
	document.SetFont("LiberationSans", "", tickSize)
	document.SetLineJoinStyle("round")
	return pdfCanvas{document, width, height}
}

// flip converts to fpdf's coordinates, which start at the top.
func (c pdfCanvas) flip(point vg.Point) (x, y float64) {
	return point.X.Points(), (c.height - point.Y).Points()
}

func (c pdfCanvas) Size() (width, height vg.Length) { return c.width, c.height }
func (c pdfCanvas) SetLineWidth(width vg.Length)    { c.document.SetLineWidth(width.Points()) }
func (c pdfCanvas) Push()                           { c.document.TransformBegin() }
func (c pdfCanvas) Pop()                            { c.document.TransformEnd() }
func (c pdfCanvas) Stroke(path vg.Path)             { c.draw(path, "D") }
func (c pdfCanvas) Fill(path vg.Path)               { c.draw(path, "F") }

func (c pdfCanvas) Rotate(angle float64) {
	c.document.TransformRotate(angle*180/math.Pi, 0, c.height.Points())
}

func (c pdfCanvas) Translate(by vg.Point) {
	c.document.TransformTranslate(by.X.Points(), -by.Y.Points())
}

func (c pdfCanvas) Scale(x, y float64) { c.document.TransformScale(100*x, 100*y, 0, c.height.Points()) }

func (c pdfCanvas) DrawImage(vg.Rectangle, image.Image) {
	c.document.SetErrorf("a figure holds vector graphics only")
}

func (c pdfCanvas) SetLineDash(pattern []vg.Length, offset vg.Length) {
	lengths := make([]float64, len(pattern))
	for i, length := range pattern {
		lengths[i] = length.Points()
	}
	c.document.SetDashPattern(lengths, offset.Points())
}

func (c pdfCanvas) SetColor(colour color.Color) {
	rgb := color.RGBAModel.Convert(colour).(color.RGBA)
	for _, set := range []func(red, green, blue int){c.document.SetDrawColor, c.document.SetFillColor, c.document.SetTextColor} {
		set(int(rgb.R), int(rgb.G), int(rgb.B))
	}
}

func (c pdfCanvas) FillString(face font.Face, at vg.Point, text string) {
	c.document.SetFontSize(face.Font.Size.Points())
	x, y := c.flip(at)
	c.document.Text(x, y, strings.Map(func(r rune) rune {
		if glyph, err := face.Face.GlyphIndex(nil, r); err != nil || glyph == 0 {
			return '?'
		}
		return r
	}, text))
}

func (c pdfCanvas) draw(path vg.Path, style string) {
	for _, part := range path {
		x, y := c.flip(part.Pos)
		switch part.Type {
		case vg.MoveComp:
			c.document.MoveTo(x, y)
		case vg.LineComp:
			c.document.LineTo(x, y)
		case vg.ArcComp:
			c.document.ArcTo(x, y, part.Radius.Points(), part.Radius.Points(), 0, part.Start*180/math.Pi, (part.Start+part.Angle)*180/math.Pi)
		case vg.CloseComp:
			c.document.ClosePath()
		default:
			c.document.SetErrorf("a figure holds lines and arcs only")
		}
	}
	c.document.DrawPath(style)
}
