package report

import (
	"slices"

	"github.com/kernsweep/kernsweep/internal/suggest"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

// selection picks the rows that meet a condition. The zero value picks all.
type selection struct {
	condition *expr.Condition
	header    []string
}

// newSelection also refuses a view that names what the sweep lacks.
func (s *source) newSelection(options Options) (selection, error) {
	keys := s.keys()
	columns := slices.Concat(keys, s.results)
	for _, flag := range []struct {
		name, wanted   string
		given, choices []string
	}{
		{"x", "column", []string{options.View.X}, columns},
		{"y", "column", options.View.Y, columns},
		{"by", "key", options.View.By, keys},
	} {
		for _, name := range flag.given {
			if (name != "" || flag.name != "x") && !slices.Contains(flag.choices, name) {
				return selection{}, refuse("--%s: this sweep has no %s %q; %s", flag.name, flag.wanted, name, suggest.Instead(name, flag.choices))
			}
		}
	}
	if len(options.View.By) > 2 || len(options.View.Y) > 4 {
		return selection{}, refuse("a figure has room for two keys in --by and four columns in --y; hold other keys fixed with --where")
	}
	if options.Where == "" {
		return selection{}, nil
	}
	condition, err := expr.ParseCondition(options.Where)
	if err == nil {
		err = condition.Check(s.header...)
	}
	if err != nil {
		return selection{}, refuse("--where: %w", err)
	}
	return selection{condition, s.header}, nil
}

// keeps reports whether a line meets the condition. One that lacks a cell which the condition needs does not.
func (s selection) keeps(line *line) (bool, error) {
	if s.condition == nil {
		return true, nil
	}
	lacking := false
	holds, err := s.condition.Holds(func(name string) (expr.Value, bool) {
		column := slices.Index(s.header, name)
		if column < 0 {
			return expr.Value{}, false
		}
		cell := line.cells[column]
		lacking = lacking || cell == ""
		if number, err := arith.ParseDecimal(cell); err == nil || cell == "inf" {
			return expr.Value{Number: number, Infinite: cell == "inf"}, true
		}
		return expr.Value{Word: cell}, true
	})
	if err != nil && !lacking {
		return false, refuse("--where, in row %d: %w", line.index+1, err)
	}
	return holds && !lacking, nil
}
