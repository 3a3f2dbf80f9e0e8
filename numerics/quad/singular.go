package quad

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/expr"
)

// How closely a limit is followed, in bits: at a rational point, and at one that is known only to so many.
const (
	farthestReach   = 1 << 16
	irrationalReach = 1 << 11
)

// findSingularities lists the singular points of an expression along one axis.
func (t *Target) findSingularities(ctx context.Context, e *expr.Expr, name string) ([]Singularity, error) {
	pieces, err := expr.Split(ctx, e, name, t.box.Lo.Rat(), t.box.Hi.Rat())
	if err != nil {
		return nil, err
	}
	var found []Singularity
	for i := 0; i <= len(pieces); i++ {
		point, limits, regular := Singularity{Below: 1, Above: 1}, []expr.Interval{}, true
		for side, piece := range []int{i - 1, i} {
			if piece < 0 || piece == len(pieces) {
				continue
			}
			p, towards := pieces[piece], pieces[piece].To
			if side == 0 {
				point.At, point.Below, towards = p.To, p.ToPower, p.From
			} else {
				point.At, point.Above = p.From, p.FromPower
			}
			limit, defined, err := sideLimit(p.Branch, name, point.At, towards)
			// Beyond dim 1 the expression is only a part of the target, which may yet be bounded.
			if err != nil && t.box.Dim == 1 {
				return nil, err
			}
			limits, regular = append(limits, limit), regular && defined
		}
		point.Jump = apart(limits[0], limits[len(limits)-1])
		point.Isolated = isolated(e, name, point.At, limits)
		if len(limits) == 2 || !regular || point.Isolated || point.Below > 1 || point.Above > 1 {
			found = append(found, point)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func apart(a, b expr.Interval) bool { return a.Hi < b.Lo || b.Hi < a.Lo }

func isolated(e *expr.Expr, name string, at *expr.Root, limits []expr.Interval) bool {
	if at.Rat() == nil {
		return false
	}
	value, err := e.At(map[string]*big.Rat{name: at.Rat()}, 64)
	own := expr.Point(value.Float64())
	return err == nil && apart(own, limits[0]) && apart(own, limits[len(limits)-1])
}

var anything = expr.Interval{Lo: math.Inf(-1), Hi: math.Inf(1)}

// sideLimit encloses the limit of a branch at one end of its piece, and reports
// whether the branch is surely defined there.
func sideLimit(branch *expr.Expr, name string, at, towards *expr.Root) (limit expr.Interval, defined bool, err error) {
	around := []expr.Interval{at.Enclosure()}
	encloser, err := expr.NewEncloser(branch, []string{name}, around)
	if err != nil {
		return anything, false, err
	}
	limit, defined = encloser.Enclose(around)
	if !limit.Bounded() || limit.Width() > 1e-6*max(1, limit.Largest()) {
		limit, err = followLimit(branch, name, at, towards)
	}
	return limit, defined, err
}

func followLimit(branch *expr.Expr, name string, at, towards *expr.Root) (expr.Interval, error) {
	point, reach := at.Rat(), uint(farthestReach)
	if point == nil {
		point, _ = at.Big(irrationalReach + 512).Rat(nil)
		reach = irrationalReach
	}
	direction, _ := new(big.Float).SetPrec(24).Sub(towards.Big(256), at.Big(256)).Rat(nil)
	approach := expr.Approach{Point: map[string]*big.Rat{name: point}, Direction: map[string]*big.Rat{name: direction}, Reach: reach}
	limit, err := branch.Limit(approach, 60, -200)
	switch {
	case errors.Is(err, expr.ErrUnbounded):
		return anything, fmt.Errorf("it is %w near %s = %s", err, name, at)
	case err != nil:
		return anything, fmt.Errorf("near %s = %s, %w", name, at, err)
	case !limit.Known():
		return anything, nil
	}
	limit = limit.WidenRelative(0x1p-50)
	lo, _ := limit.Lower().Float64()
	hi, _ := limit.Upper().Float64()
	return expr.Interval{Lo: lo, Hi: hi}, nil
}
