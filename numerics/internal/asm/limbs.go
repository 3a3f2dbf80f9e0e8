package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The multiprecision kernels use MULX, which multiplies by DX and leaves the
// flags alone, and the two carry chains of ADX. They also shift by multiplying
// by a power of two. Package arith declares and documents them.
//
// They share subroutines, so their registers are fixed.
var (
	low, high, carry = reg.RAX, reg.RBX, reg.R8
	multiplier       = reg.RDX
	// A row reads count limbs at factor and at addend, and writes them at target.
	factor, addend, target, count = reg.RSI, reg.R9, reg.RDI, reg.RCX
)

// The layout of arith.Multi.
const (
	multiLimbs, multiLength, multiExp, multiSign = 0, 8, 24, 32
	multiSize                                    = 40
)

func limb(pointer reg.Register, i int) Mem { return Mem{Base: pointer, Disp: 8 * i} }

// limbAt is limb index+i.
func limbAt(pointer, index reg.Register, i int) Mem { return limb(pointer, i).Idx(index, 8) }

func parameter(name string) Mem {
	resolved, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

func limbKernels() {
	triangle()
	for _, kernel := range []struct {
		name string
		mode rowMode
	}{{"addMulADX", adding}, {"subMulADX", subtracting}} {
		TEXT(kernel.name, NOSPLIT, "func(z, x *uint64, n int, y uint64) uint64")
		MOVQ(parameter("z"), target)
		MOVQ(parameter("x"), factor)
		MOVQ(parameter("n"), count)
		MOVQ(parameter("y"), multiplier)
		XORQ(carry, carry)
		row(kernel.mode, target)
		Store(carry, ReturnIndex(0))
		RET()
	}
	TEXT("roundADX", NOSPLIT, "func(z, x *uint64, n int) int")
	MOVQ(parameter("x"), factor)
	round(nil)
	mulKernel()
	addKernel()
	shortMulKernel()
	shortAddKernel()
	dotKernel()
}

type rowMode int

const (
	setting     rowMode = iota // target = factor·multiplier + carry
	adding                     // target = source + factor·multiplier + carry
	subtracting                // target = source - factor·multiplier - carry
)

// run emits n limbs of a row, from limb first of factor and limb 0 of source
// and target, and leaves what carries out in carry.
func run(mode rowMode, source reg.Register, first, n int) {
	previous, next := reg.Register(carry), reg.Register(high)
	if n%2 == 1 {
		MOVQ(carry, high)
		previous, next = next, previous
	}
	XORL(low.As32(), low.As32())
	for i := range n {
		MULXQ(limb(factor, first+i), low, next)
		ADCXQ(previous, low)
		switch mode {
		case adding:
			ADOXQ(limb(source, i), low)
		case subtracting: // a - b is the complement of b plus the complement of a
			MOVQ(limb(source, i), previous)
			NOTQ(previous)
			ADOXQ(previous, low)
			NOTQ(low)
		}
		MOVQ(low, limb(target, i))
		previous, next = next, previous
	}
	MOVL(U32(0), low.As32())
	ADCXQ(low, carry)
	if mode != setting {
		ADOXQ(low, carry)
	}
}

// row emits a row of count limbs, and moves its pointers past them.
func row(mode rowMode, source reg.Register) {
	advance := func(n int) {
		run(mode, source, 0, n)
		ADDQ(U8(8*n), factor)
		ADDQ(U8(8*n), target)
		if mode != setting && source != target {
			ADDQ(U8(8*n), source)
		}
	}
	for n := 1; n < 8; n *= 2 {
		skip := newLabel("skip")
		TESTB(U8(n), count.As8())
		JZ(skip)
		advance(n)
		place(skip)
	}
	while(count, 8, func() { advance(8) })
}

// unrolledRows is how many rows of a product are written out in full.
const unrolledRows = 32

// The arguments of triangle, beside factor and target.
var size, other = reg.R10, reg.R11

// triangle is the subroutine that sets size+1 limbs at target to the top of the
// product of the size limbs that end at factor and the size limbs that start at
// other. Row k multiplies limb k-1 of other by the top k limbs of factor,
// whatever the size, so one unrolled sequence serves all sizes. The high half
// of the product next below a row is carried into the following one.
// It keeps target and size.
func triangle() {
	TEXT("triangleADX", NOSPLIT|NOFRAME, "func()")
	done := newLabel("done")
	MOVQ(limb(other, 0), multiplier)
	MULXQ(limb(factor, -1), low, high)
	MOVQ(low, limb(target, 0))
	MOVQ(high, limb(target, 1))
	for k := 2; k <= unrolledRows; k++ {
		CMPQ(size, U8(k))
		JL(done)
		MULXQ(limb(factor, -k), low, carry)
		MOVQ(limb(other, k-1), multiplier)
		run(adding, target, -k, k)
		MOVQ(carry, limb(target, k))
	}
	k, loop := addend, newLabel("loop")
	MOVQ(U32(unrolledRows), k)
	place(loop)
	CMPQ(size, k)
	JLE(done)
	INCQ(k)
	IMUL3Q(U32(8), k, low)
	SUBQ(low, factor)
	MULXQ(limb(factor, 0), low, carry)
	MOVQ(limbAt(other, k, -1), multiplier)
	MOVQ(k, count)
	row(adding, target)
	MOVQ(carry, limb(target, 0))
	IMUL3Q(U32(8), k, low)
	SUBQ(low, target)
	JMP(loop)
	place(done)
	RET()
}

func callTriangle() { CALL(LabelRef("·triangleADX(SB)")) }

// powerOfTwo sets multiplier to 2^(exponent mod 64).
func powerOfTwo(exponent reg.Register) {
	MOVL(U32(1), multiplier.As32())
	SHLXQ(exponent, multiplier, multiplier)
}

// round ends a function: it shifts the n+1 limbs at factor left until the top
// bit is set, rounds them into the n limbs of z and returns the shift, plus any offset.
func round(offset reg.Register) {
	shift, done := other, newLabel("done")
	MOVQ(parameter("n"), count)
	MOVQ(parameter("z"), target)
	LZCNTQ(limbAt(factor, count, 0), shift)
	powerOfTwo(shift)
	MULXQ(limb(factor, 0), low, carry)
	ADDQ(low, low)
	ADCQ(U8(0), carry)
	ADDQ(U8(8), factor)
	row(setting, nil)
	TESTQ(carry, carry)
	JZ(done)
	BTSQ(U8(63), limb(target, -1))
	DECQ(shift)
	place(done)
	if offset != nil {
		ADDQ(offset, shift)
	}
	Store(shift, ReturnIndex(0))
	RET()
}

func mulKernel() {
	TEXT("mulADX", NOSPLIT, "func(z, x, y, work *uint64, n, size int) int")
	MOVQ(parameter("size"), size)
	MOVQ(parameter("x"), factor)
	LEAQ(limbAt(factor, size, 0), factor)
	MOVQ(parameter("y"), other)
	MOVQ(parameter("work"), target)
	callTriangle()
	SUBQ(parameter("n"), size)
	LEAQ(limbAt(target, size, 0), factor)
	round(nil)
}

// splitShift restates a right shift as a left shift by multiplier and then a
// right shift by whole limbs, whose number it leaves in shift.
func splitShift(shift reg.Register) {
	NEGQ(shift)
	powerOfTwo(shift)
	SARQ(U8(6), shift)
	NEGQ(shift)
}

func addKernel() {
	TEXT("addADX", NOSPLIT, "func(z, x, y, work *uint64, n, shift, signs int) int")
	skipped, guard, aligned := size, other, newLabel("aligned")
	MOVQ(parameter("shift"), skipped)
	splitShift(skipped)
	MOVQ(parameter("y"), factor)
	LEAQ(limbAt(factor, skipped, 0), factor)
	XORL(carry.As32(), carry.As32())
	XORL(guard.As32(), guard.As32())
	CMPQ(skipped, U8(1))
	JL(aligned)
	MULXQ(limb(factor, -1), guard, carry)
	JE(aligned)
	MULXQ(limb(factor, -2), low, high)
	ORQ(high, guard)
	place(aligned)
	MOVQ(parameter("x"), addend)
	MOVQ(parameter("work"), target)
	ADDQ(U8(8), target)
	MOVQ(parameter("n"), count)
	SUBQ(skipped, count)

	subtract, finish, unusual := newLabel("subtract"), newLabel("finish"), newLabel("unusual")
	rest := func(instruction func(Op, Op)) {
		while(skipped, 1, func() {
			MOVQ(limb(addend, 0), low)
			instruction(carry, low)
			MOVQ(low, limb(target, 0))
			MOVL(U32(0), carry.As32())
			ADCQ(carry, carry)
			ADDQ(U8(8), addend)
			ADDQ(U8(8), target)
		})
	}
	offset := skipped
	CMPQ(parameter("signs"), U8(0))
	JL(subtract)
	MOVQ(guard, limb(target, -1))
	row(adding, addend)
	rest(ADDQ)
	MOVQ(carry, limb(target, 0))
	IMUL3Q(I32(-64), carry, offset)
	JMP(finish)

	place(subtract)
	NEGQ(guard)
	ADCQ(U8(0), carry)
	MOVQ(guard, limb(target, -1))
	row(subtracting, addend)
	rest(SUBQ)
	TESTQ(carry, carry)
	JNZ(unusual)
	CMPQ(limb(target, -1), U8(0))
	JE(unusual)

	place(finish)
	MOVQ(parameter("work"), factor)
	LEAQ(limbAt(factor, carry, 0), factor)
	round(offset)
	place(unusual)
	MOVL(U32(64), low.As32())
	Store(low, ReturnIndex(0))
	RET()
}
