package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/kernsweep/kernsweep/tasks"
)

const maxItems = 8

// Count prints a number of things, with thousands separated.
func Count(n int) string { return humanize.Comma(int64(n)) }

// List joins words as "a, b and c".
func List(words []string) string { return english.WordSeries(words, "and") }

// PerGroup makes a finding of one predicate for each combination of some keys.
// The subject starts the sentence; groups with an empty predicate are left out.
func (r Rows) PerGroup(topic, subject string, keys []string, predicate func(Rows) string) Finding {
	finding := Finding{Topic: topic}
	groups := r.Cases(keys...)
	shown := Spread(groups, maxItems)
	for _, group := range shown {
		text := predicate(group)
		switch {
		case text == "":
		case len(groups) == 1 && group.Label(keys...) == "":
			finding.Text = subject + " " + text + "."
		default:
			finding.Text = subject + ":"
			finding.Items = append(finding.Items, group.Label(keys...)+": "+strings.TrimPrefix(text, "is ")+".")
		}
	}
	if len(shown) < len(groups) && finding.Text != "" {
		finding.Items = append(finding.Items, fmt.Sprintf("These are %d of %s cases; report --where picks others.", len(finding.Items), Count(len(groups))))
	}
	return finding
}

// Place names a row and its choices for the keys that are swept among the rows.
func (r Rows) Place(row Row) string {
	place := fmt.Sprintf("row %d", row.Number())
	if label := (Rows{r.table, []int32{row.index}}).Label(r.Factors()...); label != "" {
		place += " (" + label + ")"
	}
	return place
}

// BestRow says which row has the least value of a column, for each problem.
func (r Rows) BestRow(column string, problems []string) Finding {
	if r.Len() == 1 {
		return Finding{}
	}
	return r.With(column).PerGroup("Best row", "The least "+column, problems, func(group Rows) string {
		best, _ := group.Least(column)
		text := "is " + best.Value(column).Short() + ", in " + group.Place(best)
		least := best.Value(column)
		if ties := group.Filter(func(row Row) bool { return row.Value(column).Cmp(least) == 0 }).Len() - 1; ties > 0 {
			text += fmt.Sprintf(" and %s more", Count(ties))
		}
		return text
	})
}

// Certificate says how well the dual solutions of sparse problems vouch for the rows.
func (r Rows) Certificate() Finding {
	widest, ok := r.Greatest("gap")
	if !ok {
		return Finding{}
	}
	finding := Finding{Topic: "Certificate", Text: "No relative duality gap exceeds " + widest.Value("gap").Short() + "."}
	counted := r.With("rank")
	if counted.Len() > 0 && !counted.Any(func(row Row) bool {
		return row.Value("terms").Cmp(row.Value("rank")) > 0 || row.Value("rank").Cmp(row.Value("active")) > 0
	}) {
		finding.Text += " Every non-zero sparse solution has terms <= rank <= active, as the representer theorem says."
	}
	return finding
}

// LeastOver keeps, of the rows that differ only in one key, the first with the least value of a column.
func (r Rows) LeastOver(key, column string) Rows {
	r = r.With(column)
	least := Rows{table: r.table}
	for _, group := range r.GroupBy(r.Factors(key)...) {
		if best, ok := group.Least(column); ok {
			least.indices = append(least.indices, best.index)
		}
	}
	return least
}

