package arith

import (
	"errors"
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"
)

var decimalText = rapid.StringMatching(`[-+]?([0-9]{1,25}\.?[0-9]{0,25}|\.[0-9]{1,9})([eE][-+]?[0-3]?[0-9]{1,2})?`)

func TestDecimalsMatchMathBig(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, other := decimalText.Draw(t, "text"), MustDecimal(decimalText.Draw(t, "other"))
		d := MustDecimal(text)
		want, _ := new(big.Rat).SetString(text)
		nearest, _ := want.Float64()
		if d.Rat().String() != want.String() || d.Float64() != nearest || MustDecimal(d.String()) != d {
			t.Fatalf("%s reads as %v, near %v", text, d, d.Float64())
		}
		if d.Sign() != want.Sign() || d.Cmp(other) != want.Cmp(other.Rat()) {
			t.Fatalf("%v and %v compare wrongly", d, other)
		}
		if log := BigLog2(new(big.Float).SetRat(want)) * math.Log10(2); math.Abs(d.Log10()-log) > 1e-11 {
			t.Fatalf("log10 %v is %v, want %v", d, d.Log10(), log)
		}
		if list := NewDecimals(other, d, other); list.At(0) != other || list.At(1) != d || list.At(2) != other {
			t.Fatalf("a list changes %v or %v", d, other)
		}
	})
}

func TestParseDecimalRefuses(t *testing.T) {
	for text, want := range map[string]error{
		"": ErrNotANumber, ".": ErrNotANumber, "1e": ErrNotANumber, "1.2.3": ErrNotANumber, "0x10": ErrNotANumber, "NaN": ErrNotANumber,
		"1e100001": ErrExponentLimit, "1e-99999999999999999999": ErrExponentLimit,
	} {
		if _, err := ParseDecimal(text); !errors.Is(err, want) {
			t.Errorf("%q gives %v, want %v", text, err, want)
		}
	}
}
