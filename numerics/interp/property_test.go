package interp

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

var (
	equispaced = []nodes.Kind{nodes.Grid, nodes.Closed}
	tensors    = []nodes.Kind{nodes.Grid, nodes.Closed, nodes.Chebyshev}
	everyKind  = append(nodes.Kinds(), nodes.Listed)
)

func TestMoreDigitsStayWithinTheErrorOfFewer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawTrial(t, strictKernels, everyKind, 1, 20)
		c.agree(t, c.results(t, c.problem(t, 8)), c.results(t, c.problem(t, 25)))
	})
}

func TestShortcutsOnALineAgreeWithTheDenseRoute(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawTrial(t, append([]string{"gaussian", "gaussian"}, radialKernels...), equispaced, 1, 48)
		p := c.problem(t, 10)
		c.agree(t, c.results(t, p), c.results(t, plainProblem(p.kernel, p.set, 10)))
	})
}

func TestKroneckerRouteAgreesWithTheDenseRoute(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawTrial(t, []string{"gaussian", "expdot"}, tensors, 2, 4)
		p := c.problem(t, 8)
		c.agree(t, c.results(t, p), c.results(t, plainProblem(p.kernel, p.set, 8)))
	})
}

// The Gaussian changes rung where its binomials could leave float64's range.
func TestClosedFormsAgreeWithToeplitzAcrossTheRangeSwitch(t *testing.T) {
	for _, n := range []int{maxNarrowNodes - 1, maxNarrowNodes} {
		c := trial{Kernel: "gaussian", Sigma: "0.03", Nodes: nodes.Closed, N: n, Dim: 1, Domain: nodes.Unit, Target: "abs(x - 0.3)"}
		p := c.problem(t, 8)
		closed := c.results(t, p)
		p.route = toeplitzRoute
		c.agree(t, closed, c.results(t, p))
	}
}

// requireAboveSamples holds the suprema against plain evaluation on a fine grid,
// and checks on the way that the power function vanishes at the nodes.
func (c trial) requireAboveSamples(t tester, samplesPerAxis int) {
	p := c.problem(t, 8)
	geometry := must(solve(t.Context(), p))(t, c).Geometry()
	plain := plainProblem(p.kernel, p.set, 8)
	f := arith.Multiprecision(int(size(geometry.Cond)) + 160)
	b := must(newDense(t.Context(), f, &plain))(t, c)
	at, values := b.newProbe(f), f.Vector(measures)
	squared := geometry.Power.Mul(geometry.Power)
	for x := range slices.Chunk(b.points, c.Dim) {
		if at(values, x); arith.Log2(f, &values[squaredPower]) > size(squared)-100 {
			t.Fatalf("%v: the squared power function is %g at a node", c, f.Big(&values[squaredPower]))
		}
	}
	highest := f.Vector(measures)
	for x := range slices.Chunk(nodes.Points(f, must(nodes.New(nodes.Closed, samplesPerAxis, c.Dim, c.Domain))(t, c)), c.Dim) {
		at(values, x)
		for measure := range values {
			if f.Cmp(&values[measure], &highest[measure]) > 0 {
				f.Set(&highest[measure], &values[measure])
			}
		}
	}
	for measure, sup := range []arith.Estimate{lebesgue: geometry.Lebesgue, squaredPower: squared} {
		if sample := arith.Within(f, &highest[measure], 60); exceeds(sample, sup) {
			t.Fatalf("%v: measure %d reaches %.12g, above its supremum %.12g", c, measure, sample.Value, sup.Value)
		}
	}
}

func TestNoSampleExceedsASupremumOnALine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { drawTrial(t, strictKernels, everyKind, 1, 16).requireAboveSamples(t, 1201) })
}

func TestNoSampleExceedsASupremumInASquare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { drawTrial(t, strictKernels, everyKind, 2, 4).requireAboveSamples(t, 53) })
}

func TestGuidePrunesCellsButNoSupremum(t *testing.T) {
	for _, c := range []trial{
		{Kernel: "gaussian", Sigma: "0.7", Nodes: nodes.Chebyshev, N: 2*guidedCells + 1},
		{Kernel: "imq", Sigma: "0.8", Nodes: nodes.Halton, N: guidedCells + 9},
		{Kernel: "expdot", Sigma: "1", Nodes: nodes.Chebyshev, N: guidedCells + 1},
	} {
		c.Dim, c.Domain = 1, nodes.Unit
		p := c.problem(t, 12)
		f := arith.Multiprecision(p.predictBits() + 64)
		b := must(newDense(t.Context(), f, &p))(t, c)
		guided := scatteredLine(f, &p, b.points, b.newProbe)
		if err := b.prune(t.Context(), guided, measures); err != nil {
			t.Fatal(err)
		}
		left := slices.DeleteFunc(slices.Clone(guided.cells[guided.first:]), func(c cell[arith.Multi]) bool { return c.pruned })
		if len(left) > 12 {
			t.Errorf("%v: the guide leaves %d cells", c, len(left))
		}
		got := must(guided.Suprema(t.Context(), measures))(t, c)
		want := must(scatteredLine(f, &p, b.points, b.newProbe).Suprema(t.Context(), measures))(t, c)
		c.agree(t, results{"lebesgue": got[0], "power": got[1]}, results{"lebesgue": want[0], "power": want[1]})
	}
}

