package kernel

func init() {
	registerRadial(Definition{Name: "imq", Summary: "(1 + r^2)^(-1/2)"}, Traits{
		Smoothness: Analytic,
		Strip:      1,
		Profile: func(square *Formula) *Formula {
			return square.Plus(1).Sqrt().Reciprocal()
		},
	})
}
