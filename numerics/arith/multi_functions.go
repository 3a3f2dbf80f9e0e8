package arith

import (
	"math"
	"math/bits"
)

// The elementary functions work with one limb more than their result.

func (f *multiField) Pi(z *Multi) { f.Set(z, f.pi(len(z.limbs)+1)) }

// oddSum sets z to x times the series s at argument.
func (f *multiField) oddSum(z *Multi, s series, x, argument *Multi) {
	defer f.release(f.used)
	sum := f.temp(len(z.limbs))
	f.sum(sum, s, argument)
	f.Mul(z, sum, x)
}

// setSteps sets z to steps·2^-shift.
func (*multiField) setSteps(z *Multi, steps, shift int) {
	sign, magnitude := split(steps)
	z.setWord(sign, magnitude, -shift)
}

// mulExpSteps multiplies z by exp(steps/tableSize²), for |steps| <= tableSize².
func (f *multiField) mulExpSteps(z *Multi, steps int) {
	c := f.constants(len(z.limbs))
	if coarse := steps >> tableBits; coarse != 0 {
		f.Mul(z, z, c.entry(&c.coarseExp[tableSize+coarse], func(f *multiField, z *Multi) { f.expByHalving(z, coarse, tableBits) }))
	}
	if fine := steps & (tableSize - 1); fine != 0 {
		f.Mul(z, z, c.entry(&c.fineExp[fine], func(f *multiField, z *Multi) { f.expByHalving(z, fine, 2*tableBits) }))
	}
}

// expByHalving sets z to exp(n·2^-shift), without tables.
func (f *multiField) expByHalving(z *Multi, n, shift int) {
	x := f.temp(len(z.limbs) + 1)
	f.SetInt(x, n)
	halvings := max(0, x.exp-shift+2*tableBits)
	x.exp -= shift + halvings
	f.sum(x, expSeries, x)
	for range halvings {
		f.Mul(x, x, x)
	}
	f.Set(z, x)
}

// reduction returns twos and steps with x ≈ twos·ln 2 + steps/tableSize².
func reduction(x float64) (twos, steps int) {
	k := math.Round(x / math.Ln2)
	return int(k), int(math.Round((x - float64(k*math.Ln2)) * tableSize * tableSize))
}

// setReduction sets z to twos·ln 2 + steps/tableSize².
func (f *multiField) setReduction(z *Multi, twos, steps int) {
	f.setSteps(z, steps, 2*tableBits)
	if twos != 0 {
		defer f.release(f.used)
		multiple := f.temp(len(z.limbs))
		f.MulInt(multiple, f.ln2(len(z.limbs)), twos)
		f.Add(z, z, multiple)
	}
}

// wideExp sets z, which has a guard limb, to exp(x).
func (f *multiField) wideExp(z, x *Multi) {
	if x.exp > 30 {
		z.setUndefined()
		if x.sign < 0 {
			z.setZero()
		}
		return
	}
	twos, steps := reduction(x.roughFloat64())
	f.setReduction(z, twos, steps)
	f.Sub(z, x, z)
	f.sum(z, expSeries, z)
	f.mulExpSteps(z, steps)
	z.setScale(1, z.exp+twos)
}

func (f *multiField) Exp(z, x *Multi) {
	defer f.release(f.used)
	wide := f.temp(len(z.limbs) + 1)
	f.wideExp(wide, x)
	f.Set(z, wide)
}

func (f *multiField) Expm1(z, x *Multi) {
	defer f.release(f.used)
	wide := f.temp(len(z.limbs) + 1)
	if x.exp < -2*tableBits {
		f.oddSum(wide, expm1Series, x, x)
		f.Set(z, wide)
		return
	}
	f.wideExp(wide, x)
	f.Sub(z, wide, &multiOne)
}

func (f *multiField) Log(z, x *Multi) {
	if x.sign <= 0 {
		z.setUndefined()
		return
	}
	defer f.release(f.used)
	rest, known := f.temp(len(z.limbs)+1), f.temp(len(z.limbs)+1)
	twos, steps := reduction(x.log2() * math.Ln2)
	f.Ldexp(rest, x, -twos)
	f.mulExpSteps(rest, -steps)
	f.Sub(rest, rest, &multiOne)
	f.oddSum(rest, log1pSeries, rest, rest)
	f.setReduction(known, twos, steps)
	f.Add(z, known, rest)
}

