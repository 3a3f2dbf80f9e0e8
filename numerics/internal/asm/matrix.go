package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A tile of the product has tileRows rows of up to tileVectors vectors, which
// with one row of B and an entry of A fill the registers.
const tileRows = 6

func (s simd) tileVectors() int { return s.lanes / 2 }

// matrixKernels writes the kernels of level 3. Package blas documents each.
func (s simd) matrixKernels() {
	s.tile("tile", s.tileVectors(), false)
	for vectors := 1; vectors <= s.tileVectors(); vectors++ {
		s.tile(fmt.Sprint("edge", vectors), vectors, true)
	}
	s.pack()
	if !s.wide() {
		s.transpose()
	}
}

// rowOffsets returns the offset of each row after the first; rows past the end repeat the first.
func rowOffsets(rows, step reg.Register) (offsets []reg.Register) {
	zero, offset := GP64(), GP64()
	XORQ(zero, zero)
	XORQ(offset, offset)
	for i := 1; i < tileRows; i++ {
		clamped := GP64()
		ADDQ(step, offset)
		MOVQ(offset, clamped)
		CMPQ(rows, U8(i))
		CMOVQLE(zero, clamped)
		offsets = append(offsets, clamped)
	}
	return offsets
}

func (s simd) tile(name string, vectors int, edge bool) {
	s.begin(name, "func(rows, cols, depth int, a *float64, aRow, aCol int, b *float64, bRow int, c *float64, cRow int, alpha, beta float64)")
	masks := make([]Op, vectors)
	if edge {
		last := integer("cols")
		SUBQ(U8((vectors-1)*s.lanes), last)
		masks[vectors-1] = s.mask(last)
	}
	c, cRow := integer("c"), stride("cRow")
	for range tileRows {
		for j := range (vectors*s.bytes() + 63) / 64 {
			PREFETCHT0(Mem{Base: c, Disp: 64 * j})
		}
		PREFETCHT0(Mem{Base: c, Disp: vectors*s.bytes() - 8})
		ADDQ(cRow, c)
	}
	offsets := rowOffsets(integer("rows"), stride("aRow"))
	a, aCol, b, bRow, depth := integer("a"), stride("aCol"), integer("b"), stride("bRow"), integer("depth")
	sums := s.zeros(tileRows * vectors)
	step := func() {
		row := make([]vector, vectors)
		for j := range row {
			row[j] = s.load(Mem{Base: b, Disp: j * s.bytes()}, masks[j])
		}
		for i := range tileRows {
			from := Mem{Base: a}
			if i > 0 {
				from = from.Idx(offsets[i-1], 1)
			}
			entry := s.apply(VBROADCASTSD, from)
			for j := range row {
				VFMADD231PD(row[j], entry, sums[i*vectors+j])
			}
		}
		ADDQ(aCol, a)
		ADDQ(bRow, b)
	}
	if !edge {
		while(depth, 2, func() { step(); step() })
	}
	while(depth, 1, step)
	s.storeTile(sums, masks)
}

// storeTile sets C to alpha·sums + beta·C, without reading C if beta is 0.
func (s simd) storeTile(sums []vector, masks []Op) {
	c, cRow, rows, alpha := integer("c"), stride("cRow"), integer("rows"), s.scalar("alpha")
	for _, sum := range sums {
		VMULPD(alpha, sum, sum)
	}
	beta, bits, overwrite, done := s.scalar("beta"), GP64(), newLabel("overwrite"), newLabel("done")
	VMOVQ(beta.AsX(), bits)
	ADDQ(bits, bits)
	JZ(overwrite)
	for _, accumulate := range []bool{true, false} {
		for i := range tileRows {
			for j, mask := range masks {
				to, sum := Mem{Base: c, Disp: j * s.bytes()}, sums[i*len(masks)+j]
				if accumulate {
					VFMADD231PD(s.load(to, mask), beta, sum)
				}
				s.store(to, sum, mask)
			}
			ADDQ(cRow, c)
			DECQ(rows)
			JZ(done)
		}
		if accumulate {
			JMP(done)
			place(overwrite)
		}
	}
	place(done)
	s.end()
}

func (s simd) pack() {
	s.begin("pack", "func(z *float64, strips, depth int, b *float64, bRow int)")
	z, depth, b, bRow, stripSize := integer("z"), integer("depth"), integer("b"), stride("bRow"), GP64()
	width := s.tileVectors() * s.bytes()
	IMUL3Q(U32(width), depth, stripSize)
	while(depth, 1, func() {
		to, from := address(Mem{Base: z}), address(Mem{Base: b})
		while(integer("strips"), 1, func() {
			for offset := 0; offset < width; offset += s.bytes() {
				s.store(Mem{Base: to, Disp: offset}, s.load(Mem{Base: from, Disp: offset}, nil), nil)
			}
			ADDQ(U32(width), from)
			ADDQ(stripSize, to)
		})
		ADDQ(U32(width), z)
		ADDQ(bRow, b)
	})
	s.end()
}

func (s simd) transpose() {
	s.begin("transpose4", "func(z *float64, zRow int, x *float64, xRow, cols int)")
	z, zRow, x, xRow := integer("z"), stride("zRow"), integer("x"), stride("xRow")
	upper, lower := Mem{Base: x}, Mem{Base: address(Mem{Base: x, Index: xRow, Scale: 2})}
	while(integer("cols"), 2, func() {
		// Each vector takes two columns of two rows, and unpacking finishes the job.
		even, odd := YMM(), YMM()
		VMOVUPD(upper, even.AsX())
		VINSERTF128(U8(1), lower, even, even)
		VMOVUPD(upper.Idx(xRow, 1), odd.AsX())
		VINSERTF128(U8(1), lower.Idx(xRow, 1), odd, odd)
		s.store(Mem{Base: z}, s.apply(VUNPCKLPD, odd, even), nil)
		s.store(Mem{Base: z}.Idx(zRow, 1), s.apply(VUNPCKHPD, odd, even), nil)
		LEAQ(Mem{Base: z, Index: zRow, Scale: 2}, z)
		ADDQ(U8(16), upper.Base)
		ADDQ(U8(16), lower.Base)
	})
	s.end()
}
