package approx

import (
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

// Space is where approximants come from, and Domain where they are compared with the target.
type Space struct {
	Kernel *kernel.Kernel
	// Nodes are the centres of the sections that span the space. Nil means the kernel's whole space.
	Nodes  *nodes.Set
	Domain nodes.Domain
}

// effort is how hard one computation tries.
type effort struct {
	// depth is how many bits below the scale singular values are resolved.
	depth int
	// precision is how many bits of the target, against its norm, count.
	precision int
	// level refines every discretisation, so that two computations check each other.
	level int
	// accuracy is how many bits of an integral count.
	accuracy int
}

const (
	// usualPrecision and usualAccuracy are what float64 can give.
	usualPrecision = 50
	usualAccuracy  = 46
)

// refined returns a size grown for the effort's level.
func (e effort) refined(size float64) int {
	return int(size*math.Pow(1.2, float64(e.level))) + 2*e.level
}

// axis returns the space of which s is a tensor power, if there is one.
func (s Space) axis() (Space, bool) {
	switch {
	case s.Kernel.Dim == 1:
		return s, true
	case !s.Kernel.Separable:
		return s, false
	case s.Nodes == nil:
		return Space{s.Kernel.Axis(), nil, s.Domain}, true
	}
	line, ok := s.Nodes.Axis()
	return Space{s.Kernel.Axis(), line, s.Domain}, ok
}

func (s Space) analytic() bool { return s.Kernel.Smoothness == kernel.Analytic }

func ratLog2(x *big.Rat) float64 { return arith.BigLog2(new(big.Float).SetPrec(64).SetRat(x)) }

// lengthBits is the binary logarithm of the domain's side, and widthBits that of σ over it.
func (s Space) lengthBits() float64 { return ratLog2(s.Domain.Length()) }
func (s Space) widthBits() float64  { return ratLog2(s.Kernel.Width().Rat()) - s.lengthBits() }

// offsetBits is how many bits of a coordinate go into the domain's distance from 0.
func (s Space) offsetBits() int { return int(max(0, s.Domain.Reach()-s.lengthBits())) }

// lostBits is how many bits of the kernel's values rounding costs.
func (s Space) lostBits() int { return int(s.Kernel.Sensitivity(s.Domain.Reach())) + 1 }

// peakBits is the binary logarithm of the kernel's largest value on the domain.
func (s Space) peakBits() float64 {
	if s.Kernel.Form != kernel.DotProduct {
		return 0
	}
	f := arith.Multiprecision(arith.WideBits)
	evaluator, corner, value := kernel.On(f, s.Kernel), f.Vector(s.Kernel.Dim), f.New()
	peak := math.Inf(-1)
	for _, end := range []arith.Decimal{s.Domain.Lo, s.Domain.Hi} {
		for axis := range corner {
			f.SetDecimal(&corner[axis], end)
		}
		if evaluator.At(value, corner, corner); !f.Finite(value) {
			return math.Inf(1)
		}
		peak = max(peak, arith.Log2(f, value))
	}
	return peak
}

// scaleBits is the binary logarithm of a bound on the L2 norm of the unit ball.
func (s Space) scaleBits() float64 {
	return (s.peakBits() + float64(s.Kernel.Dim)*s.lengthBits()) / 2
}

// rangeBits is the largest binary exponent that the fixed rungs are trusted with.
const rangeBits = 200

// rung returns bits, raised to the multiprecision rung if any of the binary exponents is out of range.
func rung(bits int, exponents ...float64) int {
	for _, exponent := range exponents {
		if !(math.Abs(exponent) < rangeBits) {
			return max(bits, arith.WideBits)
		}
	}
	return bits
}

// rung is the function rung with the space's own magnitudes.
func (s Space) rung(bits int, exponents ...float64) int {
	return rung(bits, append(exponents, s.peakBits()/2, float64(s.Kernel.Dim)*s.lengthBits(), s.widthBits())...)
}

// fractions returns how far along the domain each node of a space in dim 1 lies.
func (s Space) fractions() []float64 {
	f := arith.Multiprecision(arith.WideBits + s.offsetBits())
	points, lo, length := nodes.Points(f, s.Nodes), f.New(), f.New()
	f.SetDecimal(lo, s.Domain.Lo)
	f.SetRat(length, s.Domain.Length())
	fractions := make([]float64, len(points))
	for i := range points {
		f.Sub(&points[i], &points[i], lo)
		f.Quo(&points[i], &points[i], length)
		fractions[i] = f.Float64(&points[i])
	}
	return fractions
}

func exact[T any](f arith.Field[T], x *T) *big.Rat {
	rat, _ := f.Big(x).Rat(nil)
	return rat
}

func ratOf(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
