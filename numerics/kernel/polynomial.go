package kernel

import (
	"fmt"
	"math"
	"math/big"
)

// maxDegree keeps the exponent of the kernel's values within every rung's reach.
const maxDegree = 1_000_000

func init() {
	Register(Definition{
		Name:       "polynomial",
		Summary:    "(1 + x.y/sigma^2)^degree",
		Parameters: []Parameter{Sigma, Degree},
		Build:      buildPolynomial,
	})
}

func buildPolynomial(spec Spec) (Traits, error) {
	degree := spec.Degree
	if degree < 0 || degree > maxDegree {
		return Traits{}, &ParameterError{Degree, fmt.Errorf("%d is not a whole number from 0 to %d", degree, maxDegree)}
	}
	return Traits{
		Form:       DotProduct,
		Smoothness: Analytic,
		Rank:       monomialCount(degree, spec.Dim),
		Profile:    func(product *Formula) *Formula { return product.Plus(1).Pow(degree) },
		Terms:      termsByRatio(spec.Sigma, degree+1, func(j int) *big.Rat { return big.NewRat(int64(degree-j+1), int64(j)) }),
	}, nil
}

// monomialCount returns the number of monomials up to a degree, or math.MaxInt if it is larger.
func monomialCount(degree, dim int) int {
	const surelyTooMany = 40 // binomial(80, 40) is above 2^64
	if min(degree, dim) >= surelyTooMany {
		return math.MaxInt
	}
	count := new(big.Int).Binomial(int64(degree)+int64(dim), int64(min(degree, dim)))
	if !count.IsInt64() {
		return math.MaxInt
	}
	return int(count.Int64())
}
