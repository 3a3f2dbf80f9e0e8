package arith

import "math/big"

// Estimate says that the true value lies within Err of Value. A nil Value means
// that nothing is known, and a nil or zero Err that Value is exact.
type Estimate struct{ Value, Err *big.Float }
