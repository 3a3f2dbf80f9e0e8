package sweep

import (
	"slices"
	"strings"

	"github.com/kernsweep/kernsweep/internal/suggest"
	"github.com/kernsweep/kernsweep/tasks"
)

// checkNames makes sure that every name in a formula, an expression or the
// condition has a value, and that no formula depends on itself.
func (p *Plan) checkNames() error {
	var numbers, all []string
	for _, a := range p.axes {
		if a.isNumeric() && !a.key.List {
			numbers = append(numbers, a.key.Name)
		}
		all = append(all, a.key.Name)
	}
	for _, a := range p.axes {
		for _, name := range slices.Concat(a.formulaUses, a.expressionUses) {
			if !slices.Contains(numbers, name) {
				return a.entry.errorf("%s: %.60s is not a number of this sweep; %s (a parameter of your own goes under let)",
					a.key.Name, name, suggest.Instead(name, append(a.variables(), numbers...)))
			}
		}
	}
	cleared := map[*axis]bool{}
	for _, a := range p.axes {
		if circle := p.findCircle(a, nil, cleared); circle != nil {
			return a.entry.errorf("formulas go round in a circle: %s; give one of them a number", strings.Join(circle, " needs "))
		}
	}
	return p.checkCondition(all)
}

// variables lists the usual variables that the axis's expressions may use.
func (a *axis) variables() []string {
	if a.key.Variables == nil {
		return nil
	}
	return slices.DeleteFunc([]string{"x", "x1", "x2", "j", "k"}, func(name string) bool { return !a.key.Variables(name) })
}

func (p *Plan) findCircle(a *axis, trail []string, cleared map[*axis]bool) []string {
	if cleared[a] {
		return nil
	}
	if start := slices.Index(trail, a.key.Name); start >= 0 {
		return append(trail[start:], a.key.Name)
	}
	for _, name := range a.formulaUses {
		if circle := p.findCircle(p.axes[p.layout.Index[name]], append(trail, a.key.Name), cleared); circle != nil {
			return circle
		}
	}
	cleared[a] = true
	return nil
}

func (p *Plan) checkCondition(keys []string) error {
	if p.where == nil {
		return nil
	}
	entry, _ := p.entry(whereKey)
	tests, err := p.where.WordTests(keys...)
	if err != nil {
		return entry.errorf("where: %w", err)
	}
	for _, test := range tests {
		switch a := p.axes[p.layout.Index[test.Key]]; {
		case a.isNumeric() && !a.key.List:
			return entry.errorf("where: %s is a number, and %.60q is none; %s", test.Key, test.Word, suggest.Instead(test.Word, keys))
		case a.key.Kind == tasks.Word && !a.namesFile(test.Word) &&
			!slices.ContainsFunc(a.key.Words, func(word string) bool { return strings.EqualFold(word, test.Word) }):
			return entry.errorf("where: %s is never %.60q; %s", test.Key, test.Word, suggest.Instead(test.Word, a.key.Words))
		}
	}
	return nil
}
