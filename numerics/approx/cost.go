package approx

import (
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Cost is an estimate of one core's time and of peak memory.
type Cost struct{ Seconds, Bytes float64 }

// The limits on work are in estimated seconds, never measured ones, so that results do not depend on the machine.
var (
	// firstBudget is for the computation that a radius needs in the whole space.
	firstBudget = Cost{Seconds: 90, Bytes: 3e9}
	// searchBudget is for each further one that a very small error needs.
	searchBudget = Cost{Seconds: 8, Bytes: 1e9}
	// markovBudget is for one solve on a layered mesh.
	markovBudget = Cost{Seconds: 20, Bytes: 2e9}
)

// wholeScatteredSeconds bounds the factorisation of a whole space that has no tensor structure.
const wholeScatteredSeconds = 6

// largestFrame bounds the memory of a frame on a rule that a target has made larger than foreseen.
func largestFrame(s Space, e effort) Cost {
	return Cost{Seconds: math.Inf(1), Bytes: max(firstBudget.Bytes, 2*spectralCost(s, e).Bytes)}
}

func (c Cost) within(budget Cost) bool { return c.Seconds <= budget.Seconds && c.Bytes <= budget.Bytes }
func (c Cost) plus(other Cost) Cost    { return Cost{c.Seconds + other.Seconds, c.Bytes + other.Bytes} }

// times repeats the work, in the same memory.
func (c Cost) times(count float64) Cost { return Cost{c.Seconds * count, c.Bytes} }

// work is the cost of so many multiply-adds on so many stored numbers.
func work(operations, numbers float64, bits int) Cost {
	nanoseconds, bytes := 0.25, 8.0
	if limbs := float64(arith.RungBits(bits)) / 64; bits > arith.DoubleBits {
		nanoseconds, bytes = 14+2*limbs+0.45*limbs*limbs, 40+8*limbs
	} else if bits > arith.Float64Bits {
		nanoseconds, bytes = 1, 16
	}
	return Cost{operations * nanoseconds * 1e-9, numbers * bytes}
}

func jacobiCost(rank float64) Cost {
	return work(rank*rank*(12*rank+1500), 5*rank*rank, arith.Float64Bits)
}

// kernelOperations is one value of a kernel, in multiply-adds.
const kernelOperations = 60

// spectralCost estimates one computation of a spectrum, for one target.
func spectralCost(s Space, e effort) Cost {
	dim := float64(s.Kernel.Dim)
	framed, tensor := job{space: s}.framed()
	if tensor && suitsTaylor(framed) {
		t := newTaylor(framed, e)
		return t.cost(e).plus(projectionCost(float64(t.rows), float64(t.rows), dim, e, t.bits(e)))
	}
	rank, bits, resolution := foresee(framed, e)
	if bits > arith.MaxBits {
		return Cost{} // it ends at once
	}
	if !tensor {
		side, _ := sidePoints(s, e, resolution)
		points := math.Pow(side, dim)
		if s.Nodes == nil {
			rank = min(rank, float64(rankLimit(s, points, bits)))
		}
		return frameCost(s, points, rank, bits)
	}
	size, panel := float64(maxBasis), 10.0
	if framed.analytic() {
		size = min(size, polynomials(framed, resolution))
		if panel = size; framed.Nodes != nil && size > 100*rank {
			size, panel = 100*rank, 40
		}
	} else {
		size = panel * (rank + 1 + min(10*rank, math.Exp2(-framed.widthBits())/4))
	}
	return frameCost(framed, size, rank, bits).plus(projectionCost(size, panel, dim, e, bits))
}

// polynomials returns how many match the unit ball of an analytic kernel along one axis, to so many bits.
func polynomials(s Space, bits float64) float64 {
	return 1 + newMesher(Space{s.Kernel, nil, s.Domain}, bits, 0).size(panel{lo: s.Domain.Lo.Rat(), hi: s.Domain.Hi.Rat()})
}

// foresee guesses the rank of a frame, its precision, and the bits to which its functions are resolved.
func foresee(s Space, e effort) (rank float64, bits int, resolution float64) {
	dim := float64(s.Kernel.Dim)
	simplex := math.Pow(math.Gamma(min(dim, 100)+1), 1/min(dim, 100)) // degrees add up over the axes
	rankAt := func(depth float64) float64 {
		if !s.analytic() {
			return math.Pow(math.Exp2(depth/(float64(s.Kernel.Smoothness+1)/2+dim/2)-s.widthBits()), dim)
		}
		return math.Pow(max(1, min(polynomials(s, depth), 20*depth+math.Exp2(4-s.widthBits())*depth)/simplex), dim)
	}
	depth := float64(e.depth)
	if s.Nodes == nil {
		return min(rankAt(depth), maxBasis), wholeBits(s, e), wholeResolution(s, e)
	}
	count, reached := float64(s.Nodes.Len()), depth
	for reached > 4 && rankAt(reached*0.8) > count {
		reached *= 0.8
	}
	bits = s.rung(max(arith.DoubleBits, int(2*reached)+gramMargin(s, e)))
	return min(count, max(1, rankAt(reached))), bits, reached + float64(e.precision)/2
}

func frameCost(s Space, points, rank float64, bits int) Cost {
	if s.Nodes == nil && s.Kernel.Dim == 1 && s.Kernel.Strip > 0 {
		return work(points*rank*(rank/8+kernelOperations), 2*points*rank, bits).plus(jacobiCost(rank / 2).times(2))
	}
	operations := points * rank * (rank/2 + kernelOperations)
	if s.Nodes != nil {
		operations += rank * rank * (points + 1.5*float64(s.Nodes.Len()))
	}
	rounded := work(2*points*rank*rank, points*rank, arith.Float64Bits)
	return work(operations, 1.5*points*rank, bits).plus(rounded).plus(jacobiCost(rank))
}

func projectionCost(size, panel, dim float64, e effort, frameBits int) Cost {
	side, passes := 1.3*size+16, 1+float64(e.precision)/float64(e.accuracy)
	if panel > 100 {
		side = 2.5 * size
	}
	points, loads := math.Pow(side, dim), math.Pow(size, dim)
	sampling := work(points*(600+2*passes*dim*panel)+side*panel*8, 2*points+min(side*panel, 1<<22), e.precision+3)
	return sampling.plus(work(loads*dim*(size/2+100), 6*loads, frameBits)).plus(Cost{loads * 4e-7, loads * 100})
}

// Estimate returns what Solve needs for so many targets, each with these radii.
// It takes the targets to be of size 1, with errors that are not tiny.
func Estimate(p Problem, targets int, radii []arith.Decimal) Cost {
	logLargest, count := logZero, float64(targets)
	for _, radius := range radii {
		logLargest = max(logLargest, radius.Log10()*math.Ln10)
	}
	e := affordable(p.Space, firstEffort(p, logLargest))
	var total Cost
	switch _, tensor := p.axis(); {
	case p.markovian():
		for _, radius := range radii {
			one := markovCost(p.Space, p.Digits+3, 1, 4, -2*max(1, radius.Log10()*math.Ln10))
			if one.within(markovBudget) {
				total = Cost{total.Seconds + 7*count*one.Seconds, max(total.Bytes, one.Bytes)}
			}
		}
	case tensor && p.Kernel.Dim == 1:
		total = spectralCost(p.Space, e).plus(Cost{Seconds: 1e-3 * count}).times(2.3)
	default:
		total = spectralCost(p.Space, e).times(2.5 * count)
	}
	if p.Metric == Sup {
		rank, bits, _ := foresee(p.Space, e)
		one := supCost(min(rank, mostContacts), p.Kernel.Dim, max(bits, 3*arith.Float64Bits)+100)
		total = total.plus(one.times(0.4 * count * float64(len(radii)))) // supCost is for a hard row
	}
	return total
}
