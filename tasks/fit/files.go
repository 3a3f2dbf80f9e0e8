package fit

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/kernsweep/kernsweep/internal/model"
	"github.com/kernsweep/kernsweep/internal/table"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/sample"
	"github.com/kernsweep/kernsweep/tasks"
)

// loadData returns the dataset of a row that names a file, which it builds once
// for all the rows that read the file alike.
func loadData(row tasks.Params) (*dataset, error) {
	named := []string{row.Text("response")}
	for _, input := range row.List("inputs") {
		named = append(named, input.Text)
	}
	form := fmt.Sprintf("fit %q %s %t %q %t %q", named, row.Text("standardize"), classifies(row), row.Text("positive"), radial(row), row.Text("test"))
	t, err := readTable(row, "data", named)
	if err != nil {
		return nil, err
	}
	// The test may be the data file itself, which cannot be parsed from within Parse.
	slot, err := tasks.Parse(row.File("data"), form, func(string, []byte) (func() (*dataset, error), error) {
		return sync.OnceValues(func() (*dataset, error) { return newDataset(row, t, named[0], named[1:]) }), nil
	})
	if err != nil {
		return nil, err
	}
	return slot()
}

// readTable returns the table in the file that a key names.
func readTable(row tasks.Params, key string, expected []string) (*table.Table, error) {
	t, err := tasks.Parse(row.File(key), fmt.Sprintf("table with %q", expected), func(path string, content []byte) (*table.Table, error) {
		return table.Read(path, content, expected...)
	})
	return t, blame(key, err)
}

func blame(key string, err error) error {
	if err == nil {
		return nil
	}
	return &tasks.KeyError{Key: key, Err: err}
}

func newDataset(row tasks.Params, t *table.Table, response string, inputs []string) (*dataset, error) {
	responseColumn, err := t.Column(response)
	if err != nil {
		return nil, blame("response", err)
	}
	columns, err := inputColumns(t, responseColumn, inputs)
	if err != nil {
		return nil, err
	}
	points, coordinates, err := readPoints(t, columns)
	if err != nil {
		return nil, blame("data", err)
	}
	data := &dataset{response: model.Column{Name: t.Names[responseColumn], Scale: sample.Identity}, path: t.Path}
	for axis, column := range columns {
		numbers := columnOf(coordinates, axis, len(columns))
		data.inputs = append(data.inputs, model.Input{
			Name: t.Names[column], Scale: sample.Identity,
			Min: slices.MinFunc(numbers, arith.Decimal.Cmp), Max: slices.MaxFunc(numbers, arith.Decimal.Cmp),
		})
	}
	for _, record := range t.Records {
		data.lines = append(data.lines, record.Line)
	}
	if classifies(row) {
		cells, numbers, err := readLabels(t, responseColumn)
		if err != nil {
			return nil, blame("data", err)
		}
		if data.labels, err = newLabelling(row, fmt.Sprintf("column %s of %s", data.response.Name, t.Path), cells, numbers); err != nil {
			return nil, err
		}
	}
	values, err := data.readValues(t, responseColumn)
	if err != nil {
		return nil, blame("data", err)
	}
	data.raw = sample.Listed(points, arith.NewDecimals(values...))
	if data.scale(row, values); row.Has("test") {
		data.test, err = data.readTest(row)
	}
	return data, err
}

// inputColumns finds the named inputs or, if there are none, the default ones.
func inputColumns(t *table.Table, response int, names []string) (columns []int, err error) {
	if len(names) == 0 {
		return defaultInputs(t, response)
	}
	for _, name := range names {
		column, err := t.Column(name)
		switch {
		case err != nil:
			return nil, blame("inputs", err)
		case column == response:
			return nil, tasks.Refuse("inputs", "%s is the response, so it cannot be an input too; take it out of inputs", name)
		case slices.Contains(columns, column):
			return nil, tasks.Refuse("inputs", "inputs names the column %s twice; keep one", name)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// defaultInputs returns the numeric columns other than the response, less a
// first column that only numbers the lines.
func defaultInputs(t *table.Table, response int) (columns []int, err error) {
	for column, name := range t.Names {
		if column == response || !t.IsNumeric(column) {
			continue
		}
		columns = append(columns, column)
		if _, err := t.Column(name); err != nil {
			return nil, blame("data", err)
		}
	}
	switch {
	case len(columns) == 0:
		return nil, tasks.Refuse("data", "%s has no column of numbers besides %s; a fit needs at least one as its input", t.Path, t.Names[response])
	case len(columns) > 1 && columns[0] == 0 && (countsFrom(t, 1) || t.Names[0] == "" && countsFrom(t, 0)):
		return columns[1:], nil
	}
	return columns, nil
}

// countsFrom reports whether the first column counts the lines from start.
func countsFrom(t *table.Table, start int) bool {
	for i, record := range t.Records {
		if number, err := t.Number(record, 0); err != nil || number != arith.NewDecimal(int64(start+i), 0) {
			return false
		}
	}
	return true
}

// readPoints returns the points in some columns, and their coordinates one point after another.
func readPoints(t *table.Table, columns []int) (*nodes.Set, []arith.Decimal, error) {
	coordinates := make([]arith.Decimal, 0, len(t.Records)*len(columns))
	for _, record := range t.Records {
		for _, column := range columns {
			number, err := t.Number(record, column)
			if err != nil {
				return nil, nil, err
			}
			coordinates = append(coordinates, number)
		}
	}
	points, err := nodes.List(arith.NewDecimals(coordinates...), len(columns), nodes.Unit)
	return points, coordinates, err
}

// readValues returns a column of responses: its numbers, or -1 and 1 for its labels.
func (d *dataset) readValues(t *table.Table, column int) ([]arith.Decimal, error) {
	if d.labels != nil {
		cells, numbers, err := readLabels(t, column)
		if err != nil {
			return nil, err
		}
		signs, stranger := d.labels.signs(cells, numbers)
		if stranger >= 0 {
			return nil, fmt.Errorf("%s:%d: the label %q is neither %q nor %q; correct it, or set one label against the rest with positive",
				t.Path, t.Records[stranger].Line, cells[stranger], d.labels.Negative, d.labels.Positive)
		}
		return signs, nil
	}
	_, values, err := readPoints(t, []int{column})
	if err != nil && !t.IsNumeric(column) {
		return nil, fmt.Errorf("%w; to classify labels, set loss to hinge or logistic", err)
	}
	return values, err
}

// readTest returns the row's test file, scaled as the data is.
func (d *dataset) readTest(row tasks.Params) (*sample.Set, error) {
	var names []string
	for _, input := range d.inputs {
		names = append(names, input.Name)
	}
	t, err := readTable(row, "test", names)
	if err != nil {
		return nil, err
	}
	response := cmp.Or(row.Text("response"), d.response.Name)
	// A target has no name of its own, so a single spare column holds its values.
	if spare := slices.DeleteFunc(slices.Clone(t.Names), func(name string) bool { return slices.Contains(names, name) }); !row.Has("response") && len(spare) == 1 {
		response = spare[0]
	}
	columns := make([]int, len(names)+1)
	for i, name := range append(names, response) {
		if columns[i], err = t.Column(name); err != nil {
			return nil, blame("test", err)
		}
	}
	points, _, err := readPoints(t, columns[:len(names)])
	if err != nil {
		return nil, blame("test", err)
	}
	values, err := d.readValues(t, columns[len(names)])
	if err != nil {
		return nil, blame("test", err)
	}
	return sample.Listed(points, arith.NewDecimals(values...)).Scaled(d.axes(), d.response.Scale), nil
}
