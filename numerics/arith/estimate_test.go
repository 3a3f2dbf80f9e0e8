package arith

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

// drawEstimate returns an Estimate and a number that it allows, often at its edge.
func drawEstimate(t *rapid.T) (Estimate, *big.Rat) {
	value := rapid.OneOf(rapid.Float64Range(0.1, 10), rapid.SampledFrom([]float64{1, 9.9999999, 0.99999999999, 9.5})).Draw(t, "value") *
		math.Pow10(rapid.IntRange(-30, 30).Draw(t, "tens"))
	e := Relative(value, math.Pow(10, -rapid.Float64Range(0.5, 35).Draw(t, "digits")))
	truth, _ := e.Err.Rat(nil)
	truth.Mul(truth, big.NewRat(rapid.SampledFrom([]int64{2, -2, 1, 0}).Draw(t, "side"), 2))
	return e, truth.Add(truth, new(big.Rat).SetFloat64(value))
}

func contains(e Estimate, x *big.Rat) bool {
	lower, _ := e.Lower().Rat(nil)
	upper, _ := e.Upper().Rat(nil)
	return lower.Cmp(x) <= 0 && x.Cmp(upper) <= 0
}

func TestPrintedDigitsHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e, truth := drawEstimate(t)
		digits := e.Digits()
		if float64(digits) < e.Accuracy()*math.Log10(2)-1.4 {
			t.Fatalf("only %d digits of %.1f bits", digits, e.Accuracy())
		}
		if digits == 0 {
			return
		}
		printed := MustDecimal(e.Format(digits))
		unit := NewDecimal(1, int(printed.exponent)+len(printed.digits())-digits)
		if gap := truth.Sub(truth, printed.Rat()); gap.Abs(gap).Cmp(unit.Rat()) > 0 {
			t.Fatalf("%s is more than %v off", e.Format(digits), unit)
		}
	})
}

func TestErrorsPropagate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, x := drawEstimate(t)
		b, y := drawEstimate(t)
		larger := x
		if y.Cmp(x) > 0 {
			larger = y
		}
		for name, holds := range map[string]bool{
			"Add":     contains(a.Add(b), new(big.Rat).Add(x, y)),
			"Sub":     contains(a.Sub(b), new(big.Rat).Sub(x, y)),
			"Mul":     contains(a.Mul(b.Neg()).Abs(), new(big.Rat).Mul(x, y)),
			"Quo":     contains(a.Quo(b), new(big.Rat).Quo(x, y)),
			"Max":     contains(a.Max(b), larger),
			"Sqrt":    contains(a.Mul(a).Sqrt(), x),
			"Pow":     contains(a.Pow(big.NewRat(-1, 1)), new(big.Rat).Inv(x)),
			"Between": contains(Between(a.Upper(), a.Lower()), x),
		} {
			if !holds {
				t.Fatalf("%s loses the true value", name)
			}
		}
		if a.Sqrt().Accuracy() < a.Accuracy() || a.Mul(b).Accuracy() < min(a.Accuracy(), b.Accuracy())-1.3 {
			t.Fatal("an error bound is needlessly wide")
		}
	})
}

func TestFormat(t *testing.T) {
	of := func(text string) Estimate { return OfDecimal(MustDecimal(text)) }
	remote := Exact(10).Pow(big.NewRat(-200_000_000, 1))
	for want, got := range map[string]string{
		"1.2345678e+08":                       Exact(123456781).Format(8),
		"-1e-05":                              Exact(-1e-5).Format(1),
		"0":                                   Exact(0).Format(8),
		"":                                    Exact(math.NaN()).Format(8),
		"1.000e-100000":                       of("1e-100000").Format(4),
		"1.00e+7401":                          of("9.9996e7400").Format(3),
		"3.33333333333333333333333333333e-01": Exact(1).Quo(Exact(3)).Format(30),
		"1.0e-200000000":                      remote.Format(2),
		"1.00e+00":                            remote.Add(Exact(1)).Format(3),
		"1.0e+00±2.0e+00":                     Absolute(1, 2).String(),
		"unknown":                             Exact(1).Quo(Absolute(1, 2)).String(),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAgreementProvesNoMoreThanTheCoarsePrecision(t *testing.T) {
	if digits := Agreed(big.NewFloat(3), big.NewFloat(3)).Digits(); digits != 16 {
		t.Errorf("equal float64 values give %d digits", digits)
	}
	if Agreed(new(big.Float), new(big.Float)).Known() {
		t.Error("two zeros count as a result")
	}
}

func TestRound(t *testing.T) {
	for _, c := range []struct {
		exact  string
		digits int
		want   string
	}{
		{"1/3", 12, "0.333333333333"}, {"-2/3", 3, "-0.667"}, {"25/1000", 1, "0.02"}, {"35", 1, "40"},
		{"999999/1000000", 3, "1"}, {"0", 5, "0"}, {"123456e-4000", 2, "1.2e-3995"}, {"1e100", 12, "1e100"},
	} {
		x, _ := new(big.Rat).SetString(c.exact)
		if got := Round(x, c.digits); got != MustDecimal(c.want) {
			t.Errorf("%s rounds to %v, want %s", c.exact, got, c.want)
		}
		near := new(big.Float).SetPrec(200).SetRat(x)
		if got, want := Round(near, 12), Round(x, 12); got != want {
			t.Errorf("%s as a float rounds to %v, want %v", c.exact, got, want)
		}
	}
}
