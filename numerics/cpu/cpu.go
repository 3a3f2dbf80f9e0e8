// Package cpu chooses the instruction set of every assembly kernel in the
// module: the widest that the processor runs, unless the environment variable
// KERNSWEEP_CPU (portable, avx2 or avx512) sets a lower one.
package cpu

import (
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/cpu"
)

// A Set is an instruction set. Each includes those before it.
type Set int

// The instruction sets.
const (
	Portable Set = iota // plain Go
	AVX2                // with FMA, BMI2 and ADX
	AVX512              // F, DQ, BW and VL
	Sets                // their number
)

// Variable is the environment variable that caps the instruction set.
const Variable = "KERNSWEEP_CPU"

var names = []string{"portable", "avx2", "avx512"}

func (s Set) String() string { return names[s] }

var active, errVariable = choose(os.Getenv(Variable))

func choose(name string) (Set, error) {
	if index := slices.Index(names, name); index >= 0 {
		return min(Set(index), Widest()), nil
	}
	if name != "" {
		return Portable, fmt.Errorf("%s is %q: set it to portable, avx2 or avx512, or leave it unset", Variable, name)
	}
	return Widest(), nil
}

// Widest returns the widest set that the processor runs.
func Widest() Set {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA || !x.HasBMI2 || !x.HasADX:
		return Portable
	case !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512BW || !x.HasAVX512VL:
		return AVX2
	}
	return AVX512
}

// Active returns the set in use.
func Active() Set { return active }

// IFMA reports whether kernels may also use AVX-512's IFMA, VBMI and VBMI2.
func IFMA() bool {
	return active == AVX512 && cpu.X86.HasAVX512IFMA && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VBMI2
}

// Err reports a value of KERNSWEEP_CPU that names no set; Portable is then in use.
func Err() error { return errVariable }

// Use switches to s, or to the Widest set if that is lower, and returns the set
// that was in use. No kernel may be running.
func Use(s Set) (previous Set) {
	previous, active = active, min(s, Widest())
	return previous
}
