package arith

import "github.com/kernsweep/kernsweep/numerics/cpu"

// The generator of this package's assembly is in ../internal/asm.

func init() {
	doubleKernelSets[cpu.AVX2] = doubleKernels{
		dot: doubleDotAVX2, compensatedDot: compensatedDotAVX2, sumAbs: doubleSumAbsAVX2, addScaled: doubleAddScaledAVX2,
		scale: doubleScaleAVX2, mul: doubleMulAVX2, rotate: doubleRotateAVX2, exp: doubleExpAVX2,
	}
	doubleKernelSets[cpu.AVX512] = doubleKernels{
		dot: doubleDotAVX512, compensatedDot: compensatedDotAVX512, sumAbs: doubleSumAbsAVX512, addScaled: doubleAddScaledAVX512,
		scale: doubleScaleAVX512, mul: doubleMulAVX512, rotate: doubleRotateAVX512, exp: doubleExpAVX512,
	}
}

func doubleDotAVX2(x, y []Double) (hi, lo float64)
func compensatedDotAVX2(x, y []float64) (hi, lo float64)
func doubleSumAbsAVX2(x []Double) (hi, lo float64)
func doubleAddScaledAVX2(z []Double, hi, lo float64, x []Double)
func doubleScaleAVX2(z []Double, hi, lo float64, x []Double)
func doubleMulAVX2(z, x, y []Double)
func doubleRotateAVX2(x, y []Double, cosHi, cosLo, sinHi, sinLo float64)
func doubleExpAVX2(z, x, powers []Double)

func doubleDotAVX512(x, y []Double) (hi, lo float64)
func compensatedDotAVX512(x, y []float64) (hi, lo float64)
func doubleSumAbsAVX512(x []Double) (hi, lo float64)
func doubleAddScaledAVX512(z []Double, hi, lo float64, x []Double)
func doubleScaleAVX512(z []Double, hi, lo float64, x []Double)
func doubleMulAVX512(z, x, y []Double)
func doubleRotateAVX512(x, y []Double, cosHi, cosLo, sinHi, sinLo float64)
func doubleExpAVX512(z, x, powers []Double)

func useADX() bool { return cpu.Active() >= cpu.AVX2 }

// triangleADX is a subroutine of the others, with its arguments in registers.
func triangleADX() //nolint:unused // only assembly calls it

// addMulADX and subMulADX are addMul and subMul on n limbs.
//
//go:noescape
func addMulADX(z, x *uint64, n int, y uint64) uint64

//go:noescape
func subMulADX(z, x *uint64, n int, y uint64) uint64

// roundADX shifts the n+1 limbs of x, whose top one is not zero, left until the
// top bit is set. It rounds them into the n limbs of z and returns the shift.
//
//go:noescape
func roundADX(z, x *uint64, n int) int

// mulADX rounds likewise the product of x and y, which have size >= n limbs.
//
//go:noescape
func mulADX(z, x, y, work *uint64, n, size int) int

// addADX rounds likewise x + signs·y·2^-shift, for a shift of at most 64n. It
// returns 64 and leaves z alone if that is negative or its top limb cancels.
//
//go:noescape
func addADX(z, x, y, work *uint64, n, shift, signs int) int

// dotADX is accumulator.add for each of some terms. It stops at a factor that
// is too short, and returns the number of terms that are left.
//
//go:noescape
func dotADX(x, y *Multi, terms, exp, n int, product, positive, negative *uint64) int

// shortMulADX and shortAddADX are Mul and add for ordinary numbers of one length
// that fits the registers. They report whether they did the job.
//
//go:noescape
func shortMulADX(z, x, y *Multi) bool

//go:noescape
func shortAddADX(z, x, y *Multi, xSign, ySign int) bool

// dotIFMA adds terms below 2^exp to the columns 0 to digits of a sum in base
// 2^52. Column c is sums[c] + carries[c]·2^52.
//
//go:noescape
func dotIFMA(x, y *Multi, terms, exp, digits, blocks int, records, sums, carries *uint64)
