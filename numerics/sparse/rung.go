package sparse

import (
	"context"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
	"github.com/kernsweep/kernsweep/numerics/loss"
)

// rung is a path's problem at one precision, with the method that suits its loss.
type rung[T any] struct {
	f   arith.Field[T]
	job *job

	source columns[T]
	// space is the source if its centres may lie anywhere, and geometry is set if it is a kernel's.
	space    *continuum[T]
	geometry *geometry[T]
	values   []T
	loss     *loss.Evaluator[T]
	// exact asks that the loss be zero, and the norm least.
	exact bool

	// unit is the relative error of an entry of a column.
	unit                     float64
	columnSize, largestValue float64
	one, minusOne            *T

	method method[T]
}

// A method solves the goals of one kind of loss.
type method[T any] interface {
	// Pursue returns the solution to a goal, with a certificate that found no flaw.
	Pursue(ctx context.Context, g goal) (*certificate[T], error)
	Save() *snapshot
	Load(ctx context.Context, from *snapshot) error
}

func newRung[T any](ctx context.Context, f arith.Field[T], p *path) (solver, error) {
	r := &rung[T]{f: f, job: p.job, exact: p.exact, one: scalar(f, 1), minusOne: scalar(f, -1)}
	if r.loss = loss.On(f, p.loss); p.exact && p.loss.Kind.Smooth() {
		r.loss = loss.On(f, loss.Loss{Kind: loss.Absolute})
	}
	values, err := p.values(f.Bits())
	if err != nil {
		return nil, err
	}
	r.values = fromBig(f, values)
	r.largestValue = largest(floats(f, r.values))
	switch source := p.source.(type) {
	case *matrix:
		r.source = openMatrix(f, source)
	case *infinite:
		r.source, err = openSequences(f, source)
	case *sections:
		err = r.openSections(ctx, source)
	}
	if err != nil {
		return nil, err
	}
	size, noise := r.source.Scale()
	if r.columnSize, r.unit = size, math.Ldexp(noise, -f.Bits()); size == 0 {
		r.columnSize = 1
	}
	allZero := !slices.ContainsFunc(values, func(value *big.Float) bool { return value.Sign() != 0 })
	if !inRange(r.columnSize) || !allZero && !inRange(r.largestValue) {
		return nil, errRange
	}
	return r, nil
}

// inRange reports whether a size leaves room in float64 for the products that tolerances are made of.
func inRange(size float64) bool { return size >= 1e-100 && size <= 1e100 }

func fromBig[T any](f arith.Field[T], numbers []*big.Float) []T {
	rounded := f.Vector(len(numbers))
	for i, number := range numbers {
		f.SetBig(&rounded[i], number)
	}
	return rounded
}

func toBig[T any](f arith.Field[T], numbers []T) []*big.Float {
	exact := make([]*big.Float, len(numbers))
	for i := range numbers {
		exact[i] = f.Big(&numbers[i])
	}
	return exact
}

func (r *rung[T]) decimal(d arith.Decimal) *T {
	z := r.f.New()
	r.f.SetDecimal(z, d)
	return z
}

func (r *rung[T]) solve(ctx context.Context, g goal) (*outcome, error) {
	for _, number := range []arith.Decimal{g.Lambda, g.Radius} {
		if number.Sign() != 0 && !inRange(number.Float64()) {
			return nil, errRange
		}
	}
	proven, err := r.method.Pursue(ctx, g)
	if err != nil {
		return nil, err
	}
	return proven.outcome(ctx)
}

func (r *rung[T]) Save() *snapshot { return r.method.Save() }

// Load starts the method afresh, from a snapshot unless that is nil.
func (r *rung[T]) Load(ctx context.Context, from *snapshot) error {
	if r.loss.Kind.Smooth() {
		r.method = newDescent(r)
	} else {
		r.method = &exchange[T]{simplex: newSimplex(r)}
	}
	return r.method.Load(ctx, from)
}

// snapshot records atoms, or returns nil if rounding has ruined them.
func (r *rung[T]) snapshot(atoms []atom[T], level *T) *snapshot {
	saved := &snapshot{level: r.f.Big(level)}
	for _, a := range atoms {
		term := savedAtom{a.index, toBig(r.f, a.centre), a.sign, r.f.Big(a.weight)}
		if term.weight.IsInf() || saved.level.IsInf() || slices.ContainsFunc(term.centre, (*big.Float).IsInf) {
			return nil
		}
		saved.terms = append(saved.terms, term)
	}
	return saved
}

