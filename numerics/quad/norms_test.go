package quad

import (
	"math/big"
	"testing"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

// checkEstimate requires the digits, and that the error covers the true value, given as a formula.
func checkEstimate(t *testing.T, name string, got arith.Estimate, formula string, digits int) {
	t.Helper()
	want, err := expr.MustParse(formula).At(nil, 256)
	if err != nil {
		t.Fatal(err)
	}
	if got.Digits() < digits {
		t.Errorf("%s: only %d digits: %v ± %v, want %v", name, got.Digits(), got.Float64(), got.Err, want.Float64())
	} else if off := got.Sub(want); new(big.Float).Abs(off.Value).Cmp(off.Err) > 0 {
		t.Errorf("%s: got %v ± %.2g, but it is off by %.2g", name, got.Float64(), got.Err, off.Value)
	}
}

type normCase struct{ target, squared, sup string }

func checkNorms[T any](t *testing.T, field arith.Field[T], test normCase, dim, digits int) {
	t.Helper()
	samples := 0
	got, err := Norms(t.Context(), field, mustTarget(t, test.target, dim), Residual[T]{
		Digits: digits, L2: true, Sup: true,
		Eval: func(values []T, b *Block[T]) error {
			samples += len(values)
			field.Copy(values, b.Target)
			return nil
		},
	})
	if err != nil {
		t.Fatalf("%s: %v", test.target, err)
	}
	t.Logf("%s: %d digits from %d samples", test.target, digits, samples)
	checkEstimate(t, "L2 of "+test.target, got.L2, "sqrt("+test.squared+")", digits)
	checkEstimate(t, "sup of "+test.target, got.Sup, test.sup, digits)
}

func TestNormsOnTheLine(t *testing.T) {
	for _, test := range []normCase{
		{"0", "0", "0"},
		{"3", "9", "3"},
		{"sin(3*x)", "1/2 - sin(6)/12", "1"},
		{"sin(200*pi*x)", "1/2", "1"},
		{"abs(x - 0.499)", "(0.499^3 + 0.501^3)/3", "0.501"},
		{"1 - abs(x - 1/3)^1.5", "1 - 0.8*((1/3)^2.5 + (2/3)^2.5) + ((1/3)^4 + (2/3)^4)/4", "1"},
		{"1 - sqrt(x)", "1/6", "1"},
		{"1 - x^0.1", "1 - 2/1.1 + 1/1.2", "1"},
		{"1 - x^(1/pi)", "1 - 2/(1 + 1/pi) + 1/(1 + 2/pi)", "1"},
		{"x*log(x)", "2/27", "1/e"},
		{"sqrt(x*(1 - x))", "1/6", "1/2"},
		{"x*step(0.7 - x^2)", "0.7^1.5/3", "sqrt(0.7)"},
		{"floor(4*x)", "14/4", "4"},
		{"exp(-1e8*(x - 0.3137)^2)", "sqrt(pi/2e8)", "1"},
		{"1 + 1e-3*exp(-1e8*(x*x - 0.6*x + 0.09))", "1 + 2e-3*sqrt(pi/1e8) + 1e-6*sqrt(pi/2e8)", "1.001"},
		{"1/sqrt(1 + 1e12*(x - 0.3)^2)", "(atan(3e5) + atan(7e5))/1e6", "1"},
		{"max(0, 1 - 1e5*abs(x - 0.3))", "2e-5/3", "1"},
		{"x^1000", "1/2001", "1"},
		{"1e-200*exp(x)", "1e-400*(e^2 - 1)/2", "1e-200*e"},
	} {
		checkNorms(t, arith.DoubleDouble, test, 1, 8)
		checkNorms(t, arith.Multiprecision(256), test, 1, 30)
	}
}

func TestNormsInThePlane(t *testing.T) {
	for _, test := range []normCase{
		{"sin(3*x1)*cos(x2)", "(1/2 - sin(6)/12)*(1/2 + sin(2)/4)", "1"},
		{"x1", "1/3", "1"},
		{"abs(x1 - 0.3)*sqrt(x2)", "(0.3^3 + 0.7^3)/6", "0.7"},
		{"1 - abs(x1 - x2)", "1/2", "1"},
		{"max(x1, x2)", "1/2", "1"},
		{"step(0.16 - (x1 - 0.5)^2 - (x2 - 0.5)^2)", "0.16*pi", "1"},
		{"step(1e-6 - (x1 - 0.31)^2 - (x2 - 0.77)^2)", "1e-6*pi", "1"},
		{"x1*step(1 - x1^2 - x2^2)", "pi/16", "1"},
		{"sqrt(abs(x1 - x2))", "1/3", "1"},
		{"max(0, 0.3 - sqrt((x1 - 0.5)^2 + (x2 - 0.4)^2))", "pi*0.3^4/6", "0.3"},
		{"exp(-1e6*((x1 - 0.3)^2 + (x2 - 0.6)^2))", "pi/2e6", "1"},
		{"sin(pi*(x1 + x2))", "1/2", "1"},
	} {
		checkNorms(t, arith.Float64, test, 2, 10)
	}
}

func TestNormsInSpace(t *testing.T) {
	for _, test := range []normCase{
		{"exp(x1 + x2 - x3)", "(e^2 - 1)^2*(1 - e^-2)/8", "e^2"},
		{"max(0, 1 - x1 - x2 - x3)", "1/60", "1"},
		{"max(x1, x2, x3)", "3/5", "1"},
		{"step(0.16 - (x1 - 0.5)^2 - (x2 - 0.5)^2 - (x3 - 0.5)^2)", "4/3*pi*0.4^3", "1"},
	} {
		checkNorms(t, arith.Float64, test, 3, 8)
	}
	checkNorms(t, arith.Float64, normCase{"x1*x2*sin(2*x3)*x4*x5", "(1/2 - sin(4)/8)/81", "1"}, 5, 5)
}
