package sparse

import (
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/loss"
)

// descent minimises a smooth loss plus level times the norm on a signed support,
// by Newton's method. It follows the path of levels from one solution to the
// next: atoms leave where their weight reaches 0 and enter where the dual
// function passes the level, and under the square loss one Cholesky factor is
// updated all the way.
type descent[T any] struct {
	*rung[T]
	atoms []atom[T]
	level *T

	fitted, dual, curvature []T
	objective               *T
	// touch is the defect at the atoms.
	touch []T

	// jacobian holds the atoms' columns and then, while they slide, their slopes.
	// factor is that of the Hessian in those variables, or of its leading part.
	jacobian [][]T
	factor   linalg.Cholesky[T]
	weighted []T
}

func newDescent[T any](r *rung[T]) *descent[T] {
	f, n := r.f, len(r.values)
	d := &descent[T]{
		rung: r, level: f.New(), objective: f.New(),
		fitted: f.Vector(n), dual: f.Vector(n), curvature: f.Vector(n), weighted: f.Vector(n),
	}
	d.evaluate()
	return d
}

func (d *descent[T]) quadratic() bool { return d.loss.Kind == loss.Square }

// evaluate computes the predictions, the duals and the objective from the atoms.
func (d *descent[T]) evaluate() {
	f := d.f
	d.predict(d.fitted, d.atoms)
	if d.quadratic() {
		f.Copy(d.dual, d.values)
		f.AddScaled(d.dual, d.minusOne, d.fitted)
		f.Dot(d.objective, d.dual, d.dual)
		f.Ldexp(d.objective, d.objective, -1)
	} else {
		for i := range d.fitted {
			d.loss.Derivative(&d.dual[i], &d.fitted[i], &d.values[i])
			d.loss.Curvature(&d.curvature[i], &d.fitted[i])
		}
		f.Scale(d.dual, d.minusOne, d.dual)
		d.loss.Sum(d.objective, d.fitted, d.values)
		d.truncate(0)
	}
	penalty := d.norm(d.atoms)
	f.Mul(penalty, penalty, d.level)
	f.Add(d.objective, d.objective, penalty)
}

// truncate keeps the first n variables of the factor.
func (d *descent[T]) truncate(n int) {
	if n < len(d.jacobian) {
		d.jacobian = d.jacobian[:n]
		d.factor.Truncate(n)
	}
}

// weigh returns x times the curvature of the loss, in storage that the next call reuses.
func (d *descent[T]) weigh(x []T) []T {
	if d.quadratic() {
		return x
	}
	d.f.MulEach(d.weighted, d.curvature, x)
	return d.weighted
}

// products returns the Hessian's entries between a new variable and those of the factor, itself last.
func (d *descent[T]) products(values []T) []T {
	products, weighted := d.f.Vector(len(d.jacobian)+1), d.weigh(values)
	for k, other := range d.jacobian {
		d.f.Dot(&products[k], other, weighted)
	}
	d.f.Dot(&products[len(d.jacobian)], values, weighted)
	return products
}

// grow adds a variable to the factor, unless less than the given share of its square is new.
func (d *descent[T]) grow(values, products []T, share float64) bool {
	last := len(d.jacobian)
	if d.factor.Append(d.f, products) != nil {
		return false
	}
	if pivot := d.f.Float64(&d.factor.Row(last)[last]); !(pivot*pivot > share*d.f.Float64(&products[last])) {
		d.factor.Truncate(last)
		return false
	}
	d.jacobian = append(d.jacobian, values)
	return true
}

// independent is the share of a column's square that must lie outside the
// support's span for the factor to tell.
func (d *descent[T]) independent() float64 { return 64 * d.unit }

// factorWeights brings the factor up to date for the weights alone. An atom that
// depends on those before it trades weight with them until one of them leaves.
func (d *descent[T]) factorWeights(ctx context.Context) error {
	d.truncate(len(d.atoms))
	for len(d.jacobian) < len(d.atoms) {
		if err := ctx.Err(); err != nil {
			return err
		}
		values := d.atoms[len(d.jacobian)].values
		if products := d.products(values); !d.grow(values, products, d.independent()) {
			if err := d.trade(products); err != nil {
				return err
			}
		}
	}
	return nil
}

