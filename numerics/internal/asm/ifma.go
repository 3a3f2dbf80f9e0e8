package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// IFMA multiplies 52-bit digits. The kernel first cuts both factors of each term
// into blocks of eight digits, most significant first, with x shifted to align
// the term. A term's record is a header, which says how many leading blocks of
// the sum it misses, and then blocks of x and y in turn. Positive terms fill
// the records from the front and negative ones from the back.
//
// It then finds eight columns of the sum at a time. The product of a block of x
// with digit j of a block of y belongs j columns to the right, but each j has
// its own accumulator, so lanes move only once, after all terms.
const (
	digitBits  = 52
	blockBits  = 8 * digitBits
	blockBytes = blockBits / 8
	pairSize   = 128
	headerSize = 64
)

var zmm = simd{name: "IFMA", lanes: 8}

func ifmaKernel() {
	zmm.begin("dot", "func(x, y *uint64, terms, exp, digits, blocks int, records, sums, carries *uint64)")
	recordSize, front, back := AllocLocal(8), GP64(), GP64()
	IMUL3Q(U32(pairSize), integer("blocks"), back)
	ADDQ(U8(headerSize), back)
	MOVQ(back, recordSize)
	IMULQ(parameter("terms"), back)
	MOVQ(parameter("records"), front)
	ADDQ(front, back)
	last := AllocLocal(8)
	MOVQ(back, last)
	writeRecords(front, back, recordSize)

	diagonal, digits, spilled := GP64(), integer("digits"), zmm.zero()
	XORQ(diagonal, diagonal)
	loop, flush := newLabel("diagonal"), newLabel("flush")
	place(loop)
	totals := zmm.zeros(9)
	for rows := 8; rows > 0; rows-- {
		fewer := newLabel("fewer")
		CMPQ(digits, U8(rows))
		JL(fewer)
		multiplyRecords(totals[:rows+1], address(Mem{Base: back}), last, recordSize, diagonal)
		for _, total := range totals[:rows+1] {
			VPSUBQ(total, zmm.zero(), total)
		}
		multiplyRecords(totals[:rows+1], integer("records"), front, recordSize, diagonal)
		JMP(flush)
		place(fewer)
	}
	place(flush)
	addColumns(totals, spilled, diagonal)
	ADDQ(U32(pairSize), diagonal)
	SUBQ(U8(8), digits)
	JGE(loop) // the last digit's low half is one column more
	zmm.end()
}

// cutter cuts a number into blocks. It reads the 64 bytes that end one byte above a block.
type cutter struct {
	window, below reg.GPVirtual
	shifts        vector
}

// digitOffset is the position in the window of the lowest bit of an unshifted digit.
func digitOffset(digit int) uint64 { return uint64(512 - 8 - digitBits*(digit+1)) }

func digitTable(entry func(offset uint64) uint64) vector {
	words := make([]uint64, 8)
	for digit := range words {
		words[digit] = entry(digitOffset(digit))
	}
	return zmm.copy(table(words...))
}

// newCutter starts at the top of the Multi at number, shifted right by whole bytes.
func newCutter(number reg.Register, bytes Op, shifts vector) cutter {
	c := cutter{window: GP64(), below: GP64(), shifts: shifts}
	IMUL3Q(I32(-8), Mem{Base: number, Disp: multiLength}, c.below)
	ADDQ(U8(63), c.below)
	SUBQ(bytes, c.below)
	MOVQ(Mem{Base: number, Disp: multiLimbs}, c.window)
	SUBQ(c.below, c.window)
	return c
}

// cut writes the next block. Of the window's bytes it reads those in valid that are not below the number.
func (c cutter) cut(to Mem, valid reg.Register, spread vector) {
	skipped, inside, mask, block := GP64(), GP64(), K(), ZMM()
	XORL(skipped.As32(), skipped.As32())
	TESTQ(c.below, c.below)
	CMOVQGT(c.below, skipped)
	SHRXQ(skipped, valid, inside)
	SHLXQ(skipped, inside, inside)
	KMOVQ(inside, mask)
	VMOVDQU8_Z(Mem{Base: c.window}, mask, block)
	VPERMB(block, spread, block)
	VPSRLVQ(c.shifts, block, block)
	VMOVDQU64(block, to)
	SUBQ(U8(blockBytes), c.window)
	ADDQ(U8(blockBytes), c.below)
}

