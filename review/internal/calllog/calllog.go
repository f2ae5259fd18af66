// Package calllog writes and reads a gate's call log: a JSON line for each call and each refusal.
// It never holds arguments or results.
package calllog

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"mcpadmit/records"
)

// Event is what a line is about.
type Event string

// The events.
const (
	Call          Event = "call"
	Refused       Event = "refused"
	EgressRefused Event = "egress-refused"
)

// Outcome is how a request ended.
type Outcome string

// The outcomes of a call, and then those of a refusal.
const (
	OK            Outcome = "ok"
	Failed        Outcome = "error"
	Cancelled     Outcome = "cancelled"
	InputRequired Outcome = "input-required"

	NotApproved Outcome = "not-approved"
	Unavailable Outcome = "unavailable"
)

// Entry is one line.
type Entry struct {
	Time   time.Time    `json:"time"`
	Server string       `json:"server"`
	Digest records.Hash `json:"digest"`
	Event  Event        `json:"event"`
	// Method is left out for a call to a tool.
	Method  string  `json:"method,omitzero"`
	Tool    string  `json:"tool,omitzero"`
	Outcome Outcome `json:"outcome,omitzero"`
	// MS is how long a call took, in milliseconds.
	MS     *float64 `json:"ms,omitzero"`
	Host   string   `json:"host,omitzero"`
	Reason string   `json:"reason,omitzero"`
}

// Writer appends to a log that other gates may share.
type Writer struct {
	path   string
	failed func(error)
	once   sync.Once
}

// NewWriter creates the file if need be. The first failure, now or later, goes to failed; no other does.
func NewWriter(path string, failed func(error)) *Writer {
	w := &Writer{path: path, failed: failed}
	w.report(w.appendLine(nil))
	return w
}

// Write adds a line, dated now.
func (w *Writer) Write(entry Entry) {
	entry.Time = time.Now().UTC().Truncate(time.Microsecond)
	line, err := records.EncodeLine(entry)
	if err == nil {
		err = w.appendLine(line)
	}
	w.report(err)
}

func (w *Writer) report(err error) {
	if err != nil {
		w.once.Do(func() { w.failed(err) })
	}
}

// appendLine opens the file each time, so that it can be rotated. A pipe that nobody reads must not hold a call.
func (w *Writer) appendLine(line []byte) error {
	file, err := os.OpenFile(w.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	_ = file.SetWriteDeadline(time.Now().Add(10 * time.Millisecond)) // A regular file takes no deadline.
	_, err = file.Write(line)
	return errors.Join(err, file.Close())
}
