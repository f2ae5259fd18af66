// Package sse reads server-sent events, and leaves the bytes of their data as they were sent.
package sse

import "bytes"

// Event is one event, built up a line at a time.
type Event struct {
	// Fields holds its event, id and retry lines.
	Fields []byte
	// Named is set if its type is not "message".
	Named bool
	Data  []byte
}

// Add takes a line, and reports whether it was a field. Data may go on referring to the line.
func (e *Event) Add(line []byte) bool {
	name, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimSpace(value)
	switch string(name) {
	case "data":
		if len(e.Data) == 0 {
			// Without spare capacity, a later append cannot write into the caller's memory.
			e.Data = value[:len(value):len(value)]
		} else {
			e.Data = append(append(e.Data, '\n'), value...)
		}
	case "event":
		e.Named = string(value) != "message" && len(value) > 0
		fallthrough
	case "id", "retry":
		e.Fields = append(append(e.Fields, line...), '\n')
	default:
		return false
	}
	return true
}
