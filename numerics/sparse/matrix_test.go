package sparse_test

import (
	"context"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/sparse"
)

// tester is what *testing.T, *testing.B and *rapid.T share.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

func decimals(text string) *arith.Decimals {
	list := new(arith.Decimals)
	for field := range strings.FieldsSeq(text) {
		list.Append(arith.MustDecimal(field))
	}
	return list
}

func lambda(text string) loss.Penalty { return loss.Penalty{Lambda: arith.MustDecimal(text)} }

func radius(text string) loss.Penalty { return loss.Penalty{Radius: arith.MustDecimal(text)} }

// system is a matrix problem in a form that a failing test can print.
type system struct {
	Entries []arith.Decimal
	Values  []arith.Decimal
	Loss    loss.Loss
}

func (s system) problem(digits int, penalties ...loss.Penalty) sparse.Problem {
	return sparse.Problem{
		Columns: sparse.Matrix(arith.NewDecimals(s.Entries...), len(s.Values)), Values: arith.NewDecimals(s.Values...),
		Loss: s.Loss, Penalties: penalties, Digits: digits,
	}
}

func solve(t tester, p sparse.Problem) []sparse.Solution {
	t.Helper()
	solutions := make([]sparse.Solution, len(p.Penalties))
	if err := sparse.Solve(context.Background(), p, func(i int, s sparse.Solution) { solutions[i] = s }); err != nil {
		t.Fatalf("%v", err)
	}
	for i, s := range solutions {
		if s.Shortfall != "" {
			t.Fatalf("penalty %v: %s", p.Penalties[i], s.Shortfall)
		}
	}
	return solutions
}

// agree fails unless two estimates of one number overlap, give or take a share of their size.
func agree(t tester, what string, a, b arith.Estimate, share float64) {
	t.Helper()
	if difference := a.WidenRelative(share).Sub(b); !difference.Known() || difference.Lower().Sign() > 0 || difference.Upper().Sign() < 0 {
		t.Fatalf("%s: %v ± %v and %v ± %v disagree", what, a.Value, a.Err, b.Value, b.Err)
	}
}

func drawLoss(t *rapid.T) loss.Loss {
	return loss.Loss{Kind: loss.Kind(rapid.IntRange(0, 4).Draw(t, "loss")), Epsilon: arith.NewDecimal(5, -1)}
}

func drawValues(t *rapid.T, l loss.Loss, n int, draw func() arith.Decimal) (values []arith.Decimal) {
	for range n {
		if l.Kind.Classifies() {
			values = append(values, arith.NewDecimal(rapid.SampledFrom([]int64{-1, 1}).Draw(t, "label"), 0))
		} else {
			values = append(values, draw())
		}
	}
	return values
}

// systems are full of ties: small integers, repeated, negated and zero columns, dependent rows and zero values.
var systems = rapid.Custom(func(t *rapid.T) system {
	rows, columns := rapid.IntRange(1, 7).Draw(t, "rows"), rapid.IntRange(1, 12).Draw(t, "columns")
	places := rapid.SampledFrom([]int{0, 0, 2}).Draw(t, "places")
	draw := func() arith.Decimal {
		reach := 3 * int64(math.Pow10(places))
		return arith.NewDecimal(rapid.Int64Range(-reach, reach).Draw(t, "number"), -places)
	}
	s := system{Loss: drawLoss(t), Entries: make([]arith.Decimal, rows*columns)}
	for j := range columns {
		other, factor := rapid.IntRange(0, 3*columns).Draw(t, "copied"), arith.NewDecimal(rapid.Int64Range(-1, 1).Draw(t, "factor"), 0)
		for i := range rows {
			if s.Entries[i*columns+j] = draw(); other < j {
				s.Entries[i*columns+j] = s.Entries[i*columns+other].Mul(factor)
			}
		}
	}
	s.Values = drawValues(t, s.Loss, rows, draw)
	if rows > 2 && rapid.IntRange(0, 3).Draw(t, "dependent") == 0 {
		for j := range columns {
			s.Entries[2*columns+j] = s.Entries[j].Sub(s.Entries[columns+j])
		}
		if !s.Loss.Kind.Classifies() && rapid.Bool().Draw(t, "consistent") {
			s.Values[2] = s.Values[0].Sub(s.Values[1])
		}
	}
	return s
})

