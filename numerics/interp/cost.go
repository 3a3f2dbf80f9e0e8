package interp

import (
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

// Outline is what the cost of a problem depends on.
type Outline struct {
	Kernel *kernel.Kernel
	Kind   nodes.Kind
	// N is the number of points per axis, and Points that in all.
	N, Points int
	Domain    nodes.Domain
	Digits    int
	// Fits counts the targets, and BandLimited those of them with a cutoff.
	Fits, BandLimited int
}

// Cost estimates one core's seconds and the peak bytes.
func (o Outline) Cost() (seconds, bytes float64) {
	set, err := nodes.New(o.Kind, o.N, o.Kernel.Dim, o.Domain)
	if err != nil { // greedy or listed points
		set = nodes.HaltonPoints(o.Points, o.Kernel.Dim, o.Domain)
	}
	p := newProblem(o.Kernel, set, o.Digits)
	bits := p.predictBits()
	if o.Kernel.Rank > 0 && o.Points > o.Kernel.Rank {
		rank := float64(o.Kernel.Rank)
		return 1e-4 + 1e-8*rank*rank*rank, 16 * rank * rank
	}
	if bits > arith.MaxBits*5/4 {
		return 1e-3, 1 << 20
	}
	n, dim := float64(p.factorSet.Len()), float64(set.Dim)
	product, size := unitCost(bits)
	entry := 12 * product
	iterations := min(n, 6+2*n/(1+p.predictCond()))
	low, _ := unitCost(p.eigenBits())
	seconds, bytes = 3e-4+low*3*iterations*n*(n+iterations), 16*n*iterations
	samples := 2 * n
	switch {
	case p.route == gaussianRoute:
		seconds += 40 * n * n * product
		bytes += 64 * n * size
	case p.route == toeplitzRoute:
		seconds += 30 * n * n * product
		bytes += (n/2 + 64) * n * size
	case p.factor.Dim > 1:
		ticks, _ := gridTicks(&p)
		samples = math.Pow(float64(ticks), dim) + 3000*dim
		fallthrough
	default:
		seconds += (n/6+samples)*n*n*product + (n/2+samples)*n*entry
		bytes += n*n*(size+8) + 100*samples
	}
	if o.Kind == nodes.Greedy {
		held := float64(nodes.Candidates(o.Points, set.Dim)) * float64(o.Points)
		seconds, bytes = seconds+held*(float64(o.Points)*product/2+15*entry), bytes+held*size
	}
	if o.Fits == 0 {
		return seconds, bytes
	}
	product, size = unitCost(max(bits, arith.DoubleBits+int(min(arith.MaxBits, 3*p.perAxis()*(dim-1)))))
	samples = 16*n + 200
	each := n * product
	switch {
	case p.order > 1:
		samples, each = math.Pow(2*n+12, dim), (100+2*n)*product
	case set.Dim > 1:
		samples, each = math.Pow(4*p.perAxis()+24, dim), 12*n*product
	case p.route == denseRoute:
		samples, each = 6*n+200, 12*n*product
	}
	seconds += float64(o.Fits+2*o.BandLimited)*(3e-4+samples*(each+2e-7)) + 0.02*float64(o.BandLimited)
	return min(seconds, math.MaxFloat32), min(bytes+float64(o.Points)*(dim+6)*(size+64), math.MaxFloat32)
}

// unitCost returns the seconds of a multiply-add and the bytes of a number.
func unitCost(bits int) (seconds, bytes float64) {
	switch bits = arith.RungBits(min(bits, arith.MaxBits)); bits {
	case arith.Float64Bits:
		return 3e-10, 8
	case arith.DoubleBits:
		return 1.2e-9, 16
	}
	limbs := float64(bits) / 64
	return 1e-9 * (12 + 2*limbs + 0.25*limbs*limbs), 40 + 8*limbs
}
