package sample

import (
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Settled reports whether a fit has all that the problem asks for, so that its
// solver can stop. size is the Norm of the training values.
func (p Problem) Settled(fit Fit, size *big.Float) bool {
	holds := func(e arith.Estimate) bool { return e.Digits() >= p.Digits || Vanishes(e, size) }
	// A score is yet to be pooled, divided and scaled, which may raise its
	// leading digit; its relative error must serve whatever that becomes.
	scored := func(s Score) bool {
		if p.Loss.Kind.Classifies() {
			return s.Lines > 0 && s.Doubts == 0
		}
		root := new(big.Float).Sqrt(big.NewFloat(float64(s.Lines) / float64(p.Train.Len())))
		return Within(s.Distance, p.Digits) || Vanishes(s.Distance, root.Mul(root, size))
	}
	switch {
	case fit.Infeasible != nil:
		return true
	case p.Test != nil && !scored(fit.Test):
		return false
	case p.TestOnly:
		return true
	case p.Within != nil && (fit.Drift == nil || fit.Drift.Cmp(p.Within) > 0):
		return false
	}
	return holds(fit.Objective) && (fit.Norm.Digits() >= p.Digits || NormVanishes(fit.Norm, size)) &&
		scored(fit.Train) && (fit.LeftOut == nil || scored(*fit.LeftOut))
}

// Within reports whether every multiple of an estimate has the given digits.
func Within(e arith.Estimate, digits int) bool {
	if e.Value == nil || e.Err == nil {
		return e.Value != nil
	}
	allowed := new(big.Float).Abs(e.Value)
	return e.Err.Cmp(allowed.Mul(allowed, big.NewFloat(0.49*math.Pow10(-digits)))) <= 0
}

// NormVanishes reports whether a solution is zero, or under 1e-300 of size. A
// heavy penalty makes a norm that is merely Negligible.
func NormVanishes(norm arith.Estimate, size *big.Float) bool {
	return Vanishes(norm, new(big.Float).Mul(size, big.NewFloat(1e-300/Negligible)))
}
