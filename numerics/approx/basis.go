package approx

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/numerics/quad"
)

// basis is a set of L2-orthonormal functions on an interval: on each panel,
// mapped to u in [-1,1], polynomials q_j(u) times exp(-z u²/2).
//
// Its numbers need only the accuracy of an integral. They are then taken as
// exact, and so define an inner product that is as good as that of L2.
type basis struct {
	panels []panel
	size   int
	// steps are b_j in u q_j = b_(j+1) q_(j+1) + b_j q_(j-1), with q_0 = 1/b_0.
	steps []*big.Float
	z     *big.Rat
	// rules, by size, are there if coordinates are values at each panel's Gauss
	// nodes, times the roots of the weights, and not coefficients.
	rules map[int]gaussRule
	// mirrored coordinates are the even and then the odd parts of those values.
	mirrored bool
}

type panel struct {
	lo, hi *big.Rat
	// size is the number of functions, and offset that of the panels before.
	size, offset int
}

// gaussRule has its nodes in [-1,1], in order and exactly symmetric.
type gaussRule struct{ nodes, weights []*big.Float }

func accuracyBits(e effort) int { return max(arith.Float64Bits, e.accuracy+7) }

func centredGauss[T any](f arith.Field[T], n int) (points, weights []T) {
	unitPoints, unitWeights := quad.GaussLegendre(f, n)
	points, weights = f.Vector(n), f.Vector(n)
	one := f.New()
	f.SetInt(one, 1)
	for i := range n {
		if f.Ldexp(&weights[i], &unitWeights[i], 1); 2*i+1 < n {
			f.Ldexp(&points[i], &unitPoints[i], 1)
			f.Sub(&points[i], &points[i], one)
			f.Neg(&points[n-1-i], &points[i])
		}
	}
	return points, weights
}

var nodalBases = arith.Rungs[*basis, *basis]{Float64: fillNodal[float64], Double: fillNodal[arith.Double], Multi: fillNodal[arith.Multi]}

// newNodalBasis returns the piecewise polynomials on the panels, in the coordinates of their values.
func newNodalBasis(ctx context.Context, panels []panel, mirrored bool, e effort) (*basis, error) {
	b := &basis{panels: panels, z: new(big.Rat), rules: map[int]gaussRule{}, mirrored: mirrored}
	for i := range panels {
		panels[i].offset = b.size
		b.size += panels[i].size
	}
	return nodalBases.At(ctx, accuracyBits(e), b)
}

func fillNodal[T any](ctx context.Context, f arith.Field[T], b *basis) (*basis, error) {
	largest := 0
	for _, p := range b.panels {
		if _, ok := b.rules[p.size]; !ok && ctx.Err() == nil {
			points, weights := centredGauss(f, p.size)
			b.rules[p.size], largest = gaussRule{toBig(f, points), toBig(f, weights)}, max(largest, p.size)
		}
	}
	b.steps = toBig(f, legendreSteps(f, largest+1))
	return b, ctx.Err()
}

func legendreSteps[T any](f arith.Field[T], n int) []T {
	steps := f.Vector(n)
	f.SetInt(&steps[0], 2)
	for j := range steps {
		if j > 0 {
			f.SetInt(&steps[j], j*j)
			f.QuoInt(&steps[j], &steps[j], 4*j*j-1)
		}
		f.Sqrt(&steps[j], &steps[j])
	}
	return steps
}

type stieltjesJob struct {
	z             *big.Rat
	steps, points int
}

var stieltjesRungs = arith.Rungs[stieltjesJob, []*big.Float]{Float64: stieltjes[float64], Double: stieltjes[arith.Double], Multi: stieltjes[arith.Multi]}

// newWeightedBasis returns size functions on one panel, with the given number of steps of their recurrence.
func newWeightedBasis(ctx context.Context, domain nodes.Domain, z *big.Rat, size, steps int, e effort) (*basis, error) {
	spread, _ := z.Float64()
	points := steps + e.refined(math.Sqrt(spread*float64(e.accuracy))+float64(e.accuracy)/2)
	recurrence, err := stieltjesRungs.At(ctx, accuracyBits(e), stieltjesJob{z, steps, points + points%2})
	return &basis{panels: []panel{{lo: domain.Lo.Rat(), hi: domain.Hi.Rat(), size: size}}, size: size, steps: recurrence, z: z}, err
}

// stieltjes finds the recurrence by running it on the left half of a Gauss rule.
func stieltjes[T any](ctx context.Context, f arith.Field[T], job stieltjesJob) ([]*big.Float, error) {
	points, weights := centredGauss(f, job.points)
	points = points[:job.points/2]
	current, previous, next := envelope(f, job.z, points), f.Vector(len(points)), f.Vector(len(points))
	for i := range current {
		f.Ldexp(&weights[i], &weights[i], 1)
		f.Sqrt(&weights[i], &weights[i])
		f.Mul(&current[i], &current[i], &weights[i])
	}
	steps, factor := f.Vector(job.steps), f.New()
	for j := range steps {
		linalg.Norm(f, &steps[j], current)
		f.SetInt(factor, 1)
		f.Quo(factor, factor, &steps[j])
		f.Scale(current, factor, current)
		f.MulEach(next, points, current)
		f.Neg(factor, &steps[j])
		f.AddScaled(next, factor, previous)
		previous, current, next = current, next, previous
	}
	return toBig(f, steps), ctx.Err()
}

