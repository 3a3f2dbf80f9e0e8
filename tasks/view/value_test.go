package view

import "testing"

func TestShort(t *testing.T) {
	for text, want := range map[string]string{
		"1.2345678e-400": "1.235e-400", "9.9999e+03": "1.000e4", "1.2e-02": "0.012", "1.0000000e+00": "1.000", "0.2": "0.2",
		"1000": "1000", "1e100": "1e100", "100000000": "1e8", "-2.5000e+01": "-25.00", "0": "0", "inf": "inf",
		"gaussian": "gaussian", "": "", "3.14159e+250000": "3.142e250000", "0.001": "0.001", "exp(x)": "exp(x)",
	} {
		if got := Parse(text).Short(); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestOrderHoldsAtAnyExponent(t *testing.T) {
	rising := []string{"-1e400", "-2", "-1e-400", "0", "1e-5000", "1.000000001e-5000", "2e-400", "1", "1e5000", "inf", "word"}
	for i, low := range rising {
		for _, high := range rising[i+1:] {
			if Parse(low).Cmp(Parse(high)) != -1 || Parse(high).Cmp(Parse(low)) != 1 || Parse(low).Cmp(Parse(low)) != 0 {
				t.Errorf("%s and %s are out of order", low, high)
			}
		}
	}
}
