package sparse

import (
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
	"github.com/kernsweep/kernsweep/numerics/sparse/peaks"
)

// gather merges the columns of a vertex that lie on one peak of the dual
// function. A pool can only straddle a true centre, so each group stands for
// one atom at its mean.
func (r *rung[T]) gather(vertex *iterate[T], found []peak[T]) *iterate[T] {
	f := r.f
	groups := make([][]atom[T], len(found))
	merged := *vertex
	merged.atoms = nil
	for _, a := range vertex.atoms {
		nearest, distance := -1, math.Inf(1)
		for k, p := range found {
			if d := peaks.Distance(f, a.centre, p.centre); p.sign == a.sign && d < distance {
				nearest, distance = k, d
			}
		}
		if nearest < 0 {
			merged.atoms = append(merged.atoms, a)
		} else {
			groups[nearest] = append(groups[nearest], a)
		}
	}
	for k, group := range groups {
		if len(group) == 0 {
			continue
		}
		total, mean := f.New(), f.Vector(len(found[k].centre))
		for _, a := range group {
			f.Add(total, total, a.weight)
			f.AddScaled(mean, a.weight, a.centre)
		}
		site := found[k].column
		if len(group) > 1 && site.index == 0 && magnitude(f, total) > r.faint()*r.largestValue {
			inverse := f.New()
			f.Quo(inverse, r.one, total)
			f.Scale(mean, inverse, mean)
			site = &column[T]{centre: mean, size: site.size}
		}
		merged.atoms = append(merged.atoms, atom[T]{column: site, sign: found[k].sign, weight: total})
	}
	return &merged
}

// polisher solves the optimality conditions of a piecewise linear loss for
// weights, centres and duals together: the pinned rows sit on their kinks, and
// at each atom the dual function touches its bound and is flat.
type polisher[T any] struct {
	*rung[T]
	*iterate[T]
	// rows are the pinned rows whose duals move. The others must hold by themselves.
	rows    []int
	factors *linalg.LU[T]
}

// polish returns the solution that Newton's method reaches from a guess, or nil.
func (r *rung[T]) polish(ctx context.Context, guess *iterate[T], k *kinks[T]) (*iterate[T], error) {
	f := r.f
	p := &polisher[T]{rung: r, iterate: &iterate[T]{
		fitted: f.Vector(len(r.values)), dual: arith.CloneVector(f, guess.dual), level: clone(f, guess.level),
		places: guess.places, kinks: k, binds: guess.binds,
	}}
	for _, a := range guess.atoms {
		own := r.newAtom(a.column, a.sign)
		f.Set(own.weight, a.weight)
		p.atoms = append(p.atoms, own)
	}
	p.respond = p.solveFor
	previous := math.Inf(1)
	for round := range 30 {
		if err := p.chooseRows(ctx); err != nil {
			return nil, ctx.Err()
		}
		lack := p.measure()
		if err := p.factor(ctx); err != nil {
			return nil, ctx.Err()
		}
		if round > 0 && (lack <= 2 || lack <= 100 && lack > previous/2) {
			return p.iterate, nil
		}
		if round > 2 && !(lack < previous) || !p.take(p.solveFor(p.defect)) {
			break
		}
		previous = lack
	}
	return nil, nil
}

// measure sets the defect, and returns its size in units of rounding.
func (p *polisher[T]) measure() float64 {
	f, n := p.f, len(p.values)
	p.predict(p.fitted, p.atoms)
	p.defect = defect[T]{rows: f.Vector(n + 1), touch: p.touch(p.atoms, p.dual, p.level)}
	for _, i := range p.rows {
		f.Sub(&p.defect.rows[i], p.kinks.edge(i, p.places[i]), &p.fitted[i])
	}
	if p.binds {
		f.Sub(&p.defect.rows[n], &p.kinks.high[n], p.norm(p.atoms))
	}
	fit := largest(floats(f, p.defect.rows[:n])) / (p.fitNoise(p.atoms) + 1e-300)
	return max(fit, largest(floats(f, p.defect.touch))/(4*p.priceNoise(p.dual, p.level)))
}

// freedom returns the ways in which the atoms can change the predictions. An atom
// without weight marks where the dual function touches, but its shift changes nothing.
func (p *polisher[T]) freedom() (directions [][]T) {
	faint := p.faint() * magnitude(p.f, p.norm(p.atoms))
	for _, a := range p.atoms {
		if directions = append(directions, a.values); a.jet != nil && magnitude(p.f, a.weight) > faint {
			directions = append(directions, a.jet.Slopes...)
		}
	}
	return directions
}

