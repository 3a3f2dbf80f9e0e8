package kernel

import "github.com/kernsweep/kernsweep/numerics/arith"

func init() {
	registerRadial(Definition{Name: "wendland", Summary: "max(0, 1 - r)^4 (4r + 1)", MaxDim: 3}, Traits{
		Smoothness: 2,
		Compact:    true,
		Polynomial: []int{1, 0, -10, 20, -15, 4},
		spectrum:   &wendlandSpectrum,
		Shape:      &Shape{Polynomial: []int64{1, 0, -10, 20, -15, 4}, Rate: 1, Roughness: 120},
		Profile: func(square *Formula) *Formula {
			r := square.Sqrt()
			return r.Neg().Plus(1).PositivePart().Pow(4).Mul(r.Times(4).Plus(1))
		},
	})
}

// The transform is 240 (w² + w sin w + 4 cos w - 4)/w⁶, which cancels for small w.
var wendlandSpectrum = spectrum{
	density: func(w number) number {
		if w.float() < 2 {
			return wendlandTaylor(w, func(int) int { return 1 })
		}
		sin, cos := w.sinCos()
		return w.add(sin).mul(w).add(cos.plus(-1).times(4)).times(240).quo(w.pow(6)).quo(w.pi())
	},
	tail: func(w number) number {
		if w.float() > float64(2*w.accuracy) {
			return wendlandFarTail(w)
		}
		// The series' terms reach exp(w).
		wide := &calculator{arith.Multiprecision(w.field.Bits() + int(1.5*w.float())), w.accuracy}
		v := number{wide, w.value}
		return wendlandTaylor(v, func(power int) int { return power + 1 }).mul(v).neg().plus(1)
	},
}

// wendlandTaylor sums the density's power series, dividing each term by divisor(its power).
func wendlandTaylor(w number, divisor func(power int) int) number {
	square, sum := w.mul(w), w.whole(0)
	for k, factor := 3, w.whole(1).over(3); !factor.lostIn(sum); k++ { // factor is ±240 w^(2k-6)/(2k)!
		sum = sum.add(factor.times(2*k - 4).over(divisor(2*k - 6)))
		factor = factor.mul(square).over(-(2*k + 1) * (2*k + 2))
	}
	return sum.quo(w.pi())
}

// wendlandFarTail integrates the sine and cosine by parts until the rest is negligible.
func wendlandFarTail(w number) number {
	wave, next := w.sinCos()
	sum := w.mul(w).over(3).add(next).sub(w.whole(4).over(5))
	for n, factor := 6, w.reciprocal(); !factor.below(sum, w.accuracy+10); n++ {
		sum = sum.add(factor.mul(wave))
		wave, next, factor = next.neg(), wave, factor.times(n).quo(w)
	}
	return sum.times(240).quo(w.pow(5)).quo(w.pi())
}
