package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// vectorKernels writes the kernels of levels 1 and 2. Package blas documents each.
func (s simd) vectorKernels() {
	s.begin("dot", "func(x, y []float64) float64")
	x, y, sums := base("x"), base("y"), s.zeros(4)
	s.each(length("x"), len(sums), func(p span) { VFMADD231PD(p.read(x), p.read(y), sums[p.pass]) })
	result(0, s.total(sums...))
	s.end()

	s.begin("sumAbs", "func(x []float64) float64")
	x, sums = base("x"), s.zeros(4)
	s.each(length("x"), len(sums), func(p span) {
		VADDPD(s.apply(VANDPD, s.words(math.MaxInt64), p.read(x)), sums[p.pass], sums[p.pass])
	})
	result(0, s.total(sums...))
	s.end()

	s.begin("axpy", "func(z []float64, a float64, x []float64)")
	z, x, a := base("z"), base("x"), s.scalar("a")
	s.each(length("z"), 4, func(p span) {
		sum := p.read(z)
		VFMADD231PD(p.read(x), a, sum)
		p.write(z, sum)
	})
	s.end()

	s.begin("scale", "func(z []float64, a float64, x []float64)")
	z, x, a = base("z"), base("x"), s.scalar("a")
	s.each(length("z"), 4, func(p span) { p.write(z, s.mul(a, p.read(x))) })
	s.end()

	s.begin("mul", "func(z, x, y []float64)")
	z, x, y = base("z"), base("x"), base("y")
	s.each(length("z"), 4, func(p span) { p.write(z, s.mul(p.read(x), p.read(y))) })
	s.end()

	s.rotate()
	s.exp()
	s.fourRows("dot4", true, false)
	s.fourRows("axpy4", false, true)
	s.fourRows("dotAxpy4", true, true)
}

func (s simd) rotate() {
	s.begin("rotate", "func(x, y []float64, cos, sin float64)")
	x, y, cos, sin := base("x"), base("y"), s.scalar("cos"), s.scalar("sin")
	s.each(length("x"), 2, func(p span) {
		a, b := p.read(x), p.read(y)
		first, second := s.mul(cos, a), s.mul(cos, b)
		VFMADD231PD(sin, b, first)
		VFNMADD231PD(sin, a, second)
		p.write(x, first)
		p.write(y, second)
	})
	s.end()
}

// Adding rounder to a small number leaves its nearest integer in the low bits.
const rounder = 0x1.8p52

// ln2High is ln 2 rounded to float64.
const ln2High = 0x1.62e42fefa39efp-1

// clampExponent limits x to just beyond where exp(x) is 0 or infinite, and keeps NaN.
func (s simd) clampExponent(x vector) vector {
	return s.apply(VMINPD, s.apply(VMAXPD, x, s.copy(s.constant(-746))), s.copy(s.constant(710)))
}

// nearest returns the integer nearest to x·factor, and that integer plus rounder.
func (s simd) nearest(x vector, factor float64) (whole, shifted vector) {
	shifted = s.copy(s.constant(rounder))
	VFMADD231PD(s.constant(factor), x, shifted)
	return s.sub(shifted, s.constant(rounder)), shifted
}

// timesPowerOfTwo multiplies each of values by 2^k, for an integer k within ±1100.
func (s simd) timesPowerOfTwo(k vector, values ...vector) {
	if s.wide() {
		for _, x := range values {
			VSCALEFPD(k, x, x)
		}
		return
	}
	half, _ := s.nearest(k, 0.5)
	for _, part := range []vector{half, s.sub(k, half)} {
		power := s.apply(VPSLLQ, U8(52), s.add(part, s.constant(rounder+1023)))
		for _, x := range values {
			VMULPD(power, x, x)
		}
	}
}

// taylor returns the sum of x^(k-first)/k! for k from first to last.
func (s simd) taylor(x vector, first, last int) vector {
	sum := s.copy(s.constant(1 / math.Gamma(float64(last+1))))
	for k := last - 1; k >= first; k-- {
		VFMADD213PD(s.constant(1/math.Gamma(float64(k+1))), x, sum)
	}
	return sum
}

func (s simd) exp() {
	s.begin("exp", "func(z, x []float64)")
	z, x := base("z"), base("x")
	s.each(length("z"), 1, func(p span) {
		rest := s.clampExponent(p.read(x))
		k, _ := s.nearest(rest, math.Log2E)
		VFNMADD231PD(s.constant(ln2High), k, rest)
		VFNMADD231PD(s.constant(math.Ln2-ln2High), k, rest)
		sum := s.taylor(rest, 0, 13)
		s.timesPowerOfTwo(k, sum)
		p.write(z, sum)
	})
	s.end()
}

// fourRows makes one pass over four rows of a matrix, to take their dot
// products with x, to add a combination of them to z, or both.
func (s simd) fourRows(name string, dot, axpy bool) {
	parameters, results := "a []float64, step int", ""
	if dot {
		parameters, results = parameters+", x []float64", "(d0, d1, d2, d3 float64)"
	}
	if axpy {
		parameters += ", z []float64, w0, w1, w2, w3 float64"
	}
	s.begin(name, fmt.Sprintf("func(%s) %s", parameters, results))
	rows, step := []Mem{base("a")}, stride("step")
	for i := range 3 {
		rows = append(rows, Mem{Base: address(rows[i].Idx(step, 1))})
	}
	var x, z Mem
	var sums, weights []vector
	counted := "z"
	if dot {
		x, sums, counted = base("x"), s.zeros(2*len(rows)), "x"
	}
	if axpy {
		z, weights = base("z"), []vector{s.scalar("w0"), s.scalar("w1"), s.scalar("w2"), s.scalar("w3")}
	}
	s.each(length(counted), 2, func(p span) {
		var factor, combination vector
		if dot {
			factor = p.read(x)
		}
		if axpy {
			combination = p.read(z)
		}
		for i, row := range rows {
			entries := p.read(row)
			if dot {
				VFMADD231PD(entries, factor, sums[2*i+p.pass])
			}
			if axpy {
				VFMADD231PD(entries, weights[i], combination)
			}
		}
		if axpy {
			p.write(z, combination)
		}
	})
	for i := range len(sums) / 2 {
		result(i, s.total(sums[2*i], sums[2*i+1]))
	}
	s.end()
}
