package quad

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

// Box is [Lo, Hi]^Dim.
type Box struct {
	Dim    int
	Lo, Hi arith.Decimal
}

// Singularity is a coordinate at which a target is not analytic.
type Singularity struct {
	At *expr.Root
	// Jump says that the limits from the two sides differ.
	Jump bool
	// Isolated says that the value at the point is neither limit, as floor(x) is at the end of [0, 1].
	Isolated bool
	// Below and Above are 1 for a side on which the target is analytic up to the
	// point. With m > 1 it is like a root or a logarithm there, which the
	// substitution x = At ± t^m removes or softens.
	Below, Above int
}

// Target is a bounded expression on a box, with its singular points. It is
// immutable and safe for concurrent use.
type Target struct {
	expr      *expr.Expr
	box       Box
	variables []string
	domain    []expr.Interval
	singular  [][]Singularity
	oblique   []*expr.Expr
	// rooted says that the target is like a root on an oblique seam, and pointed
	// that it may be singular somewhere off the seams, as at the tip of a cone.
	rooted, pointed bool
	// log2Scale is the size of the largest value seen.
	log2Scale float64
}

// NewTarget analyses an expression in x, or x1, x2, ... It fails, naming the
// point, where the expression is undefined or unbounded; a point at which it has
// a limit, as x*log(x) has at 0, does no harm. A nil expression is zero.
func NewTarget(ctx context.Context, e *expr.Expr, box Box) (*Target, error) {
	side := expr.Interval{Lo: box.Lo.Float64(), Hi: box.Hi.Float64()}
	switch {
	case box.Dim < 1 || box.Lo.Cmp(box.Hi) >= 0:
		return nil, fmt.Errorf("the box [%s, %s]^%d is empty", box.Lo, box.Hi, box.Dim)
	case !(side.Largest() < 1e100 && side.Width() > max(1e-100, 1e-12*side.Largest())):
		return nil, fmt.Errorf("the domain [%s, %s] is too far from everyday sizes for a target; move and scale it", box.Lo, box.Hi)
	case e == nil:
		e = expr.MustParse("0")
	}
	t := &Target{expr: e, box: box, variables: []string{"x"}, singular: make([][]Singularity, box.Dim)}
	if box.Dim == 1 {
		t.expr = e.Substitute(map[string]*expr.Expr{"x1": expr.MustParse("x")})
	} else {
		t.variables = nil
		for axis := range box.Dim {
			t.variables = append(t.variables, "x"+strconv.Itoa(axis+1))
		}
	}
	for range box.Dim {
		t.domain = append(t.domain, side)
	}
	if err := t.expr.CheckVariables(t.variables...); err != nil {
		return nil, err
	}
	if err := t.analyse(ctx); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Target) analyse(ctx context.Context) error {
	encloser, err := t.encloser(t.expr)
	if err != nil {
		return err
	}
	seams, err := expr.FindSeams(t.expr, t.variables, t.domain)
	if err != nil {
		return err
	}
	t.oblique, t.rooted = seams.Oblique, seams.Rooted
	for axis, along := range seams.Axes {
		if t.singular[axis], err = t.findSingularities(ctx, along, t.variables[axis]); err != nil {
			return err
		}
	}
	if t.box.Dim > 1 {
		if err := t.searchForPoles(ctx, encloser); err != nil {
			return err
		}
	}
	return t.measure(encloser)
}

func (t *Target) encloser(e *expr.Expr) (*expr.Encloser, error) {
	return expr.NewEncloser(e, t.variables, t.domain)
}

// measure finds the target's size from a few points. Missing a spike only makes
// a Sampler more careful than it need be.
func (t *Target) measure(encloser *expr.Encloser) error {
	t.log2Scale = math.Inf(-1)
	point := make([]float64, t.box.Dim)
	for i := range 32 {
		for axis, side := range t.domain {
			_, share := math.Modf(float64(i+1) * math.Sqrt(float64(axis)+math.Pi))
			point[axis] = side.Lo + share*side.Width()
		}
		value, defined := encloser.At(point)
		if defined {
			t.log2Scale = max(t.log2Scale, math.Log2(value.Smallest()))
		}
		if i == 0 && (!defined || !value.Bounded()) {
			if _, err := t.At(rats(point), 8); err != nil {
				return err
			}
		}
	}
	return nil
}

func rats(point []float64) []*big.Rat {
	exact := make([]*big.Rat, len(point))
	for i, x := range point {
		exact[i] = new(big.Rat).SetFloat64(x)
	}
	return exact
}

// Box returns the box.
func (t *Target) Box() Box { return t.box }

// Expr returns the expression, in the names that Variables gives.
func (t *Target) Expr() *expr.Expr { return t.expr }

// Variables returns x, or x1, x2, ...
func (t *Target) Variables() []string { return t.variables }

// Singularities returns, in order, the coordinates along an axis at which the
// target is not analytic. An end of the box is among them only if it is singular.
func (t *Target) Singularities(axis int) []Singularity { return t.singular[axis] }

// Oblique reports whether a kink or jump may run at an angle to the axes.
func (t *Target) Oblique() bool { return len(t.oblique) > 0 }

// Analytic reports whether the target has no singularity on the closed box.
func (t *Target) Analytic() bool {
	for _, along := range t.singular {
		if len(along) > 0 {
			return false
		}
	}
	return !t.Oblique() && !t.pointed
}

// At returns the value at an exact point, or the limit where the expression has
// no value, to 2^-bits of its size or of the target's.
func (t *Target) At(point []*big.Rat, bits int) (arith.Estimate, error) {
	approach := expr.Approach{Point: map[string]*big.Rat{}, Direction: map[string]*big.Rat{}, Reach: farthestReach}
	lo, hi := t.box.Lo.Rat(), t.box.Hi.Rat()
	for axis, name := range t.variables {
		// The limit is from above, as step(0) is 1, and along no diagonal.
		direction := new(big.Rat).Sub(hi, point[axis])
		if direction.Sign() <= 0 {
			direction.Sub(lo, hi)
		}
		approach.Point[name], approach.Direction[name] = point[axis], direction.Mul(direction, big.NewRat(1009, int64(1009+61*axis)))
	}
	value, err := t.expr.At(approach.Point, bits)
	if err == nil {
		return value, nil
	}
	limit, limitErr := t.expr.Limit(approach, bits, t.log2Scale)
	switch {
	case limitErr == nil && limit.Known():
		return limit, nil
	case errors.Is(limitErr, expr.ErrUnbounded) && errors.Is(err, expr.ErrUndefined):
		return limit, fmt.Errorf("it is %w near %s", limitErr, t.describe(point))
	}
	return limit, fmt.Errorf("at %s, %w", t.describe(point), err)
}

func (t *Target) describe(point []*big.Rat) string {
	var parts []string
	for axis, name := range t.variables {
		parts = append(parts, name+" = "+expr.RationalRoot(point[axis]).String())
	}
	return strings.Join(parts, ", ")
}
