package records

import (
	"errors"
	"fmt"
)

var (
	// ErrInvalid marks wrong usage or bad input: the caller must change the request.
	ErrInvalid = errors.New("invalid input")
	// ErrRefused marks a request that a rule stops: a person must look.
	ErrRefused = errors.New("refused")
)

// Invalidf formats an error that matches ErrInvalid. Write "cause; next step".
func Invalidf(format string, args ...any) error {
	return markedError{fmt.Errorf(format, args...), ErrInvalid}
}

// Refusedf formats an error that matches ErrRefused. Write "cause; next step".
func Refusedf(format string, args ...any) error {
	return markedError{fmt.Errorf(format, args...), ErrRefused}
}

type markedError struct{ cause, mark error }

func (e markedError) Error() string   { return e.cause.Error() }
func (e markedError) Unwrap() []error { return []error{e.cause, e.mark} }

// PinError says why a listing has no single text that a hash could stand for. It matches ErrInvalid.
type PinError struct {
	// Subject is the definition at fault, such as `tool "search"`.
	Subject string
	// Path is a JSON Pointer into it.
	Path   string
	Reason string
}

func (e *PinError) Error() string {
	place := ""
	if e.Path != "" {
		place = " at " + e.Path
	}
	return fmt.Sprintf("cannot pin %s%s: %s; ask the server's operator to correct the listing", e.Subject, place, e.Reason)
}

// Is lets errors.Is take the error for ErrInvalid.
func (e *PinError) Is(target error) bool { return target == ErrInvalid }
