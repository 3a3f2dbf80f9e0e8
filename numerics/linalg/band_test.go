package linalg_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/cpu/cputest"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/parallel"
)

func (s suite[T]) band() {
	f, a, lambda := s.f, s.gram(s.n), s.f.New()
	band := must(linalg.NewBand(s.Context(), f, a.Clone(f)))
	f.SetInt(lambda, 3)
	factor := must(band.Shifted(f, lambda))
	for i := range s.n {
		f.Add(a.At(i, i), a.At(i, i), lambda)
	}
	s.solves("the reduction", a, func(f arith.Field[T], x []T) {
		reduced := s.image(band.Z, x)
		factor.Solve(f, reduced)
		linalg.MulVector(f, x, band.Z.Transpose(f), reduced)
	})
	want := f.Vector(s.n)
	must(linalg.NewCholesky(s.Context(), f, a))
	must(0, linalg.InverseDiagonal(s.Context(), f, want, a))
	diagonals := must(linalg.ShiftedDiagonals(s.Context(), f, []linalg.BandCholesky[T]{factor, factor}, band.Z))
	s.same("the inverse's diagonal", diagonals.Row(1), want)
}

// An order above 576 sums its products in several parts.
func TestALargeBandOnEachInstructionSetAndOnSeveralCores(t *testing.T) {
	cputest.Each(t, func(t *testing.T) {
		s := suite[float64]{t, arith.Float64, 613, rand.New(rand.NewPCG(1, 2))}
		s.band()
		a := s.gram(s.n)
		alone := must(linalg.NewBand(t.Context(), s.f, a.Clone(s.f)))
		if shared := must(linalg.NewBand(parallel.WithCores(t.Context(), 3), s.f, a)); !slices.Equal(alone.Z.Data, shared.Z.Data) {
			t.Error("the cores change the result")
		}
	})
}
