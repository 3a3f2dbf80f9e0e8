package kernel_test

import (
	"fmt"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
)

func Example() {
	k := kernel.Must(kernel.Spec{Name: "gaussian", Dim: 2, Sigma: arith.MustDecimal("5")})

	// The points (0, 0) and (3, 4) are one width apart, so the kernel is 1/e.
	f := arith.Multiprecision(128)
	points, value := arith.Convert(f, arith.Float64, []float64{0, 0, 3, 4}), f.New()
	kernel.On(f, k).At(value, points[:2], points[2:])
	fmt.Printf("%.30f\n", f.Big(value))
	// Output: 0.367879441171442321595523770161
}