// chooseRows keeps no more pinned rows than the atoms can fit. More are pinned
// where the values come from a few atoms exactly, and then the dual is not unique.
func (p *polisher[T]) chooseRows(ctx context.Context) error {
	p.rows = p.rows[:0]
	for i, place := range p.places[:len(p.values)] {
		if place.pinned() {
			p.rows = append(p.rows, i)
		}
	}
	directions := p.freedom()
	count := len(directions)
	if p.binds {
		count--
	}
	if p.redundant = len(p.rows) > count; !p.redundant {
		return nil
	}
	entries := arith.NewMatrix(p.f, len(p.rows), len(directions))
	for k, i := range p.rows {
		for j, direction := range directions {
			p.f.Set(entries.At(k, j), &direction[i])
		}
	}
	factors, err := linalg.NewCompleteLU(ctx, p.f, entries, nil)
	if err != nil {
		return err
	}
	pinned := slices.Clone(p.rows)
	p.rows = p.rows[:max(0, min(count, factors.Rank))]
	for k := range p.rows {
		p.rows[k] = pinned[factors.RowOrder[k]]
	}
	return nil
}

// factor factors the Jacobian. Its unknowns are the weights, the shifts, the duals
// of the rows and, if R binds, the level; its equations follow the same order.
func (p *polisher[T]) factor(ctx context.Context) (err error) {
	f, primal := p.f, len(p.defect.touch)
	size := primal + len(p.rows)
	if p.binds {
		size++
	}
	jacobian, shift := arith.NewMatrix(f, size, size), len(p.atoms)
	for k, a := range p.atoms {
		for q, i := range p.rows {
			f.Set(jacobian.At(k, primal+q), &a.values[i])
			f.Set(jacobian.At(primal+q, k), &a.values[i])
		}
		if p.binds {
			f.SetInt(jacobian.At(k, size-1), -a.sign)
			f.SetInt(jacobian.At(size-1, k), a.sign)
		}
		if a.jet == nil {
			continue
		}
		dim, hessian := len(a.centre), a.jet.Hessian(p.dual)
		for axis, slope := range a.jet.Slopes {
			f.Set(jacobian.At(k, shift+axis), &p.defect.touch[shift+axis])
			f.Copy(jacobian.Row(shift + axis)[shift:shift+dim], hessian[axis*dim:(axis+1)*dim])
			for q, i := range p.rows {
				f.Set(jacobian.At(shift+axis, primal+q), &slope[i])
				f.Mul(jacobian.At(primal+q, shift+axis), a.weight, &slope[i])
			}
		}
		shift += dim
	}
	p.factors, err = linalg.NewLU(ctx, f, jacobian)
	return err
}

func (p *polisher[T]) solveFor(lack defect[T]) step[T] {
	f, n, primal := p.f, len(p.values), len(lack.touch)
	x := f.Vector(p.factors.Factors.Rows)
	f.Scale(x[:primal], p.minusOne, lack.touch)
	for q, i := range p.rows {
		f.Set(&x[primal+q], &lack.rows[i])
	}
	s := step[T]{weights: x[:len(p.atoms)], moves: x[len(p.atoms):primal], fitted: f.Vector(n), dual: f.Vector(n), level: f.New()}
	if p.binds {
		s.level = &x[len(x)-1]
		f.Set(s.level, &lack.rows[n])
	}
	p.factors.Solve(f, x)
	for q, i := range p.rows {
		f.Set(&s.dual[i], &x[primal+q])
	}
	for k, a := range p.atoms {
		f.AddScaled(s.fitted, &s.weights[k], a.values)
	}
	moment := f.New()
	eachSliding(p.atoms, s.moves, func(a atom[T], move []T) {
		for axis := range move {
			f.Mul(moment, a.weight, &move[axis])
			f.AddScaled(s.fitted, moment, a.jet.Slopes[axis])
		}
	})
	return s
}

// take makes a step, unless it is so long that the guess cannot have been right.
func (p *polisher[T]) take(s step[T]) bool {
	f := p.f
	if !(largest(floats(f, s.moves)) < 1) {
		return false
	}
	for k, a := range p.atoms {
		f.Add(a.weight, a.weight, &s.weights[k])
	}
	eachSliding(p.atoms, s.moves, func(a atom[T], move []T) {
		f.AddScaled(a.centre, p.one, move)
		a.follow(f)
	})
	f.AddScaled(p.dual, p.one, s.dual)
	f.Add(p.level, p.level, s.level)
	return f.Sign(p.level) > 0
}
