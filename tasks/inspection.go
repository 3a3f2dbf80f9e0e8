package tasks

import "math/big"

// Inspection is one row in depth, as plain data for the report to draw.
type Inspection struct {
	// Model is the content of model.json, if the row has a solution to save.
	Model []byte
	// Remarks are sentences for the top of the page.
	Remarks []string
	Panels  []Panel
}

// Panel is one picture, and one CSV file.
type Panel struct {
	// Name is the stem of the panel's files, such as "error".
	Name    string
	Caption string
	// Inputs name the one or two coordinates of each point.
	Inputs []string
	// Output labels the values.
	Output string
	// Log asks for the values' magnitudes on a logarithmic scale.
	Log    bool
	Curves []Curve
}

// Style is how a curve is drawn.
type Style int

// The styles. Over two inputs, a Line is a full grid with the first input
// varying slowest and is drawn as a heat map, and the others are marks on it.
const (
	Line Style = iota
	Points
	Stems
	// Guide is a thin grey line to compare with, such as a bound.
	Guide
)

// Curve is a function sampled at points.
type Curve struct {
	Name  string
	Style Style
	// Inputs has one slice for each of the panel's inputs, as long as Values.
	Inputs [][]float64
	// Values are good to about five digits of the curve's largest.
	Values []*big.Float
}
