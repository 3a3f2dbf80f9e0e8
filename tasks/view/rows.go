package view

import (
	"iter"
	"slices"
	"strings"

	"github.com/kernsweep/kernsweep/tasks"
)

// Row is one row of a Table.
type Row struct {
	table *Table
	index int32
}

// Number returns the row's number in results.csv.
func (r Row) Number() int { return int(r.table.numbers[r.index]) }

// Params returns the row's parameters as its study got them.
func (r Row) Params() tasks.Params { return r.table.Params(r.Number() - 1) }

// Best reports whether the study chose the row as a winner.
func (r Row) Best() bool { _, found := slices.BinarySearch(r.table.Best, r.Number()-1); return found }

// Status returns the row's status.
func (r Row) Status() tasks.Status { return tasks.Status(r.table.statuses.at(r.index).Text) }

// Note returns the row's note.
func (r Row) Note() string { return r.table.notes.at(r.index).Text }

// Value returns the cell under a key or a result column. It is empty if there is no such column.
func (r Row) Value(name string) Value {
	if parameter, ok := r.table.parameters[name]; ok {
		return parameter.values.at(r.index)
	}
	if r.Has(name) {
		return Parse(string(r.table.results[name].at(r.index)))
	}
	return Value{}
}

// Has reports whether the cell under a key or a result column is filled.
func (r Row) Has(name string) bool {
	if cells, ok := r.table.results[name]; ok {
		return len(cells.at(r.index)) > 0
	}
	parameter, ok := r.table.parameters[name]
	return ok && parameter.values.at(r.index).Text != ""
}

// Formula returns the formula that gave a key its value in this row, if one did.
func (r Row) Formula(key string) string {
	if parameter, ok := r.table.parameters[key]; ok {
		return parameter.formulas.at(r.index).Text
	}
	return ""
}

// Choice returns what the sweep file chose for a key in this row: a formula, or else the value.
func (r Row) Choice(key string) Value {
	if formula := r.Formula(key); formula != "" {
		return Value{Text: formula}
	}
	return r.Value(key)
}

// Label names the row's choices for some keys, as in "sigma = 0.2, N = 16".
func (r Row) Label(keys ...string) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		parts[i] = key + " = " + r.Choice(key).Short()
	}
	return strings.Join(parts, ", ")
}

// Rows is a selection of a Table's rows.
type Rows struct {
	table   *Table
	indices []int32
}

// Len returns the number of rows.
func (r Rows) Len() int { return len(r.indices) }

// At returns the selection's row i.
func (r Rows) At(i int) Row { return Row{r.table, r.indices[i]} }

// All yields the rows in order.
func (r Rows) All() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for _, index := range r.indices {
			if !yield(Row{r.table, index}) {
				return
			}
		}
	}
}

// Keys returns the names of the parameters.
func (r Rows) Keys() []string { return r.table.keys }

// Columns returns the names of the result columns.
func (r Rows) Columns() []string { return r.table.columns }

// Filter returns the rows that keep accepts.
func (r Rows) Filter(keep func(Row) bool) Rows {
	kept := Rows{table: r.table}
	for row := range r.All() {
		if keep(row) {
			kept.indices = append(kept.indices, row.index)
		}
	}
	return kept
}

// Sample returns at most limit rows, evenly spaced from the first to the last.
func (r Rows) Sample(limit int) Rows { return Rows{r.table, Spread(r.indices, limit)} }

// Any reports whether some row passes the test.
func (r Rows) Any(test func(Row) bool) bool {
	return slices.ContainsFunc(r.indices, func(index int32) bool { return test(Row{r.table, index}) })
}

// With returns the rows that have a result in the column.
func (r Rows) With(column string) Rows {
	return r.Filter(func(row Row) bool { return row.Has(column) })
}

// Filled returns those of the columns in which some row has a result.
func (r Rows) Filled(columns ...string) []string {
	return slices.DeleteFunc(slices.Clone(columns), func(column string) bool {
		cells, ok := r.table.results[column]
		return ok && len(cells.ends) == 0 || !r.Any(func(row Row) bool { return row.Has(column) })
	})
}

// Derive adds a column that is computed from the others. Figures can use it, and results.csv does not have it.
func (r Rows) Derive(column string, cell func(Row) Value) {
	cells := new(texts)
	for _, index := range slices.Sorted(slices.Values(r.indices)) {
		cells.set(int(index), cell(Row{r.table, index}).Text)
	}
	r.table.results[column] = cells
}

// Varies reports whether the cells under a key or column differ.
func (r Rows) Varies(name string) bool {
	if r.Len() == 0 {
		return false
	}
	first := r.At(0).Value(name).Text
	return r.Any(func(row Row) bool { return row.Value(name).Text != first })
}

// Factors returns the keys for which the rows have several choices, less the given ones.
func (r Rows) Factors(except ...string) []string {
	var factors []string
	for _, key := range r.table.keys {
		parameter := r.table.parameters[key]
		constant := len(parameter.values.levels) < 2 && len(parameter.formulas.levels) < 2
		differs := func(row Row) bool { return parameter.choice(row.index) != parameter.choice(r.indices[0]) }
		if !constant && !slices.Contains(except, key) && r.Any(differs) {
			factors = append(factors, key)
		}
	}
	return factors
}

// GroupBy splits the rows by their choices for some keys, in order of first appearance.
func (r Rows) GroupBy(keys ...string) []Rows {
	groupOf, count := make([]int32, r.Len()), min(1, r.Len())
	for _, key := range keys {
		parameter, ok := r.table.parameters[key]
		if !ok {
			continue
		}
		refined := map[[2]int32]int32{}
		for i, index := range r.indices {
			pair := [2]int32{groupOf[i], parameter.choice(index)}
			group, known := refined[pair]
			if !known {
				group = int32(len(refined))
				refined[pair] = group
			}
			groupOf[i] = group
		}
		count = len(refined)
	}
	groups := make([]Rows, count)
	for i, index := range r.indices {
		group := &groups[groupOf[i]]
		group.table, group.indices = r.table, append(group.indices, index)
	}
	return groups
}

// SortedBy returns the rows in rising order of a key or column. Words keep the order of the sweep.
func (r Rows) SortedBy(name string) Rows {
	order := func(a, b int32) int { return Row{r.table, a}.Value(name).Cmp(Row{r.table, b}.Value(name)) }
	if slices.IsSortedFunc(r.indices, order) {
		return r
	}
	return Rows{r.table, slices.SortedStableFunc(slices.Values(r.indices), order)}
}

// Least returns the first row with the least number under a key or column, if any has a number.
func (r Rows) Least(name string) (Row, bool) { return r.extreme(name, -1) }

// Greatest returns the first row with the greatest number under a key or column, if any has a number.
func (r Rows) Greatest(name string) (Row, bool) { return r.extreme(name, 1) }

func (r Rows) extreme(name string, direction int) (best Row, found bool) {
	var record Value
	for row := range r.All() {
		if value := row.Value(name); value.IsNumber && (!found || value.Cmp(record) == direction) {
			best, record, found = row, value, true
		}
	}
	return best, found
}
