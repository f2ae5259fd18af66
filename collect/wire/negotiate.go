package wire

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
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
	// probeOnly is for a server that is known to be modern. Only its refusal leads to initialize.
	probeOnly
	greetFirst
)

var (
	// errSettledLegacy marks a modern server that an initialize has tied to a legacy revision.
	errSettledLegacy = errors.New("the server answers server/discover only at times; ask its operator why")
	// errOverlapped marks a server that fell silent after two requests were open at once.
	errOverlapped = errors.New("the server does not answer initialize")
)

// patience is how long a server that is up gets to answer the probe.
func (s *Session) patience() time.Duration {
	wait := time.Second
	if s.facts.Transport == records.TransportStdio {
		wait = 300 * time.Millisecond
	}
	return min(wait, s.replyTimeout()/4)
}

func (s *Session) negotiate(how approach) error {
	if how == greetFirst {
		greeted := <-s.greet(s.opts.Protocol)
		if (greeted.Error != nil || s.postRefused()) && !greeted.transient() {
			// The server may have dropped the legacy revisions.
			if probed, _ := await(s.probe(), s.patience()); isModern(probed) {
				return s.adoptModern(probed)
			}
		}
		return s.adoptLegacy(greeted)
	}
	probe := s.probe()
	probed, answered := await(probe, s.patience())
	if !answered && how != probeOnly {
		return s.race(probe)
	} else if !answered {
		probed = <-probe
	}
	if slices.Contains(supportedIn(probed), rpc.Modern) {
		probed = <-s.probe()
	}
	switch {
	case isModern(probed):
		return s.adoptModern(probed)
	// A proxy in front of a legacy server may forbid the methods that it does not know.
	case errors.Is(probed.err, ErrNeedsAuthorization) && !errors.Is(probed.err, ErrNotRun) && how != probeOnly:
		if greeted := <-s.greet(s.opts.Protocol); greeted.Result != nil {
			return s.adoptLegacy(greeted)
		}
		return probed.err
	// To go on after an outage would take a modern server for a legacy one.
	case errors.Is(probed.err, ErrNeedsAuthorization), probed.outage(), how == probeOnly && probed.transient():
		return s.failure(records.MethodDiscover, probed)
	}
	return s.adoptLegacy(<-s.greet(s.opts.Protocol))
}

// race handles silence, which is a slow start or a legacy server that ignores the probe. Only an
// answer to initialize tells them apart: from then on the server is known to be up.
func (s *Session) race(probe <-chan answer) error {
	greeting, local := s.greet(s.opts.Protocol), s.facts.Transport == records.TransportStdio
	s.overlapped = local
	var probed answer
	select {
	case probed = <-probe:
		if isModern(probed) {
			await(greeting, s.patience())
			break
		}
		if !local {
			return s.adoptLegacy(<-greeting)
		}
		if greeted, answered := await(greeting, 10*s.patience()); answered {
			return s.adoptLegacy(greeted)
		}
		return errOverlapped
	case greeted := <-greeting:
		wait := s.patience()
		if code := greeted.Code(); code == rpc.CodeUnsupportedVersion || code == rpc.CodeUnknownMethod {
			wait = s.replyTimeout()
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

func (s *Session) greet(revision string) <-chan answer {
	return s.begin(records.MethodInitialize, rpc.Object{}.
		With("protocolVersion", rpc.Quote(min(revision, rpc.NewestLegacy))).
		With("capabilities", []byte(s.opts.Capabilities)).
		With("clientInfo", []byte(clientInfo)))
}

// isModern reads the versions, because a server can answer the probe and list only legacy ones.
func isModern(probed answer) bool {
	return slices.Contains(revisionsIn(rpc.ObjectOf(probed.Result).Get("supportedVersions")), rpc.Modern)
}

// supportedIn gives the known revisions that an error names as served, newest first.
func supportedIn(refused answer) []string {
	return revisionsIn(rpc.ObjectOf(refused.Error).Object("data").Get("supported"))
}

func revisionsIn(list []byte) []string {
	return slices.DeleteFunc(rpc.Revisions(),
		func(revision string) bool { return !bytes.Contains(list, rpc.Quote(revision)) })
}

func (s *Session) adoptModern(probed answer) error {
	s.facts.ProtocolVersion = rpc.Modern
	s.greeting = records.Reply{Method: records.MethodDiscover, Result: probed.Result}
	return probed.err
}

var (
	aboutRevision = regexp.MustCompile(`(?i)version|revision|protocol`)
	revisionName  = regexp.MustCompile(`^[\w.-]{1,32}$`)
)

// greetAgain offers other revisions to a server that refuses ours where it should name its own.
func (s *Session) greetAgain(offered string, refused answer) (accepted string, greeted answer) {
	others := supportedIn(refused)
	if len(others) == 0 && aboutRevision.Match(refused.Error) {
		others = rpc.Revisions()
	}
	for _, revision := range others {
		if revision == offered || revision == rpc.Modern {
			continue
		}
		if greeted := <-s.greet(revision); greeted.Result != nil {
			return revision, greeted
		}
	}
	return offered, refused
}

func (s *Session) adoptLegacy(greeted answer) error {
	offered := min(s.opts.Protocol, rpc.NewestLegacy)
	if greeted.Error != nil {
		offered, greeted = s.greetAgain(offered, greeted)
	}
	if err := s.failure(records.MethodInitialize, greeted); err != nil {
		return err
	}
	version := rpc.ObjectOf(greeted.Result).Text("protocolVersion")
	if !slices.Contains(rpc.Revisions(), version) {
		warning := fmt.Sprintf("the server names the unknown protocol revision %q", excerpt(s.link.redact(version)))
		s.facts.Warnings = append(s.facts.Warnings, warning)
	}
	if !revisionName.MatchString(version) {
		version = offered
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
