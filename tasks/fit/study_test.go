package fit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kernsweep/kernsweep/internal/sweep/sweeptest"
	"github.com/kernsweep/kernsweep/tasks/fit"
)

type row = sweeptest.Row

func solve(t sweeptest.T, files sweeptest.Files, format string, args ...any) []row {
	t.Helper()
	return sweeptest.Solve(t, fit.Study{}, "{study: fit, "+fmt.Sprintf(format, args...)+"}", files)
}

func TestKnownAnswers(t *testing.T) {
	files := sweeptest.Files{
		"conflict.csv": "x,y\n0,0\n0.5,1\n0.50,3\n1,0\n",
		"repeat.csv":   "x,y\n0,0\n0.5,1\n0.50,1\n1,0\n",
		"clock.csv":    "t,y\n1700000000,0\n1700000000.25,1\n1700000000.5,0\n1700000000.75,-1\n1700000001,0\n",
	}
	const sine = "sigma: 1, nodes: closed, target: sin(3*x), "
	for keys, want := range map[string]row{
		"data: conflict.csv, response: y, sigma: 0.5, lambda: 0.1": {"objective": "1.2475"},
		"data: conflict.csv, response: y, sigma: 0.5":              {"status": "infeasible", "note": "lines 3 and 4"},
		"data: repeat.csv, response: y, sigma: 0.5":                {"train_rmse": "0"},
		"data: clock.csv, response: y, sigma: 0.5, lambda: 0.001":  {"objective": "5.8255e-3", "loo_rmse": "0.47388"},
		sine + "N: 12, folds: 12, lambda: 1e-6":                    {"loo_rmse": "4.6082e-4", "cv_rmse": "4.6082e-4"},
		sine + "N: 12, folds: 12, lambda: 1e-18":                   {"loo_rmse": "1.4801e-7", "cv_rmse": "1.4801e-7"},
		sine + "N: 12, folds: 12, lambda: 0":                       {"loo_rmse": "9.1417e-8", "cv_rmse": "9.1417e-8"},
		sine + "N: 6, space: measure, centers: data, lambda: 1e-6": {"objective": "2.1659e-5", "norm": "18.083", "terms": "4"},
	} {
		t.Run(keys, func(t *testing.T) { solve(t, files, "%s", keys)[0].Expect(t, want, 5) })
	}
}

func TestASpreadsheetsExportGivesTheSameRow(t *testing.T) {
	const keys = "data: data.csv, response: y, sigma: 2, lambda: 0.01"
	clean := solve(t, sweeptest.Files{"data.csv": "x,y\n0.5,1.25\n1.5,-2\n4,0.75\n"}, keys)[0]
	for _, text := range []string{
		"\ufeffRuns of May\r\n\r\nX;Y\r\n0,5;1,25\r\n;\r\n1,5;-2\r\n4;0,75\r\n",
		"run\tx\ty\n1\t.5\t1.25E0\n2\t+1.50\t-2.\n3\t4\t7.5e-1",
	} {
		solve(t, sweeptest.Files{"data.csv": text}, keys)[0].Expect(t, clean.Only("objective", "loo_rmse"), 5)
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	files := sweeptest.Files{"gap.csv": "x,y\n0,1\n0.5,\n1,2\n", "three.csv": "x,y\n0,a\n0.5,b\n1,c\n"}
	for keys, cause := range map[string]string{
		"data: gap.csv, response: y":                           "gap.csv:3",
		"data: three.csv, response: z":                         "z",
		"data: three.csv, response: y, loss: hinge, lambda: 1": "positive",
		"target: x, N: 4, folds: 5":                            "only 4 points",
	} {
		_, err := sweeptest.Load(t, fit.Study{}, "{study: fit, sigma: 1, "+keys+"}", files)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want a refusal with %q", keys, err, cause)
		}
	}
}
