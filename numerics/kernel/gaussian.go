package kernel

import "math"

func init() {
	registerRadial(Definition{Name: "gaussian", Summary: "exp(-r^2)"}, Traits{
		Separable:  true,
		Smoothness: Analytic,
		Strip:      math.Inf(1),
		spectrum:   &gaussianSpectrum,
		Shape:      &Shape{},
		Profile: func(square *Formula) *Formula {
			return square.Neg().Exp()
		},
	})
}

var gaussianSpectrum = spectrum{
	density: func(w number) number { return w.pi().sqrt().reciprocal() },
	decay:   func(w number) number { return w.mul(w).over(4) },
	tail: func(w number) number {
		_, upper := incompleteGamma(1, w.mul(w).over(4))
		return upper.mul(w).over(2).quo(w.pi().sqrt())
	},
	moment: func(w number, n int) number {
		lower, _ := incompleteGamma(n+1, w.mul(w).over(4))
		return lower.mul(w).over(2).quo(w.pi().sqrt())
	},
}
