package wire

import (
	"cmp"
	"context"
	"errors"
	"time"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// Open connects to a server as one context and settles the revision. The end of ctx ends the session.
func Open(ctx context.Context, launch records.Launch, as records.Context, opts Options, peer Peer) (*Session, error) {
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	transport := cmp.Or(launch.Transport, records.TransportHTTP)
	if launch.Local() {
		transport = records.TransportStdio
	}
	open := func(transport records.Transport, how approach) (*Session, error) {
		s := newSession(ctx, opts, peer)
		s.facts = records.Snapshot{
			Context: cmp.Or(as.Label, records.DefaultContext), Source: records.SourceLive, LaunchID: launch.IDFor(as),
			Transport: transport, ClientCapabilities: opts.Capabilities,
		}
		s.credentials = credentialsOf(launch.For(as), as.BearerEnv)
		return s, s.start(launch.For(as), as.BearerEnv, how)
	}
	how := probeThenGreet
	if opts.Protocol != rpc.Modern || transport == records.TransportSSE {
		how = greetFirst
	} else if opts.Approved != nil && opts.Approved.ProtocolVersion == rpc.Modern {
		how = probeOnly
	}
	s, err := open(transport, how)
	_, exited := errors.AsType[exitError](err)
	switch {
	case ctx.Err() != nil:
	case exited && how == probeThenGreet, errors.Is(err, errOverlapped):
		s, err = open(transport, greetFirst)
	case s.overlapped && errors.Is(err, context.DeadlineExceeded):
		opts.Timeout = s.replyTimeout() // The first start has had the time for a download.
		s, err = open(transport, greetFirst)
	case errors.Is(err, errSettledLegacy):
		s, err = open(transport, probeOnly)
	case err != nil && launch.Transport == "" && s.postRefused():
		streamableErr := err
		if s, err = open(records.TransportSSE, greetFirst); errors.Is(err, errNoOldStream) {
			err = streamableErr
		}
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Session) postRefused() bool {
	remote, ok := s.link.(*httpLink)
	return ok && remote.postRefused.Load()
}

func (s *Session) start(launch records.Launch, bearerEnv string, how approach) error {
	wait := records.ReplyTimeout
	if launch.Local() {
		wait = records.FirstReplyTimeout
	}
	wait = cmp.Or(s.opts.Timeout, wait)
	if err := s.dial(launch, bearerEnv); err != nil {
		s.end(err)
		return err
	}
	deadline := time.AfterFunc(wait, func() { s.end(&timeoutError{"no reply to the first request", wait, s.link}) })
	defer deadline.Stop()
	defer s.reportWaiting()()
	err := s.negotiate(how)
	if err != nil {
		s.Close()
	}
	return s.scrub(err)
}

func (s *Session) dial(launch records.Launch, bearerEnv string) error {
	if launch.Local() {
		s.progress("starting the server")
		return startStdio(s, launch, bearerEnv)
	}
	s.progress("connecting")
	return dialHTTP(s, launch, bearerEnv)
}

func (s *Session) reportWaiting() (stop func()) {
	began, done := time.Now(), make(chan struct{})
	go func() {
		for tick := time.Tick(2 * time.Second); ; {
			select {
			case <-tick:
				s.progress("waiting for the first reply (%s)", time.Since(began).Round(time.Second))
			case <-done:
				return
			}
		}
	}()
	return func() { done <- struct{}{} }
}
