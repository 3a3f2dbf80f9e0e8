package sweep_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/internal/sweep"
	"github.com/kernsweep/kernsweep/numerics/cpu"
)

func TestValues(t *testing.T) {
	for _, c := range []struct{ lines, column, want string }{
		{"R: 0.1..0.7 by 0.1", "R", "0.1 | 0.2 | 0.3 | 0.4 | 0.5 | 0.6 | 0.7"},
		{"R: -0.2..0.25 by 0.1", "R", "-0.2 | -0.1 | 0 | 0.1 | 0.2"},
		{"R: 0..1 by 1/3", "R", "0 | 0.333333333333 | 0.666666666667 | 1"},
		{"R: 3..1 by -1", "R", "3 | 2 | 1"},
		{"R: 1e-400..1e-398 times 10", "R", "1e-400 | 1e-399 | 1e-398"},
		{"R: linspace(1, 1e-400, 3)", "R", "1 | 0.5 | 1e-400"},
		{"R: geomspace(10, 1e100, 4)", "R", "10 | 1e34 | 1e67 | 1e100"},
		{"R: [1e-3, 0.001, 1/1000]", "R_rule", "0.001 | 1/1000"},
		{"R: 0.12345678901234567890123", "R", "0.12345678901234567890123"},
		{"N: 010", "N", "10"},
		{"n: [4..16 times 2, 8, Inf]", "N", "4 | 8 | 16 | inf"},
		{"N: geomspace(1, 4, 7)", "N", "1 | 2 | 3 | 4"},
		{"target: [min(x, 0.5), x, max(x,-1)]", "target", "min(x, 0.5) | x | max(x,-1)"},
		{"let: {s: linspace(1, 2, 2), u: min(s, 1.5)}", "u", "1 | 1.5"},
		{"N: 0.5/sqrt(R)\nR: [0, 0.25]\nwhere: R > 0", "N", "1"},
		{"kernel: [Gaussian, series]\nN: 0..2\nwhere: kernel == series and N > 0 or N == 2", "N", "2 | 1 | 2"},
		{"let: {L: [1, 2]}\nvalues: [0, 0, L/4]", "values", "[0, 0, 0.25] | [0, 0, 0.5]"},
		{"R: &widths [1, 2]\nN: [*widths, 3]", "N", "1 | 2 | 3 | 1 | 2 | 3"},
		{"N: 1", "kernel", "gaussian"},
		{"N: 1", "degree", ""},
	} {
		if got := cells(mustParse(t, "sigma: 1\n"+c.lines), c.column); got != c.want {
			t.Errorf("%s: %s is %q, want %q", c.lines, c.column, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	laughs := "let:\n  a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n"
	for i := range 12 {
		laughs += fmt.Sprintf("  a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 8))
	}
	for lines, want := range map[string]string{
		"sigam: 1":                             `s.yaml:2: unknown key "sigam"; did you mean "sigma"?`,
		"sigma: 1\nSigma: 2":                   "s.yaml:3: Sigma is repeated from s.yaml:2",
		"N: 4":                                 "s.yaml: the key sigma is missing",
		"sigma:\n  - 1\n  - 2 +":               "s.yaml:4: sigma: 2 +",
		"sigma: [1, -1]":                       "s.yaml:2: sigma is -1, but it must be above 0",
		"sigma: .nan":                          "not a number",
		"sigma: inf":                           "must be finite",
		"sigma: 0,5":                           "write decimals with a point",
		"sigma: 9^9^9^9":                       "s.yaml:2: sigma",
		"sigma: 1e100001":                      "exponent",
		"sigma: 1..2 by 0":                     "must not be 0",
		"sigma: 2..1":                          "steps away from its end",
		"sigma: geomspace(0, 1, 3)":            "not be 0",
		"sigma: 1..N\nN: 3":                    "fixed numbers",
		"sigma: R\nR: 2*sigma":                 "sigma needs R needs sigma",
		"sigma: 1/log(R)\nR: [2, 1]":           "(at R = 1)",
		"sigma: 1\nN: 2.5":                     "whole number",
		"sigma: 1\nN: 1..1e12":                 "limit of 10 million rows",
		"sigma: 1..1e4\nN: 1..1e4":             "limit is 10 million rows",
		"sigma: 1\ntarget: x^s":                "s is not a number of this sweep",
		"sigma: 1\nlet: {x: 1}":                "the name x is taken",
		"sigma: 1\nwhere: kernel != gausian":   `did you mean "gaussian"?`,
		"sigma: 1\nwhere: sigma > 1":           "keeps none",
		"sigma: 1\ndigits: 1000":               "s.yaml:3: digits is 1000, but the limit here is 10",
		"sigma: 1\ndigits: [4, 5]":             "never swept",
		"sigma: 1\ntimeout: 5":                 "with its unit",
		"sigma: 1\nvalues: [[1, 2], [3, 4]]":   "one flat list",
		"sigma: 1\nvalues: absent.csv":         "relative to the sweep file",
		"sigma: [1\nN: 2":                      "not valid YAML",
		"sigma: 1\n---\nN: 2":                  "a second sweep",
		"sigma: &loop [*loop]":                 "past the limit",
		"kernel: series\nN: 1..6000\nR: 1..99": "s.yaml:3: too many nodes for a series (at N = 6000, R = 1)",
		laughs:                                 "past the limit of 1 MiB",
		"sigma: " + strings.Repeat("(", 4000) + "1" + strings.Repeat(")", 4000): "200",
	} {
		if _, err := parse(t.Context(), lines); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %.200v, want %q", lines, err, want)
		}
	}
}

func TestSettings(t *testing.T) {
	plan := mustParse(t, "sigma: 1\nlet: {s: 1}\ntarget: x^s", "sigma=[0.5, min(2, 3)]", "s=7", "timeout=90s", "let.u=s+1")
	if got := cells(plan, "sigma") + "; " + cells(plan, "u"); got != "0.5 | 2; 8 | 8" || plan.Timeout() != 90*time.Second {
		t.Errorf("got %q, timeout %v", got, plan.Timeout())
	}
	if target := plan.Row(0).Expr("target"); !slices.Equal(target.Variables(), []string{"x"}) {
		t.Errorf("the target %v still has a parameter", target)
	}
	again, err := sweep.Parse(t.Context(), "other.yaml", []byte(plan.Spec().Text()), nil, studies)
	if err != nil || again.ID() != plan.ID() {
		t.Errorf("the resolved text is another sweep: %v\n%s", err, plan.Spec().Text())
	}
}

func TestRowsThatShareAFactorisationAreOneTask(t *testing.T) {
	for lines, want := range map[string]int{
		"R: 1..50\nsigma: [1, 2]\nN: [4, 8]\ntarget: [x, x^s]\nlet: {s: 1..3}": 4,
		"R: [10, 100, 1000]\nsigma: [1, 0.2, 1/log10(R)]":                      4,
		"sigma: 1\nlet: {q: [2, 3]}\ncoefficients: q^-k":                       2,
		"sigma: 1\nR: 1..5000":                                                 2,
	} {
		if got := mustParse(t, lines).Tasks(); got != want {
			t.Errorf("%s: %d tasks, want %d", lines, got, want)
		}
	}
}

func TestTasksPartitionTheRows(t *testing.T) {
	// A row costs the study one second, and the portable path takes four times as long.
	defer cpu.Use(cpu.Use(cpu.Portable))
	rapid.Check(t, func(t *rapid.T) {
		var lines string
		for _, key := range rapid.Permutation([]string{"sigma", "N", "R", "degree"}).Draw(t, "keys") {
			lines += fmt.Sprintf("%s: 1..%d\n", key, rapid.IntRange(1, 5).Draw(t, key))
		}
		product, err := parse(t.Context(), lines)
		if err != nil {
			t.Fatal(err)
		}
		listed, err := parse(t.Context(), lines+"where: N > 0")
		if err != nil {
			t.Fatal(err)
		}
		rows := 0
		for task := range product.Tasks() {
			if !slices.Equal(product.Task(task), listed.Task(task)) {
				t.Fatalf("task %d is %v, but %v when listed", task, product.Task(task), listed.Task(task))
			}
			for position, row := range product.Task(task) {
				rows++
				for _, plan := range []*sweep.Plan{product, listed} {
					if gotTask, gotPosition := plan.Locate(row); gotTask != task || gotPosition != position {
						t.Fatalf("row %d is located at %d, %d, not %d, %d", row, gotTask, gotPosition, task, position)
					}
				}
			}
		}
		if rows != product.Rows() || int(product.Estimate().Seconds) != 4*rows {
			t.Fatalf("%d rows in tasks, %d in the plan, estimate %v", rows, product.Rows(), product.Estimate())
		}
	})
}

func TestIdentityFollowsContent(t *testing.T) {
	folder := t.TempDir()
	load := func(lines, data string) *sweep.Plan {
		if err := os.WriteFile(filepath.Join(folder, "v.csv"), []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
		plan, err := sweep.Parse(t.Context(), filepath.Join(folder, "s.yaml"), []byte("study: grammar\nvalues: v.csv\n"+lines), nil, studies)
		if err != nil {
			t.Fatal(err)
		}
		return plan
	}
	plan := load("sigma: [0.5, 1]", "1")
	if load("Sigma:  [0.50, 1e0] # again", "1").ID() != plan.ID() || load("sigma: [0.5, 1]", "2").ID() == plan.ID() {
		t.Error("the ID must follow the data, and not the spelling")
	}
	if load("kernel: gaussian\nsigma: [1, 2]", "1").RowKey(0) != plan.RowKey(1) {
		t.Error("a row lost its key in a wider sweep")
	}
	for _, other := range []*sweep.Plan{load("sigma: 0.5", "2"), load("sigma: 0.5\ndigits: 9", "1")} {
		if other.RowKey(0) == plan.RowKey(0) {
			t.Errorf("a changed row kept its key: %s", other.Spec().Text())
		}
	}

	var stored sweep.Spec
	encoded, err := json.Marshal(plan.Spec())
	if err != nil || json.Unmarshal(encoded, &stored) != nil {
		t.Fatal(err)
	}
	restored, err := sweep.Restore(t.Context(), stored, func(string) ([]byte, error) { return []byte("1"), nil }, studies)
	if err != nil || restored.ID() != plan.ID() || restored.RowKey(1) != plan.RowKey(1) {
		t.Errorf("the restored plan differs: %v", err)
	}
	stored.Version++
	if _, err := sweep.Restore(t.Context(), stored, nil, studies); err == nil {
		t.Error("a newer format was read")
	}
}

func TestFolderName(t *testing.T) {
	for name, want := range map[string]string{"../../etc": "etc", "Größe 2/3": "Größe-2-3", "..": "grammar", "<a>=b": "a-b"} {
		if got := mustParse(t, fmt.Sprintf("sigma: 1\nname: %q", name)).FolderName(); got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}

// fuzzPlan checks that whatever is accepted can be printed and read back.
func fuzzPlan(t *testing.T, lines string) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	plan, err := parse(ctx, lines)
	if err != nil {
		return
	}
	if got := plan.AppendCells(nil, plan.Rows()-1); len(got) != len(plan.Columns()) {
		t.Fatalf("%d cells under %d columns", len(got), len(plan.Columns()))
	}
	again, err := sweep.Parse(t.Context(), "s.yaml", []byte(plan.Spec().Text()), nil, studies)
	if err != nil || again.Rows() != plan.Rows() {
		t.Fatalf("%q does not read back: %v", plan.Spec().Text(), err)
	}
}

func FuzzSweepFile(f *testing.F) {
	f.Add("sigma: [1, 2/R]\nR: &r [1..3]\nlet: {s: linspace(1, 2, 2), u: *r}\ntarget: [min(x, s)]\nwhere: R > 1 or kernel == series")
	f.Add("kernel: series\nvalues: [1, 2..3]\nname: a\ndigits: 3\ntimeout: 1s")
	f.Fuzz(fuzzPlan)
}

func FuzzRange(f *testing.F) {
	for _, seed := range []string{"1..9 by 2", "1e-9..1 times 10", "linspace(-1, pi, 5)", "geomspace(1, 1e100, 3)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { fuzzPlan(t, fmt.Sprintf("sigma: 1\nR: %q", text)) })
}

func BenchmarkPlan(b *testing.B) {
	for name, lines := range map[string]string{
		"product of a million":  "sigma: 1..1000\nR: geomspace(1, 10, 1000)",
		"range of a million":    "sigma: 1\nR: geomspace(1, 10, 1e6)",
		"even range of 1e6":     "sigma: 1\nR: 1..1e6",
		"formulas of a million": "N: 1..1000\nR: 2..1001\nsigma: 1/sqrt(N)\nwhere: R > 1",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustParse(b, lines).Estimate()
			}
		})
	}
}
