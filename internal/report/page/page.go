// Package page renders kernsweep's HTML pages. Each is one file that asks
// nothing of any other host.
package page

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"html/template"
	"io"
	"sync"

	"github.com/kernsweep/kernsweep/tasks/view"
)

//go:embed assets
var assets embed.FS

// templates are parsed on first use, which a run without a report never pays for.
var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"count": view.Count,
		"style": func() (template.CSS, error) {
			style, err := assets.ReadFile("assets/style.css")
			return template.CSS(style), err
		},
		"script": func(name string) (template.JS, error) {
			script, err := assets.ReadFile("assets/" + name)
			return template.JS(script), err
		},
		// policy lets a page run its one script, and nothing that a user's text might hold.
		"policy": func(name string) (string, error) {
			script, err := assets.ReadFile("assets/" + name)
			hash := sha256.Sum256(script)
			return "default-src 'none'; base-uri 'none'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; script-src 'sha256-" +
				base64.StdEncoding.EncodeToString(hash[:]) + "'", err
		},
	}
	return template.Must(template.New("").Funcs(functions).ParseFS(assets, "assets/*.html"))
})

// Report is the page of a sweep, or of one row in depth.
type Report struct {
	Title, Subtitle string
	// Notices stand at the top: that the report is partial, or shows a selection.
	Notices  []string
	Findings []view.Finding
	// Facts are the cells of an inspected row.
	Facts   []Fact
	Figures []Figure
	Table   *Table
	// Files are the page's companions, by their names.
	Files      []string
	Provenance Provenance
}

// Fact is a name and its value.
type Fact struct{ Name, Value string }

// Figure is a drawn figure and the stem of its files. Without SVG, the page only links to them.
type Figure struct {
	Stem, Title, Caption string
	SVG                  template.HTML
}

// Table is the rows that the page has room for.
type Table struct {
	Columns []Column
	Rows    []Row
	Caption string
}

// Column is a column of a Table. Numeric ones are aligned to the right.
type Column struct {
	Name    string
	Numeric bool
}

// Row is a row of a Table.
type Row struct {
	Cells            []string
	Best, Unanswered bool
}

// Provenance says how a page's numbers were made, and how to make them again.
type Provenance struct {
	Sweep    string
	Facts    []Fact
	Commands []string
}

// Write renders the page.
func (r Report) Write(w io.Writer) error { return templates().ExecuteTemplate(w, "report.html", r) }
