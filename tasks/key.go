package tasks

import (
	"errors"
	"fmt"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Kind is the type of a key's values.
type Kind int

// The kinds of key.
const (
	// Number is an exact decimal, a range of them, or a formula of other keys.
	Number Kind = iota
	// Count is a Number that is a whole number below 1e15.
	Count
	// Word is one of Key.Words, in any letter case.
	Word
	// Text is the user's own: a column's name, a label.
	Text
	// Expression is a function of Key.Variables, and of the row's numbers.
	Expression
	// Path names a file, relative to the sweep file.
	Path
)

// Key describes one key of a sweep file.
type Key struct {
	Name string
	Kind Kind
	// Words are the values of a Word.
	Words []string
	// Variables tells the variables of an Expression, such as x, from other names.
	Variables func(name string) bool
	// Inf lets a Number or Count be inf.
	Inf bool
	// OrPath lets a file's name stand in place of a value of the key's Kind.
	OrPath bool
	// List marks a key whose whole list is one value, and is never swept.
	List bool
	// Shared marks a key that one task covers: rows that differ in Shared keys
	// only reach Study.Solve together.
	Shared bool
	// Let marks a parameter of the user's own, which acts only through the keys that mention it.
	Let bool

	// Default is written as in a sweep file; empty means that there is none. A
	// default that depends on other keys is the study's to supply.
	Default string
	// Applies says whether the key affects a row. Nil means always.
	Applies func(row Params) bool
	// Required refuses a row to which the key applies and which lacks it. It
	// holds an example of a value, for the message.
	Required string
	// Check refuses a single value, or a single item of a List. Its error
	// completes the sentence "sigma is -1, but …".
	Check func(value Value) error
}

// Positive is a Key.Check.
func Positive(value Value) error {
	if !value.Inf && value.Number.Sign() <= 0 {
		return errors.New("it must be above 0")
	}
	return nil
}

// AtLeast returns a Key.Check.
func AtLeast(least int) func(Value) error {
	bound := arith.NewDecimal(int64(least), 0)
	return func(value Value) error {
		if !value.Inf && value.Number.Cmp(bound) < 0 {
			return fmt.Errorf("it must be at least %d", least)
		}
		return nil
	}
}

// KeyError blames a key, so that the message can name its line.
type KeyError struct {
	Key string
	Err error
}

func (e *KeyError) Error() string { return e.Err.Error() }
func (e *KeyError) Unwrap() error { return e.Err }

// Refuse returns the error with which Study.Check blames a key. The message is
// a whole one: the cause, then the way out.
func Refuse(key, format string, args ...any) error {
	return &KeyError{Key: key, Err: fmt.Errorf(format, args...)}
}
