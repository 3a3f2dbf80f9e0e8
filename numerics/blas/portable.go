package blas

import (
	"math"
	"unsafe"

	"gonum.org/v1/gonum/floats"
)

var portable = kernels{
	dot:      floats.Dot,
	sumAbs:   func(x []float64) float64 { return floats.Norm(x, 1) },
	axpy:     floats.AddScaled,
	scale:    func(z []float64, a float64, x []float64) { floats.ScaleTo(z, a, x) },
	mul:      func(z, x, y []float64) { floats.MulTo(z, x, y) },
	rotate:   rotatePortable,
	exp:      expPortable,
	dot4:     dot4Portable,
	axpy4:    axpy4Portable,
	dotAxpy4: dotAxpy4Portable,

	tiles:    []tile{nil, edgePortable, edgePortable, edgePortable, tilePortable},
	tileRows: 2, tileCols: portableCols,
	pack: packPortable, transpose4: transpose4Portable,
}

const portableCols = 4

func rotatePortable(x, y []float64, cos, sin float64) {
	for i, a := range x {
		x[i], y[i] = cos*a+sin*y[i], cos*y[i]-sin*a
	}
}

func expPortable(z, x []float64) {
	for i := range z {
		z[i] = math.Exp(x[i])
	}
}

func dot4Portable(a []float64, step int, x []float64) (d0, d1, d2, d3 float64) {
	a0, a1, a2, a3 := a[:len(x)], a[step:][:len(x)], a[2*step:][:len(x)], a[3*step:][:len(x)]
	for j, entry := range x {
		d0, d1, d2, d3 = d0+a0[j]*entry, d1+a1[j]*entry, d2+a2[j]*entry, d3+a3[j]*entry
	}
	return d0, d1, d2, d3
}

func axpy4Portable(a []float64, step int, z []float64, w0, w1, w2, w3 float64) {
	a0, a1, a2, a3 := a[:len(z)], a[step:][:len(z)], a[2*step:][:len(z)], a[3*step:][:len(z)]
	for j := range z {
		z[j] += w0*a0[j] + w1*a1[j] + w2*a2[j] + w3*a3[j]
	}
}

func dotAxpy4Portable(a []float64, step int, x, z []float64, w0, w1, w2, w3 float64) (d0, d1, d2, d3 float64) {
	axpy4Portable(a, step, z, w0, w1, w2, w3)
	return dot4Portable(a, step, x)
}

// at returns the address so many entries after p. The kernels take addresses
// rather than slices because they share their signatures with assembly.
func at(p *float64, offset int) *float64 { return (*float64)(unsafe.Add(unsafe.Pointer(p), 8*offset)) }

func stripRow(p *float64, offset int) *[portableCols]float64 {
	return (*[portableCols]float64)(unsafe.Pointer(at(p, offset)))
}

// update sets *c to product + beta·*c, without reading *c if beta is 0.
func update(c *float64, product, beta float64) {
	if beta != 0 {
		product += beta * *c
	}
	*c = product
}

func tilePortable(rows, _, depth int, a *float64, aRow, aCol int, b *float64, bRow int, c *float64, cRow int, alpha, beta float64) {
	var u0, u1, u2, u3, v0, v1, v2, v3 float64
	second := at(a, (rows-1)*aRow)
	for k := range depth {
		u, v, row := *at(a, k*aCol), *at(second, k*aCol), stripRow(b, k*bRow)
		u0, u1, u2, u3 = u0+u*row[0], u1+u*row[1], u2+u*row[2], u3+u*row[3]
		v0, v1, v2, v3 = v0+v*row[0], v1+v*row[1], v2+v*row[2], v3+v*row[3]
	}
	sums := [...]float64{u0, u1, u2, u3, v0, v1, v2, v3}
	for i, sum := range sums[:rows*portableCols] {
		update(at(c, i/portableCols*cRow+i%portableCols), alpha*sum, beta)
	}
}

func edgePortable(rows, cols, depth int, a *float64, aRow, aCol int, b *float64, bRow int, c *float64, cRow int, alpha, beta float64) {
	for i := range rows {
		for j := range cols {
			sum := 0.0
			for k := range depth {
				sum += *at(a, i*aRow+k*aCol) * *at(b, k*bRow+j)
			}
			update(at(c, i*cRow+j), alpha*sum, beta)
		}
	}
}

func packPortable(z *float64, strips, depth int, b *float64, bRow int) {
	for k := range depth {
		for strip := range strips {
			*stripRow(z, (strip*depth+k)*portableCols) = *stripRow(b, k*bRow+strip*portableCols)
		}
	}
}

func transpose4Portable(z *float64, zRow int, x *float64, xRow, cols int) {
	for j := range cols {
		for i := range 4 {
			*at(z, j*zRow+i) = *at(x, i*xRow+j)
		}
	}
}
