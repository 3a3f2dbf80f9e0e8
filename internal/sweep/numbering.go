package sweep

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/kernsweep/kernsweep/tasks"
)

// numbering maps rows to combinations and to tasks.
type numbering interface {
	rows() int
	tasks() int
	combination(row int) int
	task(index int) []int
	locate(row int) (task, position int)
}

// rowCheck refuses a row, before the sweep starts.
type rowCheck func(ctx context.Context, row int, c *combination) error

// number decides the rows and tasks, and shows check the rows that tell whether
// the whole sweep is valid. check may be nil.
func (p *Plan) number(ctx context.Context, check rowCheck) error {
	p.shown = make([]bool, len(p.axes))
	visit := func(row int, c *combination) error {
		params := c.params()
		if c.failure != nil {
			return c.failure
		}
		for place, a := range p.axes {
			p.shown[place] = p.shown[place] || place < p.layout.Given || a.key.Applies == nil || a.key.Applies(params)
		}
		if check == nil {
			return nil
		}
		return check(ctx, row, c)
	}
	if p.where != nil || slices.ContainsFunc(p.axes, func(a *axis) bool { return len(a.formulaUses) > 0 }) {
		return p.list(ctx, visit)
	}
	p.numbering = p.newProduct()
	for _, row := range p.tellingRows() {
		if err := visit(row, p.combination(row)); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// tellingRows returns every row of a small product. Of a large one it returns
// the combinations of each axis's extreme numbers and all its other values.
func (p *Plan) tellingRows() []int {
	const smallProduct = 2000
	rows := []int{0}
	for _, a := range p.axes {
		picks := a.extremes()
		if p.combinations <= smallProduct {
			picks = picks[:0]
			for i := range a.size() {
				picks = append(picks, i)
			}
		}
		var longer []int
		for _, row := range rows {
			for _, pick := range picks {
				longer = append(longer, row+pick*a.stride)
			}
		}
		rows = longer
	}
	return rows
}

// extremes returns the places of the two least numbers (the least is often a
// special case, such as lambda 0), of the greatest, and of what is no number.
func (a *axis) extremes() []int {
	var picks []int
	least, second, greatest := -1, -1, -1
	for i, number := range a.numbers {
		if _, other := a.others[i]; other {
			picks = append(picks, i)
			continue
		}
		if greatest < 0 || number.Cmp(a.numbers[greatest]) > 0 {
			greatest = i
		}
		if second >= 0 && number.Cmp(a.numbers[second]) > 0 {
			continue
		}
		if second = i; least < 0 || number.Cmp(a.numbers[least]) < 0 {
			least, second = i, least
		}
	}
	picks = slices.DeleteFunc(append(picks, least, second, greatest), func(i int) bool { return i < 0 })
	slices.Sort(picks)
	return slices.Compact(picks)
}

// product numbers a plain Cartesian product by arithmetic alone. A group is the
// rows that agree on the separating axes, and is cut into pieces of MaxTaskRows.
type product struct {
	separating, shared        []*axis
	groups, groupRows, pieces int
}

func (p *Plan) newProduct() *product {
	n := &product{groups: 1, groupRows: 1}
	for _, a := range p.axes {
		usedApart := slices.ContainsFunc(p.axes, func(other *axis) bool {
			return !other.key.Shared && slices.Contains(other.expressionUses, a.key.Name)
		})
		if a.key.Shared && !usedApart {
			n.shared, n.groupRows = append(n.shared, a), n.groupRows*a.size()
		} else {
			n.separating, n.groups = append(n.separating, a), n.groups*a.size()
		}
	}
	n.pieces = (n.groupRows + MaxTaskRows - 1) / MaxTaskRows
	return n
}

func (n *product) rows() int               { return n.groups * n.groupRows }
func (n *product) tasks() int              { return n.groups * n.pieces }
func (n *product) combination(row int) int { return row }

func (n *product) task(index int) []int {
	base, start := spread(n.separating, index/n.pieces), index%n.pieces*MaxTaskRows
	rows := make([]int, min(MaxTaskRows, n.groupRows-start))
	for i := range rows {
		rows[i] = base + spread(n.shared, start+i)
	}
	return rows
}

func (n *product) locate(row int) (task, position int) {
	within := gather(n.shared, row)
	return gather(n.separating, row)*n.pieces + within/MaxTaskRows, within % MaxTaskRows
}

// spread turns an index into the product of some axes into their part of a row's.
func spread(axes []*axis, index int) (row int) {
	for _, a := range slices.Backward(axes) {
		row += index % a.size() * a.stride
		index /= a.size()
	}
	return row
}

// gather is the inverse of spread.
func gather(axes []*axis, row int) (index int) {
	for _, a := range axes {
		index = index*a.size() + row/a.stride%a.size()
	}
	return index
}

// listing numbers a sweep with formulas or a condition, at 12 bytes a row.
type listing struct {
	combinations, taskOf []int32
	// byTask lists the rows task by task, and starts says where each task begins.
	byTask, starts []int32
}

// list walks the combinations once. Rows join a task when their values agree on
// every key that is not shared.
func (p *Plan) list(ctx context.Context, visit func(int, *combination) error) error {
	n := new(listing)
	var sizes []int32
	open := map[Fingerprint]int32{}
	c := p.combination(0)
	for ; c.index < p.combinations; c.index++ {
		clear(c.values)
		kept, err := c.kept()
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if !kept {
			continue
		}
		if len(n.combinations) == MaxRows {
			return fmt.Errorf("%s: `where` keeps more than the limit of %d million rows; sweep fewer values, or split the sweep", p.source, MaxRows/1_000_000)
		}
		if err := visit(len(n.combinations), c); err != nil {
			return err
		}
		group := p.fingerprint(c.params(), func(key tasks.Key) bool { return !key.Shared })
		task, ok := open[group]
		if !ok || sizes[task] == MaxTaskRows {
			task, sizes = int32(len(sizes)), append(sizes, 0)
			open[group] = task
		}
		sizes[task]++
		n.combinations, n.taskOf = append(n.combinations, int32(c.index)), append(n.taskOf, task)
	}
	if len(sizes) == 0 {
		entry, _ := p.entry(whereKey)
		return entry.errorf("where keeps none of the %d combinations; loosen it", p.combinations)
	}
	n.sortByTask(sizes)
	p.numbering = n
	return nil
}

func (n *listing) sortByTask(sizes []int32) {
	n.starts = make([]int32, len(sizes)+1)
	for task, size := range sizes {
		n.starts[task+1] = n.starts[task] + size
	}
	n.byTask = make([]int32, len(n.taskOf))
	for row, task := range n.taskOf {
		n.byTask[n.starts[task+1]-sizes[task]] = int32(row)
		sizes[task]--
	}
}

func (n *listing) rows() int               { return len(n.combinations) }
func (n *listing) tasks() int              { return len(n.starts) - 1 }
func (n *listing) combination(row int) int { return int(n.combinations[row]) }

func (n *listing) task(index int) []int {
	var rows []int
	for _, row := range n.byTask[n.starts[index]:n.starts[index+1]] {
		rows = append(rows, int(row))
	}
	return rows
}

func (n *listing) locate(row int) (task, position int) {
	task = int(n.taskOf[row])
	position, _ = slices.BinarySearch(n.byTask[n.starts[task]:n.starts[task+1]], int32(row))
	return task, position
}
