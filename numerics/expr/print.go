package expr

import "strings"

// spellings holds the canonical name or symbol of each operation.
var spellings = func() map[operation]string {
	all := map[operation]string{opNeg: "-", opNot: "not ", opExpm1: "expm1", opLog1p: "log1p"}
	for _, table := range []map[string]operation{functions, constants, infixes} {
		for text, op := range table {
			all[op] = text
		}
	}
	all[opPow] = "^"
	return all
}()

func (n *node) String() string {
	var text strings.Builder
	n.print(&text, levelOr)
	return text.String()
}

func (n *node) level() int {
	switch {
	case n.op == opRatio && !n.ratio.IsInt():
		return levelProduct
	case n.op == opRatio && n.ratio.Sign() < 0, n.op == opNumber && n.number.Sign() < 0:
		return levelSign
	}
	return n.op.level()
}

// print writes the node, in brackets if it binds more loosely than level.
func (n *node) print(text *strings.Builder, level int) {
	own, spelling := n.level(), spellings[n.op]
	switch {
	case own < level:
		text.WriteString("(")
		n.print(text, levelOr)
		text.WriteString(")")
	case n.left == nil:
		text.WriteString(n.leafText())
	case own == levelAtom:
		text.WriteString(spelling + "(")
		n.printArguments(text)
		text.WriteString(")")
	case n.right == nil:
		text.WriteString(spelling)
		n.left.print(text, own)
	case n.op == opPow:
		n.left.print(text, levelAtom)
		text.WriteString(spelling)
		n.right.print(text, levelSign)
	default:
		if own <= levelSum {
			spelling = " " + spelling + " "
		}
		n.left.print(text, own)
		text.WriteString(spelling)
		n.right.print(text, own+1)
	}
}

func (n *node) printArguments(text *strings.Builder) {
	if n.right != nil && n.left.op == n.op {
		n.left.printArguments(text)
	} else {
		n.left.print(text, levelOr)
	}
	if n.right != nil {
		text.WriteString(", ")
		n.right.print(text, levelOr)
	}
}

func (n *node) leafText() string {
	switch {
	case n.op == opNumber:
		return n.number.String()
	case n.op == opRatio:
		return n.ratio.RatString()
	case n.op == opVariable:
		return n.name
	case n.op == opText && strings.Contains(n.name, `"`):
		return "'" + n.name + "'"
	case n.op == opText:
		return `"` + n.name + `"`
	}
	return spellings[n.op]
}
