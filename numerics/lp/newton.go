package lp

import (
	"context"
	"errors"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
)

// whitened is the problem Qx = y with orthonormal rows, Q = MV, and what it takes to bound its rounding.
type whitened[T any] struct {
	f    arith.Field[T]
	q, m arith.Matrix[T]
	y    []T
	// rowShifts are the powers of two by which V's rows were divided, and valueShift that of the values.
	rowShifts  []int
	valueShift int
	// columnErrors bound the 2-norm of the rounding in each column of Q, and valueError that in y.
	columnErrors []T
	valueError   arith.Magnitude
}

// equilibrate divides each row by a power of two near its length.
func equilibrate[T any](f arith.Field[T], v arith.Matrix[T]) (shifts []int, err error) {
	length := f.New()
	for i := range v.Rows {
		linalg.Norm(f, length, v.Row(i))
		_, shift := f.Frexp(length)
		if !f.Finite(length) || shift < -800 && f.Bits() <= arith.DoubleBits {
			return nil, arith.ErrPrecision
		}
		for j, line := 0, v.Row(i); j < len(line); j++ {
			f.Ldexp(&line[j], &line[j], -shift)
		}
		shifts = append(shifts, shift)
	}
	return shifts, nil
}

// scaledValues returns the values of the given rows, divided like the rows and by a common power of two.
func scaledValues[T any](f arith.Field[T], values *arith.Decimals, rows, shifts []int) (y []T, shift int) {
	wide := arith.Multiprecision(f.Bits() + 8)
	exact, largest := wide.Vector(len(rows)), arith.Nothing
	for i, row := range rows {
		wide.SetDecimal(&exact[i], values.At(row))
		wide.Ldexp(&exact[i], &exact[i], -shifts[i])
		largest = max(largest, arith.SizeOf(wide, &exact[i]))
	}
	shift = int(max(largest, -1<<30))
	for i := range exact {
		wide.Ldexp(&exact[i], &exact[i], -shift)
	}
	return arith.Convert(f, wide, exact), shift
}

// whiten overwrites v, whose entries have lost up to slack bits.
func whiten[T any](ctx context.Context, f arith.Field[T], v arith.Matrix[T], rows []int, values *arith.Decimals, slack int) (w *whitened[T], err error) {
	w = &whitened[T]{f: f, y: f.Vector(v.Rows), columnErrors: f.Vector(v.Cols)}
	if w.rowShifts, err = equilibrate(f, v); err != nil {
		return nil, err
	}
	gram, err := linalg.Gram(ctx, f, v)
	if err != nil {
		return nil, err
	}
	factor, err := linalg.NewCholesky(ctx, f, gram)
	if err != nil {
		return nil, errors.Join(err, arith.ErrPrecision)
	}
	inverse, err := factor.InverseFactor(ctx, f)
	if err != nil {
		return nil, err
	}
	w.m = inverse.Transpose(f)
	size := length(f, w.m.Data)
	if arith.Roundoff(f).Times(size, size, arith.Size(float64(v.Rows+v.Cols))) > -6 {
		return nil, arith.ErrPrecision // Q would not be orthonormal
	}
	if w.q, err = linalg.Mul(ctx, f, w.m, v); err != nil {
		return nil, err
	}
	var y []T
	y, w.valueShift = scaledValues(f, values, rows, w.rowShifts)
	linalg.MulVector(f, w.y, w.m, y)

	relative := arith.Roundoff(f).Times(size, arith.Size(math.Sqrt(float64(v.Rows))+math.Ldexp(2, slack)))
	w.valueError = relative.Times(length(f, y))
	squares, scale := f.Vector(v.Cols), f.New()
	f.SetInt(scale, 1)
	for i := range v.Rows {
		f.MulEach(squares, v.Row(i), v.Row(i))
		f.AddScaled(w.columnErrors, scale, squares)
	}
	arith.SetMagnitude(f, scale, relative)
	for j := range w.columnErrors {
		f.Sqrt(&w.columnErrors[j], &w.columnErrors[j])
	}
	f.Scale(w.columnErrors, scale, w.columnErrors)
	return w, nil
}

func length[T any](f arith.Field[T], x []T) arith.Magnitude {
	z := f.New()
	linalg.Norm(f, z, x)
	return arith.SizeOf(f, z)
}

// minimum is a solution of a finite problem, with its dual.
type minimum struct {
	Solution
	// weights combine the rows of V into dual, whose q-norm is 1.
	weights []*big.Float
	dual    []float64
}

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
}

func newNewton[T any](w *whitened[T], problem Problem) *newton[T] {
	f := w.f
	n := &newton[T]{whitened: w, steepest: problem.conjugate(), r: f.New(), p: f.New(), conjugate: f.New(), one: f.New(), upper: f.New(), lower: f.New()}
	if p := problem.P.Rat(); p.Cmp(n.steepest) > 0 {
		n.primal, n.steepest = true, p
	}
	f.SetInt(n.one, 1)
	// The solution for exponent 2 starts both.
	n.c, n.z = arith.CloneVector(f, w.y), w.spread(w.y)
	n.x = arith.CloneVector(f, n.z)
	return n
}

// spread returns Qᵀc.
func (w *whitened[T]) spread(c []T) []T {
	g := w.f.Vector(w.q.Cols)
	linalg.MulTransposeVector(w.f, g, w.q, c)
	return g
}

