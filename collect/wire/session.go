package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// Peer takes what a server sends unasked. Either function may be nil.
type Peer struct {
	// Notify is given each notification before any message that followed it is read.
	Notify func(notice rpc.Message)
	// Request answers a legacy server's request. Without it, Decline does.
	Request func(ctx context.Context, request rpc.Message) rpc.Message
}

// Session is a connection to a server with a settled revision. It is safe for concurrent use.
type Session struct {
	opts Options
	peer Peer
	link link
	// life ends with the session, and its cause says why.
	life context.Context
	end  context.CancelCauseFunc
	// facts is the part of a snapshot that is known before any list is read.
	facts       records.Snapshot
	greeting    records.Reply
	credentials credentials
	// listed is set once the greeting has gone into a snapshot.
	listed atomic.Bool

	lastID  atomic.Int64
	pending sync.Map // request id to chan answer
	// changes counts list-changed notices, and unasked the bytes that came since the last reply.
	changes, unasked atomic.Int64
	granted          chan rpc.Object
	answering        chan struct{}
	reporting        sync.Mutex
}

// link is a transport. It hands what it reads to Session.receive.
type link interface {
	send(ctx context.Context, message rpc.Message, header http.Header) error
	// describe adds what the transport knows to a snapshot.
	describe(snapshot *records.Snapshot) error
	// accessToken is the OAuth token in use, or "".
	accessToken() string
	// clue is what to add to a timeout.
	clue() string
	redact(text string) string
	close()
}

type answer struct {
	rpc.Message
	err error
}

// maxAnswering bounds the server's own requests that are open at once.
const maxAnswering = 64

func newSession(ctx context.Context, opts Options, peer Peer) *Session {
	s := &Session{opts: opts, peer: peer, granted: make(chan rpc.Object, 1), answering: make(chan struct{}, maxAnswering)}
	s.life, s.end = context.WithCancelCause(ctx)
	return s
}

// Modern reports whether the server is spoken to without a handshake.
func (s *Session) Modern() bool { return s.greeting.Method == records.MethodDiscover }

// Err says why the session ended. It is nil while the session can be used.
func (s *Session) Err() error { return s.scrub(context.Cause(s.life)) }

// Done is closed when the session ends.
func (s *Session) Done() <-chan struct{} { return s.life.Done() }

// Close ends the session, and a local server with all that it started.
func (s *Session) Close() {
	s.end(errors.New("the connection to the server was closed; try again"))
	s.link.close()
}

func (s *Session) capabilities() rpc.Object {
	return rpc.ObjectOf(s.greeting.Result).Object("capabilities")
}

func (s *Session) progress(format string, args ...any) {
	s.reporting.Lock()
	defer s.reporting.Unlock()
	s.opts.Progress(fmt.Sprintf(format, args...))
}

// Call sends a request and waits for the reply for as long as ctx lasts. The end of ctx cancels
// the request at the server. An error reply is a reply. For tools/call, mirrored are the tool's
// records.Definition.HeaderParams.
func (s *Session) Call(ctx context.Context, method string, params rpc.Object, mirrored []records.HeaderParam) (rpc.Message, error) {
	request := s.newRequest(method, s.stamp(params, s.Modern()))
	var header http.Header
	if s.Modern() && s.facts.Transport == records.TransportHTTP {
		header = mirrorHeaders(method, params, mirrored)
	}
	got := s.exchange(ctx, request, header)
	// Over modern HTTP, closing the request's stream is the cancellation.
	if got.err != nil && ctx.Err() != nil && header == nil {
		s.Notify(rpc.Message{Method: rpc.MethodCancelled, Params: rpc.Object{}.With("requestId", request.ID).JSON()})
	}
	return got.Message, s.scrub(got.err)
}

// Notify sends a notification. One that is lost is not reported, as the protocol has it.
func (s *Session) Notify(notice rpc.Message) {
	ctx, cancel := s.replyDeadline(s.life, notice.Method)
	defer cancel()
	_ = s.link.send(ctx, notice, nil)
}

