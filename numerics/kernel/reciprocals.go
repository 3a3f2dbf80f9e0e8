package kernel

// Sum says what is known of a series of positive terms.
type Sum int

// What may be known.
const (
	Undecided Sum = iota
	Converges
	Diverges
)

// Reciprocals describes Müntz's sum, of 1/exponent over the terms of a power
// series: over all of them, and over the even and the odd exponents alone.
type Reciprocals struct{ All, Even, Odd Sum }

func everyExponent() Reciprocals { return Reciprocals{Diverges, Diverges, Diverges} }
