package arith

import (
	"math"
	"sync"
	"sync/atomic"
)

// A series is a power series that starts with 1, given by the ratio of its
// coefficient k to the one before.
type series int

const (
	expSeries   series = iota // e^x
	expm1Series               // (e^x - 1)/x
	log1pSeries               // log(1+x)/x
	sinSeries                 // sin(x)/x, in x²
	cosSeries                 // cos(x), in x²
	atanSeries                // atan(x)/x, in x²
	erfSeries                 // erf(x)·e^(x²)·√π/(2x), in x²
	seriesCount
)

func (s series) ratio(k int) (numerator, denominator int) {
	switch s {
	case expSeries:
		return 1, k
	case expm1Series:
		return 1, k + 1
	case log1pSeries:
		return -k, k + 1
	case sinSeries:
		return -1, 2 * k * (2*k + 1)
	case cosSeries:
		return -1, 2 * k * (2*k - 1)
	case atanSeries:
		return 1 - 2*k, 2*k + 1
	}
	return 2, 2*k + 1
}

// Arguments are reduced by tables with steps of 2^-tableBits and 2^-2·tableBits.
const (
	tableBits = 8
	tableSize = 1 << tableBits
)

// constants holds what the elementary functions of one precision share. Entries
// are computed on first use, each on its own, so results never depend on the
// order of calls.
type constants struct {
	limbs              int
	pi, ln2, erfScale  atomic.Pointer[Multi]
	coefficients       [seriesCount]atomic.Pointer[[]Multi]
	coarseExp, fineExp [2*tableSize + 1]atomic.Pointer[Multi]
	sin, cos           [2 * tableSize]atomic.Pointer[Multi]
}

var constantsByLimbs sync.Map

// constants returns tables with at least the given number of limbs.
func (f *multiField) constants(limbs int) *constants {
	// Rounding the length up lets neighbouring precisions share their tables.
	step := 1
	for step*8 < limbs {
		step *= 2
	}
	limbs = (limbs + step - 1) &^ (step - 1)
	if f.cache == nil || f.cache.limbs != limbs {
		found, ok := constantsByLimbs.Load(limbs)
		if !ok {
			found, _ = constantsByLimbs.LoadOrStore(limbs, &constants{limbs: limbs})
		}
		f.cache = found.(*constants)
	}
	return f.cache
}

// entry returns the number in slot, which compute fills on first use.
func (c *constants) entry(slot *atomic.Pointer[Multi], compute func(f *multiField, z *Multi)) *Multi {
	if z := slot.Load(); z != nil {
		return z
	}
	z := newMulti(c.limbs)
	compute(&multiField{limbs: c.limbs}, z)
	slot.Store(z)
	return z
}

// pi is Machin's formula, 16·acot(5) - 4·acot(239).
func (f *multiField) pi(limbs int) *Multi {
	c := f.constants(limbs)
	return c.entry(&c.pi, func(f *multiField, z *Multi) {
		f.Sub(z, f.arcCotangent(16, 5, -1), f.arcCotangent(4, 239, -1))
	})
}

// ln2 is 14·acoth(31) + 10·acoth(49) + 6·acoth(161).
func (f *multiField) ln2(limbs int) *Multi {
	c := f.constants(limbs)
	return c.entry(&c.ln2, func(f *multiField, z *Multi) {
		sum := f.arcCotangent(14, 31, 1)
		f.Add(sum, sum, f.arcCotangent(10, 49, 1))
		f.Add(z, sum, f.arcCotangent(6, 161, 1))
	})
}

// arcCotangent returns scale·acot(n) if sign is -1 and scale·acoth(n) if it is 1.
func (f *multiField) arcCotangent(scale, n, sign int) *Multi {
	sum, power, term := newMulti(f.limbs+1), newMulti(f.limbs+1), newMulti(f.limbs+1)
	f.SetInt(power, scale)
	f.QuoInt(power, power, n)
	for k := 1; power.exp > -64*(f.limbs+1); k += 2 {
		f.QuoInt(term, power, k)
		f.Add(sum, sum, term)
		f.QuoInt(power, power, sign*n*n)
	}
	return sum
}

