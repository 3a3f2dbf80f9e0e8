package peaks

import (
	"math"

	"github.com/kernsweep/kernsweep/numerics/kernel"
)

// decay returns the kernel at distance r, which bounds it at every greater distance.
func decay(k *kernel.Traits, r float64) float64 {
	switch shape := k.Shape; {
	case k.Compact:
		return power(max(0, 1-r), 4) * (4*r + 1)
	case shape.Polynomial != nil:
		x := math.Sqrt(float64(shape.Rate)) * r
		return majorant(shape, x) * math.Exp(-x)
	case shape.Halves == 1:
		return 1 / math.Sqrt(1+r*r)
	case shape.Halves == 2:
		return 1 / (1 + r*r)
	}
	return math.Exp(-r * r)
}

// majorant bounds the shape's polynomial on the complex disc of radius x.
func majorant(shape *kernel.Shape, x float64) float64 {
	sum := 0.0
	for j := len(shape.Polynomial) - 1; j >= 0; j-- {
		sum = sum*x + math.Abs(float64(shape.Polynomial[j]))
	}
	return sum / float64(shape.Polynomial[0])
}

func power(x float64, n int) float64 {
	result := 1.0
	for ; n > 0; n >>= 1 {
		if n&1 == 1 {
			result *= x
		}
		x *= x
	}
	return result
}

// gaussianRemainder bounds, for a section that is at most K on a ball of the
// given radius, the error of its Taylor polynomial divided by sqrt(K). It is
// Cramér's inequality for Hermite functions, along each line through the centre.
func gaussianRemainder(radius float64, order int) float64 {
	bound := 1.09
	for k := 1; k <= order+1; k++ {
		bound *= radius * math.Sqrt(2/float64(k))
	}
	return bound
}

// remainder bounds the error of the Taylor polynomial of a section, other than
// the Gaussian, on a ball whose centre is at distance r from the section's point.
//
// On the line at offset t from the centre, the squared distance is (r+tu)(r+tū)
// with |u| = 1. For complex |t| <= τ <= r its root stays within τ of r, so Cauchy's
// estimate applies. The rational kernels are generating functions of Legendre
// and Chebyshev polynomials. The ratio stays below 1/3, where the terms that
// make up the polynomial do not cancel by much.
func remainder(k *kernel.Traits, r, radius float64, order int) float64 {
	shape := k.Shape
	var reach, size float64
	switch {
	case shape.Polynomial == nil:
		reach = math.Sqrt(1 + r*r)
		if size = 1 / reach; shape.Halves == 2 {
			size *= size * 1.5 * float64(order+2)
		}
	case k.Compact && r+radius > 1:
		return math.Inf(1)
	case k.Compact:
		reach, size = r, 8*r+1
	default:
		rate := math.Sqrt(float64(shape.Rate))
		reach = min(r, float64(order+1)/rate)
		size = majorant(shape, rate*(r+reach))
		if reach < r {
			size *= math.Exp(-rate * (r - reach))
		}
	}
	if 3*radius > reach {
		return math.Inf(1)
	}
	return 1.5 * size * power(radius/reach, order+1)
}

// roughRemainder is remainder for the order of the kernel's Smoothness, and
// holds wherever the section's point lies.
func roughRemainder(k *kernel.Traits, r, radius float64) float64 {
	if k.Smoothness == kernel.Analytic {
		return math.Inf(1)
	}
	bound := k.Shape.Roughness
	if k.Compact {
		bound *= min(1, 2*max(0, 1-r+radius)) // the third derivative vanishes at the rim
	}
	for order := 1; order <= k.Smoothness+1; order++ {
		bound *= radius / float64(order)
	}
	return bound
}
