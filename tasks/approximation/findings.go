package approximation

import (
	"context"
	"slices"

	"github.com/kernsweep/kernsweep/tasks/view"
)

// Describe implements view.Describer.
func (Study) Describe(_ context.Context, rows view.Rows) view.Description {
	var description view.Description
	x := rows.Axis("R", "N", "sigma")
	description.Say(rows.BestRow("error", rows.Problems("target", "dim", "metric")), rows.Rates(x, "error"))
	if x == "R" {
		description.Say(provenRates(rows))
	}
	description.Say(rows.Winners("sigma", x, "error"))

	errors := view.Chart{Name: "error", Title: "Approximation error against " + x, X: x, Y: []string{"error"}, By: []string{"sigma", "N"}}
	description.Show(rows.Curves(errors)...)
	if x != "sigma" && slices.Contains(rows.Factors(), "sigma") {
		winners := rows.LeastOver("sigma", "error")
		least := view.Chart{
			Name: "least-error", Title: "The least error over sigma", X: x, Y: []string{"error"}, By: []string{"N"}, Ignore: []string{"sigma"},
			Remark: "Each point has the sigma, of those swept, that gives the least error.",
		}
		description.Show(winners.Curves(least)...)
		least.Name, least.Title, least.Y, least.Remark = "best-sigma", "The sigma that gives the least error", []string{"sigma"}, ""
		if winners.Varies("sigma") {
			description.Show(winners.Curves(least)...)
		}
	}
	if x == "R" && len(rows.GroupBy("N")) > 3 {
		errors.Name, errors.Title, errors.X, errors.By = "error-by-nodes", "Approximation error against N", "N", []string{"R", "sigma"}
		description.Show(rows.Curves(errors)...)
	}
	return description
}

// provenRates gives the exponents of Zhou's Propositions 18 and 19 and of his
// estimate (78). The sweep does not know the smoothness s, so they stay formulas.
func provenRates(rows view.Rows) view.Finding {
	has := func(key, word string) bool {
		return rows.Any(func(row view.Row) bool { return row.Value(key).Text == word })
	}
	var rates []string
	if has("kernel", "gaussian") {
		rates = append(rates, "-s/4 for a Gaussian of fixed sigma (Proposition 18)", "-s for one whose sigma shrinks like 1/sqrt(log R) (Proposition 19)")
	}
	if has("kernel", "cauchy") && has("dim", "1") {
		rates = append(rates, "-s/2 for a wide Cauchy kernel in dim 1 (estimate (78))")
	}
	if len(rates) == 0 || !has("N", "inf") {
		return view.Finding{}
	}
	text := "For a target of Sobolev smoothness s, D.-X. Zhou (Density Problem and Approximation Error in Learning Theory) " +
		"bounds the error at N = inf by a power of log R, with exponent " + view.List(rates) + "."
	if has("metric", "sup") && has("kernel", "gaussian") {
		text += " In the sup metric, Proposition 18 holds with s - dim/2 in place of s."
	}
	return view.Finding{Topic: "Theory", Text: text + " These are upper bounds for very large R, so a measured slope may differ."}
}
