package interpolation_test

import (
	"strings"
	"testing"

	"github.com/kernsweep/kernsweep/internal/sweep/sweeptest"
	"github.com/kernsweep/kernsweep/tasks/interpolation"
)

type row = sweeptest.Row

func TestKnownAnswers(t *testing.T) {
	for keys, want := range map[string]row{
		"N: 16, sigma: 0.2":                             {"cond": "1.1842891e8", "points": "16", "error_l2": ""},
		"N: 16, sigma: 1":                               {"cond": "6.7760026e28"},
		"N: 16, sigma: 5, target: 1/(1+x)":              {"cond": "7.1273575e49"},
		"kernel: polynomial, degree: 2, sigma: 1, N: 3": {"power": "0"},
		"kernel: polynomial, degree: 2, sigma: 1, N: 5": {"status": "singular", "note": "rank 3"},
		// Beyond the last node the squared power function of exp(-r) is 1 - exp(-2r), here with r = 1/8.
		"kernel: laplace, sigma: 1, N: 8":  {"power": "0.47031821", "lebesgue": "1"},
		"kernel: imq, sigma: 1e200, N: 40": {"status": "imprecise", "cond": ""},
	} {
		t.Run(keys, func(t *testing.T) {
			sweeptest.Solve(t, interpolation.Study{}, "{study: interpolation, "+keys+"}", nil)[0].Expect(t, want, 8)
		})
	}
}

func TestRefusals(t *testing.T) {
	for keys, cause := range map[string]string{
		"target: x, cutoff: 9":          "may not exceed",
		"target: x1, cutoff: 2, dim: 2": "dim 1 only",
		"target: 1/(x - 0.5)":           "0.5",
		"digits: 11, dim: 2":            "digits",
	} {
		_, err := sweeptest.Load(t, interpolation.Study{}, "{study: interpolation, sigma: 1, N: 8, "+keys+"}", nil)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v, want a refusal with %q", keys, err, cause)
		}
	}
}
