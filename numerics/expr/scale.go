package expr

import (
	"cmp"
	"math"
	"slices"
)

// Verdict answers a question that cannot always be decided.
type Verdict int8

// The verdicts.
const (
	Undecided Verdict = iota
	Yes
	No
)

// yardstick is exp(rate·j)·j^power·(log j)^logs·(log log j)^logLogs, a function that grows without bound.
type yardstick struct{ rate, power, logs, logLogs float64 }

var (
	linear     = yardstick{power: 1}
	logarithms = yardstick{logs: 1}
	doubleLog  = yardstick{logLogs: 1}
)

// coincidence is how nearly two constants must agree to count as one: log(4) and 2·log(2) are only rounded apart.
const coincidence = 1e-14

func difference(a, b float64) float64 {
	if math.Abs(a-b) <= coincidence*math.Abs(a) {
		return 0
	}
	return a - b
}

func (y yardstick) over(other yardstick) yardstick {
	return yardstick{difference(y.rate, other.rate), difference(y.power, other.power), difference(y.logs, other.logs), y.logLogs - other.logLogs}
}

func (y yardstick) compare(other yardstick) int {
	quotient := y.over(other)
	return cmp.Compare(cmp.Or(quotient.rate, quotient.power, quotient.logs, quotient.logLogs), 0)
}

func (y yardstick) at(j float64) float64 {
	log := math.Log(j)
	return math.Exp(y.rate*j + y.power*log + y.logs*math.Log(log) + y.logLogs*math.Log(math.Log(log)))
}

// supremum bounds a quotient of yardsticks for j >= from, if it is already falling there.
func (y yardstick) supremum(from float64) float64 {
	log := math.Log(from)
	if y.rate*from+y.power+max(y.logs+max(y.logLogs, 0)/math.Log(log), 0)/log > 0 {
		return math.Inf(1)
	}
	return y.at(from)
}

// thin reports whether an interval stands for one constant.
func (a Interval) thin() bool { return a.Bounded() && a.Width() <= coincidence*a.Largest() }

// cancel adds two intervals, and takes constants that are opposite but for rounding to be so.
func (a Interval) cancel(b Interval) Interval {
	if a.thin() && b.thin() && difference(a.Mid(), -b.Mid()) == 0 {
		return Interval{}
	}
	return a.add(b)
}

// scale is a positive function of j: the exponential of a sum of multiples of
// yardsticks, the fastest first. Thus j^a·exp(b·j) is b·j + a·log j, and the empty scale is 1.
type scale []multiple

type multiple struct {
	of yardstick
	by Interval
}

func powerOfIndex(power float64) scale { return scale{{logarithms, Point(power)}} }

func (s scale) times(other scale) (product scale) {
	all := slices.Concat(s, other)
	slices.SortStableFunc(all, func(a, b multiple) int { return b.of.compare(a.of) })
	for _, next := range all {
		if last := len(product) - 1; last >= 0 && product[last].of.compare(next.of) == 0 {
			product[last].by = product[last].by.cancel(next.by)
		} else {
			product = append(product, next)
		}
	}
	return slices.DeleteFunc(product, func(m multiple) bool { return m.by == Interval{} })
}

func (s scale) pow(exponent Interval) (result scale) {
	for _, m := range s {
		result = append(result, multiple{m.of, m.by.mul(exponent)})
	}
	return result.times(nil)
}

func (s scale) inverse() scale         { return s.pow(Point(-1)) }
func (s scale) over(other scale) scale { return s.times(other.inverse()) }

// trend is 1 if the scale tends to infinity, -1 if to zero, and 0 if it is constant.
func (s scale) trend() (direction int, known bool) {
	switch {
	case len(s) == 0:
		return 0, true
	case s[0].by.Contains(0):
		return 0, false
	}
	return int(math.Copysign(1, s[0].by.Lo)), true
}

// logSupremum bounds the scale's logarithm for j >= from.
func (s scale) logSupremum(from float64) float64 {
	if len(s) == 0 {
		return 0
	}
	// The leading term pays for each later term that rises; those that fall only help.
	const safety = 1e-12
	leading, helping := s[0].by.Hi, 0.0
	for _, m := range s[1:] {
		if m.by.Hi > 0 {
			leading += m.by.Hi * m.of.over(s[0].of).supremum(from) * (1 + safety)
		} else if m.by.Hi < 0 && m.of.rising(from) {
			helping += m.by.Hi * m.of.at(from)
		}
	}
	if !(leading <= 0) || !s[0].of.rising(from) {
		return math.Inf(1)
	}
	if leading < 0 {
		helping += leading * s[0].of.at(from)
	}
	return helping * (1 - safety)
}

func (y yardstick) rising(from float64) bool {
	return !math.IsInf(yardstick{}.over(y).supremum(from), 1)
}

// values encloses the scale for j >= from.
func (s scale) values(from float64) Interval {
	return Interval{-s.inverse().logSupremum(from), s.logSupremum(from)}.exp()
}

// asYardstick returns a growing scale as a yardstick, if it is one.
func (s scale) asYardstick() (y yardstick, ok bool) {
	for _, m := range s {
		switch {
		case !m.by.thin():
			return y, false
		case m.of == linear:
			y.rate = m.by.Mid()
		case m.of == logarithms:
			y.power = m.by.Mid()
		case m.of == doubleLog:
			y.logs = m.by.Mid()
		default:
			return y, false
		}
	}
	return y, true
}

func (y yardstick) asScale() (s scale, ok bool) {
	return scale{{linear, Point(y.rate)}, {logarithms, Point(y.power)}, {doubleLog, Point(y.logs)}}.times(nil), y.logLogs == 0
}

// summable decides whether the scale has a finite sum, by comparison with 1/(j·log j).
func (s scale) summable() Verdict {
	direction, known := s.times(scale{{logarithms, Point(1)}, {doubleLog, Point(1)}}).trend()
	switch {
	case !known:
		return Undecided
	case direction < 0:
		return Yes
	}
	return No
}

// logSum bounds the logarithm of the scale's sum over j >= from, by comparison with powers of j.
func (s scale) logSum(from float64) float64 {
	decays := []float64{2, 1.125}
	if len(s) > 0 && s[0].of == logarithms && s[0].by.Hi < -1 {
		decays = append(decays, -s[0].by.Hi, (1-s[0].by.Hi)/2)
	}
	least := math.Inf(1)
	for _, decay := range decays {
		least = min(least, s.times(powerOfIndex(decay)).logSupremum(from)-decay*math.Log(from)+math.Log1p(from/(decay-1)))
	}
	return least
}
