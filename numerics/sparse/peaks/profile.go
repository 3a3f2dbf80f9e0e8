package peaks

import (
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
)

// profile differentiates a radial kernel φ(s) in the squared distance s.
type profile[T any] struct {
	f      arith.Field[T]
	traits kernel.Traits
	ones   []T
	work   [3][]T

	minusOne, two, factor, rate *T
	// nearest stands in for a distance of 0, where the odd powers of r have poles
	// that the offsets, being 0, cancel.
	nearest *T
	// polynomials[m] is Q_m, for φ^(m) = (rate/2x²)^m Q_m(x) exp(-x), without the
	// exponential if the kernel is compact. last is the last of them, exactly.
	polynomials [][]T
	last        []*big.Rat
}

func newProfile[T any](f arith.Field[T], traits kernel.Traits, ones []T) *profile[T] {
	p := &profile[T]{
		f: f, traits: traits, ones: ones, work: [3][]T(vectors(f, 3, len(ones))),
		minusOne: f.New(), two: f.New(), factor: f.New(), rate: f.New(), nearest: f.New(),
	}
	f.SetInt(p.minusOne, -1)
	f.SetInt(p.two, 2)
	f.SetInt(p.rate, traits.Shape.Rate)
	f.Ldexp(p.nearest, p.two, -2*f.Bits()-8)
	return p
}

// derivatives sets z[m][i] to φ^(m)(squares[i])·scale^m, for as many squares as are given.
func (p *profile[T]) derivatives(z [][]T, squares []T, scale *T) {
	f, n := p.f, len(squares)
	switch shape := p.traits.Shape; {
	case shape.Polynomial != nil:
		p.rough(z, squares, scale)
	case shape.Halves > 0:
		p.rational(z, squares, scale)
	default:
		f.Scale(z[0][:n], p.minusOne, squares)
		f.ExpEach(z[0][:n], z[0][:n])
		f.Neg(p.factor, scale)
		for m := 1; m < len(z); m++ {
			f.Scale(z[m][:n], p.factor, z[m-1][:n])
		}
	}
}

func (p *profile[T]) rational(z [][]T, squares []T, scale *T) {
	f, n, halves := p.f, len(squares), p.traits.Shape.Halves
	reciprocal := p.work[0][:n]
	f.Copy(reciprocal, squares)
	f.AddScaled(reciprocal, &p.ones[0], p.ones[:n])
	for i := range reciprocal {
		f.Quo(&reciprocal[i], &p.ones[0], &reciprocal[i])
	}
	f.Copy(z[0][:n], reciprocal)
	for i := 0; halves == 1 && i < n; i++ {
		f.Sqrt(&z[0][i], &z[0][i])
	}
	for m := 1; m < len(z); m++ {
		f.MulInt(p.factor, scale, -halves-2*(m-1))
		f.Ldexp(p.factor, p.factor, -1)
		f.MulEach(z[m][:n], z[m-1][:n], reciprocal)
		f.Scale(z[m][:n], p.factor, z[m][:n])
	}
}

func (p *profile[T]) rough(z [][]T, squares []T, scale *T) {
	f, n := p.f, len(squares)
	x, ratio, envelope := p.work[0][:n], p.work[1][:n], p.work[2][:n]
	f.Scale(x, p.rate, squares)
	f.AddScaled(x, p.nearest, p.ones[:n])
	f.Mul(p.factor, p.rate, scale)
	f.Ldexp(p.factor, p.factor, -1)
	for i := range x {
		if len(z) > 1 {
			f.Quo(&ratio[i], p.factor, &x[i])
		}
		f.Sqrt(&x[i], &x[i])
	}
	if p.traits.Compact {
		for i := range x {
			f.SetInt(&envelope[i], max(0, f.Cmp(&p.ones[0], &x[i])))
		}
	} else {
		f.Scale(envelope, p.minusOne, x)
		f.ExpEach(envelope, envelope)
	}
	for m := range z {
		if m > 0 {
			f.MulEach(envelope, envelope, ratio)
		}
		sum, coefficients := z[m][:n], p.polynomial(m)
		f.Zero(sum)
		for j := len(coefficients) - 1; j >= 0; j-- {
			f.MulEach(sum, sum, x)
			f.AddScaled(sum, &coefficients[j], p.ones[:n])
		}
		f.MulEach(sum, sum, envelope)
	}
}

// polynomial returns Q_m, by Q_{m+1} = x Q_m' - 2m Q_m - x Q_m, where the last
// term comes from the exponential.
func (p *profile[T]) polynomial(m int) []T {
	for order := len(p.polynomials); order <= m; order++ {
		var next []*big.Rat
		if whole := p.traits.Shape.Polynomial; order == 0 {
			for _, coefficient := range whole {
				next = append(next, big.NewRat(coefficient, whole[0]))
			}
		}
		for j, coefficient := range p.last {
			next = append(next, new(big.Rat).Mul(coefficient, big.NewRat(int64(j-2*(order-1)), 1)))
		}
		if order > 0 && !p.traits.Compact {
			next = append(next, new(big.Rat))
			for j, coefficient := range p.last {
				next[j+1].Sub(next[j+1], coefficient)
			}
		}
		rounded := p.f.Vector(len(next))
		for j := range next {
			p.f.SetRat(&rounded[j], next[j])
		}
		p.polynomials, p.last = append(p.polynomials, rounded), next
	}
	return p.polynomials[m]
}
