package interp

import (
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

type route int

const (
	denseRoute route = iota
	toeplitzRoute
	gaussianRoute
)

// problem is what all rungs share. Sizes and errors are binary logarithms
// throughout the package, because they leave float64's range.
type problem struct {
	kernel *kernel.Kernel
	set    *nodes.Set
	digits int

	// The Gram matrix is the Kronecker power, of this order, of that of factor on factorSet.
	order     int
	factor    *kernel.Kernel
	factorSet *nodes.Set
	route     route
}

func newProblem(k *kernel.Kernel, set *nodes.Set, digits int) problem {
	p := plainProblem(k, set, digits)
	if axis, ok := set.Axis(); ok && k.Separable {
		p.order, p.factor, p.factorSet = k.Dim, k.Axis(), axis
	}
	if _, ok := p.factorSet.Spacing(); ok && p.factor.Dim == 1 && k.Form == kernel.Radial {
		p.route = toeplitzRoute
		if k.Gaussian() {
			p.route = gaussianRoute
		}
	}
	return p
}

// plainProblem takes no shortcut.
func plainProblem(k *kernel.Kernel, set *nodes.Set, digits int) problem {
	return problem{kernel: k, set: set, digits: digits, order: 1, factor: k, factorSet: set}
}

// accuracy is the number of bits to which each source of error is held.
func (p *problem) accuracy() float64 {
	return float64(arith.DigitBits(p.digits)) + 2 + math.Log2(float64(p.order))
}

// slack is the number of bits by which the backward error of a factorisation
// and its solves, entry by entry, may exceed the rung's rounding.
func (p *problem) slack() float64 {
	n, domain := math.Log2(float64(p.factorSet.Len()+1)), p.set.Domain
	sensitivity := p.factor.Sensitivity(p.reach())
	switch p.route {
	case gaussianRoute:
		return n + 3 + max(sensitivity, 3+domain.Reach()-log2Rat(domain.Length()))
	case toeplitzRoute:
		return 2*n + sensitivity
	}
	return n + 1 + sensitivity
}

// reach is the size of the largest coordinate of the domain or a node.
func (p *problem) reach() float64 {
	reach := p.set.Domain.Reach()
	if p.set.Kind == nodes.Listed {
		for i := range p.set.Len() * p.set.Dim {
			x, _ := p.set.Exact(i/p.set.Dim, i%p.set.Dim)
			reach = max(reach, log2Rat(x))
		}
	}
	return reach
}

// relativeWidth is σ over the domain's length.
func (p *problem) relativeWidth() float64 {
	return p.kernel.Width().Log10()*math.Log2(10) - log2Rat(p.set.Domain.Length())
}

// complete reports whether regular nodes span the kernel's whole space.
func (p *problem) complete() bool { return p.kernel.Rank == p.set.Len() }

func log2Rat(x *big.Rat) float64 { return arith.BigLog2(new(big.Float).SetPrec(53).SetRat(x)) }

// exp2 returns 2^x at any magnitude, or nil if x is too large or undefined.
func exp2(x float64) *big.Float {
	if !(x < math.MaxInt32/2) {
		return nil
	}
	x = max(x, math.MinInt32/2)
	whole := math.Floor(x)
	z := big.NewFloat(math.Exp2(x - whole))
	return z.SetMantExp(z, int(whole))
}

// size returns the binary logarithm of an estimate, or NaN if it is unknown.
func size(e arith.Estimate) float64 {
	if !e.Known() {
		return math.NaN()
	}
	return arith.BigLog2(e.Value)
}

// scaled returns e·2^exp.
func scaled(e arith.Estimate, exp int) arith.Estimate {
	return e.Mul(arith.Estimate{Value: exp2(float64(exp))})
}

// raise returns e^n for n >= 0.
func raise(e arith.Estimate, n int) arith.Estimate {
	power := arith.Exact(1)
	for ; n > 0; n /= 2 {
		if n%2 == 1 {
			power = power.Mul(e)
		}
		e = e.Mul(e)
	}
	return power
}

// atLeastOnce returns 1 - (1-p)^n without cancelling for a small p.
func atLeastOnce(p arith.Estimate, n int) arith.Estimate {
	miss, sum := arith.Exact(1).Sub(p), p
	for range n - 1 {
		sum = sum.Mul(miss).Add(p)
	}
	return sum
}

// largest returns the size of the largest entry.
func largest[T any](f arith.Field[T], x []T) float64 {
	top := &x[0]
	for i := range x {
		if !f.Finite(&x[i]) {
			return math.NaN()
		}
		if f.CmpAbs(&x[i], top) > 0 {
			top = &x[i]
		}
	}
	return arith.Log2(f, top)
}

// mass returns the size of the 1-norm.
func mass[T any](f arith.Field[T], x []T) float64 {
	sum := f.New()
	if f.SumAbs(sum, x); !f.Finite(sum) {
		return math.NaN()
	}
	return arith.Log2(f, sum)
}

// narrowRange is the size beyond which squares and products need the
// multiprecision rung's exponents.
const narrowRange = 200

// inRange asks for the multiprecision rung if any size is beyond a narrower one.
func inRange[T any](f arith.Field[T], sizes ...float64) error {
	for _, size := range sizes {
		if f.Bits() < arith.WideBits && !(math.Abs(size) < narrowRange) {
			return shortfall{arith.WideBits}
		}
	}
	return nil
}

// searchDigits is what a search for a supremum is asked for, leaving room for the other errors.
func (p *problem) searchDigits() int { return p.digits + 1 + int(math.Log10(float64(2*p.order))) }

// placer maps between the domain and the unit cube.
type placer[T any] struct {
	field      arith.Field[T]
	lo, length *T
}

func newPlacer[T any](f arith.Field[T], domain nodes.Domain) placer[T] {
	p := placer[T]{f, f.New(), f.New()}
	f.SetDecimal(p.lo, domain.Lo)
	f.SetRat(p.length, domain.Length())
	return p
}

func (p placer[T]) fromUnit(x, unit []T) {
	p.field.Scale(x, p.length, unit)
	for a := range x {
		p.field.Add(&x[a], &x[a], p.lo)
	}
}

func (p placer[T]) toUnit(x []T) []float64 {
	unit, offset := make([]float64, len(x)), p.field.New()
	for a := range x {
		p.field.Sub(offset, &x[a], p.lo)
		p.field.Quo(offset, offset, p.length)
		unit[a] = p.field.Float64(offset)
	}
	return unit
}
