package kernel

func init() {
	registerRadial(Definition{Name: "laplace", Summary: "exp(-r)"}, Traits{
		MaternOrder: 1,
		Profile: func(square *Formula) *Formula {
			return square.Sqrt().Neg().Exp()
		},
	})
}
