package expr

import (
	"math/big"
	"slices"
)

// maxPeriod bounds the number of residue classes into which a sequence is taken apart.
const maxPeriod = 60

// Period returns the least modulus on whose residue classes the expressions
// lose their periodic parts: (-1)^j, cos(pi*j/2), floor(j/3).
func Period(name string, expressions ...*Expr) int {
	period := 1
	for _, e := range expressions {
		e.root.walk(func(n *node) {
			if own := n.period(name); own > 0 && lcm(period, own) <= maxPeriod {
				period = lcm(period, own)
			}
		})
	}
	return period
}

func lcm(a, b int) int {
	multiple := a
	for multiple%b != 0 {
		multiple += a
	}
	return multiple
}

// constantSlope returns the derivative of an affine function, and otherwise nil.
func (n *node) constantSlope(name string) *node {
	folded, err := fold(n)
	if err != nil || n.piecewise() {
		return nil
	}
	slope, err := fold(folded.derivative(name))
	if err != nil || len(slope.variables()) > 0 {
		return nil
	}
	return slope
}

// period returns the period of the node's own operation over the integers, or 0 if it has none.
func (n *node) period(name string) int {
	var operand, cycle *node
	switch n.op {
	case opSin, opCos, opTan:
		operand, cycle = n.left, times(integer(2), &node{op: opPi})
	case opFloor:
		operand, cycle = n.left, integer(1)
	case opPow:
		if base, ok := n.left.enclose(nil); !ok || base.Hi >= 0 {
			return 0
		}
		operand, cycle = n.right, integer(2)
	default:
		return 0
	}
	slope := operand.constantSlope(name)
	if slope == nil {
		return 0
	}
	turns, err := constantValue(binary(opDiv, slope, cycle), rootBits)
	if err != nil || turns.Value.MantExp(nil) > 64 || turns.Value.MantExp(nil) < -64 {
		return 0
	}
	if period := simplest(turns.Value, powerOfTwo(-rootBits/2)).Denom(); period.Cmp(big.NewInt(maxPeriod)) <= 0 {
		return int(period.Int64())
	}
	return 0
}

// OnClass returns an expression that equals e at the integers that leave the given
// residue, and has no periodic parts: on even j, (-2)^j is 2^j.
func (e *Expr) OnClass(name string, period, residue int) *Expr {
	atResidue := func(n *node) *node { return n.substitute(func(string) *node { return integer(int64(residue)) }) }
	root := e.root.rewrite(func(n *node) *node {
		if own := n.period(name); own == 0 || period%own != 0 {
			return n
		}
		switch n.op {
		case opFloor:
			return binary(opSub, n.left, atResidue(binary(opSub, n.left, n)))
		case opPow:
			return binary(opMul, binary(opPow, integer(-1), atResidue(n.right)), binary(opPow, unary(opNeg, n.left), n.right))
		}
		if value, err := constantValue(atResidue(n), rootBits); err == nil {
			if simple := simplest(value.Value, powerOfTwo(-rootBits/2)); simple.Denom().BitLen() <= 2 {
				return ratio(simple)
			}
		}
		return atResidue(n)
	})
	if folded, err := fold(root); err == nil {
		root = folded
	}
	return &Expr{root}
}

// Geometric reports whether e is a polynomial of at most the returned degree times ratio^name.
func (e *Expr) Geometric(name string) (ratio *Expr, degree int, ok bool) {
	root, err := fold(e.root)
	if err != nil {
		return nil, 0, false
	}
	base, degree := root.geometric(name)
	if base == nil {
		return nil, 0, false
	}
	return &Expr{base}, degree, true
}

func (n *node) geometric(name string) (base *node, degree int) {
	constant := func(part *node) bool { return len(part.variables()) == 0 }
	switch {
	case constant(n):
		return integer(1), 0
	case n.op == opVariable:
		return integer(1), 1
	case n.op == opNeg:
		return n.left.geometric(name)
	case n.op == opExp && n.left.constantSlope(name) != nil:
		return unary(opExp, n.left.constantSlope(name)), 0
	case n.op == opPow && constant(n.left) && n.right.constantSlope(name) != nil:
		return binary(opPow, n.left, n.right.constantSlope(name)), 0
	case !slices.Contains([]operation{opAdd, opSub, opMul, opDiv, opPow}, n.op):
		return nil, 0
	}
	left, leftDegree := n.left.geometric(name)
	right, rightDegree := n.right.geometric(name)
	power, whole := n.right.smallInteger()
	switch {
	case left == nil || right == nil:
	case n.op == opMul, n.op == opDiv && rightDegree == 0:
		return binary(n.op, left, right), leftDegree + rightDegree
	case n.op == opPow && whole && (leftDegree == 0 || power >= 0 && power*leftDegree < 1<<10):
		return binary(opPow, left, n.right), power * leftDegree
	case n.op == opAdd || n.op == opSub:
		if order, err := compare(left, right, nil); err == nil && order == 0 {
			return left, max(leftDegree, rightDegree)
		}
	}
	return nil, 0
}
