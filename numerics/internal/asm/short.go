package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Numbers of up to shortLimbs limbs fit the registers, and get straight-line code for each length.
const (
	shortLimbs = 8
	maxExp     = 1 << 30
)

var columns = []reg.GPPhysical{reg.R8, reg.R9, reg.RCX, reg.RDI, reg.R12, reg.R13, reg.R14, reg.R15, reg.R10}

// bySize emits body for each value of size from first to last, and a
// binary search among them. No body may fall through.
func bySize(first, last int, body func(n int)) {
	if first == last {
		body(first)
		return
	}
	middle, upper := (first+last)/2, newLabel("upper")
	CMPQ(size, U8(middle))
	JG(upper)
	bySize(first, middle, body)
	place(upper)
	bySize(middle+1, last, body)
}

// shortTriangle is triangle with its n+1 limbs in registers, which it returns.
func shortTriangle(n int) []reg.GPPhysical {
	z := columns[:n+1]
	MOVQ(limb(other, 0), multiplier)
	MULXQ(limb(factor, -1), z[0], z[1])
	for k := 2; k <= n; k++ {
		MULXQ(limb(factor, -k), low, high)
		MOVQ(limb(other, k-1), multiplier)
		XORL(z[k].As32(), z[k].As32())
		ADOXQ(high, z[0])
		for i := range k {
			MULXQ(limb(factor, i-k), low, high)
			ADCXQ(low, z[i])
			ADOXQ(high, z[i+1])
		}
		ADCQ(U8(0), z[k])
	}
	return z
}

// shortRound rounds the limbs of value, a guard limb first and the top one not
// zero, into the Multi z. Its exponent is exp, less the normalising shift.
func shortRound(value []reg.GPPhysical, exp Op) {
	n, shift, z := len(value)-1, other, factor
	LZCNTQ(value[n], shift)
	powerOfTwo(shift)
	MOVQ(parameter("z"), z)
	MOVQ(Mem{Base: z, Disp: multiLimbs}, z)
	MULXQ(value[0], low, value[0])
	ADDQ(low, low)
	for i := 1; i <= n; i++ {
		MULXQ(value[i], low, value[i])
		ADCQ(value[i-1], low)
		MOVQ(low, limb(z, i-1))
	}
	overflow, finish := newLabel("overflow"), newLabel("finish")
	JCS(overflow)
	place(finish)
	MOVQ(parameter("z"), z)
	NEGQ(shift)
	ADDQ(exp, shift)
	MOVQ(shift, Mem{Base: z, Disp: multiExp})
	succeed(true)
	place(overflow)
	BTSQ(U8(63), limb(z, n-1))
	DECQ(shift)
	JMP(finish)
}

func succeed(ok bool) {
	result, err := ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	MOVB(map[bool]U8{true: 1}[ok], result.Addr)
	RET()
}

// shortOperands loads the pointers x and y, and z's length as size. It refuses
// unless that is short and also the operands' length.
func shortOperands(x, y reg.Register, refuse LabelRef) {
	MOVQ(parameter("z"), low)
	MOVQ(Mem{Base: low, Disp: multiLength}, size)
	CMPQ(size, U8(shortLimbs))
	JG(refuse)
	MOVQ(parameter("x"), x)
	MOVQ(parameter("y"), y)
	for _, operand := range []reg.Register{x, y} {
		CMPQ(Mem{Base: operand, Disp: multiLength}, size)
		JNE(refuse)
	}
}

// refuseExtreme leaves an exponent near the limits, or of no ordinary number, to the general code.
func refuseExtreme(exp reg.Register, refuse LabelRef) {
	LEAQ(Mem{Base: exp, Disp: maxExp / 2}, high)
	CMPQ(high, U32(maxExp))
	JHI(refuse)
}

func shortMulKernel() {
	TEXT("shortMulADX", NOSPLIT, "func(z, x, y *uint64) bool")
	x, y, exp, refuse := reg.R8, reg.R9, AllocLocal(8), newLabel("refuse")
	shortOperands(x, y, refuse)
	MOVQ(Mem{Base: x, Disp: multiExp}, count)
	ADDQ(Mem{Base: y, Disp: multiExp}, count)
	refuseExtreme(count, refuse)
	MOVQ(count, exp)
	MOVQ(Mem{Base: x, Disp: multiSign}, count)
	IMULQ(Mem{Base: y, Disp: multiSign}, count)
	MOVQ(count, Mem{Base: low, Disp: multiSign})
	MOVQ(Mem{Base: x, Disp: multiLimbs}, factor)
	LEAQ(limbAt(factor, size, 0), factor)
	MOVQ(Mem{Base: y, Disp: multiLimbs}, other)
	bySize(2, shortLimbs, func(n int) { shortRound(shortTriangle(n), exp) })
	place(refuse)
	succeed(false)
}

