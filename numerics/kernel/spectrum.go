package kernel

import (
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// spectrum is the Fourier transform of a radial kernel in dim 1 at σ = 1,
// divided by π so that it is a probability density on w > 0. It decreases.
type spectrum struct {
	// The density is exp(-decay)·density, since it may be far below the rung's range. A nil decay is 0.
	density, decay func(w number) number
	// tail is the density's integral from w on.
	tail func(w number) number
	// moment is the integral of density(v)·(v/w)^n up to w. If nil, as decay
	// must then be, it comes by quadrature.
	moment func(w number, n int) number
}

// HasTransform reports whether the three Transform methods apply. They describe
// the transform k^(ξ) = ∫ k(x) exp(-iξx) dx of the kernel in dim 1, and return
// an unknown Estimate where the result is out of the ladder's range.
func (t Traits) HasTransform() bool { return t.spectrum != nil }

// TransformFloor returns the least value of k^ on [-band·π, band·π], as
// floor·10^-tens. tens is even, and 0 unless the value is below 10^-400.
func (k *Kernel) TransformFloor(band *big.Rat, digits int) (floor arith.Estimate, tens *big.Int) {
	tens = new(big.Int)
	floor = k.transform(band, digits, func(w number) number {
		w = w.mul(w.pi())
		floor := k.spectrum.density(w).mul(w.pi()).mul(w.rat(k.Sigma.Rat()))
		if k.spectrum.decay == nil {
			return floor
		}
		decay := k.spectrum.decay(w)
		if decay.float() > 1000 {
			logTen := w.whole(10).apply(w.field.Log)
			whole := decay.quo(logTen).over(2).apply(w.field.Floor).times(2)
			w.field.Big(whole.value).Int(tens)
			decay = decay.sub(whole.mul(logTen))
		}
		return floor.mul(decay.neg().exp())
	})
	return floor, tens
}

// TransformTail returns the integral of k^/2π over |ξ| > limit.
func (k *Kernel) TransformTail(limit *big.Rat, digits int) arith.Estimate {
	return k.transform(limit, digits, k.spectrum.tail)
}

// TransformMoment returns the integral of (|ξ|/limit)^n k^/2π over |ξ| < limit.
func (k *Kernel) TransformMoment(limit *big.Rat, n, digits int) arith.Estimate {
	return k.transform(limit, digits, func(w number) number {
		if k.spectrum.moment != nil {
			return k.spectrum.moment(w, n)
		}
		// Substituting v = w/(1 + exp t) serves every scale of w alike.
		return w.integral(1, false, func(t number) number {
			odds := t.exp()
			share := odds.plus(1).reciprocal()
			return k.spectrum.density(w.mul(share)).mul(share.pow(n + 2)).mul(odds)
		}).mul(w)
	})
}

// transform evaluates a function of w = σ·ξ with enough guard bits for the
// cancellation in the closed forms, which grows as a power of w.
func (k *Kernel) transform(xi *big.Rat, digits int, function func(w number) number) arith.Estimate {
	w := new(big.Rat).Mul(k.Sigma.Rat(), xi)
	accuracy := arith.DigitBits(digits) + 8
	bits := accuracy + 40 + 5*max(0, w.Num().BitLen()-w.Denom().BitLen())
	if bits > arith.MaxBits {
		return arith.Estimate{}
	}
	c := &calculator{arith.Multiprecision(bits), accuracy}
	return arith.Within(c.field, function(c.rat(w)).value, float64(accuracy-2))
}

// maternSpectrum is proportional to (1 + y²)^-order, where y = w/√(2·order - 1).
func maternSpectrum(order int) *spectrum {
	unit := func(w number) number { return w.whole(2*order - 1).sqrt() }
	scale := func(w number) number {
		scale := w.pi().reciprocal().times(2)
		for m := 1; m < order; m++ {
			scale = scale.times(2 * m).over(2*m - 1)
		}
		return scale
	}
	return &spectrum{
		density: func(w number) number {
			return w.mul(w).over(2*order - 1).plus(1).pow(-order).mul(scale(w)).quo(unit(w))
		},
		// With cot θ = y this is the integral of sin^(2·order-2) from 0 to θ.
		tail: func(w number) number {
			cot := w.quo(unit(w))
			sinSquared, integral := cot.mul(cot).plus(1).reciprocal(), cot.reciprocal().apply(w.field.Atan)
			for m := 1; m < order; m++ {
				integral = integral.times(2*m - 1).sub(sinSquared.pow(m).mul(cot)).over(2 * m)
			}
			return integral.mul(scale(w))
		},
	}
}

// gammaSwitch is the least x at which the continued fraction beats the series.
const gammaSwitch = 16

// incompleteGamma returns γ(a,x)/x^a and Γ(a,x)/x^a for a = halves/2. The second
// loses up to 25 bits, and more where x < a.
func incompleteGamma(halves int, x number) (lower, upper number) {
	whole := x.whole(1)
	if halves%2 == 1 {
		whole = x.pi().mul(x).sqrt()
	}
	for h := halves - 2; h > 0; h -= 2 {
		x.field.MulInt(whole.value, whole.value, h)
	}
	whole = whole.quo(x.times(2).pow((halves - 1) / 2)).quo(x)
	if x.float() < max(float64(halves)/2, gammaSwitch)+1 {
		lower = gammaSeries(halves, x).mul(x.neg().exp())
		return lower, whole.sub(lower)
	}
	upper = gammaFraction(halves, x).mul(x.neg().exp())
	return whole.sub(upper), upper
}

// gammaSeries returns the sum of x^k/(a(a+1)…(a+k)), DLMF 8.7.1.
func gammaSeries(halves int, x number) number {
	f, twice, term := x.field, x.times(2), x.whole(2).over(halves)
	sum := term.plus(0)
	for h := halves + 2; !term.lostIn(sum); h += 2 {
		f.Mul(term.value, term.value, twice.value)
		f.QuoInt(term.value, term.value, h)
		f.Add(sum.value, sum.value, term.value)
	}
	return sum
}

// gammaFraction returns Legendre's continued fraction for exp(x) Γ(a,x)/x^a, as the sum of its steps.
func gammaFraction(halves int, x number) number {
	diagonal := x.plus(1).sub(x.whole(halves).over(2))
	ratio := diagonal.reciprocal()
	step, sum := ratio, ratio
	for k := 1; !step.lostIn(sum); k++ {
		diagonal = diagonal.plus(2)
		carried := ratio.times(k * (2*k - halves)).over(2)
		ratio = diagonal.sub(carried).reciprocal()
		step = step.mul(carried).mul(ratio)
		sum = sum.add(step)
	}
	return sum
}

// maxTrapezoidPoints ends the refinement of an integrand that oscillates too fast.
const maxTrapezoidPoints = 1 << 18

// integral integrates over the real line a positive, analytic function with
// one hump, by the trapezoid rule, halving step until two sums agree.
func (c *calculator) integral(step float64, even bool, integrand func(t number) number) number {
	points := 0
	// walk adds the values at start, start+stride, ... to sum until they have died away.
	walk := func(sum number, start, stride float64) number {
		for t, last := start, c.whole(0); points < maxTrapezoidPoints; t += stride {
			term := integrand(c.real(t))
			if points++; even {
				term = term.times(2)
			}
			if sum = sum.add(term); term.below(sum, c.accuracy+10) && c.field.Cmp(term.value, last.value) <= 0 {
				break
			}
			last = term
		}
		return sum
	}
	both := func(sum number, start, stride float64) number {
		if sum = walk(sum, start, stride); even {
			return sum
		}
		return walk(sum, -start, -stride)
	}
	step = math.Exp2(math.Floor(math.Log2(step))) // keeps the points exact
	for sum := both(integrand(c.whole(0)), step, step); points < maxTrapezoidPoints; step /= 2 {
		finer := both(sum, step/2, step)
		if finer.sub(sum.times(2)).below(finer, c.accuracy) && points < maxTrapezoidPoints {
			return finer.mul(c.real(step / 2))
		}
		sum = finer
	}
	return c.real(math.NaN())
}
