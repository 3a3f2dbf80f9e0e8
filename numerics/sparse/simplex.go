package sparse

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// errRay says that no weights on the pool meet the constraints; turn holds the proof.
var errRay = errors.New("the dual program is unbounded")

// simplex minimises a piecewise linear loss plus cost times the norm over a
// pool of columns, and keeps its basis from one call to the next. The dual
// method starts an exact fit and repairs a change of R; the primal method takes
// in new columns and a change of the cost.
type simplex[T any] struct {
	*basis[T]
	*kinks[T]
	rung *rung[T]
	cost *T

	pooled map[*column[T]]int
	places []place
	// weights belong to the signed columns, and are 0 outside the basis.
	weights []T
	// fitted and dual cover all rows. The norm's dual is cost - level.
	fitted, dual []T
	// profits are the prices of the signed columns less the cost, and rates say
	// how they follow turn. No profit is positive at the optimum.
	profits, rates []T

	// fitNoise and priceNoise are the rounding errors of a prediction and a price.
	fitNoise, priceNoise float64
	// jiggle is the relative size of the perturbations that break ties.
	jiggle float64
	random *rand.Rand
}

func newSimplex[T any](r *rung[T]) *simplex[T] {
	f, n := r.f, len(r.values)
	s := &simplex[T]{
		basis: newBasis(f, n, r.unit), kinks: newKinks(f, r.loss.Loss, r.values, r.exact), rung: r, cost: f.New(),
		pooled: map[*column[T]]int{}, places: make([]place, n+1), fitted: f.Vector(n + 1), dual: f.Vector(n + 1),
		random: rand.New(rand.NewPCG(1, 2)),
	}
	s.locateRows()
	return s
}

// locateRows puts each row that is not pinned in the stretch where it lies.
func (s *simplex[T]) locateRows() {
	for i := range s.places {
		if !s.places[i].pinned() {
			s.places[i] = s.locate(s.f, i, &s.fitted[i])
		}
	}
}

// admit adds a column to the pool, unless it is there, and returns its number.
func (s *simplex[T]) admit(c *column[T]) int {
	j, known := s.pooled[c]
	if !known {
		j = len(s.pool)
		s.pooled[c], s.pool = j, append(s.pool, c)
		s.weights, s.profits, s.rates = extend(s.f, s.weights, 2), extend(s.f, s.profits, 2), extend(s.f, s.rates, 2)
	}
	return j
}

// prune keeps the basis and so many of the most profitable other columns.
func (s *simplex[T]) prune(spare int) {
	if len(s.pool) <= len(s.basic)+2*spare {
		return
	}
	profits := floats(s.f, s.profits)
	merit := make([]float64, len(s.pool))
	for j := range merit {
		merit[j] = max(profits[2*j], profits[2*j+1])
	}
	threshold := slices.Sorted(slices.Values(merit))[len(merit)-len(s.basic)-spare]
	support, pool := s.support(), s.pool
	s.pool, s.weights, s.profits, s.rates = nil, nil, nil, nil
	clear(s.pooled)
	for k, a := range support {
		s.basic[k] = s.signed(s.admit(a.column), a.sign)
	}
	for j, c := range pool {
		if merit[j] >= threshold {
			s.admit(c)
		}
	}
}

// restore takes over a basis from another rung.
func (s *simplex[T]) restore(ctx context.Context, atoms []atom[T], places []place) error {
	s.basic, s.pinned = nil, nil
	for _, a := range atoms {
		s.basic = append(s.basic, s.signed(s.admit(a.column), a.sign))
	}
	copy(s.places, places)
	for i, p := range places {
		if p.pinned() {
			s.pinned = append(s.pinned, i)
		}
	}
	return s.refactor(ctx)
}

// refactor discards the rounding errors of past pivots.
func (s *simplex[T]) refactor(ctx context.Context) error {
	wanted := s.pinned
	if err := s.rebuild(ctx.Err, s.basic, wanted); err != nil || len(s.pinned) == len(wanted) {
		return err
	}
	for _, i := range wanted {
		if !slices.Contains(s.pinned, i) {
			s.places[i] = inside
		}
	}
	s.refreshPrimal()
	s.locateRows()
	return nil
}

