package sparse

import (
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/loss"
)

// kinks describes a piecewise linear loss row by row. Each row's loss is zero
// between two edges and has a constant dual variable on either side. The last
// row is the norm, whose high edge is R.
type kinks[T any] struct {
	low, high []T
	// rising and falling are the duals below and above. They are infinite where
	// the edge is a constraint, and 0 where there is no edge.
	rising, falling []float64
	// sharp says that the two edges of a row of data coincide.
	sharp bool
}

// newKinks describes l, or if exact is set the constraint that l be zero.
func newKinks[T any](f arith.Field[T], l loss.Loss, values []T, exact bool) *kinks[T] {
	n, tube := len(values), f.New()
	f.SetDecimal(tube, l.Tube())
	k := &kinks[T]{
		low: f.Vector(n + 1), high: f.Vector(n + 1),
		rising: make([]float64, n+1), falling: make([]float64, n+1),
		sharp: !l.Kind.Classifies() && f.Sign(tube) == 0,
	}
	harden := func(dual float64) float64 {
		if exact && dual != 0 {
			return dual * math.Inf(1)
		}
		return dual
	}
	for i := range values {
		f.Sub(&k.low[i], &values[i], tube)
		f.Add(&k.high[i], &values[i], tube)
		falling, rising := l.Box(f.Sign(&values[i]))
		k.falling[i], k.rising[i] = harden(falling), harden(rising)
	}
	return k
}

// single reports whether the edges of row i coincide.
func (k *kinks[T]) single(i int) bool { return k.sharp && i < len(k.low)-1 }

// edge returns where the kink on one side of row i lies.
func (k *kinks[T]) edge(i int, p place) *T {
	if p < inside {
		return &k.low[i]
	}
	return &k.high[i]
}

// dual returns the dual variable of a row that is not pinned.
func (k *kinks[T]) dual(i int, p place) float64 {
	switch p {
	case below:
		return k.rising[i]
	case above:
		return k.falling[i]
	}
	return 0
}

// next returns the kink that a row meets when it moves from p in a direction,
// or from a kink the stretch that it enters. There may be none.
func (k *kinks[T]) next(i int, p place, direction int) (to place, exists bool) {
	to = p + place(direction)
	switch {
	case to < below || to > above:
		return p, false
	case to == inside && k.single(i):
		return 2 * place(direction), true
	case to == onLowEdge:
		return to, k.rising[i] != 0
	case to == onHighEdge:
		return to, k.falling[i] != 0
	}
	return to, true
}

// dualPast returns the dual variable that a pinned row has once it moves off its kink.
func (k *kinks[T]) dualPast(i int, p place, direction int) float64 {
	to, _ := k.next(i, p, direction)
	return k.dual(i, to)
}

// locate returns the stretch in which a prediction lies, counting one that
// breaks a constraint as inside.
func (k *kinks[T]) locate(f arith.Field[T], i int, fitted *T) place {
	p := inside
	switch {
	case k.rising[i] != 0 && f.Cmp(fitted, &k.low[i]) < 0:
		p = below
	case k.single(i) || k.falling[i] != 0 && f.Cmp(fitted, &k.high[i]) > 0:
		p = above
	}
	if math.IsInf(k.dual(i, p), 0) {
		return inside
	}
	return p
}
