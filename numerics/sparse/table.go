package sparse

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
)

// A shadow holds finitely many columns in float64, which is enough to tell most
// of them from the few where the dual function is near its bound.
type shadow struct {
	rows    int
	entries []float64
	// sizes and lengths hold each column's largest entry and its 2-norm.
	sizes, lengths []float64
	// accuracy is the error of an entry, relative to its column's size.
	accuracy float64
}

// newShadow takes entries that lie one column after another.
func newShadow(entries []float64, rows int, accuracy float64) *shadow {
	count := len(entries) / rows
	s := &shadow{rows: rows, entries: entries, accuracy: accuracy, sizes: make([]float64, count), lengths: make([]float64, count)}
	for j := range count {
		s.sizes[j], s.lengths[j] = largest(s.column(j)), math.Sqrt(blas.Dot(s.column(j), s.column(j)))+1e-150
	}
	return s
}

func (s *shadow) column(j int) []float64 { return s.entries[j*s.rows : (j+1)*s.rows] }

// A table is finitely many columns on one rung, which it builds as they are needed.
type table[T any] struct {
	f arith.Field[T]
	*shadow
	// first is the index of column 0.
	first int64
	build func(j int) (*column[T], error)
	built []*column[T]
	// skipped marks the columns that only repeat others.
	skipped []bool
	noise   float64
	// limit, unless 0, is how many of the columns above the level a scan lists.
	limit int

	// ceilings bound |g| at each column for the duals last seen. A small change of
	// the duals leaves most ceilings below the level, and those columns unread.
	ceilings, last []float64
}

func newTable[T any](f arith.Field[T], s *shadow, first int64, noise float64, build func(j int) (*column[T], error)) *table[T] {
	count := len(s.sizes)
	return &table[T]{
		f: f, shadow: s, first: first, noise: noise, build: build,
		built: make([]*column[T], count), ceilings: make([]float64, count), last: make([]float64, s.rows),
	}
}

func (t *table[T]) Scale() (size, noise float64) { return largest(t.sizes), t.noise }

func (t *table[T]) At(index int64, _ []T) (*column[T], error) {
	j := int(index - t.first)
	if t.built[j] == nil {
		c, err := t.build(j)
		if err != nil {
			return nil, err
		}
		c.index, c.size = index, t.sizes[j]
		t.built[j] = c
	}
	return t.built[j], nil
}

// Opening returns every column on the fast rung. Higher rungs come with a basis, and scan for the rest.
func (t *table[T]) Opening() (all []*column[T], err error) {
	for j := range t.built {
		if t.f.Bits() == arith.Float64Bits && (t.skipped == nil || !t.skipped[j]) {
			c, err := t.At(t.first+int64(j), nil)
			if err != nil {
				return nil, err
			}
			all = append(all, c)
		}
	}
	return all, nil
}

// A sighting is a column's value of g in float64, with a bound on its error.
type sighting struct {
	j          int
	value, err float64
}

// screen returns the columns where |g| may reach floor, highest first.
func (t *table[T]) screen(dual []float64, floor float64, omitted []bool) (near []sighting) {
	// g = ratio·(the last g) + column·(the rest of the duals), for any ratio.
	ratio := blas.Dot(dual, t.last) / blas.Dot(t.last, t.last)
	if !(math.Abs(ratio) < 1e100) {
		ratio = 0
	}
	moved := 0.0
	for i, c := range dual {
		moved = math.Hypot(moved, c-ratio*t.last[i])
	}
	copy(t.last, dual)
	rounding := (t.accuracy + float64(t.rows+4)*0x1p-53) * blas.SumAbs(dual)
	for j := range t.ceilings {
		err := rounding * t.sizes[j]
		t.ceilings[j] = (math.Abs(ratio)*t.ceilings[j]+moved*t.lengths[j])*(1+1e-9) + err
		if t.ceilings[j] < floor || omitted[j] {
			continue
		}
		value := blas.Dot(t.column(j), dual)
		if t.ceilings[j] = math.Abs(value) + err; !(t.ceilings[j] < floor) && t.sizes[j] > 0 {
			near = append(near, sighting{j, value, err})
		}
	}
	slices.SortStableFunc(near, func(a, b sighting) int { return cmp.Compare(math.Abs(b.value), math.Abs(a.value)) })
	return near
}

func (t *table[T]) Scan(ctx context.Context, q query[T]) (found survey[T], err error) {
	omitted := make([]bool, len(t.built))
	copy(omitted, t.skipped)
	for _, a := range q.support {
		if j := a.index - t.first; q.settled && j >= 0 && j < int64(len(omitted)) {
			omitted[j] = true
		}
	}
	level, passing := t.f.Float64(q.level), 0
	for _, seen := range t.screen(floats(t.f, q.dual), (level-q.width)*(1-0x1p-50), omitted) {
		if err := ctx.Err(); err != nil {
			return found, err
		}
		c, err := t.At(t.first+int64(seen.j), nil)
		if err != nil {
			return found, err
		}
		p := measurePeak(t.f, c, q)
		if p.excess >= -q.width {
			found.peaks = append(found.peaks, p)
		}
		// Columns far above the level end the search: the solution is about to change.
		if p.excess > q.width+1e-6*level {
			if passing++; passing >= cmp.Or(t.limit, q.batch()) {
				found.excess = math.Inf(1)
				break
			}
		}
	}
	sortPeaks(found.peaks)
	return found, nil
}

// measurePeak evaluates the dual function at a column.
func measurePeak[T any](f arith.Field[T], c *column[T], q query[T]) peak[T] {
	value := f.New()
	f.Dot(value, c.values, q.dual)
	sign := signOf(float64(f.Sign(value)))
	f.Abs(value, value)
	f.Sub(value, value, q.level)
	return peak[T]{column: c, sign: sign, excess: f.Float64(value)}
}