// defect returns y - Qx.
func (w *whitened[T]) defect(x []T) []T {
	r := w.f.Vector(len(w.y))
	for i := range r {
		w.f.SubDot(&r[i], &w.y[i], w.q.Row(i), x)
	}
	return r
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
	const mostSteps, patience = 200, 6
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

// step solves the weighted least squares problem that Newton's method poses. Its
// solution gives a feasible x and a dual c at once, and the direction for z.
func (n *newton[T]) step(ctx context.Context) error {
	f, floor := n.f, n.f.New()
	f.SetInt(floor, 2)
	f.Sub(floor, n.r, floor)
	weights, _ := n.powers(n.z, floor)
	// The floor keeps the system solvable with some of the rung's digits.
	f.Ldexp(floor, n.one, -f.Bits()*5/8)
	roots := f.Vector(len(weights))
	for j := range weights {
		if f.Add(&weights[j], &weights[j], floor); n.primal {
			f.Quo(&weights[j], n.one, &weights[j])
		}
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
	if err != nil {
		return errors.Join(err, arith.ErrPrecision)
	}
	// Refinement in the same weights moves only the terms that cost least.
	c, x := f.Vector(len(n.y)), f.Vector(len(weights))
	for range 3 {
		change := n.defect(x)
		factor.Solve(f, change)
		f.AddScaled(c, n.one, change)
		f.MulEach(roots, weights, n.spread(change))
		f.AddScaled(x, n.one, roots)
	}
	f.AddScaled(x, n.one, n.spread(n.defect(x)))
	n.offer(x, c)
	n.advance(x, c)
	return nil
}

// advance moves z along Newton's direction, as far as its norm falls.
func (n *newton[T]) advance(x, c []T) {
	f, aim, share := n.f, x, n.f.New()
	if !n.primal { // scale c to keep c·y, which is z·x, as it is
		level := f.New()
		f.Dot(share, n.z, x)
		f.Dot(level, c, n.y)
		f.Quo(share, share, level)
		aim = n.spread(c)
		f.Scale(aim, share, aim)
	}
	f.Neg(share, n.one)
	f.AddScaled(aim, share, n.z)
	at := func(t float64) (z []T, norm *T) {
		z = arith.CloneVector(f, n.z)
		f.SetFloat64(share, t)
		f.AddScaled(z, share, aim)
		return z, n.norm(z, n.r)
	}
	t, current := 1/(f.Float64(n.r)-1), n.norm(n.z, n.r)
	best, least := at(t)
	// A step that rounding hides from the norm still brings the two bounds together.
	f.Ldexp(share, current, 4-f.Bits())
	f.Add(current, current, share)
	for tries := 0; !(f.Cmp(least, current) <= 0) && tries < 60; tries++ {
		t /= 2
		best, least = at(t)
	}
	for t *= 2; t < 1.5; t *= 2 {
		z, norm := at(t)
		if f.Cmp(norm, least) >= 0 {
			break
		}
		best, least = z, norm
	}
	if n.z = best; n.primal {
		f.AddScaled(n.z, n.one, n.spread(n.defect(n.z)))
		n.offer(n.z, c)
	} else {
		dual := f.Vector(len(c))
		linalg.MulVector(f, dual, n.q, n.z)
		n.offer(n.x, dual)
	}
}

// certify widens the two bounds by all that rounding may have done to them.
func (n *newton[T]) certify() minimum {
	f, columns := n.f, float64(len(n.x))
	summation := arith.Roundoff(f).Times(arith.Size(8 + math.Sqrt(columns)))
	sizes, moved := f.Vector(len(n.x)), f.New()
	for j := range sizes {
		f.Abs(&sizes[j], &n.x[j])
	}
	f.Dot(moved, sizes, n.columnErrors)
	// Qᵀ takes what x misses of the true constraints to a correction of the same length.
	missed := length(f, n.defect(n.x)).Plus(n.valueError).Plus(arith.SizeOf(f, moved)).Plus(summation.Times(length(f, n.x)))
	correction := missed.Times(arith.Size(1.1 * math.Pow(columns, max(0, 1/f.Float64(n.p)-0.5))))
	upper := arith.Bounded(f, n.upper, f.New()).Widen(correction.Plus(summation.Times(arith.SizeOf(f, n.upper))).Big())

	g := n.spread(n.c)
	scale := n.norm(g, n.conjugate)
	relative := length(f, n.c).Over(arith.SizeOf(f, scale))
	lower := arith.Bounded(f, n.lower, f.New())
	lower = lower.WidenRelative(relative.Times(arith.SizeOf(f, n.norm(n.columnErrors, n.conjugate))).Plus(summation).Float64())
	lower = lower.Widen(relative.Times(n.valueError).Big())

	var found minimum
	unit := arith.Magnitude(n.valueShift).Big()
	if upper.Known() && lower.Known() {
		found.Norm = arith.Between(lower.Lower(), upper.Upper()).Mul(arith.Estimate{Value: unit})
	}
	for j := range n.x {
		term := f.Big(&n.x[j])
		found.Terms = append(found.Terms, term.Mul(term, unit))
	}
	f.Quo(scale, n.one, scale)
	f.Scale(g, scale, g)
	weights := f.Vector(len(n.c))
	linalg.MulTransposeVector(f, weights, n.m, n.c)
	f.Scale(weights, scale, weights)
	for i := range weights {
		weight := f.Big(&weights[i])
		found.weights = append(found.weights, weight.SetMantExp(weight, -n.rowShifts[i]))
	}
	found.dual = arith.Convert(arith.Float64, f, g)
	return found
}
