package quad

import (
	"fmt"
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

func unitBox(dim int) Box { return Box{Dim: dim, Hi: arith.MustDecimal("1")} }

func mustTarget(t testing.TB, text string, dim int) *Target {
	t.Helper()
	target, err := NewTarget(t.Context(), expr.MustParse(text), unitBox(dim))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return target
}

func outline(points []Singularity) string {
	var parts []string
	for _, point := range points {
		part := point.At.String()
		if point.Jump {
			part += "j"
		}
		if point.Isolated {
			part += "i"
		}
		if point.Below > 1 || point.Above > 1 {
			part += fmt.Sprintf("^%d,%d", point.Below, point.Above)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestSingularitiesAreFound(t *testing.T) {
	for text, want := range map[string]string{
		"sin(3*x)/(1 + x^2)": "", "abs(x - 0.499)": "0.499", "step(x1 - 0.3)": "0.3j", "sign(x - 1/3)": "1/3ji",
		"floor(3*x)": "1/3j 2/3j 1i", "sqrt(x)": "0^1,2", "abs(x - 1/3)^1.5": "1/3^2,2", "x*log(x)": "0^1,6", "x^x": "0^1,6",
		"sqrt(sin(pi*x))": "0^1,2 1^2,1", "max(x^2, 0.5)": "0.707106781187", "abs(sin(10*x))": "0.314159265359 0.628318530718 0.942477796077",
		"max(0, 1 - 1e6*abs(x - 0.3))": "0.299999 0.3 0.300001", "abs(abs(x - 0.5) - 0.25)": "0.25 0.5 0.75",
		"sqrt(x^2 - x + 0.25)": "0.5^2,2", "sqrt(1 - cos(x - 1/e))": "0.367879441171^2,2", "max(abs(x), x)": "",
		"step(1e-40 - (x - 0.3)^2)": "0.3j 0.3j", "sin(x)/x": "0", "x*sin(1/x)": "0",
		"(x - sin(x))/x^3": "0", "abs((x - sin(x))/x^3 - 0.165)": "0 0.448284347224", "exp(-1/x)": "0", "1/(1 + exp(1/x))": "0",
		"atan(1/(x - 0.5))": "0.5j", "sqrt(max(x - 0.5, 0))": "0.5^1,2", "abs(x^3 - 1.5*x^2 + 0.75*x - 0.125)": "0.5",
	} {
		if got := outline(mustTarget(t, text, 1).Singularities(0)); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestRootsRefineToAnyPrecision(t *testing.T) {
	const bits = 3000
	got := mustTarget(t, "abs(x^2 - 0.5)", 1).Singularities(0)[0].At.Big(bits)
	want := new(big.Float).SetPrec(bits + 64).Sqrt(big.NewFloat(0.5))
	if off := arith.BigLog2(want.Sub(want, got)); off > -bits+2 {
		t.Errorf("off by 2^%.0f", off)
	}
}

func TestBadTargetsNameThePoint(t *testing.T) {
	for _, test := range []struct {
		text string
		dim  int
		want string
	}{
		{"1/x", 1, "unbounded near x = 0"}, {"log(x)", 1, "unbounded near x = 0"}, {"1/(x - 0.3)", 1, "unbounded near x = 0.3"},
		{"tan(2*x)", 1, "unbounded near x = 0.785398163397"}, {"exp(1/x)", 1, "unbounded near x = 0"}, {"x^-0.01", 1, "unbounded near x = 0"},
		{"1/(x^2 - x + 0.25)", 1, "unbounded near x = 0.5"}, {"log(1 - log(x))", 1, "unbounded near x = 0"},
		{"sqrt(x - 0.5)", 1, "between 0 and 0.5"}, {"(x - 0.5)^1.5", 1, "undefined at x ="}, {"sqrt((x - 0.3)^2 - 1e-20)", 1, "undefined at x = 0.3"},
		{"floor(1/x)", 1, "more than 10000"}, {"floor(1e6*x)", 1, "more than 10000"}, {"x + 1/0", 1, "divides by zero"},
		{"x*9^9^9^9", 1, "undefined"}, {"x*inf", 1, "inf"}, {"y", 1, "unknown name y"}, {"x", 2, "unknown name x"},
		{"1/(x1 + x2)", 2, "unbounded near x1 = 0, x2 = 0"}, {"log(x1)*x2", 2, "unbounded near x1 = 0"}, {"1/(x1 - x2 + 0.1)", 2, "unbounded near"},
		{"sqrt(x1 - x2)", 2, "at x1 ="}, {"log((x1 - 0.3)^2 + (x2 - 0.6)^2 + x3^2)", 3, "unbounded near x1 = 0.3, x2 = 0.6, x3 = 0"},
	} {
		if _, err := NewTarget(t.Context(), expr.MustParse(test.text), unitBox(test.dim)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.text, err, test.want)
		}
	}
}

func TestSeamsAreSortedByDirection(t *testing.T) {
	for text, want := range map[string]string{
		"abs(x1 - 0.5)*sqrt(x2)": "0.5|0^1,2|false", "abs(x1 - x2)": "||true", "sqrt(x1*x2)": "0^1,2|0^1,2|false",
		"sqrt((x1 - 0.5)^2 + (x2 - 0.25)^2)": "0.5|0.25|false", "1/(1 + x1 + x2)": "||false", "sin(x1*x2)/x1": "||false",
		"sin(x1 - x2)/(x1 - x2)": "||true", "x1*x2/(x1^2 + x2^2)": "||false",
	} {
		target := mustTarget(t, text, 2)
		if got := fmt.Sprintf("%s|%s|%v", outline(target.Singularities(0)), outline(target.Singularities(1)), target.Oblique()); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestSamplerTakesLimitsAndSurvivesCancellation(t *testing.T) {
	for _, test := range []struct {
		text    string
		x, want float64
	}{
		{"x*log(x)", 0, 0}, {"sin(x)/x", 0, 1}, {"x^x", 0, 1}, {"(x - sin(x))/x^3", 1e-30, 1.0 / 6}, {"(x - sin(x))/x^3", 0, 1.0 / 6},
		{"1/(1 + exp(1e4*(x - 0.5)))", 1, 0}, {"exp(-1e12*(x - 0.3)^2)", 1, 0}, {"exp(-1/x)", 0, 0}, {"(1e20 + x) - 1e20", 0.3, 0.3},
	} {
		var got float64
		err := NewSampler(arith.Float64, mustTarget(t, test.text, 1)).Eval(&got, []float64{test.x})
		if err != nil || math.Abs(got-test.want) > 1e-14 {
			t.Errorf("%s at %v: got %v, %v", test.text, test.x, got, err)
		}
	}
	var got float64
	if err := NewSampler(arith.Float64, mustTarget(t, "step(x - 0.3)", 1)).Exact(&got, []*big.Rat{big.NewRat(3, 10)}); err != nil || got != 1 {
		t.Errorf("step at its jump: got %v, %v", got, err)
	}
}

func checkGauss[T any](t *testing.T, f arith.Field[T], n int) {
	nodes, weights := GaussLegendre(f, n)
	powers, sum, one := f.Vector(n), f.New(), f.New()
	for i := range nodes {
		f.PowInt(&powers[i], &nodes[i], 2*n-1)
	}
	f.Dot(sum, powers, weights)
	f.MulInt(sum, sum, 2*n)
	f.SetInt(one, 1)
	if f.Sub(sum, sum, one); arith.Log2(f, sum) > math.Log2(float64(8*n))-float64(f.Bits()) {
		t.Errorf("%d points at %d bits: off by 2^%.0f", n, f.Bits(), arith.Log2(f, sum))
	}
}

func TestGaussIsExactForItsDegree(t *testing.T) {
	for _, n := range []int{1, 2, 7, 30, 101, 400} {
		checkGauss(t, arith.Float64, n)
		checkGauss(t, arith.DoubleDouble, n)
		checkGauss(t, arith.Multiprecision(700), n)
	}
}
