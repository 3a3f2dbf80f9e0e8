package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// dotKernel keeps its loop's state in its arguments, as a short product takes every register.
func dotKernel() {
	TEXT("dotADX", NOSPLIT, "func(x, y *uint64, terms, exp, n int, product, positive, negative *uint64) int")
	scale, end := AllocLocal(8), AllocLocal(8)
	loop, long, ripple, next, done := newLabel("loop"), newLabel("long"), newLabel("ripple"), newLabel("next"), newLabel("done")
	place(loop)
	prepareTerm(scale, end, next, done)
	CMPQ(size, U8(shortLimbs))
	JG(long)
	bySize(1, shortLimbs, func(n int) {
		product := shortTriangle(n)
		MOVQ(scale, multiplier)
		MOVQ(end, factor)
		XORL(low.As32(), low.As32())
		for i, column := range product {
			MULXQ(column, low, column)
			if i > 0 {
				ADOXQ(product[i-1], low)
			}
			ADCXQ(limb(factor, i-n-1), low)
			MOVQ(low, limb(factor, i-n-1))
		}
		MOVL(U32(0), low.As32())
		ADOXQ(low, product[n])
		ADCQ(product[n], limb(factor, 0))
		JMP(ripple)
	})

	place(long)
	MOVQ(parameter("product"), target)
	callTriangle()
	MOVQ(target, factor)
	MOVQ(scale, multiplier)
	LEAQ(Mem{Base: size, Disp: 1}, count)
	IMUL3Q(I32(-8), count, target)
	ADDQ(end, target)
	XORL(carry.As32(), carry.As32())
	row(adding, target)
	MOVQ(target, factor)
	ADDQ(carry, limb(factor, 0))

	place(ripple)
	LEAQ(limb(factor, 1), factor)
	ADCQ(U8(0), limb(factor, 0))
	JCS(ripple)
	place(next)
	ADDQ(U8(multiSize), parameter("x"))
	ADDQ(U8(multiSize), parameter("y"))
	DECQ(parameter("terms"))
	JNZ(loop)
	place(done)
	Store(Load(Param("terms"), low), ReturnIndex(0))
	RET()
}

// prepareTerm sets the arguments of triangle, the power of two that aligns the
// product, and the limb of the right sum above the product's last.
func prepareTerm(scale, end Mem, negligible, tooShort LabelRef) {
	x, y, shift := reg.R12, reg.R13, reg.R15
	MOVQ(parameter("x"), x)
	MOVQ(parameter("y"), y)
	MOVQ(parameter("exp"), shift)
	SUBQ(Mem{Base: x, Disp: multiExp}, shift)
	SUBQ(Mem{Base: y, Disp: multiExp}, shift)
	// size = n + min(0, (67 - shift)/64), as in termLimbs
	MOVL(U32(67), size.As32())
	SUBQ(shift, size)
	SARQ(U8(6), size)
	MOVL(U32(0), low.As32())
	CMOVQPL(low, size)
	MOVQ(parameter("n"), count)
	ADDQ(count, size)
	JLE(negligible)
	MOVQ(Mem{Base: x, Disp: multiLength}, low)
	MOVQ(Mem{Base: y, Disp: multiLength}, high)
	CMPQ(low, size)
	JL(tooShort)
	SUBQ(size, high)
	JL(tooShort)
	MOVQ(Mem{Base: x, Disp: multiLimbs}, factor)
	LEAQ(limbAt(factor, low, 0), factor)
	MOVQ(Mem{Base: y, Disp: multiLimbs}, other)
	LEAQ(limbAt(other, high, 0), other)

	MOVQ(Mem{Base: x, Disp: multiSign}, low)
	CMPQ(low, Mem{Base: y, Disp: multiSign})
	MOVQ(parameter("positive"), low)
	CMOVQNE(parameter("negative"), low)
	splitShift(shift)
	MOVQ(multiplier, scale)
	SUBQ(shift, count)
	const guardLimbs = 3
	LEAQ(limbAt(low, count, guardLimbs), low)
	MOVQ(low, end)
}
