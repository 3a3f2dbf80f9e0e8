package tasks

// Status says how a row ended.
type Status string

// Every status that a row can have.
const (
	// OK means that every result holds to the digits asked for.
	OK Status = "ok"
	// Imprecise means that fewer digits hold, and only those are printed.
	Imprecise Status = "imprecise"
	// Singular means that the Gram matrix has no inverse.
	Singular Status = "singular"
	// Infeasible means that nothing meets the problem's constraints.
	Infeasible Status = "infeasible"
	// Timeout means that the row took longer than the sweep allows.
	Timeout Status = "timeout"
	// Failed means that the computation broke down.
	Failed Status = "failed"
	// Pending means that the row has not been computed yet.
	Pending Status = "pending"
)

// Answered reports whether the row needs no more attention.
func (s Status) Answered() bool { return s == OK || s == Singular || s == Infeasible }

// Final reports whether computing the row again would change nothing.
func (s Status) Final() bool { return s.Answered() || s == Imprecise }

// Result is a row's outcome as it is stored and printed.
type Result struct {
	// Cells follow Schema.Columns. A row without results has none.
	Cells  []string
	Status Status
	// Digits is how many significant digits the cells have.
	Digits int
	Note   string
}
