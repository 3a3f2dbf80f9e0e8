package expr

import (
	"errors"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// ErrUnbounded says that an expression grows without bound near a point.
var ErrUnbounded = errors.New("unbounded")

// Approach is a way of nearing a point.
type Approach struct {
	Point, Direction map[string]*big.Rat
	// Reach is the largest k for which the offset 2^-k·Direction is tried.
	Reach uint
}

func (a Approach) at(k uint) map[string]*big.Rat {
	offset, near := new(big.Rat).SetFrac(big.NewInt(1), new(big.Int).Lsh(big.NewInt(1), k)), map[string]*big.Rat{}
	for name, x := range a.Point {
		step := new(big.Rat).Mul(offset, a.Direction[name])
		near[name] = step.Add(step, x)
	}
	return near
}

// Limit returns the limit of e along an approach, aiming at an error of 2^-bits
// of its own size or of 2^log2Scale. It doubles k until the values settle, and
// returns [ErrUnbounded] if they keep on growing. A bounded expression without a
// limit, such as sin(1/x), gets a wide estimate.
func (e *Expr) Limit(approach Approach, bits int, log2Scale float64) (limit arith.Estimate, err error) {
	// Only offsets from 2^-near on count as evidence of either outcome.
	const near, growthsToDiverge = 64, 5
	var last arith.Estimate
	lastChange, growths := exact, 0
	for k := uint(4); k <= approach.Reach; k *= 2 {
		value, err := e.At(approach.at(k), bits+4)
		switch {
		case errors.Is(err, errTooSmall):
			value = arith.Exact(0)
		case errors.Is(err, errTooLarge) && (growths > 0 || !limit.Known()):
			return limit, ErrUnbounded
		case err != nil && k < near && !errors.Is(err, errTooLarge):
			continue
		case err != nil && limit.Known():
			return limit, nil
		case err != nil:
			return limit, err
		}
		if last.Known() {
			change := value.Sub(last).Value
			size, log2Change := arith.BigLog2(value.Value), arith.BigLog2(change)
			if limit = value.Widen(scaled(change, 1)); k >= near && log2Change <= max(size, log2Scale)-float64(bits) {
				return limit, nil
			}
			if growths++; size <= arith.BigLog2(last.Value) || log2Change < lastChange-0.1 {
				growths = 0
			}
			if lastChange = log2Change; growths >= growthsToDiverge && k >= near<<growthsToDiverge {
				return limit, ErrUnbounded
			}
		}
		last = value
	}
	return limit, nil
}
