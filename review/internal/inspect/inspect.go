// Package inspect gives package code what it may not do itself: child processes to parse in, and
// packages read from disk. A file that crashes or stalls a parser costs one child, and is unreadable.
package inspect

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"mcpadmit/scoring/code"
)

// Open returns an inspector that parses in child processes, and the function that ends them.
func Open(progress func(done, total int, name string)) (code.Inspector, func()) {
	children := &pool{limits: usualLimits}
	return code.Inspector{Parser: children, Progress: progress}, children.close
}

// pool starts a child whenever none is idle.
type pool struct {
	limits limits
	mutex  sync.Mutex
	idle   []*child
}

type child struct {
	command  *exec.Cmd
	requests *gob.Encoder
	answers  *gob.Decoder
}

// Parse implements code.Parser.
func (p *pool) Parse(ctx context.Context, request code.Request) (code.Parsed, error) {
	c, err := p.take()
	if err != nil {
		return code.Parsed{}, errors.Join(ctx.Err(), fmt.Errorf("cannot start a process to parse in: %w", err))
	}
	allowed, cancel := context.WithTimeout(ctx, p.limits.Time*time.Duration(1+len(request.File.Data)>>20))
	defer cancel()
	spare := context.AfterFunc(allowed, c.kill)
	var parsed code.Parsed
	err = exchange(c, request, &parsed)
	if spare() && err == nil {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.idle = append(p.idle, c)
		return parsed, nil
	}
	c.end()
	reason := "it crashed the parser"
	switch {
	case allowed.Err() != nil:
		reason = "parsing it took too long"
	case c.command.ProcessState.ExitCode() == exitMemory:
		reason = "parsing it took too much memory"
	}
	return code.Unreadable(request.File, reason), ctx.Err()
}

func exchange[Request, Answer any](c *child, request Request, answer *Answer) error {
	if err := c.requests.Encode(request); err != nil {
		return err
	}
	return c.answers.Decode(answer)
}

func (p *pool) take() (*child, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == 0 {
		return start(p.limits)
	}
	c := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return c, nil
}

func (p *pool) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, c := range p.idle {
		c.end()
	}
	p.idle = nil
}

// start waits for the child's first answer, so that a failure to start is never blamed on a file.
func start(given limits) (*child, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := &exec.Cmd{Path: self, Args: []string{childName}, Env: []string{}}
	in, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	c := &child{command, gob.NewEncoder(in), gob.NewDecoder(bufio.NewReader(out))}
	if err := exchange(c, given, new(limits)); err != nil {
		c.end()
		return nil, err
	}
	return c, nil
}

// kill fails only for a child that has ended.
func (c *child) kill() { _ = c.command.Process.Kill() }

func (c *child) end() {
	c.kill()
	_ = c.command.Wait() // It was killed, or has crashed.
}
