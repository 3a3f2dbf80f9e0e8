package interp

import (
	"context"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
)

// toeplitz is the basis of a radial kernel on equispaced nodes in dim 1.
type toeplitz[T any] struct {
	factored[T]
	lattice *lattice[T]
	// next is 1 at node N, the one after the last, and before that the negated
	// nodal functions there. remainder is the squared power function there.
	next      twoWay[T]
	remainder *T
}

func newToeplitz[T any](ctx context.Context, f arith.Field[T], p *problem) (b *toeplitz[T], err error) {
	n, offsets := p.factorSet.Len(), newOffsets(f, p)
	b = &toeplitz[T]{problem: p, field: f}
	b.lattice = newLattice(f, p, func(s *side[T], n int) {
		s.values = f.Vector(n)
		offsets.fill(s.values, s.distance)
	})
	column := f.Vector(n + 1)
	offsets.fill(column, f.New())
	if b.cholesky, err = linalg.NewToeplitzCholesky(ctx, f, column[:n]); err != nil {
		return nil, err
	}
	next, values := f.Vector(n+1), f.Vector(measures)
	reverse(f, next, column)
	f.SetInt(&values[squaredPower], 1)
	b.Measure(f, values, next[:n])
	if b.remainder = &values[squaredPower]; f.Sign(b.remainder) <= 0 {
		return nil, arith.ErrPrecision
	}
	for i := range n {
		f.Neg(&next[i], &next[i])
	}
	b.next = newTwoWay(f, next)
	// This is what sweep loses, and it bounds the norm of A⁻¹ in practice; inverseNorm makes sure.
	b.lost = 2*mass(f, next) - arith.Log2(f, b.remainder)
	return b, nil
}

func (b *toeplitz[T]) InverseNorm(ctx context.Context) (arith.Estimate, error) {
	f, n := b.field, b.factorSet.Len()
	last := f.Vector(n)
	f.SetInt(&last[n-1], 1)
	b.cholesky.Solve(f, last)
	norm, err := inverse[T]{problem: b.problem, field: f, column: newTwoWay(f, last).backward}.norm(ctx)
	norm = norm.Mul(arith.Within(f, &last[n-1], float64(f.Bits())))
	b.lost = max(b.lost, size(norm)+math.Log2(float64(n))/2)
	return norm, err
}

func (b *toeplitz[T]) Sections(z, x []T) {
	cell, fraction := b.lattice.locate(&x[0])
	left, right := b.lattice.around(fraction, cell+1, len(z)-1-cell)
	b.lattice.spread(z, cell, left, right)
}

func (b *toeplitz[T]) Nodal(u, x []T) {
	b.Sections(u, x)
	b.Solve(u)
}

func (b *toeplitz[T]) Interpolate(values []T) interpolant[T] {
	solved, result := b.weigh(values)
	weights := newTwoWay(b.field, solved)
	result.at = func(z *T, x []T) {
		cell, fraction := b.lattice.locate(&x[0])
		left, right := b.lattice.around(fraction, cell+1, len(solved)-1-cell)
		b.lattice.combine(z, weights, cell, left, right)
	}
	return result
}

func (b *toeplitz[T]) Suprema(ctx context.Context) (lebesgueSup, power arith.Estimate, err error) {
	found, err := uniformLine(b.field, b.problem, b.sweep).Suprema(ctx, measures)
	if err != nil {
		return lebesgueSup, power, err
	}
	power, err = b.settle(found[squaredPower], max(size(found[lebesgue]), mass(b.field, b.next.forward)), 0)
	return found[lebesgue], atLeastOnce(power, b.order), err
}

// sweep solves for the last cell, and steps down from there in O(N) operations
// a cell: adding node N and then dropping node 0 is the same as moving the point
// one cell to the left.
func (b *toeplitz[T]) sweep(first, last int, fraction *T, visit func(cell int, values []T)) {
	f, l, n := b.field, b.lattice, b.factorSet.Len()
	left, right := l.around(fraction, last+1, n-first)
	u, values, work := f.Vector(n+last-first), f.Vector(measures), f.Vector(4)
	added, dropped, power := &work[0], &work[1], &values[squaredPower]
	l.spread(u[:n], last, left, right)
	f.SetInt(power, 1)
	b.Measure(f, values, u[:n])
	for cell := last; ; cell-- {
		if visit(cell, values); cell == first {
			return
		}
		l.combine(&work[2], b.next, cell, left, right)
		l.combine(&work[3], b.next.mirrored(), cell, left, right)
		f.Quo(added, &work[2], b.remainder)
		f.Quo(dropped, &work[3], b.remainder)
		f.Neg(dropped, dropped)
		f.SubDot(power, power, work[:2], work[2:])
		f.AddScaled(u[:n+1], added, b.next.forward)
		f.AddScaled(u[:n+1], dropped, b.next.backward)
		u = u[1:]
		f.SumAbs(&values[lebesgue], u[:n])
	}
}
