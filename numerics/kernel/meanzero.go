package kernel

// A closed form with the property of paper A's Example 8. It depends on the
// domain, so it has no Profile: package density evaluates its sections.
func init() {
	Register(Definition{
		Name:        "meanzero",
		Summary:     "K(x,y) - m(x) m(y)/M for the Gaussian K, with m its integral over X and M that of m",
		Parameters:  []Parameter{Sigma},
		MaxDim:      1,
		DensityOnly: true,
		Build:       func(Spec) (Traits, error) { return Traits{Smoothness: Analytic, Strict: true, MeanZero: true}, nil },
	})
}
