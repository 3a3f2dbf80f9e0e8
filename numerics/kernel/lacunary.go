package kernel

import (
	"errors"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// The kernel of paper A's Example 22, positive definite and yet not dense.
func init() {
	Register(Definition{
		Name:        "lacunary",
		Summary:     "1 + sum over k >= 1 and m < k of 2^-k (xy)^(2^k + m)",
		MaxDim:      1,
		DensityOnly: true,
		Build: func(Spec) (Traits, error) {
			return Traits{
				Form:   DotProduct,
				Terms:  lacunaryTerms,
				Admits: withinUnit,
				// The k exponents from 2^k add less than k/2^k.
				Reciprocals: func() Reciprocals { return Reciprocals{Converges, Converges, Converges} },
			}, nil
		},
	})
}

func lacunaryTerms(n, bits int) []Term {
	one := big.NewFloat(1)
	terms := []Term{{one, new(big.Float)}}
	for k := 1; len(terms) < n; k++ {
		for m := range k {
			exponent := new(big.Float).SetPrec(uint(bits)).Add(new(big.Float).SetMantExp(one, k), big.NewFloat(float64(m)))
			terms = append(terms, Term{new(big.Float).SetMantExp(one, -k), exponent})
		}
	}
	return terms[:n]
}

func withinUnit(lo, hi arith.Decimal) error {
	if lo.Cmp(arith.NewDecimal(-1, 0)) < 0 || hi.Cmp(arith.NewDecimal(1, 0)) > 0 {
		return errors.New("the lacunary kernel's series diverges outside [-1, 1]; choose a domain within it")
	}
	return nil
}
