package lp

import (
	"context"
	"errors"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
)

// minimise runs Newton's method on whichever of the two problems has the exponent
// above 2, and so a smooth objective, raising that exponent from 2 by doubling.
func minimise[T any](ctx context.Context, f arith.Field[T], v arith.Matrix[T], rows []int, problem Problem, slack int) (minimum, error) {
	defer arith.Phase(ctx, "newton", f.Bits())()
	w, err := whiten(ctx, f, v, rows, problem.Values, slack)
	if err != nil {
		return minimum{}, err
	}
	n := newNewton(w, problem)
	for stage := big.NewRat(4, 1); ; stage = new(big.Rat).Add(stage, stage) {
		final := stage.Cmp(n.steepest) >= 0
		exponent, _ := stage.Float64()
		tolerance := 0.03 / exponent
		if final {
			stage, tolerance = n.steepest, math.Ldexp(1, -arith.DigitBits(problem.Digits)-6)
		}
		if err := n.converge(ctx, stage, tolerance); err != nil {
			return minimum{}, err
		}
		if final || tolerance < 1e-13 {
			n.setExponent(n.steepest)
			return n.certify(), nil
		}
	}
}

// newton minimises |z|_r, r >= 2, where z is x with Qx = y (primal), or Qᵀc with c·y fixed.
type newton[T any] struct {
	*whitened[T]
	primal   bool
	steepest *big.Rat
	// r is the current exponent, and p and conjugate are those of x and of Qᵀc.
	r, p, conjugate *T
	z               []T
	// x and c are the best feasible and dual vectors at this exponent, and upper and lower their bounds.
	x, c         []T
	upper, lower *T
	one          *T
	// damping is log2 of what is added to the curvature, as a share of the largest.
	damping int
}

func newNewton[T any](w *whitened[T], problem Problem) *newton[T] {
	f := w.f
	n := &newton[T]{whitened: w, steepest: problem.conjugate(), r: f.New(), p: f.New(), conjugate: f.New(), one: f.New(), upper: f.New(), lower: f.New(), damping: -10}
	if p := problem.P.Rat(); p.Cmp(n.steepest) > 0 {
		n.primal, n.steepest = true, p
	}
	f.SetInt(n.one, 1)
	// The solution for exponent 2 starts both.
	n.c, n.z = arith.CloneVector(f, w.y), w.spread(w.y)
	n.x = arith.CloneVector(f, n.z)
	return n
}

// powers returns (|x|/max|x|)^exponent, and that maximum.
func (n *newton[T]) powers(x []T, exponent *T) (powers []T, largest *T) {
	f := n.f
	powers, largest = f.Vector(len(x)), f.New()
	for j := range x {
		if f.CmpAbs(&x[j], largest) > 0 {
			f.Abs(largest, &x[j])
		}
	}
	for j := range x {
		if f.Abs(&powers[j], &x[j]); f.Sign(largest) > 0 {
			f.Quo(&powers[j], &powers[j], largest)
			f.Pow(&powers[j], &powers[j], exponent)
		}
	}
	return powers, largest
}

func (n *newton[T]) norm(x []T, exponent *T) *T {
	f, sum, root := n.f, n.f.New(), n.f.New()
	powers, largest := n.powers(x, exponent)
	f.SumAbs(sum, powers)
	f.Quo(root, n.one, exponent)
	f.Pow(sum, sum, root)
	f.Mul(sum, sum, largest)
	return sum
}

func (n *newton[T]) setExponent(r *big.Rat) {
	f := n.f
	f.SetRat(n.r, r)
	f.SetRat(n.p, r)
	f.SetRat(n.conjugate, new(big.Rat).Quo(r, new(big.Rat).Sub(r, big.NewRat(1, 1))))
	if !n.primal {
		n.p, n.conjugate = n.conjugate, n.p
	}
	n.upper, n.lower = n.norm(n.x, n.p), n.dualBound(n.c)
}

func (n *newton[T]) dualBound(c []T) *T {
	value := n.f.New()
	n.f.Dot(value, c, n.y)
	n.f.Quo(value, value, n.norm(n.spread(c), n.conjugate))
	return value
}

// offer keeps whichever of a nearly feasible x and a dual c improves its bound.
func (n *newton[T]) offer(x, c []T) {
	f := n.f
	if upper := n.norm(x, n.p); f.Finite(upper) && f.Cmp(upper, n.upper) < 0 {
		n.x, n.upper = arith.CloneVector(f, x), upper
	}
	if lower := n.dualBound(c); f.Finite(lower) && f.Cmp(lower, n.lower) > 0 {
		n.c, n.lower = c, lower
	}
}

func (n *newton[T]) gap() float64 {
	difference := n.f.New()
	n.f.Sub(difference, n.upper, n.lower)
	n.f.Quo(difference, difference, n.upper)
	return n.f.Float64(difference)
}

