// Package rpc reads and writes MCP's JSON-RPC messages without decoding their contents, so that
// ids, numbers and unknown fields keep the sender's bytes.
package rpc

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
)

// Message is a request, a notification or a reply. All but Method is raw JSON, and nil if absent.
type Message struct {
	ID     []byte
	Method string
	Params []byte
	Result []byte
	Error  []byte
}

// The error codes that JSON-RPC and MCP define.
const (
	CodeParse              = -32700
	CodeInvalidRequest     = -32600
	CodeUnknownMethod      = -32601
	CodeInvalidParams      = -32602
	CodeInternal           = -32603
	CodeUnsupportedVersion = -32022
)

// ErrNotMessage marks text that does not claim to be JSON-RPC, such as a banner or a log line.
var ErrNotMessage = errors.New("it is not a JSON-RPC 2.0 message")

// Parse splits a message, and keeps slices of it. With an error it returns the parts it could read.
func Parse(document []byte) (Message, error) {
	envelope, err := parseObject(document)
	if envelope.Text("jsonrpc") != "2.0" {
		// Some servers write "jsonrpc" last, after the fault.
		if err == nil || !bytes.HasPrefix(document, []byte(`{"result"`)) {
			return Message{}, ErrNotMessage
		}
	}
	message := Message{ID: envelope.Get("id"), Method: envelope.Text("method"), Params: envelope.Get("params"), Error: envelope.Get("error")}
	if at := envelope.index("result"); at >= 0 && message.Error == nil {
		message.Result = envelope[at].Value
	}
	if message.ID != nil && !bytes.ContainsAny(message.ID[:1], `"-0123456789`) {
		message.ID = nil
		return message, errors.New("its id is neither a string nor a number")
	}
	if err != nil {
		return message, fmt.Errorf("it is not valid JSON (%w)", err)
	}
	if name, found := envelope.Twin(); found {
		return message, fmt.Errorf("duplicate key %q", name)
	}
	if message.ID == nil && message.Method == "" && message.Result == nil && message.Error == nil {
		return Message{}, ErrNotMessage
	}
	if (message.Method == "") == (message.Result == nil && message.Error == nil) ||
		message.Error != nil && envelope.Get("result") != nil {
		return message, errors.New("it does not have exactly one of method, result and error")
	}
	return message, nil
}

// Line is the message on one line, with its line break.
func (m Message) Line() []byte {
	envelope := Object{{"jsonrpc", []byte(`"2.0"`)}}.With("id", m.ID)
	if m.Method != "" {
		envelope = envelope.With("method", Quote(m.Method)).With("params", m.Params)
	} else {
		if m.ID == nil {
			envelope = envelope.With("id", []byte("null"))
		}
		envelope = envelope.With("result", m.Result).With("error", m.Error)
	}
	line := envelope.JSON()
	// In valid JSON a raw line break is only ever spacing.
	for i, b := range line {
		if b == '\n' || b == '\r' {
			line[i] = ' '
		}
	}
	return append(line, '\n')
}

// Code is the code of an error reply, or 0.
func (m Message) Code() int {
	code, _ := strconv.Atoi(string(ObjectOf(m.Error).Get("code")))
	return code
}

// Reply answers the request with a result.
func (m Message) Reply(result Object) Message { return Message{ID: m.ID, Result: result.JSON()} }

// Fail answers the request with an error.
func (m Message) Fail(code int, text string) Message {
	return Message{ID: m.ID, Error: Object{{"code", []byte(strconv.Itoa(code))}, {"message", Quote(text)}}.JSON()}
}
