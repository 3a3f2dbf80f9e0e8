package kernel

func init() {
	registerRadial(Definition{Name: "cauchy", Summary: "1/(1 + r^2)"}, Traits{
		Smoothness: Analytic,
		Strip:      1,
		Profile: func(square *Formula) *Formula {
			return square.Plus(1).Reciprocal()
		},
	})
}
