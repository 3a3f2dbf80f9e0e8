package sweep

import (
	"context"
	"errors"
	"fmt"

	"github.com/kernsweep/kernsweep/tasks"
)

// validate refuses a row that the study cannot take, naming the line to blame.
func (p *Plan) validate(ctx context.Context, row int, c *combination) error {
	if _, plain := p.numbering.(*product); plain && row == 0 {
		if err := p.checkEveryValue(); err != nil {
			return err
		}
	}
	params := c.params()
	if err := p.Check(ctx, params); err != nil {
		entry := Entry{places: []string{p.source}}
		if blamed, ok := errors.AsType[*tasks.KeyError](err); ok {
			entry, _ = p.entry(blamed.Key)
		}
		return entry.errorf("%w%s", err, c.describe(p.Swept()))
	}
	if bytes := p.study.Cost([]tasks.Params{params}).Bytes; bytes > p.heaviest.bytes {
		p.heaviest.row, p.heaviest.bytes = row, bytes
	}
	return nil
}

// checkEveryValue covers the values that tellingRows passes over.
func (p *Plan) checkEveryValue() error {
	for _, a := range p.axes {
		for i, number := range a.numbers {
			value := tasks.Value{Number: number}
			if other, ok := a.others[i]; ok {
				value = other.value
			}
			if err := checkValue(a.key, value); err != nil {
				return a.entry.errorf("%w", err)
			}
		}
	}
	return nil
}

// Check refuses a row that the study cannot take. Of a large sweep Load has
// checked only the extreme rows, so whoever solves a row checks it first.
func (p *Plan) Check(ctx context.Context, row tasks.Params) error {
	for place, a := range p.axes {
		if err := checkValue(a.key, *row.Values[place]); err != nil {
			return err
		}
		for _, name := range a.expressionUses {
			if row.IsInf(name) {
				return tasks.Refuse(a.key.Name, "%s uses %s, which is inf; leave these rows out with `where: %s < inf`", a.key.Name, name, name)
			}
		}
	}
	for _, key := range p.schema.Keys {
		if key.Required != "" && !row.Has(key.Name) && (key.Applies == nil || key.Applies(row)) {
			return fmt.Errorf("the key %s is missing, and has no default; add a line such as `%s: %s`", key.Name, key.Name, key.Required)
		}
	}
	most := tasks.UsualMaxDigits
	if p.schema.MaxDigits != nil {
		most = p.schema.MaxDigits(row)
	}
	if row.Digits() > most {
		return tasks.Refuse(digitsKey, "digits is %d, but the limit here is %d", row.Digits(), most)
	}
	return p.study.Check(ctx, row)
}

func checkValue(key tasks.Key, value tasks.Value) error {
	for _, item := range value.List {
		if err := checkValue(key, item); err != nil {
			return err
		}
	}
	var err error
	switch {
	case value.List != nil || value.File != nil && key.Kind != tasks.Path:
	case value.Inf && !key.Inf:
		err = errors.New("it must be finite")
	case key.Kind == tasks.Count && !isWhole(value):
		err = errors.New("it must be a whole number below 1e15 (floor(…) makes one of a formula)")
	case key.Check != nil:
		err = key.Check(value)
	}
	if err != nil {
		return tasks.Refuse(key.Name, "%s is %.60s, but %w", key.Name, value, err)
	}
	return nil
}

func isWhole(value tasks.Value) bool {
	_, whole := value.Number.Int()
	return whole
}
