package saved

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/collect/internal/sse"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

const (
	byteOrderMark = "\uFEFF"
	// Joining files leaves their marks in the middle, and jq --seq writes record separators.
	separators = " \t\r\n\x1e" + byteOrderMark
	// A reply that was pasted from a ticket keeps its Markdown.
	codeFence = "```"
	// The Inspector's history wraps a reply, which wraps a result.
	maxWrappers = 2
)

// document splits the text of one file into messages for a listing.
type document struct {
	name     string
	text     []byte
	into     *listing
	scanner  scanner
	messages int
	// requests holds what was asked under each id, where the file is a transcript.
	requests map[string]request
	// tools are those that stand by themselves, one a line.
	tools [][]byte
	// recognised is set by the first part of a listing.
	recognised bool
}

func (l *listing) add(name string, data []byte) error {
	text, err := records.DecodeText(data)
	if err != nil {
		return records.Invalidf("%s: %w", name, err)
	}
	if len(bytes.TrimLeft(text, separators)) == 0 {
		return records.Invalidf("%s is empty; save the server's reply to tools/list in it", name)
	}
	d := document{name: name, text: text, into: l, requests: map[string]request{}}
	if err := d.read(); err != nil {
		return err
	}
	if len(d.tools) > 0 {
		return d.bareTools(rpc.Array(d.tools))
	}
	if !d.recognised {
		return records.Invalidf("%s holds no MCP listing; "+
			"give the server's reply to tools/list, its result, or an array of tools", name)
	}
	return nil
}

func (d *document) read() (err error) {
	for rest := d.text; err == nil; {
		rest = bytes.TrimLeft(rest, separators)
		at := len(d.text) - len(rest)
		switch {
		case len(rest) == 0:
			return nil
		case rest[0] == '{' || rest[0] == '[':
			rest, err = d.value(rest, at)
		case bytes.HasPrefix(rest, []byte("HTTP/")):
			rest = skipHeaders(rest)
		case bytes.HasPrefix(rest, []byte(codeFence)):
			rest = bytes.TrimLeft(rest, "`abcdefghijklmnopqrstuvwxyz")
		case isEventField(rest):
			rest, err = d.event(rest, at)
		default:
			err = d.malformed(at, errors.New("this is neither JSON nor an event stream"))
		}
	}
	return err
}

// value takes the object or array with which text starts, and returns what follows it.
func (d *document) value(text []byte, at int) ([]byte, error) {
	d.scanner.reset(text)
	var err error
	switch {
	case text[0] == '{':
		err = d.nextMessage()
	case d.isBatch(text):
		_, err = d.scanner.decoder.ReadToken()
		for err == nil && d.scanner.decoder.PeekKind() != ']' {
			err = d.nextMessage()
		}
		if err == nil {
			_, err = d.scanner.decoder.ReadToken()
		}
	default:
		var tools []byte
		if tools, err = d.scanner.value(); err == nil {
			err = d.bareTools(tools)
		}
	}
	if err != nil && !errors.Is(err, records.ErrInvalid) {
		offset := d.scanner.offset()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset = int(syntax.ByteOffset)
		}
		err = d.malformed(at+offset, err)
	}
	return text[d.scanner.offset():], err
}

func (d *document) nextMessage() error {
	if d.scanner.decoder.PeekKind() != '{' {
		if _, err := d.scanner.value(); err != nil {
			return err
		}
		return errors.New("the batch holds something that is not a message")
	}
	message, err := d.scanner.object(maxWrappers)
	if err != nil {
		return err
	}
	return d.message(message)
}

// isBatch tells an array of messages from one of tools by its first element. It leaves the scanner at the start.
func (d *document) isBatch(array []byte) bool {
	defer d.scanner.reset(array)
	if _, err := d.scanner.decoder.ReadToken(); err != nil || d.scanner.decoder.PeekKind() != '{' {
		return false
	}
	first, _ := d.scanner.object(0)
	return !first.has("name") &&
		(slices.ContainsFunc([]string{"jsonrpc", "method", "result", "response", "error"}, first.has) ||
			partsOf(first) > 0)
}

func (d *document) bareTools(array []byte) error {
	d.recognised = true
	return d.into.addPage(d.name, records.MethodListTools, object{raw: rpc.Object{}.With("tools", array).JSON()})
}

func (d *document) malformed(at int, err error) error {
	line := 1 + bytes.Count(d.text[:min(at, len(d.text))], []byte("\n"))
	return records.Invalidf("%s, line %d: %s; save the reply again, exactly as the server sent it", d.name, line,
		describe(err))
}

// event takes one server-sent event, and returns what follows it.
func (d *document) event(text []byte, at int) ([]byte, error) {
	var event sse.Event
	for isEventField(text) {
		var line []byte
		line, text = cutLine(text)
		event.Add(line)
	}
	for data := event.Data; ; {
		data = bytes.TrimLeft(data, separators)
		isJSON := len(data) > 0 && (data[0] == '{' || data[0] == '[')
		if !isJSON && (len(data) == 0 || event.Named) {
			return text, nil
		}
		if !isJSON {
			return nil, d.malformed(at, errors.New("the event's data is not JSON"))
		}
		var err error
		if data, err = d.value(data, at); err != nil {
			return nil, err
		}
	}
}

func isEventField(text []byte) bool {
	return slices.ContainsFunc([]string{"data:", "event:", "id:", "retry:", ":"}, func(field string) bool {
		return bytes.HasPrefix(text, []byte(field))
	})
}

// skipHeaders passes over what curl --include writes before a body.
func skipHeaders(text []byte) []byte {
	for {
		line, rest := cutLine(text)
		if text = rest; len(line) == 0 {
			return text
		}
	}
}

func cutLine(text []byte) (line, rest []byte) {
	end := bytes.IndexAny(text, "\r\n")
	switch {
	case end < 0:
		return text, nil
	case bytes.HasPrefix(text[end:], []byte("\r\n")):
		return text[:end], text[end+2:]
	}
	return text[:end], text[end+1:]
}
