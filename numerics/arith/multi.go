package arith

import (
	"cmp"
	"math/bits"
)

// Multi is a number of the multiprecision rung: a binary float with a fixed
// number of 64-bit limbs, whose size may lie anywhere within 2^±(2^30).
type Multi struct {
	// The value is sign·0.limbs·2^exp, with the top bit of the last limb set.
	limbs []uint64
	exp   int
	sign  int
}

// Zero and the undefined number have sign 0 and exponents so extreme that sums
// and comparisons of exponents treat them rightly without a test.
const (
	maxExp       = 1 << 30
	zeroExp      = -1 << 40
	undefinedExp = 1 << 50
)

// multiField implements Field[Multi]. Its scalar operations work to the length
// of their result and take operands of any length, which is how the elementary
// functions add guard limbs or drop limbs that do not matter. Products may then
// err by two more units, as they need not read all of a longer operand.
type multiField struct {
	limbs int
	work  []uint64
	stack []*Multi
	used  int
	cache *constants
	// series holds the powers and one block of the series being summed.
	series []Multi
	// digits is the scratch space of IFMA, aligned to a cache line.
	digits []uint64
}

// Multiprecision returns a Field of at least the given precision. Its Set also
// accepts numbers that belong to a Field of another precision.
func Multiprecision(bits int) Field[Multi] {
	return &multiField{limbs: max(2, (bits+63)/64)}
}

func (f *multiField) Bits() int            { return 64 * f.limbs }
func (f *multiField) Clone() Field[Multi]  { return &multiField{limbs: f.limbs} }
func (f *multiField) New() *Multi          { return newMulti(f.limbs) }
func (f *multiField) Vector(n int) []Multi { return multiVector(n, f.limbs) }

func newMulti(limbs int) *Multi { return &Multi{limbs: make([]uint64, limbs), exp: zeroExp} }

func multiVector(n, limbs int) []Multi {
	vector, slab := make([]Multi, n), make([]uint64, n*limbs)
	for i := range vector {
		vector[i] = Multi{limbs: slab[i*limbs : (i+1)*limbs : (i+1)*limbs], exp: zeroExp}
	}
	return vector
}

// scratch returns n limbs that last until the next operation.
func (f *multiField) scratch(n int) []uint64 {
	if n > len(f.work) {
		f.work = make([]uint64, 2*n)
	}
	return f.work[:n]
}

// temp returns a number of unspecified value that lasts until release.
func (f *multiField) temp(limbs int) *Multi {
	if f.used == len(f.stack) {
		f.stack = append(f.stack, new(Multi))
	}
	x := f.stack[f.used]
	f.used++
	if cap(x.limbs) < limbs {
		x.limbs = make([]uint64, limbs)
	}
	x.limbs = x.limbs[:limbs]
	return x
}

// release frees the temporaries taken since f.used had the given value.
func (f *multiField) release(used int) { f.used = used }

func (z *Multi) setZero()        { z.sign, z.exp = 0, zeroExp }
func (z *Multi) setUndefined()   { z.sign, z.exp = 0, undefinedExp }
func (z *Multi) undefined() bool { return z.exp > maxExp }

// setScale sets the sign and exponent, turning overflow into the undefined number and underflow into zero.
func (z *Multi) setScale(sign, exp int) {
	switch {
	case exp > maxExp:
		z.setUndefined()
	case exp < -maxExp:
		z.setZero()
	default:
		z.sign, z.exp = sign, exp
	}
}

// round sets z to sign·0.x·2^exp, rounded to nearest. x must not overlap z.
func (z *Multi) round(sign int, x []uint64, exp int) {
	for len(x) > 0 && x[len(x)-1] == 0 {
		x, exp = x[:len(x)-1], exp-64
	}
	if len(x) == 0 {
		z.setZero()
		return
	}
	if n := len(z.limbs); len(x) > n && useADX() {
		z.setScale(sign, exp-roundADX(&z.limbs[0], &x[len(x)-n-1], n))
		return
	}
	s := uint(bits.LeadingZeros64(x[len(x)-1])) & 63
	limbs, below := z.limbs, uint64(0)
	if extra := len(x) - len(limbs); extra > 0 {
		below, x = x[extra-1], x[extra:]
	} else {
		clear(limbs[:-extra])
		limbs = limbs[-extra:]
	}
	half := below << s >> 63
	limbs = limbs[:len(x)]
	for i, limb := range x {
		limbs[i] = limb<<s | below>>1>>(63-s)
		below = limb
	}
	if limbs[0] += half; limbs[0] < half && addWord(limbs[1:], 1) != 0 {
		limbs[len(limbs)-1] = 1 << 63
		exp++
	}
	z.setScale(sign, exp-int(s))
}

