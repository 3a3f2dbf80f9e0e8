// Package cputest runs a test or a benchmark on every instruction set of the processor.
package cputest

import "github.com/kernsweep/kernsweep/numerics/cpu"

// Each runs body under each set, as a subtest or sub-benchmark named after it.
// The caller must not run in parallel with other tests.
func Each[T interface{ Run(string, func(T)) bool }](t T, body func(T)) {
	defer cpu.Use(cpu.Active())
	for set := range cpu.Widest() + 1 {
		cpu.Use(set)
		t.Run(set.String(), body)
	}
}
