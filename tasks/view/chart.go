package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kernsweep/kernsweep/tasks"
)

// How much one chart shows. Beyond these, it draws an evenly spread selection and says so.
const (
	maxPanels  = 4
	maxColours = 7
	maxStrokes = 4
	maxPoints  = 4000
)

// Chart asks for result columns against a key or another column.
type Chart struct {
	Name, Title string
	X           string
	Y           []string
	// YLabel names the vertical axis if it has several columns.
	YLabel string
	// By lists the keys that best tell curves apart, where they are swept.
	By []string
	// Along names the key that orders each curve, if X is a result column.
	Along string
	// Ignore lists keys that are neither drawn nor held fixed.
	Ignore []string
	// Remark is a sentence for the caption.
	Remark string
	// Floor and Ceiling, if they are numbers, give all maps of the chart the same colours.
	Floor, Ceiling Value
}

// Curves draws a chart. Swept keys that colour and stroke cannot tell apart
// get a figure for each of their combinations.
func (r Rows) Curves(chart Chart) []Figure {
	if chart.X == "" {
		return nil
	}
	chart.Y = r.Filled(chart.Y...)
	if chart.Along == "" {
		chart.Along = chart.X
	}
	chart.Ignore = slices.Concat(chart.Ignore, r.Along(chart.Along))
	factors := r.Factors(chart.Ignore...)
	by := r.distinguish(chart, factors)
	return r.panels(chart, without(factors, by), func(panel Rows) Figure { return panel.curves(chart, by) })
}

// distinguish picks the factors that colour and stroke stand for.
func (r Rows) distinguish(chart Chart, factors []string) []string {
	room := 2
	if len(chart.Y) > 1 {
		room = 1
	}
	by := slices.DeleteFunc(slices.Clone(chart.By), func(key string) bool { return !slices.Contains(factors, key) })
	others := without(factors, by)
	// Different questions share a figure only if nothing else would.
	if methods := without(others, r.Problems("target", "data", "response", "dim", "metric")); len(by)+len(methods) > 0 {
		others = methods
	}
	by = append(by, others...)
	by = by[:min(room, len(by))]
	if len(by) == 2 && len(r.GroupBy(by[1])) > max(maxStrokes, len(r.GroupBy(by[0]))) {
		slices.Reverse(by)
	}
	return by
}

// panels makes a figure for each combination of some keys, and completes its name and caption.
func (r Rows) panels(chart Chart, keys []string, draw func(Rows) Figure) []Figure {
	groups := slices.DeleteFunc(r.Cases(keys...), func(group Rows) bool { return len(group.Filled(chart.Y...)) == 0 })
	shown := spreadGroups(groups, maxPanels)
	figures := make([]Figure, len(shown))
	for i, group := range shown {
		figure := draw(group)
		figure.Name, figure.Title = chart.Name, chart.Title
		if label := group.Label(keys...); label != "" {
			figure.Title += " (" + label + ")"
		}
		if len(shown) > 1 {
			figure.Name += fmt.Sprintf("-%d", i+1)
		}
		selection := ""
		if len(shown) < len(groups) {
			selection = fmt.Sprintf("Of %s choices of %s, %d have a figure.", Count(len(groups)), List(keys), len(shown))
		}
		figure.Caption = Sentences(chart.Remark, group.Fixed(chart.Ignore...), figure.Caption, selection)
		figures[i] = figure
	}
	return figures
}

// Fixed is a sentence that names what is the same in all rows, less the given keys.
func (r Rows) Fixed(except ...string) string {
	fixed := without(r.table.keys, slices.Concat(except, r.Factors()))
	fixed = slices.DeleteFunc(fixed, func(key string) bool { return r.At(0).Choice(key).Text == "" })
	if label := r.Label(fixed...); label != "" {
		return "Held fixed: " + label + "."
	}
	return ""
}

