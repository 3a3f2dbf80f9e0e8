package kernel

func init() {
	registerRadial(Definition{Name: "laplace", Summary: "exp(-r)"}, Traits{
		MaternOrder: 1,
		Shape:       &Shape{Polynomial: []int64{1}, Rate: 1, Roughness: 1},
		Profile: func(square *Formula) *Formula {
			return square.Sqrt().Neg().Exp()
		},
	})
}
