package interp

import (
	"context"
	"fmt"
	"math"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// tester is what testing.T and rapid.T have in common.
type tester interface {
	Helper()
	Context() context.Context
	Fatalf(format string, args ...any)
}

var (
	radialKernels = []string{"gaussian", "laplace", "matern32", "matern52", "imq", "cauchy", "wendland"}
	strictKernels = append([]string{"expdot"}, radialKernels...)
	lineTargets   = []string{"abs(x - 0.37)", "sin(5*x)", "sqrt(x)", "1/(1 + 25*(2*x - 1)^2)", "step(x - 0.5)", "exp(-400*(x - 0.81)^2)"}
)

// trial is one problem, in a form that a failure can print.
type trial struct {
	Kernel, Sigma string
	Nodes         nodes.Kind
	N, Dim        int
	Domain        nodes.Domain
	Points        []arith.Decimal
	Target        string
}

func (c trial) String() string {
	return fmt.Sprintf("{study: interpolation, kernel: %s, sigma: %s, nodes: %s, N: %d, dim: %d, domain: [%v, %v], target: %q} %v",
		c.Kernel, c.Sigma, c.Nodes, c.N, c.Dim, c.Domain.Lo, c.Domain.Hi, c.Target, c.Points)
}

// drawTrial draws a problem on the unit cube, with widths from far below the nodes' spacing to far above.
func drawTrial(t *rapid.T, kernels []string, kinds []nodes.Kind, dim, maxN int) trial {
	c := trial{
		Kernel: rapid.SampledFrom(kernels).Draw(t, "kernel"), Nodes: rapid.SampledFrom(kinds).Draw(t, "nodes"),
		N: rapid.IntRange(2, maxN).Draw(t, "N"), Dim: dim, Domain: nodes.Unit, Target: "sin(3*x1 + 2*x2)",
	}
	least := -40
	if c.Kernel == "expdot" || dim > 1 {
		least = -12
	}
	c.Sigma = fmt.Sprintf("%.3g", math.Pow(10, float64(rapid.IntRange(least, 15).Draw(t, "width"))/20))
	if dim == 1 {
		c.Target = rapid.SampledFrom(lineTargets).Draw(t, "target")
	}
	if c.Nodes == nodes.Listed {
		for _, x := range rapid.SliceOfNDistinct(rapid.Int64Range(-50, 1050), c.N*dim, c.N*dim, rapid.ID).Draw(t, "points") {
			c.Points = append(c.Points, arith.NewDecimal(x, -3))
		}
	}
	return c
}

func must[V any](value V, err error) func(tester, trial) V {
	return func(t tester, c trial) V {
		t.Helper()
		if err != nil {
			t.Fatalf("%v: %v", c, err)
		}
		return value
	}
}

func (c trial) problem(t tester, digits int) problem {
	k := kernel.Must(kernel.Spec{Name: c.Kernel, Dim: c.Dim, Sigma: arith.MustDecimal(c.Sigma)})
	if c.Nodes == nodes.Listed {
		return newProblem(k, must(nodes.List(arith.NewDecimals(c.Points...), c.Dim, c.Domain))(t, c), digits)
	}
	return newProblem(k, must(nodes.For(t.Context(), k, c.Nodes, c.N, c.Domain))(t, c), digits)
}

func (c trial) target(t tester) *quad.Target {
	return must(quad.NewTarget(t.Context(), expr.MustParse(c.Target), quad.Box{Dim: c.Dim, Lo: c.Domain.Lo, Hi: c.Domain.Hi}))(t, c)
}

// results holds the estimates by column.
type results map[string]arith.Estimate

// results solves p, and requires the digits that it asks for.
func (c trial) results(t tester, p problem) results {
	t.Helper()
	in := must(solve(t.Context(), p))(t, c)
	g, fit := in.Geometry(), must(in.Fit(t.Context(), c.target(t)))(t, c)
	all := results{
		"inv_norm": g.InverseNorm, "cond": g.Cond, "power": g.Power, "lebesgue": g.Lebesgue,
		"norm": fit.Norm, "error_l2": fit.ErrorL2, "error_sup": fit.ErrorSup,
	}
	for column, e := range all {
		if e.Digits() < p.digits {
			t.Fatalf("%v: %s has %d of %d digits", c, column, e.Digits(), p.digits)
		}
	}
	return all
}

// exceeds reports whether a is above b by more than their errors.
func exceeds(a, b arith.Estimate) bool { return a.Lower().Cmp(b.Upper()) > 0 }

// agree requires that the two sets of error intervals overlap, which is stricter than equal digits.
func (c trial) agree(t tester, got, want results) {
	t.Helper()
	for column, e := range want {
		if exceeds(got[column], e) || exceeds(e, got[column]) {
			t.Fatalf("%v: %s is %.20g ± %.2g, and %.20g ± %.2g", c, column, got[column].Value, got[column].Err, e.Value, e.Err)
		}
	}
}
