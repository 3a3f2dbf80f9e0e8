package linalg

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// PivotedCholesky builds a low-rank factorisation A ≈ L·Lᵀ of a positive
// semidefinite matrix a column at a time, and asks only for the columns of A
// that become pivots. Rows keep their places.
type PivotedCholesky[T any] struct {
	// Pivots lists the rows chosen so far.
	Pivots []int
	// Residual is the diagonal of A - L·Lᵀ.
	Residual []T

	// factor has room for more columns than are in use.
	factor arith.Matrix[T]
	// width[i] is the length of row i once it is a pivot, and 0 before.
	width  []int
	column []T
}

// NewPivotedCholesky starts at rank 0 with a copy of A's diagonal.
func NewPivotedCholesky[T any](f arith.Field[T], diagonal []T) *PivotedCholesky[T] {
	n := len(diagonal)
	return &PivotedCholesky[T]{
		Residual: arith.CloneVector(f, diagonal),
		factor:   arith.Matrix[T]{Rows: n},
		width:    make([]int, n),
		column:   f.Vector(n),
	}
}

// Rank returns the number of columns of L.
func (p *PivotedCholesky[T]) Rank() int { return len(p.Pivots) }

// Row returns row i of L, which holds until the next Step.
func (p *PivotedCholesky[T]) Row(i int) []T { return p.factor.Row(i)[:p.Rank()] }

// Factor returns a copy of L.
func (p *PivotedCholesky[T]) Factor(f arith.Field[T]) arith.Matrix[T] { return p.widened(f, p.Rank()) }

func (p *PivotedCholesky[T]) widened(f arith.Field[T], cols int) arith.Matrix[T] {
	factor := arith.NewMatrix(f, p.factor.Rows, cols)
	for i := range factor.Rows {
		f.Copy(factor.Row(i)[:p.Rank()], p.Row(i))
	}
	return factor
}

// Best returns the first row below candidates with the largest residual, or -1
// if none is positive. The other rows are carried along but never chosen.
func (p *PivotedCholesky[T]) Best(f arith.Field[T], candidates int) int {
	best := -1
	for i := range p.Residual[:candidates] {
		if f.Sign(&p.Residual[i]) > 0 && (best < 0 || f.Cmp(&p.Residual[i], &p.Residual[best]) > 0) {
			best = i
		}
	}
	return best
}

// Step adds the column of L for a pivot whose residual is positive. It calls
// fill to set z to that column of A.
func (p *PivotedCholesky[T]) Step(ctx context.Context, f arith.Field[T], pivot int, fill func(z []T, j int)) error {
	if !f.Finite(&p.Residual[pivot]) || f.Sign(&p.Residual[pivot]) <= 0 {
		return ErrNotPositive
	}
	rank := p.Rank()
	if rank == p.factor.Cols {
		p.factor = p.widened(f, min(p.factor.Rows, rank+max(16, rank/2)))
	}
	fill(p.column, pivot)
	pivotRow, reciprocal := p.factor.Row(pivot), f.New()
	f.Sqrt(&pivotRow[rank], &p.Residual[pivot])
	invert(f, reciprocal, &pivotRow[rank])
	f.SetInt(&p.Residual[pivot], 0)
	p.Pivots, p.width[pivot] = append(p.Pivots, pivot), rank+1
	return forEach(ctx, f, p.factor.Rows, rank+8, func(f arith.Field[T], i int) {
		if p.width[i] == 0 {
			row, entry := p.factor.Row(i), &p.column[i]
			f.SubDot(entry, entry, row[:rank], pivotRow[:rank])
			f.Mul(&row[rank], entry, reciprocal)
			f.Mul(entry, &row[rank], &row[rank])
			f.Sub(&p.Residual[i], &p.Residual[i], entry)
		}
	})
}

// Extend takes the Best pivots until the rank reaches maxRank or no residual exceeds tolerance.
func (p *PivotedCholesky[T]) Extend(ctx context.Context, f arith.Field[T], maxRank int, tolerance *T, fill func(z []T, j int)) error {
	for p.Rank() < maxRank {
		pivot := p.Best(f, len(p.Residual))
		if pivot < 0 || f.Cmp(&p.Residual[pivot], tolerance) <= 0 {
			break
		}
		if err := p.Step(ctx, f, pivot, fill); err != nil {
			return err
		}
	}
	return nil
}

// Leading returns the factorisation of A's rows and columns Pivots, in that order.
func (p *PivotedCholesky[T]) Leading(f arith.Field[T]) *Cholesky[T] {
	c := &Cholesky[T]{reciprocals: f.Vector(p.Rank())}
	for k, pivot := range p.Pivots {
		c.rows = append(c.rows, arith.CloneVector(f, p.Row(pivot)[:k+1]))
		invert(f, &c.reciprocals[k], &c.rows[k][k])
	}
	return c
}
