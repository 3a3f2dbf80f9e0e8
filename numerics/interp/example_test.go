package interp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/numerics/interp"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

func Example() {
	const digits = 8
	ctx := context.Background()
	k := kernel.Must(kernel.Spec{Name: "gaussian", Dim: 1, Sigma: arith.MustDecimal("5")})
	grid, err := nodes.New(nodes.Grid, 16, 1, nodes.Unit)
	if err != nil {
		log.Fatal(err)
	}
	interpolator, err := interp.New(ctx, k, grid, digits)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("cond", interpolator.Geometry().Cond.Format(digits))

	target, err := quad.NewTarget(ctx, expr.MustParse("1/(1 + x)"), quad.Box{Dim: 1, Lo: nodes.Unit.Lo, Hi: nodes.Unit.Hi})
	if err != nil {
		log.Fatal(err)
	}
	fit, err := interpolator.Fit(ctx, target)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("largest error", fit.ErrorSup.Format(digits))
	// Output:
	// cond 7.1273575e+49
	// largest error 1.7931811e-09
}
