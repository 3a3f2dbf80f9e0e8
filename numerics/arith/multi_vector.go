package arith

func (f *multiField) Copy(z, x []Multi) {
	for i := range z {
		f.Set(&z[i], &x[i])
	}
}

func (*multiField) Zero(z []Multi) {
	for i := range z {
		z[i].setZero()
	}
}

var multiZero = Multi{exp: zeroExp}

func (f *multiField) Dot(z *Multi, x, y []Multi)       { f.addDot(z, &multiZero, 1, x, y) }
func (f *multiField) SubDot(z, c *Multi, x, y []Multi) { f.addDot(z, c, -1, x, y) }

// addDot sets z to c + sign·x·y. It sums in fixed point below the largest term,
// so smaller terms take fewer limb products and only the total is rounded.
func (f *multiField) addDot(z, c *Multi, sign int, x, y []Multi) {
	y = y[:len(x)]
	exp := c.exp
	for i := range x {
		exp = max(exp, x[i].exp+y[i].exp)
	}
	if exp > 2*maxExp || exp < -2*maxExp {
		z.setScale(0, exp)
		return
	}
	// The sum is in two's complement: a guard limb, z's limbs, and one for carries.
	n := len(z.limbs) + 1
	work := f.scratch(3*n + 2)
	sum, term, product := work[:n+1], work[n+1:2*n+1], work[2*n+1:]
	clear(sum)
	accumulate := func(termSign int, limbs []uint64, shift int) {
		alignLimbs(term, limbs, shift)
		if termSign > 0 {
			addLimbs(sum, term)
		} else {
			subLimbs(sum, term)
		}
	}
	if c.sign != 0 {
		accumulate(sign*c.sign, c.limbs, exp-c.exp)
	}
	for i := range x {
		if shift := exp - x[i].exp - y[i].exp; shift < 64*n {
			part := product[:n+1-shift/64]
			mulHigh(part, x[i].limbs, y[i].limbs)
			accumulate(x[i].sign*y[i].sign, part, shift)
		}
	}
	if int64(sum[n]) < 0 {
		negateLimbs(sum)
		sign = -sign
	}
	z.round(sign, sum, exp+64)
}

func (f *multiField) SumAbs(z *Multi, x []Multi) {
	defer f.release(f.used)
	sum := f.temp(len(z.limbs))
	sum.setZero()
	for i := range x {
		f.add(sum, sum, &x[i], sum.sign, x[i].sign*x[i].sign)
	}
	f.Set(z, sum)
}

func (f *multiField) AddScaled(z []Multi, a *Multi, x []Multi) {
	defer f.release(f.used)
	scale, term := f.temp(f.limbs), f.temp(f.limbs)
	f.Set(scale, a)
	for i := range z {
		f.Mul(term, scale, &x[i])
		f.Add(&z[i], &z[i], term)
	}
}

func (f *multiField) Scale(z []Multi, a *Multi, x []Multi) {
	defer f.release(f.used)
	scale := f.temp(f.limbs)
	f.Set(scale, a)
	for i := range z {
		f.Mul(&z[i], scale, &x[i])
	}
}

func (f *multiField) MulEach(z, x, y []Multi) {
	for i := range z {
		f.Mul(&z[i], &x[i], &y[i])
	}
}

func (f *multiField) ExpEach(z, x []Multi) {
	for i := range z {
		f.Exp(&z[i], &x[i])
	}
}

func (f *multiField) Rotate(x, y []Multi, c, s *Multi) {
	defer f.release(f.used)
	sx, sy := f.temp(f.limbs), f.temp(f.limbs)
	for i := range x {
		f.Mul(sx, s, &x[i])
		f.Mul(sy, s, &y[i])
		f.Mul(&x[i], c, &x[i])
		f.Add(&x[i], &x[i], sy)
		f.Mul(&y[i], c, &y[i])
		f.Sub(&y[i], &y[i], sx)
	}
}
