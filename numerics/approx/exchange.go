package approx

import (
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/linalg"
)

// site is a point with the target's value there.
type site[T any] struct {
	x     []T
	value *T
}

// contact is a site at which sign·(f - g) equals the level.
type contact[T any] struct {
	site[T]
	sign int
	// features are the Newton basis at the site, in a finite space.
	features []T
}

// exchange solves the minimax problem on finitely many sites, by an active set
// method on its dual: with weights α >= 0 on the contacts,
//
//	g = Σ sign·α·K(·,x),   level = (Σ sign·α·f(x) - R|g|_K)/Σα
//
// and the level is a lower bound for the whole problem. A ridge on the Gram
// matrix, too small to show in the level, keeps the contacts independent. Where
// R does not bind, it takes up the spare norm, which leaves g with the least.
type exchange[T any] struct {
	f         arith.Field[T]
	evaluator *kernel.Evaluator[T]
	// newton is nil for the whole space.
	newton *newtonBasis[T]
	// The level is never put below least, which is known to be too low.
	radius, ridge, least, level *T

	contacts []contact[T]
	weights  []T
	cholesky linalg.Cholesky[T]

	// centres and expansion are g, and coordinates the same in the Newton basis.
	centres, expansion, coordinates, sections []T
}

// residual sets z to f - g at a site.
func (x *exchange[T]) residual(z *T, s site[T]) {
	if len(x.sections) < len(x.expansion) {
		x.sections = x.f.Vector(2 * len(x.expansion))
	}
	sections := x.sections[:len(x.expansion)]
	x.evaluator.Row(sections, s.x, x.centres)
	x.f.SubDot(z, s.value, sections, x.expansion)
}

// add makes a site a contact, and drops the contacts that then lose their weight.
func (x *exchange[T]) add(s site[T], sign int) error {
	f, n := x.f, len(x.contacts)
	next, row := contact[T]{site: s, sign: sign}, f.Vector(n+1)
	if x.newton == nil {
		x.evaluator.Row(row[:n], s.x, x.centres)
		x.evaluator.At(&row[n], s.x, s.x)
	} else {
		next.features = f.Vector(x.newton.cholesky.Len())
		x.evaluator.Row(next.features, s.x, x.newton.centres)
		x.newton.cholesky.SolveLower(f, next.features)
	}
	x.contacts, x.weights = append(x.contacts, next), append(x.weights, f.Vector(1)...)
	for j, c := range x.contacts {
		if x.newton != nil {
			f.Dot(&row[j], c.features, next.features)
		}
		f.MulInt(&row[j], &row[j], sign*c.sign)
	}
	f.Add(&row[n], &row[n], x.ridge)
	if err := x.cholesky.Append(f, row); err != nil {
		return err
	}
	for x.step() {
	}
	x.expand()
	return nil
}

// step moves the weights towards the optimum on the present contacts, and
// reports whether one of them fell to zero on the way and was dropped.
func (x *exchange[T]) step() bool {
	if len(x.contacts) == 0 {
		return false
	}
	f := x.f
	direction, bounded := x.optimum()
	share, ratio, leaving := f.New(), f.New(), -1
	if f.SetInt(share, -1); bounded {
		f.AddScaled(direction, share, x.weights)
	}
	f.SetInt(share, 1)
	for j := range direction {
		if f.Sign(&direction[j]) < 0 {
			f.Quo(ratio, &x.weights[j], &direction[j])
			if f.Neg(ratio, ratio); f.Cmp(ratio, share) < 0 || !bounded && leaving < 0 {
				share, ratio, leaving = ratio, share, j
			}
		}
	}
	if f.AddScaled(x.weights, share, direction); leaving < 0 {
		return false
	}
	x.cholesky.Delete(f, leaving)
	x.contacts, x.weights = slices.Delete(x.contacts, leaving, leaving+1), slices.Delete(x.weights, leaving, leaving+1)
	return true
}

// optimum sets the level at which the contacts' interpolant has norm R, and
// returns its weights. If the norm exceeds R at every level, it returns a
// direction in which the dual rises without end.
func (x *exchange[T]) optimum() (weights []T, bounded bool) {
	f, n := x.f, len(x.contacts)
	values, ones := f.Vector(n), f.Vector(n)
	for j, c := range x.contacts {
		f.MulInt(&values[j], c.value, c.sign)
		f.SetInt(&ones[j], 1)
	}
	x.cholesky.SolveLower(f, values)
	x.cholesky.SolveLower(f, ones)
	// The squared norm at level t is |values - t·ones|².
	scratch := f.Vector(4)
	size, middle, spare, shift := &scratch[0], &scratch[1], &scratch[2], &scratch[3]
	f.Dot(size, ones, ones)
	f.Dot(middle, values, ones)
	f.Quo(middle, middle, size)
	f.Neg(shift, middle)
	f.AddScaled(values, shift, ones)
	f.Mul(spare, x.radius, x.radius)
	f.SubDot(spare, spare, values, values)
	if bounded = f.Sign(spare) > 0; bounded {
		f.Quo(shift, spare, size)
		f.Sqrt(shift, shift)
		if f.Sub(x.level, middle, shift); f.Cmp(x.level, x.least) < 0 {
			f.Set(x.level, x.least)
			f.Sub(shift, middle, x.least)
		}
		f.AddScaled(values, shift, ones)
	}
	x.cholesky.SolveUpper(f, values)
	return values, bounded
}

func (x *exchange[T]) expand() {
	f, signed := x.f, x.f.Vector(len(x.contacts))
	for j, c := range x.contacts {
		f.MulInt(&signed[j], &x.weights[j], c.sign)
	}
	if x.newton == nil {
		x.centres, x.expansion = x.centres[:0], signed
		for _, c := range x.contacts {
			x.centres = append(x.centres, c.x...) // only read
		}
		return
	}
	x.coordinates = f.Vector(x.newton.cholesky.Len())
	for j, c := range x.contacts {
		f.AddScaled(x.coordinates, &signed[j], c.features)
	}
	x.centres, x.expansion = x.newton.centres, arith.CloneVector(f, x.coordinates)
	x.newton.cholesky.SolveUpper(f, x.expansion)
}

// certificate returns the norm of g, and the lower bound on the error that the
// weights prove. That bound falls with R at the rate norm/mass.
func (x *exchange[T]) certificate() (norm, lower, mass *T) {
	f := x.f
	norm, lower, mass = f.New(), f.New(), f.New()
	term, value := f.New(), f.New()
	for j, c := range x.contacts {
		f.MulInt(term, &x.weights[j], c.sign)
		f.Mul(value, term, c.value)
		if f.Add(lower, lower, value); x.newton == nil {
			x.residual(value, c.site)
			f.Sub(value, c.value, value)
			f.Mul(value, value, term)
			f.Add(norm, norm, value)
		}
	}
	if x.newton != nil {
		f.Dot(norm, x.coordinates, x.coordinates)
	}
	f.Abs(norm, norm)
	f.Sqrt(norm, norm)
	f.SumAbs(mass, x.weights)
	f.Mul(term, norm, x.radius)
	f.Sub(lower, lower, term)
	f.Quo(lower, lower, mass)
	return norm, lower, mass
}