func (f *multiField) Log1p(z, x *Multi) {
	defer f.release(f.used)
	wide := f.temp(len(z.limbs) + 1)
	if x.exp < -2*tableBits {
		f.oddSum(wide, log1pSeries, x, x)
		f.Set(z, wide)
		return
	}
	f.Add(wide, x, &multiOne)
	f.Log(z, wide)
}

// maxAngleExp bounds the angles that SinCos reduces: π is needed to that many bits.
const maxAngleExp = 4 * MaxBits

func (f *multiField) SinCos(sin, cos, x *Multi) {
	if x.exp > maxAngleExp {
		sin.setUndefined()
		cos.setUndefined()
		return
	}
	defer f.release(f.used)
	limbs := len(sin.limbs) + 1
	angle, s, c, cross := f.temp(limbs), f.temp(limbs), f.temp(limbs), f.temp(limbs)
	quadrant := f.reduceAngle(angle, x)
	steps := int(math.Round(angle.roughFloat64() * tableSize))
	f.setSteps(s, steps, tableBits)
	f.Sub(angle, angle, s)
	f.sinCosSeries(s, c, angle)
	if steps != 0 {
		stepSin, stepCos := f.sinCosSteps(steps, limbs)
		f.Mul(angle, s, &stepSin)
		f.Mul(cross, c, &stepSin)
		f.Mul(s, s, &stepCos)
		f.Mul(c, c, &stepCos)
		f.Add(s, s, cross)
		f.Sub(c, c, angle)
	}
	for range quadrant {
		s, c = c, s
		c.sign = -c.sign
	}
	f.Set(sin, s)
	f.Set(cos, c)
}

func (f *multiField) sinCosSeries(sin, cos, x *Multi) {
	f.Mul(cos, x, x)
	f.oddSum(sin, sinSeries, x, cos)
	f.sum(cos, cosSeries, cos)
}

// sinCosSteps returns the sine and cosine of steps/tableSize, which the caller must not modify.
func (f *multiField) sinCosSteps(steps, limbs int) (sin, cos Multi) {
	c, n := f.constants(limbs), max(steps, -steps)
	compute := func(f *multiField) (sin, cos *Multi) {
		sin, cos, angle := f.temp(f.limbs+1), f.temp(f.limbs+1), f.temp(f.limbs+1)
		f.setSteps(angle, n, tableBits)
		f.sinCosSeries(sin, cos, angle)
		return sin, cos
	}
	sin = *c.entry(&c.sin[n], func(f *multiField, z *Multi) { sin, _ := compute(f); f.Set(z, sin) })
	cos = *c.entry(&c.cos[n], func(f *multiField, z *Multi) { _, cos := compute(f); f.Set(z, cos) })
	if steps < 0 {
		sin.sign = -sin.sign
	}
	return sin, cos
}

// reduceAngle sets z to x - k·π/2 with |z| <= 1 and returns k modulo 4. Near a
// multiple of π/2 it takes as many more limbs of π as cancel.
func (f *multiField) reduceAngle(z, x *Multi) (quadrant int) {
	if x.exp <= 0 {
		f.Set(z, x)
		return 0
	}
	defer f.release(f.used)
	if x.exp < 24 {
		k := int(math.Round(x.roughFloat64() * (2 / math.Pi)))
		f.MulInt(z, f.pi(len(z.limbs)), k)
		z.exp--
		if f.Sub(z, x, z); x.exp-z.exp < guardLoss {
			return k & 3
		}
	}
	for extra := x.exp/64 + 1; ; extra *= 2 {
		limbs := len(z.limbs) + extra
		halfPi, k, half := *f.pi(limbs), f.temp(x.exp/64+2), multiOne
		halfPi.exp--
		half.exp--
		f.Quo(k, x, &halfPi)
		f.Add(k, k, &half)
		f.Floor(k, k)
		multiple := f.temp(limbs)
		f.Mul(multiple, k, &halfPi)
		f.Sub(z, x, multiple)
		if x.exp-z.exp <= 64*extra {
			whole := f.scratch(len(k.limbs))
			alignLimbs(whole, k.limbs, 64*len(whole)-k.exp)
			return k.sign * int(whole[0]&3) & 3
		}
	}
}

