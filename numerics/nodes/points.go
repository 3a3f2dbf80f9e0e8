package nodes

import (
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Points returns the coordinates of s on the rung of f, one point after another.
func Points[T any](f arith.Field[T], s *Set) []T {
	points := f.Vector(s.count * s.Dim)
	switch {
	case s.Kind == Listed:
		for i := range points {
			f.SetDecimal(&points[i], s.listed.At(i))
		}
	case s.Dim > 1 && s.Kind.Tensor():
		axis, _ := s.Axis()
		line := Points(f, axis)
		for i := range points {
			f.Set(&points[i], &line[s.position(i/s.Dim, i%s.Dim)])
		}
	case s.Kind == Chebyshev:
		chebyshev(f, points, s.Domain)
	default:
		for i := range points {
			x, _ := s.Exact(i/s.Dim, i%s.Dim)
			f.SetRat(&points[i], x)
		}
	}
	return points
}

// Exact returns one coordinate of point i, unless it is irrational, as
// those of Chebyshev points are but for the middle of the domain.
func (s *Set) Exact(i, axis int) (x *big.Rat, ok bool) {
	switch s.Kind {
	case Listed:
		return s.listed.At(i*s.Dim + axis).Rat(), true
	case Grid, Closed:
		return s.Domain.At(big.NewRat(int64(s.position(i, axis)), int64(s.Intervals()))), true
	case Chebyshev:
		if 2*s.position(i, axis)+1 == s.N {
			return s.Domain.At(big.NewRat(1, 2)), true
		}
	case Halton:
		return s.Domain.At(radicalInverse(i+1, prime(axis))), true
	case Greedy:
		return s.Domain.At(candidate(s.picks[i], axis, s.Dim)), true
	}
	return nil, false
}

// position returns the place along an axis of point i of a tensor set.
func (s *Set) position(i, axis int) int {
	for range s.Dim - 1 - axis {
		i /= s.N
	}
	return i % s.N
}

// chebyshev uses (1 - cos 2t)/2 = sin² t from the nearer end, which does not cancel.
func chebyshev[T any](f arith.Field[T], points []T, domain Domain) {
	n := len(points)
	lo, hi, length, angle, offset, cos := f.New(), f.New(), f.New(), f.New(), f.New(), f.New()
	f.SetDecimal(lo, domain.Lo)
	f.SetDecimal(hi, domain.Hi)
	f.SetRat(length, domain.Length())
	for j := range n / 2 {
		f.Pi(angle)
		f.MulInt(angle, angle, 2*j+1)
		f.QuoInt(angle, angle, 4*n)
		f.SinCos(offset, cos, angle)
		f.Mul(offset, offset, offset)
		f.Mul(offset, offset, length)
		f.Add(&points[j], lo, offset)
		f.Sub(&points[n-1-j], hi, offset)
	}
	if n%2 == 1 {
		f.SetRat(&points[n/2], domain.At(big.NewRat(1, 2)))
	}
}

// radicalInverse mirrors the digits of index about the point.
func radicalInverse(index, base int) *big.Rat {
	numerator, denominator := 0, 1
	for ; index > 0; index /= base {
		numerator = numerator*base + index%base
		denominator *= base
	}
	return big.NewRat(int64(numerator), int64(denominator))
}

// prime returns 2, 3, 5, ... for index 0, 1, 2, ...
func prime(index int) int {
	for n := 2; ; n++ {
		divisor := 2
		for divisor*divisor <= n && n%divisor != 0 {
			divisor++
		}
		if divisor*divisor > n {
			if index == 0 {
				return n
			}
			index--
		}
	}
}

// candidate returns a coordinate, in the unit cube, of the points among which
// greedy nodes are chosen: the centre, the corners, and then the Halton points.
func candidate(index, axis, dim int) *big.Rat {
	corners := 1 << dim
	switch {
	case index == 0:
		return big.NewRat(1, 2)
	case index <= corners:
		return big.NewRat(int64((index-1)>>(dim-1-axis)&1), 1)
	}
	return radicalInverse(index-corners, prime(axis))
}
