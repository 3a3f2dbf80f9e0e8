package approx

import (
	"math"
	"slices"
)

// mode is one singular function of the embedding of the kernel's space in L2.
// Magnitudes here and below are natural logarithms, because R and the singular
// values leave the range of float64.
type mode struct {
	logValue float64 // the singular value s
	logLoad  float64 // the target's coefficient b
}

// spectrum is a target in the coordinates of the singular functions. With a
// damping ν, the minimiser of |f - g|² + ν²|g|²_K has
//
//	norm² = Σ (s b/(s² + ν²))²    error² = tail² + Σ (ν² b/(s² + ν²))²
//
// in which nothing cancels.
type spectrum struct {
	modes []mode
	// logTail is the part of the target that no mode reaches.
	logTail float64
	// logTarget is the target's norm, and logNoise bounds the rounding in its coordinates.
	logTarget, logNoise float64
	// logFloor bounds the singular values that were left out: -Inf if there are none.
	logFloor float64
}

// point lies on the curve that error and norm trace as the damping varies.
type point struct {
	logDamping, logError, logNorm float64
	// slope is -d logNorm / d logDamping.
	slope float64
}

// negligible is how far below a sum's largest term, as a logarithm, another is too small for its square to count.
const negligible = 26

var logZero = math.Inf(-1)

func (s *spectrum) complete() bool { return s.logFloor == logZero }

// extremes returns the least and the largest singular value.
func (s *spectrum) extremes() (logLeast, logLargest float64) {
	logLeast, logLargest = math.Inf(1), logZero
	for _, m := range s.modes {
		logLeast, logLargest = min(logLeast, m.logValue), max(logLargest, m.logValue)
	}
	return logLeast, logLargest
}

// at returns the point of a finite damping.
func (s *spectrum) at(logDamping float64) point {
	topError, topNorm := s.logTail, logZero
	for _, m := range s.modes {
		residual, coefficient := m.asymptotes(logDamping)
		if residual > topError {
			topError = residual
		}
		if coefficient > topNorm {
			topNorm = coefficient
		}
	}
	var errorSum, normSum, slopeSum float64
	if s.logTail > logZero {
		errorSum = math.Exp(2 * (s.logTail - topError))
	}
	for _, m := range s.modes {
		residual, coefficient := m.asymptotes(logDamping)
		inError, inNorm := residual > topError-negligible, coefficient > topNorm-negligible
		if !inError && !inNorm {
			continue
		}
		ratio := math.Exp(-2 * math.Abs(m.logValue-logDamping))
		share := 1 / (1 + ratio)
		if inError {
			errorSum += math.Exp(2*(residual-topError)) * share * share
		}
		if inNorm {
			term := math.Exp(2*(coefficient-topNorm)) * share * share
			normSum += term
			if m.logValue > logDamping {
				share *= ratio
			}
			slopeSum += 2 * term * share
		}
	}
	return point{logDamping, topError + math.Log(errorSum)/2, topNorm + math.Log(normSum)/2, slopeSum / normSum}
}

// asymptotes returns the mode's terms in error and norm, with s² + ν² replaced by the larger of the two.
func (m mode) asymptotes(logDamping float64) (residual, coefficient float64) {
	above := m.logValue - logDamping
	if above > 0 {
		return m.logLoad - 2*above, m.logLoad - m.logValue
	}
	return m.logLoad, m.logLoad + above - logDamping
}

// reach returns the point whose norm is the radius, which the norm at logLeast exceeds.
// It is Newton's method inside a bracket.
func (s *spectrum) reach(logRadius, logLeast float64) point {
	// norm <= |f|/2ν, and norm <= |f| s/ν².
	_, logLargest := s.extremes()
	low, high := logLeast, min(s.logTarget-logRadius, (s.logTarget+logLargest-logRadius)/2)+1
	next := max(high-6, (low+high)/2)
	for step := 0; ; step++ {
		p := s.at(next)
		excess := p.logNorm - logRadius
		if excess > 0 {
			low = next
		} else {
			high = next
		}
		change, resolution := excess/p.slope, 1e-15*(8+math.Abs(next))
		if math.Abs(change) < resolution || high-low < resolution || math.Abs(excess) < 2e-16*(1+math.Abs(logRadius)) {
			return p
		}
		const newtonSteps = 24
		if next += change; !(low < next && next < high) || step > newtonSteps {
			next = (low + high) / 2
		}
	}
}

// logHypot returns the logarithm of the 2-norm of numbers given by their logarithms.
func logHypot(logs ...float64) float64 {
	top := slices.Max(logs)
	if math.IsInf(top, 0) {
		return top
	}
	sum := 0.0
	for _, l := range logs {
		sum += math.Exp(2 * (l - top))
	}
	return top + math.Log(sum)/2
}
