package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize/english"

	"github.com/kernsweep/kernsweep/tasks"
	"github.com/kernsweep/kernsweep/tasks/view"
)

// How much of the findings a terminal gets, besides those that urge caution.
const (
	maxSummaryFindings = 3
	maxSummaryItems    = 4
)

// Summary is a report in brief.
type Summary struct {
	Name     string
	Statuses map[tasks.Status]int
	Findings []view.Finding
	// Files name what a user would open next, within Folder.
	Folder string
	Files  []string
}

// Count returns the number of rows, and of those that still need attention.
func (s Summary) Count() (rows, unanswered int) {
	for status, count := range s.Statuses {
		if rows += count; !status.Answered() {
			unanswered += count
		}
	}
	return rows, unanswered
}

func (s Summary) tally() string {
	rows, _ := s.Count()
	var parts []string
	for _, status := range []tasks.Status{tasks.OK, tasks.Imprecise, tasks.Singular, tasks.Infeasible, tasks.Timeout, tasks.Failed, tasks.Pending} {
		switch count := s.Statuses[status]; {
		case count == 1 && rows == 1:
			parts = append(parts, string(status))
		case count == rows:
			parts = append(parts, "all "+string(status))
		case count > 0:
			parts = append(parts, view.Count(count)+" "+string(status))
		}
	}
	return view.Count(rows) + english.PluralWord(rows, " row, ", " rows, ") + view.List(parts)
}

// Print writes the summary for a terminal. Its last lines are the files' paths.
func (s Summary) Print(w io.Writer) error {
	lines := []string{s.Name + ": " + s.tally() + "."}
	for i, finding := range s.Findings {
		if i >= maxSummaryFindings && !finding.Caution {
			continue
		}
		lines = append(lines, finding.Text)
		for j, item := range finding.Items {
			if j == maxSummaryItems && len(finding.Items) > j+1 && !finding.Caution {
				lines = append(lines, "  …")
				break
			}
			lines = append(lines, "  "+item)
		}
	}
	for _, name := range s.Files {
		lines = append(lines, "Wrote "+filepath.Join(s.Folder, name))
	}
	for _, line := range lines {
		// A user's text must not steer the terminal.
		if _, err := fmt.Fprintln(w, strings.Map(printable, line)); err != nil {
			return err
		}
	}
	return nil
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
