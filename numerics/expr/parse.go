package expr

import (
	"errors"
	"fmt"
	"strings"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Parse reads an expression. Its error is a [*SyntaxError].
func Parse(text string) (*Expr, error) {
	root, err := parse(text, false)
	if err != nil {
		return nil, err
	}
	return &Expr{root}, nil
}

// MustParse is Parse for constants; it panics on an error.
func MustParse(text string) *Expr {
	e, err := Parse(text)
	if err != nil {
		panic(fmt.Sprintf("expr: %q: %v", text, err))
	}
	return e
}

// Levels of binding, loosest first.
const (
	levelOr = iota + 1
	levelAnd
	levelNot
	levelCompare
	levelSum
	levelProduct
	levelSign
	levelPower
	levelAtom
)

var infixes = map[string]operation{
	"or": opOr, "and": opAnd,
	"<": opLess, "<=": opLessEqual, ">": opGreater, ">=": opGreaterEqual, "==": opEqual, "!=": opNotEqual,
	"+": opAdd, "-": opSub, "*": opMul, "/": opDiv, "^": opPow, "**": opPow,
}

func (op operation) level() int {
	switch op {
	case opOr:
		return levelOr
	case opAnd:
		return levelAnd
	case opNot:
		return levelNot
	case opLess, opLessEqual, opGreater, opGreaterEqual, opEqual, opNotEqual:
		return levelCompare
	case opAdd, opSub:
		return levelSum
	case opMul, opDiv:
		return levelProduct
	case opNeg:
		return levelSign
	case opPow:
		return levelPower
	}
	return levelAtom
}

type parser struct {
	tokens      []token
	next, depth int
	condition   bool
}

func parse(text string, condition bool) (*node, error) {
	tokens, err := scan(text)
	if err != nil {
		return nil, err
	}
	p := &parser{tokens: tokens, condition: condition}
	root, err := p.expression(levelOr)
	switch {
	case err != nil:
		return nil, err
	case p.peek().kind != tokenEnd:
		return nil, p.unexpected()
	case condition:
		return root, checkOperand(opNot, root, tokens[0])
	}
	return root, checkOperand(opNeg, root, tokens[0])
}

func (p *parser) peek() token { return p.tokens[p.next] }

func (p *parser) accept(text string) bool {
	if p.peek().text != text {
		return false
	}
	p.next++
	return true
}

// nested parses the inside of a bracket, a sign or an exponent.
func (p *parser) nested(level int) (*node, error) {
	if p.depth++; p.depth > MaxDepth {
		return nil, p.peek().errorf("the expression is nested more than %d deep, which is the limit", MaxDepth)
	}
	inner, err := p.expression(level)
	p.depth--
	return inner, err
}

// expression parses operands joined by operators that bind at least as tightly as level.
func (p *parser) expression(level int) (*node, error) {
	start := p.peek()
	left, err := p.operand()
	var compared *node // the right side of the last comparison, which a < b < c uses twice
	for err == nil {
		symbol := p.peek()
		op, ok := infixes[symbol.text]
		if !ok || op.level() < level {
			break
		}
		if op >= opLess && !p.condition {
			return nil, symbol.errorf("%s belongs in a condition; in a formula, step(a - b) is 1 where a >= b and 0 elsewhere", symbol.text)
		}
		p.next++
		var right *node
		if right, err = p.rightOperand(op); err != nil {
			break
		}
		if op.level() == levelCompare && compared != nil {
			err = checkOperand(op, compared, symbol)
			left, compared = binary(opAnd, left, binary(op, compared, right)), right
			continue
		}
		left, err = binary(op, left, right), checkOperand(op, left, start)
		if op.level() == levelCompare {
			compared = right
		}
	}
	return left, err
}

func (p *parser) rightOperand(op operation) (right *node, err error) {
	start := p.peek()
	if op == opPow {
		right, err = p.nested(levelPower)
	} else {
		right, err = p.expression(op.level() + 1)
	}
	if err != nil {
		return nil, err
	}
	return right, checkOperand(op, right, start)
}

// checkOperand keeps numbers, texts and truths each in their place.
func checkOperand(op operation, operand *node, at token) error {
	switch {
	case op >= opNot && !operand.isTruth():
		return at.errorf("%s is not a condition; compare it with one of < <= > >= == !=", operand)
	case op < opNot && operand.isTruth():
		return at.errorf("%s is a condition, not a number; join conditions with and, or", operand)
	case operand.op == opText && op != opEqual && op != opNotEqual:
		return at.errorf("%s is text, which only == and != compare; for a formula, leave out the quotes", operand)
	}
	return nil
}

func (p *parser) operand() (*node, error) {
	first := p.peek()
	switch {
	case p.accept("+"):
		return p.argument(opNeg, levelSign)
	case p.accept("-"):
		return p.prefixed(opNeg)
	case p.condition && p.accept("not"):
		return p.prefixed(opNot)
	case p.accept("("):
		inner, err := p.nested(levelOr)
		if err != nil {
			return nil, err
		}
		return inner, p.closeBracket(first)
	case first.kind == tokenNumber:
		p.next++
		return parseNumber(first)
	case first.kind == tokenText:
		p.next++
		return &node{op: opText, name: first.text[1 : len(first.text)-1]}, nil
	case first.kind == tokenName && !isConnective(first.text):
		p.next++
		return p.named(first)
	case first.kind != tokenEnd:
		return nil, first.errorf("expected a number, a name or ( before %s", first.text)
	case p.next == 0:
		return nil, first.errorf("the expression is empty")
	}
	return nil, first.errorf("the expression ends after %s; finish it with a number or a name", p.tokens[p.next-1].text)
}

func (p *parser) argument(op operation, level int) (*node, error) {
	start := p.peek()
	inner, err := p.nested(level)
	if err != nil {
		return nil, err
	}
	return inner, checkOperand(op, inner, start)
}

func (p *parser) prefixed(op operation) (*node, error) {
	inner, err := p.argument(op, op.level())
	if err != nil {
		return nil, err
	}
	if inner.op == opNumber && inner.number.Sign() > 0 {
		return literal(arith.MustDecimal("-" + inner.number.String())), nil
	}
	return unary(op, inner), nil
}

func parseNumber(number token) (*node, error) {
	value, err := arith.ParseDecimal(number.text)
	switch {
	case errors.Is(err, arith.ErrNotANumber):
		return nil, number.errorf("%s is not a number: it has more than one decimal point", number.text)
	case err != nil:
		return nil, number.errorf("%v", err)
	}
	return literal(value), nil
}

func (p *parser) named(name token) (*node, error) {
	open := p.peek()
	function, isFunction := functions[name.text]
	constant, isConstant := constants[name.text]
	switch {
	case isFunction && p.accept("("):
		return p.call(function, name, open)
	case isFunction:
		return nil, name.errorf("%s is a function; write %[1]s(...)", name.text)
	case isConstant:
		return &node{op: constant}, nil
	case open.text == "(":
		return nil, unknownFunction(name)
	}
	return &node{op: opVariable, name: name.text}, nil
}

func (p *parser) call(function operation, name, open token) (*node, error) {
	result, err := p.argument(function, levelOr)
	count := 1
	for ; err == nil && p.accept(","); count++ {
		var next *node
		next, err = p.argument(function, levelOr)
		result = binary(function, result, next)
	}
	if err == nil {
		err = p.closeBracket(open)
	}
	switch several := function == opMin || function == opMax; {
	case err != nil:
		return nil, err
	case several && count == 1:
		return nil, name.errorf("%s takes two or more arguments, as in %[1]s(x, 0.5)", name.text)
	case several:
		return result, nil
	case count > 1:
		return nil, name.errorf("%s takes one argument, not %d", name.text, count)
	}
	return unary(function, result), nil
}

func (p *parser) closeBracket(open token) error {
	switch {
	case p.accept(")"):
		return nil
	case p.peek().kind == tokenEnd:
		return open.errorf("this ( is never closed; add a )")
	}
	return p.unexpected()
}

// unexpected explains a token that follows a complete operand.
func (p *parser) unexpected() error {
	found, before := p.peek(), p.tokens[p.next-1]
	switch {
	case found.text == ")":
		return found.errorf("this ) closes nothing; remove it")
	case found.text == ",":
		return found.errorf("a comma only separates the arguments of min and max; the decimal mark is a point")
	case found.text == "not" || found.kind == tokenText || before.kind == tokenText:
		return found.errorf("an operator is missing between %s and %s", before.text, found.text)
	case p.condition && found.kind == tokenName && isConnective(strings.ToLower(found.text)):
		return found.errorf("write %s in lower case", strings.ToLower(found.text))
	}
	return found.errorf("an operator is missing before %s; did you mean %s*%[1]s?", found.text, before.text)
}
