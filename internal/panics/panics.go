// Package panics keeps a bug in one piece of work from ending a process that serves others.
package panics

import (
	"fmt"
	"runtime/debug"
)

// Error is a panic that was caught.
type Error struct {
	Cause any
	Stack []byte
}

func (e *Error) Error() string { return fmt.Sprintf("a bug in assay: %v", e.Cause) }

// Catch calls fn, and returns its error, or an [*Error] if it panics.
func Catch(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Error{cause, debug.Stack()}
		}
	}()
	return fn()
}
