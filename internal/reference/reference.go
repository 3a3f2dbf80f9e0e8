// Package reference holds a results.csv against answers found another way, for
// tests and benchmarks.
package reference

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"math/big"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Digits is the accuracy of the reference answers.
const Digits = 10

// Row holds the cells of one line, by column.
type Row map[string]string

// ReadFile reads a plain CSV file with a header.
func ReadFile(path string) ([]Row, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines, err := csv.NewReader(bytes.NewReader(content)).ReadAll()
	if err != nil || len(lines) < 2 {
		return nil, fmt.Errorf("%s has no rows: %w", path, err)
	}
	rows := make([]Row, len(lines)-1)
	for i, line := range lines[1:] {
		rows[i] = Row{}
		for j, name := range lines[0] {
			rows[i][name] = line[j]
		}
	}
	return rows, nil
}

// Faults compares rows in sweep order. A row with expected results must be ok,
// and each result right to the last digit that the row claims. Parameters and
// counts must be equal.
func Faults(got, want []Row) []string {
	if len(got) != len(want) {
		return []string{fmt.Sprintf("%d rows, want %d", len(got), len(want))}
	}
	var faults []string
	for i, row := range got {
		digits, _ := strconv.Atoi(row["digits"])
		for _, column := range slices.Sorted(maps.Keys(want[i])) {
			cell, expected := row[column], want[i][column]
			switch {
			case expected == "" && row["status"] != "failed":
			case !isResult(expected) && same(cell, expected):
			case isResult(expected) && row["status"] == "ok" && Agree(cell, expected, min(digits, Digits)):
			default:
				faults = append(faults, fmt.Sprintf("row %d: %s is %q, want %q (%s: %s)", i+1, column, cell, expected, row["status"], row["note"]))
			}
		}
	}
	return faults
}

// isResult tells a measured value, as in 1.25000000000e-03, from a parameter.
func isResult(cell string) bool {
	mantissa, _, found := strings.Cut(cell, "e")
	_, err := arith.ParseDecimal(cell)
	return found && err == nil && len(mantissa) > Digits
}

func same(a, b string) bool {
	canonical := func(cell string) string {
		if number, err := arith.ParseDecimal(cell); err == nil {
			return number.String()
		}
		return strings.TrimPrefix(strings.Join(strings.Fields(cell), ""), "'")
	}
	return canonical(a) == canonical(b)
}

// Agree reports whether two printed numbers differ by at most one unit in the
// given significant digit. A hundredth more allows for want's own rounding.
func Agree(got, want string, digits int) bool {
	a, errA := arith.ParseDecimal(got)
	b, errB := arith.ParseDecimal(want)
	if errA != nil || errB != nil || a.Sign() != b.Sign() {
		return false
	}
	if a == b {
		return true
	}
	leading := int(math.Floor(max(a.Log10(), b.Log10())))
	difference := new(big.Rat).Sub(a.Rat(), b.Rat())
	return difference.Abs(difference).Cmp(arith.NewDecimal(101, leading-digits-1).Rat()) <= 0
}