// shortAddKernel has no branch that depends on the signs or on which operand is larger.
func shortAddKernel() {
	TEXT("shortAddADX", NOSPLIT, "func(z, x, y *uint64, xSign, ySign int) bool")
	x, y, shift, refuse := reg.R8, reg.R9, reg.R12, newLabel("refuse")
	exp, sign, padded := AllocLocal(8), AllocLocal(8), AllocLocal(8*(2*shortLimbs+2))
	shortOperands(x, y, refuse)
	MOVQ(Mem{Base: x, Disp: multiLimbs}, factor)
	MOVQ(Mem{Base: y, Disp: multiLimbs}, other)
	MOVQ(limbAt(factor, size, -1), low)
	CMPQ(low, limbAt(other, size, -1))
	MOVQ(Mem{Base: x, Disp: multiExp}, shift)
	MOVQ(shift, count)
	MOVQ(Mem{Base: y, Disp: multiExp}, multiplier)
	SBBQ(multiplier, shift)
	// If x is the smaller, going by exponent and top limb, the two change places.
	MOVQ(count, shift)
	CMOVQLT(multiplier, count)
	CMOVQLT(shift, multiplier)
	MOVQ(factor, low)
	CMOVQLT(other, factor)
	CMOVQLT(low, other)
	MOVQ(parameter("xSign"), low)
	CMOVQLT(parameter("ySign"), low)
	MOVQ(low, sign)
	refuseExtreme(count, refuse)
	MOVQ(count, exp)
	MOVQ(count, shift)
	SUBQ(multiplier, shift)
	IMUL3Q(U32(64), size, low)
	CMPQ(shift, low)
	JG(refuse)
	splitShift(shift)
	bySize(2, shortLimbs, func(n int) {
		// The scaled addend passes through memory, to be read so many limbs higher.
		XORL(x.As32(), x.As32())
		for i := range n {
			MULXQ(limb(other, i), low, columns[(i+1)%2])
			ORQ(columns[i%2], low)
			MOVQ(low, padded.Offset(8*(i+1)))
		}
		MOVQ(columns[n%2], padded.Offset(8*(n+1)))
		XORL(low.As32(), low.As32())
		MOVQ(low, padded)
		for i := n + 2; i <= 2*n; i++ {
			MOVQ(low, padded.Offset(8*i))
		}
		LEAQ(padded.Idx(shift, 8), other)
		shortSum(columns[:n+1], sign, refuse)
		SHLQ(U8(6), high)
		ADDQ(high, exp)
		shortRound(columns[:n+1], exp)
	})
	place(refuse)
	succeed(false)
}

// shortSum sets sum to the limbs at factor plus or minus those at other, which
// have a guard limb. If that carries out, it moves all down a limb and sets high to 1.
func shortSum(sum []reg.GPPhysical, sign Mem, refuse LabelRef) {
	n, negate := len(sum)-1, high
	MOVQ(parameter("xSign"), negate)
	XORQ(parameter("ySign"), negate)
	SARQ(U8(63), negate)
	for i, column := range sum {
		MOVQ(limb(other, i), column)
		XORQ(negate, column)
	}
	SUBQ(negate, sum[0])
	// Subtracting -1 borrows unless the guard limb was all ones; adding 0 never carries.
	SBBQ(low, low)
	NOTQ(low)
	ANDQ(negate, low)
	ADDQ(low, low)
	for i := range n {
		ADCQ(limb(factor, i), sum[i+1])
	}
	ADCQ(U8(0), high)
	JMI(refuse)
	for i := range n {
		CMOVQNE(sum[i+1], sum[i])
	}
	CMOVQNE(high, sum[n])
	TESTQ(sum[n], sum[n])
	JZ(refuse)
	MOVQ(parameter("z"), factor)
	MOVQ(sign, low)
	MOVQ(low, Mem{Base: factor, Disp: multiSign})
}
