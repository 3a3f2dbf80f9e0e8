package kernel

import "math"

// Sensitivity returns how many bits the kernel's values lose, against the
// largest of them, to their own evaluation and to the rounding of points whose
// coordinates are up to 2^reach in size.
func (k *Kernel) Sensitivity(reach float64) float64 {
	const evaluation = 3
	radius := reach + math.Log2(float64(k.Dim))/2 - k.Width().Log10()*math.Log2(10) // log2 |x|/σ
	switch {
	case k.Form == Radial:
		return evaluation + max(0, radius)
	case k.Degree > 0:
		return evaluation + math.Log2(float64(k.Degree))
	case k.Sigma.Sign() > 0:
		return evaluation + max(0, 2*radius)
	}
	// A series that can be summed at all has its weight in exponents below this.
	return evaluation + 20
}
