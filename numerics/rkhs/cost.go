package rkhs

import (
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/loss"
)

// Workload is the size of a problem, known before its data is loaded.
type Workload struct {
	Kernel           *kernel.Kernel
	Loss             loss.Kind
	Penalties        []loss.Penalty
	Lines, TestLines float64
	// Extents are the lengths of the points' ranges, one for each axis.
	Extents     []float64
	LeaveOneOut bool
	Digits      int
}

// Cost estimates the time that Solve takes on one core, and its peak memory.
func Cost(w Workload) (seconds, bytes float64) {
	// rows counts the penalties that end on each rung, and least is their smallest λ, in bits.
	rows, least := map[int]float64{}, map[int]float64{}
	for _, penalty := range w.Penalties {
		depth := w.depth(penalty)
		for bits := arith.Float64Bits; ; bits = nextBits(bits) {
			rows[bits]++
			least[bits] = max(least[bits], min(depth, float64(bits)))
			if float64(bits) >= w.bitsFor(depth) || bits == arith.MaxBits || w.Lines*w.Lines*EntryBytes(nextBits(bits)) > MaxMatrixBytes {
				break
			}
		}
	}
	for bits := arith.Float64Bits; rows[bits] > 0; bits = nextBits(bits) {
		time, entries := w.rung(bits, rows[bits], least[bits])
		if seconds += time; w.Loss != loss.Square {
			bytes += entries * EntryBytes(bits)
		}
		if bytes = max(bytes, entries*EntryBytes(bits)); bits == arith.MaxBits {
			break
		}
	}
	return seconds, bytes
}

// depth guesses how many bits the least eigenvalue of K + λI lies below 1.
func (w Workload) depth(penalty loss.Penalty) float64 {
	perAxis := math.Pow(w.Lines, 1/float64(w.Kernel.Dim))
	density := math.Log2(1 + perAxis/w.widths())
	own := float64(2*min(w.Kernel.Smoothness, 8)+2) * density * 0.7
	if w.Kernel.Smoothness == kernel.Analytic {
		own = 2 * perAxis * density
	}
	switch {
	case penalty.Constrains():
		return min(own, max(0, 2*float64(decimalSize(penalty.Radius))))
	case penalty.Interpolates():
		return own
	}
	return min(own, max(0, -float64(decimalSize(penalty.Lambda))))
}

func (w Workload) bitsFor(depth float64) float64 {
	bits := depth + math.Log2(w.Lines) + float64(arith.DigitBits(w.Digits))
	if w.Loss != loss.Square && w.Loss != loss.Logistic {
		return 2 * bits
	}
	return bits
}

// widths returns how many times the kernel's width goes into a typical extent.
func (w Workload) widths() float64 {
	mean := 0.0
	for _, extent := range w.Extents {
		mean += extent / float64(len(w.Extents))
	}
	if widths := mean / w.Kernel.Width().Float64(); widths > 1e-6 {
		return min(widths, 1e6)
	}
	return 1e-6
}

// rank guesses the number of K's eigenvalues that are above 2^-depth.
func (w Workload) rank(depth float64) float64 {
	k, dim := w.Kernel, float64(w.Kernel.Dim)
	if k.Smoothness != kernel.Analytic {
		return w.Lines
	}
	// The polynomials up to the degree that resolves the kernel.
	degree := 0.6*w.widths()*math.Sqrt(depth) + depth/(3+2*math.Log2(2+4/w.widths()))
	if k.Form == kernel.Radial && !k.Gaussian() {
		degree = depth * (0.1 + 0.2*w.widths())
	}
	upper, _ := math.Lgamma(degree + dim + 1)
	left, _ := math.Lgamma(degree + 1)
	right, _ := math.Lgamma(dim + 1)
	rank := min(w.Lines, math.Exp(upper-left-right))
	if k.Rank > 0 {
		return min(rank, float64(k.Rank))
	}
	return rank
}

// rung returns the time for so many penalties on one rung, and the numbers that it stores.
func (w Workload) rung(bits int, rows, depth float64) (seconds, entries float64) {
	const floatProduct = 4.5e-11
	// The times of a multiply-add in a matrix product and in a vector operation, and of a kernel value.
	product, vector, value := floatProduct, 4e-10, 3e-9+5e-10*float64(w.Kernel.Dim)
	switch limbs := float64(bits) / 64; {
	case bits > arith.DoubleBits:
		product = 4e-9 + 6e-10*limbs*limbs
		vector, value = 2*product, 60*product
	case bits > arith.Float64Bits:
		product, vector, value = 5e-10, 1e-9, 2e-8+5e-9*float64(w.Kernel.Dim)
	}
	n, rank := w.Lines, w.rank(min(float64(bits), depth+25))
	seconds = 2e-4 + rows*(1e-4+500*n*vector) + n*w.TestLines*(value+6*rows*product)
	switch {
	case w.Loss == loss.Logistic:
		return seconds + n*n*value/2 + rows*(20*n*n*vector+n*n*n*floatProduct), 4 * n * n
	case w.Loss != loss.Square:
		free := min(n, w.rank(depth), 8*math.Sqrt(n)*math.Exp2(depth/8))
		if w.Kernel.Smoothness != kernel.Analytic && !w.Loss.Classifies() {
			free = max(free, 0.8*n) // a rough kernel meets most points
		}
		return seconds + n*n*value/2 + rows*((8*n*n+5000*n)*vector+4*free*free*free*floatProduct), n*n + 4*free*free
	case rank < rankShare*n && n >= leastCompressed:
		const refining = 2e-8 // small λ take a pass over the whole matrix
		return seconds + n*n*refining + n*rank*(value+(4*rank+60*rows)*product+40*vector), 2.5*n*rank + 30*n*min(rows, 64)
	}
	inverses := 1.0
	if w.LeaveOneOut {
		inverses = 2
	}
	if rows <= 4 && !w.Penalties[0].Constrains() {
		return seconds + rows*n*n*(value/2+inverses*n*product/5), 1.1 * n * n
	}
	return seconds + n*n*(value/2+(1.4*n+20*inverses*rows)*product), 1.6 * n * n
}
