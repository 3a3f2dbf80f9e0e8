package kernel

func init() {
	registerRadial(Definition{Name: "cauchy", Summary: "1/(1 + r^2)"}, Traits{
		Smoothness: Analytic,
		Strip:      1,
		spectrum:   &cauchySpectrum,
		Shape:      &Shape{Halves: 2},
		Profile: func(square *Formula) *Formula {
			return square.Plus(1).Reciprocal()
		},
	})
}

var cauchySpectrum = spectrum{
	density: func(w number) number { return w.whole(1) },
	decay:   func(w number) number { return w },
	tail:    func(w number) number { return w.neg().exp() },
	moment: func(w number, n int) number {
		lower, _ := incompleteGamma(2*n+2, w)
		return lower.mul(w)
	},
}
