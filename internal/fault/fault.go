// Package fault marks the errors that are the user's input, so that commands exit with 2 for them
// and the API answers 400.
package fault

import (
	"errors"
	"fmt"
)

type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// Inputf returns an error in the user's input. It should name the place, the cause and the fix.
func Inputf(format string, args ...any) error { return inputError{fmt.Errorf(format, args...)} }

// IsInput reports whether the user's input caused err.
func IsInput(err error) bool { return errors.As(err, new(inputError)) }
