package quad

import (
	"math"
	"slices"
	"sync"

	gonumquad "gonum.org/v1/gonum/integrate/quad"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// GaussLegendre returns the n-point rule on [0, 1], nodes ascending, to the
// precision of the field. The slices are shared and must not be modified.
func GaussLegendre[T any](field arith.Field[T], n int) (nodes, weights []T) {
	rule := gauss(field, n)
	return rule.nodes, rule.weights
}

// gaussRule is a rule on [0, 1], with what it takes to judge and interpolate samples at its nodes.
type gaussRule[T any] struct {
	nodes, weights []T
	// tails take samples to their last two Legendre coefficients.
	tails [2][]T
	// barycentric holds the weights of the interpolation formula.
	barycentric []T
}

type gaussKey struct{ n, bits int }

var gaussRules sync.Map // gaussKey to *gaussRule of that rung

func gauss[T any](field arith.Field[T], n int) *gaussRule[T] {
	key := gaussKey{n, field.Bits()}
	rule, ok := gaussRules.Load(key)
	if !ok {
		rule, _ = gaussRules.LoadOrStore(key, newGaussRule(field, n))
	}
	return rule.(*gaussRule[T])
}

func newGaussRule[T any](f arith.Field[T], n int) *gaussRule[T] {
	// The recurrence loses about 2·log2(n) bits, so each rung is served by a higher one.
	if f.Bits() <= arith.Float64Bits {
		return convertRule(f, arith.DoubleDouble, n, func(int) arith.Field[arith.Double] { return arith.DoubleDouble })
	}
	return convertRule(f, arith.Multiprecision(f.Bits()+26), n, arith.Multiprecision)
}

func convertRule[T, S any](to arith.Field[T], from arith.Field[S], n int, rung func(bits int) arith.Field[S]) *gaussRule[T] {
	rule := ruleAt(from, legendreZeros(from.Bits(), n, rung), n)
	convert := func(x []S) []T { return arith.Convert(to, from, x) }
	return &gaussRule[T]{
		convert(rule.nodes), convert(rule.weights), [2][]T{convert(rule.tails[0]), convert(rule.tails[1])}, convert(rule.barycentric),
	}
}

// legendre returns P_n and P_(n-1) at each x.
func legendre[T any](f arith.Field[T], n int, x []T) (value, previous []T) {
	value, previous = f.Vector(len(x)), f.Vector(len(x))
	product := f.Vector(len(x))
	for i := range x {
		f.SetInt(&value[i], 1)
	}
	for k := range n {
		// P_(k+1) = x·P_k + k/(k+1)·(x·P_k - P_(k-1))
		f.MulEach(product, x, value)
		for i := range previous {
			next := &previous[i]
			f.Sub(next, &product[i], next)
			f.MulInt(next, next, k)
			f.QuoInt(next, next, k+1)
			f.Add(next, next, &product[i])
		}
		value, previous = previous, value
	}
	return value, previous
}

// legendreZeros returns the zeros of P_n in [-1, 0] by Newton's method, at a
// precision that doubles with each step.
func legendreZeros[T any](bits, n int, rung func(bits int) arith.Field[T]) []T {
	f := rung(bits)
	x := f.Vector((n + 1) / 2)
	if lost := 2 * int(math.Log2(float64(n))); bits+lost > 104 {
		coarse := legendreZeros((bits+lost)/2, n, rung)
		f.Copy(x, coarse)
	} else {
		start, weights := make([]float64, n), make([]float64, n)
		gonumquad.Legendre{}.FixedLocations(start, weights, -1, 1)
		slices.Sort(start)
		for i := range x {
			f.SetFloat64(&x[i], start[i])
		}
	}
	value, previous := legendre(f, n, x)
	slope, step := f.New(), f.New()
	for i := range x {
		// P_n' = n·(P_(n-1) - x·P_n)/(1 - x²)
		f.Mul(slope, &x[i], &value[i])
		f.Sub(slope, &previous[i], slope)
		f.MulInt(slope, slope, n)
		oneMinusSquare(f, step, &x[i])
		f.Mul(step, step, &value[i])
		f.Quo(step, step, slope)
		f.Sub(&x[i], &x[i], step)
	}
	return x
}

func oneMinusSquare[T any](f arith.Field[T], z, x *T) {
	f.SetInt(z, 1)
	square := f.New()
	f.Mul(square, x, x)
	f.Sub(z, z, square)
}

// ruleAt completes the rule from the lower half of the zeros.
func ruleAt[T any](f arith.Field[T], zeros []T, n int) *gaussRule[T] {
	rule := &gaussRule[T]{f.Vector(n), f.Vector(n), [2][]T{f.Vector(n), f.Vector(n)}, f.Vector(n)}
	_, previous := legendre(f, n, zeros)
	one, x, last, inverseSlope := f.New(), f.New(), f.New(), f.New()
	f.SetInt(one, 1)
	for i := range n {
		half := min(i, n-1-i)
		f.Set(x, &zeros[half])
		f.Set(last, &previous[half])
		if half != i {
			f.Neg(x, x)
			f.MulInt(last, last, 2*(n%2)-1)
		}
		f.Add(&rule.nodes[i], one, x)
		f.Ldexp(&rule.nodes[i], &rule.nodes[i], -1)

		// At a zero of P_n: 1/P_n' = (1 - x²)/(n·P_(n-1)), and P_(n-2) = (2n-1)/(n-1)·x·P_(n-1).
		oneMinusSquare(f, inverseSlope, x)
		f.Quo(inverseSlope, inverseSlope, last)
		f.QuoInt(&rule.barycentric[i], inverseSlope, n)
		weighted := &rule.tails[0][i]
		f.QuoInt(weighted, &rule.barycentric[i], n)
		f.Quo(&rule.weights[i], weighted, last)
		f.MulInt(weighted, weighted, 2*n-1)
		f.Mul(&rule.tails[1][i], weighted, x)
		f.MulInt(&rule.tails[1][i], &rule.tails[1][i], 2*n-3)
		f.QuoInt(&rule.tails[1][i], &rule.tails[1][i], max(1, n-1))
	}
	return rule
}
