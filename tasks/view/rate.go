package view

import (
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat"
)

// Law is a way in which y can depend on x. Under each, log y is a straight line in some function of x.
type Law int

// The laws, with c the slope of that line.
const (
	// Algebraic is x^c.
	Algebraic Law = iota
	// Exponential is exp(c x).
	Exponential
	// Logarithmic is (log x)^c.
	Logarithmic
	// Superexponential is exp(c x log x).
	Superexponential
)

// What a fit must achieve to be called a rate.
const (
	minRatePoints = 4
	minRSquared   = 0.98
	// maxChance bounds the probability that noise would fit as well (the t test of the slope).
	maxChance = 1e-4
	// maxDrift bounds the relative difference between the slopes of a range's two halves.
	maxDrift = 0.2
	// steadyDrift is small enough that no shorter range need be tried.
	steadyDrift = maxDrift / 2
	// minChange is the least change of log y that counts as a trend.
	minChange = 0.1
)

// Rate is a law fitted to a range of points by least squares in log y.
type Rate struct {
	Law      Law
	Slope    float64
	From, To Value
	Points   int
	RSquared float64
	// Deviation is the greatest distance of a point from the law, in log y.
	Deviation float64

	// Steepening is how much steeper the range's second half is than its first, as a share of Slope.
	Steepening float64
}

func (r Rate) drift() float64 { return math.Abs(r.Steepening) }

// FitRate finds the law that the points follow as x grows. They must be
// positive and in rising order of x. A rate describes a limit, so the first
// points are left out if the law holds more steadily without them.
func FitRate(points []Point) (best Rate, found bool) {
	for _, share := range []float64{1, 0.69, 0.5} {
		tail := points[len(points)-int(math.Ceil(share*float64(len(points)))):]
		rate, ok := bestLaw(tail)
		if ok && (!found || best.drift() > steadyDrift && rate.drift() < best.drift()/2) {
			best, found = rate, true
		}
	}
	return best, found
}

func bestLaw(points []Point) (best Rate, found bool) {
	if len(points) < minRatePoints {
		return Rate{}, false
	}
	leastMisfit := math.Inf(1)
	for law := Algebraic; law <= Superexponential; law++ {
		rate := law.fit(points)
		misfit := 1 - rate.RSquared
		if law == Superexponential {
			misfit *= 4 // so close to the exponential law that it must win clearly
		}
		if misfit < leastMisfit {
			best, leastMisfit = rate, misfit
		}
	}
	chance := mathext.RegIncBeta(float64(len(points)-2)/2, 0.5, min(1, max(0, 1-best.RSquared)))
	change := math.Abs(points[0].Y.Log10-points[len(points)-1].Y.Log10) * math.Ln10
	return best, best.RSquared >= minRSquared && chance <= maxChance && best.drift() <= maxDrift && change >= minChange
}

// abscissa returns the function of x in which the law is a line; it is not finite where the law has no meaning.
func (l Law) abscissa(x Value) float64 {
	log := x.Log10 * math.Ln10
	return [...]float64{Algebraic: log, Exponential: x.Scaled(0), Logarithmic: math.Log(log), Superexponential: x.Scaled(0) * log}[l]
}

func (l Law) fit(points []Point) Rate {
	count := len(points)
	xs, ys := make([]float64, count), make([]float64, count)
	for i, point := range points {
		xs[i], ys[i] = l.abscissa(point.X), point.Y.Log10*math.Ln10
	}
	intercept, slope := stat.LinearRegression(xs, ys, nil, false)
	_, early := stat.LinearRegression(xs[:count/2+1], ys[:count/2+1], nil, false)
	_, late := stat.LinearRegression(xs[(count-1)/2:], ys[(count-1)/2:], nil, false)
	rate := Rate{
		Law: l, Slope: slope, From: points[0].X, To: points[count-1].X, Points: count,
		RSquared: stat.RSquared(xs, ys, nil, intercept, slope), Steepening: (late - early) / slope,
	}
	for i, x := range xs {
		rate.Deviation = max(rate.Deviation, math.Abs(ys[i]-intercept-slope*x))
	}
	return rate
}

// Describe puts the rate in words, as the predicate of a sentence about y.
func (r Rate) Describe(x string) string {
	verb, slope := "falls", strconv.FormatFloat(r.Slope, 'g', 3, 64)
	if r.Slope > 0 {
		verb = "grows"
	}
	if size := math.Abs(r.Slope); size >= 0.1 && size < 10 {
		slope = strconv.FormatFloat(r.Slope, 'f', 2, 64)
	}
	law := [...]string{
		Algebraic:        "algebraically, like %[1]s^%[2]s",
		Exponential:      "exponentially, like exp(%[2]s %[1]s)",
		Logarithmic:      "like (log %[1]s)^%[2]s, a slope of %[2]s against log log %[1]s",
		Superexponential: "faster than exponentially, like exp(%[2]s %[1]s log %[1]s)",
	}[r.Law]
	within := fmt.Sprintf("%.0f%%", max(1, math.Ceil(100*math.Expm1(r.Deviation))))
	if r.Deviation > math.Ln2 {
		within = "a factor " + PowerOfTen(r.Deviation/math.Ln10+0.022, 2).Short() // rounded up
	}
	text := fmt.Sprintf("%s %s, for %s from %s to %s (%s rows, all within %s; r² %.4f)",
		verb, fmt.Sprintf(law, x, slope), x, r.From.Short(), r.To.Short(), Count(r.Points), within, math.Floor(r.RSquared*1e4+1e-6)/1e4)
	switch {
	case r.Steepening > steadyDrift:
		text += ", and is still steepening"
	case r.Steepening < -steadyDrift:
		text += ", and is still flattening"
	}
	return text
}