var lambdas = rapid.Custom(func(t *rapid.T) loss.Penalty {
	return lambda(rapid.SampledFrom([]string{"0", "0.001", "0.13", "0.5", "1", "2", "3", "7.7"}).Draw(t, "lambda"))
})

var radii = rapid.Custom(func(t *rapid.T) loss.Penalty {
	return radius(rapid.SampledFrom([]string{"0.01", "0.5", "1", "2", "3.7", "40"}).Draw(t, "R"))
})

// optimal checks paper B's Theorems 19 and 30 at 256 bits, given the predictions:
// the duals, times lambda, are subgradients of the loss there.
func optimal(t tester, l loss.Loss, p loss.Penalty, s sparse.Solution, fitted, values []arith.Multi, tolerance float64) {
	t.Helper()
	f := arith.Multiprecision(256)
	evaluator, work := loss.On(f, l), f.Vector(4)
	c, left, right, step := &work[0], &work[1], &work[2], &work[3]
	f.SetFloat64(step, tolerance)
	for i := range values {
		if f.Sub(c, &fitted[i], &values[i]); p.Interpolates() {
			if math.Abs(f.Float64(c)) > tolerance {
				t.Fatalf("value %d is missed by %g", i, f.Float64(c))
			}
			continue
		}
		f.Sub(left, &fitted[i], step)
		f.Add(right, &fitted[i], step)
		evaluator.Derivative(left, left, &values[i])
		evaluator.Derivative(right, right, &values[i])
		slope := 0.0
		if s.Dual != nil {
			slope, _ = s.Dual[i].Float64()
		}
		if slope *= -p.Lambda.Float64(); slope < f.Float64(left)-tolerance || slope > f.Float64(right)+tolerance {
			t.Fatalf("row %d: slope %g lies outside [%g, %g]", i, slope, f.Float64(left), f.Float64(right))
		}
	}
}

func counted(t tester, s sparse.Solution) {
	t.Helper()
	if s.Active > 0 && (len(s.Terms) > s.Rank || s.Rank > s.Active) || s.Active == 0 && len(s.Terms) > 0 && !s.Unbound {
		t.Fatalf("terms %d, rank %d, active %d", len(s.Terms), s.Rank, s.Active)
	}
}

func TestOptimalityConditionsHoldAtHigherPrecision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawn, penalty := systems.Draw(t, "system"), lambdas.Draw(t, "penalty")
		p := drawn.problem(10, penalty)
		s := solve(t, p)[0]
		if s.Infeasible != nil {
			if s.Infeasible.Rank >= len(drawn.Values) {
				t.Fatalf("infeasible at full rank")
			}
			return
		}
		counted(t, s)
		f, n := arith.Multiprecision(256), len(drawn.Values)
		fitted, values, work := f.Vector(n), f.Vector(n), f.Vector(2)
		signs := map[int64]int{}
		for _, term := range s.Terms {
			column, _ := p.Columns.Column(term.Index, 256)
			f.SetBig(&work[0], term.Weight.Value)
			for i := range column {
				f.SetBig(&work[1], column[i])
				f.AddScaled(fitted[i:i+1], &work[0], work[1:])
			}
			signs[term.Index] = term.Weight.Value.Sign()
		}
		for i := range values {
			f.SetDecimal(&values[i], drawn.Values[i])
		}
		optimal(t, drawn.Loss, penalty, s, fitted, values, 1e-8)
		active := 0
		for j := int64(1); s.Dual != nil && j <= int64(len(drawn.Entries)/n); j++ {
			value, _ := s.DualFunction(p.Columns, j)
			g, _ := value.Float64()
			if math.Abs(g) > 1+1e-9 || signs[j] != 0 && math.Abs(g-float64(signs[j])) > 1e-9 {
				t.Fatalf("the dual function is %g at column %d, whose weight has the sign %d", g, j, signs[j])
			}
			if math.Abs(g) > 1-1e-9 {
				active++
			}
		}
		if len(s.Terms) > 0 && active != s.Active && drawn.Loss.Kind != loss.Logistic {
			t.Fatalf("active is %d, but the dual function touches its bound at %d columns", s.Active, active)
		}
	})
}