func (n *newton[T]) converge(ctx context.Context, r *big.Rat, tolerance float64) error {
	const mostSteps, patience = 200, 10
	n.setExponent(r)
	for steps, stalls := 0, 0; n.gap() > tolerance && steps < mostSteps && stalls < patience; steps++ {
		before := n.gap()
		if err := n.step(ctx); err != nil {
			return err
		}
		if stalls++; n.gap() < 0.98*before {
			stalls = 0
		}
	}
	return ctx.Err()
}

// step solves the weighted least squares problem that Newton's method poses, with
// the curvature padded by the damping. Its solution gives a feasible x and a dual
// c at once, and the direction for z.
func (n *newton[T]) step(ctx context.Context) error {
	f := n.f
	weights, x, unit := n.linearise()
	roots := f.Vector(len(weights))
	for j := range weights {
		f.Sqrt(&roots[j], &weights[j])
	}
	scaled := arith.NewMatrix(f, n.q.Rows, len(roots))
	for i := range scaled.Rows {
		f.MulEach(scaled.Row(i), n.q.Row(i), roots)
	}
	hessian, err := linalg.Gram(ctx, f, scaled)
	if err != nil {
		return err
	}
	factor, err := linalg.NewCholesky(ctx, f, hessian)
	if errors.Is(err, linalg.ErrNotPositive) {
		n.damping = min(0, n.damping+8)
		return nil
	} else if err != nil {
		return err
	}
	// Refinement in the same weights moves only the terms that cost least.
	c := f.Vector(len(n.y))
	for range 3 {
		change := n.defect(x)
		factor.Solve(f, change)
		f.AddScaled(c, n.one, change)
		f.MulEach(roots, weights, n.spread(change))
		f.AddScaled(x, n.one, roots)
	}
	f.AddScaled(x, n.one, n.spread(n.defect(x)))
	if n.primal {
		direction := arith.CloneVector(f, x)
		f.Neg(unit, n.one)
		f.AddScaled(direction, unit, n.z)
		n.advance(direction)
		f.AddScaled(n.z, n.one, n.spread(n.defect(n.z)))
		n.offer(n.z, c)
		return nil
	}
	f.Quo(unit, n.one, unit)
	f.Scale(c, unit, c)
	n.advance(n.spread(c))
	linalg.MulVector(f, c, n.q, n.z)
	n.z = n.spread(c)
	n.offer(x, c)
	return nil
}

// linearise returns weights W and an x such that Newton's next x is x + W·Qᵀc for
// some c. In the dual problem, that x is unit times the gradient at z.
func (n *newton[T]) linearise() (weights, x []T, unit *T) {
	f, padding := n.f, n.f.New()
	unit, x = f.New(), f.Vector(len(n.z))
	f.SetInt(unit, 2)
	f.Sub(unit, n.r, unit)
	weights, _ = n.powers(n.z, unit)
	if !n.primal {
		f.MulEach(x, weights, n.z)
		f.Dot(unit, n.z, n.x)
		f.Dot(padding, n.z, x)
		f.Quo(unit, unit, padding)
		f.Scale(x, unit, x)
	}
	f.Ldexp(padding, n.one, n.damping)
	for j := range weights {
		if f.Add(&weights[j], &weights[j], padding); n.primal {
			f.Quo(&weights[j], n.one, &weights[j])
		}
	}
	if n.primal {
		f.MulEach(x, weights, n.z)
		f.Scale(x, padding, x)
	}
	return weights, x, unit
}

// merit is what z minimises. In the dual problem z·x is c·y, for any feasible x.
func (n *newton[T]) merit(z []T) *T {
	value := n.norm(z, n.r)
	if level := n.f.New(); !n.primal {
		n.f.Dot(level, z, n.x)
		n.f.Abs(level, level)
		n.f.Quo(value, value, level)
	}
	return value
}

// advance moves z along a direction, of which Newton's step is 1/(r - 1), as far as
// its merit falls. The damping rises if that is less far, and falls otherwise.
func (n *newton[T]) advance(direction []T) {
	f, share := n.f, n.f.New()
	at := func(t float64) (z []T, merit *T) {
		z = arith.CloneVector(f, n.z)
		f.SetFloat64(share, t)
		f.AddScaled(z, share, direction)
		return z, n.merit(z)
	}
	t, current := 1/(f.Float64(n.r)-1), n.merit(n.z)
	best, least := at(t)
	// A step that rounding hides from the merit still brings the two bounds together.
	f.Ldexp(share, current, 4-f.Bits())
	f.Add(current, current, share)
	halvings := 0
	for ; (!f.Finite(least) || f.Cmp(least, current) > 0) && halvings < 60; halvings++ {
		t /= 2
		best, least = at(t)
	}
	for t *= 2; t < 1.5 && halvings == 0; t *= 2 {
		z, merit := at(t)
		if !f.Finite(merit) || f.Cmp(merit, least) >= 0 {
			break
		}
		best, least = z, merit
	}
	if halvings < 60 {
		n.z = best
	}
	if halvings == 0 {
		n.damping = max(n.damping-5, -f.Bits()*3/4)
	} else {
		n.damping = min(n.damping+halvings+1, 0)
	}
}
