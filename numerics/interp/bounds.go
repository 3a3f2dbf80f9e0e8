package interp

import (
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

// Bounds are the paper's bounds for a radial kernel on the grid in the unit cube.
type Bounds struct {
	// InverseNorm is (65), and Power the square root of (50).
	InverseNorm arith.Vast
	Power       arith.Estimate

	kernel *kernel.Kernel
	digits int
	// stability is Λₖ(N)² of (58).
	stability arith.Vast
}

// NewBounds returns the bounds, or nil where they do not apply: they need the
// grid on [0,1], and beyond dim 1 a kernel that is a product over the axes.
func NewBounds(k *kernel.Kernel, set *nodes.Set, digits int) *Bounds {
	if set.Kind != nodes.Grid || set.Domain != nodes.Unit || !k.HasTransform() || k.Dim > 1 && !k.Separable {
		return nil
	}
	b := &Bounds{kernel: k, digits: digits + int(math.Log10(float64(k.Dim)))}
	b.stability = b.stabilityAt(big.NewRat(int64(set.N), 1))
	b.InverseNorm = arith.Vast{Estimate: b.stability.Quo(arith.Exact(float64(set.Len()))), Tens: b.stability.Tens}
	b.Power = b.squaredPower(set).Sqrt()
	return b
}

func (b *Bounds) stabilityAt(band *big.Rat) arith.Vast {
	floor, tens := b.kernel.TransformFloor(band, b.digits)
	return arith.Vast{Estimate: arith.Exact(1).Quo(raise(floor, b.kernel.Dim)), Tens: tens.Mul(tens, big.NewInt(int64(b.kernel.Dim)))}
}

// timesRoot returns factor·√square, for an even power of ten.
func timesRoot(factor arith.Estimate, square arith.Vast) arith.Vast {
	return arith.Vast{Estimate: factor.Mul(square.Sqrt()), Tens: new(big.Int).Rsh(square.Tens, 1)}
}

// squaredPower returns λₖ(N) of (50).
func (b *Bounds) squaredPower(set *nodes.Set) arith.Estimate {
	n, dim, one := set.N, set.Dim, arith.Exact(1)
	if float64(n)*float64(dim) > math.MaxInt32/8 {
		return arith.Estimate{}
	}
	limit := big.NewRat(int64(n), 2)
	tail := b.kernel.TransformTail(limit, b.digits)
	outside := raise(one.Add(scaled(arith.Exact(float64(set.Len())), n*dim)), 2).Mul(atLeastOnce(tail, dim))
	weight := scaled(raise(one.Add(scaled(one, -n)).Mul(one.Sub(tail)), dim-1), -n).Mul(arith.Exact(float64(dim)))
	// The moment is below 1, so it often need not be computed.
	moment := arith.Absolute(0.5, 0.5)
	if !(size(weight) < size(outside)-float64(arith.DigitBits(b.digits)+4)) {
		moment = b.kernel.TransformMoment(limit, n, b.digits)
	}
	if sum := outside.Add(weight.Mul(moment)); !sum.IsExact() { // only an underflow is exact
		return sum
	}
	return arith.Estimate{}
}

// Norm returns (73), a bound on the norm of the interpolant of a band-limited f.
func (b *Bounds) Norm(split Split) arith.Vast { return timesRoot(split.Whole, b.stability) }

// Error returns (72), with the square root that the paper omits: a bound on the
// L2 distance between f and the interpolant of its band-limited part.
func (b *Bounds) Error(split Split) arith.Vast {
	bound := timesRoot(split.Whole.Mul(b.Power), b.stabilityAt(split.Cutoff.Rat()))
	// The first term is brought to the second's power of ten, or bounded if it is hopelessly small there.
	const mostTens = 1 << 27
	first := split.Beyond
	if bound.Tens.Cmp(big.NewInt(mostTens)) <= 0 {
		first = first.Quo(raise(arith.Exact(10), int(bound.Tens.Int64())))
	} else if first.Known() && size(first) > math.Inf(-1) {
		first = arith.NewEstimate(new(big.Float), scaled(first, -3*mostTens).Upper())
	}
	if first.Known() && size(first) < size(bound.Estimate)-200 { // adding would align every bit between them
		bound.Estimate = bound.Widen(first.Upper())
	} else {
		bound.Estimate = bound.Add(first)
	}
	return bound
}
