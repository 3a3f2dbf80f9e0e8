package sequence

import (
	"context"
	"math"

	"github.com/kernsweep/kernsweep/tasks/view"
)

// Describe implements view.Describer.
func (Study) Describe(_ context.Context, rows view.Rows) view.Description {
	var description view.Description
	x := rows.Axis("lambda", "R", "p")
	description.Say(rows.Course("Norm", x, "norm"), rows.With("terms").Course("Sparsity", x, "terms"), rows.Certificate())
	if dense := rows.With("norm").Filter(func(row view.Row) bool { return !row.Has("terms") }); dense.Len() > 0 {
		description.Say(view.Finding{Topic: "Sparsity", Text: "Terms are counted only for p = 1: for p > 1 the solution is in general not sparse."})
	}

	rows.Derive(summedLossColumn, summedLoss)
	for _, chart := range []view.Chart{
		{Name: "norm", Title: "Norm of the solution", Y: []string{"norm"}},
		{Name: "loss", Title: "Summed loss", Y: []string{summedLossColumn}, Remark: "The objective less any penalty, where that difference keeps two digits."},
		{Name: "terms", Title: "Non-zero terms", Y: []string{"terms"}},
	} {
		chart.Title, chart.X, chart.By = chart.Title+" against "+x, x, []string{"loss", "p"}
		if rows.With(chart.Y[0]).Len() > 1 {
			description.Show(rows.Curves(chart)...)
		}
	}
	return description
}

const summedLossColumn = "summed loss"

// summedLoss recovers the loss from the objective. Minimum norm interpolation has none.
func summedLoss(row view.Row) view.Value {
	objective, lambda, norm := row.Value("objective"), row.Value("lambda"), row.Value("norm")
	switch {
	case row.Has("R"):
		return objective
	case !lambda.Positive() || !norm.IsNumber:
		return view.Value{}
	case !objective.Positive() || norm.IsZero():
		return objective
	}
	share := 1 - math.Pow(10, lambda.Log10+norm.Log10-objective.Log10)
	// Each of the two cells may be off by a unit of its last digit.
	digits := math.Floor(float64(objective.Digits()) - 1.7 + math.Log10(share))
	if !(digits >= 2) {
		return view.Value{}
	}
	return view.PowerOfTen(objective.Log10+math.Log10(share), int(digits))
}
