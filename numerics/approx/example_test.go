package approx_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kernsweep/kernsweep/numerics/approx"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// The space of 1 + xy holds the lines, and x² is 1/√180 from the nearest, x - 1/6.
func ExampleSolve() {
	ctx := context.Background()
	target, err := quad.NewTarget(ctx, expr.MustParse("x^2"), quad.Box{Dim: 1, Lo: nodes.Unit.Lo, Hi: nodes.Unit.Hi})
	if err != nil {
		log.Fatal(err)
	}
	k := kernel.Must(kernel.Spec{Name: "polynomial", Dim: 1, Degree: 1, Sigma: arith.MustDecimal("1")})
	problem := approx.Problem{Kernel: k, Domain: nodes.Unit, Digits: 8}
	queries := []approx.Query{{Target: target, Radius: arith.MustDecimal("10")}}
	err = approx.Solve(ctx, problem, queries, func(_ int, result approx.Result) {
		fmt.Println("error", result.Error.Format(8), "norm", result.Norm.Format(8))
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: error 7.4535599e-02 norm 1.0137938e+00
}
