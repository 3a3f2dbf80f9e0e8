package kernel

// Shape writes a radial kernel in one of the forms whose derivatives of every
// order are known, which lets the centres of its sections move. With r in units
// of σ, the Gaussian needs no field.
type Shape struct {
	// Halves, if above 0, says that the kernel is (1 + r²)^(-Halves/2), for Halves up to 2.
	Halves int
	// Polynomial, unless nil, holds the coefficients of P, lowest first, times
	// Polynomial[0]. The kernel is P(r) up to r = 1 if it is Compact, and
	// otherwise P(x)·exp(-x) at x = sqrt(Rate)·r.
	Polynomial []int64
	Rate       int
	// Roughness bounds, along any line, the first derivative that is not
	// continuous: that of order Smoothness + 1.
	Roughness float64
}
