package arith

import (
	"math"
	"sync"
)

// The functions of this file reduce their argument by a table to about 1/300,
// where a short Taylor series is enough. Whatever they cannot do to full
// accuracy goes to the multiprecision rung.

// inverseFactorials lists 1/k!.
var inverseFactorials = sync.OnceValue(func() *[13]Double {
	list := new([13]Double)
	for k, factorial := 0, 1; k < len(list); k, factorial = k+1, factorial*(k+1) {
		list[k] = Double{Hi: 1}.Quo(doubleOfInt(factorial))
	}
	return list
})

// taylorSum returns the sum of x^j/(first + j·step)! as far as 1/12!, for a small x.
func taylorSum(x Double, first, step int) Double {
	coefficients := inverseFactorials()
	k, tail := first+(12-first)/step*step, 0.0
	for ; k > 5; k -= step { // these terms are small enough for float64
		tail = math.FMA(tail, x.Hi, coefficients[k].Hi)
	}
	sum := Double{Hi: tail}
	for ; k >= first; k -= step {
		term := sum.Mul(x)
		sum = quickSum(coefficients[k].Hi, term.Hi)
		sum = quickSum(sum.Hi, sum.Lo+(coefficients[k].Lo+term.Lo))
	}
	return sum
}

// tabulate returns a table of function(j) for j below n, made on first use.
func tabulate(n int, function func(f *multiField, z *Multi, j int)) func() []Double {
	return sync.OnceValue(func() []Double {
		f, table := &multiField{limbs: 2}, make([]Double, n)
		z := f.New()
		for j := range table {
			function(f, z, j)
			table[j] = f.double(z)
		}
		return table
	})
}

const expm1Steps = 128

// expm1Table holds e^x - 1 for x from -1 to 1, in steps of 1/expm1Steps.
var expm1Table = tabulate(2*expm1Steps+1, func(f *multiField, z *Multi, j int) {
	f.SetFloat64(z, float64(j)/expm1Steps-1)
	f.Expm1(z, z)
})

func (x Double) expm1() Double {
	if !(math.Abs(x.Hi) < 1) {
		return x.exp().Sub(Double{Hi: 1})
	}
	steps := math.RoundToEven(x.Hi * expm1Steps)
	rest := twoSum(x.Hi-steps/expm1Steps, x.Lo)
	small := rest.Mul(taylorSum(rest, 1, 1))
	if steps == 0 {
		return small
	}
	known := expm1Table()[int(steps)+expm1Steps]
	return known.Add(small.Add(known.Mul(small)))
}

// log1p and log correct float64's result by one step of Newton's method.
func (x Double) log1p() Double {
	if !(math.Abs(x.Hi) < 0.5) {
		return x.Add(Double{Hi: 1}).log()
	}
	guess := math.Log1p(x.Hi)
	image := Double{Hi: guess}.expm1()
	return quickSum(guess, x.Sub(image).Hi/(1+image.Hi))
}

func (x Double) log() Double {
	guess := math.Log(x.Hi)
	switch size := math.Abs(guess); {
	case size < 0.4:
		return twoSum(x.Hi-1, x.Lo).log1p()
	case size < 600:
		rest := x.Mul(Double{Hi: -guess}.exp()).Sub(Double{Hi: 1})
		rest.Lo -= rest.Hi * rest.Hi / 2
		return rest.Add(Double{Hi: guess})
	}
	return viaMulti(x, (*multiField).Log)
}

// sinSteps is the number of parts into which sinCos divides a right angle.
const sinSteps = 256

var sinTable = tabulate(sinSteps+1, func(f *multiField, z *Multi, j int) {
	f.MulInt(z, f.pi(3), j)
	f.QuoInt(z, z, 2*sinSteps)
	f.SinCos(z, f.New(), z)
})

const piHigh, piMiddle = 0x1.921fb54442d18p1, 0x1.1a62633145c07p-53

func (x Double) sinCos() (sin, cos Double) {
	const step = 1.0 / (2 * sinSteps)
	whole := math.RoundToEven(x.Hi / (math.Pi * step))
	rest := x.Sub(twoProduct(whole, piHigh*step)).Sub(twoProduct(whole, piMiddle*step)).
		Sub(Double{Hi: whole * ((math.Pi - piHigh - piMiddle) * step)})
	// These 160 bits of π do not serve a huge angle, or one very near a step.
	if size := math.Abs(x.Hi); !(size < 0x1p30 && math.Abs(rest.Hi) >= size*0x1p-48) {
		sin = viaMulti(x, func(f *multiField, z, x *Multi) {
			c := f.temp(2)
			f.SinCos(z, c, x)
			cos = f.double(c)
		})
		return sin, cos
	}
	square := rest.Mul(rest).Neg()
	sin, cos = rest.Mul(taylorSum(square, 1, 2)), taylorSum(square, 0, 2)
	steps := int(whole) & (4*sinSteps - 1)
	if j := steps % sinSteps; j != 0 {
		table := sinTable()
		s, c := table[j], table[sinSteps-j]
		sin, cos = s.Mul(cos).Add(c.Mul(sin)), c.Mul(cos).Sub(s.Mul(sin))
	}
	for range steps / sinSteps {
		sin, cos = cos, sin.Neg()
	}
	return sin, cos
}

func (x Double) atan() Double {
	guess := math.Atan(x.Hi)
	if !finite(x.Hi) {
		return Double{Hi: math.NaN()}
	}
	sin, cos := Double{Hi: guess}.sinCos()
	return quickSum(guess, x.Mul(cos).Sub(sin).Hi/(cos.Hi+x.Hi*sin.Hi))
}

// roughPowInt errs by about |n|/3 units of 2^-DoubleBits.
func (x Double) roughPowInt(n int) Double {
	if n < 0 {
		x = Double{Hi: 1}.Quo(x)
	}
	power := Double{Hi: 1}
	for _, rest := split(n); rest > 0; rest >>= 1 {
		if rest&1 == 1 {
			power = power.Mul(x)
		}
		x = x.Mul(x)
	}
	return power
}

func (x Double) powInt(n int) Double {
	if -4 <= n && n <= 8 {
		return x.roughPowInt(n)
	}
	return viaMulti(x, func(f *multiField, z, x *Multi) { f.PowInt(z, x, n) })
}

func (x Double) pow(y Double) Double {
	if twice := 2 * y.Hi; x.Hi > 0 && y.Lo == 0 && math.Abs(twice) <= 7 && twice == math.Round(twice) {
		if n := int(math.Floor(y.Hi)); float64(n) != y.Hi {
			return x.powInt(n).Mul(x.Sqrt())
		}
		return x.powInt(int(y.Hi))
	}
	// An exponent's absolute error is the power's relative one, so only a small one will do.
	if x.Hi > 0 && math.Abs(y.Hi*(math.Log(x.Hi)+x.Lo/x.Hi)) < 2 {
		return x.log().Mul(y).exp()
	}
	return viaMulti(x, func(f *multiField, z, x *Multi) { f.Pow(z, x, f.tempDouble(y)) })
}
