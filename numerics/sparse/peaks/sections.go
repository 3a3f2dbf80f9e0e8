// Package peaks studies a combination g = Σ c_i K(·, x_i) of sections of a radial
// kernel over all of R^dim, for dim up to 3: it finds where |g| is largest, and
// proves that |g| stays below a level. All lengths are in units of σ.
package peaks

import (
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/kernel"
)

// MaxDim is the largest dimension that the package serves.
const MaxDim = 3

// Resolution is the distance below which two peaks count as one.
const Resolution = 1e-5

// Point is a place in R^dim, with 0 for the coordinates past dim.
type Point [MaxDim]float64

// Distance returns how far p is from q.
func (p Point) Distance(q Point) float64 {
	x, y, z := p[0]-q[0], p[1]-q[1], p[2]-q[2]
	return math.Sqrt(x*x + y*y + z*z)
}

// Round returns the Point nearest to the given coordinates.
func Round[T any](f arith.Field[T], coordinates []T) (p Point) {
	for axis := range coordinates {
		p[axis] = f.Float64(&coordinates[axis])
	}
	return p
}

// Distance returns how far apart two centres are.
func Distance[T any](f arith.Field[T], a, b []T) float64 { return Round(f, a).Distance(Round(f, b)) }

// Sections are the functions K(·, x_i) on one rung. They serve one goroutine.
type Sections[T any] struct {
	f      arith.Field[T]
	traits kernel.Traits
	dim, n int
	// axes holds each coordinate of all the points, and points holds them rounded.
	axes   [][]T
	points []Point

	profile  *profile[T]
	ones     []T
	scratch  [2][]T
	lattice  *lattice[T]
	climber  *Jet[T]
	expander *expander[T]
}

// New returns the sections at points, which lie one after another. The kernel must have a Shape.
func New[T any](f arith.Field[T], k *kernel.Kernel, points []T) *Sections[T] {
	n := len(points) / k.Dim
	s := &Sections[T]{f: f, traits: k.Traits, dim: k.Dim, n: n, axes: vectors(f, k.Dim, n), ones: f.Vector(n)}
	for i := range n {
		point := points[i*s.dim : (i+1)*s.dim]
		for axis := range point {
			f.Set(&s.axes[axis][i], &point[axis])
		}
		f.SetInt(&s.ones[i], 1)
		s.points = append(s.points, Round(f, point))
	}
	s.profile, s.scratch = newProfile(f, k.Traits, s.ones), [2][]T{f.Vector(n), f.Vector(n)}
	return s
}

func vectors[T any](f arith.Field[T], count, n int) [][]T {
	all, parts := f.Vector(count*n), make([][]T, count)
	for k := range parts {
		parts[k] = all[k*n : (k+1)*n]
	}
	return parts
}

// Centre returns the coordinates of p on the rung.
func (s *Sections[T]) Centre(p Point) []T {
	centre := s.f.Vector(s.dim)
	for axis := range centre {
		s.f.SetFloat64(&centre[axis], p[axis])
	}
	return centre
}

// offsets sets offsets[axis][i] to centre - point i, and squares to their squared lengths.
func (s *Sections[T]) offsets(offsets [][]T, squares, centre []T, axes [][]T) {
	f, n := s.f, len(squares)
	for axis := range s.dim {
		offset := offsets[axis][:n]
		f.Scale(offset, &centre[axis], s.ones[:n])
		f.AddScaled(offset, s.profile.minusOne, axes[axis][:n])
		if axis == 0 {
			f.MulEach(squares, offset, offset)
		} else {
			f.MulEach(s.scratch[1][:n], offset, offset)
			f.AddScaled(squares, &s.ones[0], s.scratch[1][:n])
		}
	}
}

// Column sets values[i] to K(centre, x_i).
func (s *Sections[T]) Column(values, centre []T) {
	reused := s.scratch[1]
	s.offsets([][]T{reused, reused, reused}, s.scratch[0], centre, s.axes)
	s.profile.derivatives([][]T{values}, s.scratch[0], &s.ones[0])
}

// A Jet holds the sections' values at a centre, with two derivatives in the centre.
type Jet[T any] struct {
	// Centre may be changed; Update then changes the rest in place.
	Centre []T
	Values []T
	// Slopes holds the derivatives along each axis.
	Slopes [][]T

	sections *Sections[T]
	offsets  [][]T
	// profile holds the kernel's derivatives in r², the m-th times 2^m.
	profile [][]T
}

// NewJet returns the jet at a copy of centre.
func (s *Sections[T]) NewJet(centre []T) *Jet[T] {
	parts := vectors(s.f, 3+2*s.dim, s.n)
	j := &Jet[T]{
		Centre: arith.CloneVector(s.f, centre), Values: parts[0], Slopes: parts[3 : 3+s.dim],
		sections: s, offsets: parts[3+s.dim:], profile: parts[:3],
	}
	j.Update()
	return j
}

// Update brings the jet to its Centre.
func (j *Jet[T]) Update() {
	s := j.sections
	s.offsets(j.offsets, s.scratch[0], j.Centre, s.axes)
	s.profile.derivatives(j.profile, s.scratch[0], s.profile.two)
	for axis, offset := range j.offsets {
		s.f.MulEach(j.Slopes[axis], j.profile[1], offset)
	}
}

// Hessian returns the second derivatives of g at the centre, by rows.
func (j *Jet[T]) Hessian(c []T) []T {
	s := j.sections
	f, dim := s.f, s.dim
	hessian := f.Vector(dim*dim + 1)
	diagonal := &hessian[dim*dim]
	f.Dot(diagonal, c, j.profile[1])
	f.MulEach(s.scratch[0], c, j.profile[2])
	for a := range dim {
		f.MulEach(s.scratch[1], s.scratch[0], j.offsets[a])
		for b := range a + 1 {
			f.Dot(&hessian[a*dim+b], s.scratch[1], j.offsets[b])
			f.Set(&hessian[b*dim+a], &hessian[a*dim+b])
		}
		f.Add(&hessian[a*dim+a], &hessian[a*dim+a], diagonal)
	}
	return hessian[:dim*dim]
}

// Nearest returns the point nearest to p among those that accept takes, or -1, and its distance.
func (s *Sections[T]) Nearest(p Point, accept func(i int) bool) (index int, distance float64) {
	index, distance = -1, math.Inf(1)
	for i, point := range s.points {
		if d := p.Distance(point); d < distance && accept(i) {
			index, distance = i, d
		}
	}
	return index, distance
}

// box returns the smallest box that holds the points.
func (s *Sections[T]) box() (low, high Point) {
	low, high = s.points[0], s.points[0]
	for _, point := range s.points {
		for axis, x := range point {
			low[axis], high[axis] = min(low[axis], x), max(high[axis], x)
		}
	}
	return low, high
}
