package expr

import (
	"cmp"
	"fmt"
	"slices"
)

// Condition is a parsed truth: comparisons joined by and, or and not.
//
// Numbers compare exactly, so 0.1 + 0.2 == 0.3 holds. With == and != a name that
// stands for a word compares to a bare word (kernel == gaussian), to quoted text,
// or to an expression with the same canonical text (target == abs(x - 0.5)).
type Condition struct{ root *node }

// ParseCondition reads a condition. Its error is a [*SyntaxError].
func ParseCondition(text string) (*Condition, error) {
	root, err := parse(text, true)
	if err != nil {
		return nil, err
	}
	return &Condition{root}, nil
}

// String returns the canonical text.
func (c *Condition) String() string { return c.root.String() }

// Variables returns the names in the condition, bare words among them, sorted.
func (c *Condition) Variables() []string { return c.root.variables() }

// WordTest is a comparison, by == or !=, of the name Key with the text Word.
type WordTest struct{ Key, Word string }

// Check returns an error, with a suggestion, for a name that is neither one of
// the keys nor part of what a key is compared to by == or !=.
func (c *Condition) Check(keys ...string) error {
	_, err := c.WordTests(keys...)
	return err
}

// WordTests is Check, and also lists the comparisons that make sense only if
// their key stands for a word, so that the caller can catch a misspelt one.
func (c *Condition) WordTests(keys ...string) (tests []WordTest, err error) {
	isKey := func(n *node) bool { return n.op == opVariable && slices.Contains(keys, n.name) }
	c.root.walk(func(n *node) {
		if n.op.level() != levelCompare {
			return
		}
		for _, sides := range [][2]*node{{n.left, n.right}, {n.right, n.left}} {
			problem := (&Expr{sides[1]}).CheckVariables(keys...)
			switch {
			case problem == nil && sides[1].op != opText:
			case n.op >= opEqual && isKey(sides[0]):
				tests = append(tests, WordTest{sides[0].name, sides[1].text()})
			case problem != nil:
				err = problem
			}
		}
	})
	return tests, err
}

// text returns what the node says when it is read as a word.
func (n *node) text() string {
	if n.op == opText || n.op == opVariable {
		return n.name
	}
	return n.String()
}

// Holds evaluates the condition from left to right, and only as far as needed.
func (c *Condition) Holds(lookup Lookup) (bool, error) { return c.root.holds(lookup) }

func (n *node) holds(lookup Lookup) (bool, error) {
	switch n.op {
	case opNot:
		inner, err := n.left.holds(lookup)
		return !inner, err
	case opAnd, opOr:
		if left, err := n.left.holds(lookup); err != nil || left == (n.op == opOr) {
			return left, err
		}
		return n.right.holds(lookup)
	case opEqual, opNotEqual:
		if word, ok := n.left.word(lookup); ok {
			return n.right.says(word, lookup) == (n.op == opEqual), nil
		}
		if word, ok := n.right.word(lookup); ok {
			return n.left.says(word, lookup) == (n.op == opEqual), nil
		}
	}
	order, err := compare(n.left, n.right, lookup)
	switch n.op {
	case opLess:
		return order < 0, err
	case opLessEqual:
		return order <= 0, err
	case opGreater:
		return order > 0, err
	case opGreaterEqual:
		return order >= 0, err
	}
	return (order == 0) == (n.op == opEqual), err
}

// says reports whether the node names the word. A name counts both as itself and
// as its value, since epsilon in loss == epsilon is also a key.
func (n *node) says(word string, lookup Lookup) bool {
	text := n.text()
	if text == word {
		return true
	}
	if n.op == opVariable {
		value, known := lookup.find(n.name)
		return known && value.String() == word
	}
	if n.op == opText {
		text = canonical(text)
	}
	return text == canonical(word)
}

// canonical returns a formula's canonical text, and any other text as it is.
func canonical(text string) string {
	if root, err := parse(text, false); err == nil {
		return root.String()
	}
	return text
}

// simple returns the value of a number, inf, or a name that stands for either.
func (n *node) simple(lookup Lookup) (Value, bool) {
	if n.op == opVariable {
		value, known := lookup.find(n.name)
		return value, known && value.Word == ""
	}
	return Value{Number: n.number, Infinite: n.op == opInf}, n.op == opNumber || n.op == opInf
}

// compare returns the sign of left - right.
func compare(left, right *node, lookup Lookup) (int, error) {
	if x, ok := left.simple(lookup); ok {
		if y, ok := right.simple(lookup); ok {
			return x.compare(y), nil
		}
	}
	x, xOK := left.enclose(lookup)
	y, yOK := right.enclose(lookup)
	if xOK && yOK && (x.Hi < y.Lo || x.Lo > y.Hi || x == y && x.Lo == x.Hi) {
		return cmp.Compare(x.Lo, y.Lo), nil
	}
	left, err := left.constant(lookup)
	if err != nil {
		return 0, err
	}
	if right, err = right.constant(lookup); err != nil {
		return 0, err
	}
	if left.infinity() != 0 || right.infinity() != 0 {
		return cmp.Compare(left.infinity(), right.infinity()), nil
	}
	if left.op == opRatio && right.op == opRatio {
		return left.ratio.Cmp(right.ratio), nil
	}
	order, err := constantSign(binary(opSub, left, right))
	if err != nil {
		return 0, fmt.Errorf("comparing %s with %s: %w", left.brief(), right.brief(), err)
	}
	return order, nil
}

func (v Value) compare(other Value) int {
	switch {
	case v.Infinite && other.Infinite:
		return 0
	case v.Infinite:
		return 1
	case other.Infinite:
		return -1
	}
	return v.Number.Cmp(other.Number)
}
