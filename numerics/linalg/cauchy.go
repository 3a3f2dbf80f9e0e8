package linalg

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// NewCauchyCholesky factors the matrix A[i][j] = (u[i]·v[j])/(rates[i] + rates[j])
// in O(n²), where u[i] and v[j] are rows of two thin matrices, which it
// overwrites. A must be symmetric. Each Schur complement has the same form
// (Gohberg, Kailath and Olshevsky).
func NewCauchyCholesky[T any](ctx context.Context, f arith.Field[T], rates []T, u, v arith.Matrix[T]) (*Cholesky[T], error) {
	n := len(rates)
	c := &Cholesky[T]{rows: make([][]T, n), reciprocals: f.Vector(n)}
	scratch := f.New()
	for i := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row := f.Vector(i + 1)
		for k := range row {
			f.Add(scratch, &rates[i], &rates[k])
			f.Dot(&row[k], u.Row(i), v.Row(k))
			if f.Quo(&row[k], &row[k], scratch); k == i {
				break
			}
			f.Mul(&row[k], &row[k], &c.reciprocals[k])
			f.Mul(scratch, &row[k], &c.reciprocals[k])
			f.Neg(scratch, scratch)
			f.AddScaled(u.Row(i), scratch, u.Row(k))
			f.AddScaled(v.Row(i), scratch, v.Row(k))
		}
		if !closeRow(f, row[i:], &c.reciprocals[i]) {
			return nil, ErrNotPositive
		}
		c.rows[i] = row
	}
	return c, nil
}
