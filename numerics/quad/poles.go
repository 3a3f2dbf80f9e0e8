package quad

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

// searchForPoles looks, beyond dim 1, for a point where the target is undefined
// or unbounded. Interval arithmetic clears most of the box; from what is left, it
// follows the largest values down. This is a search and not a proof: whatever it
// misses shows later, as an error in sampling or an estimate that will not settle.
func (t *Target) searchForPoles(ctx context.Context, encloser *expr.Encloser) error {
	const mostBoxes, mostDescents = 2048, 24
	search := poleSearch{t, encloser}
	doubtful := [][]expr.Interval{t.domain}
	for level := 0; level < 40 && 0 < len(doubtful) && len(doubtful) < mostBoxes; level++ {
		var next [][]expr.Interval
		for _, box := range doubtful {
			next = append(next, search.doubtfulHalves(box)...)
		}
		doubtful = next
	}
	t.pointed = len(doubtful) > 0
	for i := 0; i < len(doubtful); i += 1 + len(doubtful)/mostDescents {
		if err := search.descend(doubtful[i]); err != nil {
			return err
		}
	}
	return ctx.Err()
}

type poleSearch struct {
	target   *Target
	encloser *expr.Encloser
}

// halves cuts a box across its longest side among those that matter.
func halves(box []expr.Interval, matters func(axis int) bool) [2][]expr.Interval {
	longest, width := 0, 0.0
	for axis, side := range box {
		if side.Width() > width && matters(axis) {
			longest, width = axis, side.Width()
		}
	}
	lower, upper := slices.Clone(box), slices.Clone(box)
	lower[longest].Hi, upper[longest].Lo = box[longest].Mid(), box[longest].Mid()
	return [2][]expr.Interval{lower, upper}
}

func (s poleSearch) doubtfulHalves(box []expr.Interval) (doubtful [][]expr.Interval) {
	s.encloser.Enclose(box)
	for _, half := range halves(box, func(axis int) bool { return s.encloser.Gradient()[axis] != expr.Interval{} }) {
		if values, defined := s.encloser.Enclose(half); !defined || !values.Bounded() {
			doubtful = append(doubtful, half)
		}
	}
	return doubtful
}

// within returns a point of the box that lies on none of its diagonals.
func within(box []expr.Interval) []float64 {
	point := make([]float64, len(box))
	for axis, side := range box {
		point[axis] = side.Lo + side.Width()*(0.3+0.4/math.Sqrt(float64(axis)+math.Pi))
	}
	return point
}

// size returns log2 of the target's size in the box.
func (s poleSearch) size(box []expr.Interval) (float64, error) {
	point := within(box)
	if value, defined := s.encloser.At(point); defined && value.Width() < value.Smallest()/1024 {
		return math.Log2(value.Largest()), nil
	}
	value, err := s.target.At(rats(point), 16)
	if err != nil {
		return 0, err
	}
	return arith.BigLog2(value.Value), nil
}

// descend halves a box towards its largest doubtful values, and reports a pole
// if they rise steadily all the way.
func (s poleSearch) descend(box []expr.Interval) error {
	side := s.target.domain[0]
	finest := max(0x1p-44*side.Width(), 0x1p-49*side.Largest())
	var sizes []float64
	for cuts := 0; cuts < 44*len(box); cuts++ {
		var best []expr.Interval
		largest := math.Inf(-1)
		for _, half := range s.doubtfulHalves(box) {
			size, err := s.size(half)
			if err != nil {
				return err
			}
			if size >= largest {
				best, largest = half, size
			}
		}
		if best == nil {
			return nil
		}
		box, sizes = best, append(sizes, largest)
		if slices.ContainsFunc(box, func(side expr.Interval) bool { return side.Width() < finest }) {
			break
		}
	}
	if len(sizes) < 12 {
		return nil
	}
	// Even a logarithm gains as much over the last third of the way as over the middle one.
	third, last := len(sizes)/3, slices.Max(sizes)
	early, middle := math.Exp2(slices.Max(sizes[:third])-last), math.Exp2(slices.Max(sizes[:2*third])-last)
	if middle < 0.9 && 1-middle > (middle-early)/2 {
		return fmt.Errorf("it is %w near %s", expr.ErrUnbounded, s.target.describe(s.rounded(box)))
	}
	return nil
}

// rounded returns the box's centre without the digits that only record the search.
func (s poleSearch) rounded(box []expr.Interval) []*big.Rat {
	places := 6 - int(math.Floor(math.Log10(s.target.domain[0].Width())))
	point := make([]*big.Rat, len(box))
	for axis, side := range box {
		point[axis] = arith.NewDecimal(int64(math.Round(side.Mid()*math.Pow10(places))), -places).Rat()
	}
	return point
}
