package interpolation_test

import (
	"testing"

	"github.com/kernsweep/kernsweep/internal/sweep/sweeptest"
	"github.com/kernsweep/kernsweep/tasks/interpolation"
)

func BenchmarkSweep(b *testing.B) {
	const widths = "sigma: [0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1], target: abs(x - 0.5)"
	for _, c := range []struct{ name, keys string }{
		{"gaussian", "N: [8, 16, 24, 32, 48, 64, 96, 128], " + widths},
		{"toeplitz", "kernel: imq, N: [8, 16, 32, 48, 64, 96, 128, 160, 192], " + widths},
		{"dense", "nodes: halton, N: 128, sigma: 1, target: abs(x - 0.5)"},
		{"chebyshev", "nodes: chebyshev, N: 128, sigma: 1, target: 1/(1 + x)"},
		{"expdot", "kernel: expdot, N: 128, sigma: 1, target: abs(x - 0.5)"},
		{"kronecker", "dim: 3, N: 32, sigma: 0.7, target: cos(x1 + 2*x2*x3)"},
		{"scattered", "dim: 2, kernel: matern32, nodes: halton, N: 10, sigma: 0.3, target: sin(3*x1 + 2*x2)"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				sweeptest.Solve(b, interpolation.Study{}, "{study: interpolation, "+c.keys+"}", nil)
			}
		})
	}
}
