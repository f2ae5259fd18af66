package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"mcpadmit/collect/internal/sse"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// meter charges what it reads to the link, so that parallel streams share one limit.
type meter struct {
	source io.Reader
	link   *httpLink
	held   int64
}

func (m *meter) Read(buffer []byte) (int, error) {
	n, err := m.source.Read(buffer)
	m.held += int64(n)
	if m.link.buffered.Add(int64(n)) > rpc.MaxMessageBytes {
		return 0, rpc.ErrTooLarge
	}
	return n, err
}

func (m *meter) release() {
	m.link.buffered.Add(-m.held)
	m.held = 0
}

type eventReader struct {
	meter *meter
	lines *bufio.Reader
}

func (l *httpLink) events(body io.Reader) eventReader {
	metered := &meter{source: body, link: l}
	return eventReader{metered, bufio.NewReader(metered)}
}

func (r eventReader) next() (next sse.Event, err error) {
	defer r.meter.release()
	for {
		line, err := rpc.ReadLine(r.lines)
		if len(line) == 0 && len(next.Fields)+len(next.Data) > 0 && (err == nil || errors.Is(err, io.EOF)) {
			return next, nil
		}
		if err != nil {
			return sse.Event{}, err
		}
		if !next.Add(line) {
			r.meter.link.session.countUnasked(len(line))
		}
	}
}

// checkedStream passes a stream on to the SDK, without the events that have no single reading
// and those that would make it drop the connection.
type checkedStream struct {
	io.Closer
	events  eventReader
	session *Session
	// request is the id of the one request that the stream answers, or nil.
	request []byte
	started bool
	// ready is what the SDK has yet to read of the current event.
	ready [][]byte
}

func (c *checkedStream) Read(buffer []byte) (int, error) {
	for len(c.ready) == 0 {
		next, err := c.events.next()
		if errors.Is(err, rpc.ErrTooLarge) {
			c.session.end(err)
		}
		if err != nil {
			return 0, err
		}
		c.check(next)
		c.started = true
	}
	n := copy(buffer, c.ready[0])
	if c.ready[0] = c.ready[0][n:]; len(c.ready[0]) == 0 {
		c.ready[0], c.ready = nil, c.ready[1:]
	}
	return n, nil
}

func (c *checkedStream) check(next sse.Event) {
	if next.Named {
		// Only the old transport's opening event, which names the endpoint, has a meaning.
		c.session.countUnasked(len(next.Data))
		if !c.started {
			c.pass(next.Fields, next.Data)
		}
		return
	}
	for _, document := range rpc.Unbatch(next.Data) {
		switch message, err := parse(document); {
		case errors.Is(err, rpc.ErrNotMessage):
			// An event with only an id is where a cut stream resumes.
			c.session.countUnasked(len(document))
			if c.session.facts.Transport != records.TransportSSE {
				c.pass(next.Fields, nil)
			}
		case err == nil && message.Error != nil && message.ID == nil && c.request != nil:
			c.session.deliver(idKey(c.request), answer{Message: message})
		case err != nil || message.Method == "" && message.ID == nil:
			c.session.receive(message, err)
		default:
			c.pass(next.Fields, document)
		}
	}
}

func (c *checkedStream) pass(fields, data []byte) {
	if len(fields) > 0 {
		c.ready = append(c.ready, fields)
	}
	for line := range bytes.Lines(data) {
		c.ready = append(c.ready, []byte("data: "), line)
	}
	c.ready = append(c.ready, []byte("\n\n"))
}
