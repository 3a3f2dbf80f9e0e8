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
	const margin = 2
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
				off := new(big.Float).Sub(truths[name].Value, estimate.Value)
				if off.Abs(off).Mul(off, big.NewFloat(margin)).Cmp(estimate.Err) > 0 {
					t.Errorf("%v, %d digits: %s has the estimate %.2g, less than %d times its error, %.2g", c, digits, name, estimate.Err, margin, off)
				}
			}
		}
	}
}
