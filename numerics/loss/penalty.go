package loss

import "github.com/kernsweep/kernsweep/numerics/arith"

// Penalty says how the norm of a solution enters a problem. The zero value asks
// for the interpolant of least norm, whatever the loss.
type Penalty struct {
	// Lambda weighs the norm's term against the summed loss.
	Lambda arith.Decimal
	// Radius, if above 0, bounds the norm instead, and Lambda is ignored.
	Radius arith.Decimal
}

// Constrains reports whether the penalty is a bound on the norm.
func (p Penalty) Constrains() bool { return p.Radius.Sign() > 0 }

// Interpolates reports whether the penalty asks for the interpolant of least norm.
func (p Penalty) Interpolates() bool { return !p.Constrains() && p.Lambda.Sign() == 0 }
