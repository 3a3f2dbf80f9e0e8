package linalg

import (
	"context"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
	"github.com/kernsweep/kernsweep/numerics/parallel"
)

// forEach calls body for each i below n, on several cores if that pays for
// calls of about so many multiply-adds each.
func forEach[T any](ctx context.Context, f arith.Field[T], n, work int, body func(f arith.Field[T], i int)) error {
	const chunkCost = 1 << 21 // about 50 µs, in multiply-adds times bits
	chunk := 1 + chunkCost/(max(1, work)*f.Bits()*(1+f.Bits()/64))
	return parallel.ForWith(ctx, (n+chunk-1)/chunk, f, arith.Field[T].Clone, func(f arith.Field[T], part int) error {
		for i := part * chunk; i < min(n, (part+1)*chunk); i++ {
			body(f, i)
		}
		return nil
	})
}

// prefersDot reports whether gathering a column for Dot beats AddScaled on rows.
func prefersDot[T any](f arith.Field[T]) bool { return f.Bits() > arith.DoubleBits }

// column fills view with column j of m from row start on. The numbers are
// shared with m, so view is for reading only.
func column[T any](view []T, m arith.Matrix[T], start, j int) []T {
	view = view[:m.Rows-start]
	for i := range view {
		view[i] = m.Data[(start+i)*m.Cols+j]
	}
	return view
}

// Identity returns the identity matrix of order n.
func Identity[T any](f arith.Field[T], n int) arith.Matrix[T] {
	identity := arith.NewMatrix(f, n, n)
	for i := range n {
		f.SetInt(identity.At(i, i), 1)
	}
	return identity
}

// Norm sets z to the 2-norm of x, even where its square is out of range.
func Norm[T any](f arith.Field[T], z *T, x []T) {
	f.Dot(z, x, x)
	if _, exp := f.Frexp(z); prefersDot(f) || f.Finite(z) && f.Sign(z) > 0 && exp > -800 {
		f.Sqrt(z, z)
		return
	}
	scaled := arith.CloneVector(f, x)
	exp := normalise(f, scaled)
	f.Dot(z, scaled, scaled)
	f.Sqrt(z, z)
	f.Ldexp(z, z, exp)
}

// normalise divides x by the power of two, 2^exp, that brings its largest entry near 1.
func normalise[T any](f arith.Field[T], x []T) (exp int) {
	if len(x) == 0 {
		return 0
	}
	_, exp = f.Frexp(&x[largest(f, x)])
	for i := range x {
		f.Ldexp(&x[i], &x[i], -exp)
	}
	return exp
}

// largest returns the first index at which |x| is greatest.
func largest[T any](f arith.Field[T], x []T) (best int) {
	for i := 1; i < len(x); i++ {
		if f.CmpAbs(&x[i], &x[best]) > 0 {
			best = i
		}
	}
	return best
}

// MulVector sets z to a·x. z must not overlap x.
func MulVector[T any](f arith.Field[T], z []T, a arith.Matrix[T], x []T) {
	if m, ok := forBLAS(a); ok {
		blas.Implementation{}.Dgemv(plain, m.Rows, m.Cols, 1, m.Data, m.Cols, floats(x), 1, 0, floats(z), 1)
		return
	}
	for i := range a.Rows {
		f.Dot(&z[i], a.Row(i), x)
	}
}

// MulTransposeVector sets z to aᵀ·x. z must not overlap x.
func MulTransposeVector[T any](f arith.Field[T], z []T, a arith.Matrix[T], x []T) {
	if m, ok := forBLAS(a); ok {
		blas.Implementation{}.Dgemv(transposed, m.Rows, m.Cols, 1, m.Data, m.Cols, floats(x), 1, 0, floats(z), 1)
		return
	}
	if prefersDot(f) {
		view := make([]T, a.Rows)
		for j := range a.Cols {
			f.Dot(&z[j], column(view, a, 0, j), x)
		}
		return
	}
	f.Zero(z)
	for i := range a.Rows {
		f.AddScaled(z, &x[i], a.Row(i))
	}
}

// Mul returns a·b.
func Mul[T any](ctx context.Context, f arith.Field[T], a, b arith.Matrix[T]) (arith.Matrix[T], error) {
	if m, ok := forBLAS(a); ok && a.Cols == b.Rows {
		product := arith.NewMatrix(f, a.Rows, b.Cols)
		blas.On(ctx).Dgemm(plain, plain, m.Rows, b.Cols, m.Cols, 1, m.Data, m.Cols, floats(b.Data), b.Cols, 0, floats(product.Data), b.Cols)
		return product, ctx.Err()
	}
	return MulTranspose(ctx, f, a, b.Transpose(f))
}

// MulTranspose returns a·bᵀ, the dot products of a's rows with b's.
func MulTranspose[T any](ctx context.Context, f arith.Field[T], a, b arith.Matrix[T]) (arith.Matrix[T], error) {
	if a.Cols != b.Cols {
		panic("linalg: the factors' shapes do not match")
	}
	product := arith.NewMatrix(f, a.Rows, b.Rows)
	if m, ok := forBLAS(a); ok {
		blas.On(ctx).Dgemm(plain, transposed, m.Rows, b.Rows, m.Cols, 1, m.Data, m.Cols, floats(b.Data), m.Cols, 0, floats(product.Data), b.Rows)
		return product, ctx.Err()
	}
	return product, forEach(ctx, f, a.Rows, len(b.Data), func(f arith.Field[T], i int) {
		MulVector(f, product.Row(i), b, a.Row(i))
	})
}

// Gram returns a·aᵀ.
func Gram[T any](ctx context.Context, f arith.Field[T], a arith.Matrix[T]) (arith.Matrix[T], error) {
	if m, ok := forBLAS(a); ok {
		return any(gramBLAS(ctx, m, false)).(arith.Matrix[T]), ctx.Err()
	}
	return symmetric(ctx, f, a.Rows, len(a.Data)/2, func(f arith.Field[T], z *T, i, j int) { f.Dot(z, a.Row(i), a.Row(j)) })
}

// symmetric returns the symmetric matrix of order n with the given entries for j <= i.
func symmetric[T any](ctx context.Context, f arith.Field[T], n, rowWork int, entry func(f arith.Field[T], z *T, i, j int)) (arith.Matrix[T], error) {
	m := arith.NewMatrix(f, n, n)
	return m, forEach(ctx, f, n, rowWork, func(f arith.Field[T], i int) {
		for j := 0; j <= i; j++ {
			entry(f, m.At(i, j), i, j)
			f.Set(m.At(j, i), m.At(i, j))
		}
	})
}
