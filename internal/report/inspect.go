package report

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/internal/report/page"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/view"
)

const inspectionPageName = "inspect.html"

// Inspect solves one row again, and writes its model, its curves and a page of
// them. The row is given by its number, or as "best". An empty dir stands for
// row-NUMBER in the sweep's folder.
func Inspect(ctx context.Context, output *folder.Folder, row, dir string) (summary Summary, err error) {
	source := newSource(output)
	index, err := source.findRow(row)
	if err != nil {
		return summary, err
	}
	var inspected line
	if err := source.read(&inspected, index); err != nil {
		return summary, err
	}
	inspection, err := source.inspect(ctx, inspected)
	if err != nil {
		return summary, err
	}
	if dir == "" {
		dir = filepath.Join(output.Path(), fmt.Sprintf("row-%d", index+1))
	}
	target, err := folder.Claim(dir)
	if err != nil {
		return summary, err
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	return source.writeInspection(ctx, target, inspected, inspection)
}

func (s *source) findRow(row string) (index int, err error) {
	if row != "best" {
		number, err := strconv.Atoi(row)
		if err != nil || number < 1 || number > s.plan.Rows() {
			return 0, refuse("%q is not a row of %s; give a number from 1 to %d, as in the row column of %s", row, s.folder.Path(), s.plan.Rows(), resultsName)
		}
		return number - 1, nil
	}
	chooser, ok := s.plan.Study().(tasks.Chooser)
	if !ok {
		return 0, refuse("the %s study chooses no best row; give a number from 1 to %d", s.plan.Schema().Name, s.plan.Rows())
	}
	best := chooser.Best(s.rows(func(int) bool { return true }, &err))
	switch {
	case err != nil:
		return 0, err
	case len(best) == 0:
		return 0, refuse("no row of %s has a score, so none is best; give a row's number, or add folds: 5 to the sweep and run it again", s.folder.Path())
	case len(best) > 1:
		var numbers []string
		for _, index := range best {
			numbers = append(numbers, strconv.Itoa(index+1))
		}
		return 0, refuse("each data set and response has its own best row; give one of the numbers %s", view.Clip(strings.Join(numbers, ", "), 200))
	}
	return best[0], nil
}

// inspect gives a row that has no answer a page that says why, and no curves.
func (s *source) inspect(ctx context.Context, row line) (tasks.Inspection, error) {
	if status := row.result.Status; status == tasks.Singular || status == tasks.Infeasible {
		return tasks.Inspection{}, nil
	}
	limited, cancel := context.WithTimeout(ctx, s.plan.Timeout())
	defer cancel()
	params := s.plan.Row(row.index)
	if err := s.plan.Check(limited, params); err != nil {
		return tasks.Inspection{}, fmt.Errorf("row %d: %w", row.index+1, err)
	}
	inspection, err := s.plan.Study().Inspect(limited, params)
	if errors.Is(err, context.DeadlineExceeded) {
		return inspection, fmt.Errorf("row %d takes longer than the sweep's timeout of %s; run the sweep with a longer one", row.index+1, s.plan.Timeout())
	} else if err != nil {
		return inspection, fmt.Errorf("row %d: %w", row.index+1, err)
	}
	return inspection, nil
}

func (s *source) writeInspection(ctx context.Context, target *folder.Dir, row line, inspection tasks.Inspection) (Summary, error) {
	number := strconv.Itoa(row.index + 1)
	summary := Summary{Name: s.plan.Name() + ", row " + number, Statuses: map[tasks.Status]int{row.result.Status: 1}, Folder: target.Path()}
	if status := row.result.Status; status != tasks.OK && status != tasks.Pending {
		summary.Findings = append(summary.Findings, view.Finding{Topic: "Status", Text: fmt.Sprintf("The row is %s: %s.", status, row.result.Note), Caution: true})
	}
	for _, remark := range inspection.Remarks {
		summary.Findings = append(summary.Findings, view.Finding{Topic: "Remark", Text: remark})
	}
	if inspection.Model != nil {
		if err := target.Write(modelName, bytesWriter(inspection.Model)); err != nil {
			return summary, err
		}
		summary.Files = append(summary.Files, modelName)
	}
	figures := gallery{dir: target}
	for _, panel := range inspection.Panels {
		if err := figures.add(ctx, panel.Name, panelFigure(panel), func(file io.Writer) error { return writeCurves(file, panel) }); err != nil {
			return summary, err
		}
		summary.Files = append(summary.Files, panel.Name+".csv")
	}
	report := page.Report{
		Title:      view.Clip(summary.Name, maxCellLength),
		Subtitle:   fmt.Sprintf("Study: %s. One row of %s, solved again.", s.plan.Schema().Name, view.Count(s.plan.Rows())),
		Findings:   summary.Findings,
		Figures:    figures.shown,
		Files:      summary.Files,
		Provenance: s.provenance("inspect", number),
	}
	for column, cell := range row.cells {
		if column > 0 && cell != "" {
			report.Facts = append(report.Facts, page.Fact{Name: s.header[column], Value: view.Clip(cell, maxCellLength)})
		}
	}
	if err := target.Write(inspectionPageName, report.Write); err != nil {
		return summary, err
	}
	summary.Files = append(summary.Files, inspectionPageName)
	// Only the files of another row's inspection go: the folder may also hold a sweep.
	return summary, target.Prune(func(name string) bool {
		curve := slices.Contains([]string{".svg", ".pdf", ".csv"}, filepath.Ext(name)) && !strings.Contains(name, "/") && name != resultsName && name != tasksName
		return (curve || name == modelName) && !slices.Contains(figures.written, name) && !slices.Contains(summary.Files, name)
	})
}
