package linalg_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/parallel"
)

// suite holds the tests of one rung at one order.
type suite[T any] struct {
	*testing.T
	f      arith.Field[T]
	n      int
	random *rand.Rand
}

func TestEveryRung(t *testing.T) {
	runSuite(t, arith.Float64, 1, 2, 15, 17, 40, 211)
	runSuite(t, arith.DoubleDouble, 1, 2, 15, 17, 40)
	runSuite(t, arith.Multiprecision(320), 1, 2, 15, 17, 33)
}

func runSuite[T any](t *testing.T, f arith.Field[T], orders ...int) {
	tests := map[string]func(suite[T]){
		"Cholesky": suite[T].cholesky, "updates": suite[T].updates, "pivoted": suite[T].pivoted, "LU": suite[T].lu,
		"QR": suite[T].qr, "SVD": suite[T].svd, "eigenvalue": suite[T].eigenvalue, "band": suite[T].band,
	}
	for name, test := range tests {
		for _, n := range orders {
			t.Run(fmt.Sprintf("%s/%d bits/order %d", name, f.Bits(), n), func(t *testing.T) {
				test(suite[T]{t, f, n, rand.New(rand.NewPCG(uint64(n), 7))})
			})
		}
	}
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func (s suite[T]) matrix(rows, cols int) arith.Matrix[T] {
	a := arith.NewMatrix(s.f, rows, cols)
	for i := range a.Data {
		s.f.SetFloat64(&a.Data[i], s.random.NormFloat64())
	}
	return a
}

func (s suite[T]) gram(rank int) arith.Matrix[T] {
	return must(linalg.Gram(s.Context(), s.f, s.matrix(s.n, rank)))
}

func (s suite[T]) mul(a, b arith.Matrix[T]) arith.Matrix[T] {
	return must(linalg.Mul(s.Context(), s.f, a, b))
}

func (s suite[T]) image(a arith.Matrix[T], x []T) []T {
	z := s.f.Vector(a.Rows)
	linalg.MulVector(s.f, z, a, x)
	return z
}

// same fails unless got and want agree to all but 18 bits of want's norm.
func (s suite[T]) same(what string, got, want []T) {
	s.Helper()
	difference, size, gap := arith.CloneVector(s.f, got), s.f.New(), s.f.New()
	s.f.SetInt(gap, -1)
	s.f.AddScaled(difference, gap, want)
	linalg.Norm(s.f, size, want)
	linalg.Norm(s.f, gap, difference)
	if lost := arith.Log2(s.f, gap) - arith.Log2(s.f, size) + float64(s.f.Bits()); !(lost < 18) || len(got) != len(want) {
		s.Errorf("%s loses %.0f bits", what, lost)
	}
}

func (s suite[T]) solves(what string, a arith.Matrix[T], solve func(arith.Field[T], []T)) {
	s.Helper()
	want := s.matrix(1, a.Rows).Data
	got := s.image(a, want)
	solve(s.f, got)
	s.same(what, got, want)
}

func (s suite[T]) submatrix(a arith.Matrix[T], rows, cols []int) arith.Matrix[T] {
	part := arith.NewMatrix(s.f, len(rows), len(cols))
	for i, row := range rows {
		for j, col := range cols {
			s.f.Set(part.At(i, j), a.At(row, col))
		}
	}
	return part
}

func (s suite[T]) cholesky() {
	a := s.gram(2 * s.n)
	c := must(linalg.NewCholesky(s.Context(), s.f, a.Clone(s.f)))
	s.solves("Solve", a, c.Solve)
	s.same("Inverse", s.mul(a, must(c.Inverse(s.Context(), s.f))).Data, linalg.Identity(s.f, s.n).Data)
	rows := linalg.Identity(s.f, s.n)
	must(0, c.SolveLowerRows(s.Context(), s.f, rows))
	s.same("SolveLowerRows", rows.Data, must(c.InverseFactor(s.Context(), s.f)).Data)
	s.f.SetInt(a.At(s.n-1, s.n-1), 0)
	if _, err := linalg.NewCholesky(s.Context(), s.f, a); !errors.Is(err, arith.ErrPrecision) {
		s.Errorf("an indefinite matrix gives %v", err)
	}
}

func (s suite[T]) updates() {
	a, kept := s.gram(2*s.n), []int{}
	var c linalg.Cholesky[T]
	for i := range s.n {
		kept = append(kept, i)
		must(0, c.Append(s.f, s.submatrix(a, []int{i}, kept).Data))
		if i%3 == 2 {
			k := s.random.IntN(len(kept))
			c.Delete(s.f, k)
			kept = slices.Delete(kept, k, k+1)
		}
	}
	if err := c.Append(s.f, s.f.Vector(c.Len()+1)); !errors.Is(err, linalg.ErrNotPositive) {
		s.Errorf("a row of zeros gives %v", err)
	}
	s.solves("Solve", s.submatrix(a, kept, kept), c.Solve)
}

// noise returns a size between rounding errors and the entries of a test matrix.
func (s suite[T]) noise() *T {
	z := s.f.New()
	s.f.SetFloat64(z, 0x1p-30)
	return z
}

func (s suite[T]) pivoted() {
	rank := (s.n + 1) / 2
	a, diagonal := s.gram(rank), s.f.Vector(s.n)
	for i := range diagonal {
		s.f.Set(&diagonal[i], a.At(i, i))
	}
	p := linalg.NewPivotedCholesky(s.f, diagonal)
	must(0, p.Extend(s.Context(), s.f, s.n, s.noise(), func(z []T, j int) { s.f.Copy(z, a.Row(j)) }))
	if p.Rank() != rank {
		s.Errorf("rank %d, want %d", p.Rank(), rank)
	}
	s.same("L·Lᵀ", must(linalg.Gram(s.Context(), s.f, p.Factor(s.f))).Data, a.Data)
	s.solves("Leading", s.submatrix(a, p.Pivots, p.Pivots), p.Leading(s.f).Solve)
}

func (s suite[T]) lu() {
	a := s.matrix(s.n, s.n)
	for _, lu := range []*linalg.LU[T]{must(linalg.NewLU(s.Context(), s.f, a.Clone(s.f))), must(linalg.NewCompleteLU(s.Context(), s.f, a.Clone(s.f), nil)), must(linalg.NewRookLU(s.Context(), s.f, a.Clone(s.f)))} {
		s.solves("Solve", a, lu.Solve)
		s.solves("SolveTranspose", a.Transpose(s.f), lu.SolveTranspose)
	}
	rank := (s.n + 1) / 2
	if lu := must(linalg.NewCompleteLU(s.Context(), s.f, s.mul(s.matrix(s.n+3, rank), s.matrix(rank, s.n)), s.noise())); lu.Rank != rank {
		s.Errorf("rank %d, want %d", lu.Rank, rank)
	}
	s.f.Zero(a.Row(0))
	if _, err := linalg.NewLU(s.Context(), s.f, a); !errors.Is(err, linalg.ErrSingular) {
		s.Errorf("a singular matrix gives %v", err)
	}
}

func (s suite[T]) qr() {
	a := s.matrix(s.n+5, s.n)
	for _, pivot := range []bool{false, true} {
		qr := must(linalg.NewQR(s.Context(), s.f, a.Transpose(s.f), pivot))
		r := qr.R(s.f).Transpose(s.f)
		for j, from := range qr.Order {
			x := s.f.Vector(a.Rows)
			s.f.Copy(x[:s.n], r.Row(j))
			qr.Apply(s.f, x)
			s.same("Q·R", x, a.Transpose(s.f).Row(from))
			if pivot && j > 0 && s.f.CmpAbs(r.At(j, j), r.At(j-1, j-1)) > 0 {
				s.Errorf("R's diagonal rises at %d", j)
			}
		}
		want, got := s.matrix(1, s.n).Data, s.f.Vector(s.n)
		qr.LeastSquares(s.f, got, s.image(a, want))
		s.same("LeastSquares", got, want)
	}
}

func (s suite[T]) svd() {
	for _, cols := range []int{s.n + 2, (s.n + 1) / 2} {
		a := s.matrix(s.n, cols)
		svd := must(linalg.NewSVD(s.Context(), s.f, a.Clone(s.f)))
		rank := min(s.n, cols)
		right := arith.Matrix[T]{Rows: rank, Cols: cols, Data: svd.Right.Data[:rank*cols]}
		s.same("V·Vᵀ", must(linalg.Gram(s.Context(), s.f, right)).Data, linalg.Identity(s.f, rank).Data)
		s.same("U·Uᵀ", must(linalg.Gram(s.Context(), s.f, svd.Left)).Data, linalg.Identity(s.f, s.n).Data)
		for k := range s.n {
			s.f.Scale(svd.Right.Row(k), &svd.Values[k], svd.Right.Row(k))
		}
		s.same("Uᵀ·Σ·V", s.mul(svd.Left.Transpose(s.f), svd.Right).Data, a.Data)
	}
}

func (s suite[T]) eigenvalue() {
	a := s.gram(s.n)
	pair := must(linalg.LargestEigenvalue(s.Context(), s.f, s.n, s.f.Bits()-12, func(z, x []T) { linalg.MulVector(s.f, z, a, x) }))
	want := must(linalg.NewSVD(s.Context(), s.f, a.Clone(s.f))).Values[:1]
	s.same("the eigenvalue", []T{*pair.Value}, want)
	if accuracy := arith.Bounded(s.f, pair.Value, pair.Residual).Accuracy(); accuracy < float64(s.f.Bits()-12) {
		s.Errorf("the residual promises %.0f bits", accuracy)
	}
}

func TestGradedRowsKeepTheirRelativeAccuracy(t *testing.T) {
	const n, grade = 12, -300
	wide := arith.Multiprecision(256)
	a, exponents := suite[float64]{t, arith.Float64, n, rand.New(rand.NewPCG(1, 1))}.matrix(n, n), make([]int, n)
	exact := arith.Matrix[arith.Multi]{Rows: n, Cols: n, Data: arith.Convert(wide, arith.Float64, a.Data)}
	for i := range exact.Data {
		exponents[i/n] = grade * (i / n / 2)
		wide.Ldexp(&exact.Data[i], &exact.Data[i], exponents[i/n])
	}
	must(0, linalg.OrthogonalizeRows(t.Context(), arith.Float64, a, exponents, arith.Matrix[float64]{}))
	var got []float64
	for i := range n {
		var norm float64
		linalg.Norm(arith.Float64, &norm, a.Row(i))
		got = append(got, math.Log2(norm)+float64(exponents[i]))
	}
	slices.Sort(got)
	for k, value := range must(linalg.NewSVD(t.Context(), wide, exact)).Values {
		if want := arith.Log2(wide, &value); !(math.Abs(got[n-1-k]-want) < 1e-11) {
			t.Errorf("value %d is 2^%v, want 2^%v", k, got[n-1-k], want)
		}
	}
}

func TestCoresDoNotChangeTheResult(t *testing.T) {
	f := arith.Multiprecision(512)
	a := suite[arith.Multi]{t, f, 60, rand.New(rand.NewPCG(1, 1))}.gram(70)
	invert := func(ctx context.Context) arith.Matrix[arith.Multi] {
		return must(must(linalg.NewCholesky(ctx, f, a.Clone(f))).Inverse(ctx, f))
	}
	if !reflect.DeepEqual(invert(t.Context()), invert(parallel.WithCores(t.Context(), 4))) {
		t.Error("the inverse depends on the number of cores")
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := linalg.NewCholesky(ended, f, a); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gives %v", err)
	}
}

// The Hilbert matrix of order 20 has a condition number near 1e28, and its
// inverse has 400 in its corner.
func ExampleNewCholesky() {
	f := arith.Multiprecision(192)
	hilbert := arith.NewMatrix(f, 20, 20)
	for i := range hilbert.Rows {
		for j := 0; j <= i; j++ {
			f.SetInt(hilbert.At(i, j), 1)
			f.QuoInt(hilbert.At(i, j), hilbert.At(i, j), i+j+1)
		}
	}
	c, err := linalg.NewCholesky(context.Background(), f, hilbert)
	if err != nil {
		panic(err)
	}
	x := f.Vector(20)
	f.SetInt(&x[0], 1)
	c.Solve(f, x)
	fmt.Printf("%.20f\n", f.Big(&x[0]))
	// Output: 400.00000000000000000000
}
