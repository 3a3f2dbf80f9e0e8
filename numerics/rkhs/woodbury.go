package rkhs

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
)

// lowRank inverts ZᵀZ + λI, where Z has few rows and ZZᵀ is a band B, by
// Woodbury's identity: the inverse is (I - Zᵀ·(B + λI)⁻¹·Z)/λ.
type lowRank[T any] struct {
	*banded[T]
	truncation truncation
	lambdas    []T
}

func newLowRank[T any](ctx context.Context, c *compression[T]) (*lowRank[T], error) {
	f, rank, factor := c.f, c.factor.Rows, linalg.BlockOf(c.factor)
	inner := arith.NewMatrix(f, rank, rank)
	err := linalg.ForStrips(ctx, f, rank, linalg.StripSize(f)/2, func(f arith.Field[T], top, bottom int) {
		linalg.Multiply(f, linalg.BlockOf(inner).Slice(top, rank, top, bottom), linalg.Replace, factor.RowRange(top, rank), factor.RowRange(top, bottom).T())
	})
	if err != nil {
		return nil, err
	}
	if err := mirror(ctx, f, inner); err != nil {
		return nil, err
	}
	reduced, err := newBanded(ctx, f, inner)
	if err != nil {
		return nil, err
	}
	rotation := linalg.BlockOf(reduced.z)
	reduced.z = c.factor
	return &lowRank[T]{banded: reduced, truncation: c.truncation()}, linalg.ForStrips(ctx, f, c.n, linalg.StripSize(f), func(f arith.Field[T], left, right int) {
		strip, rotated := factor.ColRange(left, right), arith.NewMatrix(f, rank, right-left)
		linalg.Multiply(f, linalg.BlockOf(rotated), linalg.Replace, rotation, strip)
		for k := range rank {
			f.Copy(strip.Row(k), rotated.Row(k))
		}
	})
}

func (l *lowRank[T]) Bounds() (arith.Magnitude, truncation) { return l.norm, l.truncation }

func (l *lowRank[T]) Shift(ctx context.Context, lambdas []T) (shifted[T], error) {
	l.lambdas = lambdas
	_, err := l.banded.Shift(ctx, lambdas)
	return l, err
}

// Solve refines its answer, since the identity alone leaves a residual that is
// far above rounding along the leading eigenvectors.
func (l *lowRank[T]) Solve(ctx context.Context, b arith.Matrix[T]) error {
	const steps = 6
	f, scale := l.f, l.f.New()
	x, residual := arith.NewMatrix(f, b.Rows, b.Cols), b.Clone(f)
	sound := make([]bool, b.Rows)
	for step, done := 0, false; step < steps && !done; step++ {
		projected := residual.Clone(f)
		if err := l.banded.Solve(ctx, projected); err != nil {
			return err
		}
		for i := range b.Rows {
			lambda := &l.lambdas[i%len(l.lambdas)]
			l.complement(projected.Row(i), residual.Row(i), lambda)
			f.SetInt(scale, 1)
			f.AddScaled(x.Row(i), scale, projected.Row(i))
			f.Copy(residual.Row(i), b.Row(i))
			f.Neg(scale, lambda)
			f.AddScaled(residual.Row(i), scale, x.Row(i))
		}
		if err := l.through(ctx, residual, linalg.Subtract, x, func(arith.Field[T], int, []T) {}); err != nil {
			return err
		}
		done = true
		for i := range b.Rows {
			size := length(f, x.Row(i))
			scale := l.norm.Plus(arith.SizeOf(f, &l.lambdas[i%len(l.lambdas)]).Times(arith.Size(4)))
			sound[i] = length(f, residual.Row(i)) <= size.Times(scale, arith.Roundoff(f), arith.Size(2))
			done = done && sound[i]
		}
	}
	f.Copy(b.Data, x.Data)
	for i := range sound {
		if !sound[i] {
			spoil(f, b.Row(i))
		}
	}
	return nil
}

// complement replaces x by (whole - x)/λ.
func (l *lowRank[T]) complement(x, whole []T, lambda *T) {
	f, scale := l.f, l.f.New()
	f.SetInt(scale, -1)
	f.AddScaled(x, scale, whole)
	f.Quo(scale, scale, lambda)
	f.Scale(x, scale, x)
}

func (l *lowRank[T]) Diagonals(ctx context.Context) (arith.Matrix[T], error) {
	diagonals, err := l.banded.Diagonals(ctx)
	ones := l.f.Vector(diagonals.Cols)
	for i := range ones {
		l.f.SetInt(&ones[i], 1)
	}
	for k := range diagonals.Rows {
		l.complement(diagonals.Row(k), ones, &l.lambdas[k])
	}
	return diagonals, err
}
