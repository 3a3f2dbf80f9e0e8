package blas

// In these functions the first slice sets the length, and a result may be the
// same slice as an operand.

// Dot returns x·y.
func Dot(x, y []float64) float64 { return active().dot(x, y[:len(x)]) }

// SumAbs returns the 1-norm of x.
func SumAbs(x []float64) float64 { return active().sumAbs(x) }

// Axpy adds a·x to z.
func Axpy(z []float64, a float64, x []float64) { active().axpy(z, a, x[:len(z)]) }

// Scale sets z to a·x.
func Scale(z []float64, a float64, x []float64) { active().scale(z, a, x[:len(z)]) }

// Mul sets z[i] to x[i]·y[i].
func Mul(z, x, y []float64) { active().mul(z, x[:len(z)], y[:len(z)]) }

// Rotate replaces (x, y) by (cos·x + sin·y, cos·y - sin·x).
func Rotate(x, y []float64, cos, sin float64) { active().rotate(x, y[:len(x)], cos, sin) }

// Exp sets z[i] to exp(x[i]), to about one unit in the last place.
func Exp(z, x []float64) { active().exp(z, x[:len(z)]) }

// Ddot implements blas.Float64Level1.
func (impl Implementation) Ddot(n int, x []float64, incX int, y []float64, incY int) float64 {
	if incX != 1 || incY != 1 {
		return impl.Implementation.Ddot(n, x, incX, y, incY)
	}
	return Dot(x[:n], y)
}

// Daxpy implements blas.Float64Level1.
func (impl Implementation) Daxpy(n int, alpha float64, x []float64, incX int, y []float64, incY int) {
	if incX != 1 || incY != 1 || alpha == 0 {
		impl.Implementation.Daxpy(n, alpha, x, incX, y, incY)
		return
	}
	Axpy(y[:n], alpha, x)
}

// Dscal implements blas.Float64Level1.
func (impl Implementation) Dscal(n int, alpha float64, x []float64, incX int) {
	if incX != 1 {
		impl.Implementation.Dscal(n, alpha, x, incX)
		return
	}
	rescale(x[:n], alpha)
}

// rescale multiplies x by factor. As everywhere in BLAS, a factor of 0 also clears NaN.
func rescale(x []float64, factor float64) {
	switch factor {
	case 0:
		clear(x)
	case 1:
	default:
		Scale(x, factor, x)
	}
}

// Drot implements blas.Float64Level1.
func (impl Implementation) Drot(n int, x []float64, incX int, y []float64, incY int, c, s float64) {
	if incX != 1 || incY != 1 {
		impl.Implementation.Drot(n, x, incX, y, incY, c, s)
		return
	}
	Rotate(x[:n], y, c, s)
}
