package fit

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/view"
)

// maxContests is how many data sets and responses a report describes.
const maxContests = 4

// Ratios of two scores.
const (
	// flat is a change too small to widen a range for.
	flat = 1.001
	// near is a loss that fewer terms may be worth, and a gain that shows nothing learnt.
	near = 1.05
	// apart is a test error that the score no longer foretells.
	apart = 2
)

// Describe implements view.Describer.
func (Study) Describe(ctx context.Context, rows view.Rows) view.Description {
	var description view.Description
	problems := rows.Problems("data", "response", "target")
	groups := rows.GroupBy(problems...)
	for i, group := range groups[:min(len(groups), maxContests)] {
		c := newContest(ctx, group)
		part := view.Description{Figures: c.figures()}
		part.Say(c.findings()...)
		if len(groups) > 1 {
			part.Qualify(group.Label(problems...), "-"+string(rune('a'+i)))
		}
		description.Say(part.Findings...)
		description.Show(part.Figures...)
	}
	if len(groups) > maxContests {
		description.Say(view.Finding{Topic: "More", Caution: true, Text: fmt.Sprintf(
			"These are the first %d of %s choices of %s. The table marks the best row of each, and report --where describes any of them.",
			maxContests, view.Count(len(groups)), view.List(problems))})
	}
	description.Say(unscored(rows), rows.Certificate())
	return description
}

// contest is the rows that fit the same values.
type contest struct {
	view.Rows
	// score is the column by which best won. It is empty if no row has a score.
	score string
	best  view.Row
	// rival is the score of always predicting the mean or the commoner label, if known.
	rival view.Value
}

func newContest(ctx context.Context, rows view.Rows) contest {
	c := contest{Rows: rows}
	winners := rows.Filter(view.Row.Best)
	if winners.Len() == 0 {
		return c
	}
	c.best, c.score = winners.At(0), winners.Filled(scoreColumns...)[0]
	if rival, err := baseline(ctx, c.best.Params()); err == nil && rival > 0 && !math.IsInf(rival, 0) {
		c.rival = view.Parse(strconv.FormatFloat(rival, 'e', 2, 64))
	}
	return c
}

func (c contest) findings() []view.Finding {
	if c.score == "" {
		column := c.measure()
		return []view.Finding{c.Course("Error", c.penalty(), column), c.Course("Sparsity", c.penalty(), "terms"), c.Rates("N", columnErrorL2)}
	}
	findings := slices.Concat([]view.Finding{c.winner()}, c.doubts(), c.edges(), c.alternatives())
	return append(findings, c.sparsest(), c.through("N").Rates("N", columnErrorL2))
}

// penalty returns the key that holds the norm down.
func (c contest) penalty() string {
	if slices.Contains(c.Keys(), "R") {
		return "R"
	}
	return "lambda"
}

// measure returns the column that best tells how good a row is.
func (c contest) measure() string {
	if c.score != "" {
		return c.score
	}
	return append(c.Filled(columnTestMiss, columnTestRMSE, columnErrorL2, columnTrainMiss), columnTrainRMSE)[0]
}

// through returns the rows that differ from the best in one key at most.
func (c contest) through(key string) view.Rows {
	return c.ThroughBest(c.Factors(c.Along(key)...)).SortedBy(key)
}

// exceeds reports whether a score is more than some times another.
func exceeds(score view.Value, times float64, other view.Value) bool {
	return score.IsNumber && other.IsNumber && score.Log10 > other.Log10+math.Log10(times)
}

func (c contest) rivalName() string {
	if c.score == columnCVMiss {
		return "always answering the commoner label"
	}
	return "always predicting the mean"
}

func (c contest) winner() view.Finding {
	score := c.best.Value(c.score)
	text := fmt.Sprintf("The best is %s, with %s %s", c.Place(c.best), c.score, score.Short())
	if c.Len() == 1 {
		text = fmt.Sprintf("The row has %s %s", c.score, score.Short())
	}
	if c.rival.IsNumber {
		text += fmt.Sprintf("; %s gives %s", c.rivalName(), c.rival.Short())
	}
	var others []string
	for _, column := range []string{columnTrainRMSE, columnTrainMiss, columnTestRMSE, columnTestMiss, columnErrorL2, "terms"} {
		if c.best.Has(column) && c.Len() > 1 {
			others = append(others, column+" "+c.best.Value(column).Short())
		}
	}
	if text += "."; len(others) > 0 {
		text += " It has " + view.List(others) + "."
	}
	if ties := c.Filter(func(row view.Row) bool { return row.Value(c.score).Cmp(score) == 0 }).Len(); ties > 1 {
		text += fmt.Sprintf(" It is the first of %s rows with this score.", view.Count(ties))
	}
	return view.Finding{Topic: "Best row", Text: text}
}

