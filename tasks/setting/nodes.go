package setting

import (
	"context"
	"fmt"
	"slices"

	"github.com/kernsweep/kernsweep/internal/table"
	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
	"github.com/kernsweep/kernsweep/numerics/nodes"
	"github.com/kernsweep/kernsweep/tasks"
)

// MaxDim is the largest value of the key dim.
const MaxDim = 1000

// NodeKeys returns the keys N, nodes, dim and domain. N is required of the rows
// that need nodes and name no file of them; a nil needed means all rows.
func NodeKeys(needed func(tasks.Params) bool) []tasks.Key {
	counted := func(row tasks.Params) bool { return (needed == nil || needed(row)) && row.File("nodes") == nil }
	return nodeKeys(tasks.Key{Required: "16", Applies: counted}, needed)
}

// WholeSpaceKeys is NodeKeys for a study in which N may be inf, and is by default.
func WholeSpaceKeys() []tasks.Key {
	counted := func(row tasks.Params) bool { return row.File("nodes") == nil }
	return nodeKeys(tasks.Key{Inf: true, Default: "inf", Applies: counted}, HasNodes)
}

func nodeKeys(count tasks.Key, needed func(tasks.Params) bool) []tasks.Key {
	count.Name, count.Kind, count.Check = "N", tasks.Count, tasks.AtLeast(1)
	var kinds []string
	for _, kind := range nodes.Kinds() {
		kinds = append(kinds, string(kind))
	}
	return []tasks.Key{
		count,
		{Name: "nodes", Kind: tasks.Word, Words: kinds, OrPath: true, Default: string(nodes.Grid), Applies: needed},
		{Name: "dim", Kind: tasks.Count, Default: "1", Check: checkDim},
		{Name: "domain", Kind: tasks.Number, List: true, Default: "[0, 1]"},
	}
}

func checkDim(value tasks.Value) error {
	if dim, _ := value.Number.Int(); dim < 1 || dim > MaxDim {
		return fmt.Errorf("it must be from 1 to %d", MaxDim)
	}
	return nil
}

// Dim returns the number of coordinates of a point.
func Dim(row tasks.Params) int { return max(1, row.Count("dim")) }

// Domain returns X, for a row that Kernel, Target or CheckNodes has accepted.
func Domain(row tasks.Params) nodes.Domain {
	ends := row.List("domain")
	if len(ends) != 2 {
		return nodes.Unit
	}
	return nodes.Domain{Lo: ends[0].Number, Hi: ends[1].Number}
}

func checkDomain(row tasks.Params) error {
	switch ends := row.List("domain"); {
	case !row.Has("domain"):
		return nil
	case len(ends) != 2:
		return tasks.Refuse("domain", "domain is %v, but it takes the two ends of one interval, the same on every axis, as in [-1, 1]", row.Value("domain"))
	case ends[0].Number.Cmp(ends[1].Number) >= 0:
		return tasks.Refuse("domain", "domain %v is empty; its first end must be below its second", row.Value("domain"))
	}
	return nil
}

// HasNodes reports whether the row names a file of nodes or has a finite N.
func HasNodes(row tasks.Params) bool {
	return row.File("nodes") != nil || row.Has("N") && !row.IsInf("N")
}

// CheckNodes refuses a row whose kernel, domain or nodes are unfit. It never builds a large set.
func CheckNodes(row tasks.Params) error {
	k, err := Kernel(row)
	if err != nil || !HasNodes(row) {
		return err
	}
	if row.File("nodes") == nil {
		if _, err := nodes.Count(Kind(row), row.Count("N"), k.Dim); err != nil {
			return &tasks.KeyError{Key: "N", Err: err}
		}
		return nil
	}
	file, err := readNodes(row)
	if err != nil {
		return err
	}
	if err := admit(k, file.hull); err != nil {
		return tasks.Refuse("nodes", "the points of %s reach from %v to %v: %w", row.File("nodes").Path, file.hull.Lo, file.hull.Hi, err)
	}
	return nil
}

// Kind returns the family of the row's nodes.
func Kind(row tasks.Params) nodes.Kind {
	if row.File("nodes") != nil {
		return nodes.Listed
	}
	return nodes.Kind(row.Text("nodes"))
}

// PointCount returns the number of nodes of a row that passed CheckNodes, or 0 if it has none.
func PointCount(row tasks.Params) int {
	if row.File("nodes") != nil {
		return len(NodeLines(row))
	}
	count, _ := nodes.Count(Kind(row), row.Count("N"), Dim(row)) // only a row without nodes fails
	return count
}

// NodeLines returns the line of each point in the row's file of nodes, or nil if it has none.
func NodeLines(row tasks.Params) []int {
	if row.File("nodes") == nil {
		return nil
	}
	file, _ := readNodes(row) // CheckNodes has reported any error
	return file.lines
}

// Nodes returns the nodes of a row that passed CheckNodes, or nil if it has
// none. Only greedy nodes depend on k, and take time.
func Nodes(ctx context.Context, row tasks.Params, k *kernel.Kernel) (*nodes.Set, error) {
	switch {
	case !HasNodes(row):
		return nil, nil
	case row.File("nodes") == nil:
		return nodes.For(ctx, k, Kind(row), row.Count("N"), Domain(row))
	}
	file, err := readNodes(row)
	if err != nil {
		return nil, err
	}
	return nodes.List(file.coordinates, Dim(row), Domain(row))
}

type nodeFile struct {
	coordinates *arith.Decimals
	lines       []int
	// hull is the least cube that holds the points.
	hull nodes.Domain
}

func readNodes(row tasks.Params) (nodeFile, error) {
	dim := Dim(row)
	file, err := tasks.Parse(row.File("nodes"), fmt.Sprint("nodes in dim ", dim), func(path string, content []byte) (nodeFile, error) {
		matrix, err := table.ReadMatrix(path, content, dim)
		if err != nil {
			return nodeFile{}, err
		}
		if matrix.Columns != dim {
			return nodeFile{}, fmt.Errorf("%s has %d numbers to a line, but dim is %d; give one point to a line, or set dim: %[2]d", path, matrix.Columns, dim)
		}
		floats := matrix.Entries.Floats()
		lo, hi := slices.Index(floats, slices.Min(floats)), slices.Index(floats, slices.Max(floats))
		return nodeFile{matrix.Entries, matrix.Lines, nodes.Domain{Lo: matrix.Entries.At(lo), Hi: matrix.Entries.At(hi)}}, nil
	})
	if err != nil {
		return file, &tasks.KeyError{Key: "nodes", Err: err}
	}
	return file, nil
}

// NodesForCost is Nodes for an estimate of cost. Halton nodes stand in for greedy ones, which take long to choose.
func NodesForCost(row tasks.Params, k *kernel.Kernel) (*nodes.Set, error) {
	if Kind(row) == nodes.Greedy && HasNodes(row) {
		return nodes.New(nodes.Halton, row.Count("N"), k.Dim, Domain(row))
	}
	return Nodes(context.Background(), row, k)
}
