package tasks

import (
	"strings"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

// Value is one value of a key.
type Value struct {
	// Number is set for a Number or Count that is not Inf.
	Number arith.Decimal
	Inf    bool
	// Text is a word, a text, or an expression or path as written. It is empty
	// for numbers.
	Text string
	// Expr is an Expression as written; Params.Expr puts the row's numbers in.
	Expr *expr.Expr
	File *File
	// List holds the items of a List key, unless File is set.
	List []Value
}

// String prints the value as results.csv has it.
func (v Value) String() string {
	switch {
	case v.List != nil:
		items := make([]string, len(v.List))
		for i, item := range v.List {
			items[i] = item.String()
		}
		return "[" + strings.Join(items, ", ") + "]"
	case v.Inf:
		return "inf"
	case v.Text != "":
		return v.Text
	}
	return v.Number.String()
}

// Layout is what the rows of one sweep have in common.
type Layout struct {
	// Index gives the place of each key that has a value, and of each let.
	Index map[string]int
	// Keys describes each place. The first Given are in the sweep file, and the
	// others are defaults.
	Keys   []Key
	Given  int
	Digits int
}

// Params are the resolved parameters of one row, defaults included. A key with
// no value reads as its zero value.
type Params struct {
	Layout *Layout
	Values []*Value
}

// Digits returns the significant digits wanted.
func (p Params) Digits() int { return p.Layout.Digits }

// Has reports whether the key has a value, if only its default.
func (p Params) Has(key string) bool {
	_, ok := p.Layout.Index[key]
	return ok
}

// Given reports whether the sweep itself sets the key.
func (p Params) Given(key string) bool {
	i, ok := p.Layout.Index[key]
	return ok && i < p.Layout.Given
}

// Value returns the key's value.
func (p Params) Value(key string) Value {
	if i, ok := p.Layout.Index[key]; ok {
		return *p.Values[i]
	}
	return Value{}
}

// Text returns a Word or Text, or an Expression or Path as written.
func (p Params) Text(key string) string { return p.Value(key).Text }

// Number returns a Number.
func (p Params) Number(key string) arith.Decimal { return p.Value(key).Number }

// Count returns a Count, or 0 if it is inf.
func (p Params) Count(key string) int {
	n, _ := p.Number(key).Int()
	return n
}

// IsInf reports whether a Number or Count is inf.
func (p Params) IsInf(key string) bool { return p.Value(key).Inf }

// File returns the file that the key names, or nil.
func (p Params) File(key string) *File { return p.Value(key).File }

// List returns the items of a List key.
func (p Params) List(key string) []Value { return p.Value(key).List }

// Expr returns an Expression with the row's numbers put in, so that only the
// key's own variables remain, or nil. Equal functions have equal Strings.
func (p Params) Expr(key string) *expr.Expr { return p.bind(key, p.Value(key).Expr) }

// Exprs is Expr for a List of expressions.
func (p Params) Exprs(key string) []*expr.Expr {
	var bound []*expr.Expr
	for _, item := range p.List(key) {
		bound = append(bound, p.bind(key, item.Expr))
	}
	return bound
}

func (p Params) bind(key string, written *expr.Expr) *expr.Expr {
	if written == nil {
		return nil
	}
	isVariable := p.Layout.Keys[p.Layout.Index[key]].Variables
	numbers := map[string]arith.Decimal{}
	for _, name := range written.Variables() {
		if !isVariable(name) {
			numbers[name] = p.Number(name)
		}
	}
	if len(numbers) == 0 {
		return written
	}
	return written.Bind(numbers)
}
