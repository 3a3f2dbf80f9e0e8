package sweep

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/kernsweep/kernsweep/internal/suggest"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/tasks"
)

// axis is the values that one key takes. A long range must stay small, so a
// plain number is a bare Decimal and any other value stands in for one.
type axis struct {
	key   tasks.Key
	entry Entry
	// numbers has a slot for every value, and others says which are not numbers.
	numbers []arith.Decimal
	others  map[int]*choice
	// only caches the value of an axis that has one.
	only *choice
	// formulaUses and expressionUses are the names of other keys that occur.
	formulaUses, expressionUses []string
	hasRules                    bool
	// stride is how many combinations pass before the axis moves on.
	stride int
}

// choice is one value of an axis.
type choice struct {
	value tasks.Value
	// rule is the text of a formula.
	rule string
	// formula still needs the row's other values. Those of a list are in items.
	formula *expr.Expr
	items   []*choice
}

func (a *axis) size() int { return len(a.numbers) }

func (a *axis) at(i int) *choice {
	if a.only != nil {
		return a.only
	}
	if other, ok := a.others[i]; ok {
		return other
	}
	return &choice{value: tasks.Value{Number: a.numbers[i]}}
}

func (a *axis) isNumeric() bool { return a.key.Kind == tasks.Number || a.key.Kind == tasks.Count }

// openFile finds a data file by the name that the sweep gives it.
type openFile func(name string) (*tasks.File, error)

// item is one item of an entry, parsed: a range or a single value.
type item struct {
	span   span
	choice *choice
}

// parseItems reads an entry without yet expanding its ranges.
func (a *axis) parseItems(open openFile) ([]item, error) {
	items := make([]item, len(a.entry.Items))
	for i, text := range a.entry.Items {
		var isRange bool
		var err error
		if a.isNumeric() && !a.namesFile(text) {
			items[i].span, isRange, err = parseRange(text)
		}
		if !isRange {
			items[i].choice, err = a.parseChoice(text, open)
		}
		if err != nil {
			return nil, &placedError{a.entry.place(i + 1), fmt.Errorf("%s: %.80s: %w", a.key.Name, text, err)}
		}
	}
	return items, nil
}

// namesFile tells a path from the other things that a key takes.
func (a *axis) namesFile(text string) bool {
	if a.key.Kind == tasks.Path {
		return true
	}
	if !a.key.OrPath {
		return false
	}
	extension := strings.TrimPrefix(path.Ext(text), ".")
	isWord := extension != "" && !strings.ContainsFunc(extension, func(r rune) bool { return !unicode.IsLetter(r) })
	return isWord && !strings.HasSuffix(text, ".."+extension) || strings.HasPrefix(text, "./") || strings.HasPrefix(text, "../") || path.IsAbs(text)
}

func (a *axis) parseChoice(text string, open openFile) (*choice, error) {
	switch {
	case a.namesFile(text):
		if a.key.List && len(a.entry.Items) > 1 {
			return nil, errors.New("the key is never swept, and takes one file or a list of values")
		}
		file, err := open(text)
		return &choice{value: tasks.Value{Text: text, File: file}}, err
	case a.isNumeric():
		return a.parseNumber(text)
	case a.key.Kind == tasks.Expression:
		return a.parseExpression(text)
	case a.key.Kind == tasks.Word:
		i := slices.IndexFunc(a.key.Words, func(word string) bool { return strings.EqualFold(word, text) })
		if i < 0 {
			return nil, fmt.Errorf("no such value; %s", suggest.Instead(text, a.key.Words))
		}
		text = a.key.Words[i]
	}
	return &choice{value: tasks.Value{Text: text}}, nil
}

func (a *axis) parseNumber(text string) (*choice, error) {
	number, err := arith.ParseDecimal(text)
	if !errors.Is(err, arith.ErrNotANumber) {
		return &choice{value: tasks.Value{Number: number}}, err
	}
	switch strings.ToLower(strings.TrimLeft(text, "+.")) {
	case "inf", "infinity", "∞":
		return &choice{value: tasks.Value{Inf: true}}, nil
	case "nan", "null", "~", "-inf", "-.inf":
		return nil, errors.New("not a number that a row can use")
	}
	if len(splitArguments(text)) > 1 {
		return nil, errors.New("write decimals with a point, as in 0.5, and several values in square brackets, as in [1, 2]")
	}
	formula, err := expr.Parse(text)
	if err != nil {
		return nil, err
	}
	a.hasRules = !a.key.List
	if names := formula.Variables(); len(names) > 0 {
		a.formulaUses = append(a.formulaUses, names...)
		return &choice{rule: text, formula: formula}, nil
	}
	value, err := formula.Evaluate(nil)
	return &choice{rule: text, value: tasks.Value{Number: value.Number, Inf: value.Infinite}}, err
}

func (a *axis) parseExpression(text string) (*choice, error) {
	function, err := expr.Parse(text)
	if err != nil {
		return nil, err
	}
	a.expressionUses = append(a.expressionUses, slices.DeleteFunc(function.Variables(), a.key.Variables)...)
	return &choice{value: tasks.Value{Text: text, Expr: function}}, nil
}

// countValues is the size of an axis before equal values are merged.
func countValues(items []item) (count int) {
	for _, item := range items {
		count += max(item.span.count, 1)
	}
	return count
}

// fill expands the items into the axis's values.
func (a *axis) fill(items []item) {
	if a.key.List && (items[0].choice == nil || items[0].choice.value.File == nil) {
		items = []item{{choice: a.wholeList(items)}}
	}
	a.numbers = make([]arith.Decimal, 0, countValues(items))
	a.others = map[int]*choice{}
	seenText, seenNumber := map[string]bool{}, map[arith.Decimal]bool{}
	isRepeat := func(number arith.Decimal) bool {
		repeat := seenNumber[number]
		seenNumber[number] = true
		return repeat
	}
	for _, item := range items {
		start := len(a.numbers)
		switch c := item.choice; {
		case c == nil:
			// A range is monotone, so its own repeats are neighbours.
			a.numbers = item.span.appendTo(a.numbers, a.key.Kind == tasks.Count)
			fresh := slices.Compact(a.numbers[start:])
			if len(items) > 1 {
				fresh = slices.DeleteFunc(fresh, isRepeat)
			}
			a.numbers = a.numbers[:start+len(fresh)]
		case c.rule == "" && c.value.Text == "" && !c.value.Inf && c.items == nil:
			if !isRepeat(c.value.Number) {
				a.numbers = append(a.numbers, c.value.Number)
			}
		case !seenText[c.rule+c.value.String()]:
			seenText[c.rule+c.value.String()] = true
			a.others[start] = c
			a.numbers = append(a.numbers, c.value.Number)
		}
	}
	if a.size() == 1 {
		a.only = a.at(0)
	}
}

// wholeList makes the one value of a key that is never swept.
func (a *axis) wholeList(items []item) *choice {
	list := new(choice)
	for _, item := range items {
		if item.choice != nil {
			list.items = append(list.items, item.choice)
			continue
		}
		for _, number := range item.span.appendTo(nil, false) {
			list.items = append(list.items, &choice{value: tasks.Value{Number: number}})
		}
	}
	for _, item := range list.items {
		list.value.List = append(list.value.List, item.value)
	}
	return list
}
