package expr

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

var rowValues = map[string]Value{
	"N": {Infinite: true}, "M": {Number: arith.MustDecimal("16")}, "R": {Number: arith.MustDecimal("1e100")},
	"x": {Number: arith.MustDecimal("0.3")}, "epsilon": {Number: arith.MustDecimal("0.1")},
	"kernel": {Word: "gaussian"}, "loss": {Word: "epsilon"}, "target": {Word: "abs(x-0.5)"},
	"centers": {Word: "data"}, "data": {Word: "runs.csv"},
}

func row(name string) (Value, bool) {
	value, ok := rowValues[name]
	return value, ok
}

var values = map[string]string{
	"0.5/sqrt(log10(R))": "0.05", "1/3": "0.333333333333", "2/3": "0.666666666667", "pi": "3.14159265359",
	"0.1 + 0.2 - 0.3": "0", "1.000000000005": "1", "1.000000000015": "1.00000000002", "0.9999999999996": "1",
	"0.9999999999994": "0.999999999999", "1e-400*3": "3e-400", "R^1000": "1e100000", "-2^2": "-4", "(-2)^(6/2)": "-8",
	"0^0": "1", "floor(log2(M))": "4", "floor(log(e^3))": "3", "floor(sqrt(2)^2)": "2", "sin(pi)": "0", "8^(1/3)": "2",
	"sqrt(2 - sqrt(2)^2)": "0", "sign(cos(pi/2))": "0", "step(x - 0.3)": "1", "exp(-1e4)": "1.13548386531e-4343",
	"(1 + exp(-1000)) - 1": "5.07595889755e-435", "1e-30 - sin(1e-30)": "1.66666666667e-91", "sin(1e22)": "-0.852200849767",
	"(1e5000 + 1) - 1e5000": "1", "1/N": "0", "2*N": "inf", "min(N, 64)": "64", "atan(N)": "1.57079632679",
	"kernel": "gaussian", "tanh(1e-20)": "1e-20", "max(0, -pi)": "0", "exp(-1e8) + 1": "1",
}

func TestEvaluate(t *testing.T) {
	for text, want := range values {
		if got, err := MustParse(text).Evaluate(row); err != nil || got.String() != want {
			t.Errorf("%s = %v, %v; want %s", text, got, err, want)
		}
	}
}

var refusals = map[string]string{
	"9^9^9^9": "too large", "1/0": "divides by zero", "1/(0.1 + 0.2 - 0.3)": "divides by zero", "1/sin(pi)": "undefined",
	"R^1001": "±100000", "exp(-1e7)": "±100000", "exp(-1e30)": "±100000", "exp(1e30)": "too large", "sqrt(-1)": "not negative",
	"log(1 - pi)": "undefined", "(-8)^(1/3)": "integer powers", "(-2)^pi": "undefined", "N - N": "undefined", "-N": "-inf",
	"kernel + 1": "not a number", "y": "no value", "tan(pi/2)": "undefined", "sin(1e90000)": "too many digits",
}

func TestRefusals(t *testing.T) {
	for text, want := range refusals {
		if got, err := MustParse(text).Evaluate(row); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s = %v, %v; want the error %q", text, got, err, want)
		}
	}
}

var truths = map[string]bool{
	"0.1 + 0.2 == 0.3": true, "1/3 == 0.333333333333": false, "R <= 1e30 or N > 16": true, "N == inf": true,
	"M < inf and not M > 16": true, "1 < M <= 16": true, "1 < M < 16": false, "2*N > R": true, "sqrt(2)^2 == 2": true,
	"R + 1 > R": true, "1 + exp(-1000) > 1": true, "kernel == gaussian": true, "'gaussian' != kernel": false,
	"kernel == laplace": false, "loss == epsilon": true, "centers == data": true, "data == 'runs.csv'": true,
	"target == abs(x - 0.50)": true, `target == "abs( x - .5)"`: true, "target == x": false,
	"(M > 20 or M < 17) and (x + 1)*2 == 2.6": true, "M == 16 or 1/0 > 1": true, "1e-400 > 0": true,
}

func TestConditions(t *testing.T) {
	for text, want := range truths {
		c, err := ParseCondition(text)
		if err != nil {
			t.Fatal(text, err)
		}
		if got, err := c.Holds(row); err != nil || got != want {
			t.Errorf("%s is %v, %v", text, got, err)
		}
	}
}

func TestConditionMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"sigam < 1": `"sigma"`, "kernle == gaussian": "unknown name", "sigma": "not a condition", "sigma = 1": "write ==",
		"(sigma < 1) + 1 > 0": "not a number", "sigma < 1 AND sigma > 0": "lower case", "kernel < 'a'": "only == and !=",
	} {
		c, err := ParseCondition(text)
		if err == nil {
			err = c.Check("sigma", "kernel")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

// formulas draws expressions in x that use every operation.
func formulas(depth int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		if depth == 0 || rapid.IntRange(0, 5).Draw(t, "leaf") == 0 {
			return rapid.SampledFrom([]string{"x", "x", "x", "1", "2", "3", "0.3", "0.5", "1.5", "pi", "e", "1e-9", "40"}).Draw(t, "atom")
		}
		form := rapid.SampledFrom(strings.Fields(`(%s+%s) (%s-%s) (%s*%s) (%s/%s) (%s)^(%s) min(%s,%s) max(%s,%s) (1-%s) (%s-1)
			(-%s) abs(%s) sqrt(%s) exp(%s) log(%s) log10(%s) log2(%s) sin(%s) cos(%s) tan(%s) atan(%s) sinh(%s) cosh(%s) tanh(%s)
			floor(%s) sign(%s) step(%s)`)).Draw(t, "form")
		var operands []any
		for range strings.Count(form, "%s") {
			operands = append(operands, formulas(depth-1).Draw(t, "operand"))
		}
		return fmt.Sprintf(form, operands...)
	})
}

// checkFastPath compares Evaluate with its own exact route.
func checkFastPath(t rapid.TB, e *Expr) {
	got, err := e.Evaluate(row)
	if err != nil || !got.isFinite() {
		return
	}
	constant, err := e.root.constant(row)
	if err != nil {
		t.Fatalf("%s = %v, but folding gives %v", e, got, err)
	}
	if want, err := roundConstant(constant); err == nil && want != got.Number {
		t.Fatalf("%s = %v, want %v", e, got, want)
	}
}

func TestFastPathAgreesWithExactRoute(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) { checkFastPath(t, MustParse(formulas(4).Draw(t, "formula"))) })
}

func BenchmarkEvaluate(b *testing.B) {
	e := MustParse("0.5/sqrt(log10(R))")
	for b.Loop() {
		if _, err := e.Evaluate(row); err != nil {
			b.Fatal(err)
		}
	}
}
