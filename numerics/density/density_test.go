package density_test

import (
	"context"
	"fmt"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/density"
	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

func distance(ctx context.Context, k *kernel.Kernel, n int, function string, domain nodes.Domain, digits int) (arith.Estimate, error) {
	target, err := quad.NewTarget(ctx, expr.MustParse(function), quad.Box{Dim: 1, Lo: domain.Lo, Hi: domain.Hi})
	if err != nil {
		return arith.Estimate{}, err
	}
	span, err := density.Monomials(k, n, domain)
	if err != nil {
		return arith.Estimate{}, err
	}
	projection, err := density.Project(ctx, span, target, digits)
	return projection.Distance, err
}

func series(exponents string) *kernel.Kernel {
	return kernel.Must(kernel.Spec{Name: "series", Dim: 1, Exponents: exponents})
}

func Example() {
	ctx := context.Background()
	lacunary := kernel.Must(kernel.Spec{Name: "lacunary", Dim: 1})
	fmt.Println("dense:", density.Decide(lacunary, nodes.Unit).Continuous)

	target, _ := quad.NewTarget(ctx, expr.MustParse("x"), quad.Box{Dim: 1, Hi: arith.MustDecimal("1")})
	span, _ := density.Monomials(lacunary, 22, nodes.Unit)
	projection, _ := density.Project(ctx, span, target, 3)
	fmt.Println("distance:", projection.Distance.Format(3))
	// Output:
	// dense: no
	// distance: 1.99e-03
}

// The distance of x^m from the powers e is Π |m - e|/(m + e + 1), over sqrt(2m + 1).
func TestMuntzProduct(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		k := series(rapid.SampledFrom([]string{"k", "3*k + 2", "k^2", "k^3 + 100", "2^k", "5^k - 1"}).Draw(t, "exponents"))
		n, digits := rapid.IntRange(1, 16).Draw(t, "n"), rapid.SampledFrom([]int{8, 25}).Draw(t, "digits")
		m := big.NewRat(rapid.Int64Range(1, 30).Draw(t, "numerator"), rapid.Int64Range(1, 3).Draw(t, "denominator"))
		square := new(big.Rat).Add(m, m)
		square.Inv(square.Add(square, big.NewRat(1, 1)))
		for _, term := range k.Terms(n, 256) {
			e, _ := term.Exponent.Rat(nil)
			factor := new(big.Rat).Sub(m, e)
			factor.Quo(factor, e.Add(e, m).Add(e, big.NewRat(1, 1)))
			square.Mul(square, factor.Mul(factor, factor))
		}
		want := new(big.Float).SetPrec(256).SetRat(square)
		got, err := distance(t.Context(), k, n, fmt.Sprintf("x^(%v)", m), nodes.Unit, digits)
		if err != nil || got.Digits() < digits || want.Sqrt(want).Cmp(got.Lower()) < 0 || want.Cmp(got.Upper()) > 0 {
			t.Fatalf("got %v ± %v, want %v; %v", got.Value, got.Err, want, err)
		}
	})
}

func TestPolynomialsDoNotMindAShift(t *testing.T) {
	var first string
	for _, shift := range []int64{0, -3, -10, 10, 100_000} {
		domain := nodes.Domain{Lo: arith.NewDecimal(shift, -1), Hi: arith.NewDecimal(shift+10, -1)}
		got, err := distance(t.Context(), series("k"), 1, "0", nodes.Unit, 8)
		if err != nil || !got.IsExact() {
			t.Fatalf("the distance of 0 is %v, %v", got, err)
		}
		expdot := kernel.Must(kernel.Spec{Name: "expdot", Dim: 1, Sigma: arith.MustDecimal("1")})
		if got, err = distance(t.Context(), expdot, 24, fmt.Sprintf("abs(x - (%v) - 0.3)", domain.Lo), domain, 12); err != nil || got.Digits() < 12 {
			t.Fatalf("on %v: %d digits, %v", domain, got.Digits(), err)
		}
		if first == "" {
			first = got.Format(12)
		}
		if got.Format(12) != first {
			t.Errorf("on %v: %s, but %s on [0, 1]", domain, got.Format(12), first)
		}
	}
}

func TestVerdictsFollowTheDomain(t *testing.T) {
	for _, c := range []struct{ exponents, lo, want string }{
		{"k + 1", "0", "no yes"},
		{"k + 1", "0.5", "yes yes"},
		{"k + 1", "-1", "no yes"},
		{"2*k", "0", "yes yes"},
		{"2*k", "-1", "no no"},
		{"3*k", "-1", "yes yes"},
		{"k*(k + 1)/2", "0.5", "no no"},
		{"3^k - 1", "0", "no no"},
	} {
		verdict := density.Decide(series(c.exponents), nodes.Domain{Lo: arith.MustDecimal(c.lo), Hi: arith.MustDecimal("1")})
		if got := fmt.Sprintf("%s %s", verdict.Continuous, verdict.L2); got != c.want {
			t.Errorf("%s on [%s, 1]: %s, want %s (%s)", c.exponents, c.lo, got, c.want, verdict.Reason)
		}
	}
}

func BenchmarkDistance(b *testing.B) {
	for name, c := range map[string]struct {
		spec   kernel.Spec
		target string
	}{
		"lacunary":    {kernel.Spec{Name: "lacunary", Dim: 1}, "x"},
		"polynomials": {kernel.Spec{Name: "expdot", Dim: 1, Sigma: arith.MustDecimal("1")}, "abs(x - 0.3)"},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := distance(b.Context(), kernel.Must(c.spec), 256, c.target, nodes.Unit, 8); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
