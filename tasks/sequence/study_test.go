package sequence_test

import (
	"testing"

	"github.com/kernsweep/kernsweep/internal/sweep/sweeptest"
	"github.com/kernsweep/kernsweep/tasks/sequence"
)

type row = sweeptest.Row

func TestKnownAnswers(t *testing.T) {
	files := sweeptest.Files{"near.csv": "1,1\n1,1.0000000001\n", "equal.csv": "1,1\n1,1\n"}
	for keys, want := range map[string]row{
		"functionals: near.csv, values: [1, 1.00000001]":  {"norm": "199", "terms": "2"},
		"functionals: equal.csv, values: [1, 1.00000001]": {"status": "infeasible", "note": "rank 1"},
		// One functional puts all weight on its largest term, however late that comes.
		"functionals: [j/1e6*exp(1 - j/1e6)], values: [3]": {"norm": "3", "terms": "1"},
		// The weight shrinks by lambda: (1/2)² / 2 + 2.5/2.
		"functionals: [1/j], values: [3], lambda: 0.5": {"norm": "2.5", "objective": "1.375"},
		"functionals: [1/j], values: [3], R: 1":        {"norm": "1", "objective": "2"},
		"functionals: [1/j], values: [3], lambda: 4":   {"norm": "0", "terms": "0", "rank": ""},
		// In l2 the norm is 1/|v|, which is √6/π.
		"functionals: [1/j], values: [1], p: 2":       {"norm": "0.77969680", "terms": ""},
		"functionals: [1/sqrt(j)], values: [1], p: 2": {"status": "singular", "note": "outside"},
		"functionals: [1 - 1/j], values: [1]":         {"status": "singular", "note": "outside"},
	} {
		t.Run(keys, func(t *testing.T) {
			sweeptest.Solve(t, sequence.Study{}, "{study: sequence, "+keys+"}", files)[0].Expect(t, want, 8)
		})
	}
}
