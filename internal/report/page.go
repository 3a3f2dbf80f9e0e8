package report

import (
	"context"
	"fmt"
	"html"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/kernsweep/kernsweep/internal/report/figure"
	"github.com/kernsweep/kernsweep/internal/report/page"
	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/view"
)

// How much of results.csv a page holds.
const (
	maxTableRows  = 2000
	maxTableBytes = 1_500_000
	maxCellLength = 400
	maxSweepText  = 50_000
)

func (w *writer) writePage(ctx context.Context, summary Summary, rows view.Rows, description view.Description) error {
	figures := gallery{dir: w.folder.Dir}
	for _, drawing := range description.Figures {
		numbers := func(file io.Writer) error { return figure.CSV(file, drawing, w.options.Log10) }
		if err := figures.add(ctx, path.Join(figuresName, drawing.Name), drawing, numbers); err != nil {
			return err
		}
	}
	table, err := w.pageTable(rows)
	if err != nil {
		return err
	}
	report := page.Report{
		Title:      view.Clip(w.plan.Name(), maxCellLength),
		Subtitle:   fmt.Sprintf("Study: %s. %s. Results to %d digits.", w.plan.Schema().Name, summary.tally(), w.plan.Digits()),
		Findings:   description.Findings,
		Figures:    figures.shown,
		Table:      table,
		Files:      append(slices.Clone(summary.Files), tasksName),
		Provenance: w.provenance(w.options.command()),
	}
	if pending := summary.Statuses[tasks.Pending]; pending > 0 {
		report.Notices = append(report.Notices, fmt.Sprintf("This report is partial: %s of %s rows are not computed yet, and its findings may change.",
			view.Count(pending), view.Count(w.plan.Rows())))
	}
	if w.options.Where != "" {
		report.Notices = append(report.Notices, fmt.Sprintf("This page covers the %s of %s rows where %s.",
			view.Count(rows.Len()), view.Count(w.plan.Rows()), w.options.Where))
	}
	w.written = slices.Concat(w.written, figures.written, []string{PageName})
	return w.folder.Write(PageName, report.Write)
}

// pageTable returns as many rows as the page has room for, under the columns that tell them apart.
func (s *source) pageTable(rows view.Rows) (*page.Table, error) {
	wanting := rows.Filter(func(row view.Row) bool { return row.Status() != tasks.OK && row.Status() != tasks.Pending })
	best := rows.Filter(view.Row.Best)
	for limit := maxTableRows; ; limit /= 2 {
		var chosen []view.Row
		for _, part := range []view.Rows{rows.Sample(limit), wanting.Sample(limit/10 + 2), best.Sample(limit/10 + 2)} {
			chosen = slices.AppendSeq(chosen, part.All())
		}
		slices.SortFunc(chosen, func(a, b view.Row) int { return a.Number() - b.Number() })
		table, size, err := s.tableOf(slices.Compact(chosen))
		if err != nil {
			return nil, err
		}
		if size > maxTableBytes && limit > 4 {
			continue
		}
		if len(table.Rows) < rows.Len() {
			table.Caption = fmt.Sprintf("These are %s of %s rows, spread over the sweep.", view.Count(len(table.Rows)), view.Count(rows.Len()))
		}
		return table, nil
	}
}

// tableOf also estimates the table's size in the page.
func (s *source) tableOf(rows []view.Row) (table *page.Table, size int, err error) {
	lines := make([]line, len(rows))
	table = &page.Table{Rows: make([]page.Row, len(rows))}
	for i, row := range rows {
		if err := s.read(&lines[i], row.Number()-1); err != nil {
			return nil, 0, err
		}
		table.Rows[i] = page.Row{Best: row.Best(), Unanswered: !row.Status().Answered()}
	}
	for column, name := range s.header {
		some := func(test func(cell string) bool) bool {
			return slices.ContainsFunc(lines, func(line line) bool { return test(line.cells[column]) })
		}
		fixed := 0 < column && column <= len(s.parameters) && s.parameters[column-1].Values == 1 &&
			!some(func(cell string) bool { return cell != lines[0].cells[column] })
		if fixed && len(lines) > 1 || !some(func(cell string) bool { return cell != "" }) {
			continue
		}
		numeric := !some(func(cell string) bool { return cell != "" && !view.Parse(cell).IsNumber })
		table.Columns = append(table.Columns, page.Column{Name: name, Numeric: numeric})
		for i, line := range lines {
			cell := view.Clip(line.cells[column], maxCellLength)
			table.Rows[i].Cells = append(table.Rows[i].Cells, cell)
			size += len(`<td class="text"></td>`) + len(html.EscapeString(cell)) + 4*strings.Count(cell, "+")
		}
	}
	return table, size, nil
}

// provenance ends with the commands that repeat a page: run, and then the given subcommand with its flags.
func (s *source) provenance(subcommand string, arguments string) page.Provenance {
	origin, spec := s.folder.Provenance(), s.plan.Spec()
	provenance := page.Provenance{
		Sweep: view.Clip(spec.Text(), maxSweepText),
		Facts: []page.Fact{
			{Name: "Sweep ID", Value: s.plan.ID()},
			{Name: "Build", Value: origin.Build},
			{Name: "Planned", Value: origin.Created.UTC().Format("2006-01-02 15:04 UTC")},
		},
		Commands: []string{"kernsweep run sweep.yaml --out repeated"},
	}
	if origin.Trace != "" {
		provenance.Facts = append(provenance.Facts, page.Fact{Name: "Trace ID", Value: origin.Trace})
	}
	for _, file := range spec.Files {
		value := fmt.Sprintf("%s, %s, SHA-256 %s", file.Path, humanize.IBytes(uint64(file.Bytes)), file.SHA256)
		provenance.Facts = append(provenance.Facts, page.Fact{Name: "Data", Value: value})
	}
	if arguments != "" {
		provenance.Commands = append(provenance.Commands, "kernsweep "+subcommand+" repeated "+arguments)
	}
	return provenance
}

// command returns the subcommand and the flags that give these options.
func (o Options) command() (subcommand, flags string) {
	var words []string
	for _, flag := range [][2]string{{"--x", o.View.X}, {"--y", strings.Join(o.View.Y, ",")}, {"--by", strings.Join(o.View.By, ",")}, {"--where", o.Where}} {
		if flag[1] != "" {
			words = append(words, flag[0], "'"+strings.ReplaceAll(flag[1], "'", `'\''`)+"'")
		}
	}
	if o.Log10 {
		words = append(words, "--log10")
	}
	return "report", strings.Join(words, " ")
}
