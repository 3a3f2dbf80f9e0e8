// Package report writes what users read of a sweep: results.csv, tasks.csv, the
// best rows' models, the figures and report.html. Studies say what is worth
// showing, through package view; this package and its sub-packages alone draw.
package report

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/kernsweep/kernsweep/internal/folder"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/view"
)

// Names in an output folder.
const (
	PageName    = "report.html"
	resultsName = "results.csv"
	tasksName   = "tasks.csv"
	modelName   = "model.json"
	figuresName = "figures"
)

// Options say how much to write, and which view of the rows to take.
type Options struct {
	// NoPage leaves out report.html and the figures.
	NoPage bool
	// Log10 adds the logarithms of the numbers to results.csv and the figures' CSV files.
	Log10 bool
	// Where is a condition on a row's cells. The page shows only rows that meet it.
	Where string
	// View, if any of it is set, comes before the study's own figures.
	View view.Choice
}

// InputError is a request that does not suit the sweep.
type InputError struct{ error }

func (e InputError) Unwrap() error { return e.error }

func refuse(format string, args ...any) error { return InputError{fmt.Errorf(format, args...)} }

// writer writes the files of one report.
type writer struct {
	*source
	options Options
	// written lists the figures and models, so that those of earlier reports can go.
	written []string
}

// Write brings the files of an output folder up to date with its rows.
func Write(ctx context.Context, output *folder.Folder, options Options) (Summary, error) {
	w := &writer{source: newSource(output), options: options}
	selection, err := w.newSelection(options)
	if err != nil {
		return Summary{}, err
	}
	summary := Summary{Name: w.plan.Name(), Folder: output.Path(), Statuses: map[tasks.Status]int{}}
	_, competes := w.plan.Study().(tasks.Chooser)
	described := !options.NoPage || competes || w.plan.Rows() == 1
	table := w.newTable()
	err = w.writeResults(ctx, func(line *line) error {
		summary.Statuses[line.result.Status]++
		keep, err := selection.keeps(line)
		if keep && (described || line.result.Status != tasks.OK) {
			w.addRow(table, line)
		}
		return err
	})
	if err != nil {
		return summary, err
	}
	if err := w.writeTasks(); err != nil {
		return summary, err
	}
	rows := table.Rows()
	if options.Where != "" && rows.Len() == 0 {
		return summary, refuse("--where keeps none of the %s rows; loosen it", view.Count(w.plan.Rows()))
	}
	models, err := w.writeModels(ctx, table)
	if err != nil {
		return summary, err
	}

	var description view.Description
	if described {
		description = w.describe(ctx, rows, models)
	}
	description.Say(rows.Unanswered())
	summary.Findings = description.Findings
	summary.Files = append([]string{resultsName}, models.files...)
	if !options.NoPage {
		if err := w.writePage(ctx, summary, rows, description); err != nil {
			return summary, err
		}
		summary.Files = append(summary.Files, PageName)
	}
	return summary, errors.Join(models.failure, output.Prune(w.stale))
}

// stale picks the files of earlier reports, which would now mislead.
func (w *writer) stale(name string) bool {
	isModel := strings.HasPrefix(name, "model") && path.Ext(name) == ".json"
	return (path.Dir(name) == figuresName || isModel || name == PageName) && !slices.Contains(w.written, name)
}

func (w *writer) describe(ctx context.Context, rows view.Rows, models models) view.Description {
	var description view.Description
	if choice := w.options.View; choice.X != "" || len(choice.Y)+len(choice.By) > 0 {
		if description = rows.Chosen(choice); len(description.Figures) == 0 {
			description.Say(view.Finding{Topic: "View", Text: "The rows have nothing to draw for the view that was asked for.", Caution: true})
		}
	}
	var own view.Description
	if describer, ok := w.plan.Study().(view.Describer); ok {
		own = describer.Describe(ctx, rows)
	} else {
		own = rows.EachColumn()
	}
	description.Say(rows.Single())
	description.Say(own.Findings...)
	description.Show(models.figures...)
	description.Show(own.Figures...)
	description.Say(models.findings...)
	return description
}
