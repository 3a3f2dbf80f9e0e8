package arith

import (
	"math"
	"math/bits"
	"unsafe"
)

// This file works on unsigned integers stored as limbs, least significant first.

// addLimbs adds x to z, which may be longer, and returns the carry.
func addLimbs(z, x []uint64) (carry uint64) {
	for i, limb := range x {
		z[i], carry = bits.Add64(z[i], limb, carry)
	}
	return addWord(z[len(x):], carry)
}

// subLimbs subtracts x from z, which may be longer, and returns the borrow.
func subLimbs(z, x []uint64) (borrow uint64) {
	for i, limb := range x {
		z[i], borrow = bits.Sub64(z[i], limb, borrow)
	}
	return subWord(z[len(x):], borrow)
}

func addWord(z []uint64, carry uint64) uint64 {
	for i := 0; carry != 0 && i < len(z); i++ {
		z[i], carry = bits.Add64(z[i], carry, 0)
	}
	return carry
}

func subWord(z []uint64, borrow uint64) uint64 {
	for i := 0; borrow != 0 && i < len(z); i++ {
		z[i], borrow = bits.Sub64(z[i], borrow, 0)
	}
	return borrow
}

// negateLimbs replaces z by its two's complement.
func negateLimbs(z []uint64) {
	for i := range z {
		z[i] = ^z[i]
	}
	addWord(z, 1)
}

// addMul adds x·y to z[:len(x)] and returns the carry.
func addMul(z, x []uint64, y uint64) (carry uint64) {
	if z = z[:len(x)]; useADX() {
		return addMulADX(unsafe.SliceData(z), unsafe.SliceData(x), len(x), y)
	}
	for i, limb := range x {
		hi, lo := bits.Mul64(limb, y)
		lo, c := bits.Add64(lo, z[i], 0)
		hi, _ = bits.Add64(hi, 0, c)
		z[i], c = bits.Add64(lo, carry, 0)
		carry, _ = bits.Add64(hi, 0, c)
	}
	return carry
}

// subMul subtracts x·y from z[:len(x)] and returns the borrow.
func subMul(z, x []uint64, y uint64) (borrow uint64) {
	if z = z[:len(x)]; useADX() {
		return subMulADX(unsafe.SliceData(z), unsafe.SliceData(x), len(x), y)
	}
	for i, limb := range x {
		hi, lo := bits.Mul64(limb, y)
		lo, c := bits.Sub64(z[i], lo, 0)
		hi, _ = bits.Add64(hi, 0, c)
		z[i], c = bits.Sub64(lo, borrow, 0)
		borrow, _ = bits.Add64(hi, 0, c)
	}
	return borrow
}

// mulHigh sets z to the product of the fractions 0.x and 0.y, too small by less
// than 2·len(z) units of z[1]. It skips the half of the work that lies below z.
func mulHigh(z, x, y []uint64) {
	clear(z)
	x, y = top(x, len(z)-1), top(y, len(z)-1)
	for i, limb := range y {
		end := len(z) - len(y) + i
		part := top(x, end)
		z[end] = addMul(z[end-len(part):end], part, limb)
	}
}

// top returns the n most significant limbs of x, or all if there are fewer.
func top(x []uint64, n int) []uint64 { return x[max(0, len(x)-n):] }

// alignLimbs sets the fraction 0.z to 0.x·2^-shift, truncated.
func alignLimbs(z, x []uint64, shift int) {
	end := len(z) - shift/64
	if end <= 0 {
		clear(z)
		return
	}
	clear(z[end:])
	x = top(x, end)
	start, s := end-len(x), uint(shift%64)
	if start > 0 {
		clear(z[:start-1])
		z[start-1] = x[0] << 1 << (63 - s)
	}
	z = z[start:end]
	for i := 1; i < len(x); i++ {
		z[i-1] = x[i-1]>>s | x[i]<<1<<(63-s)
	}
	z[len(x)-1] = x[len(x)-1] >> s
}

// divideLimbs sets q to u/v and leaves the remainder in u, by Knuth's Algorithm D.
// The top bit of v is set, u has len(q)+len(v) limbs and its top ones are below v.
func divideLimbs(q, u, v []uint64) {
	n := len(v)
	for j := len(q) - 1; j >= 0; j-- {
		digit := quotientDigit(u[j+n], u[j+n-1], u[j+n-2], v[n-1], v[n-2])
		u[j+n] -= subMul(u[j:], v, digit)
		for u[j+n] != 0 {
			digit--
			addLimbs(u[j:j+n+1], v)
		}
		q[j] = digit
	}
}

// quotientDigit estimates (u2 u1 u0 ...)/(v1 v0 ...). It is never too small and seldom too large.
func quotientDigit(u2, u1, u0, v1, v0 uint64) uint64 {
	if u2 >= v1 {
		return 1<<64 - 1
	}
	digit, rest := bits.Div64(u2, u1, v1)
	hi, lo := bits.Mul64(digit, v0)
	_, borrow := bits.Sub64(u0, lo, 0)
	_, borrow = bits.Sub64(rest, hi, borrow)
	return digit - borrow
}

// sqrtLimbs sets z to twice the integer square root of a, limb by limb as on
// paper, and destroys a. One of a's top two bits is set, and z has len(a)/2+1 limbs.
func sqrtLimbs(z, a []uint64) {
	m := len(a) / 2
	head := sqrtWord(a[2*m-1], a[2*m-2])
	a[2*m-1] -= subMul(a[2*m-2:], []uint64{head}, head)
	clear(z)
	z[m], z[m-1] = 1, head<<1
	for i := m - 2; i >= 0; i-- {
		rest, twice := a[2*i:m+i+2], z[i:]
		k := len(rest) - 1
		digit := quotientDigit(rest[k]<<63|rest[k-1]>>1, rest[k-1]<<63|rest[k-2]>>1, rest[k-2]<<63|rest[k-3]>>1,
			z[m]<<63|z[m-1]>>1, z[m-1]<<63|z[m-2]>>1)
		twice[0] = digit
		rest[k] -= subMul(rest, twice, digit)
		addWord(twice, digit)
		for int64(rest[k]) < 0 {
			subWord(twice, 1)
			addLimbs(rest, twice)
			subWord(twice, 1)
		}
	}
}

// sqrtWord returns the integer square root of hi·2^64 + lo, for hi >= 2^62.
func sqrtWord(hi, lo uint64) uint64 {
	root := uint64(1<<64 - 1)
	if guess := math.Sqrt(float64(hi)) * 0x1p32 * (1 + 0x1p-50); guess < 0x1p64 {
		root = uint64(guess)
	}
	if hi < root {
		// A Newton step from above lands on the root or one past it.
		quotient, _ := bits.Div64(hi, lo, root)
		root = root>>1 + quotient>>1 + root&quotient&1
	}
	if squareHi, squareLo := bits.Mul64(root, root); squareHi > hi || squareHi == hi && squareLo > lo {
		root--
	}
	return root
}
