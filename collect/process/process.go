// Package process starts a local server: with only its declared environment, inside a sandbox
// where the system has one, and in a process group that ends with it.
package process

import (
	"context"
	"io"
	"sync"
	"time"

	"mcpadmit/collect/internal/redact"
	"mcpadmit/collect/process/internal/egress"
	"mcpadmit/collect/process/internal/spawn"
	"mcpadmit/records"
)

// Options say how a launch is started.
type Options struct {
	// Name is the server's name, for the next step that an error offers.
	Name string
	// Sandbox confines the server as its launch says. Without it the server is started for use
	// and not for listing: nothing confines it, and Close gives it time to finish.
	Sandbox bool
	// Confined starts the server for use, in the built-in sandbox or not at all.
	Confined bool
	// Listed, if set, is how the approved listing was confined. The server gets its home at the same path.
	Listed *records.Confinement
	// Refused, if set, is told of each host that the sandbox refuses.
	Refused func(records.RefusedHost)
}

// finishGrace is the wait at each step of stopping a server that may have work to save or undo.
const finishGrace = time.Second

// Process is a running server.
type Process struct {
	// Stdin and Stdout carry the protocol. Stdout can be read to its end after the server exits.
	Stdin  io.WriteCloser
	Stdout io.Reader

	name        string
	child       *spawn.Child
	grace       time.Duration
	namedPaths  []string
	scratch     string
	releaseHome func()
	relay       *egress.Relay
	secrets     redact.Secrets
	stderr      *tail
	confinement records.Confinement
	programHash func() (records.Hash, error)
	close       func() error
}

// Start runs a launch whose context is already merged in. The end of ctx closes the process.
func Start(ctx context.Context, launch records.Launch, opts Options) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	command, err := resolve(launch, opts.Sandbox)
	if err != nil {
		return nil, err
	}
	p := &Process{name: opts.Name, secrets: command.secrets, stderr: &tail{}, programHash: sync.OnceValues(command.programSHA256)}
	if err := p.start(command, opts); err != nil {
		return nil, err
	}
	go p.programHash() //nolint:errcheck // ProgramSHA256 collects the result.
	p.Stdin, p.Stdout = p.child.Stdin, p.child.Stdout
	stop := sync.OnceValue(func() error {
		p.child.Stop(p.grace)
		return p.leaveSandbox()
	})
	release := context.AfterFunc(ctx, func() { _ = stop() })
	p.close = func() error {
		release()
		return stop()
	}
	return p, nil
}

// Exited is closed once the server has ended and its stderr has been read.
func (p *Process) Exited() <-chan struct{} { return p.child.Exited() }

// ExitErr says how the server ended. It is nil while it runs, and after exit status 0.
func (p *Process) ExitErr() error { return p.child.Err() }

// StderrTail is the end of what the server wrote to stderr, without secrets.
func (p *Process) StderrTail() string { return p.stderr.text(p.secrets) }

// Redact replaces each value that the launch took from the environment by its ${NAME}.
func (p *Process) Redact(text string) string { return p.secrets.Hide(text) }

// Confinement is what really restricts the server.
func (p *Process) Confinement() *records.Confinement { return &p.confinement }

// RefusedHosts lists the hosts that the server has asked for in vain.
func (p *Process) RefusedHosts() []records.RefusedHost {
	if p.relay == nil {
		return nil
	}
	return p.relay.Refusals()
}

// ProgramSHA256 is the function of that name for the running launch. It was begun at Start.
func (p *Process) ProgramSHA256() (records.Hash, error) { return p.programHash() }

// Close ends the server and all that it started. It may be called more than once.
func (p *Process) Close() error { return p.close() }
