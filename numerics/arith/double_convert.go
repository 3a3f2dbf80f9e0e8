package arith

import "sync"

var smallMultiFields = sync.Pool{New: func() any { return &multiField{limbs: 2} }}

// viaMulti applies a function of the multiprecision rung to x.
func viaMulti(x Double, function func(f *multiField, z, x *Multi)) Double {
	f := smallMultiFields.Get().(*multiField)
	defer smallMultiFields.Put(f)
	defer f.release(f.used)
	z := f.temp(2)
	function(f, z, f.tempDouble(x))
	return f.double(z)
}

// tempDouble returns a temporary that holds x exactly.
func (f *multiField) tempDouble(x Double) *Multi {
	high, low := f.temp(2), f.temp(2)
	f.SetFloat64(high, x.Hi)
	f.SetFloat64(low, x.Lo)
	if high.sign != 0 && low.sign != 0 {
		sum := f.temp(max(2, (high.exp-low.exp+54+63)/64))
		f.Add(sum, high, low)
		return sum
	}
	f.Add(high, high, low)
	return high
}

func (f *multiField) double(x *Multi) Double {
	high := f.Float64(x)
	if !finite(high) {
		return Double{Hi: high}
	}
	defer f.release(f.used)
	rest := f.temp(2)
	f.SetFloat64(rest, high)
	f.Sub(rest, x, rest)
	return quickSum(high, f.Float64(rest))
}
