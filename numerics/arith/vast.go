package arith

import (
	"fmt"
	"math/big"
	"strings"
)

// Vast is Estimate·10^Tens, for a number whose exponent no rung can hold. A nil Tens is 0.
type Vast struct {
	Estimate
	Tens *big.Int
}

// Format prints v in e-notation with the given significant digits.
func (v Vast) Format(digits int) string {
	text := v.Estimate.Format(digits)
	mantissa, power, scientific := strings.Cut(text, "e")
	if !scientific || v.Tens == nil {
		return text
	}
	exponent, _ := new(big.Int).SetString(power, 10) // Format wrote it
	return fmt.Sprintf("%se%+03d", mantissa, exponent.Add(exponent, v.Tens))
}
