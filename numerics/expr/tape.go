package expr

import (
	"errors"
	"slices"
)

// instruction computes one register from earlier ones.
type instruction struct {
	op          operation
	left, right int
	// varies is false where the register does not depend on the variables.
	varies bool
	source *node
}

// tape is a tree laid out for evaluation, each common subexpression once. The
// variables come first and the result last.
type tape []instruction

// ErrInfinite is returned where inf stands in place of a finite number.
var ErrInfinite = errors.New("inf stands where a finite number is needed")

// newTape lays out a folded tree.
func newTape(root *node, variables []string) (tape, error) {
	builder := tapeBuilder{variables: variables, seen: map[*node]int{}, shared: map[instructionKey]int{}}
	for _, name := range variables {
		builder.tape = append(builder.tape, instruction{op: opVariable, varies: true, source: &node{op: opVariable, name: name}})
	}
	if result := builder.register(root); result != len(builder.tape)-1 {
		// The result is a variable, but not the last: min(x, x) copies it.
		builder.tape = append(builder.tape, instruction{opMin, result, result, true, root})
	}
	return builder.tape, builder.err
}

type instructionKey struct {
	op          operation
	left, right int
	leaf        string
}

type tapeBuilder struct {
	tape      tape
	variables []string
	seen      map[*node]int
	shared    map[instructionKey]int
	err       error
}

func (b *tapeBuilder) register(n *node) int {
	if index, ok := b.seen[n]; ok {
		return index
	}
	next := instruction{op: n.op, source: n}
	var leaf string
	switch {
	case n.op == opVariable:
		if index := slices.Index(b.variables, n.name); index >= 0 {
			return index
		}
		b.err = unknownName(n.name, b.variables)
	case n.op == opInf:
		b.err = ErrInfinite
	case n.op == opRatio:
		leaf = n.ratio.Num().Text(16) + "/" + n.ratio.Denom().Text(16)
	case n.left == nil:
		leaf = n.leafText()
	default:
		next.left = b.register(n.left)
		next.right = next.left
		if n.right != nil {
			next.right = b.register(n.right)
		}
		next.varies = b.tape[next.left].varies || b.tape[next.right].varies
	}
	key := instructionKey{next.op, next.left, next.right, leaf}
	index, ok := b.shared[key]
	if !ok {
		index, b.tape = len(b.tape), append(b.tape, next)
	}
	b.shared[key], b.seen[n] = index, index
	return index
}

// prepare folds constants and replaces the common forms that cancel.
func prepare(root *node, variables []string) (tape, error) {
	folded, err := fold(root)
	if err != nil {
		return nil, err
	}
	return newTape(folded.rewrite(stabilize), variables)
}

func (n *node) equals(value int64) bool {
	return n.op == opRatio && n.ratio.IsInt() && n.ratio.Num().IsInt64() && n.ratio.Num().Int64() == value
}

// smallInteger returns the value of an exact integer below 2^30 in size.
func (n *node) smallInteger() (value int, ok bool) {
	if n.op != opRatio || !n.ratio.IsInt() || n.ratio.Num().BitLen() > 30 {
		return 0, false
	}
	return int(n.ratio.Num().Int64()), true
}

func stabilize(n *node) *node {
	switch {
	case n.op == opPow && n.left.op == opE:
		return unary(opExp, n.right)
	case n.op == opLog && n.left.op == opAdd && n.left.left.equals(1):
		return unary(opLog1p, n.left.right)
	case n.op == opLog && n.left.op == opAdd && n.left.right.equals(1):
		return unary(opLog1p, n.left.left)
	case n.op == opLog && n.left.op == opSub && n.left.left.equals(1):
		return unary(opLog1p, unary(opNeg, n.left.right))
	case n.op == opSub && n.right.equals(1):
		if stable := minusOne(n.left); stable != nil {
			return stable
		}
	case n.op == opSub && n.left.equals(1):
		if stable := minusOne(n.right); stable != nil {
			return unary(opNeg, stable)
		}
	}
	return n
}

// minusOne returns a form of n - 1 that does not cancel, or nil.
func minusOne(n *node) *node {
	halfAngle := func(op operation, factor int64) *node {
		half := unary(op, binary(opDiv, n.left, integer(2)))
		return binary(opMul, integer(factor), binary(opPow, half, integer(2)))
	}
	switch n.op {
	case opExp:
		return unary(opExpm1, n.left)
	case opCos:
		return halfAngle(opSin, -2)
	case opCosh:
		return halfAngle(opSinh, 2)
	}
	return nil
}
