package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The double-double kernels follow the scalar code of package arith, which
// declares them. A []float64 in these signatures stands for a []Double.

// double is a vector of double-double numbers.
type double struct{ hi, lo vector }

func (s simd) twoSum(a, b vector) double {
	sum := s.add(a, b)
	part := s.sub(sum, a)
	return double{sum, s.add(s.sub(a, s.sub(sum, part)), s.sub(b, part))}
}

func (s simd) quickSum(a, b vector) double {
	sum := s.add(a, b)
	return double{sum, s.sub(b, s.sub(sum, a))}
}

func (s simd) twoProduct(a vector, b Op) double {
	product := s.mul(a, b)
	rest := s.copy(product)
	VFMSUB231PD(b, a, rest)
	return double{product, rest}
}

// product returns x·y, not yet normalised.
func (s simd) product(x, y double) double {
	z := s.twoProduct(x.hi, y.hi)
	cross := s.mul(x.hi, y.lo)
	VFMADD231PD(x.lo, y.hi, cross)
	return double{z.hi, s.add(z.lo, cross)}
}

// sum returns x + y, not yet normalised, to a few units of 2^-106 of the larger.
func (s simd) sum(x, y double) double {
	z := s.twoSum(x.hi, y.hi)
	return double{z.hi, s.add(x.lo, s.add(z.lo, y.lo))}
}

func (s simd) normal(x double) double { return s.quickSum(x.hi, x.lo) }

// normalSum is the normalised x + y. The high parts may cancel to below the low ones.
func (s simd) normalSum(x, y double) double {
	z := s.sum(x, y)
	return s.twoSum(z.hi, z.lo)
}

// pairSpan is a span of two vectors, which hold one double between them.
type pairSpan [2]span

func (p pairSpan) read(array Mem) double {
	a, b := p[0].read(array), p[1].read(array)
	return double{p[0].apply(VUNPCKLPD, b, a), p[0].apply(VUNPCKHPD, b, a)}
}

func (p pairSpan) write(array Mem, x double) {
	p[0].write(array, p[0].apply(VUNPCKLPD, x.lo, x.hi))
	p[1].write(array, p[0].apply(VUNPCKHPD, x.lo, x.hi))
}

// eachDouble runs body over count double-double numbers. It destroys count.
func (s simd) eachDouble(count reg.Register, body func(pairSpan)) {
	offset, done := GP64(), newLabel("done")
	XORQ(offset, offset)
	while(count, s.lanes, func() {
		body(pairSpan{{s, offset, 0, nil}, {s, offset, 1, nil}})
		ADDQ(U32(2*s.bytes()), offset)
	})
	ADDQ(count, count)
	JZ(done)
	first := GP64()
	MOVQ(U32(s.lanes), first)
	CMPQ(count, first)
	CMOVQLT(count, first)
	SUBQ(first, count)
	body(pairSpan{{s, offset, 0, s.mask(first)}, {s, offset, 1, s.mask(count)}})
	place(done)
}

// reduction writes a kernel that returns the sum of the terms that loop passes to add.
func (s simd) reduction(name, parameters string, loop func(add func(double))) {
	s.begin(name, "func("+parameters+") (hi, lo float64)")
	total := double{s.zero(), s.zero()}
	loop(func(term double) {
		next := s.sum(total, term)
		VMOVUPD(next.hi, total.hi)
		VMOVUPD(next.lo, total.lo)
	})
	for _, exchange := range s.exchanges() {
		total = s.sum(total, double{exchange(total.hi), exchange(total.lo)})
	}
	total = s.twoSum(total.hi, total.lo)
	result(0, total.hi)
	result(1, total.lo)
	s.end()
}

func (s simd) doubleKernels() {
	s.reduction("doubleDot", "x, y []float64", func(add func(double)) {
		x, y := base("x"), base("y")
		s.eachDouble(length("x"), func(p pairSpan) { add(s.product(p.read(x), p.read(y))) })
	})
	s.reduction("compensatedDot", "x, y []float64", func(add func(double)) {
		x, y := base("x"), base("y")
		s.each(length("x"), 1, func(p span) { add(s.twoProduct(p.read(x), p.read(y))) })
	})
	s.reduction("doubleSumAbs", "x []float64", func(add func(double)) {
		x := base("x")
		s.eachDouble(length("x"), func(p pairSpan) {
			term := p.read(x)
			sign := s.apply(VANDPD, s.words(1<<63), term.hi)
			add(double{s.apply(VXORPD, sign, term.hi), s.apply(VXORPD, sign, term.lo)})
		})
	})

	s.begin("doubleAddScaled", "func(z []float64, hi, lo float64, x []float64)")
	z, x, a := base("z"), base("x"), double{s.scalar("hi"), s.scalar("lo")}
	s.eachDouble(length("z"), func(p pairSpan) { p.write(z, s.normalSum(s.product(a, p.read(x)), p.read(z))) })
	s.end()

	s.begin("doubleScale", "func(z []float64, hi, lo float64, x []float64)")
	z, x, a = base("z"), base("x"), double{s.scalar("hi"), s.scalar("lo")}
	s.eachDouble(length("z"), func(p pairSpan) { p.write(z, s.normal(s.product(a, p.read(x)))) })
	s.end()

	s.begin("doubleMul", "func(z, x, y []float64)")
	z, x, y := base("z"), base("x"), base("y")
	s.eachDouble(length("z"), func(p pairSpan) { p.write(z, s.normal(s.product(p.read(x), p.read(y)))) })
	s.end()

	s.doubleRotate()
	s.doubleExp()
}

