package reference_test

import (
	"testing"

	"github.com/kernsweep/kernsweep/internal/reference"
)

func TestFaults(t *testing.T) {
	want := []reference.Row{{"R": "1e3", "terms": "4", "error": "1.23456789012e-400", "norm": ""}}
	for _, c := range []struct {
		column, cell string
		faults       int
	}{
		{"error", "1.2345679e-400", 0},
		{"error", "1.2345678e-400", 0},
		{"error", "1.2345677e-400", 1},
		{"error", "0", 1},
		{"error", "", 1},
		{"terms", "5", 1},
		{"R", "100", 1},
		{"status", "imprecise", 1},
	} {
		got := reference.Row{"R": "1000", "terms": "4", "error": "1.2345679e-400", "status": "ok", "digits": "8"}
		got[c.column] = c.cell
		if faults := reference.Faults([]reference.Row{got}, want); len(faults) != c.faults {
			t.Errorf("%s = %q: faults %q, want %d", c.column, c.cell, faults, c.faults)
		}
	}
}
