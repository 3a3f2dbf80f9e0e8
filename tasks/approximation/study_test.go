package approximation_test

import (
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/internal/sweep/sweeptest"
	"github.com/kernsweep/kernsweep/tasks/approximation"
)

type row = sweeptest.Row

func solve(t sweeptest.T, format string, args ...any) []row {
	t.Helper()
	return sweeptest.Solve(t, approximation.Study{}, "{study: approximation, "+fmt.Sprintf(format, args...)+"}", nil)
}

func drawSpace(t *rapid.T) string {
	return fmt.Sprintf("kernel: %s, nodes: %s, N: %d",
		rapid.SampledFrom([]string{"gaussian", "laplace", "matern32", "matern52", "imq", "cauchy", "wendland"}).Draw(t, "kernel"),
		rapid.SampledFrom([]string{"grid", "closed", "chebyshev", "halton"}).Draw(t, "nodes"),
		rapid.IntRange(2, 9).Draw(t, "N"))
}

// drawTarget returns a target in the given variable.
func drawTarget(t *rapid.T) func(x string) string {
	shape := rapid.SampledFrom([]string{"abs(%s - 0.%d)", "step(%s - 0.%d)", "sin(5*%s + 0.%d)", "sqrt(%s) - 0.%d"}).Draw(t, "shape")
	place := rapid.IntRange(1, 99).Draw(t, "place")
	return func(x string) string { return fmt.Sprintf(shape, x, place) }
}

func TestKnownAnswers(t *testing.T) {
	for keys, want := range map[string]row{
		// The space of 1 + xy holds a + bx with norm² a² + b², and x² is 1/√180 from the line x - 1/6.
		"kernel: polynomial, degree: 1, sigma: 1, target: x^2, R: 10": {"error": "7.4535599e-02", "norm": "1.0137938"},
		// Chebyshev's line for x² is x - 1/8.
		"kernel: polynomial, degree: 1, sigma: 1, target: x^2, R: 10, metric: sup": {"error": "0.125", "norm": "1.0077822"},
		// The nearest function of a ball to a section at a node is that section's multiple, in the uniform norm.
		"sigma: 0.3, N: 4, target: exp(-((x - 0.5)/0.3)^2), R: 0.25, metric: sup": {"error": "0.75", "norm": "0.25"},
		"sigma: 0.3, target: exp(-((x - 0.37)/0.3)^2), R: 2":                      {"error": "0", "norm": "1"},
		"kernel: wendland, sigma: 0.1, target: 1/(1+25*(x-0.852)^2), R: 5":        {"error": "0", "norm": "2.0565966"},
		"sigma: 1, N: 5, target: 0*x, R: 1":                                       {"error": "0", "norm": "0", "note": "the target is 0"},
	} {
		t.Run(keys, func(t *testing.T) { solve(t, "%s", keys)[0].Expect(t, want, 8) })
	}
}

func TestErrorFallsWithRAndMoreDigitsAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := fmt.Sprintf("%s, sigma: 0.%d, target: %s, R: [0.1, 3, 1e3, 1e12]", drawSpace(t), rapid.IntRange(1, 9).Draw(t, "sigma"), drawTarget(t)("x"))
		fine, previous := solve(t, "digits: 10, %s", keys), math.Inf(1)
		for i, coarse := range solve(t, "digits: 6, %s", keys) {
			coarse.Expect(t, fine[i].Only("error", "norm"), 6)
			if !(fine[i].Float("error") <= previous*(1+2e-9) && fine[i].Float("norm") <= fine[i].Float("R")*(1+2e-9)) {
				t.Fatalf("%v after an error of %g", fine[i], previous)
			}
			previous = fine[i].Float("error")
		}
	})
}

func TestAffineMapScalesOnlyTheError(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		space, target, sigma := drawSpace(t), drawTarget(t), rapid.IntRange(1, 9).Draw(t, "sigma")
		unit := solve(t, "%s, R: 50, sigma: 0.%d, target: %s", space, sigma, target("x"))[0]
		moved := solve(t, "%s, R: 50, sigma: 4*0.%d, domain: [-7, -3], target: %s", space, sigma, target("((x + 7)/4)"))[0]
		moved.Expect(t, row{"error": fmt.Sprint(2 * unit.Float("error")), "norm": unit["norm"]}, 7)
	})
}

func TestEquispacedNodesAgreeWithTheSameNodesFromAFile(t *testing.T) {
	for _, keys := range []string{"sigma: [0.02, 0.3, 4]", "kernel: imq, sigma: 0.5", "sigma: 0.4, metric: sup"} {
		keys += ", target: abs(x - 0.3), R: [2, 1e6]"
		listed := sweeptest.Solve(t, approximation.Study{}, "{study: approximation, nodes: nodes.csv, "+keys+"}",
			sweeptest.Files{"nodes.csv": "0.6\n0\n0.2\n0.8\n0.4\n"})
		for i, grid := range solve(t, "N: 5, %s", keys) {
			grid.Expect(t, listed[i].Only("error", "norm"), 8)
		}
	}
}

func TestALargerSpaceOrAWeakerNormHasLessError(t *testing.T) {
	for _, kernel := range []string{"gaussian", "cauchy", "laplace", "matern52"} {
		keys := "kernel: " + kernel + ", sigma: 0.6, target: step(x - 0.4) + x, R: 4"
		rows := append(solve(t, "%s, N: 4, metric: sup", keys), solve(t, "%s, N: [4, 8, inf]", keys)...)
		for i := 1; i < len(rows); i++ {
			if rows[i].Expect(t, nil, 0); !(rows[i].Float("error") < rows[i-1].Float("error")) {
				t.Errorf("%v follows %v", rows[i], rows[i-1])
			}
		}
	}
}
