package kernel

import (
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Form says how a kernel's argument comes from two points.
type Form int

const (
	// General kernels have no single argument and no Profile.
	General Form = iota
	// Radial kernels depend on |x-y|²/σ², and are 1 where x = y.
	Radial
	// DotProduct kernels depend on x·y/σ².
	DotProduct
)

// Analytic is the Smoothness of a kernel that has a power series at every real point.
const Analytic = math.MaxInt

// Traits are the facts about a kernel from which algorithms choose their route.
// A function is nil where it does not apply.
type Traits struct {
	Form Form
	// Profile writes the kernel as a formula of its argument.
	Profile func(argument *Formula) *Formula
	// Separable kernels are products over the axes of their own form in dim 1.
	Separable bool
	// Smoothness counts the continuous derivatives of K(·,y) at y, or is Analytic.
	Smoothness int
	// Strip is the distance, in units of σ, from the real line to the nearest
	// singularity of an analytic radial kernel: infinite if there is none.
	Strip float64
	// Compact kernels vanish for |x-y| >= σ, and are not analytic at that distance.
	Compact bool
	// Shape, unless nil, gives the derivatives of a radial kernel.
	Shape *Shape
	// Polynomial has the coefficients, from r^0 up, of a Compact kernel that is a polynomial in r = |x-y|/σ.
	Polynomial []int
	// Strict kernels have a regular Gram matrix on any distinct points.
	Strict bool
	// Rank is the dimension of the kernel's space, capped at math.MaxInt, or 0 if it is infinite.
	Rank int

	// PositiveSpectrum says that the Fourier transform is integrable and positive
	// almost everywhere, which makes the space dense in C(X).
	PositiveSpectrum bool
	// MaternOrder is m if the transform in dim 1 is a multiple of (2m-1 + σ²ξ²)^-m, and otherwise 0.
	MaternOrder int
	spectrum    *spectrum

	// Terms returns, rounded to bits, the first n non-zero terms of a dot-product
	// kernel's power series in x·y (σ included), or all if there are fewer.
	Terms func(n, bits int) []Term
	// Reciprocals judges the exponents of a power series with infinitely many Terms.
	Reciprocals func() Reciprocals
	// MeanZero marks the Gaussian with the mean over the domain taken out of each section.
	MeanZero bool
	// Admits returns an error if the kernel is undefined somewhere on [lo,hi]^dim.
	Admits func(lo, hi arith.Decimal) error
}

// Term is Coefficient·t^Exponent. Lists of terms have increasing exponents.
type Term struct{ Coefficient, Exponent *big.Float }

// Gaussian reports whether the kernel is exp(-|x-y|²/σ²), the only radial
// kernel that is a product over the axes.
func (t Traits) Gaussian() bool { return t.Form == Radial && t.Separable }

// termsByRatio lists a series in x·y/σ² that starts with 1, has every exponent
// below count, and whose coefficient j is the one before it times ratio(j).
func termsByRatio(sigma arith.Decimal, count int, ratio func(j int) *big.Rat) func(n, bits int) []Term {
	return func(n, bits int) []Term {
		working := uint(bits + 64)
		square := new(big.Float).SetPrec(working).SetRat(sigma.Rat())
		square.Mul(square, square)
		coefficient, factor := big.NewFloat(1).SetPrec(working), new(big.Float).SetPrec(working)
		terms := make([]Term, min(n, count))
		for j := range terms {
			if j > 0 {
				coefficient.Mul(coefficient, factor.SetRat(ratio(j))).Quo(coefficient, square)
			}
			terms[j] = Term{new(big.Float).SetPrec(uint(bits)).Set(coefficient), big.NewFloat(float64(j))}
		}
		return terms
	}
}
