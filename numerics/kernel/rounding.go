package kernel

import (
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Rounding estimates how a rung's arithmetic shows in the kernel's values at
// some points.
type Rounding struct {
	// Peak is the largest K(x,x).
	Peak arith.Magnitude
	// Relative is the error of any K(x,y), over the root of K(x,x)·K(y,y). It
	// covers the rounding of the coordinates themselves.
	Relative arith.Magnitude
}

// Join returns the Rounding at the points of both r and other.
func (r Rounding) Join(other Rounding) Rounding {
	return Rounding{max(r.Peak, other.Peak), max(r.Relative, other.Relative)}
}

// Rounding returns the kernel's Rounding at a list of points.
func (e *Evaluator[T]) Rounding(points []T) Rounding {
	f, dim := e.field, e.Kernel.Dim
	farthest, square := &e.single[0], e.difference
	f.SetInt(farthest, 0)
	for start := 0; start < len(points); start += dim {
		point := points[start : start+dim]
		if f.Dot(square, point, point); !f.Finite(square) || !f.Finite(e.scale) {
			return Rounding{arith.Unbounded, arith.Unbounded}
		} else if f.Cmp(square, farthest) > 0 {
			f.Set(farthest, square)
		}
	}
	operations := arith.Size(2 + math.Sqrt(float64(dim)))
	if e.Kernel.Form == Radial {
		// No profile is steeper than about 2, and a coordinate errs by half a unit.
		reach := arith.SizeOf(f, farthest).Times(arith.SizeOf(f, e.scale)).Sqrt()
		return Rounding{Relative: operations.Plus(reach).Times(arith.Roundoff(f))}
	}
	// A series with positive coefficients grows fastest at its largest argument.
	const step = 1.0 / (1 << 16)
	pair := f.Vector(2)
	f.Set(&pair[0], farthest)
	f.SetFloat64(&pair[1], 1-step)
	f.Mul(&pair[1], &pair[1], farthest)
	e.Each(pair, pair)
	peak, growth := arith.SizeOf(f, &pair[0]), 1.0
	if below := arith.SizeOf(f, &pair[1]); peak > below {
		growth += float64(peak-below) * math.Ln2 / step
	}
	return Rounding{peak, operations.Times(arith.Size(growth), arith.Roundoff(f))}
}
