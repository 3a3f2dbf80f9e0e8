package density

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/kernsweep/kernsweep/numerics/density"
	"github.com/kernsweep/kernsweep/tasks/setting"
	"github.com/kernsweep/kernsweep/tasks/view"
)

// maxSpaces is how many kernels the verdicts name.
const maxSpaces = 24

// Describe implements view.Describer.
func (Study) Describe(_ context.Context, rows view.Rows) view.Description {
	var description view.Description
	decided, ignored := rows.With("dense").Without("target", "N", "nodes")
	keys := decided.Factors(ignored...)
	spaces := decided.Cases(keys...)
	description.Say(verdicts(spaces, keys))
	if len(spaces) > 1 {
		description.Show(verdictTable(spaces, keys, decided.Fixed(ignored...)))
	}

	x := rows.Axis("N", "sigma")
	description.Say(rows.Rates(x, "distance"))
	description.Show(rows.Curves(view.Chart{
		Name: "distance", Title: "Distance of the target from the span, against " + x, X: x, Y: []string{"distance"},
		By: []string{"kernel", "exponents", "sigma"},
	})...)
	return description
}

// verdicts gathers the spaces that are dense, or not, for one reason.
func verdicts(spaces []view.Rows, keys []string) view.Finding {
	var statements []string
	labels := map[string][]string{}
	for _, space := range view.Spread(spaces, maxSpaces) {
		statement := state(space.At(0))
		if labels[statement] == nil {
			statements = append(statements, statement)
		}
		labels[statement] = append(labels[statement], space.Label(keys...))
	}
	switch len(spaces) {
	case 0:
		return view.Finding{}
	case 1:
		return view.Finding{Topic: "Verdict", Text: "The kernel's space is " + statements[0]}
	}
	count := func(column string) string {
		return view.Count(len(slices.DeleteFunc(slices.Clone(spaces), func(space view.Rows) bool {
			return space.At(0).Value(column).Text != string(density.Yes)
		})))
	}
	finding := view.Finding{Topic: "Verdicts", Text: fmt.Sprintf("Of %s spaces, density is proven for %s in C(X) and for %s in L2(X):",
		view.Count(len(spaces)), count("dense"), count("dense_l2"))}
	for _, statement := range statements {
		finding.Items = append(finding.Items, strings.Join(labels[statement], "; ")+": "+statement)
	}
	if len(spaces) > maxSpaces {
		finding.Items = append(finding.Items, fmt.Sprintf("These are %d of them; report --where picks others.", maxSpaces))
	}
	return finding
}

// state puts a row's verdicts in words. The reason comes from the criterion itself, as the note also tells of the distance.
func state(row view.Row) string {
	words := map[string]string{string(density.Yes): "dense", string(density.No): "not dense", string(density.Unknown): "undecided"}
	continuous, l2 := words[row.Value("dense").Text], words[row.Value("dense_l2").Text]
	text := continuous + " in C(X), but " + l2 + " in L2(X)"
	if continuous == l2 {
		text = l2 + " in both C(X) and L2(X)"
	}
	if continuous == l2 && l2 == words[string(density.No)] {
		text = "dense in neither C(X) nor L2(X)"
	}
	if k, err := setting.Kernel(row.Params()); err == nil {
		text += "; " + density.Decide(k, setting.Domain(row.Params())).Reason
	}
	return text + "."
}

func verdictTable(spaces []view.Rows, keys []string, fixed string) view.Figure {
	figure := view.Figure{
		Name: "verdicts", Title: "Whether each kernel's space is dense", Caption: fixed,
		X: view.Axis{Label: "dense in", Scale: view.Category}, Y: view.Axis{Scale: view.Category}, Z: view.Axis{Label: "verdict"},
	}
	if len(spaces) > maxSpaces {
		figure.Caption = view.Sentences(fixed, fmt.Sprintf("Of %s spaces, %d are shown.", view.Count(len(spaces)), maxSpaces))
	}
	for _, space := range view.Spread(spaces, maxSpaces) {
		row, name := space.At(0), view.Value{Text: strings.TrimPrefix(space.Label(keys...), "kernel = ")}
		for _, column := range [][2]string{{"dense", "C(X)"}, {"dense_l2", "L²(X)"}} {
			point := view.Point{X: view.Value{Text: column[1]}, Y: name, Row: row.Number()}
			figure.Cells = append(figure.Cells, view.Cell{Point: point, Z: row.Value(column[0])})
		}
	}
	return figure
}
