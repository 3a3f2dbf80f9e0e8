package tasks

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Answer collects what a study found for one row. The zero value is empty. The
// status ok or imprecise follows from the estimates: a study never claims it.
type Answer struct {
	reals  []checkedCell
	texts  []textCell
	notes  []string
	status Status
}

type checkedCell struct {
	column   string
	estimate arith.Vast
}

type textCell struct{ column, text string }

// Real sets a column that is printed to the digits that hold. An estimate with
// no digit, or no value, leaves its cell empty and the row imprecise.
func (a *Answer) Real(column string, estimate arith.Estimate) {
	a.Vast(column, arith.Vast{Estimate: estimate})
}

// Vast is Real for a number of any magnitude.
func (a *Answer) Vast(column string, estimate arith.Vast) {
	a.reals = append(a.reals, checkedCell{column, estimate})
}

// Count sets a column that is a plain integer.
func (a *Answer) Count(column string, n int) { a.Word(column, strconv.Itoa(n)) }

// Word sets a column that is text.
func (a *Answer) Word(column, word string) { a.texts = append(a.texts, textCell{column, word}) }

// Bound sets a column that is an upper bound, such as a duality gap.
func (a *Answer) Bound(column string, bound *big.Float) { a.Word(column, FormatBound(bound)) }

// FormatBound prints a non-negative upper bound to two digits, rounded up.
func FormatBound(bound *big.Float) string {
	nearest := arith.Round(bound, 2)
	if nearest.Sign() == 0 {
		return "0"
	}
	significand, exponent := nearest.Parts()
	twoDigits := significand.Int64()
	if twoDigits < 10 {
		twoDigits, exponent = 10*twoDigits, exponent-1
	}
	if exact, _ := bound.Rat(nil); nearest.Rat().Cmp(exact) < 0 {
		twoDigits++
	}
	if twoDigits == 100 {
		twoDigits, exponent = 10, exponent+1
	}
	return fmt.Sprintf("%d.%de%+03d", twoDigits/10, twoDigits%10, exponent+1)
}

// Note adds a remark to the row. An imprecise row needs its cause here.
func (a *Answer) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(a.notes, note) {
		a.notes = append(a.notes, note)
	}
}

// Conclude gives the row a status that its estimates do not show, and the
// reason. Columns that were set are still printed.
func (a *Answer) Conclude(status Status, format string, args ...any) {
	a.status = status
	a.Note(format, args...)
}

// Clone returns a copy to which the rest of one row can be added.
func (a Answer) Clone() Answer {
	return Answer{slices.Clone(a.reals), slices.Clone(a.texts), slices.Clone(a.notes), a.status}
}

// Result prints the answer under a study's columns, to as many of the digits
// wanted as hold in all of them.
func (a Answer) Result(columns []string, wanted int) Result {
	result := Result{Cells: make([]string, len(columns)), Status: OK, Digits: wanted}
	var known []checkedCell
	var short, unknown []string
	for _, cell := range a.reals {
		digits := cell.estimate.Digits()
		if digits < 1 {
			unknown = append(unknown, cell.column)
			continue
		}
		if digits < wanted {
			short = append(short, cell.column)
		}
		known = append(known, cell)
		result.Digits = min(result.Digits, digits)
	}
	for _, cell := range known {
		result.Cells[slices.Index(columns, cell.column)] = cell.estimate.Format(result.Digits)
	}
	for _, cell := range a.texts {
		result.Cells[slices.Index(columns, cell.column)] = cell.text
	}

	notes := slices.Clone(a.notes)
	if len(short) > 0 {
		result.Status = Imprecise
		notes = append(notes, fmt.Sprintf("fewer than %d digits could be checked in %s", wanted, strings.Join(short, ", ")))
	}
	if len(unknown) > 0 {
		result.Status = Imprecise
		notes = append(notes, "no digit could be checked in "+strings.Join(unknown, ", "))
	}
	if a.status != "" {
		result.Status = a.status
	}
	if len(known) == 0 && result.Status != OK {
		result.Digits = 0
	}
	result.Note = strings.Join(notes, "; ")
	return result
}
