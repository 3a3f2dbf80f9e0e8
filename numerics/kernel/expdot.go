package kernel

import (
	"math"
	"math/big"
)

func init() {
	Register(Definition{Name: "expdot", Summary: "exp(x.y/sigma^2)", Parameters: []Parameter{Sigma}, Build: buildExpdot})
}

func buildExpdot(spec Spec) (Traits, error) {
	return Traits{
		Form:        DotProduct,
		Separable:   true,
		Smoothness:  Analytic,
		Strict:      true,
		Reciprocals: everyExponent,
		Profile:     (*Formula).Exp,
		Terms:       termsByRatio(spec.Sigma, math.MaxInt, func(j int) *big.Rat { return big.NewRat(1, int64(j)) }),
	}, nil
}
