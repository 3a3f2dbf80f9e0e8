// Package density decides whether a kernel's space is dense, and measures how
// far a target lies from a finite part of it (paper A, sections 2 and 6).
package density

import (
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

// Answer is a criterion's decision.
type Answer string

// The answers. Unknown means that no criterion decides.
const (
	Yes     Answer = "yes"
	No      Answer = "no"
	Unknown Answer = "unknown"
)

// Verdict says whether the space is dense in C(X) and in L2(X), and why.
type Verdict struct {
	Continuous, L2 Answer
	Reason         string
}

// Decide applies the criterion that fits the kernel, on X = domain^dim.
func Decide(k *kernel.Kernel, domain nodes.Domain) Verdict {
	switch {
	case k.PositiveSpectrum:
		return Verdict{Yes, Yes, "a convolution kernel whose Fourier transform is positive and integrable (Corollary 6)"}
	case k.MeanZero:
		return Verdict{No, No, "every function of the space has mean zero (Example 8)"}
	case k.Rank > 0:
		return Verdict{No, No, "the space has finite dimension (Corollary 21)"}
	case k.Reciprocals != nil:
		return byExponents(k, domain)
	}
	return Verdict{Unknown, Unknown, "no criterion covers this kernel"}
}

// byExponents joins Corollary 21 to Müntz's theorem. The criterion is the same
// in every dim: on a ray the space has only these powers, and where they are
// dense they give the ridge functions exp(w·x), which are dense in turn.
func byExponents(k *kernel.Kernel, domain nodes.Domain) Verdict {
	sums := k.Reciprocals()
	sum, which := sums.All, "the exponents"
	// With 0 inside X, even and odd functions are approximated apart.
	if domain.Lo.Sign()*domain.Hi.Sign() < 0 && sums.All != kernel.Converges {
		switch {
		case sums.Even == kernel.Converges:
			sum, which = sums.Even, "the even exponents"
		case sums.Odd == kernel.Converges:
			sum, which = sums.Odd, "the odd exponents"
		case sums.Even == sums.Odd:
			sum, which = sums.Even, "the even exponents, and over the odd,"
		default:
			sum, which = kernel.Undecided, "the even or the odd exponents"
		}
	}
	subject := "the sum of 1/exponent over " + which
	verdict := Verdict{Unknown, Unknown, subject + " could not be judged from their formula"}
	switch sum {
	case kernel.Converges:
		return Verdict{No, No, subject + " converges (Corollary 21 and Müntz's theorem)"}
	case kernel.Diverges:
		verdict = Verdict{Yes, Yes, subject + " diverges (Corollary 21 and Müntz's theorem)"}
	}
	if first := k.Terms(1, 64); domain.Lo.Sign()*domain.Hi.Sign() <= 0 && (len(first) == 0 || first[0].Exponent.Sign() > 0) {
		verdict.Continuous = No
		verdict.Reason += "; with no constant term, every function of the space is 0 at the origin"
	}
	return verdict
}