func (s simd) doubleRotate() {
	s.begin("doubleRotate", "func(x, y []float64, cosHi, cosLo, sinHi, sinLo float64)")
	x, y := base("x"), base("y")
	// Reading the factors anew keeps AVX2 within its registers.
	factor := func(name string) double { return double{s.scalar(name + "Hi"), s.scalar(name + "Lo")} }
	s.eachDouble(length("x"), func(p pairSpan) {
		a, b := p.read(x), p.read(y)
		p.write(x, s.normalSum(s.product(factor("cos"), a), s.product(factor("sin"), b)))
		negated := double{s.apply(VXORPD, s.words(1<<63), a.hi), s.apply(VXORPD, s.words(1<<63), a.lo)}
		p.write(y, s.normalSum(s.product(factor("cos"), b), s.product(factor("sin"), negated)))
	})
	s.end()
}

// gather loads from one address per lane, 8·index bytes after array.
func (s simd) gather(array Mem, index vector) vector {
	z := s.zero()
	if s.wide() {
		all := K()
		KXNORW(all, all, all)
		VGATHERQPD(array.Idx(index, 8), all, z)
		return z
	}
	all := s.copy(s.words(math.MaxUint64))
	VGATHERQPD(all, array.Idx(index, 8), z)
	VPOR(all, index, all) // keeps the three registers distinct, as the instruction demands
	return z
}

func (s simd) doubleExp() {
	const (
		steps     = 1024
		ln2Middle = 0x1.abc9e3b39803fp-56
		sixth     = 0x1.5555555555555p-3
	)
	s.begin("doubleExp", "func(z, x, powers []float64)")
	z, x, powers := base("z"), base("x"), base("powers")
	s.eachDouble(length("z"), func(p pairSpan) {
		argument := p.read(x)
		high := s.clampExponent(argument.hi)
		low := s.apply(VMINPD, s.constant(0x1p-40), s.apply(VMAXPD, s.constant(-0x1p-40), argument.lo))
		k, shifted := s.nearest(high, steps*math.Log2E)
		VFNMADD231PD(s.constant(ln2High/steps), k, high)
		middle := s.twoProduct(k, s.constant(-ln2Middle/steps))
		VFNMADD231PD(s.constant((math.Ln2-ln2High-ln2Middle)/steps), k, middle.lo)
		small := s.twoSum(low, middle.hi)
		r := s.twoSum(high, small.hi)
		r.lo = s.add(r.lo, s.add(small.lo, middle.lo))

		series := s.quickSum(s.copy(s.constant(sixth)), s.mul(r.hi, s.taylor(r.hi, 4, 7)))
		series.lo = s.add(series.lo, s.constant(1.0/6-sixth))
		timesR := func(x double) double {
			z := s.twoProduct(x.hi, r.hi)
			VFMADD231PD(x.lo, r.hi, z.lo)
			return z
		}
		for _, coefficient := range []float64{0.5, 1} {
			term := timesR(series)
			series = s.quickSum(s.copy(s.constant(coefficient)), term.hi)
			series.lo = s.add(series.lo, term.lo)
		}
		series = timesR(series)
		VFMADD231PD(r.lo, series.hi, r.lo)
		series.lo = s.add(series.lo, r.lo)

		index := s.apply(VPSLLQ, U8(1), s.apply(VANDPD, s.words(steps-1), shifted))
		power := double{s.gather(powers, index), s.gather(powers.Offset(8), index)}
		change := s.product(power, series)
		value := s.quickSum(power.hi, change.hi)
		value = s.quickSum(value.hi, s.add(value.lo, s.add(power.lo, change.lo)))
		twos, _ := s.nearest(s.sub(k, s.constant((steps-1)/2.0)), 1.0/steps)
		s.timesPowerOfTwo(twos, value.hi, value.lo)
		p.write(z, value)
	})
	s.end()
}
