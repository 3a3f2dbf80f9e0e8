package lp

import (
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/linalg"
)

// minimum is a solution of a finite problem, with its dual.
type minimum struct {
	Solution
	// weights combine the rows of V into dual, whose q-norm is 1.
	weights []*big.Float
	dual    []float64
}

// certify widens the two bounds by all that rounding may have done to them.
func (n *newton[T]) certify() minimum {
	f, columns := n.f, float64(len(n.x))
	summation := arith.Roundoff(f).Times(arith.Size(8 + math.Sqrt(columns)))
	sizes, moved := f.Vector(len(n.x)), f.New()
	for j := range sizes {
		f.Abs(&sizes[j], &n.x[j])
	}
	f.Dot(moved, sizes, n.columnErrors)
	// Qᵀ takes what x misses of the true constraints to a correction of the same length.
	missed := length(f, n.defect(n.x)).Plus(n.valueError).Plus(arith.SizeOf(f, moved)).Plus(summation.Times(length(f, n.x)))
	correction := missed.Times(arith.Size(1.1 * math.Pow(columns, max(0, 1/f.Float64(n.p)-0.5))))
	upper := arith.Bounded(f, n.upper, f.New()).Widen(correction.Plus(summation.Times(arith.SizeOf(f, n.upper))).Big())

	g := n.spread(n.c)
	scale := n.norm(g, n.conjugate)
	relative := length(f, n.c).Over(arith.SizeOf(f, scale))
	lower := arith.Bounded(f, n.lower, f.New())
	lower = lower.WidenRelative(relative.Times(arith.SizeOf(f, n.norm(n.columnErrors, n.conjugate))).Plus(summation).Float64())
	lower = lower.Widen(relative.Times(n.valueError).Big())

	var found minimum
	unit := arith.Magnitude(n.valueShift).Big()
	if upper.Known() && lower.Known() {
		found.Norm = arith.Between(lower.Lower(), upper.Upper()).Mul(arith.Estimate{Value: unit})
	}
	for j := range n.x {
		term := f.Big(&n.x[j])
		found.Terms = append(found.Terms, term.Mul(term, unit))
	}
	f.Quo(scale, n.one, scale)
	f.Scale(g, scale, g)
	weights := f.Vector(len(n.c))
	linalg.MulTransposeVector(f, weights, n.m, n.c)
	f.Scale(weights, scale, weights)
	for i := range weights {
		weight := f.Big(&weights[i])
		found.weights = append(found.weights, weight.SetMantExp(weight, -n.rowShifts[i]))
	}
	found.dual = arith.Convert(arith.Float64, f, g)
	return found
}
