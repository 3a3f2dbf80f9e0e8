package sparse

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
)

// exchange solves a linear program over a source's columns: it solves on a pool,
// and adds the columns where the dual function passes its bound.
type exchange[T any] struct {
	*simplex[T]
	// polished is the last solution with centres anywhere, and handed one from another rung.
	polished, handed *iterate[T]
	// revealed says that the last certificate found columns that the quick scan had missed.
	revealed bool
}

func (e *exchange[T]) Save() *snapshot {
	saved := e.rung.snapshot(e.support(), e.cost)
	if saved == nil {
		return nil
	}
	saved.places = slices.Clone(e.places)
	if it := e.polished; it != nil {
		if saved.polished = e.rung.snapshot(it.atoms, it.level); saved.polished != nil {
			saved.polished.places, saved.polished.dual = it.places, toBig(e.f, it.dual)
		}
	}
	return saved
}

func (e *exchange[T]) Load(ctx context.Context, from *snapshot) error {
	r := e.rung
	if r.exact {
		opening, err := r.source.Opening()
		if err != nil {
			return err
		}
		for _, c := range opening {
			e.admit(c)
		}
	}
	if from == nil {
		return nil
	}
	if polished := from.polished; polished != nil {
		atoms, err := r.revive(polished)
		if err != nil {
			return err
		}
		e.handed = &iterate[T]{atoms: atoms, dual: fromBig(e.f, polished.dual), level: e.f.New(), places: polished.places}
		e.f.SetBig(e.handed.level, polished.level)
	}
	atoms, err := r.revive(from)
	if err != nil {
		return err
	}
	return e.restore(ctx, atoms, from.places)
}

// pose sets the program to a goal, and returns the cost of the norm there. The
// program's own cost is a little more, so that of several minimisers it takes
// one of least norm; the certificate finds out if that was too much.
func (e *exchange[T]) pose(g goal) (cost *T) {
	f, r := e.f, e.rung
	e.falling[e.n] = 0
	switch {
	case r.exact:
		f.SetInt(e.cost, 1)
	case g.Constrains():
		f.SetFloat64(e.cost, r.faint()*r.columnSize)
		f.SetDecimal(&e.high[e.n], g.Radius)
		e.falling[e.n] = math.Inf(-1)
	default:
		cost = r.decimal(g.Lambda)
		f.Mul(e.cost, cost, scalar(f, r.faint()))
		f.Add(e.cost, e.cost, cost)
		return cost
	}
	return clone(f, e.cost)
}

func (e *exchange[T]) Pursue(ctx context.Context, g goal) (*certificate[T], error) {
	r := e.rung
	if !g.Constrains() && e.places[e.n].pinned() {
		e.simplex = newSimplex(r) // the basis belongs to a bound on the norm
	}
	cost := e.pose(g)
	handed := e.handed
	if e.polished, e.handed = nil, nil; handed != nil {
		if proof, err := e.finish(ctx, handed, g, cost); proof != nil || err != nil {
			return proof, err
		}
	}
	for range 300 + 2*e.n {
		if err := e.optimiseFeasible(ctx); err != nil {
			return nil, err
		}
		it := e.iterate()
		level := magnitude(e.f, it.level)
		if e.priceNoise > 1e-3*level {
			return nil, arith.ErrPrecision
		}
		found, err := r.source.Scan(ctx, query[T]{dual: it.dual, level: it.level, width: 8 * e.priceNoise, support: it.atoms})
		if err != nil {
			return nil, err
		}
		if g.Constrains() && g.mayFit && e.nearlyFits(it) {
			return nil, errMayFit
		}
		e.prune(2*len(e.basic) + 200)
		size, wanted := len(e.pool), exceeding(found.peaks, 8*e.priceNoise)
		e.admitPeaks(wanted)
		switch {
		case r.space != nil && (len(wanted) == 0 || wanted[0].excess < 0.03*level):
			it = r.gather(it, found.peaks)
		case len(e.pool) > size:
			continue
		}
		if proof, err := e.finish(ctx, it, g, cost); proof != nil || err != nil {
			return proof, err
		}
		if len(e.pool) == size || r.space != nil && len(wanted) == 0 && !e.revealed {
			break
		}
	}
	return nil, arith.ErrPrecision
}

// nearlyFits reports whether the loss on the pool is as good as zero, or R does not
// bind there and the duals leave room for that.
func (e *exchange[T]) nearlyFits(it *iterate[T]) bool {
	least, radius := e.rung.leastExactNorm(it.dual, it.level), e.f.Float64(&e.high[e.n])
	if it.binds {
		return least <= radius*(1+1e-9)
	}
	return least <= 1.01*radius
}

func (e *exchange[T]) admitPeaks(found []peak[T]) {
	for _, p := range found {
		e.admit(p.column)
	}
}

// optimiseFeasible solves on the pool, to which it adds columns while no weights meet the constraints.
func (e *exchange[T]) optimiseFeasible(ctx context.Context) error {
	for range 20 + 4*e.n {
		if err := e.optimise(ctx); !errors.Is(err, errRay) {
			return err
		}
		if !e.rung.exact {
			return arith.ErrPrecision
		}
		ray := e.turn[:e.n]
		level := scalar(e.f, 4*e.negligible()*e.rung.columnSize*blas.SumAbs(floats(e.f, ray)))
		found, err := e.rung.source.Scan(ctx, query[T]{dual: ray, level: level})
		if err != nil {
			return err
		}
		size := len(e.pool)
		if e.admitPeaks(found.peaks); len(e.pool) == size {
			return &rayError{Infeasibility{Rank: len(e.basic), Examined: found.unfinished}}
		}
	}
	return arith.ErrPrecision
}

// finish tries to certify a solution at the goal's true cost, after moving its
// centres if they may move. If it fails, it returns nil and adds what it learnt to the pool.
func (e *exchange[T]) finish(ctx context.Context, it *iterate[T], g goal, cost *T) (*certificate[T], error) {
	r := e.rung
	e.revealed = false
	if r.space == nil {
		biased := clone(e.f, e.cost)
		e.f.Set(e.cost, cost)
		err := e.refresh(ctx)
		it = e.iterate()
		if e.f.Set(e.cost, biased); err != nil {
			return nil, err
		}
	} else {
		if it.binds = it.places[e.n].pinned(); !it.binds {
			it.level = cost
		}
		var err error
		if it, err = r.polish(ctx, it, e.kinks); it == nil {
			return nil, err
		}
	}
	it.kinks = e.kinks
	proof, err := r.certify(ctx, it, g)
	if err != nil {
		return nil, err
	}
	if !proof.flawed && len(proof.missing) == 0 {
		if r.space != nil {
			e.polished = it
		}
		return proof, nil
	}
	e.admitPeaks(proof.missing)
	e.revealed = len(proof.missing) > 0
	return nil, nil
}
