package report

import (
	"context"
	"html/template"
	"io"

	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/internal/report/figure"
	"github.com/kernsweep/kernsweep/internal/report/page"
	"github.com/kernsweep/kernsweep/tasks/view"
)

// maxInlineBytes bounds the figures within a page; it links to the others.
const maxInlineBytes = 2_500_000

// gallery writes figures as files, and collects them for a page.
type gallery struct {
	dir     *folder.Dir
	shown   []page.Figure
	written []string
	inline  int
}

// add writes a figure as SVG and PDF, and its numbers as CSV, under a stem.
func (g *gallery) add(ctx context.Context, stem string, drawing view.Figure, numbers func(io.Writer) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	svg, err := figure.SVG(drawing)
	if err != nil {
		return err
	}
	for _, file := range []struct {
		suffix string
		write  func(io.Writer) error
	}{
		{".svg", bytesWriter(svg)},
		{".pdf", func(w io.Writer) error { return figure.PDF(w, drawing) }},
		{".csv", numbers},
	} {
		g.written = append(g.written, stem+file.suffix)
		if err := g.dir.Write(stem+file.suffix, file.write); err != nil {
			return err
		}
	}
	shown := page.Figure{Stem: stem, Title: drawing.Title, Caption: drawing.Caption}
	if g.inline+len(svg) <= maxInlineBytes {
		g.inline, shown.SVG = g.inline+len(svg), template.HTML(svg) // the drawing escapes every text
	}
	g.shown = append(g.shown, shown)
	return nil
}
