package functional

import (
	"fmt"
	"math/big"

	"github.com/kernsweep/kernsweep/numerics/arith"
	"github.com/kernsweep/kernsweep/numerics/expr"
)

// Slack is how many of a rung's bits a term may lose, relative to its own size.
const Slack = 10

// negligible is log2 of the size below which a term of the multiprecision rung counts as zero.
const negligible = -1 << 17

// terms evaluates the sequences on one rung, turning to higher ones where a formula cancels or overflows.
type terms[T any] struct {
	set      *Set
	field    arith.Field[T]
	programs [][]*expr.Program[T]
	point    []T
	// floor is log2 of an error that never matters.
	floor float64
	wider *terms[arith.Multi]
}

func newTerms[T any](field arith.Field[T], set *Set) *terms[T] {
	t := &terms[T]{set: set, field: field, point: field.Vector(1), floor: negligible}
	if field.Bits() <= arith.DoubleBits {
		t.floor = -960
	}
	for range set.classes {
		t.programs = append(t.programs, make([]*expr.Program[T], set.Rows()))
	}
	return t
}

// try evaluates a class's formula at the point, and reports whether so many bits are right.
func (t *terms[T]) try(z *T, residue, row, bits int, floor float64) bool {
	program := t.programs[residue][row]
	if program == nil {
		program, _ = expr.Compile(t.field, t.set.classes[residue][row], []string{Index}) // New has compiled it once
		t.programs[residue][row] = program
	}
	program.Eval(z, t.point)
	return t.field.Finite(z) && program.Log2Error() <= max(floor, expr.Log2Abs(t.field, z)-float64(bits))
}

// term sets z to term j of a sequence.
func (t *terms[T]) term(z *T, row int, j int64) error {
	residue := int(j % int64(t.set.period()))
	if t.field.SetInt(&t.point[0], int(j)); t.try(z, residue, row, t.field.Bits()-Slack, t.floor) {
		return nil
	}
	value, err := t.between(residue, row, new(big.Float).SetInt64(j))
	if err != nil {
		return err
	}
	if t.field.SetBig(z, value); !t.field.Finite(z) {
		return fmt.Errorf("term %d of functional %d is too large: %w", j, row+1, arith.ErrPrecision)
	}
	return nil
}

// between returns a class's formula at any x, whole or not, and at any magnitude.
func (t *terms[T]) between(residue, row int, x *big.Float) (*big.Float, error) {
	if t.wider == nil {
		t.wider = newTerms(arith.Multiprecision(t.field.Bits()+64), t.set)
	}
	wide, formula := t.wider.field, t.set.classes[residue][row]
	z := wide.New()
	if wide.SetBig(&t.wider.point[0], x); t.wider.try(z, residue, row, t.field.Bits(), negligible) {
		return wide.Big(z), nil
	}
	from, _ := x.Float64()
	if from >= expr.FirstEnvelope && formula.Envelope(min(from, 1e300)).Most() < negligible {
		return new(big.Float), nil
	}
	exact, _ := x.Rat(nil)
	value, err := formula.At(map[string]*big.Rat{Index: exact}, t.field.Bits())
	if err != nil {
		return nil, t.set.blame(row, fmt.Errorf("%w: at j = %.12g, %w", ErrTail, x, err))
	}
	return value.Value, nil
}
