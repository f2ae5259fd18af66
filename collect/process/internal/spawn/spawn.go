// Package spawn runs a program in a process group or job of its own, and ends all of it.
package spawn

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// stderrGrace bounds the wait for the last words of a program whose stderr a stray child holds open.
const stderrGrace = 200 * time.Millisecond

// Spec is a program to run.
type Spec struct {
	Path   string
	Args   []string
	Env    []string
	Dir    string
	Stderr io.Writer
	// Start replaces Cmd.Start. It is called on a thread that nothing else will ever use, so it
	// may restrict that thread for the child to inherit.
	Start func(*exec.Cmd) error
}

// Child is a running program.
type Child struct {
	Stdin  io.WriteCloser
	Stdout io.ReadCloser

	group  *group
	exited chan struct{}
	err    error
}

// Start runs the program. When it exits, whatever it left behind is killed.
func Start(spec Spec) (*Child, error) {
	cmd := &exec.Cmd{Path: spec.Path, Args: spec.Args, Env: spec.Env, Dir: spec.Dir, Stderr: spec.Stderr, WaitDelay: stderrGrace}
	// Cmd.StdoutPipe would be closed by Wait, and unread replies lost.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childStdout.Close() //nolint:errcheck // The child has its own copy.
	cmd.Stdout = childStdout
	child := &Child{Stdout: stdout, exited: make(chan struct{})}
	if child.group, err = newGroup(cmd); err == nil {
		if spec.Start == nil {
			spec.Start = (*exec.Cmd).Start
		}
		started := make(chan error)
		go child.run(cmd, spec.Start, started)
		err = <-started
	}
	if err != nil {
		child.Stdout.Close()
		return nil, err
	}
	return child, nil
}

func (c *Child) run(cmd *exec.Cmd, start func(*exec.Cmd) error, started chan<- error) {
	// Never unlocked: the thread ends with this goroutine, and not before the child does.
	runtime.LockOSThread()
	var err error
	if c.Stdin, err = cmd.StdinPipe(); err == nil {
		err = start(cmd)
	}
	if err == nil {
		err = c.group.adopt(cmd.Process)
	}
	started <- err
	if err == nil {
		c.err = cmd.Wait()
	}
	c.group.kill()
	close(c.exited)
}

// Exited is closed once the program has ended and its stderr has been read.
func (c *Child) Exited() <-chan struct{} { return c.exited }

// Err says how the program ended. It is nil while it runs.
func (c *Child) Err() error {
	select {
	case <-c.exited:
		return c.err
	default:
		return nil
	}
}

// Stop closes stdin, then asks the group to end, then kills it, waiting up to grace between steps.
func (c *Child) Stop(grace time.Duration) {
	c.Stdin.Close()
	if grace > 0 && !c.endsWithin(grace) {
		c.group.terminate()
		c.endsWithin(grace)
	}
	c.group.kill()
	<-c.exited
	c.Stdout.Close()
}

func (c *Child) endsWithin(wait time.Duration) bool {
	select {
	case <-c.exited:
		return true
	case <-time.After(wait):
		return false
	}
}
