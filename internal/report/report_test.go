package report

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kernsweep/kernsweep/tasks/view"
)

func TestResults(t *testing.T) {
	output := solved(t, "label: '-a'\nscale: [-1.5, 1e-400*N]\nN: [10, 13]", 1)
	summary := write(t, output, Options{NoPage: true})
	want := `row,label,scale,scale_rule,N,error,status,digits,note
1,'-a,-1.5,-1.5,10,-1.5000000e-2,ok,8,'-a
2,'-a,-1.5,-1.5,13,,failed,,unlucky -a
3,'-a,1e-399,1e-400*N,10,1.0000000e-401,ok,8,'-a
4,'-a,1.3e-399,1e-400*N,13,,pending,,
`
	if got := read(t, output, resultsName); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if rows, unanswered := summary.Count(); rows != 4 || unanswered != 2 {
		t.Errorf("%d of %d rows are unanswered", unanswered, rows)
	}
	if got := read(t, output, tasksName); !strings.Contains(got, "\n1,1,2,'=worker,") {
		t.Errorf("tasks.csv is\n%s", got)
	}

	write(t, output, Options{Log10: true})
	if got := read(t, output, resultsName); !strings.Contains(got, "note,log10_scale,log10_error\n") || !strings.Contains(got, ",-399.000000000,-401.000000000\n") {
		t.Errorf("with logarithms, results.csv is\n%s", got)
	}
}

func TestPageStatesWhatTheRowsShow(t *testing.T) {
	output := solved(t, "scale: [1e-5000, 1e5000, 0]\nN: 4..20", 2)
	write(t, output, Options{})
	page := read(t, output, PageName)
	for _, want := range []string{
		"This report is partial: 2 of 51 rows",
		"scale = 1e-5000: falls algebraically, like N^-2.00, for N from 4 to 20",
		"scale = 0: stays at 0",
		"3 failed, the first being row 10 (scale = 1e-5000, N = 13): unlucky",
		">no answer</text>", ">−4000</text>", ">4000</text>",
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if numbers := read(t, output, "figures/error.csv"); !strings.Contains(numbers, "\nscale = 1e5000,10,1.0000000e4998,24,ok\n") {
		t.Errorf("the figure's numbers are\n%s", numbers)
	}
}

func TestViewsComeAndGo(t *testing.T) {
	output := solved(t, "scale: [1, 2, 4]\nN: 10..14", 0)
	write(t, output, Options{Where: "error < 0.02 and N != 14", View: view.Choice{X: "scale", By: []string{"N"}}})
	var rows []string
	for _, line := range readCSV(t, filepath.Join(output.Path(), "figures", "view.csv"))[1:] {
		rows = append(rows, line[3])
	}
	if want := []string{"1", "2", "7", "3", "8"}; !slices.Equal(rows, want) {
		t.Errorf("the view has rows %v, want %v", rows, want)
	}
	if lines := readCSV(t, filepath.Join(output.Path(), resultsName)); len(lines) != 16 {
		t.Errorf("results.csv has %d lines", len(lines))
	}

	write(t, output, Options{NoPage: true})
	for _, stale := range []string{"figures/view.svg", PageName} {
		if _, err := os.Stat(filepath.Join(output.Path(), stale)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s outlived its report", stale)
		}
	}
}

func TestUnsuitedViewsAreRefused(t *testing.T) {
	output := solved(t, "N: 1..3", 0)
	for want, options := range map[string]Options{
		`--x: this sweep has no column "scael"; did you mean`: {View: view.Choice{X: "scael"}},
		`--by: this sweep has no key "error"`:                 {View: view.Choice{By: []string{"error"}}},
		"--where keeps none of the 3 rows":                    {Where: "N > 3"},
		"--where: ":                                           {Where: "M > 3"},
		"--where, in row 1":                                   {Where: "status > 3"},
	} {
		_, err := Write(t.Context(), output, options)
		if _, refused := errors.AsType[InputError](err); !refused || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

const hostile = `=1+"</script><script>alert('x')</script>../../<img src=x onerror=alert(1)>` + "\x0e\x1bσ漢😀"

func hostileSweep() string {
	return fmt.Sprintf("name: %q\nlabel: [%[1]q, plain]\nN: 11..14", hostile)
}

func TestUsersTextStaysText(t *testing.T) {
	output := solved(t, hostileSweep(), 0)
	var terminal strings.Builder
	check(t, write(t, output, Options{}).Print(&terminal))
	if strings.Contains(terminal.String(), "\x1b") {
		t.Error("a control character reached the terminal")
	}
	_, err := Inspect(t.Context(), output, "1", "")
	check(t, err)

	plainName := regexp.MustCompile(`^[a-z0-9.-]+$`)
	check(t, filepath.WalkDir(output.Path(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !plainName.MatchString(entry.Name()) {
			t.Errorf("a file is named %q", entry.Name())
		}
		content, err := os.ReadFile(path)
		switch filepath.Ext(path) {
		case ".csv":
			for _, cell := range slices.Concat(readCSV(t, path)...) {
				if strings.HasPrefix(cell, "=") {
					t.Errorf("%s has the formula %q", path, cell)
				}
			}
		case ".html":
			if strings.Count(string(content), "<script") != 1 || strings.Contains(string(content), "<img") {
				t.Errorf("%s has the user's markup", path)
			}
		case ".svg":
			checkSVG(t, string(content))
		}
		return err
	}))
}

func checkSVG(t *testing.T, svg string) {
	t.Helper()
	decoder := xml.NewDecoder(strings.NewReader(svg))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		check(t, err)
		if element, ok := token.(xml.StartElement); ok && !slices.Contains([]string{"svg", "g", "path", "text"}, element.Name.Local) {
			t.Errorf("a figure has the element %s", element.Name.Local)
		}
	}
	if !strings.Contains(svg, "&lt;/script&gt;") {
		t.Error("a figure lacks the user's label")
	}
}

func TestInspect(t *testing.T) {
	output := solved(t, "label: y\nN: 1..3", 0)
	summary, err := Inspect(t.Context(), output, "2", "")
	check(t, err)
	if want := []string{modelName, "curve.csv", inspectionPageName}; !slices.Equal(summary.Files, want) {
		t.Errorf("wrote %v, want %v", summary.Files, want)
	}
	if curves := read(t, output, "row-2/curve.csv"); !strings.Contains(curves, "\ny,1,-5.01237e-3011\n") {
		t.Errorf("the curves are\n%s", curves)
	}
	for _, row := range []string{"0", "4", "first", "best"} {
		if _, err := Inspect(t.Context(), output, row, ""); !errors.As(err, new(InputError)) {
			t.Errorf("row %s: got %v", row, err)
		}
	}
}

func TestLargeSweepHasSmallPage(t *testing.T) {
	output := solved(t, fmt.Sprintf("label: %q\nscale: [1, 2]\nN: 1..20000", strings.Repeat("<", 500)), 0)
	write(t, output, Options{})
	page := read(t, output, PageName)
	if len(page) > 5e6 || !strings.Contains(page, "of 40,000 rows, spread over the sweep") || !strings.Contains(page, "<td>20013</td>") {
		t.Errorf("the page has %d bytes, and must name its sample and keep the failed rows", len(page))
	}
}

func BenchmarkWrite(b *testing.B) {
	for _, side := range []int{1, 32, 1000} {
		b.Run(fmt.Sprintf("rows=%d", side*side), func(b *testing.B) {
			output := solved(b, fmt.Sprintf("scale: 1..%d\nN: 1..%[1]d", side), 0)
			for b.Loop() {
				write(b, output, Options{})
			}
		})
	}
}
