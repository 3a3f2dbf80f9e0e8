package expr

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
)

// MaxPieces bounds the number of smooth pieces of an expression along one axis.
const MaxPieces = 10_000

// ErrTooManyPieces is returned for expressions such as floor(1/x).
var ErrTooManyPieces = fmt.Errorf("it has more than %d kinks or jumps, which is the limit", MaxPieces)

// stretch is an open interval of the variable, within a line of the given width.
type stretch struct {
	name   string
	lo, hi *Root
	width  *big.Float
}

// factors returns subtrees whose zeros together include those of n. Taking a
// power apart turns a multiple zero into a simple one.
func (n *node) factors() []*node {
	switch n.op {
	case opMul:
		return append(n.left.factors(), n.right.factors()...)
	case opNeg, opAbs, opSqrt, opDiv, opPow, opAtan, opSinh, opTanh:
		return n.left.factors()
	case opExp, opCosh:
		return nil
	}
	if len(n.variables()) == 0 {
		return nil
	}
	return []*node{n}
}

// zeros returns the isolated zeros of n, which is analytic on the stretch, in order.
func (s stretch) zeros(ctx context.Context, n *node) ([]*Root, error) {
	var all []*Root
	for _, factor := range n.factors() {
		roots, err := s.factorZeros(ctx, factor)
		if err != nil {
			return nil, err
		}
		all = append(all, roots...)
	}
	slices.SortStableFunc(all, func(a, b *Root) int { return a.near.Cmp(b.near) })
	return slices.DeleteFunc(slices.CompactFunc(all, s.same), func(r *Root) bool {
		return r.near.Cmp(s.lo.near) < 0 || r.near.Cmp(s.hi.near) > 0 || s.same(r, s.lo) || s.same(r, s.hi)
	}), nil
}

func (s stretch) same(a, b *Root) bool {
	if a.exact != nil && b.exact != nil {
		return a.exact.Cmp(b.exact) == 0
	}
	return scaled(new(big.Float).Sub(a.near, b.near), sameBits).Cmp(s.width) < 0
}

func (s stretch) factorZeros(ctx context.Context, n *node) ([]*Root, error) {
	if root := affineZero(n, s.name); root != nil {
		return []*Root{RationalRoot(root)}, nil
	}
	groups, err := s.suspects(ctx, n)
	if err != nil || len(groups) == 0 {
		return nil, err
	}
	c, err := newCurve(n, s.name, rootBits+64)
	if err != nil {
		return nil, err
	}
	var all []*Root
	for _, group := range groups {
		roots, err := s.examine(c, group)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		all = append(all, roots...)
	}
	return all, nil
}

// affineZero returns the zero of a + b·x for rational a and b, and otherwise nil.
func affineZero(n *node, name string) *big.Rat {
	slope, err := fold(n.derivative(name))
	if err != nil || slope.op != opRatio || slope.equals(0) {
		return nil
	}
	offset, err := fold(n.substitute(func(string) *node { return integer(0) }))
	if err != nil || offset.op != opRatio {
		return nil
	}
	root := new(big.Rat).Quo(offset.ratio, slope.ratio)
	return root.Neg(root)
}

// suspect is an interval that float64 could not clear of zeros.
type suspect struct {
	Interval
	monotone bool
}

