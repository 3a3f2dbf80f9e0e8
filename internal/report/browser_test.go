package report

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/kernsweep/kernsweep/internal/browsertest"
)

func TestPagesInBrowser(t *testing.T) {
	browser := browsertest.Start(t)
	numbers := solved(t, "scale: [2e-400, 1e5000, -1e-400, 1e-5000, 0, 9, -1e400, 10, 1e-400]\nN: [1, 13]", 0)
	write(t, numbers, Options{})
	browser.Open(filepath.Join(numbers.Path(), PageName))
	expectRows := func(want string) {
		t.Helper()
		if got := strings.Join(browser.Texts("#rows td:first-child"), " "); got != want {
			t.Errorf("the table shows rows %s, want %s", got, want)
		}
	}

	sortByError := chromedp.Click(chromedp.CSS("#rows th:nth-child(4) button"))
	browser.Run(sortByError)
	expectRows("13 5 9 7 17 1 11 15 3 2 4 6 8 10 12 14 16 18")
	browser.Run(sortByError)
	expectRows("3 15 11 1 17 7 9 5 13 2 4 6 8 10 12 14 16 18")

	for filter, want := range map[string]string{
		"error > 0 and error<1.5e-400": "17 7",
		"error >= 1e4999":              "3",
		"FAILED scale == 10.0":         "16",
		"status != ok row < 5":         "2 4",
		"no such text":                 "",
	} {
		browser.Run(chromedp.Evaluate[chromedp.Void](`document.getElementById("filter").select()`), chromedp.SendKeys(chromedp.CSS("#filter"), filter))
		expectRows(want)
	}
	browser.Await("#shown", " of 18 rows")
	browser.FitsPhone()

	words := solved(t, hostileSweep(), 0)
	write(t, words, Options{})
	_, err := Inspect(t.Context(), words, "1", "")
	check(t, err)
	for _, page := range []string{PageName, "row-1/" + inspectionPageName} {
		browser.Open(filepath.Join(words.Path(), page))
		if title := browser.Texts("h1"); len(title) != 1 || !strings.HasPrefix(title[0], hostile) {
			t.Errorf("%s is headed %q", page, title)
		}
		browser.FitsPhone()
	}
}
