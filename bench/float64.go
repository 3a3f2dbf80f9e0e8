//go:build unix

package main

import (
	"context"
	"fmt"

	"github.com/kernsweep/kernsweep/internal/reference"
)

// float64Tools lists, for each float64 program, the reference cases in its scope.
var float64Tools = []struct {
	name, script, study string
	cases               []string
}{
	{"numpy", "interpolation_numpy.py", "interpolation",
		[]string{"gaussian-grid", "gaussian-extreme", "gaussian-nodes", "gaussian-in-rkhs", "analytic-kernels", "finite-smoothness"}},
	{"HiGHS", "sequence_highs.py", "sequence",
		[]string{"basis-pursuit", "active-rank", "duplicates", "regression-path", "classification-path", "infinite-losses"}},
	{"HiGHS and SciPy on a refined grid", "measure_grid.py", "measure",
		[]string{"ill-conditioned", "outside-hull", "three-spikes", "path-1d", "path-2d"}},
}

// float64Faults counts the values that float64 tools get wrong without a word.
func (b *bench) float64Faults(ctx context.Context) error {
	fmt.Println("| Tool | Cases | Values | Wrong within 5 digits | Wrong in the first digit |\n|---|---|---|---|---|")
	for _, tool := range float64Tools {
		values, wrong := 0, map[int]int{}
		for _, name := range tool.cases {
			stem := "testdata/reference/" + tool.study + "/" + name
			if _, err := python(ctx, tool.script, stem+".yaml", b.path("peer.csv")); err != nil {
				return err
			}
			got, want, err := readPair(b.path("peer.csv"), stem+".csv")
			if err != nil {
				return err
			}
			for i := range got {
				for _, column := range []string{"inv_norm", "cond", "norm", "objective"} {
					if got[i][column] == "" || want[i][column] == "" {
						continue
					}
					values++
					for _, digits := range []int{5, 1} {
						if !reference.Agree(got[i][column], want[i][column], digits) {
							wrong[digits]++
						}
					}
				}
			}
		}
		fmt.Printf("| %s | `%s` | %d | %d | %d |\n", tool.name, tool.study, values, wrong[5], wrong[1])
	}
	return nil
}
