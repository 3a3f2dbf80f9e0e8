package sweep

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/tasks"
)

// combination is one choice from every axis. Its formulas are evaluated on
// demand, so that where can drop it before one that is undefined there is met.
type combination struct {
	plan   *Plan
	index  int
	values []*tasks.Value
	// failure is the first formula that could not be evaluated.
	failure error
}

func (p *Plan) combination(index int) *combination {
	return &combination{plan: p, index: index, values: make([]*tasks.Value, len(p.axes))}
}

func (a *axis) choiceIn(combination int) *choice { return a.at(combination / a.stride % a.size()) }

func (c *combination) value(place int) *tasks.Value {
	if c.values[place] == nil {
		a := c.plan.axes[place]
		c.values[place] = c.evaluate(a, a.choiceIn(c.index))
	}
	return c.values[place]
}

func (c *combination) evaluate(a *axis, chosen *choice) *tasks.Value {
	switch {
	case chosen.formula != nil:
		result, err := chosen.formula.Evaluate(c.lookup)
		if err != nil && c.failure == nil {
			c.failure = a.entry.errorf("%s: %.80s: %w%s", a.key.Name, chosen.rule, err, c.describe(chosen.formula.Variables()))
		}
		return &tasks.Value{Number: result.Number, Inf: result.Infinite}
	case chosen.items != nil && len(a.formulaUses) > 0:
		list := new(tasks.Value)
		for _, item := range chosen.items {
			list.List = append(list.List, *c.evaluate(a, item))
		}
		return list
	}
	return &chosen.value
}

func (c *combination) lookup(name string) (expr.Value, bool) {
	place, ok := c.plan.layout.Index[name]
	if !ok {
		return expr.Value{}, false
	}
	value := c.value(place)
	if value.List != nil {
		return expr.Value{Word: value.String()}, true
	}
	return expr.Value{Number: value.Number, Infinite: value.Inf, Word: value.Text}, true
}

// kept reports whether the combination passes the sweep's condition.
func (c *combination) kept() (bool, error) {
	if c.plan.where == nil {
		return true, nil
	}
	holds, err := c.plan.where.Holds(c.lookup)
	if c.failure != nil {
		return false, c.failure
	}
	if err != nil {
		entry, _ := c.plan.entry(whereKey)
		return false, entry.errorf("where: %w%s", err, c.describe(c.plan.Swept()))
	}
	return holds, nil
}

// params evaluates all that is left, and may set failure.
func (c *combination) params() tasks.Params {
	for place := range c.values {
		c.value(place)
	}
	return tasks.Params{Layout: c.plan.layout, Values: c.values}
}

// describe says for which values of the named keys a message holds.
func (c *combination) describe(names []string) string {
	var parts []string
	for place, a := range c.plan.axes {
		if slices.Contains(names, a.key.Name) {
			parts = append(parts, fmt.Sprintf("%s = %.60s", a.key.Name, c.value(place)))
		}
	}
	if parts == nil {
		return ""
	}
	return " (at " + strings.Join(parts, ", ") + ")"
}
