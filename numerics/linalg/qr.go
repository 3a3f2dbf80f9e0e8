package linalg

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// QR is the Householder factorisation Q·R of the matrix whose column j is column Order[j] of A.
type QR[T any] struct {
	Order []int

	// Row j of columns holds column j of R down to the diagonal, then reflector
	// j without its leading 1.
	columns arith.Matrix[T]
	tau     []T
}

// NewQR factors a matrix A of any shape, given as its transpose: the rows of
// columns are A's columns, and are overwritten. With pivot, each step takes the
// column of the largest remaining norm.
func NewQR[T any](ctx context.Context, f arith.Field[T], columns arith.Matrix[T], pivot bool) (*QR[T], error) {
	n := columns.Rows
	qr := &QR[T]{Order: naturalOrder(n), columns: columns, tau: f.Vector(min(n, columns.Cols))}
	norms := f.Vector(n)
	if pivot {
		for j := range n {
			Norm(f, &norms[j], columns.Row(j))
		}
	}
	for k := range qr.tau {
		if pivot {
			best := k + largest(f, norms[k:])
			swapRows(columns, k, best)
			qr.Order[k], qr.Order[best] = qr.Order[best], qr.Order[k]
		}
		householder(f, &qr.tau[k], columns.Row(k)[k:])
		err := forEach(ctx, f, n-k-1, 2*(columns.Cols-k), func(f arith.Field[T], j int) {
			j += k + 1
			qr.reflect(f, k, columns.Row(j), &norms[j])
			if pivot {
				Norm(f, &norms[j], columns.Row(j)[k+1:])
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return qr, nil
}

// householder finds I - tau·v·vᵀ, with v[0] = 1, that clears x below its first
// entry. It leaves the new first entry in x[0] and the rest of v after it.
func householder[T any](f arith.Field[T], tau *T, x []T) {
	head, scale := f.New(), f.New()
	if Norm(f, head, x); f.Sign(head) == 0 {
		return
	}
	if f.Sign(&x[0]) > 0 {
		f.Neg(head, head)
	}
	f.Sub(&x[0], &x[0], head)
	f.Quo(tau, &x[0], head)
	f.Neg(tau, tau)
	if invert(f, scale, &x[0]); f.Finite(scale) {
		f.Scale(x[1:], scale, x[1:])
	} else {
		f.SetInt(tau, 0) // x has underflowed and counts as cleared
	}
	f.Set(&x[0], head)
}

// reflect applies reflector k to x.
func (qr *QR[T]) reflect(f arith.Field[T], k int, x []T, scratch *T) {
	v := qr.columns.Row(k)[k+1:]
	f.Dot(scratch, v, x[k+1:])
	f.Add(scratch, scratch, &x[k])
	f.Mul(scratch, scratch, &qr.tau[k])
	f.Neg(scratch, scratch)
	f.Add(&x[k], &x[k], scratch)
	f.AddScaled(x[k+1:], scratch, v)
}

// ApplyTranspose replaces x by Qᵀ·x, where Q is square.
func (qr *QR[T]) ApplyTranspose(f arith.Field[T], x []T) {
	scratch := f.New()
	for k := range qr.tau {
		qr.reflect(f, k, x, scratch)
	}
}

// Apply replaces x by Q·x, where Q is square.
func (qr *QR[T]) Apply(f arith.Field[T], x []T) {
	scratch := f.New()
	for k := len(qr.tau) - 1; k >= 0; k-- {
		qr.reflect(f, k, x, scratch)
	}
}

// R returns the upper triangular factor, without any rows of zeros below it.
func (qr *QR[T]) R(f arith.Field[T]) arith.Matrix[T] {
	r := arith.NewMatrix(f, len(qr.tau), qr.columns.Rows)
	for i := range r.Rows {
		for j := i; j < r.Cols; j++ {
			f.Set(r.At(i, j), qr.columns.At(j, i))
		}
	}
	return r
}

// LeastSquares sets x to the minimiser of |A·x - b|, for independent columns. It destroys b.
func (qr *QR[T]) LeastSquares(f arith.Field[T], x, b []T) {
	qr.ApplyTranspose(f, b)
	n := qr.columns.Rows
	view := make([]T, n)
	for i := n - 1; i >= 0; i-- {
		f.SubDot(&b[i], &b[i], column(view, qr.columns, i+1, i), b[i+1:n])
		f.Quo(&b[i], &b[i], qr.columns.At(i, i))
		f.Set(&x[qr.Order[i]], &b[i])
	}
}
