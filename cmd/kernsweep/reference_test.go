package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kernsweep/kernsweep/internal/reference"
)

// TestReferenceCases runs each sweep in testdata/reference, whose right answers
// were found in high precision without kernsweep.
func TestReferenceCases(t *testing.T) {
	cases, err := filepath.Glob("../../testdata/reference/*/*.yaml")
	if err != nil || len(cases) == 0 {
		t.Fatalf("no reference cases: %v", err)
	}
	for _, path := range cases {
		stem := strings.TrimSuffix(path, ".yaml")
		t.Run(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(stem), func(t *testing.T) {
			t.Parallel()
			out := t.TempDir()
			if output, err := exec.CommandContext(t.Context(), "kernsweep", "run", path, "--out", out, "--no-report").CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
			got, err := reference.ReadFile(filepath.Join(out, "results.csv"))
			if err != nil {
				t.Fatal(err)
			}
			want, err := reference.ReadFile(stem + ".csv")
			if err != nil {
				t.Fatal(err)
			}
			for _, fault := range reference.Faults(got, want) {
				t.Error(fault)
			}
		})
	}
}
