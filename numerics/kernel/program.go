package kernel

import (
	"math"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Program runs a Formula on one rung, a block of numbers at a time, without
// allocating. It is not safe for concurrent use.
type Program[T any] struct {
	field arith.Field[T]
	// registers[0] is the variable, and registers[i+1] the result of steps[i].
	registers [][]T
	steps     []step[T]
	block     int
}

type step[T any] struct {
	left, right int
	run         func(z, x, y []T)
}

// Compile prepares the function that write describes.
func Compile[T any](f arith.Field[T], write func(variable *Formula) *Formula) *Program[T] {
	// A block of any rung stays in the first-level cache.
	p := &Program[T]{field: f, block: max(8, 16384/f.Bits())}
	variable := &Formula{op: opVariable}
	p.registers = [][]T{nil}
	p.place(write(variable), map[*Formula]int{nil: 0, variable: 0})
	return p
}

// place appends the steps that compute x, and returns its register.
func (p *Program[T]) place(x *Formula, placed map[*Formula]int) int {
	if register, ok := placed[x]; ok {
		return register
	}
	next := step[T]{p.place(x.left, placed), p.place(x.right, placed), p.instruction(x)}
	p.steps = append(p.steps, next)
	p.registers = append(p.registers, p.field.Vector(p.block))
	placed[x] = len(p.steps)
	return len(p.steps)
}

// Run sets z[i] to the function at x[i]. The two may be the same slice.
func (p *Program[T]) Run(z, x []T) {
	for start := 0; start < len(x); start += p.block {
		n := min(p.block, len(x)-start)
		p.registers[0] = x[start:]
		for i, s := range p.steps {
			s.run(p.registers[i+1][:n], p.registers[s.left][:n], p.registers[s.right][:n])
		}
		p.field.Copy(z[start:start+n], p.registers[len(p.steps)][:n])
	}
}

func (p *Program[T]) instruction(x *Formula) func(z, x, y []T) {
	f, n := p.field, x.number
	number, one := f.New(), f.New()
	f.SetInt(number, n)
	f.SetInt(one, 1)
	switch x.op {
	case opShift:
		return each(func(z, x *T) { f.Add(z, x, number) })
	case opScale:
		return func(z, x, _ []T) { f.Scale(z, number, x) }
	case opDivide:
		f.Quo(number, one, number)
		return func(z, x, _ []T) { f.Scale(z, number, x) }
	case opPower:
		return each(func(z, x *T) { f.PowInt(z, x, n) })
	case opAdd:
		return func(z, x, y []T) { f.Copy(z, x); f.AddScaled(z, one, y) }
	case opMul:
		return f.MulEach
	case opReciprocal:
		return each(func(z, x *T) { f.Quo(z, one, x) })
	case opSqrt:
		return each(f.Sqrt)
	case opExp:
		return func(z, x, _ []T) { f.ExpEach(z, x) }
	case opPositivePart:
		return each(func(z, x *T) {
			if f.Set(z, x); f.Sign(x) < 0 {
				f.SetInt(z, 0)
			}
		})
	default:
		return (&summation[T]{field: f, truncate: x.terms, radius: -1, power: f.New()}).run
	}
}

func each[T any](apply func(z, x *T)) func(z, x, _ []T) {
	return func(z, x, _ []T) {
		for i := range z {
			apply(&z[i], &x[i])
		}
	}
}

// summation sums a series by Horner's rule, fetching more terms when a larger argument comes.
type summation[T any] struct {
	field    arith.Field[T]
	truncate Truncation
	radius   float64
	// gaps[j] is the exponent of term j less that of the term before it.
	coefficients, gaps []T
	wholeGaps          []int // -1 where the gap is no integer
	power              *T
}

func (s *summation[T]) run(z, x, _ []T) {
	f, radius := s.field, 0.0
	for i := range x {
		radius = max(radius, math.Abs(f.Float64(&x[i])))
	}
	if radius > s.radius {
		s.fetch(radius)
	}
	for i := range z {
		if radius > s.radius {
			f.SetFloat64(&z[i], math.NaN())
		} else {
			s.sum(&z[i], &x[i])
		}
	}
}

func (s *summation[T]) fetch(radius float64) {
	f := s.field
	terms := s.truncate(radius, f.Bits()+8)
	if terms == nil {
		return
	}
	s.radius = radius
	s.coefficients, s.gaps, s.wholeGaps = f.Vector(len(terms)), f.Vector(len(terms)), make([]int, len(terms))
	previous := f.New()
	for j, term := range terms {
		f.SetBig(&s.coefficients[j], term.Coefficient)
		f.SetBig(s.power, term.Exponent)
		f.Sub(&s.gaps[j], s.power, previous)
		f.Set(previous, s.power)
		s.wholeGaps[j] = -1
		if gap := f.Float64(&s.gaps[j]); gap < 1<<31 && f.Big(&s.gaps[j]).IsInt() {
			s.wholeGaps[j] = int(gap)
		}
	}
}

func (s *summation[T]) sum(z, x *T) {
	f, held := s.field, -1 // s.power is x^held
	f.SetInt(z, 0)
	for j := len(s.gaps) - 1; j >= 0; j-- {
		if gap := s.wholeGaps[j]; gap < 0 {
			f.Pow(s.power, x, &s.gaps[j])
		} else if gap != held {
			f.PowInt(s.power, x, gap)
		}
		held = s.wholeGaps[j]
		f.Add(z, z, &s.coefficients[j])
		f.Mul(z, z, s.power)
	}
}
