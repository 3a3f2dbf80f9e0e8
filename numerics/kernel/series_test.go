package kernel

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

func seriesSpec(coefficients, exponents string) Spec {
	return Spec{Name: "series", Dim: 1, Coefficients: coefficients, Exponents: exponents}
}

func TestSeriesSumsToItsClosedForm(t *testing.T) {
	const bits = 600
	for _, test := range [][3]string{
		{"", "", "1/(1 - t/2)"},
		{"(k + 1)/3^k", "2*k", "1/(1 - t^2/3)^2"},
		{"k^2*exp(-k)", "k + 1", "t*(t/e)*(1 + t/e)/(1 - t/e)^3"},
		{"1/(k + 1)/2^k", "k + 1", "-2*log(1 - t/2)"},
		{"(1 + (-1)^k)/2^k", "k", "2/(1 - t^2/4)"},
		{"2^-k + 3^-k", "k", "1/(1 - t/2) + 1/(1 - t/3)"},
		{"step(2 - k)", "4 - 2*k", "1 + t^2 + t^4"},
		{"2^-k", "k + (-1)^k", "(t + 1/2)/(1 - t^2/4)"},
	} {
		f := arith.Multiprecision(bits)
		program := Compile(f, Must(seriesSpec(test[0], test[1])).Profile)
		for _, at := range []*big.Rat{big.NewRat(-3, 7), big.NewRat(1, 1)} {
			values := f.Vector(1)
			f.SetRat(&values[0], at)
			program.Run(values, values)
			want, _ := expr.MustParse(test[2]).At(map[string]*big.Rat{"t": at}, bits)
			if off := arith.BigLog2(new(big.Float).Sub(f.Big(&values[0]), want.Value)); off > -bits {
				t.Errorf("%q at %v is off by 2^%.0f", test, at, off)
			}
		}
	}
}

func TestSeriesExponents(t *testing.T) {
	for _, test := range []struct {
		coefficients, exponents, first string
		sums                           Reciprocals
	}{
		{"", "", "0 1 2", Reciprocals{Diverges, Diverges, Diverges}},
		{"k/2^k", "2*k + 1", "3 5 7", Reciprocals{Diverges, Converges, Diverges}},
		{"(1 + cos(pi*k))/2^k", "3*k", "0 6 12", Reciprocals{Diverges, Diverges, Converges}},
		{"sin(k)^2/2^k", "k", "1 2 3", Reciprocals{Diverges, Diverges, Diverges}},
		{"", "k*(k + 1)/2", "0 1 3", Reciprocals{Converges, Converges, Converges}},
		{"", "2^k - 1", "0 1 3", Reciprocals{Converges, Converges, Converges}},
		{"", "2^(2^k)", "2 4 16", Reciprocals{Converges, Converges, Converges}},
		{"", "k + floor(1.5^k)", "1 2 4", Reciprocals{Converges, Converges, Converges}},
		{"", "(3*k - 100)^2", "1 4 16", Reciprocals{Converges, Converges, Converges}},
		{"", "k + floor(k*log(k + 1))", "0 1 4", Reciprocals{Diverges, Undecided, Undecided}},
		{"", "k + floor(k*log(k + 1)^2)", "0 1 4", Reciprocals{Converges, Converges, Converges}},
	} {
		k, err := New(seriesSpec(test.coefficients, test.exponents))
		if err != nil {
			t.Errorf("%v: %v", test, err)
			continue
		}
		terms := k.Terms(3, 64)
		first := fmt.Sprint(terms[0].Exponent, terms[1].Exponent, terms[2].Exponent)
		if sums := k.Reciprocals(); first != test.first || sums != test.sums {
			t.Errorf("%v: got %s and %v", test, first, sums)
		}
		if err := k.Admits(arith.Decimal{}, arith.MustDecimal("1")); err != nil {
			t.Errorf("%v: %v", test, err)
		}
	}
}

func TestFiniteSeriesHasARank(t *testing.T) {
	spec := seriesSpec("max(0, 3 - k)", "2*k")
	spec.Dim = 2
	if got := Must(spec).Rank; got != 1+3+5 {
		t.Errorf("rank %d", got)
	}
}

func TestSeriesRefusals(t *testing.T) {
	for _, test := range [][3]string{
		{"1", "k", "diverges where x.y is 1"}, {"1/(k + 1)", "k", "diverges"}, {"2^-k*(1000 - k)", "k", "k = 1002 it is negative"},
		{"(-2)^-k", "k", "k = 1 it is negative"}, {"1/k", "k", "at k = 0"}, {"0", "k", "all 0"}, {"2^-j", "k", "unknown name j"},
		{"", "k/2", "at k = 1 it is 0.5"}, {"", "k - 1", "at k = 0 it is -1"}, {"", "floor(k/2)", "k = 0 and k = 1 both give 0"}, {"", "3", "must differ"},
	} {
		k, err := New(seriesSpec(test[0], test[1]))
		if err == nil {
			err = k.Admits(arith.Decimal{}, arith.MustDecimal("1"))
		}
		if err == nil || !strings.Contains(err.Error(), test[2]) {
			t.Errorf("%q: got %v", test, err)
		}
	}
}
