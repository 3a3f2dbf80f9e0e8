package arith

import "math"

// Matrix is a dense matrix, stored by rows. Copies of it share their numbers.
type Matrix[T any] struct {
	Rows, Cols int
	Data       []T
}

// NewMatrix returns a matrix of zeros.
func NewMatrix[T any](f Field[T], rows, cols int) Matrix[T] {
	return Matrix[T]{Rows: rows, Cols: cols, Data: f.Vector(rows * cols)}
}

// Row returns row i, not a copy of it.
func (m Matrix[T]) Row(i int) []T { return m.Data[i*m.Cols : (i+1)*m.Cols : (i+1)*m.Cols] }

// At returns the entry in row i and column j, for reading or writing.
func (m Matrix[T]) At(i, j int) *T { return &m.Row(i)[j] }

// Clone returns a copy of m with its own numbers.
func (m Matrix[T]) Clone(f Field[T]) Matrix[T] {
	return Matrix[T]{Rows: m.Rows, Cols: m.Cols, Data: CloneVector(f, m.Data)}
}

// Transpose returns the transpose of m, with its own numbers.
func (m Matrix[T]) Transpose(f Field[T]) Matrix[T] {
	transpose := NewMatrix(f, m.Cols, m.Rows)
	for i := range m.Rows {
		for j := range m.Cols {
			f.Set(transpose.At(j, i), m.At(i, j))
		}
	}
	return transpose
}

// CloneVector returns a copy of x with its own numbers.
func CloneVector[T any](f Field[T], x []T) []T {
	z := f.Vector(len(x))
	f.Copy(z, x)
	return z
}

// Convert returns x, a vector of the Field from, rounded to the Field to.
func Convert[T, S any](to Field[T], from Field[S], x []S) []T {
	z := to.Vector(len(x))
	ConvertInto(to, z, from, x)
	return z
}

// ConvertInto is Convert into the existing vector z.
func ConvertInto[T, S any](to Field[T], z []T, from Field[S], x []S) {
	if same, ok := any(x).([]T); ok {
		to.Copy(z, same)
		return
	}
	if from.Bits() == Float64Bits || to.Bits() == Float64Bits {
		for i := range x {
			to.SetFloat64(&z[i], from.Float64(&x[i]))
		}
		return
	}
	f := smallMultiFields.Get().(*multiField)
	defer smallMultiFields.Put(f)
	switch x := any(x).(type) {
	case []Multi:
		for i, z := 0, any(z).([]Double); i < len(x); i++ {
			z[i] = f.double(&x[i])
		}
	case []Double:
		for i, z := 0, any(z).([]Multi); i < len(x); i++ {
			f.Set(&z[i], f.tempDouble(x[i]))
			f.release(0)
		}
	}
}

// Log2 returns the binary logarithm of |x| at any magnitude; it is -Inf for zero.
func Log2[T any](f Field[T], x *T) float64 {
	frac, exp := f.Frexp(x)
	return math.Log2(math.Abs(frac)) + float64(exp)
}
