package gitcore

import "fmt"

// InputError is a mistake in what the user gave: a flag, a file, the
// configuration or the state of the repository. It lives in the lowest layer so
// that every package can return it and one switch can map it to an exit status.
type InputError struct{ Err error }

func (e *InputError) Error() string { return e.Err.Error() }
func (e *InputError) Unwrap() error { return e.Err }

// Invalid formats an InputError. The text names the cause and the next step.
func Invalid(format string, args ...any) error {
	return &InputError{fmt.Errorf(format, args...)}
}

// Refusal is a well-formed request that one of the product's rules forbids.
type Refusal struct {
	Rule   string
	Reason string
}

func (e *Refusal) Error() string { return e.Rule + ": " + e.Reason }

// Refuse formats a Refusal. The text names the cause and the next step.
func Refuse(rule, format string, args ...any) error {
	return &Refusal{Rule: rule, Reason: fmt.Sprintf(format, args...)}
}