// optimise returns when the basis is optimal on the pool, or when rounding
// keeps it from becoming so, which the certificate will find.
func (s *simplex[T]) optimise(ctx context.Context) error {
	const rounds = 12
	s.jiggle = math.Pow(s.unit, 0.6)
	for round := 0; ; round++ {
		if err := s.refresh(ctx); err != nil || round == rounds {
			return err
		}
		pivots, err := s.primalPhase(ctx)
		if err == nil && pivots == 0 {
			if pivots, err = s.dualPhase(ctx); err == nil && pivots == 0 {
				return s.refresh(ctx)
			}
		}
		if err != nil {
			return err
		}
		s.jiggle /= 30
	}
}

// pivotLimit is far more than a phase needs unless rounding leads it in circles.
func (s *simplex[T]) pivotLimit() int { return 200 + 40*s.n + 4*len(s.pool) }

// refresh computes every value from the basis and the true input.
func (s *simplex[T]) refresh(ctx context.Context) error {
	if s.refreshPrimal() && s.refreshDual() {
		return nil
	}
	if err := s.refactor(ctx); err != nil || s.refreshPrimal() && s.refreshDual() {
		return err
	}
	return arith.ErrPrecision
}

// refinements is how often a solution is corrected by its residual before the inverse is blamed.
const refinements = 6

func (s *simplex[T]) refreshPrimal() (converged bool) {
	f := s.f
	weights, correction := f.Vector(len(s.basic)), f.Vector(len(s.basic))
	f.Zero(s.fitted)
	f.Zero(s.weights)
	lack := s.lack()
	for round := 0; round < refinements && !converged; round++ {
		s.solve(correction, lack)
		f.AddScaled(weights, s.rung.one, correction)
		for k, v := range s.basic {
			f.Set(&s.weights[s.offset(v)], &weights[k])
		}
		f.Zero(s.fitted)
		s.combine(s.fitted, weights)
		lack, s.fitNoise = s.lack(), s.rung.fitNoise(s.support())
		converged = round > 0 && largest(floats(f, lack[:s.n])) <= 4*s.fitNoise
	}
	return converged
}

// lack returns how far each pinned row is from its kink.
func (s *simplex[T]) lack() []T {
	lack := s.f.Vector(s.n + 1)
	for _, i := range s.pinned {
		s.f.Sub(&lack[i], s.edge(i, s.places[i]), &s.fitted[i])
	}
	return lack
}

func (s *simplex[T]) refreshDual() (converged bool) {
	f := s.f
	for i, p := range s.places {
		f.SetFloat64(&s.dual[i], s.kinks.dual(i, p))
	}
	profits := f.Vector(len(s.basic))
	for round := 0; round <= refinements; round++ {
		for k, v := range s.basic {
			s.price(&profits[k], v, s.dual)
			f.Sub(&profits[k], &profits[k], s.cost)
		}
		s.priceNoise = s.rung.priceNoise(s.dual[:s.n], s.level())
		if converged = round > 1 && largest(floats(f, profits)) <= 4*s.priceNoise; converged {
			break
		}
		s.cancel(s.turn, profits)
		f.AddScaled(s.dual, s.rung.one, s.turn)
	}
	f.Set(&s.turn[s.n], &s.dual[s.n])
	f.Sub(&s.dual[s.n], &s.dual[s.n], s.cost)
	s.priceAll(s.profits, s.dual)
	f.Set(&s.dual[s.n], &s.turn[s.n])
	return converged
}

// level returns the bound on the dual function.
func (s *simplex[T]) level() *T {
	level := s.f.New()
	s.f.Sub(level, s.cost, &s.dual[s.n])
	return level
}

// support returns the basic columns with their signed weights.
func (s *simplex[T]) support() []atom[T] {
	atoms, weights := make([]atom[T], len(s.basic)), s.f.Vector(len(s.basic))
	for k, v := range s.basic {
		c, sign := s.column(v)
		setSigned(s.f, &weights[k], &s.weights[s.offset(v)], sign)
		atoms[k] = atom[T]{column: c, sign: sign, weight: &weights[k]}
	}
	return atoms
}

// iterate returns the current vertex.
func (s *simplex[T]) iterate() *iterate[T] {
	it := &iterate[T]{
		atoms: s.support(), fitted: arith.CloneVector(s.f, s.fitted[:s.n]), dual: arith.CloneVector(s.f, s.dual[:s.n]),
		level: s.level(), places: slices.Clone(s.places), binds: s.places[s.n].pinned(), respond: s.respond,
	}
	it.defect = defect[T]{rows: s.lack(), touch: s.rung.touch(it.atoms, it.dual, it.level)}
	return it
}

