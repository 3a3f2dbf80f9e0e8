package expr

import "math"

// Encloser evaluates an expression over boxes in interval arithmetic. It carries
// derivatives too, and narrows each step by the mean value theorem, so that
// x*x - 2*x is overestimated only to second order. It serves one goroutine.
type Encloser struct {
	tape      tape
	dim       int
	values    []Interval
	centers   []Interval
	gradients []Interval // dim for each register
	offsets   []Interval // the box less its centre
	// overall holds the values over the whole domain, against which Feature judges sizes.
	overall []Interval
	// constantsDefined is false if a constant may lie outside a function's domain.
	constantsDefined bool
}

// NewEncloser prepares e for boxes within domain, whose sides belong to the given variables.
func NewEncloser(e *Expr, variables []string, domain []Interval) (*Encloser, error) {
	steps, err := prepare(e.root, variables)
	if err != nil {
		return nil, err
	}
	dim, size := len(variables), len(steps)
	c := &Encloser{
		tape: steps, dim: dim, values: make([]Interval, size), centers: make([]Interval, size),
		gradients: make([]Interval, size*dim), offsets: make([]Interval, dim), constantsDefined: true,
	}
	for i, step := range steps {
		defined := true
		switch {
		case i < dim:
			c.gradient(i)[i] = Point(1)
		case step.source.left == nil:
			c.values[i], defined = step.source.enclose(nil)
		case !step.varies:
			c.values[i], defined = step.op.apply(c.values[step.left], c.values[step.right])
		}
		c.centers[i], c.constantsDefined = c.values[i], c.constantsDefined && defined
	}
	c.Enclose(domain)
	c.overall = append(c.overall, c.values...)
	return c, nil
}

func (c *Encloser) gradient(register int) []Interval {
	return c.gradients[register*c.dim : (register+1)*c.dim]
}

// At encloses the value at one point.
func (c *Encloser) At(point []float64) (value Interval, defined bool) {
	for i, x := range point {
		c.centers[i] = Point(x)
	}
	return c.evaluateCenter()
}

func (c *Encloser) evaluateCenter() (Interval, bool) {
	defined := c.constantsDefined
	for i := c.dim; i < len(c.tape); i++ {
		if step := &c.tape[i]; step.varies {
			var ok bool
			c.centers[i], ok = step.op.apply(c.centers[step.left], c.centers[step.right])
			defined = defined && ok
		}
	}
	return c.centers[len(c.tape)-1], defined
}

// Enclose returns an interval that holds the values on the part of the box where
// the expression is defined, and reports whether that is surely all of it.
func (c *Encloser) Enclose(box []Interval) (values Interval, defined bool) {
	for i, side := range box {
		c.values[i], c.centers[i] = side, Point(side.Mid())
		c.offsets[i] = side.sub(c.centers[i])
	}
	c.evaluateCenter()
	defined = c.constantsDefined
	for i := c.dim; i < len(c.tape); i++ {
		if c.tape[i].varies {
			defined = c.advance(i) && defined
		}
	}
	return c.values[len(c.tape)-1], defined
}

// Gradient encloses the partial derivatives over the box of the last Enclose.
func (c *Encloser) Gradient() []Interval { return c.gradient(len(c.tape) - 1) }

func (c *Encloser) advance(i int) (defined bool) {
	step := &c.tape[i]
	x, y := c.values[step.left], c.values[step.right]
	z, defined := step.op.apply(x, y)
	if step.op == opMul && step.left == step.right {
		z = x.powInt(2)
	}
	byLeft, byRight := everything, everything
	if defined {
		byLeft, byRight = step.op.partials(x, y, z)
	}
	meanValue, gradient := c.centers[i], c.gradient(i)
	for axis := range gradient {
		gradient[axis] = byLeft.mul(c.gradient(step.left)[axis])
		if step.source.right != nil {
			gradient[axis] = gradient[axis].add(byRight.mul(c.gradient(step.right)[axis]))
		}
		meanValue = meanValue.add(gradient[axis].mul(c.offsets[axis]))
	}
	if meanValue.Lo <= z.Hi && meanValue.Hi >= z.Lo {
		z = z.clamp(meanValue.Lo, meanValue.Hi)
	}
	c.values[i] = z
	return defined
}

