package kernel

func init() {
	registerRadial(Definition{Name: "matern32", Summary: "(1 + sqrt(3) r) exp(-sqrt(3) r)"}, Traits{
		Smoothness:  2,
		MaternOrder: 2,
		Shape:       &Shape{Polynomial: []int64{1, 1}, Rate: 3, Roughness: 10.4},
		Profile: func(square *Formula) *Formula {
			scaled := square.Times(3).Sqrt()
			return scaled.Plus(1).Mul(scaled.Neg().Exp())
		},
	})
}