// revive returns the atoms of a snapshot on this rung, without jets.
func (r *rung[T]) revive(from *snapshot) ([]atom[T], error) {
	atoms := make([]atom[T], len(from.terms))
	for k, term := range from.terms {
		c, err := r.source.At(term.index, fromBig(r.f, term.centre))
		if err != nil {
			return nil, err
		}
		atoms[k] = atom[T]{column: c, sign: term.sign, weight: r.f.New()}
		r.f.SetBig(atoms[k].weight, term.weight)
	}
	return atoms, nil
}

// newAtom returns an atom of weight 0, which has a jet of its own if its centre may move.
func (r *rung[T]) newAtom(c *column[T], sign int) atom[T] {
	a := atom[T]{column: c, sign: sign, weight: r.f.New()}
	if c.index == 0 {
		a.jet = r.space.sections.NewJet(c.centre)
		a.column = &column[T]{centre: a.jet.Centre, values: a.jet.Values, size: c.size}
	}
	return a
}

func (r *rung[T]) predict(fitted []T, atoms []atom[T]) {
	r.f.Zero(fitted)
	for _, a := range atoms {
		r.f.AddScaled(fitted, a.weight, a.values)
	}
}

func (r *rung[T]) norm(atoms []atom[T]) *T {
	norm, term := r.f.New(), r.f.New()
	for _, a := range atoms {
		setSigned(r.f, term, a.weight, a.sign)
		r.f.Add(norm, norm, term)
	}
	return norm
}

// touch returns the part of a defect that says how the dual function misses the atoms.
func (r *rung[T]) touch(atoms []atom[T], dual []T, level *T) []T {
	f, count := r.f, len(atoms)
	for _, a := range atoms {
		if a.jet != nil {
			count += len(a.centre)
		}
	}
	touch, bound := f.Vector(count), f.New()
	for k, a := range atoms {
		setSigned(f, bound, level, a.sign)
		f.Dot(&touch[k], a.values, dual)
		f.Sub(&touch[k], &touch[k], bound)
	}
	eachSliding(atoms, touch[len(atoms):], func(a atom[T], gradient []T) {
		for axis := range gradient {
			f.Dot(&gradient[axis], a.jet.Slopes[axis], dual)
		}
	})
	return touch
}

// fitNoise is the size of the rounding error in a residual.
func (r *rung[T]) fitNoise(atoms []atom[T]) float64 {
	sum := r.largestValue
	for _, a := range atoms {
		sum += magnitude(r.f, a.weight) * r.reach(a.column)
	}
	return r.unit * sum
}

// reach is the size to which a column's rounding errors are proportional.
func (r *rung[T]) reach(c *column[T]) float64 {
	if r.geometry != nil && r.geometry.compact {
		return 1 // near the rim the kernel is a small difference of terms of this size
	}
	return c.size
}

// priceNoise is the size of the rounding error in the dual function.
func (r *rung[T]) priceNoise(dual []T, level *T) float64 {
	return r.unit * (r.columnSize*blas.SumAbs(floats(r.f, dual)) + magnitude(r.f, level))
}

// rowUnit converts a change of row i to one of a prediction: the last row is in units of weight.
func (r *rung[T]) rowUnit(i int) float64 {
	if i == len(r.values) {
		return r.columnSize
	}
	return 1
}

// faint is the share of its natural size below which the multiplier of R counts
// as zero, and by which lambda is raised to prefer the lesser norm.
func (r *rung[T]) faint() float64 { return math.Sqrt(r.unit) }

// leastExactNorm returns the lower bound that a dual solution gives on the norm of weights whose loss is zero.
func (r *rung[T]) leastExactNorm(dual []T, level *T) float64 {
	f := r.f
	bound, width := f.New(), f.New()
	f.Dot(bound, dual, r.values)
	f.SumAbs(width, dual)
	f.Mul(width, width, r.decimal(r.loss.Tube()))
	f.Sub(bound, bound, width)
	f.Quo(bound, bound, level)
	return f.Float64(bound)
}

// exceeding returns the leading peaks that pass the level by more than noise.
func exceeding[T any](found []peak[T], noise float64) []peak[T] {
	count := 0
	for count < len(found) && found[count].excess > noise {
		count++
	}
	return found[:count]
}
