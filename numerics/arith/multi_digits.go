package arith

import (
	"unsafe"

	"github.com/kernsweep/kernsweep/numerics/cpu"
)

// AVX-512's IFMA multiplies eight pairs of 52-bit digits at once. This file
// feeds it the terms of a dot product and turns its columns back into limbs.

const digitBits = 52

// digitsPay reports whether IFMA repays the change of base.
func digitsPay(terms, limbs int) bool {
	return terms*limbs*limbs >= 200+16*limbs && limbs >= 3 && limbs <= 800 && useADX() && cpu.IFMA()
}

// setDigitDot starts the sum at x·y. No factor may be shorter than the result.
func (a *accumulator) setDigitDot(f *multiField, x, y []Multi) {
	digits := (64*a.limbs + 31 + digitBits - 1) / digitBits
	// A term adds up to 2·(digits+8) digits to a column, which has 11 bits to spare.
	blocks, batch := (digits+7)/8, 1020/(digits+8)
	columns := 8 * (blocks + 1)
	if size := 2*columns + batch*(8+16*blocks); len(f.digits) < size {
		f.digits = make([]uint64, size+8)
		f.digits = f.digits[-uintptr(unsafe.Pointer(&f.digits[0]))%64/8:]
	}
	clear(f.digits[:2*columns])
	sums, carries, records := f.digits[:columns], f.digits[columns:2*columns], f.digits[2*columns:]
	for i := 0; i < len(x); i += batch {
		dotIFMA(&x[i], &y[i], min(batch, len(x)-i), a.exp, digits, blocks, &records[0], &sums[0], &carries[0])
	}

	position, carry := uint(64*(guardLimbs+a.limbs)-digitBits*(digits+1)), int64(0)
	limbs, pending := a.positive, uint64(0)
	for c := digits; c >= 0; c-- {
		column := int64(sums[c]) + carry
		carry = column>>digitBits + int64(carries[c])
		digit, offset := uint64(column)&(1<<digitBits-1), position%64
		pending |= digit << offset
		limbs[position/64] = pending
		if offset >= 64-digitBits {
			pending = digit >> ((64 - offset) % 64)
		}
		position += digitBits
	}
	// A negative total borrows from the top limb, so that is raised in both sums.
	top := len(limbs) - 1
	limbs[top-1], limbs[top], a.negative[top] = uint64(carry), uint64(1+carry>>63), 1
}