// Winners says which choice for a key gives the least value of a column at each x.
func (r Rows) Winners(key, x, column string) Finding {
	if x == key || x == "" || !slices.Contains(r.Factors(), key) {
		return Finding{}
	}
	r = r.With(column)
	others := r.Factors(append(r.Along(x), key)...)
	return r.PerGroup("Best "+key, "The "+key+" with the least "+column, others, func(group Rows) string {
		winners := group.LeastOver(key, column).SortedBy(x)
		var runs []string
		for start, end := 0, 0; start < winners.Len(); start = end {
			choice := winners.At(start).Choice(key)
			for end < winners.Len() && winners.At(end).Choice(key).Text == choice.Text {
				end++
			}
			from, to := winners.At(start).Value(x), winners.At(end-1).Value(x)
			switch {
			case start == 0 && end == winners.Len() && end > 1:
				runs = append(runs, choice.Short()+" for every "+x)
			case end-start == 1 || !from.IsNumber:
				runs = append(runs, choice.Short()+" at "+x+" = "+winners.span(x, start, end))
			default:
				runs = append(runs, choice.Short()+" for "+x+" from "+from.Short()+" to "+to.Short())
			}
		}
		if len(runs) > 5 {
			return fmt.Sprintf("changes %d times: it starts as %s and ends as %s", len(runs)-1, runs[0], runs[len(runs)-1])
		}
		return "is " + strings.Join(runs, "; ")
	})
}

func (r Rows) span(key string, start, end int) string {
	var words []string
	for i := start; i < end; i++ {
		words = append(words, r.At(i).Value(key).Short())
	}
	return List(words)
}

// Slack says how far a bound lies above the true value that it bounds.
func (r Rows) Slack(bound, truth string) Finding {
	least, greatest := math.Inf(1), math.Inf(-1)
	var tightest, loosest Row
	count := 0
	for row := range r.With(bound).All() {
		upper, value := row.Value(bound), row.Value(truth)
		if !upper.Positive() || !value.Positive() {
			continue
		}
		count++
		excess := upper.Log10 - value.Log10
		if excess < least {
			least, tightest = excess, row
		}
		if excess > greatest {
			greatest, loosest = excess, row
		}
	}
	if count == 0 {
		return Finding{}
	}
	finding := Finding{Topic: "Bounds", Text: fmt.Sprintf("%s is %s times %s in %s", bound, PowerOfTen(least, 3).Short(), truth, r.Place(tightest))}
	if count > 1 {
		finding.Text += fmt.Sprintf(", where it is tightest, and %s times in %s, where it is loosest", PowerOfTen(greatest, 3).Short(), r.Place(loosest))
	}
	finding.Text += "."
	if least < -1e-3 {
		finding.Text, finding.Caution = finding.Text+" A ratio below 1 means that the bound fails.", true
	}
	return finding
}

// Unanswered says which rows have no full answer, and why.
func (r Rows) Unanswered() Finding {
	counts, firsts := map[tasks.Status]int{}, []Row{}
	for row := range r.All() {
		if status := row.Status(); status != tasks.OK {
			if counts[status]++; counts[status] == 1 {
				firsts = append(firsts, row)
			}
		}
	}
	finding, total := Finding{Topic: "Unanswered", Caution: true}, 0
	for _, row := range firsts {
		count := counts[row.Status()]
		total += count
		item := fmt.Sprintf("%s %s", Count(count), row.Status())
		switch {
		case row.Status() == tasks.Pending:
			item += ": not computed yet"
		case count == 1:
			item += fmt.Sprintf(", %s: %s", r.Place(row), Clip(row.Note(), 300))
		default:
			item += fmt.Sprintf(", the first being %s: %s", r.Place(row), Clip(row.Note(), 300))
		}
		finding.Items = append(finding.Items, strings.TrimSuffix(item, ".")+".")
	}
	if total > 0 {
		finding.Text = Count(total) + english.PluralWord(total, " row has", " rows have") + " no answer, or not to the digits asked for:"
	}
	return finding
}

// Single states the results of a sweep of one row.
func (r Rows) Single() Finding {
	if r.Len() != 1 {
		return Finding{}
	}
	var results []string
	for _, column := range r.Filled(r.Columns()...) {
		results = append(results, column+" = "+r.At(0).Value(column).Text)
	}
	if len(results) == 0 {
		return Finding{}
	}
	return Finding{Topic: "Result", Text: strings.Join(results, ", ") + "."}
}
