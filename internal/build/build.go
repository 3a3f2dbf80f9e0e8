// Package build says which kernsweep this is.
package build

import (
	"runtime"
	"runtime/debug"

	"github.com/kernsweep/kernsweep/numerics/cpu"
)

// release is set by the linker in archives that make dist builds.
var release string

// Version returns the release, or else the module's version as Go recorded it.
func Version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// Description adds the compiler, platform and instruction set, for provenance.
func Description() string {
	return Version() + " (" + runtime.Version() + " " + runtime.GOOS + "/" + runtime.GOARCH + " " + cpu.Active().String() + ")"
}

// Check refuses a setting of the environment that this build does not know.
func Check() error { return cpu.Err() }