func (s *simplex[T]) respond(d defect[T]) step[T] {
	f, k := s.f, len(s.basic)
	weights, profits, fitted, dual := f.Vector(k), f.Vector(k), f.Vector(s.n+1), f.Vector(s.n+1)
	s.solve(weights, d.rows)
	s.combine(fitted, weights)
	for k, v := range s.basic {
		_, sign := s.column(v)
		setSigned(f, &weights[k], &weights[k], sign)
		setSigned(f, &profits[k], &d.touch[k], sign)
	}
	s.cancel(dual, profits)
	f.Neg(&dual[s.n], &dual[s.n])
	return step[T]{weights: weights, fitted: fitted[:s.n], dual: dual[:s.n], level: &dual[s.n]}
}

// room returns how far a row that is not pinned can move in a direction before
// it meets a kink, which is negative if it has passed one.
func (s *simplex[T]) room(i, direction int) (room float64, kink place, exists bool) {
	if kink, exists = s.next(i, s.places[i], direction); exists {
		s.f.Sub(s.work, s.edge(i, kink), &s.fitted[i])
		room = float64(direction) * s.f.Float64(s.work)
	}
	return room, kink, exists
}

// gain returns what moving a pinned row off its kink gains per unit.
func (s *simplex[T]) gain(i, direction int) float64 {
	return pinnedGain(s.f, s.work, s.kinks, i, s.places[i], direction, &s.dual[i])
}

func pinnedGain[T any](f arith.Field[T], work *T, k *kinks[T], i int, p place, direction int, dual *T) float64 {
	past := k.dualPast(i, p, direction)
	if math.IsInf(past, 0) {
		return math.Inf(-1)
	}
	f.SetFloat64(work, past)
	f.Sub(work, work, dual)
	return float64(direction) * f.Float64(work)
}

// advance moves the entering variable, and after follow all others with it,
// until the leaving one is at 0 or at the given kink.
func (s *simplex[T]) advance(entering, leaving variable, kink place) {
	f, length := s.f, s.f.New()
	if s.isRow(leaving) {
		f.Sub(length, s.edge(int(leaving), kink), &s.fitted[leaving])
	} else {
		f.Neg(length, &s.weights[s.offset(leaving)])
	}
	f.Quo(length, length, s.pivotOf(leaving))
	f.AddScaled(s.fitted, length, s.shift)
	f.Scale(s.gathered[:len(s.basic)], length, s.change[:len(s.basic)])
	for k, v := range s.basic {
		weight := &s.weights[s.offset(v)]
		f.Add(weight, weight, &s.gathered[k])
	}
	if !s.isRow(entering) {
		f.Set(&s.weights[s.offset(entering)], length)
	}
	if s.isRow(leaving) {
		s.places[leaving] = kink
	}
}

// turnBy moves the duals along turn, and the profits with them.
func (s *simplex[T]) turnBy(length *T) {
	s.f.AddScaled(s.dual, length, s.turn)
	s.f.AddScaled(s.profits, length, s.rates)
}

// reprice moves the duals along turn until the entering variable, whose place
// is already its new one, has the dual that being basic asks for.
func (s *simplex[T]) reprice(entering variable) {
	f, length := s.f, s.f.New()
	if s.isRow(entering) {
		f.SetFloat64(length, s.kinks.dual(int(entering), s.places[entering]))
		f.Sub(length, length, &s.dual[entering])
		f.Quo(length, length, &s.turn[entering])
	} else {
		f.Quo(length, &s.profits[s.offset(entering)], &s.rates[s.offset(entering)])
		f.Neg(length, length)
	}
	s.turnBy(length)
}

// inBasis marks the signed columns that are basic.
func (s *simplex[T]) inBasis(marks []bool) []bool {
	if marks == nil {
		marks = make([]bool, len(s.profits))
	}
	clear(marks)
	for _, v := range s.basic {
		marks[s.offset(v)] = true
	}
	return marks
}

// negligible is the share of its terms below which an entry is too uncertain to pivot on.
func (s *simplex[T]) negligible() float64 { return math.Pow(s.unit, 0.8) }
