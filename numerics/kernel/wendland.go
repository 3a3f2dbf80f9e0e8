package kernel

func init() {
	registerRadial(Definition{Name: "wendland", Summary: "max(0, 1 - r)^4 (4r + 1)", MaxDim: 3}, Traits{
		Smoothness: 2,
		Compact:    true,
		Profile: func(square *Formula) *Formula {
			r := square.Sqrt()
			return r.Neg().Plus(1).PositivePart().Pow(4).Mul(r.Times(4).Plus(1))
		},
	})
}
