// Package expr is the language of targets, formulas and conditions.
//
// An expression has + - * /, ^ or ** (grouping to the right, so that -x^2 is
// -(x^2)), the constants pi, e and inf, and the functions abs, sqrt, exp, log,
// log10, log2, sin, cos, tan, atan, sinh, cosh, tanh, min, max, floor, sign and
// step. Its numbers are exact decimals.
//
// An [Expr] is immutable and safe for concurrent use. It can be evaluated to a
// rightly rounded decimal ([Expr.Evaluate]), on any rung of the precision ladder
// ([Compile]), or over a box in interval arithmetic ([NewEncloser]).
package expr

import (
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Limits on the text of an expression.
const (
	MaxLength = 10_000
	MaxDepth  = 200
)

type operation uint8

const (
	opNumber operation = iota
	opRatio            // an exact constant, left by folding
	opVariable
	opText
	opPi
	opE
	opInf

	opNeg
	opAbs
	opSqrt
	opExp
	opLog
	opLog10
	opLog2
	opSin
	opCos
	opTan
	opAtan
	opSinh
	opCosh
	opTanh
	opFloor
	opSign
	opStep
	opExpm1 // this and the next have no name in the language: they replace forms that cancel
	opLog1p

	opAdd
	opSub
	opMul
	opDiv
	opPow
	opMin
	opMax

	opLess
	opLessEqual
	opGreater
	opGreaterEqual
	opEqual
	opNotEqual
	opNot
	opAnd
	opOr
)

var functions = map[string]operation{
	"abs": opAbs, "sqrt": opSqrt, "exp": opExp, "log": opLog, "log10": opLog10, "log2": opLog2,
	"sin": opSin, "cos": opCos, "tan": opTan, "atan": opAtan, "sinh": opSinh, "cosh": opCosh, "tanh": opTanh,
	"min": opMin, "max": opMax, "floor": opFloor, "sign": opSign, "step": opStep,
}

var constants = map[string]operation{"pi": opPi, "e": opE, "inf": opInf}

// Reserved reports whether the language itself gives name a meaning.
func Reserved(name string) bool {
	_, function := functions[name]
	_, constant := constants[name]
	return function || constant || isConnective(name)
}

func isConnective(name string) bool { return name == "and" || name == "or" || name == "not" }

// node is an immutable syntax tree. An operation of one operand keeps it in left.
type node struct {
	op          operation
	left, right *node
	number      arith.Decimal
	ratio       *big.Rat
	name        string
	// smooth marks an operation whose singular points are known to lie outside the piece at hand.
	smooth bool
}

func unary(op operation, operand *node) *node      { return &node{op: op, left: operand} }
func binary(op operation, left, right *node) *node { return &node{op: op, left: left, right: right} }
func literal(number arith.Decimal) *node           { return &node{op: opNumber, number: number} }
func ratio(value *big.Rat) *node                   { return &node{op: opRatio, ratio: value} }
func integer(value int64) *node                    { return ratio(big.NewRat(value, 1)) }

func (n *node) isTruth() bool { return n.op >= opLess }

// walk visits every node, operands first.
func (n *node) walk(visit func(*node)) {
	if n == nil {
		return
	}
	n.left.walk(visit)
	n.right.walk(visit)
	visit(n)
}

// rewrite rebuilds the tree from the leaves up, passing each node through change.
func (n *node) rewrite(change func(*node) *node) *node {
	if n == nil {
		return nil
	}
	if left, right := n.left.rewrite(change), n.right.rewrite(change); left != n.left || right != n.right {
		n = &node{op: n.op, left: left, right: right, smooth: n.smooth}
	}
	return change(n)
}

// substitute replaces each variable for which value gives a node.
func (n *node) substitute(value func(name string) *node) *node {
	return n.rewrite(func(leaf *node) *node {
		if leaf.op == opVariable {
			if replacement := value(leaf.name); replacement != nil {
				return replacement
			}
		}
		return leaf
	})
}

func (n *node) variables() []string {
	var names []string
	n.walk(func(leaf *node) {
		if leaf.op == opVariable {
			names = append(names, leaf.name)
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

// Expr is a parsed expression.
type Expr struct{ root *node }

// Variables returns the names that the expression leaves open, sorted.
func (e *Expr) Variables() []string { return e.root.variables() }

// CheckVariables returns an error, with a suggestion, if the expression uses a
// name that is not among the known ones.
func (e *Expr) CheckVariables(known ...string) error {
	for _, name := range e.Variables() {
		if !slices.Contains(known, name) {
			return unknownName(name, known)
		}
	}
	return nil
}

// Bind returns the expression with the given variables replaced by numbers.
func (e *Expr) Bind(values map[string]arith.Decimal) *Expr {
	return &Expr{e.root.substitute(func(name string) *node {
		if value, ok := values[name]; ok {
			return literal(value)
		}
		return nil
	})}
}

// Substitute returns the expression with the given variables replaced by expressions.
func (e *Expr) Substitute(values map[string]*Expr) *Expr {
	return &Expr{e.root.substitute(func(name string) *node {
		if value, ok := values[name]; ok {
			return value.root
		}
		return nil
	})}
}

// Number returns the expression's value if it is a plain, perhaps negated, number.
func (e *Expr) Number() (arith.Decimal, bool) { return e.root.number, e.root.op == opNumber }

// String returns the canonical text: expressions that differ only in spacing,
// needless brackets or the spelling of numbers have the same one.
func (e *Expr) String() string { return e.root.String() }

// MarshalText implements encoding.TextMarshaler.
func (e *Expr) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (e *Expr) UnmarshalText(text []byte) (err error) {
	e.root, err = parse(string(text), false)
	return err
}

// Rational returns the expression that is the number x.
func Rational(x *big.Rat) *Expr { return &Expr{ratio(x)} }
