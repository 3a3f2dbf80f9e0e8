package linalg

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// NewToeplitzCholesky factors the symmetric Toeplitz matrix with the given first
// column in O(n²) operations. The method is Schur's with mixed downdating, which
// is backward stable (Bojanczyk, Brent, de Hoog and Sweet, 1995).
func NewToeplitzCholesky[T any](ctx context.Context, f arith.Field[T], column []T) (*Cholesky[T], error) {
	n := len(column)
	c := &Cholesky[T]{rows: make([][]T, n), reciprocals: f.Vector(n)}
	packed := f.Vector(n * (n + 1) / 2)
	for i := range n {
		c.rows[i], packed = packed[:i+1:i+1], packed[i+1:]
	}
	// At step k, lead[:n-k] becomes column k of L, and lag[k:] loses its first entry.
	lead, lag := f.Vector(n), f.Vector(n)
	reflection, cosine, secant := f.New(), f.New(), f.New()
	f.Sqrt(cosine, &column[0])
	invert(f, secant, cosine)
	f.Scale(lead, secant, column)
	f.Copy(lag[1:], lead[1:])
	for k := range n {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		u, v := lead[:n-k], lag[k:]
		f.Quo(reflection, &v[0], &u[0])
		f.Neg(reflection, reflection)
		f.SetInt(secant, 1)
		f.Add(cosine, secant, reflection)
		f.Sub(secant, secant, reflection)
		if f.Mul(cosine, cosine, secant); !f.Finite(cosine) || f.Sign(cosine) <= 0 {
			return nil, ErrNotPositive
		}
		f.Sqrt(cosine, cosine)
		invert(f, secant, cosine)
		f.Mul(&v[0], &u[0], cosine) // the pivot, without cancellation
		f.Set(&u[0], &v[0])
		f.AddScaled(u[1:], reflection, v[1:])
		f.Scale(u[1:], secant, u[1:])
		f.Scale(v[1:], cosine, v[1:])
		f.AddScaled(v[1:], reflection, u[1:])
		invert(f, &c.reciprocals[k], &u[0])
		for i := range u {
			f.Set(&c.rows[k+i][k], &u[i])
		}
	}
	return c, nil
}
