package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// simd writes float64 vector code for AVX2 or AVX-512.
type simd struct {
	name  string
	lanes int
}

type vector = reg.VecVirtual

func (s simd) wide() bool { return s.lanes == 8 }
func (s simd) bytes() int { return 8 * s.lanes }

func (s simd) begin(name, signature string) {
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func (simd) end() {
	VZEROUPPER()
	RET()
}

var labels int

func newLabel(name string) LabelRef {
	labels++
	return LabelRef(fmt.Sprint(name, labels))
}

func place(label LabelRef) { Label(string(label)) }

func integer(name string) reg.GPVirtual {
	r := GP64()
	Load(Param(name), r)
	return r
}

// stride loads a distance in float64s, as bytes.
func stride(name string) reg.GPVirtual {
	r := integer(name)
	SHLQ(U8(3), r)
	return r
}

func base(slice string) Mem            { return Mem{Base: Load(Param(slice).Base(), GP64())} }
func length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }

func address(m Mem) reg.GPVirtual {
	r := GP64()
	LEAQ(m, r)
	return r
}

// while repeats body, and lowers count by step, as long as count is at least step.
func while(count reg.Register, step int, body func()) {
	loop, done := newLabel("loop"), newLabel("done")
	CMPQ(count, U32(step))
	JL(done)
	place(loop)
	body()
	SUBQ(U32(step), count)
	CMPQ(count, U32(step))
	JGE(loop)
	place(done)
}

func (s simd) vector() vector {
	if s.wide() {
		return ZMM()
	}
	return YMM()
}

// apply emits an instruction with a new register as its destination.
func (s simd) apply(instruction func(...Op), operands ...Op) vector {
	z := s.vector()
	instruction(append(operands, z)...)
	return z
}

func (s simd) zero() vector {
	z := s.vector()
	VXORPD(z, z, z)
	return z
}

func (s simd) copy(x Op) vector          { return s.apply(VMOVUPD, x) }
func (s simd) add(x vector, y Op) vector { return s.apply(VADDPD, y, x) }
func (s simd) sub(x vector, y Op) vector { return s.apply(VSUBPD, y, x) }
func (s simd) mul(x vector, y Op) vector { return s.apply(VMULPD, y, x) }

func (s simd) scalar(name string) vector {
	parameter, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return s.apply(VBROADCASTSD, parameter.Addr)
}

var tables = map[string]Mem{}

// table returns read-only data that holds the given words.
func table(words ...uint64) Mem {
	key := fmt.Sprint(words)
	if _, ok := tables[key]; !ok {
		tables[key] = GLOBL(fmt.Sprint("table", len(tables)), RODATA|NOPTR)
		for i, word := range words {
			DATA(8*i, U64(word))
		}
	}
	return tables[key]
}

func (s simd) words(word uint64) Mem {
	words := make([]uint64, s.lanes)
	for i := range words {
		words[i] = word
	}
	return table(words...)
}

func (s simd) constant(x float64) Mem { return s.words(math.Float64bits(x)) }

// mask selects the first count lanes, for count from 0 to s.lanes.
func (s simd) mask(count reg.Register) Op {
	if s.wide() {
		ones, mask := GP64(), K()
		MOVQ(I32(-1), ones)
		BZHIQ(count, ones, ones)
		KMOVW(ones.As32(), mask)
		return mask
	}
	const all = math.MaxUint64
	window, back := address(table(all, all, all, all, 0, 0, 0, 0)), GP64()
	MOVQ(count, back)
	NEGQ(back)
	return s.copy(Mem{Base: window, Index: back, Scale: 8, Disp: 32})
}

// load reads the lanes of a mask, or all lanes if it is nil, and clears the others.
func (s simd) load(from Mem, mask Op) vector {
	z := s.vector()
	switch {
	case mask == nil:
		VMOVUPD(from, z)
	case s.wide():
		VMOVUPD_Z(from, mask, z)
	default:
		VMASKMOVPD(from, mask, z)
	}
	return z
}

func (s simd) store(to Mem, x vector, mask Op) {
	switch {
	case mask == nil:
		VMOVUPD(x, to)
	case s.wide():
		VMOVUPD(x, mask, to)
	default:
		VMASKMOVPD(x, mask, to)
	}
}

// A span is the part of some arrays that one pass of a loop body handles.
type span struct {
	simd
	offset reg.Register
	// pass numbers the copies of an unrolled loop.
	pass int
	mask Op
}

func (p span) at(array Mem) Mem          { return array.Idx(p.offset, 1).Offset(p.pass * p.bytes()) }
func (p span) read(array Mem) vector     { return p.load(p.at(array), p.mask) }
func (p span) write(array Mem, x vector) { p.store(p.at(array), x, p.mask) }

// each runs body over count float64s, a vector at a time. It destroys count.
func (s simd) each(count reg.Register, unroll int, body func(span)) {
	offset, done := GP64(), newLabel("done")
	XORQ(offset, offset)
	for passes := unroll; passes > 0; passes = min(passes-1, 1) {
		while(count, passes*s.lanes, func() {
			for pass := range passes {
				body(span{s, offset, pass, nil})
			}
			ADDQ(U32(passes*s.bytes()), offset)
		})
	}
	TESTQ(count, count)
	JZ(done)
	body(span{s, offset, 0, s.mask(count)})
	place(done)
}

// exchanges returns the shuffles that bring every lane to lane 0 in halving steps.
func (s simd) exchanges() []func(vector) vector {
	neighbours := func(x vector) vector { return s.apply(VPERMILPD, U8(0x55), x) }
	pairs := func(x vector) vector { return s.apply(VPERMPD, U8(0x4e), x) }
	if !s.wide() {
		return []func(vector) vector{pairs, neighbours}
	}
	halves := func(x vector) vector { return s.apply(VSHUFF64X2, U8(0x4e), x, x) }
	return []func(vector) vector{halves, pairs, neighbours}
}

// result returns lane 0 of x as the function's result number index.
func result(index int, x vector) {
	slot, err := ReturnIndex(index).Resolve()
	if err != nil {
		panic(err)
	}
	VMOVSD(x.AsX(), slot.Addr)
}

// total adds up all lanes of the given vectors, whose number is a power of two.
func (s simd) total(sums ...vector) vector {
	for len(sums) > 1 {
		sums = append(sums[2:], s.add(sums[0], sums[1]))
	}
	sum := sums[0]
	for _, exchange := range s.exchanges() {
		sum = s.add(sum, exchange(sum))
	}
	return sum
}

func (s simd) zeros(n int) []vector {
	vectors := make([]vector, n)
	for i := range vectors {
		vectors[i] = s.zero()
	}
	return vectors
}