// A kernel section has norm 1, so Theorem 12 bounds its error by the power and its interpolant's norm by 1.
func TestPowerBoundsTheErrorOfASection(t *testing.T) {
	sections := map[string]string{
		"gaussian": "exp(-R^2)", "laplace": "exp(-abs(R))", "matern32": "(1 + sqrt(3)*abs(R))*exp(-sqrt(3)*abs(R))",
		"imq": "1/sqrt(1 + R^2)", "cauchy": "1/(1 + R^2)", "wendland": "max(0, 1 - abs(R))^4*(4*abs(R) + 1)",
	}
	rapid.Check(t, func(t *rapid.T) {
		c := drawTrial(t, slices.Sorted(maps.Keys(sections)), everyKind, 1, 20)
		centre := rapid.IntRange(0, 100).Draw(t, "centre")
		c.Target = strings.ReplaceAll(sections[c.Kernel], "R", fmt.Sprintf("((x - %d/100)/%s)", centre, c.Sigma))
		if r := c.results(t, c.problem(t, 8)); exceeds(r["error_sup"], r["power"]) || exceeds(r["norm"], arith.Exact(1)) {
			t.Fatalf("%v: error_sup %g, power %g, norm %g", c, r["error_sup"].Value, r["power"].Value, r["norm"].Value)
		}
	})
}

func TestEveryBoundHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawTrial(t, radialKernels, []nodes.Kind{nodes.Grid}, 1, 12)
		cutoff := arith.NewDecimal(rapid.Int64Range(1, 10*int64(c.N)).Draw(t, "cutoff"), -1)
		p, target := c.problem(t, 6), c.target(t)
		in, bounds := must(solve(t.Context(), p))(t, c), NewBounds(p.kernel, p.set, 6)
		fit, split := must(in.FitBandLimited(t.Context(), target, cutoff))(t, c), must(NewSplit(t.Context(), target, cutoff, 6))(t, c)
		for i, pair := range []struct {
			value arith.Estimate
			bound arith.Vast
		}{
			{in.Geometry().InverseNorm, bounds.InverseNorm},
			{in.Geometry().Power, arith.Vast{Estimate: bounds.Power, Tens: new(big.Int)}},
			{fit.Norm, bounds.Norm(split)},
			{fit.ErrorL2, bounds.Error(split)},
		} {
			bound := pair.bound.Mul(raise(arith.Exact(10), int(pair.bound.Tens.Int64())))
			if min(pair.value.Digits(), bound.Digits()) < 6 || exceeds(pair.value, bound) {
				t.Fatalf("%v, cutoff %v: value %d is %v, and its bound %v", c, cutoff, i, pair.value, bound)
			}
		}
	})
}

// Moving and stretching everything together changes only the L2 error, by the root of the stretch.
func TestAffineMapChangesOnlyTheL2Error(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawTrial(t, radialKernels, nodes.Kinds(), 1, 12)
		lo := arith.NewDecimal(rapid.Int64Range(-999, 999).Draw(t, "shift"), rapid.IntRange(-3, 4).Draw(t, "shiftScale"))
		stretch := arith.NewDecimal(rapid.Int64Range(1, 99).Draw(t, "stretch"), rapid.IntRange(-3, 6).Draw(t, "stretchScale"))
		moved := c
		moved.Domain = nodes.Domain{Lo: lo.Sub(stretch), Hi: lo}
		moved.Sigma = arith.MustDecimal(c.Sigma).Mul(stretch).String()
		moved.Target = strings.ReplaceAll(strings.ReplaceAll(c.Target, "exp", "EXP"), "x", fmt.Sprintf("((x - (%v))/%v)", moved.Domain.Lo, stretch))
		moved.Target = strings.ReplaceAll(moved.Target, "EXP", "exp")
		want := c.results(t, c.problem(t, 8))
		want["error_l2"] = want["error_l2"].Mul(arith.OfDecimal(stretch).Sqrt())
		moved.agree(t, moved.results(t, moved.problem(t, 8)), want)
	})
}
