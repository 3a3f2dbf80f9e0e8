package sparse

import (
	"cmp"
	"context"
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// infinite is a Source with a column for every positive integer.
type infinite struct {
	Sequences
	// shadows holds the blocks of columns that have been read, by their first index.
	shadows map[int64]*shadow
}

// Infinite returns the columns of infinite sequences, which are never cut off:
// the search among them ends where the Bound on their tail allows. It serves
// one call of Solve at a time.
func Infinite(s Sequences) Source { return &infinite{s, map[int64]*shadow{}} }

// span allows for the literals of formulas, whose digits are not seen here.
func (*infinite) span() int { return 20 }

const (
	// blockLength is how many columns are screened at once.
	blockLength = 128
	// lastIndex is where float64 stops telling indices apart.
	lastIndex = 1 << 53
	// maxTerms bounds the terms that one scan reads and that are kept between scans.
	maxTerms = 1 << 24
	// columnCost and boundCost are what an exact term and a bound on one sequence
	// cost, against a term that is screened.
	columnCost, boundCost = 300, 30
)

func (s *infinite) shadow(first int64) (*shadow, error) {
	if known, ok := s.shadows[first]; ok {
		return known, nil
	}
	rows := s.Rows()
	entries, terms := make([]float64, rows*blockLength), make([][]float64, rows)
	for i := range terms {
		terms[i] = entries[i*blockLength : (i+1)*blockLength]
	}
	if err := s.Floats(terms, first); err != nil {
		return nil, err
	}
	block := newShadow(transposed(entries, rows), rows, 1e-12)
	if len(s.shadows)*len(entries) < maxTerms/4 {
		s.shadows[first] = block
	}
	return block, nil
}

// sequences is an infinite Source on one rung.
type sequences[T any] struct {
	f arith.Field[T]
	*infinite
	built map[int64]*column[T]
	size  float64
	// spent is the work of the current scan.
	spent int
}

func openSequences[T any](f arith.Field[T], source *infinite) (*sequences[T], error) {
	s := &sequences[T]{f: f, infinite: source, built: map[int64]*column[T]{}}
	// The size only scales tolerances, so a sample will do.
	for first := int64(0); first < lastIndex; first = max(blockLength, 4*first) {
		block, err := s.shadow(first + 1)
		if err != nil && first == 0 {
			return nil, err
		}
		if err != nil {
			break
		}
		s.size = max(s.size, largest(block.sizes))
	}
	return s, nil
}

func (s *sequences[T]) Scale() (size, noise float64) { return s.size, 4 }

func (s *sequences[T]) At(index int64, _ []T) (*column[T], error) {
	if s.built[index] == nil {
		terms, err := s.Column(index, s.f.Bits()+8)
		if err != nil {
			return nil, err
		}
		values := fromBig(s.f, terms)
		s.built[index] = &column[T]{index: index, values: values, size: largest(floats(s.f, values))}
		s.spent += columnCost * len(values)
	}
	return s.built[index], nil
}

func (s *sequences[T]) Opening() ([]*column[T], error) { return nil, nil }

// A hunt is one scan of the sequences.
type hunt[T any] struct {
	*sequences[T]
	query[T]
	survey[T]
	rounded []float64
	// floor is the height below which a stretch of columns is of no interest. It
	// rises once a column passes the level, since then only much higher ones matter.
	floor float64
}

// Scan reads the columns octave by octave, until the bound on the tail is below the level.
func (s *sequences[T]) Scan(ctx context.Context, q query[T]) (survey[T], error) {
	h := &hunt[T]{sequences: s, query: q, rounded: floats(s.f, q.dual), floor: s.f.Float64(q.level) - q.width}
	s.spent = 0
	err := h.read(ctx, 1)
	for end := int64(blockLength); err == nil && !(s.Bound(h.rounded, end+1, Endless) < h.floor); end *= 2 {
		if end == lastIndex {
			h.unfinished = true
			break
		}
		if s.spent < maxTerms {
			err = h.search(ctx, end+1, end, s.Bound(h.rounded, end+1, 2*end))
		} else if c, failed := s.At(end+end/3, nil); failed == nil {
			// Too much work to be sure, but a sample of each octave may still find a column.
			if p := measurePeak(s.f, c, q); p.excess > q.width {
				h.peaks = append(h.peaks, p)
			}
			h.unfinished = true
		}
	}
	sortPeaks(h.peaks)
	return h.survey, err
}

// search bisects a stretch of columns with the given bound, the more promising half first.
func (h *hunt[T]) search(ctx context.Context, first, length int64, bound float64) error {
	switch {
	case bound < h.floor:
		return nil
	case h.spent >= maxTerms:
		h.unfinished = true
		return nil
	case length == blockLength:
		return h.read(ctx, first)
	}
	half := length / 2
	starts := [2]int64{first, first + half}
	bounds := [2]float64{h.Bound(h.rounded, first, first+half-1), h.Bound(h.rounded, first+half, first+length-1)}
	h.spent += 2 * boundCost * len(h.rounded)
	better := 0
	if bounds[1] > bounds[0] {
		better = 1
	}
	if err := h.search(ctx, starts[better], half, bounds[better]); err != nil {
		return err
	}
	return h.search(ctx, starts[1-better], half, bounds[1-better])
}

// read scans the block that starts at an index.
func (h *hunt[T]) read(ctx context.Context, first int64) error {
	block, err := h.shadow(first)
	if err != nil {
		return err
	}
	h.spent += len(block.entries)
	t := newTable(h.f, block, first, 0, func(j int) (*column[T], error) { return h.At(first+int64(j), nil) })
	t.limit = 3
	found, err := t.Scan(ctx, h.query)
	if err != nil || len(found.peaks) == 0 {
		return cmp.Or(err, ctx.Err())
	}
	h.peaks, h.excess = append(h.peaks, found.peaks...), max(h.excess, found.excess)
	if level, excess := h.f.Float64(h.level), found.peaks[0].excess; excess > h.width+1e-6*level {
		h.floor, h.excess = max(h.floor, level+1.2*excess), math.Inf(1)
	}
	return nil
}
