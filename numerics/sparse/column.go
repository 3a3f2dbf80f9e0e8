package sparse

import (
	"cmp"
	"context"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/sparse/peaks"
)

// A column holds what each functional makes of one unit of weight at one site.
type column[T any] struct {
	// index numbers the site from 1, or is 0 for a centre that may lie anywhere.
	index  int64
	centre []T
	values []T
	// size is the largest magnitude among the values.
	size float64
}

// An atom is a column that carries weight.
type atom[T any] struct {
	*column[T]
	// sign is that of the dual function at the site, and of the weight unless it is 0.
	sign   int
	weight *T
	// jet, unless nil, owns the column's centre and values and moves them together.
	jet *peaks.Jet[T]
}

// A peak is a site where the dual function g = c·column comes near a level or passes it.
type peak[T any] struct {
	*column[T]
	sign int
	// excess is |g| less the level.
	excess float64
}

// A query asks where the dual function reaches level - width.
type query[T any] struct {
	dual  []T
	level *T
	width float64
	// support holds the atoms of the current solution. If they are settled, each
	// is known to sit on a peak of its own, which the survey leaves out.
	support []atom[T]
	settled bool
	// tolerance, if above 0, asks for a proof that no peak was missed, with a bound
	// that is sharp to this share of the level.
	tolerance float64
}

// A survey answers a query.
type survey[T any] struct {
	// peaks are in falling order. They may be a selection if some pass the level.
	peaks []peak[T]
	// excess is, after a proof, a bound on |g| - level away from the sites that
	// were listed or left out, or 0 if that is more.
	excess float64
	// unfinished says that the scan gave up before it had covered all sites.
	unfinished bool
}

// columns is a Source on one rung.
type columns[T any] interface {
	// At returns the column at a site.
	At(index int64, centre []T) (*column[T], error)
	// Opening returns the columns from which to seek an exact fit.
	Opening() ([]*column[T], error)
	// Scan finds the peaks of a dual function.
	Scan(ctx context.Context, q query[T]) (survey[T], error)
	// Scale returns the size of a large column, and how many units of rounding,
	// relative to its column's size, an entry may be off.
	Scale() (size, noise float64)
}

// batch is how many peaks above the level a scan needs to list.
func (q query[T]) batch() int { return 32 + len(q.support) }

func sortPeaks[T any](found []peak[T]) {
	slices.SortStableFunc(found, func(a, b peak[T]) int { return cmp.Compare(b.excess, a.excess) })
}
