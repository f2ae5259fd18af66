package wire

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// receive takes one message, or with fault what could be read of it.
func (s *Session) receive(message rpc.Message, fault error) {
	if message.Method == "" {
		s.receiveReply(message, fault)
		return
	}
	s.countUnasked(len(message.Method) + len(message.Params))
	switch {
	case fault != nil:
	case message.ID != nil:
		if !s.inBackground(func() { s.answerServer(message) }) {
			s.Notify(Decline(message))
		}
	case message.Method == rpc.MethodAcknowledged:
		s.acknowledge(rpc.ObjectOf(message.Params))
	default:
		if message.IsListChanged() {
			s.changes.Add(1)
		}
		if s.peer.Notify != nil {
			s.peer.Notify(message)
		}
	}
}

// inBackground does work that the server caused, unless too much of that is under way.
func (s *Session) inBackground(work func()) (started bool) {
	select {
	case s.background <- struct{}{}:
		go func() {
			defer func() { <-s.background }()
			work()
		}()
		return true
	default:
		return false
	}
}

// idKey is the same for 7, "7" and 7.0, since some servers change the type of an id. Ours are integers.
func idKey(id []byte) string {
	if number, err := strconv.ParseFloat(strings.Trim(string(id), `"`), 64); err == nil {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return string(id)
}

func (s *Session) receiveReply(reply rpc.Message, fault error) {
	switch {
	case s.deliver(idKey(reply.ID), answer{Message: reply, err: fault}):
		s.unasked.Store(0)
		s.lastWasReply.Store(true)
	case fault != nil && reply.ID == nil:
		s.end(fault)
	default:
		s.countUnasked(len(reply.Result) + len(reply.Error))
		if reply.ID == nil && reply.Error != nil {
			s.attribute(reply)
		}
	}
}

func (s *Session) deliver(id string, got answer) bool {
	waiting, found := s.pending.LoadAndDelete(id)
	if found {
		waiting.(chan answer) <- got
	}
	return found
}

// attribute finds the request that an error without an id answers: the last one left of those that
// were open. If several stay open, or the error may be about a notification, it waits a reply's time.
func (s *Session) attribute(failure rpc.Message) {
	const grace = 500 * time.Millisecond
	var open []string
	s.pending.Range(func(id, _ any) bool {
		if _, listening := s.listens.Load(id); !listening {
			open = append(open, id.(string))
		}
		return true
	})
	answered := func(id string) bool {
		_, waiting := s.pending.Load(id)
		return !waiting
	}
	aboutARequest, deadline := s.lastWasReply.Load(), time.Now().Add(s.replyTimeout())
	s.inBackground(func() {
		for len(open) > 0 && s.life.Err() == nil {
			time.Sleep(grace)
			open = slices.DeleteFunc(open, answered)
			if len(open) == 1 && aboutARequest || s.listed.Load() && time.Now().After(deadline) {
				for _, id := range open {
					s.deliver(id, answer{Message: failure})
				}
			}
		}
	})
}

// countUnasked ends a flood. A short line counts for more than its bytes, as it costs more to read.
func (s *Session) countUnasked(size int) {
	const leastCost = 256
	if s.unasked.Add(int64(max(size, leastCost))) > records.MaxListingBytes {
		s.end(fmt.Errorf("the server's output with no reply in it is past the limit of %d MiB or %d lines; "+
			"check that this is an MCP server", records.MaxListingBytes>>20, records.MaxListingBytes/leastCost))
	}
}

func (s *Session) answerServer(request rpc.Message) {
	reply := Decline(request)
	if s.peer.Request != nil {
		reply = s.peer.Request(s.life, request)
	}
	reply.ID = request.ID
	s.Notify(reply)
}

// Decline answers a server's request and grants nothing: no root, no input and no sampling.
func Decline(request rpc.Message) rpc.Message {
	switch request.Method {
	case rpc.MethodPing:
		return request.Reply(nil)
	case rpc.MethodListRoots:
		return request.Reply(rpc.Object{}.With("roots", []byte("[]")))
	case rpc.MethodElicit:
		return request.Reply(rpc.Object{}.With("action", rpc.Quote("decline")))
	default:
		return request.Fail(rpc.CodeUnknownMethod, "mcpadmit does not grant this request")
	}
}