// envelope returns exp(-z u²/2) at each u.
func envelope[T any](f arith.Field[T], z *big.Rat, points []T) []T {
	values, rate := f.Vector(len(points)), f.New()
	f.SetRat(rate, new(big.Rat).Mul(z, big.NewRat(-1, 2)))
	f.MulEach(values, points, points)
	f.Scale(values, rate, values)
	f.ExpEach(values, values)
	return values
}

func (p panel) half() *big.Rat {
	half := new(big.Rat).Sub(p.hi, p.lo)
	return half.Mul(half, big.NewRat(1, 2))
}

func (p panel) middle() *big.Rat { return new(big.Rat).Add(p.lo, p.half()) }

// quadrature returns the Gauss nodes of a nodal basis, with their weights.
func quadrature[T any](f arith.Field[T], b *basis) (points, weights []T) {
	points, weights = f.Vector(b.size), f.Vector(b.size)
	middle, half := f.New(), f.New()
	for _, p := range b.panels {
		f.SetRat(middle, p.middle())
		f.SetRat(half, p.half())
		for i, u := range b.rules[p.size].nodes {
			x, w := &points[p.offset+i], &weights[p.offset+i]
			f.SetBig(x, u)
			f.Mul(x, x, half)
			f.Add(x, x, middle)
			f.SetBig(w, b.rules[p.size].weights[i])
			f.Mul(w, w, half)
		}
	}
	return points, weights
}

// tabulator evaluates a basis on one rung.
type tabulator[T any] struct {
	*basis
	f                arith.Field[T]
	negated, inverse []T
	nodal            map[int]arith.Matrix[T]
}

func newTabulator[T any](f arith.Field[T], b *basis) *tabulator[T] {
	t := &tabulator[T]{basis: b, f: f, negated: fromBig(f, b.steps), inverse: f.Vector(len(b.steps)), nodal: map[int]arith.Matrix[T]{}}
	for j := range t.inverse {
		f.SetInt(&t.inverse[j], 1)
		f.Quo(&t.inverse[j], &t.inverse[j], &t.negated[j])
		f.Neg(&t.negated[j], &t.negated[j])
	}
	return t
}

// recur returns the polynomials at the points u, one to a row, each value times the point's factor.
func (t *tabulator[T]) recur(size int, u, factors []T) arith.Matrix[T] {
	f, table := t.f, arith.NewMatrix(t.f, size, len(u))
	f.Scale(table.Row(0), &t.inverse[0], factors)
	for j := 1; j < size; j++ {
		row := table.Row(j)
		if f.MulEach(row, u, table.Row(j-1)); j > 1 {
			f.AddScaled(row, &t.negated[j-1], table.Row(j-2))
		}
		f.Scale(row, &t.inverse[j], row)
	}
	return table
}

// table returns a panel's functions at points of the domain, one function to a row.
func (t *tabulator[T]) table(p panel, points []T) arith.Matrix[T] {
	f, u := t.f, t.f.Vector(len(points))
	middle, scale := f.New(), f.New()
	f.SetRat(middle, p.middle())
	f.SetRat(scale, new(big.Rat).Inv(p.half()))
	for i := range u {
		f.Sub(&u[i], &points[i], middle)
	}
	f.Scale(u, scale, u)
	factors := envelope(f, t.z, u)
	f.Sqrt(scale, scale)
	f.Scale(factors, scale, factors)
	return t.recur(p.size, u, factors)
}

// coordinates sets out to the coordinates of the function with the given coefficients.
func (t *tabulator[T]) coordinates(out, coefficients []T) {
	f := t.f
	for _, p := range t.panels {
		table, ok := t.nodal[p.size]
		if !ok {
			roots := fromBig(f, t.rules[p.size].weights)
			for i := range roots {
				f.Sqrt(&roots[i], &roots[i])
			}
			table = t.recur(p.size, fromBig(f, t.rules[p.size].nodes), roots)
			t.nodal[p.size] = table
		}
		linalg.MulTransposeVector(f, out[p.offset:][:p.size], table, coefficients[p.offset:][:p.size])
	}
	if t.mirrored {
		half, root := t.size/2, f.New()
		f.SetFloat64(root, 0.5)
		f.Sqrt(root, root)
		// (a, b) becomes (a + b, b - a)/√2; the odd part's sign is of no account.
		slices.Reverse(out[half:])
		f.Rotate(out[:half], out[half:], root, root)
	}
}
