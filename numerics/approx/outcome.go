package approx

import "math"

// verdict says what a computation found out about one radius.
type verdict int

const (
	// open means that only a bound on the error is known.
	open verdict = iota
	// binds means that the minimiser's norm is the radius.
	binds
	// slack means that the best fit of a finite-dimensional space is inside the ball.
	slack
	// settled means that the target lies in the whole space, inside the ball.
	settled
	// vanishing means that the error is below zeroBits of the target's norm.
	vanishing
	// borderline means that the target's norm cannot be told from the radius.
	borderline
)

const (
	// zeroBits is log2(1e300), rounded up: an error so far below the target's norm is reported as 0.
	zeroBits = 997
	// settleBits is how far the damping falls, at least, before a norm counts as settled.
	settleBits = 200
	// sameNorm is the relative difference below which two norms cannot be told apart.
	sameNorm = 2e-13
)

// outcome is the answer of one computation for one radius.
type outcome struct {
	verdict verdict
	point
	// errorDoubt and normDoubt are relative errors. An infinite normDoubt means an unknown norm.
	errorDoubt, normDoubt float64
	// logBound is an upper bound on the error.
	logBound float64
	// wants is the effort that should remove the doubts, as far as effort can.
	wants effort
}

func (o outcome) isZero() bool { return o.verdict == settled || o.verdict == vanishing }

// checkedBy returns o with its distance from an independent computation added to its doubts.
func (o outcome) checkedBy(other outcome) outcome {
	// Where convergence is slow, the finer result can be further from the truth than from the coarser one.
	const safety = 3
	switch {
	case o.verdict == open:
	case other.verdict == open || o.isZero() != other.isZero() || (o.verdict == borderline) != (other.verdict == borderline):
		o.errorDoubt, o.normDoubt = math.Inf(1), math.Inf(1)
	default:
		o.normDoubt += safety * math.Expm1(math.Abs(o.logNorm-other.logNorm))
		if o.verdict == binds || o.verdict == slack {
			o.errorDoubt += safety * math.Expm1(math.Abs(o.logError-other.logError))
		}
	}
	return o
}

func (o outcome) holds(tolerance float64) bool {
	return o.verdict != open && o.errorDoubt <= tolerance && o.normDoubt <= tolerance
}

// rounding is the relative error of a number that float64 holds as this logarithm.
func rounding(logarithm float64) float64 { return 4e-15 + 4e-16*math.Abs(logarithm) }

// binding returns the outcome of a point whose norm is the radius, up to a small excess.
func binding(p point, logRadius float64) outcome {
	// By duality, d log error / d log R = -(νR/error)².
	sensitivity := math.Exp(2 * (p.logDamping + logRadius - p.logError))
	excess := p.logNorm - logRadius
	o := outcome{verdict: binds, point: p, normDoubt: rounding(logRadius)}
	o.errorDoubt = rounding(p.logError) + sensitivity*(rounding(logRadius)+math.Abs(excess)*min(1, math.Abs(excess)*(2+2/p.slope+2*sensitivity)))
	o.logError, o.logNorm = p.logError+sensitivity*excess, logRadius
	if !(o.errorDoubt < 1) {
		o.logError = p.logError
	}
	return o
}

// reached returns the outcome for a target that a function of the given norm matches.
func reached(kind verdict, p point, normDoubt, logRadius, logTarget float64) outcome {
	o := outcome{verdict: kind, point: p, normDoubt: normDoubt + rounding(p.logNorm), logBound: p.logError}
	if margin := sameNorm + o.normDoubt; logRadius-p.logNorm < margin && margin < 1e-6 {
		// Shrinking that function into the ball costs this share of the target.
		o.verdict, o.normDoubt, o.logBound = borderline, margin, math.Log(2*margin)+logTarget
	}
	return o
}

