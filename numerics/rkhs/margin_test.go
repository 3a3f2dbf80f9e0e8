package rkhs_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/rkhs"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

func noisyWave(t *testing.T, random *rand.Rand, lines, dim int) *sample.Set {
	coordinates, values := arith.NewDecimals(), arith.NewDecimals()
	for range lines {
		phase := 0.0
		for range dim {
			x := arith.NewDecimal(random.Int64N(1e6), -6)
			coordinates.Append(x)
			phase += 4 * x.Float64()
		}
		values.Append(arith.NewDecimal(int64(1e4*math.Sin(phase)+1e3*random.NormFloat64()), -4))
	}
	points, err := nodes.List(coordinates, dim, nodes.Unit)
	if err != nil {
		t.Fatal(err)
	}
	return sample.Listed(points, values)
}

// estimates returns every result of every penalty.
func estimates(t *testing.T, problem sample.Problem, digits int) map[string]arith.Estimate {
	found := map[string]arith.Estimate{}
	problem.Digits = digits
	err := rkhs.Solve(t.Context(), problem, func(i int, fit sample.Fit) {
		if fit.Shortfall != "" {
			t.Fatalf("lambda %v, %d digits: %s", problem.Penalties[i].Lambda, digits, fit.Shortfall)
		}
		for name, estimate := range map[string]arith.Estimate{
			"objective": fit.Objective, "norm": fit.Norm, "train": fit.Train.Distance, "test": fit.Test.Distance, "left out": fit.LeftOut.Distance,
		} {
			found[fmt.Sprint(name, " at lambda ", problem.Penalties[i].Lambda)] = estimate
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// The cases take the direct, the banded and the low-rank route, in float64 for as long as it serves.
func TestErrorEstimatesKeepTheirMargin(t *testing.T) {
	for seed, c := range []struct {
		kernel, sigma      string
		lines, dim, shifts int
	}{
		{"gaussian", "0.3", 40, 1, 3}, {"matern52", "1", 150, 2, 12}, {"gaussian", "1.5", 205, 6, 12}, {"laplace", "0.2", 97, 3, 12},
		{"gaussian", "0.15", 600, 1, 12}, {"gaussian", "0.6", 700, 2, 12}, {"imq", "2", 500, 2, 12}, {"expdot", "1", 300, 2, 12},
	} {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		problem := sample.Problem{
			Kernel: kernel.Must(kernel.Spec{Name: c.kernel, Dim: c.dim, Sigma: arith.MustDecimal(c.sigma)}),
			Train:  noisyWave(t, random, c.lines, c.dim), Test: noisyWave(t, random, 20, c.dim), LeaveOneOut: true,
		}
		for i := range c.shifts {
			problem.Penalties = append(problem.Penalties, loss.Penalty{Lambda: arith.NewDecimal(1, -12*i/c.shifts)})
		}
		truths := estimates(t, problem, 12)
		for _, digits := range []int{2, 5} {
			for name, estimate := range estimates(t, problem, digits) {
				checkMargin(t, fmt.Sprint(c, " at ", digits, " digits: ", name), estimate, truths[name])
			}
		}
	}
}

func TestThePowerFunctionKeepsItsMargin(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	centres, points := noisyWave(t, random, 200, 2).Coordinates(0), noisyWave(t, random, 30, 2).Coordinates(0)
	for _, lambda := range []string{"1", "1e-4", "1e-8", "1e-11"} {
		spec := kernel.Spec{Name: "gaussian", Dim: 2, Sigma: arith.MustDecimal("0.5")}
		power, err := rkhs.NewPower(kernel.Expansion{Kernel: spec, Centres: centres}, arith.MustDecimal(lambda))
		if err != nil {
			t.Fatal(err)
		}
		rough, err := power.At(t.Context(), points, 2)
		if err != nil {
			t.Fatal(err)
		}
		truths, err := power.At(t.Context(), points, 17)
		if err != nil {
			t.Fatal(err)
		}
		for i := range truths {
			checkMargin(t, fmt.Sprint("point ", i, " at lambda ", lambda), rough[i], truths[i])
		}
	}
}

func checkMargin(t *testing.T, what string, estimate, truth arith.Estimate) {
	t.Helper()
	const margin = 2
	off := new(big.Float).Sub(truth.Value, estimate.Value)
	if new(big.Float).Mul(off.Abs(off), big.NewFloat(margin)).Cmp(estimate.Err) > 0 {
		t.Errorf("%s errs by %.2g, too near its estimate of %.2g", what, off, estimate.Err)
	}
}

// A float64 factorisation is refined several times before the function is near enough.
func TestARefinedFunctionIsWithinItsDrift(t *testing.T) {
	set := noisyWave(t, rand.New(rand.NewPCG(2, 0)), 150, 2)
	function := func(name, within string) (found sample.Fit) {
		problem := sample.Problem{
			Kernel: kernel.Must(kernel.Spec{Name: name, Dim: 2, Sigma: arith.MustDecimal("2")}), Train: set, Digits: 3,
			Penalties: []loss.Penalty{{Lambda: arith.MustDecimal("1e-8")}}, Within: arith.OfDecimal(arith.MustDecimal(within)).Value,
		}
		err := rkhs.Solve(t.Context(), problem, func(_ int, fit sample.Fit) { found = fit })
		if err != nil || found.Drift.Cmp(problem.Within) > 0 {
			t.Fatalf("%s: the drift is %v, %v", name, found.Drift, err)
		}
		return found
	}
	for _, name := range []string{"gaussian", "matern52"} {
		refined, truth := function(name, "1e-12"), function(name, "1e-40")
		at := func(fit sample.Fit, point []arith.Decimal) arith.Estimate {
			checked, err := kernel.NewChecked(fit.Function)
			if err != nil {
				t.Fatal(err)
			}
			reading, err := checked.At(t.Context(), point, 40)
			if err != nil {
				t.Fatal(err)
			}
			return reading.Widen(fit.Drift)
		}
		for _, x := range []int64{-15, 3, 8, 30} {
			point := []arith.Decimal{arith.NewDecimal(x, -1), arith.NewDecimal(5, -1)}
			checkMargin(t, fmt.Sprint(name, " at ", point), at(refined, point), at(truth, point))
		}
	}
}
