package table

import (
	"errors"
	"strings"

	"github.com/kernsweep/kernsweep/numerics/arith"
)

// Escape returns a cell for a CSV file that we write: text that a spreadsheet
// would run as a formula gets a leading apostrophe, and numbers stay numbers.
func Escape(cell string) string {
	start := strings.TrimLeft(cell, " ")
	if start == "" || !strings.ContainsRune("=+-@\t\r\n", rune(start[0])) {
		return cell
	}
	if _, err := arith.ParseDecimal(cell); !errors.Is(err, arith.ErrNotANumber) {
		return cell
	}
	return "'" + cell
}
