package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// scrubbedError keeps what errors.Is and errors.As need, and shows no secret.
type scrubbedError struct {
	text  string
	cause error
}

func (e *scrubbedError) Error() string { return e.text }
func (e *scrubbedError) Unwrap() error { return e.cause }

// scrub is the way out for every error.
func (s *Session) scrub(err error) error {
	if err == nil {
		return nil
	}
	if pin, ok := errors.AsType[*records.PinError](err); ok {
		return &records.PinError{
			Subject: s.link.redact(pin.Subject), Path: s.link.redact(pin.Path), Reason: s.link.redact(pin.Reason),
		}
	}
	return &scrubbedError{s.link.redact(err.Error()), err}
}

// excerpt shortens server text. Redact first, or a secret may be cut where it no longer matches.
func excerpt(text string) string {
	const longest = 500
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

// parse is rpc.Parse, with a message that has no single reading made a *records.PinError.
func parse(document []byte) (rpc.Message, error) {
	message, err := rpc.Parse(document)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		// A crash or a lost connection cut it short, which is no fault of the listing.
		return rpc.Message{}, rpc.ErrNotMessage
	}
	if err != nil && !errors.Is(err, rpc.ErrNotMessage) {
		err = &records.PinError{Subject: "the server's reply", Reason: err.Error()}
	}
	return message, err
}

// failure is why an answer holds no result, or nil if it does.
func (s *Session) failure(method records.Method, got answer) error {
	if got.err != nil || got.Error == nil {
		return got.err
	}
	return &refusalError{method, got.Code(), excerpt(s.link.redact(rpc.ObjectOf(got.Error).Text("message")))}
}

// refusalError is an error reply.
type refusalError struct {
	method  records.Method
	code    int
	message string
}

func (e *refusalError) Error() string {
	return fmt.Sprintf("the server refused %s with error %d, %q; ask its operator why", e.method, e.code, e.message)
}

func (e *refusalError) unknownMethod() bool { return e.code == rpc.CodeUnknownMethod }

// notRunError marks its cause with ErrNotRun, and keeps its text.
type notRunError struct{ error }

func (e notRunError) Unwrap() []error { return []error{e.error, ErrNotRun} }

var errSessionLost = lost(errors.New("its session expired"))

type timeoutError struct {
	what string
	wait time.Duration
	link link
}

func (e *timeoutError) Error() string {
	return fmt.Sprintf("timed out: %s within the limit of %s; check the server, or raise --timeout%s", e.what, e.wait,
		e.link.clue())
}

func (e *timeoutError) Is(target error) bool { return target == context.DeadlineExceeded }

// exitError is the end of a local server that was not asked for.
type exitError struct{ error }

// ErrExited marks a local server that ended by itself.
var ErrExited = errors.New("the server exited")

// Is lets errors.Is take the error for ErrExited.
func (exitError) Is(target error) bool { return target == ErrExited }

// statusError is an HTTP response that carries no result.
type statusError struct {
	status int
	body   []byte
	// reply is the JSON-RPC error in the body, if there is one.
	reply rpc.Message
	what  string
	// sessionLost is set if the server no longer knows the session.
	sessionLost bool
}

func (e *statusError) Error() string {
	if e.sessionLost {
		return errSessionLost.Error()
	}
	return fmt.Sprintf("the server answered HTTP %d %s%s; check that the URL is its MCP endpoint and that it is up",
		e.status, http.StatusText(e.status), e.what)
}
