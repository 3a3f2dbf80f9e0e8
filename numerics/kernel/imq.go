package kernel

import "math"

func init() {
	registerRadial(Definition{Name: "imq", Summary: "(1 + r^2)^(-1/2)"}, Traits{
		Smoothness: Analytic,
		Strip:      1,
		spectrum:   &imqSpectrum,
		Shape:      &Shape{Halves: 1},
		Profile: func(square *Formula) *Formula {
			return square.Plus(1).Sqrt().Reciprocal()
		},
	})
}

// The transform is 2·K₀(w), the integral over t of exp(-w·cosh t): a mixture of Cauchy's.
var imqSpectrum = spectrum{
	density: func(w number) number {
		return coshMixture(w, w.float(), func(v, _ number) number { return w.sub(v).exp() })
	},
	decay: cauchySpectrum.decay,
	tail: func(w number) number {
		return coshMixture(w, w.float(), func(v, cosh number) number { return cauchySpectrum.tail(v).quo(cosh) })
	},
	moment: func(w number, n int) number {
		return coshMixture(w, min(w.float(), float64(n)), func(v, cosh number) number { return cauchySpectrum.moment(v, n).quo(cosh) })
	},
}

// coshMixture integrates part(w·cosh t, cosh t)/π, whose logarithm has about the given curvature at 0.
func coshMixture(w number, curvature float64, part func(v, cosh number) number) number {
	return w.integral(1/math.Sqrt(1+min(curvature, 1e300)), true, func(t number) number {
		cosh := t.cosh()
		return part(w.mul(cosh), cosh)
	}).quo(w.pi())
}