func (r Rows) curves(chart Chart, by []string) Figure {
	figure := Figure{X: Axis{Label: chart.X}, Y: Axis{Label: chart.YLabel}}
	if len(chart.Y) == 1 {
		figure.Y.Label = chart.Y[0]
	}
	var looks [2]map[string]int
	for i, key := range by {
		r, looks[i] = r.limitChoices(key, []int{maxColours, maxStrokes}[i], &figure)
	}
	groups, thinned := r.GroupBy(by...), false
	for _, group := range groups {
		group = group.SortedBy(chart.Along)
		var keys [2]Key
		for i, key := range by {
			keys[i] = Key{looks[i][group.At(0).Choice(key).Text], group.At(0).Label(key)}
		}
		for index, column := range chart.Y {
			if len(chart.Y) > 1 {
				keys[1] = Key{index, column}
			}
			if len(chart.Y) > 1 && len(by) == 0 {
				keys[0] = keys[1]
			}
			points, all := group.points(chart, column, maxPoints/len(groups)/len(chart.Y))
			figure.Series = append(figure.Series, Series{Colour: keys[0], Stroke: keys[1], Points: points})
			thinned = thinned || !all
		}
	}
	if thinned {
		figure.Caption = Sentences(figure.Caption, "Long curves are thinned to the extremes of each short stretch.")
	}
	figure.ChooseScales()
	return figure
}

// limitChoices keeps the rows with some of a key's choices, and numbers these:
// numbers in rising order, then words and formulas. The caption tells of any left out.
func (r Rows) limitChoices(key string, limit int, figure *Figure) (Rows, map[string]int) {
	groups := r.GroupBy(key)
	slices.SortStableFunc(groups, func(a, b Rows) int { return a.At(0).Choice(key).Cmp(b.At(0).Choice(key)) })
	numbers := map[string]int{}
	for i, group := range spreadGroups(groups, limit) {
		numbers[group.At(0).Choice(key).Text] = i
	}
	if len(numbers) < len(groups) {
		figure.Caption = Sentences(figure.Caption, fmt.Sprintf("Of %s values of %s, %d are drawn.", Count(len(groups)), key, len(numbers)))
		r = r.Filter(func(row Row) bool { _, shown := numbers[row.Choice(key).Text]; return shown })
	}
	return r, numbers
}

// points returns about limit points at most, and whether they are all that there are.
func (r Rows) points(chart Chart, column string, limit int) (points []Point, all bool) {
	// An answered row without this column is one to which it does not apply.
	r = r.Filter(func(row Row) bool {
		return (row.Has(column) || row.Status() != tasks.OK) && row.Value(chart.X).Text != ""
	})
	point := func(i int) Point {
		row := r.At(i)
		return Point{X: row.Value(chart.X), Y: row.Value(column), Row: row.Number(), Status: row.Status(), Best: row.Best()}
	}
	return Thin(r.Len(), limit, point), r.Len() <= limit
}

// Thin returns about limit of count points at most: both ends and, of each
// stretch, the least, the greatest, a marked one and one without an answer.
func Thin(count, limit int, point func(i int) Point) []Point {
	stretch := 1
	if count > limit {
		stretch = 2*count/limit + 1
	}
	var points []Point
	for start := 0; start < count; start += stretch {
		const least, greatest, marked, unanswered = 0, 1, 2, 3
		kept := []int{-1, -1, -1, -1, 0, count - 1}
		var low, high Value
		end := min(start+stretch, count)
		for i := start; i < end; i++ {
			candidate := point(i)
			if candidate.Best {
				kept[marked] = i
			}
			if candidate.Y.Text == "" {
				kept[unanswered] = i
				continue
			}
			if kept[least] < 0 || candidate.Y.Cmp(low) < 0 {
				kept[least], low = i, candidate.Y
			}
			if kept[greatest] < 0 || candidate.Y.Cmp(high) > 0 {
				kept[greatest], high = i, candidate.Y
			}
		}
		slices.Sort(kept)
		for _, i := range slices.Compact(kept) {
			if start <= i && i < end {
				points = append(points, point(i))
			}
		}
	}
	return points
}

// Spread returns at most limit items, evenly spaced from the first to the last.
func Spread[T any](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	chosen := make([]T, limit)
	for i := range chosen {
		chosen[i] = items[(i*(len(items)-1)+(limit-1)/2)/(limit-1)]
	}
	return chosen
}

// spreadGroups is Spread, but a group with a best row takes the place of the one nearest to it.
func spreadGroups(groups []Rows, limit int) []Rows {
	chosen := Spread(groups, limit)
	for i, group := range groups {
		if len(groups) > limit && len(group.table.Best) > 0 && group.Any(Row.Best) {
			chosen[(i*(limit-1)+(len(groups)-1)/2)/(len(groups)-1)] = group
		}
	}
	return chosen
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}

// Sentences joins the sentences that are not empty.
func Sentences(sentences ...string) string {
	return strings.Join(without(sentences, []string{""}), " ")
}
