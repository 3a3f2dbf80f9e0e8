// Package functional handles infinite sequences given as formulas in j = 1, 2, ...,
// as functionals on the sequence spaces l1(N) and lp(N). Nothing is cut off
// unseen: each tail is bounded by an envelope, or summed.
package functional

import (
	"errors"
	"fmt"

	"github.com/kernsweep/kernsweep/numerics/expr"
)

// Index is the variable of the formulas.
const Index = "j"

// Errors for functionals that are well defined, but pose no problem that can be solved.
var (
	// ErrOutside says that a functional surely lies outside the space that it must belong to.
	ErrOutside = errors.New("it lies outside the space of functionals")
	// ErrTail says that too little is known of a functional's late terms.
	ErrTail = errors.New("its tail cannot be bounded")
)

// Set is a list of sequences. It is immutable and safe for concurrent use.
type Set struct {
	formulas []*expr.Expr
	// classes[r][i] is formula i for the j that leave the residue r, free of periodic parts such as (-1)^j.
	classes [][]*expr.Expr
}

// New returns the sequences of the formulas. It fails, naming the index, if a term is undefined.
func New(formulas []*expr.Expr) (*Set, error) {
	period := expr.Period(Index, formulas...)
	s := &Set{formulas: formulas, classes: make([][]*expr.Expr, period)}
	for i, formula := range formulas {
		if err := formula.CheckVariables(Index); err != nil {
			return nil, s.blame(i, err)
		}
		for j := 1; j <= period; j++ {
			class := formula.OnClass(Index, period, j%period)
			s.classes[j%period] = append(s.classes[j%period], class)
			_, err := formula.Term(Index, int64(j), 8)
			if err == nil {
				_, defined := class.Eventually(func(expr.Envelope) expr.Verdict { return expr.Yes })
				err = class.CheckTerms(Index, int64(j), int64(min(defined, 1<<52))+int64(period), int64(period), true)
			}
			if err != nil {
				return nil, s.blame(i, err)
			}
		}
	}
	return s, nil
}

// Rows returns the number of sequences.
func (s *Set) Rows() int { return len(s.formulas) }

func (s *Set) period() int { return len(s.classes) }

func (s *Set) blame(row int, err error) error {
	return fmt.Errorf("functional %d, %s: %w", row+1, s.formulas[row], err)
}

// require checks a property of each sequence's tail, asked of its given power.
func (s *Set) require(power *expr.Expr, ask func(expr.Envelope) expr.Verdict, property string) error {
	var doubt error
	for row := range s.formulas {
		for _, class := range s.classes {
			switch answer, _ := raised(class[row], power).Eventually(ask); {
			case answer == expr.No:
				return s.blame(row, fmt.Errorf("%w: %s, and does not", ErrOutside, property))
			case answer == expr.Undecided && doubt == nil:
				doubt = s.blame(row, fmt.Errorf("%w: %s, which its formula does not show", ErrTail, property))
			}
		}
	}
	return doubt
}

var absolutePower = expr.MustParse("abs(v)^q")

func raised(formula, power *expr.Expr) *expr.Expr {
	return absolutePower.Substitute(map[string]*expr.Expr{"v": formula, "q": power})
}
