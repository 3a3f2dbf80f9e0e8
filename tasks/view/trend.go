package view

import (
	"fmt"
	"math"
)

// Rates says how a column changes as the key x grows, for each curve: by which law, if one fits.
func (r Rows) Rates(x, column string) Finding {
	return r.perCurve("Rate", x, column, func(curve Rows) string {
		if curve = curve.Filter(func(row Row) bool { return row.Value(x).Positive() }); curve.Len() < 2 {
			return ""
		}
		return curve.rate(x, column)
	})
}

// Course says where a column starts, turns and ends as the key x grows, for each curve.
func (r Rows) Course(topic, x, column string) Finding {
	return r.perCurve(topic, x, column, func(curve Rows) string { return curve.course(x, column) })
}

func (r Rows) perCurve(topic, x, column string, predicate func(curve Rows) string) Finding {
	if !r.Varies(x) || !r.At(0).Value(x).IsNumber {
		return Finding{}
	}
	r = r.With(column)
	return r.PerGroup(topic, "As "+x+" grows, "+column, r.Factors(r.Along(x)...), func(curve Rows) string { return predicate(curve.SortedBy(x)) })
}

// settled returns the index from which a curve keeps its last value.
func (r Rows) settled(column string) int {
	last, from := r.At(r.Len()-1).Value(column), r.Len()-1
	for from > 0 && r.At(from-1).Value(column).near(last) {
		from--
	}
	return from
}

// near reports whether two numbers agree to the digits that Short prints.
func (v Value) near(other Value) bool {
	return v.Cmp(other) == 0 || v.Sign == other.Sign && math.Abs(v.Log10-other.Log10) < 4e-5
}

func (r Rows) rate(x, column string) string {
	if level := r.Len() - r.settled(column); level >= 2 && level > r.Len()/10 || r.At(r.Len()-1).Value(column).IsZero() {
		return r.course(x, column)
	}
	var points []Point
	for row := range r.Sample(maxPoints).All() {
		if row.Value(column).Positive() {
			points = append(points, Point{X: row.Value(x), Y: row.Value(column)})
		}
	}
	if rate, ok := FitRate(points); ok {
		return rate.Describe(x)
	}
	if len(points) <= minRatePoints {
		return r.course(x, column) + "; the rows are too few to show a rate"
	}
	return r.course(x, column) + "; no algebraic, exponential or logarithmic rate fits"
}

func (r Rows) course(x, column string) string {
	at := func(row Row) string {
		return fmt.Sprintf("%s (%s = %s)", row.Value(column).Short(), x, row.Value(x).Short())
	}
	first, last, settled := r.At(0), r.At(r.Len()-1), r.settled(column)
	switch {
	case r.Len() == 1:
		return "is " + at(first)
	case settled == 0:
		return fmt.Sprintf("stays at %s for %s from %s to %s", last.Value(column).Short(), x, first.Value(x).Short(), last.Value(x).Short())
	}
	text := "goes from " + at(first)
	isTurn := func(row Row) bool {
		return !row.Value(column).near(first.Value(column)) && !row.Value(column).near(last.Value(column))
	}
	if least, _ := r.Least(column); isTurn(least) {
		text += " down to " + at(least) + ", then"
	} else if greatest, _ := r.Greatest(column); isTurn(greatest) {
		text += " up to " + at(greatest) + ", then"
	}
	if text += " to " + at(r.At(settled)); settled < r.Len()-1 {
		text += ", and stays there"
	}
	return text
}
