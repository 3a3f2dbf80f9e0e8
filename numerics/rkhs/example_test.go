package rkhs_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
	"github.com/kernsweep/kernsweep/numerics/rkhs"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

func ExampleSolve() {
	ctx := context.Background()
	points, err := nodes.New(nodes.Closed, 12, 1, nodes.Unit)
	if err != nil {
		log.Fatal(err)
	}
	target, err := quad.NewTarget(ctx, expr.MustParse("sin(3*x)"), quad.Box{Dim: 1, Lo: nodes.Unit.Lo, Hi: nodes.Unit.Hi})
	if err != nil {
		log.Fatal(err)
	}
	problem := sample.Problem{
		Kernel:    kernel.Must(kernel.Spec{Name: "gaussian", Dim: 1, Sigma: arith.MustDecimal("1")}),
		Penalties: []loss.Penalty{{Lambda: arith.MustDecimal("1e-18")}},
		Train:     sample.Sampled(target, points), LeaveOneOut: true, Digits: 5,
	}
	err = rkhs.Solve(ctx, problem, func(_ int, fit sample.Fit) {
		fmt.Println("leave-one-out rmse", fit.LeftOut.Distance.Mul(arith.Exact(1.0/12).Sqrt()).Format(5))
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: leave-one-out rmse 1.4801e-07
}
