package report

import (
	"slices"
	"strconv"

	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/view"
)

// source reads a folder's rows as lines of results.csv.
type source struct {
	folder     *folder.Folder
	plan       *sweep.Plan
	parameters []sweep.Column
	results    []string
	header     []string
	settings   []view.Setting
}

// line is one row with its cells under the header.
type line struct {
	index  int
	cells  []string
	result tasks.Result
}

func newSource(output *folder.Folder) *source {
	plan := output.Plan()
	s := &source{folder: output, plan: plan, parameters: plan.Columns(), results: plan.Schema().Columns, header: []string{"row"}}
	for _, column := range s.parameters {
		s.header = append(s.header, column.Name)
	}
	s.header = slices.Concat(s.header, s.results, []string{"status", "digits", "note"})
	return s
}

// read fills a line with a row, reusing its memory.
func (s *source) read(into *line, index int) error {
	result, err := s.folder.Result(index)
	cells := s.plan.AppendCells(append(into.cells[:0], strconv.Itoa(index+1)), index)
	cells = append(cells, result.Cells...)
	cells = append(cells, make([]string, len(s.results)-len(result.Cells))...)
	digits := ""
	if result.Digits > 0 {
		digits = strconv.Itoa(result.Digits)
	}
	*into = line{index, append(cells, string(result.Status), digits, result.Note), result}
	return err
}

// keys returns the names of the parameters, without the columns of their formulas.
func (s *source) keys() (keys []string) {
	for _, column := range s.parameters {
		if !column.Rule {
			keys = append(keys, column.Name)
		}
	}
	return keys
}

func (s *source) newTable() *view.Table {
	uses := map[string][]string{}
	for _, column := range s.parameters {
		uses[column.Name] = column.Uses
	}
	table := view.NewTable(s.keys(), uses, s.results)
	table.Params = s.plan.Row
	return table
}

func (s *source) addRow(table *view.Table, line *line) {
	s.settings = s.settings[:0]
	parameters, results := line.cells[1:], line.cells[1+len(s.parameters):]
	for i, column := range s.parameters {
		if !column.Rule {
			s.settings = append(s.settings, view.Setting{Value: parameters[i]})
		} else if parameters[i] != parameters[i-1] {
			s.settings[len(s.settings)-1].Formula = parameters[i]
		}
	}
	table.Append(line.index+1, s.settings, results, line.result.Status, line.result.Note)
}