// trade moves weight along the null vector of a dependent atom, given its products, in the
// direction that does not raise the norm, and drops the atom that first reaches 0.
func (d *descent[T]) trade(null []T) error {
	f := d.f
	d.factor.Solve(f, null[:len(null)-1])
	f.SetInt(&null[len(null)-1], -1)
	growth := f.New()
	if f.Dot(growth, null, d.signs()[:len(null)]); f.Sign(growth) > 0 {
		f.Scale(null, d.minusOne, null)
	}
	blocker, length := d.blocker(null)
	if blocker < 0 {
		return arith.ErrPrecision
	}
	d.addWeights(length, null)
	d.drop(blocker)
	return nil
}

func (d *descent[T]) signs() []T {
	signs := d.f.Vector(max(len(d.atoms), len(d.jacobian)))
	for k, a := range d.atoms {
		d.f.SetInt(&signs[k], a.sign)
	}
	return signs
}

// blocker returns the atom whose weight first reaches 0 along a change, or -1, and the step to there.
func (d *descent[T]) blocker(change []T) (first int, length *T) {
	f, ratio := d.f, d.f.New()
	first, length = -1, f.New()
	for k := range min(len(change), len(d.atoms)) {
		if a := d.atoms[k]; f.Sign(&change[k]) == -a.sign {
			f.Quo(ratio, a.weight, &change[k])
			if f.Abs(ratio, ratio); first < 0 || f.Cmp(ratio, length) < 0 {
				first, length, ratio = k, ratio, length
			}
		}
	}
	return first, length
}

func (d *descent[T]) addWeights(length *T, change []T) {
	term := d.f.New()
	for k := range min(len(change), len(d.atoms)) {
		d.f.Mul(term, length, &change[k])
		d.f.Add(d.atoms[k].weight, d.atoms[k].weight, term)
	}
}

func (d *descent[T]) drop(k int) {
	d.truncate(len(d.atoms))
	if k < len(d.jacobian) {
		d.factor.Delete(d.f, k)
		d.jacobian = slices.Delete(d.jacobian, k, k+1)
	}
	d.atoms = slices.Delete(d.atoms, k, k+1)
}

// touchNoise is the rounding error of the dual function, that of the predictions included.
func (d *descent[T]) touchNoise() float64 {
	bend := math.Sqrt(float64(len(d.dual)))
	if !d.quadratic() {
		curvature := floats(d.f, d.curvature)
		bend *= largest(curvature)
	}
	return d.priceNoise(d.dual, d.level) + d.fitNoise(d.atoms)*d.columnSize*bend
}

// objectiveNoise is how much of a change in the objective may be rounding.
func (d *descent[T]) objectiveNoise() float64 {
	return 4 * (d.unit*float64(len(d.dual))*magnitude(d.f, d.objective) + d.fitNoise(d.atoms)*blas.SumAbs(floats(d.f, d.dual)))
}

// fell reports whether the objective is no higher than it was, as far as rounding tells.
func (d *descent[T]) fell(before *T, noise float64) bool {
	rise := d.f.New()
	d.f.Sub(rise, d.objective, before)
	return d.f.Float64(rise) <= noise
}

// newtonSteps bounds the steps on one support.
const newtonSteps = 200

// relax minimises over the weights, dropping atoms whose weight reaches 0.
func (d *descent[T]) relax(ctx context.Context) error {
	d.evaluate()
	previous, full := math.Inf(1), false
	for range newtonSteps + len(d.atoms) {
		count := len(d.atoms)
		if err := d.factorWeights(ctx); err != nil {
			return err
		}
		if len(d.atoms) < count {
			d.evaluate()
			full = false
			continue
		}
		d.touch = d.rung.touch(d.atoms, d.dual, d.level)[:count]
		lack, noise := largest(floats(d.f, d.touch)), d.touchNoise()
		if count == 0 || full && (lack <= noise || lack <= 100*noise && lack > previous/2) {
			return nil
		}
		var err error
		if full, err = d.stepWeights(ctx); err != nil {
			return err
		}
		previous = lack
	}
	return arith.ErrPrecision
}

