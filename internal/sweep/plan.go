package sweep

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/kernsweep/kernsweep/numerics/expr"
	"github.com/kernsweep/kernsweep/tasks"
)

// Plan is a sweep with its rows and tasks numbered, both from 0. It is
// immutable and safe for concurrent use.
type Plan struct {
	spec Spec
	// source names the sweep in messages that have no line.
	source string

	study   tasks.Study
	schema  tasks.Schema
	timeout time.Duration
	where   *expr.Condition
	files   []*tasks.File

	// axes follow layout: the file's keys in its order, and then the defaults.
	axes   []*axis
	layout *tasks.Layout
	// shown leaves out the columns of defaults that affect no row.
	shown []bool

	combinations int
	numbering    numbering
	heaviest     struct {
		row   int
		bytes float64
	}
}

const ruleSuffix = "_rule"

// Spec returns the sweep in the form that Restore takes.
func (p *Plan) Spec() Spec { return p.spec }

// Name returns the sweep's name, which is the user's own text.
func (p *Plan) Name() string { return p.spec.Name }

// FolderName returns the name as one plain folder name.
func (p *Plan) FolderName() string {
	const longest = 60
	words := strings.FieldsFunc(p.spec.Name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	})
	letters := []rune(strings.TrimLeft(strings.Join(words, "-"), ".-"))
	if name := strings.TrimRight(string(letters[:min(len(letters), longest)]), ".-"); name != "" {
		return name
	}
	return p.schema.Name
}

// Study returns the study that solves the rows.
func (p *Plan) Study() tasks.Study { return p.study }

// Schema returns the study's schema.
func (p *Plan) Schema() tasks.Schema { return p.schema }

// Digits returns the significant digits wanted.
func (p *Plan) Digits() int { return p.layout.Digits }

// Timeout returns the longest wait for a task's next row.
func (p *Plan) Timeout() time.Duration { return p.timeout }

// Files returns the data files, in the order of Spec.Files.
func (p *Plan) Files() []*tasks.File { return p.files }

// Rows returns the number of rows.
func (p *Plan) Rows() int { return p.numbering.rows() }

// Tasks returns the number of tasks.
func (p *Plan) Tasks() int { return p.numbering.tasks() }

// Task returns a task's rows, in ascending order.
func (p *Plan) Task(index int) []int { return p.numbering.task(index) }

// Locate returns a row's task, and its position among that task's rows.
func (p *Plan) Locate(row int) (task, position int) { return p.numbering.locate(row) }

// Row returns a row's parameters.
func (p *Plan) Row(row int) tasks.Params { return p.combination(p.numbering.combination(row)).params() }

// Params returns the parameters of several rows.
func (p *Plan) Params(rows []int) []tasks.Params {
	params := make([]tasks.Params, len(rows))
	for i, row := range rows {
		params[i] = p.Row(row)
	}
	return params
}

// Swept returns the keys that have more than one value or formula, slowest first.
func (p *Plan) Swept() []string {
	var names []string
	for _, a := range p.axes {
		if a.size() > 1 {
			names = append(names, a.key.Name)
		}
	}
	return names
}

// Column is a parameter's column in results.csv.
type Column struct {
	// Name is the key's, with _rule added if Rule is set.
	Name string
	Key  tasks.Key
	// Rule marks the column with the text of the formulas of the one before it.
	Rule bool
	// Values counts the key's values and formulas, before where drops any.
	Values int
	// Uses are the keys that occur in the key's formulas or expressions.
	Uses []string
}

// Columns returns the parameters' columns: the sweep's keys in its own order,
// and then the defaults that affect some row.
func (p *Plan) Columns() []Column {
	var columns []Column
	for place, a := range p.axes {
		if !p.shown[place] {
			continue
		}
		uses := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.formulaUses, a.expressionUses))))
		column := Column{Name: a.key.Name, Key: a.key, Values: a.size(), Uses: uses}
		columns = append(columns, column)
		if a.hasRules {
			column.Name, column.Rule = a.key.Name+ruleSuffix, true
			columns = append(columns, column)
		}
	}
	return columns
}

// AppendCells appends a row's text under each of Columns.
func (p *Plan) AppendCells(cells []string, row int) []string {
	c := p.combination(p.numbering.combination(row))
	for place, a := range p.axes {
		if !p.shown[place] {
			continue
		}
		text := c.value(place).String()
		cells = append(cells, text)
		if a.hasRules {
			if rule := a.choiceIn(c.index).rule; rule != "" {
				text = rule
			}
			cells = append(cells, text)
		}
	}
	return cells
}
