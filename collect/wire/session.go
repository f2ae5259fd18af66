package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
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
	// listens holds a chan rpc.Object for the acknowledgement of each subscriptions/listen, by id.
	listens sync.Map
	// lastWasReply is set while no notification has been sent since the last reply.
	lastWasReply atomic.Bool
	// interrupted is set once a request has failed with ErrNotRun.
	interrupted atomic.Bool
	// overlapped is set if a local server was sent two opening requests at once.
	overlapped bool
	background chan struct{}
	reporting  sync.Mutex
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
	// status is the HTTP status of a refusal, or 0.
	status int
}

// outage reports whether the answer says only that the server is overloaded or down.
func (a answer) outage() bool {
	return a.status == http.StatusTooManyRequests || a.status >= http.StatusBadGateway
}

// transient reports whether the request failed without the server having said no to it.
func (a answer) transient() bool {
	return a.outage() || a.status >= http.StatusInternalServerError || a.status == http.StatusRequestTimeout ||
		a.err != nil && a.status < http.StatusBadRequest || a.Code() == rpc.CodeInternal
}

// maxBackground bounds the server's own requests and errors that are being dealt with at once.
const maxBackground = 64

func newSession(ctx context.Context, opts Options, peer Peer) *Session {
	s := &Session{opts: opts, peer: peer, background: make(chan struct{}, maxBackground)}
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

func (s *Session) announcesChanges() bool {
	capabilities := s.capabilities()
	return slices.ContainsFunc(rpc.Topics(), func(topic rpc.Topic) bool {
		return string(capabilities.Object(string(topic)).Get("listChanged")) == "true"
	})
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
	got := s.call(ctx, request, mirrorHeaders(method, params, mirrored))
	if got.err == nil && got.status >= http.StatusBadRequest && idKey(got.ID) != idKey(request.ID) {
		// The transport turned the request away, so the fault is not the call's own.
		got.err = s.failure(records.Method(method), got)
	}
	return got.Message, s.scrub(got.err)
}

func (s *Session) call(ctx context.Context, request rpc.Message, mirrored http.Header) answer {
	if s.Modern() && s.facts.Transport == records.TransportHTTP {
		// Closing the request's stream is the cancellation.
		return s.exchange(ctx, request, mirrored)
	}
	got := s.exchange(ctx, request, nil)
	if got.err != nil && ctx.Err() != nil {
		s.Notify(rpc.Message{Method: rpc.MethodCancelled, Params: rpc.Object{}.With("requestId", request.ID).JSON()})
	}
	return got
}

// Notify sends a notification. One that is lost is not reported, as the protocol has it.
func (s *Session) Notify(notice rpc.Message) {
	ctx, cancel := s.replyDeadline(s.life, notice.Method)
	defer cancel()
	s.lastWasReply.Store(false)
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
	meta = meta.With(rpc.MetaVersion, rpc.Quote(rpc.Modern))
	return params.WithMeta(meta.With(rpc.MetaClientInfo, []byte(clientInfo)))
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
		return s.unsent(err)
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

// unsent is the answer to a request that the transport failed.
func (s *Session) unsent(err error) answer {
	if errors.Is(err, ErrNotRun) {
		s.interrupted.Store(true)
	}
	refusal, refused := errors.AsType[*statusError](err)
	switch {
	case !refused:
		return answer{err: err}
	case refusal.sessionLost:
		s.end(errSessionLost)
		return answer{err: err, status: refusal.status}
	case refusal.reply.Error != nil:
		return answer{Message: refusal.reply, status: refusal.status}
	}
	return answer{err: err, status: refusal.status}
}

func (s *Session) replyDeadline(ctx context.Context, method string) (context.Context, context.CancelFunc) {
	wait := s.replyTimeout()
	return context.WithTimeoutCause(ctx, wait, &timeoutError{"no reply to " + method, wait, s.link})
}
