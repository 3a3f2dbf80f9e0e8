package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

var errMissing = errors.New("the value is missing; fill it in or remove the line")

// spelling is what a file's plain cases say of its doubtful ones: 1,234 and
// 1.234 are each one number to some writers and another to others.
type spelling struct {
	decimalPoint, decimalComma bool
	// groupingPoint is set by numbers such as 1.234,5.
	groupingPoint bool
}

// The patterns are compiled on first use, to keep them out of start-up.
var (
	// doubtful has one mark, which could group thousands or begin the decimals.
	doubtful = lazyPattern(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	// Western and Indian grouping.
	groupedByComma = lazyPattern(`^[+-]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d*)?$`)
	groupedByPoint = lazyPattern(`^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`)
	groupedByGap   = lazyPattern(`^[+-]?[1-9]\d{0,2}([ _']\d{3})+([.,]\d*)?$`)

	typography = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'",
		"D+", "e+", "D-", "e-", "d+", "e+", "d-", "e-")
	gaps = strings.NewReplacer(" ", "", "_", "", "'", "")
)

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// respell rewrites a number with a decimal point and no grouping, and says how
// it was written. A doubtful mark is taken as decimal, and says nothing.
func respell(cell string) (plain string, seen spelling) {
	cell = typography.Replace(cell)
	switch {
	case !strings.ContainsAny(cell, ", _'") && strings.Count(cell, ".") < 2:
		return cell, spelling{decimalPoint: strings.Contains(cell, ".") && !doubtful().MatchString(cell)}
	case doubtful().MatchString(cell):
		return strings.Replace(cell, ",", ".", 1), spelling{}
	case groupedByComma().MatchString(cell):
		return strings.ReplaceAll(cell, ",", ""), spelling{decimalPoint: true}
	case groupedByPoint().MatchString(cell):
		return strings.Replace(strings.ReplaceAll(cell, ".", ""), ",", ".", 1), spelling{decimalComma: true, groupingPoint: true}
	case groupedByGap().MatchString(cell):
		cell = gaps.Replace(cell)
	}
	return strings.Replace(cell, ",", ".", 1), spelling{decimalPoint: strings.Contains(cell, "."), decimalComma: strings.Contains(cell, ",")}
}

func isNumber(cell string) bool {
	_, err := arith.ParseDecimal(cell)
	if errors.Is(err, arith.ErrNotANumber) && len(cell) < 1000 {
		plain, _ := respell(cell)
		_, err = arith.ParseDecimal(plain)
	}
	return !errors.Is(err, arith.ErrNotANumber)
}

// resemblesNumber also takes a mistyped number, and the words for a missing one.
func resemblesNumber(cell string) bool {
	digits := strings.TrimLeft(cell, "+-.")
	mistyped := digits != "" && digits[0] >= '0' && digits[0] <= '9' && !strings.Contains(cell, " ")
	return mistyped || isNumber(cell) || cell != "" && isMissing(cell)
}

func isMissing(cell string) bool {
	return slices.Contains([]string{"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", "inf", "-inf", "#div/0!", "#value!"}, strings.ToLower(cell))
}

func learnSpelling(records []Record, separator rune) spelling {
	var learnt spelling
	for _, record := range records {
		for _, cell := range record.Cells {
			if learnt.decimalPoint && !strings.Contains(cell, ",") || !isNumber(cell) {
				continue
			}
			_, seen := respell(cell)
			learnt.decimalPoint = learnt.decimalPoint || seen.decimalPoint
			learnt.decimalComma = learnt.decimalComma || seen.decimalComma
			learnt.groupingPoint = learnt.groupingPoint || seen.groupingPoint
		}
	}
	// Spreadsheets separate by semicolons just where the comma is decimal.
	if separator == ';' && !learnt.decimalPoint && slices.ContainsFunc(records, hasDecimalComma) {
		learnt.decimalComma = true
	}
	return learnt
}

func hasDecimalComma(record Record) bool {
	return slices.ContainsFunc(record.Cells, func(cell string) bool { return strings.Contains(cell, ",") && isNumber(cell) })
}

func (s spelling) parse(cell string) (arith.Decimal, error) {
	if !s.decimalComma {
		if number, err := arith.ParseDecimal(cell); !errors.Is(err, arith.ErrNotANumber) {
			return number, err
		}
	}
	plain, _ := respell(cell)
	if written := typography.Replace(cell); doubtful().MatchString(written) {
		comma := strings.Contains(written, ",")
		grouped := strings.Replace(plain, ".", "", 1)
		switch {
		case s.decimalPoint && !s.decimalComma && comma, s.groupingPoint && !s.decimalPoint && !comma:
			plain = grouped
		case comma && s.decimalPoint == s.decimalComma, !comma && s.decimalComma:
			return arith.Decimal{}, fmt.Errorf("%q could be %s or %s; save the file with one decimal mark and no thousands separator", cell, plain, grouped)
		}
	}
	number, err := arith.ParseDecimal(plain)
	switch {
	case !errors.Is(err, arith.ErrNotANumber):
		return number, err
	case cell == "":
		return number, errMissing
	}
	return number, fmt.Errorf("%.40q is not a number; correct it or remove the line", cell)
}
