package sparse

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/blas"
)

// primalPhase pivots until no variable can enter with a gain. It prices by
// Harris's devex rule, and steps over every kink that leaves some gain.
func (s *simplex[T]) primalPhase(ctx context.Context) (pivots int, err error) {
	lengths := slices.Repeat([]float64{1}, s.n+1+len(s.profits))
	var basic []bool
	for range s.pivotLimit() {
		if err := ctx.Err(); err != nil {
			return pivots, err
		}
		basic = s.inBasis(basic)
		entering, direction, gain := s.chooseEntering(lengths, basic)
		if entering == none {
			return pivots, nil
		}
		s.follow(entering)
		if gain <= 2*s.priceNoise*s.spread(entering) {
			lengths[entering] = math.Inf(1) // the gain may be all rounding
			continue
		}
		if pivots == 0 {
			s.jigglePrimal()
		}
		pivots++
		if s.isRow(entering) {
			s.places[entering], _ = s.next(int(entering), s.places[entering], direction)
		}
		stop, found := s.primalRatio(entering, direction, gain)
		if !found {
			return pivots, arith.ErrPrecision
		}
		s.advance(entering, stop.variable, stop.kink)
		if stop.variable != entering {
			s.priceAll(s.rates, s.turn)
			s.reprice(entering)
			s.updateLengths(lengths, entering, stop.variable)
			s.exchange(entering, stop.variable)
		}
		if stop.passed {
			s.refreshDual()
		}
	}
	return pivots, arith.ErrPrecision
}

// spread is the factor by which an entering variable's gain magnifies the rounding of a price.
func (s *simplex[T]) spread(entering variable) float64 {
	spread := blas.SumAbs(floats(s.f, s.change[:len(s.basic)]))
	if !s.isRow(entering) {
		spread++
	}
	return spread
}

func (s *simplex[T]) chooseEntering(lengths []float64, basic []bool) (best variable, direction int, gain float64) {
	best = none
	steepest := 0.0
	offer := func(v variable, way int, offered float64) {
		if slope := offered / lengths[v]; slope > steepest {
			best, direction, gain, steepest = v, way, offered, slope
		}
	}
	for j, profit := range floats(s.f, s.profits) {
		if profit > 2*s.priceNoise && !basic[j] {
			offer(variable(s.n+1+j), 1, profit)
		}
	}
	// A row's gain is per unit of prediction, a column's per unit of weight.
	for _, i := range s.pinned {
		for way := -1; way <= 1; way += 2 {
			offer(variable(i), way, s.gain(i, way))
		}
	}
	return best, direction, gain
}

// updateLengths keeps the devex estimates of the edges' lengths, after release.
func (s *simplex[T]) updateLengths(lengths []float64, entering, leaving variable) {
	scale := lengths[entering] / magnitude(s.f, s.pivotOf(leaving))
	columns := lengths[s.n+1:]
	for j, rate := range floats(s.f, s.rates) {
		if length := math.Abs(rate) * scale; length > columns[j] {
			columns[j] = length
		}
	}
	for _, i := range s.pinned {
		lengths[i] = max(lengths[i], magnitude(s.f, &s.turn[i])*scale)
	}
	if lengths[leaving] = max(scale, 1); scale > 1e6 {
		for v := range lengths {
			lengths[v] = 1
		}
	}
}

// jigglePrimal moves basic variables off their bounds, so that no step has
// length 0, and back inside where they have passed one. The next refresh undoes it.
func (s *simplex[T]) jigglePrimal() {
	f := s.f
	size := s.jiggle*s.rung.largestValue + s.fitNoise
	for _, v := range s.basic {
		weight := &s.weights[s.offset(v)]
		if least := size / s.rung.columnSize; f.Float64(weight) < least {
			f.SetFloat64(weight, least*(1+s.random.Float64()))
		}
	}
	for i, p := range s.places {
		if p.pinned() || p == inside && s.single(i) {
			continue
		}
		for direction := -1; direction <= 1; direction += 2 {
			if room, kink, exists := s.room(i, direction); exists && room < size {
				f.SetFloat64(s.work, -float64(direction)*size*(1+s.random.Float64()))
				f.Add(&s.fitted[i], s.edge(i, kink), s.work)
			}
		}
	}
}

// A stop is where a basic variable meets a kink or a bound along an edge.
type stop struct {
	variable variable
	kink     place
	distance float64
	// speed is how fast the variable moves, signed, and toll how much of the gain is lost past it.
	speed, toll float64
	// passed says that rows changed their stretch on the way here.
	passed bool
}

// primalRatio finds where the gain along the edge runs out, releases the variable
// that stops there, and moves the rows that it passes on the way to their new stretch.
func (s *simplex[T]) primalRatio(entering variable, direction int, gain float64) (end stop, found bool) {
	for stops := s.stops(entering, direction); len(stops) > 0; {
		way := walk(stops, gain)
		if end = way[len(way)-1]; end.variable != entering {
			if s.release(end.variable); !s.sound(end.variable) {
				stops = slices.DeleteFunc(stops, func(other stop) bool { return other.variable == end.variable })
				continue
			}
		}
		for _, passed := range way[:len(way)-1] {
			s.places[passed.variable], _ = s.next(int(passed.variable), passed.kink, signOf(passed.speed))
		}
		end.passed = len(way) > 1
		return end, true
	}
	return end, false
}

// walk returns the stops in order, up to the one whose toll uses up the gain.
func walk(stops []stop, gain float64) (way []stop) {
	limit := math.Inf(1)
	for _, candidate := range stops {
		if candidate.toll >= gain && candidate.distance < limit {
			limit = candidate.distance
		}
	}
	for _, candidate := range stops {
		if !(candidate.distance > limit) {
			way = append(way, candidate)
		}
	}
	slices.SortFunc(way, func(a, b stop) int {
		if a.distance != b.distance {
			return cmp.Compare(a.distance, b.distance)
		}
		return cmp.Compare(math.Abs(b.speed), math.Abs(a.speed))
	})
	for k, candidate := range way {
		if gain -= candidate.toll; gain <= 0 {
			return way[:k+1]
		}
	}
	return way
}

// stops lists the next kink or bound of each basic variable along the edge.
func (s *simplex[T]) stops(entering variable, direction int) (stops []stop) {
	negligible := s.negligible() * s.cancelled
	for k, v := range s.basic {
		if speed := float64(direction) * s.f.Float64(&s.change[k]); -speed*s.rung.columnSize > negligible {
			room := max(0, s.f.Float64(&s.weights[s.offset(v)]))
			stops = append(stops, stop{variable: v, distance: room / -speed, speed: speed, toll: math.Inf(1)})
		}
	}
	for i, shift := range floats(s.f, s.shift) {
		speed := float64(direction) * shift
		if s.places[i].pinned() || math.Abs(speed)*s.rung.rowUnit(i) <= negligible {
			continue
		}
		way := signOf(speed)
		for from := s.places[i]; ; {
			kink, exists := s.next(i, from, way)
			if !exists {
				break
			}
			s.f.Sub(s.work, s.edge(i, kink), &s.fitted[i])
			past, _ := s.next(i, kink, way)
			toll := math.Abs(speed * (s.kinks.dual(i, past) - s.kinks.dual(i, from)))
			stops = append(stops, stop{variable: variable(i), kink: kink, distance: max(0, s.f.Float64(s.work)/speed), speed: speed, toll: toll})
			from = past
		}
	}
	return stops
}

func signOf(x float64) int {
	if x < 0 {
		return -1
	}
	return 1
}
