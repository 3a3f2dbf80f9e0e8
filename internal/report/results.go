package report

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/kernsweep/kernsweep/internal/table"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/view"
)

// eachLine shows visit every row in turn. The line is valid until the next.
func (s *source) eachLine(ctx context.Context, visit func(*line) error) error {
	var current line
	for index := range s.plan.Rows() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.read(&current, index); err != nil {
			return err
		}
		if err := visit(&current); err != nil {
			return err
		}
	}
	return nil
}

// writeResults streams results.csv, and shows visit each line on the way.
func (w *writer) writeResults(ctx context.Context, visit func(*line) error) error {
	header := slices.Clone(w.header)
	var logged []int
	if w.options.Log10 {
		var err error
		if logged, err = w.realColumns(ctx); err != nil {
			return err
		}
	}
	for _, column := range logged {
		header = append(header, "log10_"+header[column])
	}
	return w.folder.Write(resultsName, func(file io.Writer) error {
		out := table.NewWriter(file)
		out.Write(header...)
		var cells []string
		err := w.eachLine(ctx, func(line *line) error {
			cells = append(cells[:0], line.cells...)
			for _, column := range logged {
				cells = append(cells, view.Parse(cells[column]).Logarithm())
			}
			out.Write(cells...)
			return visit(line)
		})
		if err != nil {
			return err
		}
		return out.Close()
	})
}

// realColumns returns the places in the header of the numbers that are not counts.
func (s *source) realColumns(ctx context.Context) ([]int, error) {
	var columns []int
	for i, column := range s.parameters {
		if column.Key.Kind == tasks.Number && !column.Key.List && !column.Rule {
			columns = append(columns, 1+i)
		}
	}
	err := s.eachLine(ctx, func(line *line) error {
		for i, cell := range line.result.Cells {
			column := 1 + len(s.parameters) + i
			if !slices.Contains(columns, column) && strings.Contains(cell, "e") && view.Parse(cell).IsNumber {
				columns = append(columns, column)
			}
		}
		return nil
	})
	slices.Sort(columns)
	return columns, err
}

// writeTasks lists who computed the rows, and when: all that results.csv leaves out to be repeatable.
func (w *writer) writeTasks() error {
	return w.folder.Write(tasksName, func(file io.Writer) error {
		out := table.NewWriter(file)
		out.Write("task", "first_row", "rows", "worker", "started", "seconds", "reused", "build")
		for record, err := range w.folder.Records() {
			if err != nil {
				return err
			}
			first := record.Rows[0].Index
			for _, row := range record.Rows {
				first = min(first, row.Index)
			}
			out.Write(strconv.Itoa(record.Task+1), strconv.Itoa(first+1), strconv.Itoa(len(record.Rows)), record.Worker,
				record.Started.UTC().Format("2006-01-02T15:04:05.000Z"), strconv.FormatFloat(record.Elapsed.Seconds(), 'f', 6, 64),
				strconv.FormatBool(record.Reused), record.Build)
		}
		return out.Close()
	})
}