func (f *multiField) Atan(z, x *Multi) {
	if x.sign == 0 {
		f.Set(z, x)
		return
	}
	defer f.release(f.used)
	limbs := len(z.limbs) + 1
	tangent, other := f.temp(limbs), f.temp(limbs)
	f.Set(tangent, x)
	steps := int(math.Round(math.Atan(f.Float64(x)) * tableSize))
	if steps != 0 {
		// tan(atan x - a) = (x·cos a - sin a)/(cos a + x·sin a)
		sin, cos := f.sinCosSteps(steps, limbs)
		f.Mul(tangent, x, &cos)
		f.Sub(tangent, tangent, &sin)
		f.Mul(other, x, &sin)
		f.Add(other, other, &cos)
		f.Quo(tangent, tangent, other)
	}
	f.Mul(other, tangent, tangent)
	f.oddSum(tangent, atanSeries, tangent, other)
	f.setSteps(other, steps, tableBits)
	f.Add(z, other, tangent)
}

func (f *multiField) Erf(z, x *Multi) {
	if x.sign == 0 {
		f.Set(z, x)
		return
	}
	if size := f.Float64(x); size*size > float64(64*len(z.limbs)+2)*math.Ln2 {
		f.SetInt(z, x.sign)
		return
	}
	defer f.release(f.used)
	limbs := len(z.limbs) + 1
	square, sum, decay := f.temp(limbs), f.temp(limbs), f.temp(limbs)
	f.Mul(square, x, x)
	f.oddSum(sum, erfSeries, x, square)
	f.Neg(square, square)
	f.wideExp(decay, square)
	f.Mul(sum, sum, decay)
	c := f.constants(limbs)
	f.Mul(z, sum, c.entry(&c.erfScale, func(f *multiField, z *Multi) {
		f.Sqrt(z, f.pi(f.limbs))
		f.Quo(z, &multiOne, z)
		z.exp++
	}))
}

func (f *multiField) PowInt(z, x *Multi, n int) {
	switch {
	case x.undefined() || n == 1:
		f.Set(z, x)
		return
	case n == 0:
		f.SetInt(z, 1)
		return
	case n == 2:
		f.Mul(z, x, x)
		return
	}
	defer f.release(f.used)
	base, power := f.temp(len(z.limbs)+1), f.temp(len(z.limbs)+1)
	if n < 0 {
		f.Quo(base, &multiOne, x)
	} else {
		f.Set(base, x)
	}
	f.Set(power, base)
	_, magnitude := split(n)
	for bit := bits.Len64(magnitude) - 2; bit >= 0; bit-- {
		f.Mul(power, power, power)
		if magnitude>>bit&1 == 1 {
			f.Mul(power, power, base)
		}
	}
	f.Set(z, power)
}

func (f *multiField) Pow(z, x, y *Multi) {
	switch {
	case y.undefined() || x.undefined() || x.sign < 0 && !y.isInteger():
		z.setUndefined()
		return
	case y.isInteger() && y.exp < 31:
		f.PowInt(z, x, int(f.Float64(y)))
		return
	case x.sign == 0:
		f.PowInt(z, x, y.sign)
		return
	}
	defer f.release(f.used)
	sign, exponent := 1, f.temp(len(z.limbs)+1)
	if x.sign < 0 && y.lowestBit() == 0 {
		sign = -1
	}
	f.Abs(exponent, x)
	if y.lowestBit() == -1 && y.exp < 30 {
		f.Sqrt(exponent, exponent)
		f.PowInt(z, exponent, int(2*f.Float64(y)))
		return
	}
	f.Log(exponent, exponent)
	f.Mul(exponent, exponent, y)
	f.Exp(z, exponent)
	z.sign *= sign
}
