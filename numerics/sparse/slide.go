package sparse

import (
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/sparse/peaks"
)

// longestMove is how far, in units of σ, a centre goes along an axis in one step.
const longestMove = 0.4

// eachSliding visits the atoms that have a jet, each with its part of a vector
// that holds one number for each of their coordinates.
func eachSliding[T any](atoms []atom[T], coordinates []T, visit func(a atom[T], part []T)) {
	for _, a := range atoms {
		if a.jet != nil {
			visit(a, coordinates[:len(a.centre)])
			coordinates = coordinates[len(a.centre):]
		}
	}
}

// slide minimises over weights and centres together. Its variables are the
// weights and each centre's shift times its weight, in which the predictions
// are nearly linear.
func (d *descent[T]) slide(ctx context.Context) error {
	previous, stuck := math.Inf(1), false
	for steps := 0; ; steps++ {
		if err := d.tidy(ctx); err != nil {
			return err
		}
		count := len(d.atoms)
		convex, err := d.factorAll(ctx)
		if err != nil {
			return err
		}
		if len(d.atoms) < count {
			d.evaluate()
			continue
		}
		d.touch = d.rung.touch(d.atoms, d.dual, d.level)
		lack, noise := largest(floats(d.f, d.touch)), d.touchNoise()
		// At a saddle an atom is about to split, and the next scan supplies its twin.
		saddle := !convex && lack <= 1e-6*magnitude(d.f, d.level)
		if lack <= noise || lack <= 1000*noise && lack > previous/2 || saddle || stuck || steps >= newtonSteps {
			return nil
		}
		moved, err := d.stepAll(ctx)
		if err != nil {
			return err
		}
		previous, stuck = lack, !moved
	}
}

// tidy drops atoms without weight, merges those that have met, and fixes to a
// data point those that have reached its cusp.
func (d *descent[T]) tidy(ctx context.Context) error {
	f, changed := d.f, false
	for k := len(d.atoms) - 1; k >= 0; k-- {
		a := d.atoms[k]
		if a.jet != nil {
			if cusp := d.space.cuspNear(a, d.dual); cusp != nil {
				a = atom[T]{column: cusp, sign: a.sign, weight: a.weight}
				d.atoms[k], changed = a, true
			}
		}
		twin := slices.IndexFunc(d.atoms[:k], func(b atom[T]) bool { return b.sign == a.sign && coincide(f, a.column, b.column) })
		if twin >= 0 {
			f.Add(d.atoms[twin].weight, d.atoms[twin].weight, a.weight)
		}
		if twin >= 0 || f.Sign(a.weight) != a.sign {
			d.atoms, changed = slices.Delete(d.atoms, k, k+1), true
		}
	}
	if !changed {
		return nil
	}
	d.truncate(0)
	return d.relax(ctx)
}

// coincide reports whether two sites are too close to be two peaks.
func coincide[T any](f arith.Field[T], a, b *column[T]) bool {
	if a.index != 0 || b.index != 0 {
		return a.index == b.index
	}
	return peaks.Distance(f, a.centre, b.centre) < peaks.Resolution
}

// factorAll factors the Hessian in weights and shifts. If that is not positive
// definite, each atom's own curvature is raised until it is.
func (d *descent[T]) factorAll(ctx context.Context) (convex bool, err error) {
	for _, convex = range []bool{true, false} {
		if err := d.factorWeights(ctx); err != nil {
			return false, err
		}
		if !slices.ContainsFunc(d.atoms, func(a atom[T]) bool { return a.jet != nil && !d.factorShift(a, !convex) }) {
			return convex, nil
		}
	}
	return false, arith.ErrPrecision
}

func (d *descent[T]) factorShift(a atom[T], raise bool) bool {
	f, dim := d.f, len(a.centre)
	bend := a.jet.Hessian(d.dual)
	f.Scale(bend, scalar(f, float64(-a.sign)), bend)
	if raise {
		lift := scalar(f, peaks.Lift(floats(f, bend), dim)+1e-3*magnitude(f, d.level))
		for axis := range dim {
			f.Add(&bend[axis*dim+axis], &bend[axis*dim+axis], lift)
		}
	}
	inverse := f.New()
	f.Abs(inverse, a.weight)
	f.Quo(inverse, d.one, inverse)
	for axis, slope := range a.jet.Slopes {
		products := d.products(slope)
		f.AddScaled(products[len(products)-axis-1:], inverse, bend[axis*dim:axis*dim+axis+1])
		if !d.grow(slope, products, d.unit) {
			return false
		}
	}
	return true
}

// stepAll takes a damped Newton step. Where the step alone does not lower the
// objective, the weights are fitted to the new centres before it is judged, which
// follows the curved valleys of small levels.
func (d *descent[T]) stepAll(ctx context.Context) (moved bool, err error) {
	f := d.f
	change := arith.CloneVector(f, d.touch)
	d.factor.Solve(f, change)
	before, noise, start := clone(f, d.objective), d.objectiveNoise(), d.mark()
	blocker, length := d.blocker(change)
	if blocker < 0 || f.Cmp(length, d.one) > 0 {
		blocker, length = -1, clone(f, d.one)
	}
	for range 30 {
		d.addWeights(length, change)
		if blocker >= 0 {
			f.SetInt(d.atoms[blocker].weight, 0)
		}
		d.moveCentres(length, change[len(d.atoms):])
		if d.evaluate(); d.fell(before, noise) {
			return true, nil
		}
		if err := d.relax(ctx); err == nil && d.fell(before, noise) || ctx.Err() != nil {
			return true, ctx.Err()
		}
		d.rewind(start)
		blocker = -1
		f.Ldexp(length, length, -1)
	}
	return false, nil
}

func (d *descent[T]) moveCentres(length *T, moments []T) {
	f, factor := d.f, d.f.New()
	d.truncate(0)
	eachSliding(d.atoms, moments, func(a atom[T], moment []T) {
		if f.Sign(a.weight) == 0 {
			return
		}
		f.Quo(factor, length, a.weight)
		if reach := magnitude(f, factor) * largest(floats(f, moment)); reach > longestMove {
			f.Mul(factor, factor, scalar(f, longestMove/reach))
		}
		f.AddScaled(a.centre, factor, moment)
		a.follow(f)
	})
}

// follow brings an atom's column to its centre.
func (a atom[T]) follow(f arith.Field[T]) {
	a.jet.Update()
	a.size = largest(floats(f, a.values))
}

// A mark records the atoms, for a step that may be taken back.
type mark[T any] struct {
	atoms   []atom[T]
	weights []*T
	centres [][]T
}

func (d *descent[T]) mark() mark[T] {
	m := mark[T]{atoms: slices.Clone(d.atoms)}
	for _, a := range d.atoms {
		m.weights, m.centres = append(m.weights, clone(d.f, a.weight)), append(m.centres, arith.CloneVector(d.f, a.centre))
	}
	return m
}

func (d *descent[T]) rewind(m mark[T]) {
	d.truncate(0)
	d.atoms = slices.Clone(m.atoms)
	for k, a := range d.atoms {
		if d.f.Set(a.weight, m.weights[k]); a.jet != nil {
			d.f.Copy(a.centre, m.centres[k])
			a.follow(d.f)
		}
	}
	d.evaluate()
}
