// Package loss holds the five losses ℓ(t, y) of a prediction t against a value
// y, with the duals that certify a fit, on any rung of the precision ladder.
//
// The dual variable of a term is c = -ℓ'(t), so that it has the sign of the
// residual y - t. Its dual value is D(c) = min over t of ℓ(t, y) + c·t, which is
// -ℓ*(-c) for the convex conjugate ℓ*, and is finite on the interval that Box gives.
package loss

import (
	"fmt"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Kind names a loss. The zero value is Square.
type Kind int

// The losses. Hinge and Logistic take labels y of -1 and 1.
const (
	Square   Kind = iota // (t - y)²/2
	Absolute             // |t - y|
	Epsilon              // max(0, |t - y| - ε)
	Hinge                // max(0, 1 - yt)
	Logistic             // log(1 + exp(-yt))
)

// Names returns the name of each Kind, in order.
func Names() []string { return []string{"square", "absolute", "epsilon", "hinge", "logistic"} }

// Parse returns the Kind with the given name.
func Parse(name string) (Kind, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return Kind(i), nil
	}
	return 0, fmt.Errorf("unknown loss %q", name)
}

func (k Kind) String() string { return Names()[k] }

// Classifies reports whether the loss takes labels instead of measurements.
func (k Kind) Classifies() bool { return k == Hinge || k == Logistic }

// Smooth reports whether the loss has two derivatives. The others are piecewise
// linear: their dual value is c·y - ε|c|, with ε the loss's Tube.
func (k Kind) Smooth() bool { return k == Square || k == Logistic }

// Loss is a loss with its parameter.
type Loss struct {
	Kind Kind
	// Epsilon is the half-width of the tube in which the Epsilon loss is zero.
	// The other kinds ignore it.
	Epsilon arith.Decimal
}

// Tube returns Epsilon for the Epsilon loss, and 0 for the others.
func (l Loss) Tube() arith.Decimal {
	if l.Kind != Epsilon {
		return arith.Decimal{}
	}
	return l.Epsilon
}

// Box returns the interval of dual variables for a value y of the given sign.
// Its ends are -1, 0, 1 or infinite, and so are exact on every rung.
func (l Loss) Box(sign int) (low, high float64) {
	switch {
	case l.Kind == Square:
		return math.Inf(-1), math.Inf(1)
	case !l.Kind.Classifies():
		return -1, 1
	case sign < 0:
		return -1, 0
	}
	return 0, 1
}
