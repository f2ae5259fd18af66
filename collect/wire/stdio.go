package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"mcpadmit/collect/process"
	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

const maxBanners = 20

// stdioLink splits lines itself, because the SDK's reader fails at the first banner.
type stdioLink struct {
	session *Session
	server  *process.Process
	lines   chan []byte

	mu      sync.Mutex
	banners []string
	skipped int
}

func startStdio(s *Session, launch records.Launch, bearerEnv string) error {
	if bearerEnv != "" {
		launch = launch.For(records.Context{Env: map[string]records.Template{bearerEnv: records.Variable(bearerEnv)}})
	}
	launch, err := s.prepare(launch)
	if err != nil {
		return err
	}
	options := process.Options{
		Name: s.opts.Name, Sandbox: !s.opts.Unsandboxed, Confined: s.opts.Confined, Refused: s.opts.Refused,
	}
	if s.opts.Approved != nil {
		options.Listed = s.opts.Approved.Confinement
	}
	server, err := process.Start(s.life, launch, options)
	if err != nil {
		return err
	}
	l := &stdioLink{session: s, server: server, lines: make(chan []byte)}
	s.link = l
	go l.write()
	go l.read()
	return nil
}

// prepare never lets a locked launch fall back on its package runner.
func (s *Session) prepare(launch records.Launch) (records.Launch, error) {
	if launch.Tree == "" {
		return launch, nil
	}
	if s.opts.Prepare == nil {
		return launch, records.Invalidf("the launch is locked, and its lock is not at hand; lock the server again")
	}
	return s.opts.Prepare(s.life, launch, func(step string) { s.progress("%s", step) })
}

func (l *stdioLink) send(ctx context.Context, message rpc.Message, _ http.Header) error {
	select {
	case l.lines <- message.Line():
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// write runs apart from the senders, so that a server that does not read cannot hold them.
func (l *stdioLink) write() {
	for {
		select {
		case line := <-l.lines:
			// A broken pipe means an exit, which read reports with its cause.
			_, _ = l.server.Stdin.Write(line)
		case <-l.session.life.Done():
			return
		}
	}
}

func (l *stdioLink) read() {
	const lastWords = time.Second
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		l.readLines()
	}()
	// Stdout can close before the exit, or stay open after it in a child's hands.
	other := l.server.Exited()
	select {
	case <-drained:
	case <-other:
		other = drained
	}
	select {
	case <-other:
	case <-time.After(lastWords):
	}
	how, next := "closed its output", "check its command and environment"
	select {
	case <-l.server.Exited():
		how = "exited"
		if err := l.server.ExitErr(); err != nil {
			how = fmt.Sprintf("exited (%v)", err)
		}
	default:
	}
	if hint := l.server.Hint(); hint != "" {
		next += ", or " + hint
	}
	l.session.end(exitError{fmt.Errorf("the server %s; %s%s", how, next, l.clue())})
}

func (l *stdioLink) readLines() {
	for reader := bufio.NewReaderSize(l.server.Stdout, 64<<10); l.session.life.Err() == nil; {
		line, err := rpc.ReadLine(reader)
		if err != nil {
			if errors.Is(err, rpc.ErrTooLarge) {
				l.session.end(err)
			}
			return
		}
		for _, document := range rpc.Unbatch(line) {
			if message, err := parse(document); errors.Is(err, rpc.ErrNotMessage) {
				l.keepBanner(document)
			} else {
				l.session.receive(message, err)
			}
		}
	}
}

func (l *stdioLink) keepBanner(line []byte) {
	l.session.countUnasked(len(line))
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case len(line) == 0:
	case len(l.banners) < maxBanners:
		l.banners = append(l.banners, excerpt(l.redact(string(line))))
	default:
		l.skipped++
	}
}

func (l *stdioLink) describe(snapshot *records.Snapshot) (err error) {
	snapshot.Confinement, snapshot.RefusedHosts = l.server.Confinement(), l.server.RefusedHosts()
	snapshot.ProgramSHA256, err = l.server.ProgramSHA256()
	l.mu.Lock()
	defer l.mu.Unlock()
	snapshot.Banners = slices.Clone(l.banners)
	if l.skipped > 0 {
		snapshot.Warnings = append(snapshot.Warnings,
			fmt.Sprintf("%d more lines on stdout were not protocol messages, and were not kept", l.skipped))
	}
	return err
}

func (l *stdioLink) clue() string {
	if tail := l.server.StderrTail(); tail != "" {
		return "\nits stderr ends with:\n" + tail
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.banners) > 0 {
		return "\nits stdout began with:\n" + l.banners[0]
	}
	return ""
}

func (*stdioLink) accessToken() string { return "" }

func (l *stdioLink) redact(text string) string { return l.server.Redact(text) }

func (l *stdioLink) close() { _ = l.server.Close() }
