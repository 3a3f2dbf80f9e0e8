package kernel

func init() {
	registerRadial(Definition{Name: "matern52", Summary: "(1 + sqrt(5) r + 5 r^2/3) exp(-sqrt(5) r)"}, Traits{
		Smoothness:  4,
		MaternOrder: 3,
		Shape:       &Shape{Polynomial: []int64{3, 3, 1}, Rate: 5, Roughness: 149.1},
		Profile: func(square *Formula) *Formula {
			scaledSquare := square.Times(5)
			scaled := scaledSquare.Sqrt()
			return scaled.Plus(1).Add(scaledSquare.Over(3)).Mul(scaled.Neg().Exp())
		},
	})
}
