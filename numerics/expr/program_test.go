package expr

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// evaluateOn returns e at x on one rung, and log2 of the error that it claims.
func evaluateOn[T any](field arith.Field[T], e *Expr, x float64) (value *big.Float, log2Err float64) {
	program, err := Compile(field, e, []string{"x"})
	if err != nil {
		return nil, unknown
	}
	at, z := field.Vector(1), field.New()
	field.SetFloat64(&at[0], x)
	program.Eval(z, at)
	return field.Big(z), program.Log2Error()
}

func TestErrorBoundsAndIntervalsHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e, x := MustParse(formulas(4).Draw(t, "formula")), rapid.Float64Range(-3, 3).Draw(t, "x")
		truth, truthErr := evaluateOn(arith.Multiprecision(1500), e, x)
		if truthErr == unknown {
			return
		}
		check := func(value *big.Float, log2Err float64) {
			if log2Err == unknown {
				return
			}
			if actual := arith.BigLog2(new(big.Float).Sub(value, truth)); actual > logSum(log2Err, truthErr)+1e-6 {
				t.Fatalf("%s at %v is off by 2^%.2f, but claims 2^%.2f", e, x, actual, log2Err)
			}
		}
		check(evaluateOn(arith.Float64, e, x))
		check(evaluateOn(arith.DoubleDouble, e, x))
		check(evaluateOn(arith.Multiprecision(192), e, x))

		bounds, ok := e.root.substitute(func(string) *node { return ratio(new(big.Rat).SetFloat64(x)) }).enclose(nil)
		if nearest, _ := truth.Float64(); ok && truthErr < arith.BigLog2(truth)-100 && !bounds.Contains(nearest) {
			t.Fatalf("%s at %v is %v, outside %v", e, x, nearest, bounds)
		}
	})
}

func TestCancellingFormsKeepTheirDigits(t *testing.T) {
	const x = 1e-9
	for text, want := range map[string]float64{
		"(exp(x) - 1)/x": 1 + x/2, "log(1 + x)/x": 1 - x/2, "(1 - cos(x))/x^2": 0.5, "sinh(x)/x": 1, "tanh(-x)/x": -1,
	} {
		value, log2Err := evaluateOn(arith.Float64, MustParse(text), x)
		if got, _ := value.Float64(); math.Abs(got-want) > 1e-15 || log2Err > -44 {
			t.Errorf("%s = %v ± 2^%.0f, want %v", text, got, log2Err, want)
		}
	}
}

func TestEvalDoesNotAllocate(t *testing.T) {
	field := arith.Multiprecision(256)
	program, err := Compile(field, MustParse("abs(x - 0.5)^1.5*exp(-x) + sin(pi*x)/(1 + x^2)"), []string{"x"})
	if err != nil {
		t.Fatal(err)
	}
	at, z := field.Vector(1), field.New()
	field.SetFloat64(&at[0], 0.3)
	if count := testing.AllocsPerRun(10, func() { program.Eval(z, at) }); count != 0 {
		t.Errorf("%v allocations", count)
	}
}
