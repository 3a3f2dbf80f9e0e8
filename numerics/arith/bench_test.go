package arith

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/kernsweep/kernsweep/numerics/cpu/cputest"
)

// BenchmarkField times each operation on 100 numbers.
func BenchmarkField(b *testing.B) {
	cputest.Each(b, func(b *testing.B) {
		benchmarkField(b, Float64)
		benchmarkField(b, DoubleDouble)
		for bits := 128; bits <= 4096; bits *= 2 {
			benchmarkField(b, Multiprecision(bits))
		}
	})
}

func benchmarkField[T any](b *testing.B, f Field[T]) {
	const n = 100
	random, x, y, z := rand.New(rand.NewPCG(1, 2)), f.Vector(n), f.Vector(n), f.Vector(n+1)
	for i := range n {
		f.SetFloat64(&x[i], random.ExpFloat64())
		f.Sqrt(&x[i], &x[i])
		f.SetFloat64(&y[i], random.NormFloat64())
		f.Mul(&y[i], &y[i], &x[i])
	}
	run := func(name string, operation func()) {
		b.Run(fmt.Sprintf("%d/%s", f.Bits(), name), func(b *testing.B) {
			for operation(); b.Loop(); {
				operation()
			}
		})
	}
	each := func(name string, operation func(z, x, y *T)) {
		run(name, func() {
			for i := range n {
				operation(&z[i], &x[i], &y[i])
			}
		})
	}
	run("Dot", func() { f.Dot(&z[0], x, y) })
	run("Dot10", func() {
		for i := 0; i < n; i += 10 {
			f.SubDot(&z[0], &x[i], x[i:i+10], y[i:i+10])
		}
	})
	run("AddScaled", func() { f.AddScaled(z[:n], &x[0], y) })
	run("ExpEach", func() { f.ExpEach(z[:n], y) })
	each("Add", f.Add)
	each("Mul", f.Mul)
	each("Quo", f.Quo)
	each("Sqrt", func(z, x, _ *T) { f.Sqrt(z, x) })
	each("Exp", func(z, _, y *T) { f.Exp(z, y) })
	each("Log", func(z, x, _ *T) { f.Log(z, x) })
	each("SinCos", func(sin, _, y *T) { f.SinCos(sin, &z[n], y) })
	each("Erf", func(z, _, y *T) { f.Erf(z, y) })
	each("Pow", f.Pow)
}