// question is one radius put to a spectrum.
type question struct {
	logRadius float64
	// logScale bounds the largest singular value, and is where effort.depth counts from.
	logScale  float64
	tolerance float64
	// maySettle says that the space is the whole one, and that the target could lie in it.
	maySettle bool
	// outside says that the target is known not to lie in the whole space.
	outside bool
}

// answer decides what the spectrum, computed with the given effort, says of one radius.
func (s *spectrum) answer(q question, spent effort) outcome {
	logLeast, logLargest := s.extremes()
	if logLargest == logZero {
		logLeast = q.logScale
	}
	logFinest := s.logFloor + 1
	if s.complete() {
		logFinest = logLeast - negligible
	} else if o, ok := s.settle(q); ok {
		return o
	}
	switch finest := s.at(logFinest); {
	case finest.logNorm > q.logRadius:
		return s.constrained(q, logFinest, spent)
	case s.complete():
		return s.unconstrained(q, finest, logLeast, spent)
	default:
		return s.unresolved(q, finest, spent)
	}
}

// steadyDamping is the least damping at which neither the modes left out nor
// the noise in the loads shows in the norm.
func (s *spectrum) steadyDamping(q question) float64 {
	return max(s.logFloor+24*math.Ln2, s.logNoise-s.logTarget+q.logScale+46*math.Ln2)
}

// settle recognises a target of the whole space: its norm stops growing as the
// damping vanishes, and the error falls faster than the damping.
func (s *spectrum) settle(q question) (outcome, bool) {
	logDamping := s.steadyDamping(q)
	if !q.maySettle || logDamping > q.logScale-settleBits*math.Ln2 {
		return outcome{}, false
	}
	deep, shallow := s.at(logDamping), s.at((logDamping+q.logScale)/2)
	growth := deep.logNorm - shallow.logNorm
	if !(growth < sameNorm) || deep.logNorm > q.logRadius+sameNorm || deep.logError > logDamping+deep.logNorm-12 {
		return outcome{}, false
	}
	return reached(settled, deep, math.Abs(growth), q.logRadius, s.logTarget), true
}

func (s *spectrum) constrained(q question, logFinest float64, spent effort) outcome {
	o := binding(s.reach(q.logRadius, logFinest), q.logRadius)
	o.logBound = logHypot(o.logError+min(o.errorDoubt, 1), s.logNoise) + 0.4
	// Modes below the floor lower error² by at most floor²/ν² of itself.
	truncation, noise := math.Exp(2*(s.logFloor-o.logDamping)), math.Exp(s.logNoise-o.logError)
	if fake := math.Exp(s.logNoise - o.logDamping - q.logRadius); fake > o.slope/8 && fake > o.normDoubt {
		// The noise alone could have carried the norm to the radius.
		o.normDoubt = fake
	}
	if o.logBound < s.logZeroError() && o.normDoubt < q.tolerance {
		o.verdict, o.errorDoubt = vanishing, 0
		return o
	}
	if o.errorDoubt > 1 && noise < 1e-3 && truncation < 1e-3 {
		return reached(vanishing, o.point, o.normDoubt, q.logRadius, s.logTarget)
	}
	o.errorDoubt += truncation + noise
	o.wants.depth = spent.depth + shortfall(truncation, q.tolerance)/2
	o.wants.precision = spent.precision + shortfall(max(noise, o.normDoubt), q.tolerance)
	if noise > 1e-3 || truncation > 1e-3 {
		o.wants = s.deeper(q, o.point, spent)
	}
	return o
}

// shortfall returns the bits that would take a doubt well below the tolerance, or 0 if it is there.
func shortfall(doubt, tolerance float64) int {
	if !(doubt > tolerance/4) {
		return 0
	}
	return int(min(math.Log2(doubt/tolerance), 4*zeroBits)) + 12
}

func (s *spectrum) logZeroError() float64 { return s.logTarget - zeroBits*math.Ln2 }

