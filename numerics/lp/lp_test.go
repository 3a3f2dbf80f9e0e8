package lp

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/numerics/functional"
)

func decimals(text string) *arith.Decimals {
	list := new(arith.Decimals)
	for field := range strings.FieldsSeq(text) {
		list.Append(arith.MustDecimal(field))
	}
	return list
}

func problemOf(values, p string) Problem {
	return Problem{Values: decimals(values), P: arith.MustDecimal(p), Digits: 10}
}

func solveFormulas(t testing.TB, formulas string, problem Problem) (Solution, error) {
	var parsed []*expr.Expr
	for text := range strings.SplitSeq(formulas, ";") {
		parsed = append(parsed, expr.MustParse(text))
	}
	set, err := functional.New(parsed)
	if err != nil {
		t.Fatal(err)
	}
	return SolveInfinite(t.Context(), set, problem)
}

func overlap(a, b arith.Estimate) bool {
	difference := a.Sub(b)
	return difference.Known() && new(big.Float).Abs(difference.Value).Cmp(difference.Err) <= 0
}

// checkNorm requires ten digits, and an error that covers the value of a formula good to 14.
func checkNorm(t *testing.T, name string, got Solution, err error, formula string) {
	t.Helper()
	want, _ := expr.MustParse(formula).At(nil, 100)
	if err != nil || got.Norm.Digits() < 10 || !overlap(got.Norm, want.WidenRelative(1e-14)) {
		t.Errorf("%s: got %v ± %v (%s, %v), want %v", name, got.Norm.Float64(), got.Norm.Err, got.Shortfall, err, want.Float64())
	}
}

func TestMatricesWithClosedForms(t *testing.T) {
	for _, test := range [][4]string{
		{"1 2 3", "6", "2", "6/sqrt(14)"},
		{"1 -2 3 0", "6", "1.25", "6/(1 + 2^5 + 3^5)^0.2"},
		{"1 -2 3 0", "6", "101", "6/(1 + 2^1.01 + 3^1.01)^(1/1.01)"},
		{"1 1  1 1.0000000001", "1 1.00000001", "3", "(99^3 + 100^3)^(1/3)"},
		{"1 2  2 4  0 0", "5 10 0", "2", "sqrt(5)"},
		{"1e-400 0 0  0 1e400 1e400", "1e-400 2e400", "4", "3^0.25"},
		{"1 0 0  0 1 1", "1 0", "1.5", "1"},
	} {
		got, err := SolveMatrix(t.Context(), decimals(test[0]), problemOf(test[1], test[2]))
		checkNorm(t, fmt.Sprint(test), got, err, test[3])
	}
}

func TestInfiniteSumsWithClosedForms(t *testing.T) {
	for _, test := range [][4]string{
		{"1/j", "1", "2", "sqrt(6)/pi"},
		{"(-1)^j/j", "1", "3", "2.612375348685488^(-2/3)"},
		{"1/j", "1", "101", "100.57794333849687^(-1/1.01)"},
		{"cos(pi*j/2)/j", "1", "2", "sqrt(24)/pi"},
		{"exp(-j/1e6)", "1", "1.5", "(exp(3e-6) - 1)^(1/3)"},
		{"step(1000 - j); j^2/2^j*step(j - 1001)", "1 0", "1.5", "0.1"},
		{"1/j; 2/j; 0", "1 2 0", "2", "sqrt(6)/pi"},
		// The Gram matrix of 1/j and 1/(j + 1) is [z, 1; 1, z - 1], with z = pi^2/6.
		{"1/j; 1/(j + 1)", "1 0", "2", "sqrt((pi^2/6 - 1)/(pi^2/6*(pi^2/6 - 1) - 1))"},
	} {
		got, err := solveFormulas(t, test[0], problemOf(test[1], test[2]))
		checkNorm(t, fmt.Sprint(test), got, err, test[3])
	}
}

func TestAnOscillatingTailIsBounded(t *testing.T) {
	got, err := solveFormulas(t, "sin(j)/j^2", problemOf("1", "2"))
	checkNorm(t, "sin(j)/j^2", got, err, "(pi^2/6 - pi/3 + 1/6)^-0.5")
}

func TestProblemsWithoutAnAnswer(t *testing.T) {
	_, matrixErr := SolveMatrix(t.Context(), decimals("1 1  1 1"), problemOf("1 1.00000001", "2"))
	_, infiniteErr := solveFormulas(t, "1/j; 1/(j + 1); 1/(j^2 + j)", problemOf("1 1 1", "3"))
	for wantRank, err := range map[int]error{1: matrixErr, 2: infiniteErr} {
		if why, ok := errors.AsType[*InfeasibleError](err); !ok || why.Rank != wantRank {
			t.Errorf("got %v, want rank %d", err, wantRank)
		}
	}
	for formula, want := range map[string]error{"1/sqrt(j)": functional.ErrOutside, "sin(j)/sqrt(j)": functional.ErrTail} {
		if _, err := solveFormulas(t, formula, problemOf("1", "2")); !errors.Is(err, want) {
			t.Errorf("%s: got %v", formula, err)
		}
	}
}

func TestMoreDigitsAgreeAndTheNormFallsWithP(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, columns := rapid.IntRange(1, 5).Draw(t, "rows"), rapid.IntRange(1, 12).Draw(t, "columns")
		entries, values := new(arith.Decimals), new(arith.Decimals)
		x := rapid.SliceOfN(rapid.Int64Range(-3, 3), columns, columns).Draw(t, "x")
		for range rows {
			var sum int64
			for j := range columns {
				entry := rapid.Int64Range(-2, 2).Draw(t, "entry")
				entries.Append(arith.NewDecimal(entry, -1))
				sum += entry * x[j]
			}
			values.Append(arith.NewDecimal(sum, -1))
		}
		last := arith.Exact(1e9)
		for _, p := range []string{"1.01", "1.5", "2", "3", "40"} {
			rough, err := SolveMatrix(t.Context(), entries, Problem{values, arith.MustDecimal(p), 8})
			fine, fineErr := SolveMatrix(t.Context(), entries, Problem{values, arith.MustDecimal(p), 18})
			if err != nil || fineErr != nil || rough.Norm.Digits() < 8 || fine.Norm.Digits() < 18 || !overlap(rough.Norm, fine.Norm) {
				t.Fatalf("p = %s: %v (%v) against %v (%v)", p, rough, err, fine, fineErr)
			}
			if fine.Norm.Lower().Cmp(last.Upper()) > 0 {
				t.Fatalf("the norm rose to %v at p = %s", fine.Norm.Float64(), p)
			}
			last = fine.Norm
		}
	})
}

func BenchmarkPaperExample(b *testing.B) {
	for b.Loop() {
		if _, err := solveFormulas(b, "1/j; (-2)^(1 - j)", problemOf("1 1", "3")); err != nil {
			b.Fatal(err)
		}
	}
}