// stepWeights takes one Newton step as far as the signs allow, and reports whether that was all of it.
func (d *descent[T]) stepWeights(ctx context.Context) (full bool, err error) {
	f := d.f
	before, noise, lack := clone(f, d.objective), d.objectiveNoise(), d.touch
	for ctx.Err() == nil {
		change := arith.CloneVector(f, lack)
		d.factor.Solve(d.f, change)
		blocker, length := d.blocker(change)
		if blocker < 0 || f.Cmp(length, d.one) > 0 {
			blocker, length = -1, clone(f, d.one)
		}
		d.addWeights(length, change)
		if !d.quadratic() && f.Sign(length) > 0 {
			return d.backtrack(before, noise, length, change, blocker)
		}
		if blocker < 0 {
			d.evaluate()
			return true, nil
		}
		// The model is exact or nothing moved, so the defect is known without a pass over the columns.
		f.Sub(length, d.one, length)
		f.Scale(lack, length, lack)
		lack = shiftOut(lack, blocker)
		d.drop(blocker)
	}
	return false, ctx.Err()
}

// backtrack halves a step that has been taken until the objective has fallen.
func (d *descent[T]) backtrack(before *T, noise float64, length *T, change []T, blocker int) (full bool, err error) {
	for halvings := range 60 {
		if d.evaluate(); d.fell(before, noise) {
			if halvings == 0 && blocker >= 0 {
				d.drop(blocker)
			}
			return halvings == 0 && blocker < 0, nil
		}
		if halvings == 0 {
			d.f.Neg(length, length)
		}
		d.f.Ldexp(length, length, -1)
		d.addWeights(length, change)
	}
	return false, arith.ErrPrecision
}

// enter adds peaks to the support, with no weight yet. The first always enters,
// the others if they add a direction of their own.
func (d *descent[T]) enter(ctx context.Context, found []peak[T]) error {
	const distinct = 1e-4
	if err := d.factorWeights(ctx); err != nil {
		return err
	}
	for k, p := range found[:min(len(found), 8+len(d.atoms)/4)] {
		share := distinct
		if k == 0 {
			share = d.independent()
		}
		a := d.newAtom(p.column, p.sign)
		switch {
		case d.grow(a.values, d.products(a.values), share):
			d.atoms = append(d.atoms, a)
		case k == 0:
			d.atoms = append(d.atoms, a)
			return nil
		}
	}
	return nil
}

// iterate returns the current solution, whose factor must be up to date.
func (d *descent[T]) iterate(radius *T) *iterate[T] {
	n := len(d.dual)
	it := &iterate[T]{
		atoms: d.atoms, fitted: d.fitted, dual: d.dual, level: d.level, binds: radius != nil,
		defect: defect[T]{rows: d.f.Vector(n + 1), touch: d.touch},
	}
	if it.binds {
		d.f.Sub(&it.defect.rows[n], radius, d.norm(d.atoms))
	}
	it.respond = func(lack defect[T]) step[T] { return d.respond(lack, it.binds) }
	return it
}

// yield returns how the variables follow a fall of the level by 1, and how the norm does.
func (d *descent[T]) yield() (change []T, growth *T) {
	change, growth = d.signs(), d.f.New()
	d.factor.Solve(d.f, change)
	d.f.Dot(growth, change, d.signs())
	return change, growth
}

func (d *descent[T]) respond(lack defect[T], binds bool) step[T] {
	f, n := d.f, len(d.dual)
	change, weighted := f.Vector(len(d.jacobian)), d.weigh(lack.rows[:n])
	for k, values := range d.jacobian {
		f.Dot(&change[k], values, weighted)
	}
	f.AddScaled(change, d.one, lack.touch)
	d.factor.Solve(d.f, change)
	s := step[T]{weights: change[:len(d.atoms)], fitted: f.Vector(n), dual: f.Vector(n), level: f.New()}
	if binds {
		direction, growth := d.yield()
		f.SubDot(s.level, &lack.rows[n], change, d.signs())
		f.Quo(s.level, s.level, growth)
		f.AddScaled(change, s.level, direction)
		f.Neg(s.level, s.level)
	}
	for k, values := range d.jacobian {
		f.AddScaled(s.fitted, &change[k], values)
	}
	f.Copy(s.dual, lack.rows[:n])
	f.AddScaled(s.dual, d.minusOne, s.fitted)
	f.Copy(s.dual, d.weigh(s.dual))
	s.moves = change[len(d.atoms):]
	eachSliding(d.atoms, s.moves, func(a atom[T], move []T) {
		for axis := range move {
			f.Quo(&move[axis], &move[axis], a.weight)
		}
	})
	return s
}