// stamp puts into _meta what a modern request must carry, or takes it out for a legacy server.
func (s *Session) stamp(params rpc.Object, modern bool) rpc.Object {
	meta := params.Object("_meta")
	if !modern {
		return params.WithMeta(meta.Without(rpc.MetaVersion, rpc.MetaCapabilities, rpc.MetaClientInfo))
	}
	if meta.Get(rpc.MetaCapabilities) == nil {
		meta = meta.With(rpc.MetaCapabilities, []byte(s.opts.Capabilities))
	}
	return params.WithMeta(meta.With(rpc.MetaVersion, rpc.Quote(rpc.Modern)).With(rpc.MetaClientInfo, []byte(clientInfo)))
}

func (s *Session) newRequest(method string, params rpc.Object) rpc.Message {
	return rpc.Message{ID: strconv.AppendInt(nil, s.lastID.Add(1), 10), Method: method, Params: params.JSON()}
}

// lingerAfterReply lets a reply's HTTP stream reach its end, so that its connection is used again.
const lingerAfterReply = time.Second

func (s *Session) exchange(ctx context.Context, request rpc.Message, header http.Header) (got answer) {
	arrived := make(chan answer, 1)
	s.pending.Store(string(request.ID), arrived)
	defer s.pending.Delete(string(request.ID))
	stream, closeStream := context.WithCancel(s.life)
	release := context.AfterFunc(ctx, closeStream)
	defer func() {
		if release() && got.err == nil && s.facts.Transport == records.TransportHTTP {
			time.AfterFunc(lingerAfterReply, closeStream)
		} else {
			closeStream()
		}
	}()
	if err := s.link.send(stream, request, header); err != nil && stream.Err() == nil {
		if refusal, ok := errors.AsType[*statusError](err); ok && refusal.reply.Error != nil {
			return answer{Message: refusal.reply}
		}
		return answer{err: err}
	}
	select {
	case got = <-arrived:
		return got
	case <-stream.Done():
	}
	select {
	case got = <-arrived: // The server replied and then went away.
		return got
	default:
		return answer{err: cmp.Or(context.Cause(ctx), context.Cause(s.life))}
	}
}

func (s *Session) replyDeadline(ctx context.Context, method string) (context.Context, context.CancelFunc) {
	wait := cmp.Or(s.opts.Timeout, records.ReplyTimeout)
	return context.WithTimeoutCause(ctx, wait, &timeoutError{"no reply to " + method, wait, s.link})
}

// receive takes one message, or with fault what could be read of it.
func (s *Session) receive(message rpc.Message, fault error) {
	if message.Method == "" {
		s.settle(message, fault)
		return
	}
	s.countUnasked(len(message.Method) + len(message.Params))
	if fault != nil {
		return
	}
	switch {
	case message.ID != nil:
		select {
		case s.answering <- struct{}{}:
			go s.answerServer(message)
		default:
			s.Notify(Decline(message))
		}
	case message.Method == rpc.MethodAcknowledged:
		select {
		case s.granted <- rpc.ObjectOf(message.Params).Object("notifications"):
		default:
		}
	default:
		if message.IsListChanged() {
			s.changes.Add(1)
		}
		if s.peer.Notify != nil {
			s.peer.Notify(message)
		}
	}
}

func (s *Session) settle(reply rpc.Message, fault error) {
	waiting, found := s.pending.LoadAndDelete(string(reply.ID))
	switch {
	case found:
		s.unasked.Store(0)
		waiting.(chan answer) <- answer{reply, fault}
	case fault != nil && reply.ID == nil:
		s.end(fault)
	default:
		s.countUnasked(len(reply.Result) + len(reply.Error))
	}
}

// countUnasked ends a flood. A short line counts for more than its bytes, as it costs more to read.
func (s *Session) countUnasked(size int) {
	const leastCost = 256
	if s.unasked.Add(int64(max(size, leastCost))) > records.MaxListingBytes {
		s.end(fmt.Errorf("the server's output with no reply in it is past the limit of %d MiB or %d lines; check that this is an MCP server",
			records.MaxListingBytes>>20, records.MaxListingBytes/leastCost))
	}
}

func (s *Session) answerServer(request rpc.Message) {
	defer func() { <-s.answering }()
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
