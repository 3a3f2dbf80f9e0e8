package rkhs

import (
	"context"
	"errors"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/loss"
	"github.com/kernsweep/kernsweep/numerics/sample"
)

var errStalled = errors.New("the duality gap did not close")

// iterate is a solution on its way to another rung or the next penalty.
type iterate struct {
	f arith.Field[arith.Multi]
	// numbers holds λ and then the weights.
	numbers []arith.Multi
	// smoothing is the last one used.
	smoothing arith.Magnitude
}

// convexRung fits a loss other than the square at one precision. start is nil
// or where to begin, and is replaced if the rung gets further.
type convexRung func(ctx context.Context, penalty loss.Penalty, start **iterate) (sample.Fit, error)

// solveConvex fits the penalties from the strongest on, each starting from the one before.
func (j *job) solveConvex(ctx context.Context, penalties []int) error {
	builders := arith.Rungs[*job, convexRung]{Float64: newConvex[float64], Double: newConvex[arith.Double], Multi: newConvex[arith.Multi]}
	rungs := map[int]convexRung{}
	var start *iterate
	lowest := arith.Float64Bits
	for _, i := range j.sorted(penalties) {
		err := j.climb(ctx, lowest, []int{i}, func(bits int, _ []int) (err error) {
			rung, built := rungs[bits]
			if !built {
				if rung, err = builders.At(ctx, bits, j); err != nil {
					return err
				}
				// Only the first multiprecision rung is likely to serve again.
				if bits <= nextBits(arith.DoubleBits) {
					rungs[bits] = rung
				}
			}
			fit, err := rung(ctx, j.Penalties[i], &start)
			if errors.Is(err, errLost) && bits <= arith.DoubleBits {
				lowest = nextBits(bits)
			}
			j.offer(i, fit)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// convex minimises Σ ℓ(tᵢ, yᵢ) + (λ/2)·wᵀ·K·w, where t = K·w, on one rung.
type convex[T any] struct {
	*design[T]
	job    *job
	loss   *loss.Evaluator[T]
	test   *queries[T]
	matrix arith.Matrix[T]
	norm   arith.Magnitude
	firsts []int
	// tube is the half-width within which the loss is zero.
	tube *T

	lambda *T
	// weights are w, and fitted is t.
	weights, fitted []T
	// smoothing and centre define the proximal term of a piecewise linear loss.
	smoothing arith.Magnitude
	centre    []T
	system    *system[T]
}

func newConvex[T any](ctx context.Context, f arith.Field[T], j *job) (convexRung, error) {
	d, err := newDesign(f, j.Kernel, j.Train)
	if err != nil {
		return nil, err
	}
	c := &convex[T]{
		design: d, job: j, loss: loss.On(f, j.Loss), firsts: j.Train.Firsts(),
		tube: f.New(), lambda: f.New(), weights: f.Vector(d.n), fitted: f.Vector(d.n), centre: f.Vector(d.n),
	}
	if f.SetDecimal(c.tube, j.Loss.Tube()); !f.Finite(c.tube) {
		return nil, arith.ErrPrecision
	}
	if c.test, err = newQueries(d, j.Problem); err != nil {
		return nil, err
	}
	if c.matrix, err = d.gram(ctx); err != nil {
		return nil, err
	}
	c.norm = frobenius(f, c.matrix)
	return c.fit, nil
}

func (c *convex[T]) fit(ctx context.Context, penalty loss.Penalty, start **iterate) (sample.Fit, error) {
	defer arith.Phase(ctx, "minimise", c.f.Bits())()
	lambda := c.f.New()
	c.f.SetDecimal(lambda, penalty.Lambda)
	if penalty.Constrains() {
		// No dual variable exceeds 1, so that here the norm is below the bound.
		arith.SetMagnitude(c.f, lambda, max(c.norm, -tame).Times(count(c.n)).Sqrt().Over(decimalSize(penalty.Radius)))
		if *start != nil {
			arith.ConvertInto(c.f, c.fitted[:1], (*start).f, (*start).numbers[:1])
			c.f.Set(lambda, &c.fitted[0])
		}
		if !c.holds(decimalSize(penalty.Radius)) {
			return sample.Fit{}, arith.ErrPrecision
		}
	}
	if !c.holds(arith.SizeOf(c.f, lambda)) {
		return sample.Fit{}, arith.ErrPrecision
	}
	c.resume(*start, lambda)
	if penalty.Constrains() {
		return c.meet(ctx, penalty.Radius, start)
	}
	proof, err := c.minimise(ctx, start)
	if err != nil {
		return sample.Fit{}, err
	}
	return c.penalisedFit(ctx, proof)
}

// resume sets λ, and starts from an earlier solution or else from zero.
func (c *convex[T]) resume(start *iterate, lambda *T) {
	f := c.f
	f.Zero(c.weights)
	f.Zero(c.centre)
	f.Set(c.lambda, lambda)
	c.smoothing, c.system = c.smoothingFor(0.5), nil
	if start != nil {
		numbers := arith.Convert(f, start.f, start.numbers)
		if c.holds(arith.SizeOf(f, &numbers[0])) && length(f, numbers) < arith.Unbounded {
			f.Set(c.lambda, &numbers[0])
			f.Copy(c.weights, numbers[1:])
			c.smoothing = start.smoothing
			c.moveTo(lambda)
		}
	}
	c.multiply(c.fitted, c.weights)
}

// moveTo changes λ. The function stays, and so do the dual variables λ·w at the centre.
func (c *convex[T]) moveTo(lambda *T) {
	f, ratio := c.f, c.f.New()
	f.Quo(ratio, c.lambda, lambda)
	f.Scale(c.centre, ratio, c.weights)
	f.Set(c.lambda, lambda)
	if distance := min(1, max(arith.Log2(f, ratio), -arith.Log2(f, ratio))); distance > 1e-12 {
		c.smoothing = c.smoothingFor(0.03 * distance)
	}
}

// smoothingFor returns the smoothing that rounds the loss's kinks over the given
// share of a typical value.
func (c *convex[T]) smoothingFor(share float64) arith.Magnitude {
	return c.size.Over(count(c.n).Sqrt()).Times(arith.SizeOf(c.f, c.lambda), arith.Size(share))
}

func (c *convex[T]) save() *iterate {
	f := arith.Multiprecision(c.f.Bits())
	numbers := c.f.Vector(1 + c.n)
	c.f.Set(&numbers[0], c.lambda)
	c.f.Copy(numbers[1:], c.weights)
	return &iterate{f: f, numbers: arith.Convert(f, c.f, numbers), smoothing: c.smoothing}
}

// multiply sets z to K·x, at a cost that follows the entries of x that are not zero.
func (c *convex[T]) multiply(z, x []T) {
	f := c.f
	var support []int
	for j := range x {
		if f.Sign(&x[j]) != 0 || !f.Finite(&x[j]) {
			support = append(support, j)
		}
	}
	if len(support) > c.n/2 {
		linalg.MulVector(f, z, c.matrix, x)
		return
	}
	f.Zero(z)
	for _, j := range support {
		f.AddScaled(z, &x[j], c.matrix.Row(j))
	}
}