// suspects bisects in interval arithmetic until each part is free of zeros,
// monotone, or beyond float64.
func (s stretch) suspects(ctx context.Context, n *node) ([]suspect, error) {
	whole := Interval{s.lo.Float64(), s.hi.Float64()}
	encloser, err := NewEncloser(&Expr{n}, []string{s.name}, []Interval{whole})
	if err != nil {
		return nil, err
	}
	at := func(x float64) Interval {
		value, _ := encloser.At([]float64{x})
		return value
	}
	var found []suspect
	for pending := []Interval{whole}; len(pending) > 0; {
		if len(pending) > 3*MaxPieces && signChanges(pending, at) > MaxPieces/10 {
			return nil, ErrTooManyPieces
		}
		var next []Interval
		for _, part := range pending {
			values, defined := encloser.Enclose([]Interval{part})
			monotone := defined && !encloser.Gradient()[0].Contains(0)
			switch {
			case !values.Contains(0):
			case monotone:
				if at(part.Lo).hull(at(part.Hi)).Contains(0) || part.Lo == whole.Lo || part.Hi == whole.Hi {
					found = append(found, suspect{part, true})
				}
			case len(pending) > 3*MaxPieces, part.Width() <= max(0x1p-46*part.Largest(), 0x1p-60*whole.Width()),
				at(part.Lo).Contains(0) && at(part.Lo+genericShare*part.Width()).Contains(0) && at(part.Hi).Contains(0):
				found = append(found, suspect{part, false})
			default:
				next = append(next, Interval{part.Lo, part.Mid()}, Interval{part.Mid(), part.Hi})
			}
		}
		if pending = next; ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if found = joinSuspects(found); len(found) > MaxPieces+2 {
		return nil, ErrTooManyPieces
	}
	return found, nil
}

// signChanges tells a crowd of zeros from a crowd of overestimates.
func signChanges(parts []Interval, at func(float64) Interval) (count int) {
	var last Interval
	for i, part := range parts {
		_, share := math.Modf(float64(i*i) * genericShare)
		value := at(part.Lo + share*part.Width())
		if value.mul(last).Hi < 0 {
			count++
		}
		last = value
	}
	return count
}

// genericShare picks a point of an interval at which nothing happens by coincidence.
const genericShare = 0.3819660112501051

func joinSuspects(parts []suspect) (joined []suspect) {
	slices.SortFunc(parts, func(a, b suspect) int { return cmp.Compare(a.Lo, b.Lo) })
	for _, part := range parts {
		if last := len(joined) - 1; last >= 0 && joined[last].Hi == part.Lo {
			joined[last] = suspect{joined[last].hull(part.Interval), joined[last].monotone && part.monotone}
		} else {
			joined = append(joined, part)
		}
	}
	return joined
}

// examine finds the zeros within a suspect at high precision: sign changes, and
// turning points at which the curve touches zero.
func (s stretch) examine(c *curve, group suspect) ([]*Root, error) {
	probes := s.probes(c, group)
	if group.monotone {
		return s.crossings(c, probes), nil
	}
	slope, err := newCurve(c.root.derivative(s.name), s.name, c.bits)
	if err != nil {
		return nil, err
	}
	// A few zeros may lie closer than float64 can tell; more mean endless oscillation.
	const mostInCluster = 6
	turns := s.crossings(slope, probes)
	if len(turns) > mostInCluster {
		return nil, ErrTooManyPieces
	}
	var roots []*Root
	for _, turn := range turns {
		beside := c.at(c.number().Add(turn.near, scaled(s.width, -sameBits)))
		if scaled(c.at(turn.near), 8).Cmp(scaled(beside, 0)) < 0 {
			roots = append(roots, turn)
		} else {
			probes = append(probes, turn.near)
		}
	}
	slices.SortFunc(probes, (*big.Float).Cmp)
	return append(roots, s.crossings(c, probes)...), nil
}

// probes returns sample points for a suspect, in order, crowding towards an end of the stretch.
func (s stretch) probes(c *curve, group suspect) []*big.Float {
	lo, hi := c.number().SetFloat64(group.Lo), c.number().SetFloat64(group.Hi)
	margin := scaled(s.width, -sameBits)
	atLo, atHi := group.Lo == s.lo.Float64(), group.Hi == s.hi.Float64()
	if atLo {
		lo.Add(s.lo.near, margin)
	}
	if atHi {
		hi.Sub(s.hi.near, margin)
	}
	probes := []*big.Float{lo, hi}
	const count = 32
	for i, share := 1, 1.0/count; i < count && !group.monotone; i, share = i+1, share/16 {
		probes = append(probes, c.between(lo, hi, (float64(i)-genericShare)/count))
		if atLo {
			probes = append(probes, c.between(lo, hi, share))
		}
		if atHi {
			probes = append(probes, c.between(hi, lo, share))
		}
	}
	slices.SortFunc(probes, (*big.Float).Cmp)
	return probes
}

// crossings returns a root for each sign change between probes.
func (s stretch) crossings(c *curve, probes []*big.Float) (roots []*Root) {
	tolerance := scaled(s.width, -rootBits)
	var last *big.Float
	lastSign := 0
	for _, x := range probes {
		value := c.at(x)
		if value.IsInf() || value.Sign() == 0 {
			continue
		}
		if value.Sign() == -lastSign {
			roots = append(roots, c.rootAt(c.refine(last, x, tolerance), tolerance))
		}
		last, lastSign = x, value.Sign()
	}
	return roots
}
