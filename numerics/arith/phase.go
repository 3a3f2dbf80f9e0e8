package arith

import "context"

// An Observer hears that a solver begins the named phase at a precision of so
// many bits, and returns what to call when the phase ends. It must be safe for
// concurrent use.
type Observer func(ctx context.Context, phase string, bits int) (done func())

type observerKey struct{}

// WithObserver returns a context under which solvers report their phases to observer.
func WithObserver(ctx context.Context, observer Observer) context.Context {
	return context.WithValue(ctx, observerKey{}, observer)
}

// Phase reports a phase to the context's Observer, if it has one:
//
//	defer arith.Phase(ctx, "factor", f.Bits())()
func Phase(ctx context.Context, name string, bits int) (done func()) {
	if observer, ok := ctx.Value(observerKey{}).(Observer); ok {
		return observer(ctx, name, bits)
	}
	return func() {}
}
