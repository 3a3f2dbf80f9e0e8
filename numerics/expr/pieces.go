package expr

import (
	"context"
	"fmt"
	"math/big"
	"slices"
)

// Piece is an open interval on which an expression is analytic.
type Piece struct {
	From, To *Root
	// Branch equals the expression on the piece, and has no abs, min, max, floor, sign or step.
	Branch *Expr
	// FromPower and ToPower say how the branch behaves at each end. With 1 it is
	// analytic there, or has a pole or a removable singularity. With m > 1 it is like
	// a root or a logarithm, which the substitution x = end ± t^m removes or softens.
	FromPower, ToPower int
}

// Split cuts [lo, hi] at the kinks, jumps and other singular points of an
// expression of one variable. It fails, naming a point, if the expression is
// undefined on a whole piece.
func Split(ctx context.Context, e *Expr, variable string, lo, hi *big.Rat) ([]Piece, error) {
	root, err := fold(e.root)
	if err != nil {
		return nil, err
	}
	width := new(big.Float).SetRat(new(big.Rat).Sub(hi, lo))
	var pieces []Piece
	err = stretch{variable, RationalRoot(lo), RationalRoot(hi), width}.split(ctx, root, &pieces)
	return pieces, err
}

// trigger returns what vanishes at the singular points of the node's own
// operation, or nil if it has none.
func (n *node) trigger() *node {
	if n.smooth {
		return nil
	}
	switch n.op {
	case opAbs, opSign, opStep, opSqrt, opLog, opLog10, opLog2:
		return n.left
	case opMin, opMax:
		return binary(opSub, n.left, n.right)
	case opFloor:
		return unary(opSin, binary(opMul, &node{op: opPi}, n.left))
	case opDiv:
		return n.right
	case opTan:
		return unary(opCos, n.left)
	case opPow:
		if exponent := n.right.ratio; exponent == nil || !exponent.IsInt() || exponent.Sign() < 0 {
			return n.left
		}
	}
	return nil
}

// split resolves the innermost singular operation, and then the rest on each part.
func (s stretch) split(ctx context.Context, root *node, pieces *[]Piece) error {
	var first *node
	root.walk(func(n *node) {
		if first == nil && n.trigger() != nil {
			first = n
		}
	})
	if first == nil {
		if *pieces = append(*pieces, Piece{s.lo, s.hi, &Expr{root}, s.power(root, s.lo), s.power(root, s.hi)}); len(*pieces) > MaxPieces+1 {
			return ErrTooManyPieces
		}
		return ctx.Err()
	}
	cuts, err := s.zeros(ctx, first.trigger())
	if err != nil {
		return err
	}
	ends := slices.Concat([]*Root{s.lo}, cuts, []*Root{s.hi})
	for i := range len(ends) - 1 {
		part := stretch{s.name, ends[i], ends[i+1], s.width}
		branch, err := part.branch(first)
		if err != nil {
			return err
		}
		resolved := root.rewrite(func(n *node) *node {
			if n == first {
				return branch
			}
			return n
		})
		if err := part.split(ctx, resolved, pieces); err != nil {
			return err
		}
	}
	return nil
}

// inside returns the point at the given share of the stretch.
func (s stretch) inside(share float64) *big.Float {
	return (&curve{bits: 2 * rootBits}).between(s.lo.near, s.hi.near, share)
}

// sample evaluates n at a point of the stretch where it does not vanish by chance.
func (s stretch) sample(n *node) (*big.Float, error) {
	c, err := newCurve(n, s.name, rootBits+64)
	if err != nil {
		return nil, err
	}
	value := c.at(s.inside(genericShare))
	if value.IsInf() {
		radius := scaled(new(big.Float).Sub(s.hi.near, s.lo.near), -2)
		return nil, fmt.Errorf("%s is %w at %s = %s, and everywhere between %s and %s",
			n.brief(), ErrUndefined, s.name, RationalRoot(simplest(s.inside(0.5), radius)), s.lo, s.hi)
	}
	return value, nil
}

// branch returns what a singular operation comes to on a stretch where its trigger keeps its sign.
func (s stretch) branch(n *node) (*node, error) {
	if !n.op.isPiecewise() {
		_, err := s.sample(n)
		return &node{op: n.op, left: n.left, right: n.right, smooth: true}, err
	}
	probe := n.trigger()
	if n.op == opFloor {
		probe = n.left
	}
	value, err := s.sample(probe)
	switch {
	case err != nil:
		return nil, err
	case n.op == opFloor:
		exactValue, _ := value.Rat(nil)
		return ratio(foldUnary(opFloor, exactValue)), nil
	case n.op == opSign || n.op == opStep:
		return integer(int64(n.op.applyFloat(float64(value.Sign()), 0))), nil
	case n.op == opAbs && value.Sign() < 0:
		return unary(opNeg, n.left), nil
	case n.op == opAbs || (value.Sign() < 0) == (n.op == opMin):
		return n.left, nil
	}
	return n.right, nil
}

func (op operation) isPiecewise() bool {
	return op == opAbs || op == opMin || op == opMax || op == opFloor || op == opSign || op == opStep
}

// Powers of the substitution at a singular end: the largest that removes a root
// exactly, and the one that softens whatever cannot be removed.
const (
	largestPower   = 12
	softeningPower = 6
)

// power returns the m for which x = end ± t^m best smooths the branch n.
func (s stretch) power(n *node, end *Root) int {
	if n == nil || n.left == nil {
		return 1
	}
	left, right := s.power(n.left, end), s.power(n.right, end)
	power := lcm(left, right)
	if own := n.rootDegree(); own > 1 && len(n.left.variables()) > 0 && s.vanishes(n.left, end) {
		power *= own
	}
	if power > largestPower {
		return softeningPower
	}
	return power
}

// rootDegree returns q for an operation like a q-th root, and more than largestPower for one like a logarithm.
func (n *node) rootDegree() int {
	switch {
	case n.op == opSqrt:
		return 2
	case n.op == opPow && n.right.op == opRatio && n.right.ratio.Denom().BitLen() < 8:
		return int(n.right.ratio.Denom().Int64())
	case n.op == opPow || n.op.isLog():
		return largestPower + 1
	}
	return 1
}

// vanishes reports whether n may be zero or unbounded at the point.
func (s stretch) vanishes(n *node, at *Root) bool {
	around := []Interval{at.Enclosure()}
	encloser, err := NewEncloser(&Expr{n}, []string{s.name}, around)
	if err != nil {
		return true
	}
	values, _ := encloser.Enclose(around)
	return values.Contains(0) || !values.Bounded()
}
