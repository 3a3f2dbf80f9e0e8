package interp

import (
	"context"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

// factored is the part of a basis that follows from a Cholesky factor. The
// factor and its solves are exact for a Gram matrix whose entries are off by
// 2^(peak+rounding), and every error bound follows from that to first order.
type factored[T any] struct {
	*problem
	field    arith.Field[T]
	cholesky *linalg.Cholesky[T]
	// peak is the size of the kernel's largest value.
	peak float64
	lost float64
}

func (b *factored[T]) Loss() float64 { return b.lost }

func (b *factored[T]) Solve(values []T) { b.cholesky.Solve(b.field, values) }

func (b *factored[T]) Whiten(values []T) int {
	b.cholesky.SolveLower(b.field, values)
	return 0
}

// Measure turns the sections at a point into the nodal functions. On entry
// values[squaredPower] is K(x,x); on return values holds both measures.
func (b *factored[T]) Measure(f arith.Field[T], values, sections []T) {
	b.cholesky.SolveLower(f, sections)
	f.SubDot(&values[squaredPower], &values[squaredPower], sections, sections)
	b.cholesky.SolveUpper(f, sections)
	f.SumAbs(&values[lebesgue], sections)
}

// weigh returns the interpolant's weights, and all else of it but its evaluation.
func (b *factored[T]) weigh(values []T) (weights []T, result interpolant[T]) {
	f := b.field
	weights, result.norm = arith.CloneVector(f, values), f.New()
	b.cholesky.SolveLower(f, weights)
	linalg.Norm(f, result.norm, weights)
	b.cholesky.SolveUpper(f, weights)
	result.mass = b.peak + mass(f, weights)
	return weights, result
}

// settle adds its rounding error to a squared power, given the size of the
// Lebesgue function and of the other axes' factor, or asks for more precision.
func (b *factored[T]) settle(power arith.Estimate, lebesgue, others float64) (arith.Estimate, error) {
	if b.complete() {
		return arith.Exact(0), nil
	}
	noise := rounding(b.field, b.problem) + b.peak + 2*(lebesgue+1) + others
	if lack := noise + b.accuracy() - size(power); !(lack <= 0) {
		if lack > b.accuracy()-8 {
			return power, arith.ErrPrecision
		}
		return power, shortfall{float64(b.field.Bits()) + lack}
	}
	return power.Widen(exp2(noise)), nil
}

// dense is the basis of any kernel on any nodes.
type dense[T any] struct {
	factored[T]
	points    []T
	evaluator *kernel.Evaluator[T]
}

func newDense[T any](ctx context.Context, f arith.Field[T], p *problem) (*dense[T], error) {
	b := &dense[T]{factored[T]{problem: p, field: f}, nodes.Points(f, p.factorSet), kernel.On(f, p.factor)}
	n := p.factorSet.Len()
	gram := arith.NewMatrix(f, n, n)
	if err := b.evaluator.Gram(ctx, gram.Data, b.points); err != nil {
		return nil, err
	}
	// On the diagonal a kernel is largest at a corner.
	corner, ends := f.Vector(p.factor.Dim), f.Vector(2)
	for i, end := range []arith.Decimal{p.set.Domain.Lo, p.set.Domain.Hi} {
		for axis := range corner {
			f.SetDecimal(&corner[axis], end)
		}
		b.evaluator.At(&ends[i], corner, corner)
	}
	b.peak = max(largest(f, gram.Data), largest(f, ends))
	if err := inRange(f, b.peak*float64(p.order)); err != nil {
		return nil, err
	}
	if !(b.peak < math.MaxInt32/8) {
		return nil, arith.ErrCeiling
	}
	var err error
	b.cholesky, err = linalg.NewCholesky(ctx, f, gram)
	return b, err
}

func (b *dense[T]) InverseNorm(ctx context.Context) (arith.Estimate, error) {
	norm, err := inverse[T]{problem: b.problem, field: b.field, solve: b.Solve}.norm(ctx)
	b.lost = size(norm) + b.peak + math.Log2(float64(b.factorSet.Len()))
	return norm, err
}

func (b *dense[T]) Sections(z, x []T) { b.evaluator.Row(z, x, b.points) }

func (b *dense[T]) Nodal(u, x []T) {
	b.Sections(u, x)
	b.Solve(u)
}

func (b *dense[T]) Interpolate(values []T) interpolant[T] {
	weights, result := b.weigh(values)
	sections := b.field.Vector(len(weights))
	result.at = func(z *T, x []T) {
		b.evaluator.Row(sections, x, b.points)
		b.field.Dot(z, sections, weights)
	}
	return result
}

// newProbe returns a probe with its own scratch space, on f.
func (b *dense[T]) newProbe(f arith.Field[T]) probe[T] {
	evaluator, sections := kernel.On(f, b.factor), f.Vector(b.factorSet.Len())
	return func(values, x []T) {
		evaluator.Row(sections, x, b.points)
		evaluator.At(&values[squaredPower], x, x)
		b.Measure(f, values, sections)
	}
}

func (b *dense[T]) Suprema(ctx context.Context) (lebesgueSup, power arith.Estimate, err error) {
	wanted := measures
	if b.complete() {
		wanted = 1
	}
	var found []arith.Estimate
	if b.factor.Dim == 1 {
		l := scatteredLine(b.field, b.problem, b.points, b.newProbe)
		if err = b.prune(ctx, l, wanted); err == nil {
			found, err = l.Suprema(ctx, wanted)
		}
	} else {
		found, err = newBox(b.field, b.problem, b.points, b.newProbe).Suprema(ctx, wanted)
	}
	if err != nil {
		return lebesgueSup, power, err
	}
	lebesgueSup, power = found[lebesgue], found[wanted-1]
	if b.order == 1 || b.kernel.Form == kernel.Radial {
		power, err = b.settle(power, size(lebesgueSup), 0)
		return lebesgueSup, atLeastOnce(power, b.order), err
	}
	if power, err = b.productPower(ctx); err == nil {
		power, err = b.settle(power, size(lebesgueSup), float64(b.order-1)*b.peak+math.Log2(float64(b.order)))
	}
	return lebesgueSup, power, err
}

// productPower returns the supremum of the squared power function of the Kronecker product.
func (b *dense[T]) productPower(ctx context.Context) (arith.Estimate, error) {
	newProbe := func(f arith.Field[T]) probe[T] {
		axisProbe, evaluator := b.newProbe(f), kernel.On(f, b.factor)
		known := map[float64][]T{}
		product := newPowerProduct(f)
		return func(values, x []T) {
			product.reset()
			for a := range x {
				key := f.Float64(&x[a])
				if at := known[key]; at == nil || f.Cmp(&at[measures], &x[a]) != 0 {
					at = f.Vector(measures + 2) // then x and K(x,x)
					axisProbe(at, x[a:a+1])
					f.Set(&at[measures], &x[a])
					evaluator.At(&at[measures+1], x[a:a+1], x[a:a+1])
					known[key] = at
				}
				product.include(&known[key][squaredPower], &known[key][measures+1])
			}
			f.Set(&values[0], product.sum)
		}
	}
	found, err := newBox(b.field, b.problem, nil, newProbe).Suprema(ctx, 1)
	if err != nil {
		return arith.Estimate{}, err
	}
	return found[0], nil
}
