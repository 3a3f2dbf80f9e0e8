package kernel_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
)

func valueOn[T any](f arith.Field[T], k *kernel.Kernel, x, y []float64) float64 {
	value := f.New()
	kernel.On(f, k).At(value, arith.Convert(f, arith.Float64, x), arith.Convert(f, arith.Float64, y))
	return f.Float64(value)
}

func TestValuesOnEveryRung(t *testing.T) {
	const sigma = 0.75
	root3, root5 := math.Sqrt(3), math.Sqrt(5)
	// Each takes r, and the dot product over sigma².
	formulas := map[string]func(r, dot float64) float64{
		"gaussian":   func(r, _ float64) float64 { return math.Exp(-r * r) },
		"laplace":    func(r, _ float64) float64 { return math.Exp(-r) },
		"matern32":   func(r, _ float64) float64 { return (1 + root3*r) * math.Exp(-root3*r) },
		"matern52":   func(r, _ float64) float64 { return (1 + root5*r + 5*r*r/3) * math.Exp(-root5*r) },
		"imq":        func(r, _ float64) float64 { return 1 / math.Hypot(1, r) },
		"cauchy":     func(r, _ float64) float64 { return 1 / (1 + r*r) },
		"wendland":   func(r, _ float64) float64 { return math.Pow(max(0, 1-r), 4) * (4*r + 1) },
		"expdot":     func(_, dot float64) float64 { return math.Exp(dot) },
		"polynomial": func(_, dot float64) float64 { return math.Pow(1+dot, 5) },
	}
	rapid.Check(t, func(t *rapid.T) {
		point := rapid.SliceOfN(rapid.Float64Range(0, 1), 2, 2)
		x, y := point.Draw(t, "x"), point.Draw(t, "y")
		for name, formula := range formulas {
			k := kernel.Must(kernel.Spec{Name: name, Dim: 2, Degree: 5, Sigma: arith.MustDecimal("0.75")})
			want := formula(math.Hypot(x[0]-y[0], x[1]-y[1])/sigma, (x[0]*y[0]+x[1]*y[1])/(sigma*sigma))
			for _, got := range []float64{valueOn(arith.Float64, k, x, y), valueOn(arith.DoubleDouble, k, x, y), valueOn(arith.Multiprecision(192), k, x, y)} {
				if !(math.Abs(got-want) <= 1e-14*max(1, want)) {
					t.Fatalf("%s is %v, want %v", name, got, want)
				}
			}
		}
	})
}
