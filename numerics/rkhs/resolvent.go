package rkhs

import (
	"context"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
)

// resolvent is a Gram matrix K prepared for solving with K + λI.
type resolvent[T any] interface {
	// Shift factors K + λI for each λ. The result holds until the next call.
	Shift(ctx context.Context, lambdas []T) (shifted[T], error)
	// Batch is how many λ one call of Shift takes.
	Batch() int
	// Bounds returns the Frobenius norm of K, and what has been left out of it.
	// They are known after the first Shift.
	Bounds() (norm arith.Magnitude, left truncation)
}

// truncation bounds a positive semidefinite matrix by its trace and its largest entry.
type truncation struct{ trace, largest arith.Magnitude }

var untruncated = truncation{arith.Nothing, arith.Nothing}

// shifted holds the factorisations for some λ. One that broke down gives
// results that are not finite.
type shifted[T any] interface {
	// Solve replaces row i of b by its solution for λ number i modulo their count.
	Solve(ctx context.Context, b arith.Matrix[T]) error
	// Diagonals returns the diagonal of each inverse, one to a row.
	Diagonals(ctx context.Context) (arith.Matrix[T], error)
}

// newResolvent chooses the cheapest way to solve for so many λ. target is the
// norm of what may be left out of K.
func newResolvent[T any](ctx context.Context, d *design[T], shifts int, target arith.Magnitude) (resolvent[T], error) {
	low, err := compress(ctx, d, target)
	switch {
	case err != nil:
		return nil, err
	case low != nil:
		return newLowRank(ctx, low)
	}
	return newDense(ctx, d, shifts)
}

// newDense is newResolvent for the whole matrix.
func newDense[T any](ctx context.Context, d *design[T], shifts int) (resolvent[T], error) {
	if shifts <= 4 || wide(d.f) && shifts <= 10 {
		return newDirect(d)
	}
	gram, err := d.gram(ctx)
	if err != nil {
		return nil, err
	}
	return newBanded(ctx, d.f, gram)
}

// spoil marks a result as lost.
func spoil[T any](f arith.Field[T], x []T) {
	for i := range x {
		f.SetFloat64(&x[i], math.NaN())
	}
}

// direct factors K + λI anew for each λ.
type direct[T any] struct {
	*design[T]
	matrix   arith.Matrix[T]
	cholesky *linalg.Cholesky[T]
	norm     arith.Magnitude
}

func newDirect[T any](d *design[T]) (*direct[T], error) {
	matrix, err := d.newSquare()
	return &direct[T]{design: d, matrix: matrix}, err
}

func (*direct[T]) Batch() int { return 1 }

func (d *direct[T]) Bounds() (arith.Magnitude, truncation) { return d.norm, untruncated }

func (d *direct[T]) Shift(ctx context.Context, lambdas []T) (shifted[T], error) {
	if err := d.fillLower(ctx, d.matrix); err != nil {
		return nil, err
	}
	d.norm = frobenius(d.f, d.matrix)
	for i := range d.n {
		d.f.Add(d.matrix.At(i, i), d.matrix.At(i, i), &lambdas[0])
	}
	defer arith.Phase(ctx, "factor", d.f.Bits())()
	d.cholesky, _ = linalg.NewCholesky(ctx, d.f, d.matrix) // nil if it broke down
	return d, ctx.Err()
}

func (d *direct[T]) Solve(ctx context.Context, b arith.Matrix[T]) error {
	if d.cholesky == nil {
		spoil(d.f, b.Data)
		return nil
	}
	return linalg.ForStrips(ctx, d.f, b.Rows, 1, func(f arith.Field[T], i, _ int) { d.cholesky.Solve(f, b.Row(i)) })
}

func (d *direct[T]) Diagonals(ctx context.Context) (arith.Matrix[T], error) {
	diagonal := arith.NewMatrix(d.f, 1, d.n)
	if d.cholesky == nil {
		spoil(d.f, diagonal.Data)
		return diagonal, nil
	}
	return diagonal, linalg.InverseDiagonal(ctx, d.f, diagonal.Data, d.matrix)
}

// banded applies Zᵀ·(B + λI)⁻¹·Z, which is (K + λI)⁻¹ for a reduced K.
type banded[T any] struct {
	f       arith.Field[T]
	band    *linalg.Band[T]
	z       arith.Matrix[T]
	norm    arith.Magnitude
	factors []linalg.BandCholesky[T]
	broken  []bool
}

func newBanded[T any](ctx context.Context, f arith.Field[T], a arith.Matrix[T]) (*banded[T], error) {
	defer arith.Phase(ctx, "reduce", f.Bits())()
	norm := frobenius(f, a)
	band, err := linalg.NewBand(ctx, f, a)
	return &banded[T]{f: f, band: band, z: a, norm: norm}, err
}

func (*banded[T]) Batch() int { return 64 }

func (b *banded[T]) Bounds() (arith.Magnitude, truncation) { return b.norm, untruncated }

func (b *banded[T]) Shift(ctx context.Context, lambdas []T) (shifted[T], error) {
	b.factors, b.broken = make([]linalg.BandCholesky[T], len(lambdas)), make([]bool, len(lambdas))
	return b, linalg.ForStrips(ctx, b.f, len(lambdas), 1, func(f arith.Field[T], k, _ int) {
		var err error
		b.factors[k], err = b.band.Shifted(f, &lambdas[k])
		b.broken[k] = err != nil
	})
}

func (b *banded[T]) Solve(ctx context.Context, x arith.Matrix[T]) error {
	return b.through(ctx, x, linalg.Replace, x, func(f arith.Field[T], i int, reduced []T) {
		if k := i % len(b.factors); b.broken[k] {
			spoil(f, reduced)
		} else {
			b.factors[k].Solve(f, reduced)
		}
	})
}

// through updates each row of result with Zᵀ·middle(Z·x) for that row of x.
func (b *banded[T]) through(ctx context.Context, result arith.Matrix[T], update linalg.Update, x arith.Matrix[T], middle func(f arith.Field[T], i int, reduced []T)) error {
	z, columns := linalg.BlockOf(b.z), arith.NewMatrix(b.f, b.z.Rows, x.Rows)
	if err := linalg.MultiplyAll(ctx, b.f, linalg.BlockOf(columns), linalg.Replace, z, linalg.BlockOf(x).T()); err != nil {
		return err
	}
	reduced := columns.Transpose(b.f)
	if err := linalg.ForStrips(ctx, b.f, x.Rows, 1, func(f arith.Field[T], i, _ int) { middle(f, i, reduced.Row(i)) }); err != nil {
		return err
	}
	return linalg.MultiplyAll(ctx, b.f, linalg.BlockOf(result), update, linalg.BlockOf(reduced), z)
}

func (b *banded[T]) Diagonals(ctx context.Context) (arith.Matrix[T], error) {
	defer arith.Phase(ctx, "leave one out", b.f.Bits())()
	var sound []linalg.BandCholesky[T]
	for k, factor := range b.factors {
		if !b.broken[k] {
			sound = append(sound, factor)
		}
	}
	found, err := linalg.ShiftedDiagonals(ctx, b.f, sound, b.z)
	diagonals, next := arith.NewMatrix(b.f, len(b.factors), b.z.Cols), 0
	for k, broken := range b.broken {
		if broken {
			spoil(b.f, diagonals.Row(k))
			continue
		}
		b.f.Copy(diagonals.Row(k), found.Row(next))
		next++
	}
	return diagonals, err
}