// doubts gives the reasons not to trust the best row.
func (c contest) doubts() (findings []view.Finding) {
	doubt := func(format string, args ...any) {
		findings = append(findings, view.Finding{Topic: "Doubt", Text: fmt.Sprintf(format, args...), Caution: true})
	}
	score := c.best.Value(c.score)
	if c.rival.IsNumber && !exceeds(c.rival, near, score) {
		doubt("The best row does little or no better than %s: try other ranges, other inputs, or standardize.", c.rivalName())
	}
	if test := c.best.Value(columnTestRMSE); exceeds(test, apart, score) {
		doubt("The best row's test_rmse is more than twice its %s: the test file may be unlike the data, or the score too hopeful.", c.score)
	}
	if c.best.Status() == tasks.Imprecise {
		doubt("The best row is imprecise: %s.", view.Clip(c.best.Note(), 300))
	}
	return findings
}

// edges names the keys at the end of whose range the score is still falling.
func (c contest) edges() (findings []view.Finding) {
	for _, key := range []string{"sigma", c.penalty()} {
		line, at := c.through(key), c.best.Value(key)
		if !at.Positive() || !line.Varies(key) || !line.Affects(key) {
			continue
		}
		for _, end := range []struct {
			last, neighbour view.Row
			name, beyond    string
		}{{line.At(0), line.At(1), "smallest", "smaller"}, {line.At(line.Len() - 1), line.At(line.Len() - 2), "largest", "larger"}} {
			if end.last == c.best && exceeds(end.neighbour.Value(c.score), flat, c.best.Value(c.score)) {
				findings = append(findings, view.Finding{Topic: "Range", Caution: true, Text: fmt.Sprintf(
					"The best row has the %s %s swept, %s, and %s is still falling there: try %s values.", end.name, key, at.Short(), c.score, end.beyond)})
			}
		}
	}
	return findings
}

// alternatives gives the best that each kernel, space or other choice of method achieves.
func (c contest) alternatives() (findings []view.Finding) {
	scored := c.With(c.score)
	for _, key := range scored.Factors() {
		if c.best.Value(key).IsNumber {
			continue
		}
		findings = append(findings, scored.PerGroup("By "+key, "The least "+c.score+" for each "+key, []string{key}, func(group view.Rows) string {
			best, _ := group.Least(c.score)
			return best.Value(c.score).Short() + ", in " + group.Place(best)
		}))
	}
	return findings
}

// sparsest finds the fewest terms that score nearly as well as the best row.
func (c contest) sparsest() view.Finding {
	score := c.best.Value(c.score)
	row, ok := c.With(c.score).Filter(func(row view.Row) bool { return !exceeds(row.Value(c.score), near, score) }).Least("terms")
	if !ok || row.Value("terms").Cmp(c.best.Value("terms")) >= 0 {
		return view.Finding{}
	}
	return view.Finding{Topic: "Sparsity", Text: fmt.Sprintf("Within 5%% of the best score, the fewest terms are %s, in %s, with %s %s.",
		row.Value("terms").Text, c.Place(row), c.score, row.Value(c.score).Short())}
}

// unscored says which rows could not compete.
func unscored(rows view.Rows) view.Finding {
	lacking := rows.Filter(func(row view.Row) bool {
		return row.Has(columnObjective) && !slices.ContainsFunc(scoreColumns, row.Has)
	})
	if lacking.Len() == 0 {
		return view.Finding{}
	}
	text := []string{view.Count(lacking.Len()) + english.PluralWord(lacking.Len(), " row has", " rows have") + " no score, and cannot be best."}
	if !rows.Any(view.Row.Best) {
		text = []string{"No row has a score, so none is best and no model is saved; kernsweep inspect saves that of any row."}
	}
	if lacking.At(0).Has("folds") {
		text = append(text, "The note column says why folds gave none.")
	} else {
		text = append(text, "Add folds: 5 to score every row by cross-validation.")
	}
	return view.Finding{Topic: "Scores", Text: strings.Join(text, " "), Caution: true}
}
