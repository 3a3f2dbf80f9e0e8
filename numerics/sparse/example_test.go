package sparse_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/sparse"
)

// The only solution is (-99, 100), which a tolerance of 1e-7 would miss.
func ExampleSolve() {
	one := arith.MustDecimal("1")
	problem := sparse.Problem{
		Columns:   sparse.Matrix(arith.NewDecimals(one, one, one, arith.MustDecimal("1.0000000001")), 2),
		Values:    arith.NewDecimals(one, arith.MustDecimal("1.00000001")),
		Penalties: []loss.Penalty{{}},
		Digits:    8,
	}
	err := sparse.Solve(context.Background(), problem, func(_ int, solution sparse.Solution) {
		fmt.Println("least norm", solution.Norm.Format(8))
	})
	if err != nil {
		log.Fatal(err)
	}
	// Output: least norm 1.9900000e+02
}
