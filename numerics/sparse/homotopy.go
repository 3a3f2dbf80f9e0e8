package sparse

import (
	"context"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
)

// stride is the most by which the level falls from one solution to the next.
const stride = 3

func (d *descent[T]) Save() *snapshot { return d.snapshot(d.atoms, d.level) }

func (d *descent[T]) Load(_ context.Context, from *snapshot) error {
	if from == nil {
		return nil
	}
	atoms, err := d.revive(from)
	for _, a := range atoms {
		if d.f.Sign(a.weight) == a.sign {
			own := d.newAtom(a.column, a.sign)
			own.weight = a.weight
			d.atoms = append(d.atoms, own)
		}
	}
	d.f.SetBig(d.level, from.level)
	return err
}

func (d *descent[T]) Pursue(ctx context.Context, g goal) (*certificate[T], error) {
	if err := d.start(ctx); err != nil {
		return nil, err
	}
	for range 50 {
		var radius *T
		var err error
		if g.Constrains() {
			radius, err = d.reachRadius(ctx, g)
		} else {
			err = d.reachLevel(ctx, d.decimal(g.Lambda))
		}
		if err != nil {
			return nil, err
		}
		proof, err := d.certify(ctx, d.iterate(radius), g)
		switch {
		case err != nil:
			return nil, err
		case len(proof.missing) > 0:
			if err := d.enter(ctx, proof.missing); err != nil {
				return nil, err
			}
		case proof.flawed:
			return nil, arith.ErrPrecision
		default:
			return proof, nil
		}
	}
	return nil, arith.ErrPrecision
}

// start puts a new path at the level where its first atom enters.
func (d *descent[T]) start(ctx context.Context) error {
	if d.f.Sign(d.level) > 0 {
		return nil
	}
	floor := d.floor()
	if d.f.SetFloat64(d.level, floor); floor == 0 {
		return nil
	}
	found, err := d.source.Scan(ctx, query[T]{dual: d.dual, level: d.level})
	if len(found.peaks) > 0 {
		d.f.SetFloat64(d.level, floor+found.peaks[0].excess)
	}
	return err
}

// floor is the level below which the multiplier of R counts as zero.
func (d *descent[T]) floor() float64 {
	return d.faint() * d.columnSize * blas.SumAbs(floats(d.f, d.dual))
}

// reachLevel follows the path to a level, and solves only roughly on the way.
func (d *descent[T]) reachLevel(ctx context.Context, target *T) error {
	for d.f.Float64(d.level) > stride*d.f.Float64(target) {
		d.f.QuoInt(d.level, d.level, stride)
		if err := d.settle(ctx, 0.1); err != nil {
			return err
		}
	}
	d.f.Set(d.level, target)
	return d.settle(ctx, 0)
}

// settle solves at the current level, until no peak that a quick scan finds
// passes it by more than the given share.
func (d *descent[T]) settle(ctx context.Context, share float64) error {
	stalls, before := 0, d.f.New()
	for round := range 200 + 2*len(d.dual) {
		err := d.relax(ctx)
		if err == nil && d.space != nil {
			err = d.slide(ctx)
		}
		if err != nil {
			return err
		}
		level := magnitude(d.f, d.level)
		noise := 4*d.touchNoise() + 2*largest(floats(d.f, d.touch[:len(d.atoms)]))
		if d.touchNoise() > 1e-3*level {
			return arith.ErrPrecision
		}
		// Peaks that enter and leave again without a gain are beyond this rung.
		if d.f.Sub(before, before, d.objective); round > 0 && d.f.Float64(before) <= d.objectiveNoise() {
			if stalls++; stalls > 5 {
				return nil
			}
		}
		d.f.Set(before, d.objective)
		found, err := d.source.Scan(ctx, query[T]{dual: d.dual, level: d.level, support: d.atoms, settled: true})
		wanted := exceeding(found.peaks, max(noise, share*level))
		if err != nil || len(wanted) == 0 {
			return err
		}
		if err := d.enter(ctx, wanted); err != nil {
			return err
		}
	}
	return arith.ErrPrecision
}

// reachRadius finds the level at which the norm is R, by Newton's method within a
// bracket. It returns R, or nil if the level has come down to the floor first.
func (d *descent[T]) reachRadius(ctx context.Context, g goal) (*T, error) {
	f, radius := d.f, d.decimal(g.Radius)
	var low, high *T
	for range 2000 {
		if f.Sign(d.level) == 0 {
			return nil, errMayFit // the values are all zero
		}
		if err := d.settle(ctx, 0); err != nil {
			return nil, err
		}
		spare, norm := f.New(), d.norm(d.atoms)
		f.Sub(spare, radius, norm)
		fall := scalar(f, math.Inf(1))
		if len(d.atoms) > 0 {
			_, growth := d.yield()
			if f.Quo(fall, spare, growth); magnitude(f, fall) <= 2*d.touchNoise() {
				return radius, nil
			}
		}
		if f.Sign(spare) < 0 {
			low = clone(f, d.level)
		} else if high = clone(f, d.level); low == nil {
			least := d.leastExactNorm(d.dual, d.level)
			bottom := f.Float64(d.level) <= d.floor()
			if g.mayFit && least <= 1.01*f.Float64(radius) && (bottom || least <= 1.01*f.Float64(norm)) {
				return nil, errMayFit
			}
			if bottom {
				return nil, nil
			}
		}
		if d.nextLevel(fall, low, high); f.Float64(d.level) < 1e-280 {
			break
		}
	}
	return nil, arith.ErrPrecision
}

// nextLevel takes Newton's step if it is short and within the bracket, whose ends may be nil.
func (d *descent[T]) nextLevel(fall, low, high *T) {
	f := d.f
	if !f.Finite(fall) || f.Float64(fall) > f.Float64(d.level)*(1-1.0/stride) {
		f.QuoInt(d.level, d.level, stride)
	} else {
		f.Sub(d.level, d.level, fall)
	}
	if low != nil && high != nil && (f.Cmp(d.level, low) <= 0 || f.Cmp(d.level, high) >= 0) {
		f.Add(d.level, low, high)
		f.Ldexp(d.level, d.level, -1)
	}
}