// The error estimates of a low rung must cover what a much higher one finds.
func TestErrorEstimatesHoldAndAPathAgreesWithItsRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawn := systems.Draw(t, "system")
		penalties := rapid.SliceOfN(rapid.OneOf(lambdas, radii), 1, 4).Draw(t, "penalties")
		for i, along := range solve(t, drawn.problem(8, penalties...)) {
			alone := solve(t, drawn.problem(30, penalties[i]))[0]
			if (along.Infeasible == nil) != (alone.Infeasible == nil) {
				t.Fatalf("infeasible: %v along the path, %v alone", along.Infeasible, alone.Infeasible)
			}
			if along.Infeasible == nil {
				counted(t, along)
				agree(t, "objective", along.Objective, alone.Objective, 0)
				agree(t, "norm", along.Norm, alone.Norm, 0)
			}
		}
	})
}

func TestLambdaAndRadiusAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drawn, penalty := systems.Draw(t, "system"), lambdas.Draw(t, "penalty")
		penalised := solve(t, drawn.problem(16, penalty))[0]
		if penalty.Interpolates() || len(penalised.Terms) == 0 {
			return
		}
		bound := arith.Round(penalised.Norm.Value, 16)
		constrained := solve(t, drawn.problem(10, loss.Penalty{Radius: bound}))[0]
		agree(t, "norm", constrained.Norm, penalised.Norm, 1e-10)
		agree(t, "objective", constrained.Objective.Add(constrained.Norm.Mul(arith.OfDecimal(penalty.Lambda))), penalised.Objective, 1e-10)
	})
}

// gaussianSystem returns a random matrix with values that a few of its columns make, plus noise.
func gaussianSystem(seed uint64, rows, columns, planted int, noise float64) (s system, weights map[int64]float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	entries, values := make([]int64, rows*columns), make([]int64, rows)
	for k := range entries {
		entries[k] = int64(1000 * random.NormFloat64())
		s.Entries = append(s.Entries, arith.NewDecimal(entries[k], -3))
	}
	weights = map[int64]float64{}
	for _, j := range random.Perm(columns)[:planted] {
		weight := (1 + random.Int64N(9)) * (2*random.Int64N(2) - 1)
		weights[int64(j+1)] = float64(weight)
		for i := range values {
			values[i] += weight * entries[i*columns+j]
		}
	}
	for _, value := range values {
		s.Values = append(s.Values, arith.NewDecimal(value+int64(1000*noise*random.NormFloat64()), -3))
	}
	return s, weights
}

func TestPlantedSolutionIsRecovered(t *testing.T) {
	for seed := range uint64(6) {
		s, weights := gaussianSystem(seed, 60, 300, 6, 0)
		s.Loss.Kind = []loss.Kind{loss.Square, loss.Absolute}[seed%2]
		penalties := []loss.Penalty{{}, radius("1000"), lambda("0.5")}[:2+seed%2]
		for i, found := range solve(t, s.problem(8, penalties...)) {
			if len(found.Terms) != len(weights) {
				t.Fatalf("seed %d, penalty %v: %d terms, want %d", seed, penalties[i], len(found.Terms), len(weights))
			}
			for _, term := range found.Terms {
				agree(t, "weight", term.Weight, arith.Exact(weights[term.Index]), 0)
			}
		}
	}
}

func TestKnownAnswers(t *testing.T) {
	tiny := "1." + strings.Repeat("0", 59) + "1"
	for _, c := range []struct {
		name, entries, values string
		kind                  loss.Kind
		penalty               loss.Penalty
		objective, norm       string
		terms                 int
	}{
		{"nearly singular", "1 1 1 1.0000000001", "1 1.00000001", loss.Square, loss.Penalty{}, "199", "199", 2},
		{"singular", "1 1 1 1", "1 1.00000001", loss.Square, loss.Penalty{}, "", "", 0},
		{"singular and consistent", "1 1 1 1", "1 1", loss.Square, loss.Penalty{}, "1", "1", 1},
		{"a conflict in the 60th place", "1 1 1 1", "1 " + tiny, loss.Square, loss.Penalty{}, "", "", 0},
		{"regular in the 60th place", "1 1 1 " + tiny, "1 2", loss.Square, loss.Penalty{}, "2e60", "2e60", 2},
		{"a tiny weight", "1 0 0 1", "1 1e-40", loss.Square, loss.Penalty{}, "1", "1", 2},
		{"zero values", "1 2 3 4", "0 0", loss.Square, loss.Penalty{}, "0", "0", 0},
		{"a zero matrix", "0 0 0 0", "3 4", loss.Square, radius("5"), "12.5", "0", 0},
		{"lambda on a kink takes the least norm", "1", "2", loss.Absolute, lambda("1"), "2", "0", 0},
		{"lambda just below a kink", "1", "2", loss.Absolute, lambda("0.99999999999999999999999999999999999"), "2", "2", 1},
		{"R is just enough", "1 2", "4", loss.Square, radius("2"), "0", "2", 1},
		{"R does not bind on a least squares fit", "1 1", "1 3", loss.Square, radius("10"), "1", "2", 1},
		{"R does not bind on a median", "1 1", "1 3", loss.Absolute, radius("10"), "2", "1", 1},
		{"R binds far out", "1 1 1 1.000000000001", "1 2", loss.Absolute, radius("1000"), "0.9999999994990000000002505", "1000", 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			values := decimals(c.values)
			s := solve(t, sparse.Problem{
				Columns: sparse.Matrix(decimals(c.entries), values.Len()), Values: values,
				Loss: loss.Loss{Kind: c.kind}, Penalties: []loss.Penalty{c.penalty}, Digits: 10,
			})[0]
			if (s.Infeasible != nil) != (c.norm == "") || len(s.Terms) != c.terms {
				t.Fatalf("infeasible %v, with %d terms", s.Infeasible, len(s.Terms))
			}
			if c.norm != "" {
				agree(t, "objective", s.Objective, arith.OfDecimal(arith.MustDecimal(c.objective)), 1e-30)
				agree(t, "norm", s.Norm, arith.OfDecimal(arith.MustDecimal(c.norm)), 1e-30)
			}
		})
	}
}

