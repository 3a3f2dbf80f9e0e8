package sparse

import (
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
)

// A breach is a basic variable outside its stretch.
type breach struct {
	variable variable
	// kink is the one that a row has passed.
	kink place
	// direction is the way in which the duals must move along turn.
	direction int
	amount    float64
}

// dualPhase pivots until every basic variable is within its stretch. It takes
// the steepest edge, whose length the explicit inverse gives for a column
// and a recurrence for a row.
func (s *simplex[T]) dualPhase(ctx context.Context) (pivots int, err error) {
	lengths := slices.Repeat([]float64{1}, s.n+1)
	excused := map[variable]bool{}
	var basic []bool
	for range s.pivotLimit() {
		if err := ctx.Err(); err != nil {
			return pivots, err
		}
		leaving := s.chooseLeaving(lengths, excused)
		if leaving.variable == none {
			return pivots, nil
		}
		s.release(leaving.variable)
		spread := s.turnSpread()
		if leaving.amount <= 2*s.fitNoise*spread {
			excused[leaving.variable] = true // the breach may be all rounding
			continue
		}
		if basic = s.inBasis(basic); pivots == 0 {
			s.jiggleDual(basic)
		}
		pivots++
		s.priceAll(s.rates, s.turn)
		if err := s.dualPivot(leaving, basic, spread, lengths); err != nil {
			return pivots, err
		}
		s.fitNoise = s.rung.fitNoise(s.support())
	}
	return pivots, arith.ErrPrecision
}

// turnSpread is the factor by which a leaving variable magnifies the rounding of a prediction.
func (s *simplex[T]) turnSpread() float64 {
	return blas.SumAbs(floats(s.f, s.turn[:s.n])) + magnitude(s.f, &s.turn[s.n])/s.rung.columnSize
}

func (s *simplex[T]) chooseLeaving(lengths []float64, excused map[variable]bool) breach {
	best, steepest := breach{variable: none}, 0.0
	offer := func(candidate breach, length float64) {
		if slope := candidate.amount / length; slope > steepest && !excused[candidate.variable] {
			best, steepest = candidate, slope
		}
	}
	for k, v := range s.basic {
		if weight := s.f.Float64(&s.weights[s.offset(v)]); weight < 0 {
			s.f.Dot(s.work, s.inverse[k], s.inverse[k])
			s.f.Sqrt(s.work, s.work)
			offer(breach{variable: v, direction: 1, amount: -weight}, s.f.Float64(s.work))
		}
	}
	for i, p := range s.places {
		for way := -1; way <= 1 && !p.pinned(); way += 2 {
			if room, kink, exists := s.room(i, way); exists && room < 0 {
				offer(breach{variable: variable(i), kink: kink, direction: -way, amount: -room}, lengths[i])
			}
		}
	}
	return best
}

// jiggleDual lowers the profits outside the basis, so that no step has length
// 0. The next refresh undoes it.
func (s *simplex[T]) jiggleDual(basic []bool) {
	size := s.jiggle*magnitude(s.f, s.level()) + s.priceNoise
	for j, profit := range floats(s.f, s.profits) {
		if !basic[j] {
			s.f.SetFloat64(s.work, max(profit, 0)+size*(1+s.random.Float64()))
			s.f.Sub(&s.profits[j], &s.profits[j], s.work)
		}
	}
}

func (s *simplex[T]) dualPivot(leaving breach, basic []bool, spread float64, lengths []float64) error {
	entering, direction, distance := s.dualRatio(leaving, basic, spread)
	for ; entering != none; entering, direction, distance = s.dualRatio(leaving, basic, spread) {
		if s.follow(entering); s.sound(leaving.variable) {
			break
		}
		// What rounding may have made of a zero counts as one.
		if s.isRow(entering) {
			s.f.SetInt(&s.turn[entering], 0)
		} else {
			s.f.SetInt(&s.rates[s.offset(entering)], 0)
		}
	}
	if i := int(leaving.variable); s.isRow(leaving.variable) {
		// The row's own dual may reach the next stretch first, and then it stays basic.
		past, _ := s.next(i, leaving.kink, -leaving.direction)
		if jump := s.kinks.dual(i, past) - s.kinks.dual(i, s.places[i]); !math.IsInf(jump, 0) && math.Abs(jump) <= distance {
			s.places[i] = past
			s.turnBy(scalar(s.f, jump))
			return nil
		}
	}
	if entering == none {
		return errRay
	}
	pivot := s.f.Float64(s.pivotOf(leaving.variable))
	if s.isRow(entering) {
		s.places[entering], _ = s.next(int(entering), s.places[entering], direction)
	}
	s.reprice(entering)
	s.advance(entering, leaving.variable, leaving.kink)
	s.updateRowLengths(lengths, entering, pivot)
	s.exchange(entering, leaving.variable)
	return nil
}

// updateRowLengths keeps the length of each free row's dual edge through a pivot,
// by the recurrence of Forrest and Goldfarb.
func (s *simplex[T]) updateRowLengths(lengths []float64, entering variable, pivot float64) {
	f := s.f
	weights, overlaps := f.Vector(len(s.basic)), f.Vector(s.n+1)
	s.solve(weights, s.turn)
	s.combine(overlaps, weights)
	f.Dot(s.work, s.turn, s.turn)
	square, overlap := f.Float64(s.work), floats(f, overlaps)
	for i, shift := range floats(f, s.shift) {
		if ratio := shift / pivot; variable(i) == entering {
			lengths[i] = math.Sqrt(square) / math.Abs(pivot)
		} else if !s.places[i].pinned() {
			lengths[i] = math.Sqrt(max(1, lengths[i]*lengths[i]+ratio*(2*overlap[i]+ratio*square)))
		}
		if !(lengths[i] < 1e150) {
			lengths[i] = 1
		}
	}
}

// dualRatio finds the variable whose dual first meets its bound along turn. Of
// those that do so within rounding it takes the largest pivot, after Harris.
func (s *simplex[T]) dualRatio(leaving breach, basic []bool, spread float64) (entering variable, direction int, distance float64) {
	type block struct {
		variable    variable
		direction   int
		room, speed float64
	}
	var blocks []block
	limit, way := math.Inf(1), float64(leaving.direction)
	negligible := s.negligible() * spread
	offer := func(b block, noise float64) {
		if b.room = max(b.room, 0); b.room/b.speed <= limit {
			blocks, limit = append(blocks, b), min(limit, (b.room+noise)/b.speed)
		}
	}
	profits := floats(s.f, s.profits)
	for j, rate := range floats(s.f, s.rates) {
		if speed := way * rate; speed > 0 && -profits[j] <= 2*limit*speed && !basic[j] && speed > negligible*s.pool[j/2].size {
			offer(block{variable(s.n + 1 + j), 1, -profits[j], speed}, s.priceNoise)
		}
	}
	for _, i := range s.pinned {
		speed := way * s.f.Float64(&s.turn[i])
		if gain := s.gain(i, -signOf(speed)); math.Abs(speed) > negligible*s.rung.rowUnit(i) && !math.IsInf(gain, 0) {
			offer(block{variable(i), -signOf(speed), -gain, math.Abs(speed)}, s.rung.unit)
		}
	}
	best := block{variable: none, room: 1}
	for _, b := range blocks {
		if b.room/b.speed <= limit && b.speed > best.speed {
			best = b
		}
	}
	return best.variable, best.direction, best.room / best.speed
}