// partials encloses the slopes of z = op(x, y) in x and in y.
func (op operation) partials(x, y, z Interval) (byLeft, byRight Interval) {
	one := Point(1)
	switch op {
	case opAdd:
		return one, one
	case opSub:
		return one, one.neg()
	case opMul:
		return y, x
	case opDiv:
		return one.div(y), z.div(y).neg()
	case opPow:
		lowered, _ := x.pow(y.sub(one))
		return y.mul(lowered), z.mul(x.log())
	case opMin, opMax:
		if x.Hi >= y.Lo && y.Hi >= x.Lo {
			return Interval{0, 1}, Interval{0, 1}
		}
		if (x.Hi < y.Lo) == (op == opMin) {
			return one, Interval{}
		}
		return Interval{}, one
	}
	return op.slope(x, z), Interval{}
}

func (op operation) slope(x, z Interval) Interval {
	one := Point(1)
	switch op {
	case opNeg:
		return one.neg()
	case opAbs:
		return opSign.applyTotal(x, x)
	case opSqrt:
		return Point(0.5).div(z)
	case opExp:
		return z
	case opExpm1:
		return x.exp()
	case opLog:
		return one.div(x)
	case opLog1p:
		return one.div(x.add(one))
	case opLog10:
		return computed(math.Log10E, 1).div(x)
	case opLog2:
		return computed(math.Log2E, 1).div(x)
	case opSin:
		return x.cos()
	case opCos:
		return x.sin().neg()
	case opTan:
		return one.add(z.powInt(2))
	case opAtan:
		return one.div(one.add(x.powInt(2)))
	case opSinh:
		return opCosh.applyTotal(x, x)
	case opCosh:
		return opSinh.applyTotal(x, x)
	case opTanh:
		return one.sub(z.powInt(2))
	}
	if z.Lo == z.Hi { // floor, sign or step, away from its jumps
		return Interval{}
	}
	return everything
}

// Feature says whether a spike or a ripple could hide between a dozen samples
// along each side of a box.
type Feature struct {
	// Possible is false if nothing can hide.
	Possible bool
	// Singular says that the only doubt comes from an operand that is unbounded,
	// or a divisor that may vanish. No smaller box need lift it: sin(x)/x.
	Singular bool
	// Axis is the side to cut.
	Axis int
}

// Feature examines a box. Samples miss a feature only where some function's
// argument sweeps through much more than that function's own scale, so it bounds
// that sweep, however small the feature's share in the result.
func (c *Encloser) Feature(box []Interval) Feature {
	c.Enclose(box)
	var found Feature
	for i := c.dim; i < len(c.tape); i++ {
		register, sweep, allowed := c.sweep(i)
		if sweep <= allowed || !c.tape[register].varies {
			continue
		}
		if singular := !(sweep < math.Inf(1)); !found.Possible || !singular {
			found = Feature{true, singular, c.steepest(register, box)}
		}
		if !found.Singular {
			break
		}
	}
	return found
}

// sweep returns how far an operand of instruction i ranges, and how far it may.
// The allowance grows with the distance from where the function is lively, so
// that a spike's flanks take few boxes.
func (c *Encloser) sweep(i int) (register int, sweep, allowed float64) {
	step := &c.tape[i]
	x, y := c.values[step.left], c.values[step.right]
	switch {
	case step.op == opSin || step.op == opCos || step.op == opTan:
		return step.left, x.Width(), 20
	case step.op == opExp || step.op == opExpm1:
		return step.left, x.Width(), 16 + 3*x.sub(Point(min(0, c.overall[step.left].Hi))).Smallest()
	case step.op == opSinh || step.op == opCosh || step.op == opTanh || step.op == opAtan:
		return step.left, x.Width(), 8 + 3*x.Smallest()
	case step.op == opDiv:
		return c.divisorSweep(step.right)
	case step.op != opPow:
		return i, 0, 0
	case y.Largest() > 16:
		exponent := y.mul(x.abs().log())
		if exponent.Hi < -40 {
			return i, 0, 0
		}
		return i, exponent.Hi - max(exponent.Lo, -800), 16 + 3*exponent.Smallest()
	case y.Lo < 0:
		return c.divisorSweep(step.left)
	}
	return i, 0, 0
}

func (c *Encloser) divisorSweep(divisor int) (register int, sweep, allowed float64) {
	x := c.values[divisor]
	if x.Smallest() > 1e300 {
		return divisor, 0, 0
	}
	return divisor, math.Log(x.Largest() / x.Smallest()), 4 + 3*max(0, math.Log(x.Smallest()/max(1, c.overall[divisor].Smallest())))
}

// steepest returns the axis along which a register varies most, or the longest among equals.
func (c *Encloser) steepest(register int, box []Interval) (axis int) {
	most := 0.0
	for i, slope := range c.gradient(register) {
		if change := min(slope.Largest(), 1e150) * box[i].Width(); change > most {
			axis, most = i, change
		}
	}
	return axis
}
