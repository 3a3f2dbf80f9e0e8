package cpu

import "testing"

func TestVariableCapsTheSet(t *testing.T) {
	for name, want := range map[string]Set{"": Widest(), "portable": Portable, "avx2": min(AVX2, Widest()), "avx512": Widest()} {
		if got, err := choose(name); got != want || err != nil {
			t.Errorf("%q gives %v, %v; want %v", name, got, err, want)
		}
	}
	if got, err := choose("sse"); got != Portable || err == nil {
		t.Errorf("an unknown name gives %v, %v", got, err)
	}
}
