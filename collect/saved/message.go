package saved

import (
	"bytes"
	"slices"

	"mcpadmit/records"
)

// request is what a transcript shows to have been asked.
type request struct {
	method records.Method
	// cursor is as cursorOf gives it.
	cursor string
}

const (
	methodNotFound = "-32601"
	maxMessages    = 100_000
)

const inspectorWarning = "this looks like the MCP Inspector's output, which drops the fields that the Inspector does not know, " +
	"so the hashes may differ from the server's own; capture the server live to be sure"

func (d *document) message(message object) error {
	asked, known := d.requests[message.text("id")]
	d.messages++
	switch {
	case d.messages > maxMessages:
		return records.Invalidf("%s is past the limit of 100,000 messages; keep only the replies that list something",
			d.name)
	case message.has("name") && message.has("inputSchema"):
		d.tools = append(d.tools, message.raw)
		if len(d.tools) > records.MaxTools {
			return records.Invalidf("%s is past the limit of 20,000 tools; ask the operator to split the server",
				d.name)
		}
	case message.has("error"):
		return d.failure(message, asked, known)
	case message.inner != nil && partsOf(message) > 0:
		return records.Invalidf("%s holds a listing both in a result and beside it; keep the one that the server sent",
			d.name)
	case message.has("result"):
		return d.reply(message, asked, known)
	case message.inner != nil:
		d.into.warn(inspectorWarning)
		return d.message(*message.inner)
	case message.has("method"):
		d.remember(message)
	default:
		// The Inspector prints a bare result, indented by two spaces.
		if message.has("tools") && bytes.HasPrefix(bytes.TrimLeft(message.raw[1:], "\r\n"), []byte(`  "`)) {
			d.into.warn(inspectorWarning)
		}
		return d.result(message)
	}
	return nil
}

func (d *document) remember(message object) {
	// A server numbers its own requests, so these would shadow the client's.
	fromServer := []string{"roots/list", "sampling/createMessage", "elicitation/create", "ping"}
	id, method := message.text("id"), message.text("method")
	if _, pending := d.requests[id]; message.has("id") && (!pending || !slices.Contains(fromServer, method)) {
		d.requests[id] = request{records.Method(method), cursorOf(message.child("params"), "cursor")}
	}
}

func (d *document) reply(message object, asked request, known bool) error {
	if message.inner == nil {
		if !known && bytes.HasPrefix(message.members["result"], []byte("[")) {
			return d.bareTools(message.members["result"])
		}
		return nil
	}
	result := *message.inner
	if list, isList := listOf(asked.method); known && isList && result.has(list.Field) {
		d.recognised = true
		if d.into.repeats(asked, result) {
			return nil
		}
	}
	return d.result(result)
}

func (d *document) result(result object) error {
	switch {
	case partsOf(result) > 0:
		d.recognised = true
		return d.into.addResult(d.name, result)
	// Servers written in Go send null for an empty list.
	case result.members["tools"] != nil:
		d.recognised = true
		return d.into.addPage(d.name, records.MethodListTools, result)
	}
	return nil
}

// failure lets an error pass only where the transcript shows that it cost the listing nothing.
func (d *document) failure(message object, asked request, known bool) error {
	failure := message.child("error")
	_, isList := listOf(asked.method)
	isAbsentList := asked.method != records.MethodListTools && asked.cursor == "" &&
		failure.text("code") == methodNotFound
	if known && (!isList || isAbsentList) && !message.has("result") {
		return nil
	}
	reason := message.text("error")
	if failure.has("message") {
		reason = failure.text("message") + " (" + failure.text("code") + ")"
	}
	return records.Invalidf("%s holds an error reply, not a listing: %.300s; cure that and save the reply again",
		d.name, reason)
}

func listOf(method records.Method) (records.List, bool) {
	for _, list := range records.Lists() {
		if list.Method == method {
			return list, true
		}
	}
	return records.List{}, false
}

// cursorOf is "" only where there is no cursor: the empty string is one too.
func cursorOf(holder object, key string) string {
	if !holder.has(key) {
		return ""
	}
	return "=" + holder.text(key)
}
