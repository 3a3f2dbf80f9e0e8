package nodes

import "github.com/kernsweep/kernsweep/numerics/arith"

// ListedPoint returns the coordinates of point i of a Listed set.
func (s *Set) ListedPoint(i int) (point []arith.Decimal, ok bool) {
	if s.Kind != Listed {
		return nil, false
	}
	point = make([]arith.Decimal, s.Dim)
	for axis := range point {
		point[axis] = s.listed.At(i*s.Dim + axis)
	}
	return point, true
}
