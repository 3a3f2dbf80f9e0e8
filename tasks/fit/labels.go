package fit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kernsweep/kernsweep/internal/model"
	"github.com/kernsweep/kernsweep/internal/suggest"
	"github.com/kernsweep/kernsweep/internal/table"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/tasks"
)

// labelling turns labels into -1 and 1.
type labelling struct {
	model.Labels
	// numeric labels compare as numbers, so that 1 and 1.0 are one label.
	numeric bool
	// open says that any label other than the positive one is negative.
	open bool
}

// readLabels returns the cells of a column, and their numbers if all are numbers.
func readLabels(t *table.Table, column int) (cells []string, numbers []arith.Decimal, err error) {
	for _, record := range t.Records {
		cell, err := t.Text(record, column)
		if err != nil {
			return nil, nil, err
		}
		cells = append(cells, cell)
	}
	_, numbers, _ = readPoints(t, []int{column}) // an error means that they are words
	return cells, numbers, nil
}

// distinctLabels returns the labels in order, each spelt in one way.
func distinctLabels(cells []string, numbers []arith.Decimal) []string {
	if numbers != nil {
		return texts(slices.Compact(slices.SortedFunc(slices.Values(numbers), arith.Decimal.Cmp)))
	}
	return slices.Compact(slices.Sorted(slices.Values(cells)))
}

// newLabelling decides the signs of the labels in a source, which is named in messages.
func newLabelling(row tasks.Params, source string, cells []string, numbers []arith.Decimal) (*labelling, error) {
	labels, l := distinctLabels(cells, numbers), &labelling{numeric: numbers != nil, open: row.Has("positive")}
	switch {
	case len(labels) == 1:
		return nil, tasks.Refuse("loss", "the %s loss needs two labels, but %s has only %q", row.Text("loss"), source, labels[0])
	case !l.open && len(labels) > 2:
		return nil, tasks.Refuse("loss", "%s has %d labels (%s), but the %s loss takes two; set one against the rest, as in positive: %s, or choose another loss",
			source, len(labels), abridged(labels), row.Text("loss"), labels[0])
	case !l.open:
		l.Negative, l.Positive = labels[0], labels[1]
		return l, nil
	}
	l.Positive = row.Text("positive")
	if number, err := arith.ParseDecimal(l.Positive); err == nil && l.numeric {
		l.Positive = number.String()
	}
	place := slices.Index(labels, l.Positive)
	if place < 0 {
		return nil, tasks.Refuse("positive", "%s has no label %q; %s", source, l.Positive, suggest.Instead(l.Positive, labels[:min(len(labels), 20)]))
	}
	if l.Negative = "not " + l.Positive; len(labels) == 2 {
		l.Negative = labels[1-place]
	}
	return l, nil
}

func abridged(labels []string) string {
	const shown = 5
	if len(labels) <= shown {
		return strings.Join(labels, ", ")
	}
	return fmt.Sprintf("%s, ...", strings.Join(labels[:shown], ", "))
}

// signs returns -1 or 1 for each cell. stranger is the first that has neither, or -1.
func (l *labelling) signs(cells []string, numbers []arith.Decimal) (signs []arith.Decimal, stranger int) {
	for i, label := range cells {
		if l.numeric && numbers != nil {
			label = numbers[i].String()
		} else if number, err := arith.ParseDecimal(label); l.numeric && err == nil {
			label = number.String()
		}
		switch {
		case label == l.Positive:
			signs = append(signs, arith.NewDecimal(1, 0))
		case label == l.Negative || l.open:
			signs = append(signs, arith.NewDecimal(-1, 0))
		default:
			return nil, i
		}
	}
	return signs, -1
}
