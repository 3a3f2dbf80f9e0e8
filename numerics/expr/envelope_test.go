package expr

import (
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

func TestGrowthIsDecided(t *testing.T) {
	for text, want := range map[string][2]Verdict{
		"1/j": {Yes, No}, "1/j^1.0001": {Yes, Yes}, "j*exp(-j)": {Yes, Yes}, "(j/900)^2*exp(-j/900)": {Yes, Yes},
		"(-2)^(1 - j)": {Yes, Yes}, "sin(j)/j^2": {Yes, Yes}, "sin(j)/j": {Yes, Undecided}, "sin(j)": {Undecided, Undecided},
		"1": {No, No}, "j/(j + 1)": {No, No}, "2^j/j^50": {No, No}, "exp(-(j - 1000)^2)": {Yes, Yes}, "3^j/(j + 1)^j": {Yes, Yes},
		"1/(j*log(j + 1))": {Yes, No}, "1/(j*log(j + 1)^2)": {Yes, Yes}, "sqrt(j^2 + 1) - j": {Yes, No}, "1/j - 1/(j + 1)": {Yes, Yes},
		"4^j/2^(2*j)/j^2": {Yes, Yes}, "0.9^(2^j)*100^j": {Yes, Yes}, "1.001^(j^2)/2^j": {No, No}, "step(50 - j)*j": {Yes, Yes},
		"1 - cos(1/j)": {Yes, Yes}, "sin(1/j)": {Yes, No}, "pi/2 - atan(j)": {Yes, No}, "1 - tanh(j/10)": {Yes, Yes},
		"1/cosh(j/10)": {Yes, Yes}, "exp(-sqrt(j + 1))": {Yes, Yes}, "log(1 + 1/j)": {Yes, No}, "1/floor(j^1.5)": {Yes, Yes},
		"max(0, 1 - j/1e6)": {Yes, Yes}, "1/(1 + (j - 5000)^2)": {Yes, Yes}, "2^-(2^(2^j))": {Yes, Yes}, "1/2^(2^j)": {Yes, Yes},
		"j^(1/3)/j^(4/3)": {Yes, No}, "1/(j*(j + 1)/2)": {Yes, Yes}, "log(j)/j": {Yes, No}, "(1 + 1/j)^j": {No, No},
	} {
		vanishes, _ := MustParse(text).Eventually(Envelope.Vanishes)
		summable, _ := MustParse(text).Eventually(Envelope.Summable)
		if got := [2]Verdict{vanishes, summable}; got != want {
			t.Errorf("%s: vanishes and summable are %v, want %v", text, got, want)
		}
	}
}

func TestEnvelopesHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		inner := MustParse(rapid.SampledFrom([]string{"x", "1/x", "x/7", "1 + 3/x", "-x"}).Draw(t, "inner"))
		// Envelopes take constants that agree to 14 digits as equal, as cos(1e-9) and 1 do.
		e := MustParse(strings.NewReplacer("1e-9", "0.2", "40", "4").Replace(formulas(3).Draw(t, "formula"))).Substitute(map[string]*Expr{"x": inner})
		from := rapid.Int64Range(FirstEnvelope, 200).Draw(t, "from")
		envelope := e.Envelope(float64(from))
		if !envelope.defined {
			return
		}
		sum := arith.Nothing
		for _, j := range []int64{from, from + 1, from + 2, 3 * from, 1000 * from} {
			value, err := e.Term("x", j, 60)
			if err != nil {
				return
			}
			rounded, _ := value.Float64()
			size := arith.SizeOfBig(value)
			sum = sum.Plus(size)
			if slack := 1e-12 * max(1, envelope.Range().Smallest()); !envelope.Range().add(Interval{-slack, slack}).Contains(rounded) ||
				size < envelope.Least()-1e-6 || sum > envelope.Sum()+1e-6 {
				t.Fatalf("%s is %v at %d, outside %+v", e, rounded, j, envelope)
			}
		}
	})
}

func TestClassesLoseTheirPeriodicParts(t *testing.T) {
	for text, wantPeriod := range map[string]int{"(-2)^(1 - j)": 2, "cos(pi*j/2)/j": 4, "1/floor(j/3 + 1) + (-1)^j/j": 6, "1/j": 1} {
		e := MustParse(text)
		period := Period("j", e)
		if period != wantPeriod {
			t.Errorf("%s has period %d", text, period)
		}
		for j := range int64(12) {
			class := e.OnClass("j", period, int(j+1)%period)
			got, _ := class.Term("j", j+1, 80)
			want, _ := e.Term("j", j+1, 80)
			if class.Oscillates() || arith.BigLog2(new(big.Float).Sub(got, want)) > -70 {
				t.Errorf("%s at %d became %s", text, j+1, class)
			}
		}
	}
}

func TestUndefinedTermsAreNamed(t *testing.T) {
	err := MustParse("1/(j - 123456789)").CheckTerms("j", 1, 1<<40, 1, true)
	if err == nil || !strings.Contains(err.Error(), "at j = 123456789") {
		t.Errorf("got %v", err)
	}
	if err := MustParse("1/(j - 2.5)").CheckTerms("j", 1, 1<<40, 1, true); err != nil {
		t.Error(err)
	}
}
