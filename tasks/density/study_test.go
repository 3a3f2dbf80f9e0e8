package density_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate"
	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/internal/sweep/sweeptest"
	"github.com/kernsweep/kernsweep/tasks/density"
)

func TestKnownAnswers(t *testing.T) {
	for keys, want := range map[string]string{
		"kernel: expdot, sigma: 1, N: 1, target: abs(x - 0.499)":           "yes yes 1.4433930e-01",
		"kernel: expdot, sigma: 1, N: 1, target: exp(-1e8*(x - 0.3137)^2)": "yes yes 1.1193748e-02",
		"kernel: lacunary, N: 260, target: x":                              "no no 1.3762424e-03",
		"kernel: meanzero, sigma: [0.01, 3], N: [1, 7], target: 1":         "no no 1.0000000e+00",
		"kernel: series, exponents: k + 1":                                 "no yes ",
		"kernel: polynomial, degree: 3, sigma: 1, N: 9, target: x^3 - x":   "no no 0",
		"kernel: expdot, sigma: 1, dim: 2, N: 3, target: x1":               "yes yes ",
	} {
		for _, row := range sweeptest.Solve(t, density.Study{}, "{study: density, "+keys+"}", nil) {
			if got := strings.Join([]string{row["dense"], row["dense_l2"], row["distance"]}, " "); got != want || row["status"] != "ok" {
				t.Errorf("%s: got %v, want %s", keys, row, want)
			}
		}
	}
}

func TestDistanceNeverGrowsWithNestedNodes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := fmt.Sprintf("{study: density, kernel: %s, sigma: 0.%d, nodes: halton, N: [2, 3, 6], target: abs(x - 0.%d)}",
			rapid.SampledFrom([]string{"gaussian", "laplace", "imq", "expdot", "meanzero"}).Draw(t, "kernel"),
			rapid.IntRange(1, 9).Draw(t, "sigma"), rapid.IntRange(1, 99).Draw(t, "kink"))
		previous := 1.0
		for _, row := range sweeptest.Solve(t, density.Study{}, text, nil) {
			distance, err := strconv.ParseFloat(row["distance"], 64)
			if err != nil || row["status"] != "ok" || distance > previous*(1+2e-7) {
				t.Fatalf("%s: %v after %g", text, row, previous)
			}
			previous = distance
		}
	})
}

func TestAnExponentOutOfReachIsImprecise(t *testing.T) {
	row := sweeptest.Solve(t, density.Study{}, "{study: density, kernel: series, exponents: 1e10^k, N: 40, target: sqrt(x)}", nil)[0]
	if row["status"] != "imprecise" || row["distance"] != "" || row["dense"] != "no" || !strings.Contains(row["note"], "2^900") {
		t.Errorf("got %v", row)
	}
}

func TestTheDrawnErrorHasTheRowsDistance(t *testing.T) {
	for _, keys := range []string{
		"kernel: gaussian, sigma: 1, N: 12", "kernel: laplace, sigma: 0.3, N: 6",
		"kernel: lacunary, N: 9", "kernel: meanzero, sigma: 0.3, N: 5",
	} {
		text := "{study: density, target: abs(x - 0.3), " + keys + "}"
		want, _ := strconv.ParseFloat(sweeptest.Solve(t, density.Study{}, text, nil)[0]["distance"], 64)
		plan, err := sweeptest.Load(t, density.Study{}, text, nil)
		if err != nil {
			t.Fatal(err)
		}
		inspection, err := density.Study{}.Inspect(t.Context(), plan.Params(plan.Task(0))[0])
		if err != nil || len(inspection.Panels) != 2 {
			t.Fatalf("%s: %v, %v", keys, inspection.Remarks, err)
		}
		curve := inspection.Panels[1].Curves[0]
		squares := make([]float64, len(curve.Values))
		for i, value := range curve.Values {
			residual, _ := value.Float64()
			squares[i] = residual * residual
		}
		if got := math.Sqrt(integrate.Trapezoidal(curve.Inputs[0], squares)); !(math.Abs(got/want-1) < 0.01) {
			t.Errorf("%s: the curve's norm is %g, but the distance is %g", keys, got, want)
		}
	}
}
