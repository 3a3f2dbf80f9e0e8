package expr

// These constructors drop zeros and ones, which keeps repeated derivatives small.

func plus(a, b *node) *node {
	switch {
	case a.equals(0):
		return b
	case b.equals(0):
		return a
	}
	return binary(opAdd, a, b)
}

func minus(a, b *node) *node {
	if b.equals(0) {
		return a
	}
	return binary(opSub, a, b)
}

func times(a, b *node) *node {
	switch {
	case a.equals(0) || b.equals(1):
		return a
	case b.equals(0) || a.equals(1):
		return b
	}
	return binary(opMul, a, b)
}

func over(a, b *node) *node {
	if a.equals(0) {
		return a
	}
	return binary(opDiv, a, b)
}

func square(a *node) *node { return binary(opPow, a, integer(2)) }

// derivative differentiates a folded tree, away from its kinks and jumps.
func (n *node) derivative(variable string) *node {
	if n.left == nil {
		if n.op == opVariable && n.name == variable {
			return integer(1)
		}
		return integer(0)
	}
	x, y, dx := n.left, n.right, n.left.derivative(variable)
	if y == nil {
		return times(n.outerDerivative(), dx)
	}
	dy := y.derivative(variable)
	switch n.op {
	case opAdd:
		return plus(dx, dy)
	case opSub:
		return minus(dx, dy)
	case opMul:
		return plus(times(dx, y), times(x, dy))
	case opDiv:
		return over(minus(dx, times(n, dy)), y)
	case opPow:
		return plus(times(times(y, binary(opPow, x, minus(y, integer(1)))), dx), times(times(n, unary(opLog, x)), dy))
	case opMin:
		x, y = y, x
	}
	return plus(dy, times(unary(opStep, minus(x, y)), minus(dx, dy)))
}

func (n *node) outerDerivative() *node {
	x, one := n.left, integer(1)
	switch n.op {
	case opNeg:
		return integer(-1)
	case opAbs:
		return unary(opSign, x)
	case opSqrt:
		return over(one, times(integer(2), n))
	case opExp:
		return n
	case opLog:
		return over(one, x)
	case opLog10:
		return over(one, times(x, unary(opLog, integer(10))))
	case opLog2:
		return over(one, times(x, unary(opLog, integer(2))))
	case opSin:
		return unary(opCos, x)
	case opCos:
		return unary(opNeg, unary(opSin, x))
	case opTan:
		return plus(one, square(n))
	case opAtan:
		return over(one, plus(one, square(x)))
	case opSinh:
		return unary(opCosh, x)
	case opCosh:
		return unary(opSinh, x)
	case opTanh:
		return minus(one, square(n))
	}
	return integer(0)
}
