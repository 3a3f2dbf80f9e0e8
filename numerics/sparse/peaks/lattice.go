package peaks

import (
	"cmp"
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
)

// lattice holds the sections at a grid round the points, and then at some of the
// points themselves. It only guesses where peaks are: the proof finds the rest.
type lattice[T any] struct {
	sides   [MaxDim]int
	spacing float64
	sites   []Point
	columns [][]T
}

func (l *lattice[T]) gridSize() int { return l.sides[0] * l.sides[1] * l.sides[2] }

// Spacing returns the distance between neighbouring Sites.
func (s *Sections[T]) Spacing() float64 { return s.layout().spacing }

// Sites returns places that lie round the points closely enough to start from.
func (s *Sections[T]) Sites() []Point { return s.layout().sites }

func (s *Sections[T]) layout() *lattice[T] {
	if s.lattice != nil {
		return s.lattice
	}
	// The grid is as fine as the kernel needs, or as a few milliseconds allow.
	limit := max(64, (1<<21)*arith.Float64Bits/s.f.Bits()/s.n)
	spacing, margin := [...]float64{0.07, 0.3, 0.5}[s.dim-1], [...]float64{5, 2.1, 1.5}[s.dim-1]
	if s.traits.Compact {
		spacing, margin = spacing/3, 0.7
	}
	l := &lattice[T]{sides: [MaxDim]int{1, 1, 1}, spacing: spacing}
	low, high := s.box()
	for ; ; l.spacing *= 1.2 {
		count := 1.0
		for axis := range s.dim {
			side := math.Ceil((high[axis]-low[axis]+2*margin)/l.spacing) + 1
			l.sides[axis], count = int(side), count*side
		}
		if count <= float64(limit) {
			break
		}
	}
	for index := range l.gridSize() {
		var site Point
		for axis := s.dim - 1; axis >= 0; axis-- {
			site[axis] = low[axis] - margin + l.spacing*float64(index%l.sides[axis])
			index /= l.sides[axis]
		}
		l.sites = append(l.sites, site)
	}
	if l.spacing > 2*spacing || s.traits.Smoothness != kernel.Analytic {
		for i := 0; i < s.n; i += 1 + s.n/limit {
			l.sites = append(l.sites, s.points[i])
		}
	}
	s.lattice = l
	return l
}

// Seeds returns places from which to climb, highest first: those of the Sites
// where |g| is locally largest and not far below 1.
func (s *Sections[T]) Seeds(c []T) []Point {
	l := s.layout()
	if l.columns == nil {
		l.columns = vectors(s.f, len(l.sites), s.n)
		for k, site := range l.sites {
			s.Column(l.columns[k], s.Centre(site))
		}
	}
	heights, sum := make([]float64, len(l.sites)), s.f.New()
	for k, column := range l.columns {
		s.f.Dot(sum, column, c)
		heights[k] = s.f.Float64(sum)
	}
	var chosen []int
	for k, height := range heights {
		if k < l.gridSize() && math.Abs(height) > 0.8 && l.tops(heights, k, s.dim) || k >= l.gridSize() && math.Abs(height) > 1 {
			chosen = append(chosen, k)
		}
	}
	slices.SortStableFunc(chosen, func(a, b int) int { return cmp.Compare(math.Abs(heights[b]), math.Abs(heights[a])) })
	var seeds []Point
	for _, k := range chosen {
		crowded := func(seed Point) bool { return seed.Distance(l.sites[k]) < min(l.spacing, 0.3)/2 }
		if k < l.gridSize() || !slices.ContainsFunc(seeds, crowded) {
			seeds = append(seeds, l.sites[k])
		}
	}
	return seeds
}

// tops reports whether no neighbour of a grid site along an axis is higher on its side of 0.
func (l *lattice[T]) tops(heights []float64, k, dim int) bool {
	sign, stride := math.Copysign(1, heights[k]), 1
	for axis := dim - 1; axis >= 0; axis-- {
		position := k / stride % l.sides[axis]
		if position > 0 && sign*heights[k-stride] >= sign*heights[k] || position+1 < l.sides[axis] && sign*heights[k+stride] > sign*heights[k] {
			return false
		}
		stride *= l.sides[axis]
	}
	return true
}