func TestBeyondTheCeilingNothingIsClaimed(t *testing.T) {
	s := system{Values: []arith.Decimal{arith.MustDecimal("1"), arith.MustDecimal("2")}}
	for _, entry := range []string{"1", "1", "1", "1." + strings.Repeat("0", 400) + "1"} {
		s.Entries = append(s.Entries, arith.MustDecimal(entry))
	}
	err := sparse.Solve(context.Background(), s.problem(8, loss.Penalty{}), func(_ int, found sparse.Solution) {
		if found.Infeasible != nil || found.Norm.Known() || !strings.Contains(found.Shortfall, "ceiling") {
			t.Errorf("got %+v", found)
		}
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestSolveHeedsItsContext(t *testing.T) {
	s, _ := gaussianSystem(1, 40, 200, 5, 1)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	emitted := 0
	err := sparse.Solve(ctx, s.problem(8, lambda("10"), lambda("1")), func(int, sparse.Solution) { emitted++; cancel() })
	if !errors.Is(err, context.Canceled) || emitted != 1 {
		t.Fatalf("%d rows, then %v", emitted, err)
	}
}

func geometric(from, to float64, count int) (penalties []loss.Penalty) {
	for k := range count {
		level := from * math.Pow(to/from, float64(k)/float64(count-1))
		penalties = append(penalties, loss.Penalty{Lambda: arith.Round(big.NewFloat(level), 12)})
	}
	return penalties
}

func BenchmarkMatrix(b *testing.B) {
	for _, c := range []struct {
		name                   string
		rows, columns, planted int
		noise                  float64
		kind                   loss.Kind
		penalties              []loss.Penalty
	}{
		{"pursuit", 300, 3000, 0, 1, loss.Square, []loss.Penalty{{}}},
		{"planted", 300, 3000, 20, 0, loss.Square, []loss.Penalty{{}}},
		{"absolute", 300, 3000, 0, 1, loss.Absolute, geometric(15, 35, 3)},
		{"radius", 300, 3000, 0, 1, loss.Epsilon, []loss.Penalty{radius("2"), radius("4"), radius("8")}},
		{"square", 800, 4000, 100, 10, loss.Square, geometric(8, 8000, 100)},
		{"logistic", 300, 3000, 10, 1, loss.Logistic, geometric(0.1, 30, 20)},
		{"tall", 3000, 100, 10, 1, loss.Hinge, geometric(0.1, 100, 10)},
	} {
		b.Run(c.name, func(b *testing.B) {
			s, _ := gaussianSystem(1, c.rows, c.columns, c.planted, c.noise)
			s.Loss = loss.Loss{Kind: c.kind, Epsilon: arith.NewDecimal(1, -1)}
			for i := 0; c.kind.Classifies() && i < c.rows; i++ {
				s.Values[i] = arith.NewDecimal(int64(math.Copysign(1, s.Values[i].Float64())), 0)
			}
			p := s.problem(8, c.penalties...)
			for b.Loop() {
				solve(b, p)
			}
		})
	}
}
