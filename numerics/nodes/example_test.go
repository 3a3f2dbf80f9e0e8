package nodes_test

import (
	"context"
	"fmt"
	"log"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

func ExampleFor() {
	k := kernel.Must(kernel.Spec{Name: "laplace", Dim: 1, Sigma: arith.MustDecimal("1")})
	for _, kind := range nodes.Kinds() {
		set, err := nodes.For(context.Background(), k, kind, 4, nodes.Unit)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %.3f\n", kind, nodes.Points(arith.Float64, set))
	}
	// Output:
	// grid [0.000 0.250 0.500 0.750]
	// closed [0.000 0.333 0.667 1.000]
	// chebyshev [0.038 0.309 0.691 0.962]
	// halton [0.500 0.250 0.750 0.125]
	// greedy [0.500 0.000 1.000 0.250]
}