// setSigned sets z to |x| with the given sign.
func (z *Multi) setSigned(sign int, x *Multi) {
	if x.sign != 0 && len(z.limbs) != len(x.limbs) {
		z.round(sign, x.limbs, x.exp)
		return
	}
	copy(z.limbs, x.limbs)
	z.sign, z.exp = sign, x.exp
}

func (*multiField) Set(z, x *Multi)      { z.setSigned(x.sign, x) }
func (*multiField) Neg(z, x *Multi)      { z.setSigned(-x.sign, x) }
func (*multiField) Abs(z, x *Multi)      { z.setSigned(x.sign*x.sign, x) }
func (*multiField) Sign(x *Multi) int    { return x.sign }
func (*multiField) Finite(x *Multi) bool { return !x.undefined() }

func (f *multiField) Ldexp(z, x *Multi, exp int) {
	f.Set(z, x)
	if z.sign != 0 {
		z.setScale(z.sign, z.exp+max(-4*maxExp, min(exp, 4*maxExp)))
	}
}

func (f *multiField) Cmp(x, y *Multi) int {
	if x.sign != y.sign {
		return cmp.Compare(x.sign, y.sign)
	}
	return x.sign * f.CmpAbs(x, y)
}

func (*multiField) CmpAbs(x, y *Multi) int {
	if x.exp != y.exp || x.sign == 0 {
		return cmp.Compare(x.exp, y.exp)
	}
	for i := 1; i <= max(len(x.limbs), len(y.limbs)); i++ {
		if a, b := x.limbFromTop(i), y.limbFromTop(i); a != b {
			return cmp.Compare(a, b)
		}
	}
	return 0
}

// limbFromTop returns the i-th most significant limb, counting from 1.
func (z *Multi) limbFromTop(i int) uint64 {
	if i > len(z.limbs) {
		return 0
	}
	return z.limbs[len(z.limbs)-i]
}

// leading returns the start of z's top n limbs. If it has fewer, they are padded in spare.
func (z *Multi) leading(n int, spare []uint64) *uint64 {
	if len(z.limbs) >= n {
		return &z.limbs[len(z.limbs)-n]
	}
	clear(spare[:n-len(z.limbs)])
	copy(spare[n-len(z.limbs):], z.limbs)
	return &spare[0]
}

func (f *multiField) Add(z, x, y *Multi) { f.add(z, x, y, x.sign, y.sign) }
func (f *multiField) Sub(z, x, y *Multi) { f.add(z, x, y, x.sign, -y.sign) }

func (f *multiField) add(z, x, y *Multi, xSign, ySign int) {
	if !useADX() || !shortAddADX(z, x, y, xSign, ySign) {
		f.generalAdd(z, x, y, xSign, ySign)
	}
}

func (f *multiField) generalAdd(z, x, y *Multi, xSign, ySign int) {
	if x.exp < y.exp {
		x, y, xSign, ySign = y, x, ySign, xSign
	}
	limbs, shift := len(z.limbs), x.exp-y.exp
	if xSign == 0 || ySign == 0 || shift > 64*max(limbs, len(x.limbs)) {
		z.setSigned(xSign, x)
		return
	}
	if len(x.limbs) <= limbs && len(y.limbs) <= limbs && useADX() {
		work := f.scratch(3*limbs + 2)
		a, b := x.leading(limbs, work[limbs+2:]), y.leading(limbs, work[2*limbs+2:])
		if lost := addADX(&z.limbs[0], a, b, &work[0], limbs, shift, xSign*ySign); lost < 64 {
			z.setScale(xSign, x.exp-lost)
			return
		}
	}
	// One guard limb makes the sum exact whenever it can cancel.
	n := max(limbs, len(x.limbs), len(y.limbs)) + 1
	work := f.scratch(2*n + 1)
	sum, addend := work[:n+1], work[n+1:]
	clear(sum)
	copy(sum[n-len(x.limbs):], x.limbs)
	alignLimbs(addend, y.limbs, shift)
	if xSign == ySign {
		addLimbs(sum, addend)
	} else if subLimbs(sum, addend) != 0 {
		negateLimbs(sum)
		xSign = ySign
	}
	z.round(xSign, sum, x.exp+64)
}

