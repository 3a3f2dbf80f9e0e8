package view

import "github.com/kernsweep/kernsweep/tasks"

// Table holds a sweep's rows by column, in a few bytes a cell.
type Table struct {
	// Params returns the parameters of the row with an index, from 0.
	Params func(index int) tasks.Params
	// Best lists the indices of the rows that a tasks.Chooser chose.
	Best []int

	keys       []string
	columns    []string
	parameters map[string]*parameter
	results    map[string]*texts
	numbers    []int32
	statuses   dictionary
	notes      dictionary
}

// parameter tells what the sweep file chose from what came of it: one choice,
// the formula 1/sqrt(N), gives many values.
type parameter struct {
	uses     []string
	values   dictionary
	formulas dictionary
}

// Setting is a key's cell in one row. Formula is empty where the sweep file gave the value itself.
type Setting struct{ Value, Formula string }

// NewTable returns an empty table with these parameter keys and result columns.
// For each key, uses lists the keys that its formulas or expressions mention.
func NewTable(keys []string, uses map[string][]string, columns []string) *Table {
	table := &Table{keys: keys, columns: columns, parameters: map[string]*parameter{}, results: map[string]*texts{}}
	for _, key := range keys {
		table.parameters[key] = &parameter{uses: uses[key]}
	}
	for _, column := range columns {
		table.results[column] = new(texts)
	}
	return table
}

// Append adds the row with the given number in results.csv.
func (t *Table) Append(number int, settings []Setting, results []string, status tasks.Status, note string) {
	for i, key := range t.keys {
		t.parameters[key].values.append(settings[i].Value)
		t.parameters[key].formulas.append(settings[i].Formula)
	}
	for i, column := range t.columns {
		t.results[column].set(len(t.numbers), results[i])
	}
	t.numbers = append(t.numbers, int32(number))
	t.statuses.append(string(status))
	t.notes.append(note)
}

// Rows returns all rows. None may be appended afterwards.
func (t *Table) Rows() Rows {
	for _, parameter := range t.parameters {
		parameter.values.lookup = nil
	}
	indices := make([]int32, len(t.numbers))
	for i := range indices {
		indices[i] = int32(i)
	}
	return Rows{t, indices}
}

// choice identifies what the sweep file chose in a row: the formula, or else the value.
func (p *parameter) choice(row int32) int32 {
	if p.formulas.at(row).Text != "" {
		return -1 - p.formulas.code(row)
	}
	return p.values.code(row)
}

// dictionary is a column that stores each distinct cell once.
type dictionary struct {
	levels []Value
	lookup map[string]int32
	rows   int
	// codes is empty while every row has the first level.
	codes []int32
}

func (d *dictionary) append(text string) {
	code := int32(len(d.levels))
	if d.rows > 0 && d.at(int32(d.rows-1)).Text == text {
		code = d.code(int32(d.rows - 1))
	} else if known, ok := d.lookup[text]; ok {
		code = known
	} else {
		if d.lookup == nil {
			d.lookup = map[string]int32{}
		}
		d.lookup[text] = code
		d.levels = append(d.levels, Parse(text))
	}
	if len(d.levels) > 1 {
		d.codes = append(append(d.codes, make([]int32, d.rows-len(d.codes))...), code)
	}
	d.rows++
}

func (d *dictionary) code(row int32) int32 {
	if len(d.codes) == 0 {
		return 0
	}
	return d.codes[row]
}

func (d *dictionary) at(row int32) Value { return d.levels[d.code(row)] }

// texts is a column of mostly distinct cells, stored end to end. It takes no
// room for the empty cells after its last entry.
type texts struct {
	// pages hold pageRows cells each, so that growing copies little and wastes less.
	pages [][]byte
	// ends gives each cell's end within its page.
	ends []uint32
}

const pageRows = 1024

func (t *texts) set(row int, text string) {
	for text != "" && len(t.ends) <= row {
		if len(t.ends)%pageRows == 0 {
			room := 0
			if len(t.pages) > 0 {
				room = len(t.pages[len(t.pages)-1])
			}
			t.pages = append(t.pages, make([]byte, 0, room))
		}
		page := &t.pages[len(t.pages)-1]
		if len(t.ends) == row {
			*page = append(*page, text...)
		}
		t.ends = append(t.ends, uint32(len(*page)))
	}
}

func (t *texts) at(row int32) []byte {
	switch {
	case int(row) >= len(t.ends):
		return nil
	case row%pageRows == 0:
		return t.pages[row/pageRows][:t.ends[row]]
	}
	return t.pages[row/pageRows][t.ends[row-1]:t.ends[row]]
}
