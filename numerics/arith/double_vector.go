package arith

import "github.com/kernsweep/kernsweep/numerics/cpu"

// doubleKernels are the vector kernels of one instruction set. They check no
// lengths, and take or return a Double as its two parts.
type doubleKernels struct {
	dot            func(x, y []Double) (hi, lo float64)
	compensatedDot func(x, y []float64) (hi, lo float64)
	sumAbs         func(x []Double) (hi, lo float64)
	addScaled      func(z []Double, hi, lo float64, x []Double)
	scale          func(z []Double, hi, lo float64, x []Double)
	mul            func(z, x, y []Double)
	rotate         func(x, y []Double, cosHi, cosLo, sinHi, sinLo float64)
	exp            func(z, x, powers []Double)
}

var doubleKernelSets = [cpu.Sets]doubleKernels{cpu.Portable: {
	dot: func(x, y []Double) (hi, lo float64) {
		var sum Double
		for i := range x {
			sum = sum.looseAdd(x[i].Mul(y[i]))
		}
		return sum.parts()
	},
	compensatedDot: func(x, y []float64) (hi, lo float64) {
		var sum Double
		for i := range x {
			sum = sum.looseAdd(twoProduct(x[i], y[i]))
		}
		return sum.parts()
	},
	sumAbs: func(x []Double) (hi, lo float64) {
		var sum Double
		for _, term := range x {
			sum = sum.looseAdd(term.Abs())
		}
		return sum.parts()
	},
	addScaled: func(z []Double, hi, lo float64, x []Double) {
		for i := range z {
			z[i] = z[i].Add(x[i].Mul(Double{hi, lo}))
		}
	},
	scale: func(z []Double, hi, lo float64, x []Double) {
		for i := range z {
			z[i] = x[i].Mul(Double{hi, lo})
		}
	},
	mul: func(z, x, y []Double) {
		for i := range z {
			z[i] = x[i].Mul(y[i])
		}
	},
	rotate: func(x, y []Double, cosHi, cosLo, sinHi, sinLo float64) {
		cos, sin := Double{cosHi, cosLo}, Double{sinHi, sinLo}
		for i, a := range x {
			x[i], y[i] = cos.Mul(a).Add(sin.Mul(y[i])), cos.Mul(y[i]).Sub(sin.Mul(a))
		}
	},
	exp: func(z, x, _ []Double) {
		for i := range z {
			z[i] = x[i].exp()
		}
	},
}}

func doubles() *doubleKernels { return &doubleKernelSets[cpu.Active()] }

// looseAdd returns x + y without normalising it, so the error of a long sum
// grows with the square of its length. Sums are therefore taken in runs.
func (x Double) looseAdd(y Double) Double {
	sum := twoSum(x.Hi, y.Hi)
	return Double{sum.Hi, x.Lo + (sum.Lo + y.Lo)}
}

func (x Double) parts() (hi, lo float64) {
	x = twoSum(x.Hi, x.Lo)
	return x.Hi, x.Lo
}

// sumInRuns adds up the partial sums that kernel gives for runs of the terms.
func sumInRuns[E any](x, y []E, kernel func(x, y []E) (hi, lo float64)) (sum Double) {
	run := [cpu.Sets]int{24, 256, 1024}[cpu.Active()]
	n := min(run, len(x))
	sum.Hi, sum.Lo = kernel(x[:n], y[:n])
	for start := n; start < len(x); start += run {
		end := min(start+run, len(x))
		hi, lo := kernel(x[start:end], y[start:end])
		sum = sum.Add(Double{hi, lo})
	}
	return sum
}

// CompensatedDot returns x·y, summed in double-double: the residual that
// iterative refinement needs of float64 data.
func CompensatedDot(x, y []float64) Double { return sumInRuns(x, y, doubles().compensatedDot) }

func (doubleField) Copy(z, x []Double) { copy(z, x) }
func (doubleField) Zero(z []Double)    { clear(z) }

func (doubleField) Dot(z *Double, x, y []Double)       { *z = sumInRuns(x, y, doubles().dot) }
func (doubleField) SubDot(z, c *Double, x, y []Double) { *z = c.Sub(sumInRuns(x, y, doubles().dot)) }

func (doubleField) SumAbs(z *Double, x []Double) {
	*z = sumInRuns(x, x, func(x, _ []Double) (hi, lo float64) { return doubles().sumAbs(x) })
}

func (doubleField) AddScaled(z []Double, a *Double, x []Double) {
	doubles().addScaled(z, a.Hi, a.Lo, x[:len(z)])
}

func (doubleField) Scale(z []Double, a *Double, x []Double) {
	doubles().scale(z, a.Hi, a.Lo, x[:len(z)])
}
func (doubleField) MulEach(z, x, y []Double) { doubles().mul(z, x[:len(z)], y[:len(z)]) }
func (doubleField) ExpEach(z, x []Double)    { doubles().exp(z, x[:len(z)], powersOfTwo()) }

func (doubleField) Rotate(x, y []Double, c, s *Double) {
	doubles().rotate(x, y[:len(x)], c.Hi, c.Lo, s.Hi, s.Lo)
}
