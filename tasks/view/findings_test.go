package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kernsweep/kernsweep/tasks"
)

// rowsOf reads a header "keys | columns" and then a line for each row. A cell
// value:formula has a formula, and a result - is one that timed out.
func rowsOf(uses map[string][]string, header string, lines ...string) Rows {
	keyNames, columnNames, _ := strings.Cut(header, "|")
	keys := strings.Fields(keyNames)
	table := NewTable(keys, uses, strings.Fields(columnNames))
	table.Params = func(int) tasks.Params { return tasks.Params{Layout: new(tasks.Layout)} }
	for i, line := range lines {
		cells, status, note := strings.Fields(line), tasks.OK, ""
		var settings []Setting
		for _, cell := range cells[:len(keys)] {
			value, formula, _ := strings.Cut(cell, ":")
			settings = append(settings, Setting{value, formula})
		}
		if cells[len(keys)] == "-" {
			cells[len(keys)], status, note = "", tasks.Timeout, "too slow"
		}
		table.Append(i+1, settings, cells[len(keys):], status, note)
	}
	return table.Rows()
}

func expect(t *testing.T, finding Finding, want ...string) {
	t.Helper()
	if got := append([]string{finding.Text}, finding.Items...); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestFindingsFollowChoicesNotValues(t *testing.T) {
	rows := rowsOf(map[string][]string{"sigma": {"R"}}, "sigma R | error bound",
		"1 1 4e-400 8e-400", "1 10 3e-400 3e-100", "1 100 - 1",
		"1:1/R 1 5e-400 1e-300", "0.1:1/R 10 2e-400 1e-300", "0.01:1/R 100 2e-400 1e-300")
	expect(t, rows.BestRow("error", nil), "The least error is 2e-400, in row 5 (sigma = 1/R, R = 10) and 1 more.")
	expect(t, rows.Winners("sigma", "R", "error"), "The sigma with the least error is 1 at R = 1; 1/R for R from 10 to 100.")
	expect(t, rows.Rates("R", "error"), "As R grows, error:",
		"sigma = 1: goes from 4e-400 (R = 1) to 3e-400 (R = 10); the rows are too few to show a rate.",
		"sigma = 1/R: goes from 5e-400 (R = 1) to 2e-400 (R = 10), and stays there.")
	expect(t, rows.Slack("bound", "error"),
		"bound is 2.00 times error in row 1 (sigma = 1, R = 1), where it is tightest, and 1.00e300 times in row 2 (sigma = 1, R = 10), where it is loosest.")
	expect(t, rows.Unanswered(), "1 row has no answer, or not to the digits asked for:", "1 timeout, row 3 (sigma = 1, R = 100): too slow.")
	if broken := rows.Slack("error", "bound"); !broken.Caution {
		t.Errorf("a bound below the truth passes: %s", broken.Text)
	}
}

func TestAxisThatAFormulaGives(t *testing.T) {
	rows := rowsOf(map[string][]string{"R": {"k"}}, "kernel k R | error", "imq 1 10:10^k 3", "imq 2 100:10^k 2", "imq 3 1000:10^k 1")
	figures := rows.Curves(Chart{X: rows.Axis("R", "N"), Y: []string{"error"}})
	if len(figures) != 1 || len(figures[0].Series) != 1 || figures[0].X != (Axis{Label: "R", Scale: Log}) || figures[0].Caption != "Held fixed: kernel = imq." {
		t.Errorf("got %+v", figures)
	}
}

func TestCrowdedChartKeepsTheBestAndSaysWhatItLeftOut(t *testing.T) {
	var lines []string
	for i := range 30 * 6 * 2 {
		lines = append(lines, fmt.Sprintf("f%d %d %d %d", i/60, i/2%30, i%2, i))
	}
	rows := rowsOf(nil, "target sigma N | error", lines...)
	rows.table.Best = []int{62}
	figures := rows.Curves(Chart{Name: "error", X: "N", Y: []string{"error"}, By: []string{"sigma"}})
	if len(figures) != maxPanels {
		t.Fatalf("%d figures", len(figures))
	}
	second := figures[1]
	if want := "Held fixed: target = f1. Of 30 values of sigma, 7 are drawn. Of 6 choices of target, 4 have a figure."; second.Caption != want || second.Name != "error-2" {
		t.Errorf("%s has the caption %q", second.Name, second.Caption)
	}
	for _, series := range second.Series {
		for _, point := range series.Points {
			if point.Y.Text != strconv.Itoa(point.Row-1) || series.Colour.Label != fmt.Sprintf("sigma = %d", (point.Row-1)/2%30) {
				t.Errorf("%s has %+v", series.Colour.Label, point)
			}
		}
	}
	if !second.Series[0].Points[0].Best {
		t.Error("the best row is not drawn")
	}
}