func writeRecords(front, back reg.Register, recordSize Mem) {
	spread := digitTable(func(offset uint64) uint64 { return offset/8*0x0101010101010101 + 0x0706050403020100 })
	shifts := digitTable(func(offset uint64) uint64 { return offset % 8 })
	x, y, loop, next := integer("x"), integer("y"), newLabel("term"), newLabel("next")
	place(loop)
	shift, missed, blocks, spare := integer("exp"), GP64(), integer("blocks"), GP64()
	SUBQ(Mem{Base: x, Disp: multiExp}, shift)
	SUBQ(Mem{Base: y, Disp: multiExp}, shift)
	IMUL3Q(U32(digitBits), integer("digits"), spare)
	CMPQ(shift, spare)
	JGE(next)
	IMUL3Q(U32(1<<32/blockBits+1), shift, missed)
	SHRQ(U8(32), missed)
	IMUL3Q(U32(blockBits), missed, spare)
	SUBQ(spare, shift)
	SUBQ(missed, blocks)

	record := claimRecord(x, y, front, back, recordSize)
	IMUL3Q(U32(pairSize), missed, missed)
	MOVQ(missed, Mem{Base: record})
	MOVL(shift.As32(), spare.As32())
	ANDQ(U8(7), spare)
	SHRQ(U8(3), shift)
	xCutter := newCutter(x, shift, zmm.apply(VPADDQ, shifts, zmm.apply(VPBROADCASTQ, spare)))
	yCutter := newCutter(y, U8(0), shifts)
	valid, all, more := GP64(), GP64(), newLabel("block")
	MOVQ(U64(1<<63-1), valid)
	yCutter.cut(Mem{Base: record, Disp: headerSize + 64}, valid, spread)
	SHRXQ(shift, valid, valid)
	xCutter.cut(Mem{Base: record, Disp: headerSize}, valid, spread)
	DECQ(blocks)
	JZ(next)
	MOVQ(I32(-1), all)
	place(more)
	ADDQ(U32(pairSize), record)
	yCutter.cut(Mem{Base: record, Disp: headerSize + 64}, all, spread)
	xCutter.cut(Mem{Base: record, Disp: headerSize}, all, spread)
	DECQ(blocks)
	JNZ(more)
	place(next)
	ADDQ(U8(multiSize), x)
	ADDQ(U8(multiSize), y)
	DECQ(parameter("terms"))
	JNZ(loop)
}

// claimRecord takes the record at the end that the term's sign says, without a branch.
func claimRecord(x, y, front, back reg.Register, recordSize Mem) reg.Register {
	record, after, sign := GP64(), GP64(), GP64()
	MOVQ(back, record)
	SUBQ(recordSize, record)
	MOVQ(front, after)
	ADDQ(recordSize, after)
	MOVQ(Mem{Base: x, Disp: multiSign}, sign)
	CMPQ(sign, Mem{Base: y, Disp: multiSign})
	CMOVQNE(record, back)
	CMOVQEQ(front, record)
	CMOVQEQ(after, front)
	return record
}

// multiplyRecords adds the products of all pairs of blocks that meet on a diagonal.
func multiplyRecords(totals []vector, record reg.Register, end Op, recordSize Mem, diagonal reg.Register) {
	term, pair, next, test := newLabel("term"), newLabel("pair"), newLabel("next"), newLabel("test")
	JMP(test)
	place(term)
	x, y := address(Mem{Base: record, Disp: headerSize}), GP64()
	MOVQ(diagonal, y)
	SUBQ(Mem{Base: record}, y)
	JL(next)
	ADDQ(x, y)
	place(pair)
	block := zmm.copy(Mem{Base: x})
	for j := range len(totals) - 1 {
		digit := zmm.apply(VPBROADCASTQ, Mem{Base: y, Disp: 64 + 8*j})
		VPMADD52HUQ(digit, block, totals[j])
		VPMADD52LUQ(digit, block, totals[j+1])
	}
	ADDQ(U32(pairSize), x)
	SUBQ(U32(pairSize), y)
	CMPQ(y, record)
	JHI(pair)
	place(next)
	ADDQ(recordSize, record)
	place(test)
	CMPQ(record, end)
	JCS(term)
}

// addColumns moves totals[j] right by j lanes and adds them to the diagonal's
// columns, with what spilled over from the diagonal before.
func addColumns(totals []vector, spilled vector, diagonal reg.Register) {
	zero, offset := zmm.zero(), address(Mem{Base: diagonal})
	SHRQ(U8(1), offset)
	sums, carries := Mem{Base: integer("sums")}.Idx(offset, 1), Mem{Base: integer("carries")}.Idx(offset, 1)
	sum := zmm.apply(VPADDQ, sums, zmm.apply(VPADDQ, totals[0], spilled))
	VMOVDQA64(totals[8], spilled)
	for j := 1; j < 8; j++ {
		VPADDQ(zmm.apply(VALIGNQ, U8(8-j), zero, totals[j]), sum, sum)
		VPADDQ(zmm.apply(VALIGNQ, U8(8-j), totals[j], zero), spilled, spilled)
	}
	VMOVDQU64(zmm.apply(VPADDQ, carries, zmm.apply(VPSRAQ, U8(digitBits), sum)), carries)
	VMOVDQU64(zmm.apply(VPANDQ, zmm.words(1<<digitBits-1), sum), sums)
}
