package peaks

import (
	"math"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/blas"
)

// newtonStep solves bend·step = slope, if bend, stored by rows, is positive definite.
func newtonStep(bend []float64, slope Point, dim int) (step Point, definite bool) {
	var a [MaxDim][MaxDim]float64
	for i := range dim {
		copy(a[i][:dim], bend[i*dim:])
	}
	for i := range dim {
		if !(a[i][i] > 1e-12*bend[i*dim+i]) || !(a[i][i] > 0) {
			return step, false
		}
		for j := i + 1; j < dim; j++ {
			factor := a[j][i] / a[i][i]
			slope[j] -= factor * slope[i]
			for k := i + 1; k < dim; k++ {
				a[j][k] -= factor * a[i][k]
			}
		}
	}
	for i := dim - 1; i >= 0; i-- {
		for j := i + 1; j < dim; j++ {
			slope[i] -= a[i][j] * step[j]
		}
		step[i] = slope[i] / a[i][i]
	}
	return step, true
}

// Lift returns what to add to the diagonal of a symmetric matrix, stored by
// rows, to make it safely positive definite: 0 if it is so already.
func Lift(bend []float64, dim int) float64 {
	if _, definite := newtonStep(bend, Point{}, dim); definite {
		return 0
	}
	size := blas.SumAbs(bend)
	lift := size/1024 + 1e-300
	for ; lift < size; lift *= 2 {
		if _, definite := newtonStep(lifted(bend, dim, lift), Point{}, dim); definite {
			break
		}
	}
	return 1.5 * lift
}

func lifted(bend []float64, dim int, lift float64) []float64 {
	sum := slices.Clone(bend)
	for axis := range dim {
		sum[axis*dim+axis] += lift
	}
	return sum
}

// Climb goes uphill on |g| from a start by a safeguarded Newton method, until a
// step would gain no more than noise. It returns the jet at the top, which the
// next call reuses, or nil as soon as known accepts a point on the way.
func (s *Sections[T]) Climb(c, start []T, noise float64, known func(Point) bool) *Jet[T] {
	f := s.f
	if s.climber == nil {
		s.climber = s.NewJet(start)
	}
	jet, from, work := s.climber, f.Vector(s.dim), f.Vector(3)
	height, trial, rise := &work[0], &work[1], &work[2]
	f.Copy(jet.Centre, start)
	jet.Update()
	f.Dot(height, c, jet.Values)
	sign, trust := math.Copysign(1, f.Float64(height)), 0.25
	for range 100 {
		step, gain := s.ascent(jet, c, sign)
		if !(gain > noise/4) {
			break
		}
		f.Copy(from, jet.Centre)
		for length := step.Distance(Point{}); ; trust = min(trust, length) / 4 {
			for axis := range from {
				f.SetFloat64(rise, step[axis]*min(1, trust/length))
				f.Add(&jet.Centre[axis], &from[axis], rise)
			}
			if known(Round(f, jet.Centre)) {
				return nil
			}
			jet.Update()
			f.Dot(trial, c, jet.Values)
			if f.Sub(rise, trial, height); sign*f.Float64(rise) >= -noise {
				break
			}
			if !(gain*min(1, trust/length) > noise) {
				return jet
			}
		}
		f.Set(height, trial)
		trust = 2 * min(trust, step.Distance(Point{}))
	}
	return jet
}

// ascent returns Newton's step on sign·g, made to go uphill, and what it promises.
func (s *Sections[T]) ascent(jet *Jet[T], c []T, sign float64) (step Point, gain float64) {
	var slope Point
	bend, work := make([]float64, s.dim*s.dim), s.f.New()
	for axis := range s.dim {
		s.f.Dot(work, c, jet.Slopes[axis])
		slope[axis] = sign * s.f.Float64(work)
	}
	hessian := jet.Hessian(c)
	for k := range bend {
		bend[k] = -sign * s.f.Float64(&hessian[k])
	}
	step, _ = newtonStep(lifted(bend, s.dim, Lift(bend, s.dim)), slope, s.dim)
	return step, (slope[0]*step[0] + slope[1]*step[1] + slope[2]*step[2]) / 2
}
