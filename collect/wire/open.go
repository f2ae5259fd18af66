package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

const clientInfo = `{"name":"mcpadmit","version":"1"}`

// approach is how a server is first addressed.
type approach int

const (
	// probeThenGreet sends server/discover, and initialize as well if that meets an error or silence.
	probeThenGreet approach = iota
	probeOnly
	greetFirst
)

// errSettledLegacy marks a modern server that an initialize has tied to a legacy revision.
var errSettledLegacy = errors.New("the server answers server/discover only at times; ask its operator why")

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
	}
	s, err := open(transport, how)
	_, exited := errors.AsType[exitError](err)
	switch {
	case ctx.Err() != nil:
	case exited && how == probeThenGreet:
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

// patience is how long a server that is up gets to answer the probe.
func (s *Session) patience() time.Duration {
	wait := time.Second
	if s.facts.Transport == records.TransportStdio {
		wait = 300 * time.Millisecond
	}
	return min(wait, cmp.Or(s.opts.Timeout, records.ReplyTimeout)/4)
}

func (s *Session) negotiate(how approach) error {
	if how == greetFirst {
		greeted := <-s.greet()
		if greeted.Error != nil || s.postRefused() {
			// The server may have dropped the legacy revisions.
			if probed, _ := await(s.probe(), s.patience()); isModern(probed) {
				return s.adoptModern(probed)
			}
		}
		return s.adoptLegacy(greeted)
	}
	probe := s.probe()
	wait := s.patience()
	if how == probeOnly {
		wait = cmp.Or(s.opts.Timeout, records.FirstReplyTimeout)
	}
	probed, answered := await(probe, wait)
	refusal, refused := errors.AsType[*statusError](probed.err)
	switch {
	case !answered:
		return s.race(probe)
	case isModern(probed):
		return s.adoptModern(probed)
	// To go on after an outage would take a modern server for a legacy one.
	case errors.Is(probed.err, ErrNeedsAuthorization), refused && refusal.passing():
		return probed.err
	}
	return s.adoptLegacy(<-s.greet())
}

// race handles silence, which is a slow start or a legacy server that ignores the probe. Only an
// answer to initialize tells them apart: from then on the server is known to be up.
func (s *Session) race(probe <-chan answer) error {
	greeting := s.greet()
	var probed answer
	select {
	case probed = <-probe:
		if !isModern(probed) {
			return s.adoptLegacy(<-greeting)
		}
		await(greeting, s.patience())
	case greeted := <-greeting:
		wait := s.patience()
		if code := greeted.Code(); code == rpc.CodeUnsupportedVersion || code == rpc.CodeUnknownMethod {
			wait = cmp.Or(s.opts.Timeout, records.ReplyTimeout)
		}
		if probed, _ = await(probe, wait); !isModern(probed) {
			return s.adoptLegacy(greeted)
		}
	}
	if again, _ := await(s.probe(), 10*s.patience()); !isModern(again) {
		return errSettledLegacy
	}
	return s.adoptModern(probed)
}

func await(coming <-chan answer, wait time.Duration) (got answer, answered bool) {
	select {
	case got = <-coming:
		return got, true
	case <-time.After(wait):
		return got, false
	}
}

func (s *Session) begin(method records.Method, params rpc.Object) <-chan answer {
	coming := make(chan answer, 1)
	request := s.newRequest(string(method), params)
	go func() { coming <- s.exchange(s.life, request, nil) }()
	return coming
}

func (s *Session) probe() <-chan answer { return s.begin(records.MethodDiscover, s.stamp(nil, true)) }

func (s *Session) greet() <-chan answer {
	return s.begin(records.MethodInitialize, rpc.Object{}.
		With("protocolVersion", rpc.Quote(min(s.opts.Protocol, rpc.NewestLegacy))).
		With("capabilities", []byte(s.opts.Capabilities)).
		With("clientInfo", []byte(clientInfo)))
}

// isModern reads the versions, because a server can answer the probe and list only legacy ones.
func isModern(probed answer) bool {
	versions := rpc.Elements(rpc.ObjectOf(probed.Result).Get("supportedVersions"))
	return slices.ContainsFunc(versions, func(version []byte) bool { return string(version) == `"`+rpc.Modern+`"` })
}

func (s *Session) adoptModern(probed answer) error {
	s.facts.ProtocolVersion = rpc.Modern
	s.greeting = records.Reply{Method: records.MethodDiscover, Result: probed.Result}
	return probed.err
}

func (s *Session) adoptLegacy(greeted answer) error {
	if err := s.failure(records.MethodInitialize, greeted); err != nil {
		return err
	}
	version := rpc.ObjectOf(greeted.Result).Text("protocolVersion")
	if !slices.Contains(rpc.Revisions(), version) {
		return fmt.Errorf("the server speaks the unknown protocol revision %q; ask its operator for one of %v", excerpt(s.link.redact(version)), rpc.Revisions())
	}
	s.facts.ProtocolVersion = version
	s.greeting = records.Reply{Method: records.MethodInitialize, Result: greeted.Result}
	if remote, ok := s.link.(*httpLink); ok {
		remote.legacyVersion.Store(&version)
	}
	// A server that fails the notification can still list; one that is gone fails the lists.
	s.Notify(rpc.Message{Method: rpc.MethodInitialized})
	return nil
}
