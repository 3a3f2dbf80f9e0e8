package main

import (
	"context"
	"errors"
)

// The exit statuses other than 0.
const (
	exitRunTime    = 1
	exitBadInput   = 2
	exitUnanswered = 3
)

// statusError is an error with its own exit status. Any other is a run-time error.
type statusError struct {
	status int
	err    error
}

func (e *statusError) Error() string { return e.err.Error() }
func (e *statusError) Unwrap() error { return e.err }

// badInput marks an error that the user can mend, met before anything started.
func badInput(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return &statusError{exitBadInput, err}
}

func exitStatus(err error) int {
	if err == nil {
		return 0
	}
	if marked, ok := errors.AsType[*statusError](err); ok {
		return marked.status
	}
	return exitRunTime
}
