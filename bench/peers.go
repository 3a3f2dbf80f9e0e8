//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/kernsweep/kernsweep/internal/reference"
)

const peersFolder = "bench/peers/"

// peer is a sweep and the fastest Python program that we know for it.
type peer struct {
	sweep, baseline string
	script          []string
	// columns are compared, to the digits that the baseline is good for.
	columns map[string]int
}

var (
	interpolationColumns = map[string]int{"inv_norm": 7, "power": 7, "lebesgue": 7, "error_l2": 7, "error_sup": 7}

	peerList = []peer{
		{"approximation", "python-flint", []string{"approximation_flint.py", "--tridiagonal"}, map[string]int{"error": 7, "norm": 7}},
		{"interpolation", "python-flint", []string{"interpolation_flint.py"}, interpolationColumns},
		{"interpolation-imq", "python-flint", []string{"interpolation_flint.py"}, interpolationColumns},
		{"sequence-lp", "HiGHS", []string{"sequence_highs.py"}, map[string]int{"objective": 7, "norm": 7}},
		{"basis-pursuit", "HiGHS", []string{"sequence_highs.py"}, map[string]int{"objective": 7, "norm": 7}},
		{"sequence-path", "scikit-learn", []string{"sequence_sklearn.py"}, map[string]int{"objective": 7, "norm": 7}},
		// The grid baseline stops at a gap of 1e-6, and its norm errs by the gap's square root.
		{"measure", "grid and refinement", []string{"measure_grid.py"}, map[string]int{"objective": 5, "norm": 2}},
		{"fit", "numpy", []string{"fit_numpy.py"}, map[string]int{"objective": 5, "norm": 5, "train_rmse": 5, "loo_rmse": 5}},
	}
)

func python(ctx context.Context, script string, args ...string) (usage, error) {
	return measure(ctx, peersFolder+"python", append([]string{peersFolder + script}, args...)...)
}

// peers prints each baseline's CPU time over ours, and fails if answers differ.
func (b *bench) peers(ctx context.Context) error {
	for _, generator := range []string{"make_fit_data.py", "make_sparse_data.py"} {
		if _, err := python(ctx, generator, strconv.FormatUint(b.seed, 10), b.folder); err != nil {
			return err
		}
	}
	fmt.Println("| Sweep | Baseline | Its CPU s | Our CPU s | Ratio | Our MB | Answers that differ |\n|---|---|---|---|---|---|---|")
	var faults []string
	for _, p := range peerList {
		if !b.wants(p.sweep) {
			continue
		}
		differences, err := b.race(ctx, p)
		if err != nil {
			return err
		}
		faults = append(faults, differences...)
	}
	if len(faults) > 0 {
		return fmt.Errorf("answers differ:\n%s", strings.Join(faults, "\n"))
	}
	return nil
}

func (b *bench) race(ctx context.Context, p peer) (faults []string, err error) {
	sweep := b.path(p.sweep + ".yaml")
	text, err := os.ReadFile(peersFolder + p.sweep + ".yaml")
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(sweep, text, 0o600); err != nil {
		return nil, err
	}
	theirs, err := python(ctx, p.script[0], append([]string{sweep, b.path("peer.csv")}, p.script[1:]...)...)
	if err != nil {
		return nil, err
	}
	ours, err := b.runSweep(ctx, sweep)
	if err != nil {
		return nil, err
	}
	got, want, err := readPair(b.path("out/results.csv"), b.path("peer.csv"))
	if err != nil {
		return nil, err
	}
	differing := 0
	for i := range want {
		for column, digits := range p.columns {
			if reference.Agree(got[i][column], want[i][column], digits) {
				continue
			}
			differing++
			difference := fmt.Sprintf("%s row %d: %s is %s, the baseline has %s", p.sweep, i+1, column, got[i][column], want[i][column])
			if column == "objective" && gridMissedAPeak(p, got[i], want[i]) {
				fmt.Fprintln(os.Stderr, difference+", which is not the minimum")
			} else {
				faults = append(faults, difference)
			}
		}
	}
	fmt.Printf("| `%s` | %s | %.1f | %.2f | %.1fx | %.0f | %d of %d |\n", p.sweep, p.baseline, theirs.cpu.Seconds(), ours.cpu.Seconds(),
		theirs.cpu.Seconds()/ours.cpu.Seconds(), ours.peakBytes/1e6, differing, len(want)*len(p.columns))
	return faults, nil
}

// gridMissedAPeak reports whether ours is just below the grid baseline's objective.
// That one checks its dual function on a grid alone, and so may stop short.
func gridMissedAPeak(p peer, ours, theirs reference.Row) bool {
	lower, _ := strconv.ParseFloat(ours["objective"], 64)
	upper, _ := strconv.ParseFloat(theirs["objective"], 64)
	return p.sweep == "measure" && lower < upper && reference.Agree(ours["objective"], theirs["objective"], 3)
}

// readPair reads two tables of the same rows.
func readPair(gotPath, wantPath string) (got, want []reference.Row, err error) {
	if got, err = reference.ReadFile(gotPath); err != nil {
		return nil, nil, err
	}
	if want, err = reference.ReadFile(wantPath); err == nil && len(got) != len(want) {
		err = fmt.Errorf("%s has %d rows and %s has %d", gotPath, len(got), wantPath, len(want))
	}
	return got, want, err
}
