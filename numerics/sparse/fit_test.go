package sparse_test

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/sample"
	"github.com/kernsweep/kernsweep/numerics/sparse"
)

var radialKernels = []string{"gaussian", "imq", "cauchy", "matern52", "matern32", "wendland", "laplace"}

func radial(name string, dim int, sigma string) *kernel.Kernel {
	return kernel.Must(kernel.Spec{Name: name, Dim: dim, Sigma: arith.MustDecimal(sigma)})
}

// noisySet returns random points in the unit cube, to so many decimal places, with a noisy wave on them or its signs.
func noisySet(seed uint64, n, dim, places int, labels bool) *sample.Set {
	random := rand.New(rand.NewPCG(seed, 1))
	coordinates, values := new(arith.Decimals), new(arith.Decimals)
	for range n {
		value := 1.0
		for axis := range dim {
			x := arith.NewDecimal(random.Int64N(int64(math.Pow10(places))), -places)
			coordinates.Append(x)
			value *= math.Sin(float64(6-axis)*x.Float64() + float64(axis))
		}
		if value += 0.1 * random.NormFloat64(); labels {
			value = math.Copysign(1, value)
		}
		values.Append(arith.NewDecimal(int64(1e4*value), -4))
	}
	points, _ := nodes.List(coordinates, dim, nodes.Unit)
	return sample.Listed(points, values)
}

// sampled returns a function's values at the nodes of a family on [0,1].
func sampled(kind nodes.Kind, n int, target func(f arith.Field[arith.Multi], z, x *arith.Multi)) *sample.Set {
	points, _ := nodes.New(kind, n, 1, nodes.Unit)
	return sample.Computed(points, func(bits int) (values []*big.Float, err error) {
		f := arith.Multiprecision(bits + 64)
		x, z := nodes.Points(f, points), f.New()
		for i := range x {
			target(f, z, &x[i])
			values = append(values, f.Big(z))
		}
		return values, nil
	})
}

type measure struct {
	sparse.Solution
	fitted sparse.Fitted
}

func fit(t tester, p sample.Problem, centres sparse.Centres) []measure {
	t.Helper()
	found := make([]measure, len(p.Penalties))
	if err := sparse.Fit(context.Background(), p, centres, func(i int, f sparse.Fitted, s sparse.Solution) { found[i] = measure{s, f} }); err != nil {
		t.Fatalf("%v", err)
	}
	for i, m := range found {
		if m.Shortfall != "" {
			t.Fatalf("penalty %v: %s", p.Penalties[i], m.Shortfall)
		}
	}
	return found
}

func drawFit(t *rapid.T) sample.Problem {
	l, dim := drawLoss(t), rapid.SampledFrom([]int{1, 1, 1, 2}).Draw(t, "dim")
	l.Epsilon = arith.NewDecimal(1, -1)
	// With one decimal place, points repeat and lie symmetrically.
	places := rapid.SampledFrom([]int{3, 1}).Draw(t, "places")
	return sample.Problem{
		Kernel: radial(rapid.SampledFrom(radialKernels).Draw(t, "kernel"), dim, rapid.SampledFrom([]string{"0.3", "0.12", "0.7"}).Draw(t, "sigma")),
		Loss:   l, Digits: 6,
		Train: noisySet(rapid.Uint64Range(0, 1000).Draw(t, "seed"), rapid.IntRange(1, 10).Draw(t, "n"), dim, places, l.Kind.Classifies()),
	}
}

// evaluate returns an expansion's values at points, at 256 bits.
func evaluate(t tester, e kernel.Expansion, points []arith.Multi) []arith.Multi {
	f, dim := arith.Multiprecision(256), e.Kernel.Dim
	function, err := kernel.Bind(f, e)
	if err != nil {
		t.Fatalf("%v", err)
	}
	values := f.Vector(len(points) / dim)
	for i := range values {
		function.At(&values[i], nil, points[i*dim:(i+1)*dim])
	}
	return values
}

func TestMeasureMeetsTheOptimalityConditions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawFit(t)
		p.Penalties, p.Within = []loss.Penalty{lambdas.Draw(t, "penalty")}, big.NewFloat(1e-8)
		if p.Penalties[0].Interpolates() && p.Train.Conflict() != nil {
			return
		}
		m, atData := fit(t, p, sparse.Anywhere)[0], fit(t, p, sparse.AtData)[0]
		counted(t, m.Solution)
		counted(t, atData.Solution)
		if m.Objective.Lower().Cmp(atData.Objective.Upper()) > 0 {
			t.Fatalf("centres anywhere give %v, and at the data %v", m.Objective, atData.Objective)
		}
		f, dim := arith.Multiprecision(256), p.Kernel.Dim
		values, _ := sample.Values(f, p.Train)
		optimal(t, p.Loss, p.Penalties[0], m.Solution, evaluate(t, m.fitted.Function, sample.Points(f, p.Train)), values, 1e-6)
		if m.fitted.DualFunction == nil {
			return
		}
		// The atoms come first, then places near them and places all over.
		centres, random := m.fitted.Function.Centres, rand.New(rand.NewPCG(5, 6))
		places := f.Vector(2*len(centres) + 150*dim)
		for k := range places {
			if f.SetFloat64(&places[k], 5*random.Float64()-2); k < len(centres) {
				f.SetDecimal(&places[k], centres[k])
			} else if k < 2*len(centres) {
				f.SetFloat64(&places[k], centres[k-len(centres)].Float64()+1e-3*random.NormFloat64())
			}
		}
		heights := evaluate(t, *m.fitted.DualFunction, places)
		for k := range heights {
			g := f.Float64(&heights[k])
			if math.Abs(g) > 1+1e-7 || k < len(m.Terms) && math.Abs(g-float64(m.Terms[k].Weight.Value.Sign())) > 1e-7 {
				t.Fatalf("the dual function is %.10g at place %d", g, k)
			}
		}
	})
}

func TestMeasureEstimatesHoldAlongAPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawFit(t)
		p.Test = noisySet(7, 5, p.Kernel.Dim, 3, p.Loss.Kind.Classifies())
		p.Penalties = rapid.SliceOfN(rapid.OneOf(radii, lambdas.Filter(func(l loss.Penalty) bool { return !l.Interpolates() })), 1, 3).Draw(t, "penalties")
		centres := sparse.Centres(rapid.IntRange(0, 1).Draw(t, "centres"))
		for i, along := range fit(t, p, centres) {
			finer := p
			finer.Digits, finer.Penalties, finer.Within = 10, p.Penalties[i:i+1], big.NewFloat(1e-18)
			alone := fit(t, finer, centres)[0]
			agree(t, "objective", along.Objective, alone.Objective, 0)
			agree(t, "norm", along.Norm, alone.Norm, 0)
			if p.Loss.Kind == loss.Square {
				agree(t, "training error", along.fitted.Train.Distance, alone.fitted.Train.Distance, 0)
			}
		}
	})
}

func TestWideGaussiansAtTheData(t *testing.T) {
	train := sampled(nodes.Closed, 6, func(f arith.Field[arith.Multi], z, x *arith.Multi) {
		f.MulInt(z, x, 3)
		f.SinCos(z, f.New(), z)
	})
	m := fit(t, sample.Problem{Kernel: radial("gaussian", 1, "1"), Penalties: []loss.Penalty{lambda("1e-6")}, Train: train, Digits: 5}, sparse.AtData)[0]
	if objective, norm := m.Objective.Format(5), m.Norm.Format(5); objective != "2.1659e-05" || norm != "1.8083e+01" || len(m.Terms) != 4 {
		t.Fatalf("objective %s, norm %s, %d terms", objective, norm, len(m.Terms))
	}
}

func TestPlantedSpikesAreRecoveredOffTheGrid(t *testing.T) {
	for _, name := range radialKernels[:4] {
		for _, n := range []int{9, 12, 20} {
			k := radial(name, 1, "0.2")
			spikes := kernel.Expansion{Kernel: k.Spec}
			for _, spike := range [][2]string{{"0.17", "1"}, {"0.49", "2"}, {"0.83", "0.5"}} {
				spikes.Centres, spikes.Weights = append(spikes.Centres, arith.MustDecimal(spike[0])), append(spikes.Weights, arith.MustDecimal(spike[1]))
			}
			train := sampled(nodes.Closed, n, func(f arith.Field[arith.Multi], z, x *arith.Multi) {
				function, _ := kernel.Bind(f, spikes)
				function.At(z, nil, []arith.Multi{*x})
			})
			p := sample.Problem{Kernel: k, Penalties: []loss.Penalty{{}}, Train: train, Digits: 8, Within: big.NewFloat(1e-10)}
			found := fit(t, p, sparse.Anywhere)[0].fitted.Function
			if len(found.Weights) != 3 {
				t.Fatalf("%s, N %d: centres %v", name, n, found.Centres)
			}
			for j := range found.Weights {
				agree(t, "centre", arith.OfDecimal(found.Centres[j]), arith.OfDecimal(spikes.Centres[j]), 1e-9)
				agree(t, "weight", arith.OfDecimal(found.Weights[j]), arith.OfDecimal(spikes.Weights[j]), 1e-9)
			}
		}
	}
}

func TestValuesOutsideAFiniteRankAreInfeasible(t *testing.T) {
	k := kernel.Must(kernel.Spec{Name: "polynomial", Dim: 1, Sigma: arith.MustDecimal("1"), Degree: 2})
	for power, feasible := range map[int]bool{2: true, 3: false} {
		train := sampled(nodes.Chebyshev, 7, func(f arith.Field[arith.Multi], z, x *arith.Multi) { f.PowInt(z, x, power) })
		m := fit(t, sample.Problem{Kernel: k, Penalties: []loss.Penalty{{}}, Train: train, Digits: 5}, sparse.AtData)[0]
		if (m.Infeasible == nil) != feasible || !feasible && m.Infeasible.Rank != 3 {
			t.Errorf("x^%d: infeasible is %v", power, m.Infeasible)
		}
	}
}

func BenchmarkMeasure(b *testing.B) {
	for _, name := range radialKernels {
		for dim, n := range []int{1: 300, 2: 300, 3: 60} {
			if dim == 0 {
				continue
			}
			b.Run(name+"/"+string(rune('0'+dim)), func(b *testing.B) {
				sigma := []string{1: "0.15", 2: "0.17", 3: "0.4"}[dim]
				p := sample.Problem{Kernel: radial(name, dim, sigma), Penalties: geometric(0.02, 10, 30), Train: noisySet(1, n, dim, 5, false), Digits: 5}
				for b.Loop() {
					fit(b, p, sparse.Anywhere)
				}
			})
		}
	}
}