func (s *spectrum) unconstrained(q question, p point, logLeast float64, spent effort) outcome {
	p.logError = s.logTail
	logBound, normDoubt := logHypot(s.logTail, s.logNoise)+0.4, math.Exp(s.logNoise-logLeast-p.logNorm)
	if p.logNorm == logZero {
		normDoubt = math.Inf(1)
	}
	o := outcome{verdict: slack, point: p, logBound: logBound, normDoubt: normDoubt + rounding(p.logNorm)}
	o.errorDoubt = math.Exp(s.logNoise-s.logTail) + rounding(s.logTail)
	if logBound < s.logZeroError() {
		o = reached(vanishing, p, normDoubt, q.logRadius, s.logTarget)
	}
	o.wants.precision = spent.precision + shortfall(max(o.errorDoubt, normDoubt), q.tolerance)
	if o.errorDoubt > 1e-3 || normDoubt > 1e-3 {
		o.wants.precision = min(finer(spent.precision), int(zeroBits+(q.logScale-logLeast)/math.Ln2)+80)
	}
	return o
}

// finer is the next precision to try when the last one showed only noise.
func finer(precision int) int { return 2*precision - 1 }

// unresolved answers when the norm at the floor is still below the radius.
func (s *spectrum) unresolved(q question, finest point, spent effort) outcome {
	o := outcome{point: finest, logBound: logHypot(finest.logError, s.logNoise) + 0.4}
	if o.logBound > s.logZeroError() {
		o.wants = s.deeper(q, finest, spent)
		return o
	}
	logDamping := s.steadyDamping(q)
	norms := [3]float64{}
	for i, share := range []float64{0.25, 0.5, 1} {
		norms[i] = s.at(q.logScale + share*(logDamping-q.logScale)).logNorm
	}
	finest.logNorm = norms[2]
	early, late := -math.Expm1(2*(norms[0]-norms[1]))*math.Exp(2*(norms[1]-norms[2])), -math.Expm1(2*(norms[1]-norms[2]))
	switch {
	case late < q.tolerance:
		return reached(vanishing, finest, math.Abs(late), q.logRadius, s.logTarget)
	case q.outside || q.maySettle && late > 1.2*early:
		// A norm that diverges reaches every radius in the end.
		o.verdict, o.logNorm, o.normDoubt = vanishing, q.logRadius, rounding(q.logRadius)
	default:
		o.verdict, o.normDoubt = vanishing, math.Inf(1)
		o.wants = effort{depth: 3 * spent.depth / 2, precision: 3 * spent.precision / 2}
	}
	return o
}

// deeper returns the next effort for a radius that the spectrum does not reach.
func (s *spectrum) deeper(q question, p point, spent effort) effort {
	const bitsBelowDamping = 34
	// The damping is near error/R, and the error may fall as fast as the floor.
	guess := int((q.logScale+q.logRadius-p.logError)/math.Ln2) + bitsBelowDamping
	last := int((q.logScale+q.logRadius-s.logZeroError())/math.Ln2) + bitsBelowDamping
	errorBits := int((s.logTarget - p.logError) / math.Ln2)
	if errorBits < 24 && !s.complete() {
		return effort{depth: max(guess, spent.depth+16), precision: spent.precision}
	}
	if s.complete() {
		return effort{precision: min(finer(spent.precision), last)}
	}
	// Only a shallow floor hides an error that stands clear of the noise.
	depth := max(2*min(errorBits, spent.depth), settleBits+30)
	if depth > zeroBits*7/10 {
		depth = zeroBits + 30 + int(max(0, p.logNorm+q.logScale-s.logTarget)/math.Ln2)
	}
	if errorBits < spent.precision-16 {
		depth = max(depth, min(guess, 2*spent.depth), spent.depth+16)
	}
	depth = min(depth, last)
	return effort{depth: depth, precision: max(depth+24, min(finer(spent.precision), last))}
}
