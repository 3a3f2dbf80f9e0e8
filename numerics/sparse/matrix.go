package sparse

import (
	"math"
	"math/big"
	"sync"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// matrix is a Source of exact decimals.
type matrix struct {
	entries       *arith.Decimals
	rows, columns int
	shadow        func() *shadow
	spanned       func() int
}

// Matrix returns the columns of a matrix whose entries lie one row after
// another. It is safe for concurrent use.
func Matrix(entries *arith.Decimals, rows int) Source {
	m := &matrix{entries: entries, rows: rows, columns: entries.Len() / rows}
	m.shadow = sync.OnceValue(func() *shadow { return newShadow(transposed(entries.Floats(), rows), rows, 0x1p-53) })
	m.spanned = sync.OnceValue(func() int { return spanOf(entries) })
	return m
}

func (m *matrix) Rows() int { return m.rows }

func (m *matrix) Column(index int64, bits int) ([]*big.Float, error) {
	return rounded(m.rows, func(i int) arith.Decimal { return m.entries.At(i*m.columns + int(index-1)) }, bits), nil
}

// rounded returns n decimals to a few more than the given bits.
func rounded(n int, number func(i int) arith.Decimal, bits int) []*big.Float {
	wide := arith.Multiprecision(bits + 8)
	numbers := wide.Vector(n)
	for i := range numbers {
		wide.SetDecimal(&numbers[i], number(i))
	}
	return toBig(wide, numbers)
}

func (m *matrix) span() int { return m.spanned() }

// transposed returns by columns what lies by rows. It reads a few rows at a time, to write whole cache lines.
func transposed(entries []float64, rows int) []float64 {
	const band = 16
	columns, result := len(entries)/rows, make([]float64, len(entries))
	for start := 0; start < rows; start += band {
		for j := range columns {
			for i := start; i < min(rows, start+band); i++ {
				result[j*rows+i] = entries[i*columns+j]
			}
		}
	}
	return result
}

func openMatrix[T any](f arith.Field[T], m *matrix) *table[T] {
	s := m.shadow()
	return newTable(f, s, 1, 1, func(j int) (*column[T], error) {
		if values, same := any(s.column(j)).([]T); same {
			return &column[T]{values: values}, nil
		}
		values := f.Vector(m.rows)
		for i := range values {
			f.SetDecimal(&values[i], m.entries.At(i*m.columns+j))
		}
		return &column[T]{values: values}, nil
	})
}

// spanOf returns how many decimal places lie between the largest of some numbers and the last digit of any.
func spanOf(numbers *arith.Decimals) int {
	if numbers == nil {
		return 0
	}
	top, bottom := math.Inf(-1), math.Inf(1)
	for i := range numbers.Len() {
		if number := numbers.At(i); number.Sign() != 0 {
			leading := math.Floor(number.Log10()) + 1
			top, bottom = max(top, leading), min(bottom, leading-float64(number.Precision()))
		}
	}
	return int(max(0, top-bottom))
}

func digitsOf(number arith.Decimal) int { return spanOf(arith.NewDecimals(number)) }
