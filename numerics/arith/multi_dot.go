package arith

var multiZero = Multi{exp: zeroExp}

func (f *multiField) Dot(z *Multi, x, y []Multi)       { f.addDot(z, &multiZero, 1, x, y) }
func (f *multiField) SubDot(z, c *Multi, x, y []Multi) { f.addDot(z, c, -1, x, y) }

// addDot sets z to c + sign·x·y.
func (f *multiField) addDot(z, c *Multi, sign int, x, y []Multi) {
	y = y[:len(x)]
	exp, shortest := c.exp, len(z.limbs)
	for i := range x {
		exp, shortest = max(exp, x[i].exp+y[i].exp), min(shortest, len(x[i].limbs), len(y[i].limbs))
	}
	if exp > 2*maxExp || exp < -2*maxExp {
		z.setScale(0, exp)
		return
	}
	var sum accumulator
	sum.start(f, len(z.limbs), exp)
	if shortest == sum.limbs && digitsPay(len(x), sum.limbs) {
		sum.setDigitDot(f, x, y)
	} else {
		sum.addProducts(x, y)
	}
	sum.add(sign*c.sign, c.limbs, c.exp)
	sum.round(z, sign)
}

func (f *multiField) SumAbs(z *Multi, x []Multi) {
	exp := zeroExp
	for i := range x {
		exp = max(exp, x[i].exp)
	}
	var sum accumulator
	sum.start(f, len(z.limbs), exp)
	for i := range x {
		sum.add(x[i].sign*x[i].sign, x[i].limbs, x[i].exp)
	}
	if sum.round(z, 1); exp > maxExp {
		z.setUndefined()
	}
}

// accumulator sums terms below 2^exp in fixed point, so that smaller terms take
// fewer limb products and only the total is rounded.
type accumulator struct {
	limbs, exp int
	// Each sum has guardLimbs below the limbs of the result, and carryLimbs above.
	positive, negative []uint64
	product            []uint64
}

const guardLimbs, carryLimbs = 3, 2

func (a *accumulator) start(f *multiField, limbs, exp int) {
	width := guardLimbs + limbs + carryLimbs
	work := f.scratch(3 * width)
	clear(work[:2*width])
	a.limbs, a.exp, a.positive, a.negative, a.product = limbs, exp, work[:width], work[width:2*width], work[2*width:]
}

// termLimbs returns how many limbs of a term below 2^exp matter, to a sixteenth of the last place.
func (a *accumulator) termLimbs(exp int) int { return a.limbs + min(0, (67-a.exp+exp)>>6) }

// add adds sign·0.x·2^exp.
func (a *accumulator) add(sign int, x []uint64, exp int) {
	limbs := a.termLimbs(exp)
	if sign == 0 || limbs <= 0 {
		return
	}
	sum := a.positive
	if sign < 0 {
		sum = a.negative
	}
	x, end := top(x, limbs+1), guardLimbs+a.limbs+(exp-a.exp)>>6
	addWord(sum[end:], addMul(sum[end-len(x):], x, 1<<((exp-a.exp)&63)))
}

func (a *accumulator) addProducts(x, y []Multi) {
	for i := 0; i < len(x); i++ {
		if useADX() {
			left := dotADX(&x[i], &y[i], len(x)-i, a.exp, a.limbs, &a.product[0], &a.positive[0], &a.negative[0])
			if i = len(x) - left; left == 0 {
				return
			}
		}
		exp := x[i].exp + y[i].exp
		if limbs := a.termLimbs(exp); limbs > 0 {
			mulHigh(a.product[:limbs+2], x[i].limbs, y[i].limbs)
			a.add(x[i].sign*y[i].sign, a.product[:limbs+2], exp)
		}
	}
}

// round sets z to sign times the total.
func (a *accumulator) round(z *Multi, sign int) {
	n := len(a.positive)
	for n > 1 && a.positive[n-1] == a.negative[n-1] {
		n--
	}
	larger, smaller := a.positive[:n], a.negative[:n]
	if larger[n-1] < smaller[n-1] {
		larger, smaller, sign = smaller, larger, -sign
	}
	subMul(larger, smaller, 1)
	z.round(sign, larger, a.exp+64*(n-guardLimbs-a.limbs))
}
