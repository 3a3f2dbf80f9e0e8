package interp

import (
	"math"

	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
)

// predictBits returns the precision at which the geometry will probably pass its checks.
func (p *problem) predictBits() int {
	bits := p.accuracy() + p.slack()
	if p.route != gaussianRoute {
		bits += 4 + p.predictCond()
	}
	return int(min(bits, math.MaxInt32))
}

// predictCond estimates the size of the factor's condition number from that of
// equispaced nodes. One node more counts, since the power function lies that low.
func (p *problem) predictCond() float64 {
	k, set := p.factor, p.factorSet
	dim := float64(k.Dim)
	perAxis := math.Pow(float64(set.Len()), 1/dim)
	closeness := p.relativeWidth() + math.Log2(perAxis) // σ/h
	if set.Kind == nodes.Chebyshev && k.Smoothness != kernel.Analytic {
		closeness += math.Log2(perAxis/5 + 1)
	}
	if k.Smoothness != kernel.Analytic {
		return max(0, closeness+1) * (float64(k.Smoothness) + dim)
	}
	// In the flat limit the smallest eigenvalue belongs to the highest degree that the nodes need.
	logFactorial, _ := math.Lgamma(dim + 1)
	degree := (perAxis-1)*math.Exp(logFactorial/dim) + 1
	if set.Kind.Tensor() {
		degree = (perAxis-1)*dim + 1
	}
	closeness += math.Log2(degree / perAxis)
	switch {
	case k.Form == kernel.DotProduct && k.Separable:
		return gaussianInverseSize(degree, closeness) + math.Exp2(min(40, k.Sensitivity(p.reach())-3))*math.Log2E
	case k.Form == kernel.DotProduct:
		return degree * (6 + max(0, 2*p.relativeWidth()))
	case math.IsInf(k.Strip, 1):
		return gaussianInverseSize(degree, closeness)
	}
	// A kernel with poles is about the mixture of Gaussians exp(-s)·exp(-s·r²),
	// and is no worse conditioned than the best of them.
	best := math.Inf(1)
	for s := 1.0; s < 2*degree+2; s *= 1.5 {
		best = min(best, s*math.Log2E+gaussianInverseSize(degree, closeness-math.Log2(s)/2))
	}
	return best
}

// gaussianInverseSize approximates the size of the Gaussian's inverse on
// intervals+1 nodes with σ/h = 2^closeness, by the largest term of its closed form.
func gaussianInverseSize(intervals, closeness float64) float64 {
	const panels, flattest = 16, 30
	decay := math.Exp2(-2 * min(closeness, flattest+math.Log2(intervals)))
	step := intervals / panels
	var product [panels + 1]float64 // the logarithm of D at each step
	for i := range panels {
		product[i+1] = product[i] + step*math.Log(-math.Expm1(-2*decay*step*(float64(i)+0.45)))
	}
	worst := 0.0
	for i := range panels/2 + 1 {
		worst = max(worst, product[panels]-2*(product[i]+product[panels-i]+decay*step*float64(i)))
	}
	if decay*step > 0.5 { // the panels are too coarse, and the nodes as good as endless
		worst = math.Pi * math.Pi / (4 * decay)
	}
	return worst*math.Log2E + 2*intervals*max(0, closeness-flattest-math.Log2(intervals))
}
