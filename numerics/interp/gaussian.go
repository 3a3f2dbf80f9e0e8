package interp

import (
	"context"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// gaussian is the basis of the Gaussian on equispaced nodes in dim 1. With
// e = h²/σ², q = exp(-e), g(a) = 1 - q^2a, Dⱼ = g(1)…g(j) and the Gaussian
// binomials [i,j] = Dᵢ/(Dⱼ·Dᵢ₋ⱼ), the Gram matrix is M·diag(D)·Mᵀ, and M⁻¹ has
// the entries (-q)^(i-j)·[i,j]. Everything below is a product of such positive
// numbers, or a sum of products, so the condition number costs no precision.
type gaussian[T any] struct {
	*problem
	field   arith.Field[T]
	lattice *lattice[T]
	decay   *T // e
	// For k from 0 to N+1 these hold q^k, q^2k, g(k) and, but for k = 0, 1/g(k).
	powers, squares, gaps, inverseGaps []T
	// binomials[j] is [N-1,j].
	binomials twoWay[T]
	scratch   []T
}

// maxNarrowNodes keeps the binomials, which reach 2^N, within float64's range.
const maxNarrowNodes = 400

func newGaussian[T any](f arith.Field[T], p *problem) (*gaussian[T], error) {
	n := p.factorSet.Len()
	if err := inRange(f, float64(n*p.order)*narrowRange/maxNarrowNodes); err != nil {
		return nil, err
	}
	b := &gaussian[T]{problem: p, field: f, decay: f.New(), scratch: f.Vector(2)}
	b.lattice = newLattice(f, p, b.fill)
	spacing, _ := p.factorSet.Spacing()
	ratio := spacing.Quo(spacing, p.kernel.Sigma.Rat())
	f.SetRat(b.decay, ratio.Mul(ratio, ratio))
	b.powers, b.squares, b.gaps, b.inverseGaps = f.Vector(n+2), f.Vector(n+2), f.Vector(n+2), f.Vector(n+2)
	one, q, gap := f.New(), f.New(), f.New()
	f.SetInt(one, 1)
	f.Neg(q, b.decay)
	f.Exp(q, q)
	b.gap(gap, one)
	f.Set(&b.powers[0], one)
	f.Set(&b.squares[0], one)
	for k := 1; k <= n+1; k++ {
		f.Mul(&b.powers[k], &b.powers[k-1], q)
		f.Mul(&b.squares[k], &b.powers[k], &b.powers[k])
		f.Mul(&b.gaps[k], &b.squares[k-1], gap)
		f.Add(&b.gaps[k], &b.gaps[k], &b.gaps[k-1])
		f.Quo(&b.inverseGaps[k], one, &b.gaps[k])
	}
	binomials := f.Vector(n)
	f.Set(&binomials[0], one)
	for j := 1; j < n; j++ {
		f.Mul(&binomials[j], &binomials[j-1], &b.gaps[n-j])
		f.Mul(&binomials[j], &binomials[j], &b.inverseGaps[j])
	}
	b.binomials = twoWay[T]{binomials, binomials}
	return b, nil
}

// gap sets z to g(a).
func (b *gaussian[T]) gap(z, a *T) {
	f := b.field
	f.Mul(z, a, b.decay)
	f.MulInt(z, z, -2)
	f.Expm1(z, z)
	f.Neg(z, z)
}

// pivot returns Dⱼ, which may be far below the rung's range.
func (b *gaussian[T]) pivot(j int) arith.Estimate {
	f, product, exp := b.field, b.field.New(), 0
	f.SetInt(product, 1)
	for k := 1; k <= j; k++ {
		f.Mul(product, product, &b.gaps[k])
		_, e := f.Frexp(product)
		f.Ldexp(product, product, -e)
		exp += e
	}
	return scaled(arith.Within(f, product, float64(f.Bits())-2*math.Log2(float64(j+1))-2), exp)
}

// fill tabulates, for the distance r, values[k] = q^(r²+k)/g(r+k) and products[k] = g(r)…g(r+k)/Dₖ.
func (b *gaussian[T]) fill(s *side[T], n int) {
	f, x := b.field, &b.scratch[0]
	s.values, s.products = f.Vector(n), f.Vector(n)
	b.gap(x, s.distance)
	f.Copy(s.products, b.gaps[:n])
	f.AddScaled(s.products, x, b.squares[:n]) // g(r+k) = g(k) + q^2k·g(r)
	f.Mul(x, s.distance, s.distance)
	f.Mul(x, x, b.decay)
	f.Neg(x, x)
	f.Exp(x, x)
	f.Scale(s.values, x, b.powers[:n])
	for k := range n {
		f.Quo(&s.values[k], &s.values[k], &s.products[k])
	}
	f.MulEach(s.products[1:], s.products[1:], b.inverseGaps[1:n])
	for k := 1; k < n; k++ {
		f.Mul(&s.products[k], &s.products[k], &s.products[k-1])
	}
}

// common returns the factor by which |uⱼ| in a cell exceeds [N-1,j] times the
// side's value for node j. It lasts until the next call.
func (b *gaussian[T]) common(cell int, left, right *side[T]) *T {
	f, z := b.field, &b.scratch[0]
	f.Quo(z, &left.products[cell], &b.binomials.forward[cell])
	if rights := len(b.binomials.forward) - 1 - cell; rights > 0 {
		f.Mul(z, z, &b.inverseGaps[rights])
		f.Mul(z, z, &right.products[rights-1])
	}
	return z
}

func (b *gaussian[T]) Loss() float64 { return 0 }

func (b *gaussian[T]) InverseNorm(ctx context.Context) (arith.Estimate, error) {
	n := b.factorSet.Len()
	column := b.field.Vector(n)
	b.field.MulEach(column, b.binomials.forward, b.powers[:n])
	norm, err := inverse[T]{problem: b.problem, field: b.field, column: alternate(b.field, column)}.norm(ctx)
	return norm.Quo(b.pivot(n - 1)), err
}

// alternate negates every second entry of x, and returns x.
func alternate[T any](f arith.Field[T], x []T) []T {
	for j := 1; j < len(x); j += 2 {
		f.Neg(&x[j], &x[j])
	}
	return x
}

// The nodal functions are positive on the cell's two nodes and alternate in sign from there outward.
func (b *gaussian[T]) Nodal(u, x []T) {
	f := b.field
	cell, fraction := b.lattice.locate(&x[0])
	if f.Sign(fraction) == 0 {
		f.Zero(u)
		f.SetInt(&u[cell], 1)
		return
	}
	left, right := b.lattice.around(fraction, cell+1, len(u)-1-cell)
	b.lattice.spread(u, cell, left, right)
	f.MulEach(u, u, b.binomials.forward)
	f.Scale(u, b.common(cell, left, right), u)
	for j := (cell + 1) % 2; j < cell; j += 2 {
		f.Neg(&u[j], &u[j])
	}
	alternate(f, u[cell+1:])
}

func (b *gaussian[T]) Interpolate(values []T) interpolant[T] {
	f, n := b.field, len(values)
	signed := f.Vector(n)
	f.MulEach(signed, values, b.binomials.forward)
	weights := newTwoWay(f, alternate(f, signed))
	for j := range signed { // the right side has the opposite sign
		f.Neg(&signed[j], &signed[j])
	}
	return interpolant[T]{mass: largest(f, values), at: func(z *T, x []T) {
		cell, fraction := b.lattice.locate(&x[0])
		if f.Sign(fraction) == 0 {
			f.Set(z, &values[cell])
			return
		}
		left, right := b.lattice.around(fraction, cell+1, n-1-cell)
		b.lattice.combine(z, weights, cell, left, right)
		if f.Mul(z, z, b.common(cell, left, right)); cell%2 == 1 {
			f.Neg(z, z)
		}
	}}
}

// Whiten is a convolution, since [i,j] = Dᵢ/(Dⱼ·Dᵢ₋ⱼ). To stay in range it
// divides each g by the power of four nearest to their geometric mean.
func (b *gaussian[T]) Whiten(values []T) (exp int) {
	f, n := b.field, len(values)
	half := int(math.Round(-size(b.pivot(n-1)) / float64(2*max(1, n-1))))
	reciprocals, filter := f.Vector(n), f.Vector(n)
	f.SetInt(&reciprocals[0], 1)
	for j := 1; j < n; j++ {
		f.Mul(&reciprocals[j], &reciprocals[j-1], &b.inverseGaps[j])
		f.Ldexp(&reciprocals[j], &reciprocals[j], -2*half)
	}
	f.MulEach(filter, reciprocals, b.powers[:n])
	backward := newTwoWay(f, alternate(f, filter)).backward
	f.MulEach(values, values, reciprocals)
	for i := n - 1; i >= 0; i-- {
		f.Dot(&values[i], values[:i+1], backward[n-1-i:])
		f.Sqrt(&reciprocals[i], &reciprocals[i])
		f.Quo(&values[i], &values[i], &reciprocals[i])
		f.Ldexp(&values[i], &values[i], -half*(n-1-i))
	}
	return half * (n - 1)
}

func (b *gaussian[T]) sweep(first, last int, fraction *T, visit func(cell int, values []T)) {
	f, values := b.field, b.field.Vector(1)
	left, right := b.lattice.around(fraction, last+1, b.factorSet.Len()-1-first)
	for cell := last; cell >= first; cell-- {
		b.lattice.combine(&values[lebesgue], b.binomials, cell, left, right)
		if f.Mul(&values[lebesgue], &values[lebesgue], b.common(cell, left, right)); !f.Finite(&values[lebesgue]) {
			f.SetInt(&values[lebesgue], 1) // 0/0, at a node
		}
		visit(cell, values)
	}
}

// The power function is largest in an outermost cell. For P²(t) - P²(t-1) is
// D_N·(u_N(t)² - u₀(t)²) in the basis with one more node, and |u_N/u₀| =
// sinh(e·t)/sinh(e·(N-t)) exceeds 1 beyond the middle. Past the last node P
// rises, by Rolle's theorem for exponential sums, to √D_N at the next.
func (b *gaussian[T]) Suprema(ctx context.Context) (lebesgueSup, power arith.Estimate, err error) {
	found, err := uniformLine(b.field, b.problem, b.sweep).Suprema(ctx, 1)
	if err != nil {
		return lebesgueSup, power, err
	}
	n := b.factorSet.Len()
	if power = b.pivot(n); b.factorSet.Intervals() < n {
		bits := b.accuracy() - size(power) + 5*math.Log2(float64(n)) + 16
		if !(bits < arith.MaxBits) {
			return found[lebesgue], arith.Estimate{}, nil
		}
		power, err = firstCellPower(ctx, arith.Multiprecision(int(bits)), b.problem)
	}
	return found[lebesgue], atLeastOnce(power, b.order), err
}

// firstCellPower maximises P² = 1 - Σ vₖ² between the first two nodes, where
// the Newton basis is vₖ(t) = q^((t-k)²)·[t,k]·√Dₖ.
func firstCellPower[T any](ctx context.Context, f arith.Field[T], p *problem) (arith.Estimate, error) {
	b, err := newGaussian(f, p)
	if err != nil {
		return arith.Estimate{}, err
	}
	n, work := p.factorSet.Len(), f.Vector(5)
	rest, restGap, square, ratio, one := &work[0], &work[1], &work[2], &work[3], &work[4]
	f.SetInt(one, 1)
	peak, err := quad.Maximize(ctx, f, func(z, t *T) {
		f.Sub(rest, one, t)
		b.gap(restGap, rest)
		f.Mul(z, t, t)
		b.gap(z, z) // 1 - v₀²
		f.Mul(square, rest, rest)
		f.Mul(square, square, b.decay)
		f.MulInt(square, square, -2)
		f.Exp(square, square)
		b.gap(ratio, t)
		for k := 1; k < n; k++ {
			f.Mul(square, square, ratio)
			f.Mul(square, square, ratio)
			f.Mul(square, square, &b.inverseGaps[k])
			f.Sub(z, z, square)
			f.Mul(ratio, &b.squares[k-1], restGap)
			f.Add(ratio, ratio, &b.gaps[k-1])
			f.Mul(ratio, ratio, &b.powers[1]) // q·g(k-t)
		}
	}, f.New(), one, p.searchDigits())
	noise := new(big.Float).SetMantExp(big.NewFloat(16*float64(n)*float64(n)), -f.Bits())
	return peak.Value.Widen(noise), err
}
