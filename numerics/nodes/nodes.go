// Package nodes describes point sets exactly, so that they can be produced on
// any rung of the precision ladder, and tells what structure they have.
package nodes

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Kind names a family of point sets.
type Kind string

// The families, described on [0,1] with n points per axis.
const (
	// Grid is {j/n}, which leaves out 1.
	Grid Kind = "grid"
	// Closed is {j/(n-1)}.
	Closed Kind = "closed"
	// Chebyshev is {(1 - cos((2j+1)π/2n))/2}.
	Chebyshev Kind = "chebyshev"
	// Halton is the first n^dim Halton points, from index 1.
	Halton Kind = "halton"
	// Greedy is n^dim points, each where a kernel's power function is largest so far.
	Greedy Kind = "greedy"
	// Listed is points given one by one, which the domain does not move.
	Listed Kind = "listed"
)

// Kinds returns the families that a number of points per axis determines.
func Kinds() []Kind { return []Kind{Grid, Closed, Chebyshev, Halton, Greedy} }

// Tensor reports whether the family's sets are products of one set per axis.
func (k Kind) Tensor() bool { return k == Grid || k == Closed || k == Chebyshev }

// MaxPoints bounds the size of a set.
const MaxPoints = 1 << 40

// Domain is the cube [Lo,Hi]^dim.
type Domain struct{ Lo, Hi arith.Decimal }

// Unit is the domain [0,1].
var Unit = Domain{Hi: arith.NewDecimal(1, 0)}

// Length returns Hi - Lo.
func (d Domain) Length() *big.Rat { return new(big.Rat).Sub(d.Hi.Rat(), d.Lo.Rat()) }

// Reach returns the binary logarithm of the largest coordinate's size.
func (d Domain) Reach() float64 { return max(d.Lo.Log10(), d.Hi.Log10()) * math.Log2(10) }

// At returns the point that lies the given fraction of the way from Lo to Hi.
func (d Domain) At(fraction *big.Rat) *big.Rat {
	x := d.Length()
	return x.Add(x.Mul(x, fraction), d.Lo.Rat())
}

// Set is an immutable, ordered set of points. In a tensor set the first coordinate varies slowest.
type Set struct {
	Kind Kind
	// N is the number of points per axis, or 0 if the set has none.
	N      int
	Dim    int
	Domain Domain

	count  int
	listed *arith.Decimals
	// picks are the indices of a Greedy set's points among its candidates.
	picks []int
}

// Count returns n^dim, or the reason why the family has no such set.
func Count(kind Kind, n, dim int) (int, error) {
	switch {
	case !slices.Contains(Kinds(), kind):
		return 0, fmt.Errorf("unknown nodes %q; choose one of %v", kind, Kinds())
	case n < 1 || dim < 1:
		return 0, errors.New("both N and dim must be at least 1")
	case kind == Closed && n < 2:
		return 0, errors.New("closed nodes hold both ends of the domain, so N must be at least 2")
	case kind == Greedy && dim > maxGreedyDim:
		return 0, fmt.Errorf("greedy nodes serve up to dim %d; choose halton nodes", maxGreedyDim)
	}
	count := math.Pow(float64(n), float64(dim))
	if count > MaxPoints {
		return 0, fmt.Errorf("%d^%d points are more than the limit of 2^40; lower N or dim", n, dim)
	}
	return int(math.Round(count)), nil
}

// New returns the set with n points per axis, at no cost whatever its size.
// Greedy sets depend on a kernel, and come from For.
func New(kind Kind, n, dim int, domain Domain) (*Set, error) {
	if kind == Greedy {
		return nil, errors.New("greedy nodes need a kernel")
	}
	return describe(kind, n, dim, domain)
}

func describe(kind Kind, n, dim int, domain Domain) (*Set, error) {
	count, err := Count(kind, n, dim)
	if err != nil {
		return nil, err
	}
	if domain.Lo.Cmp(domain.Hi) >= 0 {
		return nil, fmt.Errorf("the domain [%v, %v] is empty; put the smaller end first", domain.Lo, domain.Hi)
	}
	return &Set{Kind: kind, N: n, Dim: dim, Domain: domain, count: count}, nil
}

// List returns the given points, dim coordinates each. They may repeat, or lie outside the domain.
func List(coordinates *arith.Decimals, dim int, domain Domain) (*Set, error) {
	if dim < 1 || coordinates.Len() == 0 || coordinates.Len()%dim != 0 {
		return nil, fmt.Errorf("%d coordinates do not make points in dim %d", coordinates.Len(), dim)
	}
	return &Set{Kind: Listed, Dim: dim, Domain: domain, count: coordinates.Len() / dim, listed: coordinates}, nil
}

// Len returns the number of points.
func (s *Set) Len() int { return s.count }

// Axis returns the set in dim 1 of which s is a power, if there is one.
func (s *Set) Axis() (*Set, bool) {
	switch {
	case s.Dim == 1:
		return s, true
	case s.Kind.Tensor():
		return &Set{Kind: s.Kind, N: s.N, Dim: 1, Domain: s.Domain, count: s.N}, true
	}
	return nil, false
}

// Spacing returns h if the coordinates on each axis are Lo, Lo+h, Lo+2h, ...
func (s *Set) Spacing() (h *big.Rat, ok bool) {
	if s.Kind != Grid && s.Kind != Closed {
		return nil, false
	}
	h = s.Domain.Length()
	return h.Quo(h, big.NewRat(int64(s.Intervals()), 1)), true
}

// Intervals returns how many times the Spacing goes into the domain's length.
func (s *Set) Intervals() int {
	if s.Kind == Closed {
		return s.N - 1
	}
	return s.N
}

// Symmetric reports whether the family is its own mirror image about the middle of each axis.
func (s *Set) Symmetric() bool { return s.Kind == Closed || s.Kind == Chebyshev }

// Repeats returns the number of distinct points and, if that is less than Len,
// the indices of the first two that coincide.
func (s *Set) Repeats() (distinct, first, second int) {
	if s.Kind != Listed {
		return s.count, 0, 0
	}
	seen := make(map[string]int, s.count)
	var key []byte
	for i := range s.count {
		key = key[:0]
		for axis := range s.Dim {
			key = append(append(key, s.listed.At(i*s.Dim+axis).String()...), ' ')
		}
		if earlier, ok := seen[string(key)]; !ok {
			seen[string(key)] = i
		} else if second == 0 {
			first, second = earlier, i
		}
	}
	return len(seen), first, second
}

// HaltonPoints returns the first count Halton points, whether or not count is a power.
func HaltonPoints(count, dim int, domain Domain) *Set {
	return &Set{Kind: Halton, Dim: dim, Domain: domain, count: count}
}