// coefficients returns at least the first n coefficients of s.
func (f *multiField) coefficients(s series, n, limbs int) []Multi {
	c := f.constants(limbs)
	if known := c.coefficients[s].Load(); known != nil && len(*known) >= n {
		return *known
	}
	list := multiVector(n+n/2+16, c.limbs)
	f.SetInt(&list[0], 1)
	for k := 1; k < len(list); k++ {
		numerator, denominator := s.ratio(k)
		f.MulInt(&list[k], &list[k-1], numerator)
		f.QuoInt(&list[k], &list[k], denominator)
	}
	c.coefficients[s].Store(&list)
	return list
}

// logFraction is the number of fractional bits of roughLog2.
const logFraction = 16

// roughLog2 returns a little more than log2|z|, in fixed point.
func (z *Multi) roughLog2() int { return z.exp<<logFraction + mantissaLogs[z.limbFromTop(1)>>57&63] }

var mantissaLogs = func() (logs [64]int) {
	for i := range logs {
		logs[i] = int(math.Log2(float64(65+i)/128) * (1 << logFraction))
	}
	return logs
}()

// terms returns the coefficients of s whose terms reach within 2^-bits of the
// largest, given the argument's roughLog2, and the exponent of that largest term.
func (f *multiField) terms(s series, log2, bits, limbs int) (coefficients []Multi, peak int) {
	for k := 0; ; k++ {
		if k == len(coefficients) {
			coefficients = f.coefficients(s, k+1, limbs)
		}
		size := coefficients[k].exp + k*log2>>logFraction
		if size < peak-bits {
			return coefficients[:k], peak
		}
		peak = max(peak, size)
	}
}

// guardLoss is how many bits of its guard limb an elementary function gives up
// to shorten its series. Argument reduction may cancel 2·tableBits+1 more.
const guardLoss = 32

// sum sets z to the series s at x, but for the last guardLoss bits. It takes
// the terms in blocks (Paterson and Stockmeyer, 1973): a block is one Dot with
// the powers of x, at only the precision that its size needs.
func (f *multiField) sum(z *Multi, s series, x *Multi) {
	if x.sign == 0 {
		f.SetInt(z, 1)
		return
	}
	defer f.release(f.used)
	limbs, log2 := len(z.limbs), x.roughLog2()
	bits := 64*limbs - guardLoss
	coefficients, peak := f.terms(s, log2, bits, limbs)
	// Short numbers multiply quickly beside the cost of starting a Dot, and so take wider blocks.
	blocks := 1 + int(math.Sqrt(float64(len(coefficients)*limbs)/(float64(limbs)/2+24)))
	width := (len(coefficients) + blocks - 1) / blocks
	powers, block := f.powers(x, width, limbs), f.series[width+1:2*width+2]
	total := f.temp(limbs)
	clear(total.limbs)
	total.setZero()
	for start, used := (len(coefficients)-1)/width*width, 2; start >= 0; start -= width {
		n := copy(block[:width], coefficients[start:])
		block[n] = *total
		size := max(block[0].exp, total.exp+width*log2>>logFraction) + start*log2>>logFraction
		used = min(limbs, max(used, (bits+8+63-peak+size)/64))
		part := Multi{limbs: top(total.limbs, used)}
		f.addDot(&part, &multiZero, 1, block[:n+1], powers[:n+1])
		total.sign, total.exp = part.sign, part.exp
	}
	f.Set(z, total)
}

// powers returns temporaries that hold x^0 to x^n.
func (f *multiField) powers(x *Multi, n, limbs int) []Multi {
	if len(f.series) < 2*n+2 {
		f.series = make([]Multi, 2*n+2)
	}
	powers := f.series[:n+1]
	powers[0], powers[1] = *f.temp(limbs), *f.temp(limbs)
	f.Set(&powers[0], &multiOne)
	f.Set(&powers[1], x)
	for k := 2; k <= n; k++ {
		powers[k] = *f.temp(limbs)
		f.Mul(&powers[k], &powers[k/2], &powers[k-k/2])
	}
	return powers
}

var multiOne = Multi{limbs: []uint64{0, 1 << 63}, exp: 1, sign: 1}
