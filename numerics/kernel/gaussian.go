package kernel

import "math"

func init() {
	registerRadial(Definition{Name: "gaussian", Summary: "exp(-r^2)"}, Traits{
		Separable:  true,
		Smoothness: Analytic,
		Strip:      math.Inf(1),
		Profile: func(square *Formula) *Formula {
			return square.Neg().Exp()
		},
	})
}