func (f *multiField) Mul(z, x, y *Multi) {
	if !useADX() || !shortMulADX(z, x, y) {
		f.generalMul(z, x, y)
	}
}

func (f *multiField) generalMul(z, x, y *Multi) {
	sign, exp := x.sign*y.sign, x.exp+y.exp
	if sign == 0 {
		z.setScale(0, exp)
		return
	}
	n := len(z.limbs)
	if digitsPay(1, n) {
		f.Dot(z, []Multi{*x}, []Multi{*y})
		return
	}
	if useADX() {
		size := max(n, min(n+1, len(x.limbs), len(y.limbs)))
		work := f.scratch(3*size + 1)
		a, b := x.leading(size, work[size+1:]), y.leading(size, work[2*size+1:])
		z.setScale(sign, exp-mulADX(&z.limbs[0], a, b, &work[0], n, size))
		return
	}
	product := f.scratch(n + 2)
	mulHigh(product, x.limbs, y.limbs)
	z.round(sign, product, exp)
}

func (f *multiField) Quo(z, x, y *Multi) {
	if y.sign == 0 {
		z.setUndefined()
		return
	}
	if x.sign == 0 {
		f.Set(z, x)
		return
	}
	n := len(z.limbs) + 1
	divisor := top(y.limbs, n)
	work := f.scratch(2*n + len(divisor))
	quotient, rest := work[:n], work[n:]
	alignLimbs(rest, x.limbs, 1)
	divideLimbs(quotient, rest, divisor)
	z.round(x.sign*y.sign, quotient, x.exp+1-y.exp)
}

func (f *multiField) Sqrt(z, x *Multi) {
	if x.sign < 0 {
		z.setUndefined()
		return
	}
	if x.sign == 0 {
		f.Set(z, x)
		return
	}
	n, odd := len(z.limbs)+1, x.exp&1
	work := f.scratch(3*n + 1)
	square, twice := work[:2*n], work[2*n:]
	alignLimbs(square, x.limbs, odd)
	sqrtLimbs(twice, square)
	z.round(1, twice, (x.exp+odd)/2+63)
}

// split returns the sign and magnitude of n.
func split(n int) (sign int, magnitude uint64) {
	if n < 0 {
		return -1, -uint64(n)
	}
	return min(n, 1), uint64(n)
}

func (f *multiField) MulInt(z, x *Multi, n int) {
	sign, magnitude := split(n)
	if x.sign == 0 {
		f.Set(z, x)
		return
	}
	product := f.scratch(len(x.limbs) + 1)
	clear(product)
	product[len(x.limbs)] = addMul(product, x.limbs, magnitude)
	z.round(sign*x.sign, product, x.exp+64)
}

func (f *multiField) QuoInt(z, x *Multi, n int) {
	sign, magnitude := split(n)
	if n == 0 {
		z.setUndefined()
		return
	}
	if x.sign == 0 {
		f.Set(z, x)
		return
	}
	quotient, rest := f.scratch(len(z.limbs)+2), uint64(0)
	for i := range quotient {
		quotient[len(quotient)-1-i], rest = bits.Div64(rest, x.limbFromTop(i+1), magnitude)
	}
	z.round(sign*x.sign, quotient, x.exp)
}

func (f *multiField) Floor(z, x *Multi) {
	fractionBits := 64*len(x.limbs) - x.exp
	switch {
	case x.sign == 0 || fractionBits <= 0:
		f.Set(z, x)
	case x.exp <= 0:
		f.SetInt(z, min(x.sign, 0))
	default:
		whole, unit := f.scratch(len(x.limbs)-fractionBits/64+1), uint64(1)<<(fractionBits%64)
		whole[copy(whole, x.limbs[fractionBits/64:])] = 0
		whole[0] &^= unit - 1
		if x.sign < 0 && !x.isInteger() {
			addWord(whole, unit)
		}
		z.round(x.sign, whole, x.exp+64)
	}
}

// lowestBit returns the exponent of the lowest set bit of a nonzero number.
func (z *Multi) lowestBit() int {
	i := 0
	for z.limbs[i] == 0 {
		i++
	}
	return z.exp - 64*(len(z.limbs)-i) + bits.TrailingZeros64(z.limbs[i])
}

func (z *Multi) isInteger() bool { return z.sign == 0 || z.lowestBit() >= 0 }
