package expr

import (
	"errors"
	"strings"
	"testing"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

var canonicalTexts = map[string]string{
	"-x^2": "-x^2", "(-x)^2": "(-x)^2", "2**-j": "2^-j", "(-2)^(1-j)": "(-2)^(1 - j)", "-2^2": "-2^2",
	"a^b^c": "a^b^c", "(a^b)^c": "(a^b)^c", "a-(b-c)": "a - (b - c)", "(a-b)-c": "a - b - c", "a/(b*c)": "a/(b*c)",
	"010 + .50 + 1E-3": "10 + 0.5 + 0.001", "1e-400": "1e-400", "+x": "x", "2^-x*3": "2^-x*3", "2*-x": "2*-x",
	"min(x,0.5 ,y)": "min(x, 0.5, y)", " abs( x-0.5 ) ^ s ": "abs(x - 0.5)^s", "2*e+1": "2*e + 1",
}

func TestCanonicalText(t *testing.T) {
	for text, want := range canonicalTexts {
		if got := MustParse(text).String(); got != want {
			t.Errorf("%q prints as %q, want %q", text, got, want)
		}
	}
}

var mistakes = map[string]string{
	"sni(x)":                                `column 1: unknown function sni (a product needs a *); did you mean "sin"?`,
	"2x":                                    "column 2: an operator is missing before x; did you mean 2*x?",
	"ln(x)":                                 "write log(x)",
	"1 + (x":                                "column 5: this ( is never closed",
	"x)":                                    "column 2: this ) closes nothing",
	"x +":                                   "ends after +",
	"":                                      "empty",
	"sin x":                                 "write sin(...)",
	"min(x)":                                "two or more",
	"log(x, 2)":                             "one argument",
	"0,5":                                   "decimal mark",
	"1.2.3":                                 "more than one decimal point",
	"x < 1":                                 "step(a - b)",
	"|x|":                                   "abs(...)",
	"π*x":                                   "write pi",
	"'x'":                                   "quotes",
	"1e100001":                              "±100000",
	strings.Repeat("(", 5000) + "x":         "more than 200 deep",
	strings.Repeat("-", 201) + "x":          "more than 200 deep",
	strings.Repeat("2^", 201) + "x":         "more than 200 deep",
	strings.Repeat("1+", MaxLength/2) + "1": "the limit is 10000",
}

func TestMistakesAreExplained(t *testing.T) {
	for text, want := range mistakes {
		_, err := Parse(text)
		if _, ok := errors.AsType[*SyntaxError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
}

func TestInputAtTheLimitsIsAccepted(t *testing.T) {
	for text, want := range map[string]string{
		strings.Repeat("(", MaxDepth) + "2" + strings.Repeat(")", MaxDepth): "2",
		strings.Repeat("1+", MaxLength/2-1) + "1":                           "5000",
	} {
		if got, err := MustParse(text).Evaluate(nil); err != nil || got.String() != want {
			t.Errorf("%.20q: got %v, %v", text, got, err)
		}
	}
}

func TestBind(t *testing.T) {
	e := MustParse("s^x + y*s")
	bound := e.Bind(map[string]arith.Decimal{"s": arith.MustDecimal("-1.5")})
	if got := bound.String(); got != "(-1.5)^x + y*-1.5" {
		t.Errorf("bound to %s", got)
	}
	if before, after := strings.Join(e.Variables(), " "), strings.Join(bound.Variables(), " "); before != "s x y" || after != "x y" {
		t.Errorf("variables %q, then %q", before, after)
	}
}

func FuzzParse(f *testing.F) {
	for _, seeds := range []map[string]string{canonicalTexts, mistakes, values, refusals} {
		for text := range seeds {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		e, err := Parse(text)
		if err != nil || len(e.String()) > MaxLength {
			return
		}
		again, err := Parse(e.String())
		if err != nil || again.String() != e.String() {
			t.Fatalf("%q prints as %q, which reads as %v, %v", text, e, again, err)
		}
		checkFastPath(t, e)
	})
}

func FuzzParseCondition(f *testing.F) {
	for text := range truths {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := ParseCondition(text)
		if err != nil || len(c.String()) > MaxLength {
			return
		}
		again, err := ParseCondition(c.String())
		if err != nil {
			t.Fatalf("%q prints as %q: %v", text, c, err)
		}
		first, firstErr := c.Holds(row)
		second, secondErr := again.Holds(row)
		if firstErr == nil && (secondErr != nil || first != second) {
			t.Fatalf("%q is %v, but %q is %v, %v", text, first, again, second, secondErr)
		}
	})
}
