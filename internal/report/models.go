package report

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/view"
)

// maxDrawnModels is how many of the best rows the page shows over their data.
const maxDrawnModels = 4

// models is what came of the rows that a tasks.Chooser chose.
type models struct {
	files    []string
	figures  []view.Figure
	findings []view.Finding
	// failure does not stop the report, whose rows are sound without their models.
	failure error
}

// writeModels saves the sweep's best rows, and marks in the table the best of its own.
func (w *writer) writeModels(ctx context.Context, table *view.Table) (models, error) {
	var saved models
	chooser, ok := w.plan.Study().(tasks.Chooser)
	if !ok {
		return saved, nil
	}
	var unreadable error
	best := chooser.Best(w.rows(func(int) bool { return true }, &unreadable))
	table.Best = slices.Sorted(slices.Values(best))
	if w.options.Where != "" {
		selected := make([]bool, w.plan.Rows())
		for row := range table.Rows().All() {
			selected[row.Number()-1] = true
		}
		table.Best = slices.Sorted(slices.Values(chooser.Best(w.rows(func(index int) bool { return selected[index] }, &unreadable))))
	}
	if unreadable != nil {
		return saved, unreadable
	}
	for i, index := range best {
		name := modelName
		if len(best) > 1 {
			name = fmt.Sprintf("model-%d.json", index+1)
		}
		drawn := !w.options.NoPage && i < maxDrawnModels && slices.Contains(table.Best, index)
		inspection, err := w.solveAgain(ctx, chooser, index, drawn)
		if err != nil {
			saved.failure = errors.Join(saved.failure, fmt.Errorf("the model of row %d could not be saved: %w", index+1, err))
			continue
		}
		if err := w.writeBytes(name, inspection.Model); err != nil {
			return saved, err
		}
		saved.files = append(saved.files, name)
		if len(inspection.Panels) > 0 {
			figure := panelFigure(inspection.Panels[0])
			figure.Name, figure.Title = fmt.Sprintf("best-row-%d", index+1), fmt.Sprintf("The best model, row %d", index+1)
			saved.figures = append(saved.figures, figure)
		}
	}
	if saved.failure != nil {
		saved.findings = []view.Finding{{Topic: "Model", Text: "Not every model was saved: " + saved.failure.Error() + ".", Caution: true}}
	}
	return saved, ctx.Err()
}

// solveAgain returns a row's model and, if it is to be drawn, its curves too, from one solution.
func (w *writer) solveAgain(ctx context.Context, chooser tasks.Chooser, index int, drawn bool) (tasks.Inspection, error) {
	ctx, cancel := context.WithTimeout(ctx, w.plan.Timeout())
	defer cancel()
	if drawn {
		return w.plan.Study().Inspect(ctx, w.plan.Row(index))
	}
	model, err := chooser.Model(ctx, w.plan.Row(index))
	return tasks.Inspection{Model: model}, err
}

// rows yields the wanted rows, and stops at one that cannot be read.
func (s *source) rows(wanted func(index int) bool, failure *error) iter.Seq[tasks.Row] {
	return func(yield func(tasks.Row) bool) {
		for index := range s.plan.Rows() {
			if !wanted(index) {
				continue
			}
			result, err := s.folder.Result(index)
			if err != nil {
				*failure = err
			}
			if err != nil || !yield(tasks.Row{Index: index, Params: s.plan.Row(index), Result: result}) {
				return
			}
		}
	}
}

func (w *writer) writeBytes(name string, content []byte) error {
	w.written = append(w.written, name)
	return w.folder.Write(name, bytesWriter(content))
}

func bytesWriter(content []byte) func(io.Writer) error {
	return func(file io.Writer) error {
		_, err := file.Write(content)
		return err
	}
}
