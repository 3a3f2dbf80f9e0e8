// Package view describes a sweep's rows as findings and figures. Both are plain
// data: a study says what is worth showing, and the report draws it.
package view

import (
	"context"

	"github.com/kernsweep/kernsweep/tasks"
)

// Describer is a study that has findings and figures of its own. Any other
// study gets a figure of each result column.
type Describer interface {
	Describe(ctx context.Context, rows Rows) Description
}

// Description is what a report says and shows about some rows.
type Description struct {
	Findings []Finding
	Figures  []Figure
}

// Say adds the findings that have something to say.
func (d *Description) Say(findings ...Finding) {
	for _, finding := range findings {
		if finding.Text != "" {
			d.Findings = append(d.Findings, finding)
		}
	}
}

// Show adds figures.
func (d *Description) Show(figures ...Figure) { d.Figures = append(d.Figures, figures...) }

// Qualify marks a description as one of several: its sentences get a label, and its figures' names a suffix.
func (d *Description) Qualify(label, suffix string) {
	for i := range d.Findings {
		d.Findings[i].Text = "[" + label + "] " + d.Findings[i].Text
	}
	for i := range d.Figures {
		d.Figures[i].Name += suffix
		d.Figures[i].Title += " [" + label + "]"
	}
}

// Finding is a plain statement computed from the rows.
type Finding struct {
	// Topic is a heading of a word or two.
	Topic string
	Text  string
	// Items continue Text with one statement for each group of rows.
	Items []string
	// Caution marks a reason not to take the results at face value.
	Caution bool
}

// Figure is a set of curves or, if it has Cells, a map.
type Figure struct {
	// Name is the stem of the figure's files. It never holds a user's text.
	Name    string
	Title   string
	Caption string
	X, Y    Axis
	Series  []Series
	Cells   []Cell
	// Z is the axis of the cells' colours.
	Z Axis
}

// Axis says how values become positions.
type Axis struct {
	Label string
	Scale Scale
	// Floor and Ceiling, if they are numbers, are the ends of a map's colours.
	Floor, Ceiling Value
}

// Scale is the spacing of an axis. On the logarithmic scales 0 has a place of
// its own, as inf has on all.
type Scale int

// The scales.
const (
	Linear Scale = iota
	Log
	// LogLog spaces values by log log x, so that a power of log x is a straight line.
	LogLog
	// Category gives each value equal room.
	Category
)

// Series is one curve or set of points.
type Series struct {
	// Colour and Stroke each stand for one entry of the legend.
	Colour, Stroke Key
	Style          Style
	Points         []Point
}

// Key is a look that series share, by its number, and what it means. A key without a label has no legend entry.
type Key struct {
	Index int
	Label string
}

// Style is the way in which a series is drawn.
type Style int

// The styles.
const (
	// Joined marks the points, if they are few, and joins them.
	Joined Style = iota
	// Curve is a line alone.
	Curve
	// Scatter is the points alone.
	Scatter
	// Stems joins each point to zero.
	Stems
	// Guide is a thin grey line to compare with.
	Guide
)

// Point is one point of a series. An empty Y is a row without an answer.
type Point struct {
	X, Y Value
	// Row is the point's row in results.csv, or 0 if it has none.
	Row    int
	Status tasks.Status
	Best   bool
}

// Cell is one cell of a map. Z is a number, a word, or empty for a row without an answer.
type Cell struct {
	Point
	Z Value
}
