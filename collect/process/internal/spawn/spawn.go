// Package spawn runs a program in a process group or job of its own, and ends all of it.
package spawn

import (
	"errors"
	"io"
	"os"
	"os/exec"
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
	// Scratch is a folder that is removed if we are killed before we can remove it.
	Scratch string
	// Adjust may change the command just before it starts.
	Adjust func(*exec.Cmd)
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
	// A nil Env would pass on all of ours.
	env := append([]string{}, spec.Env...)
	cmd := &exec.Cmd{Path: spec.Path, Args: spec.Args, Env: env, Dir: spec.Dir, Stderr: spec.Stderr, WaitDelay: stderrGrace}
	group, err := newGroup(cmd, spec.Scratch)
	if err != nil {
		return nil, err
	}
	if spec.Adjust != nil {
		spec.Adjust(cmd)
	}
	child := &Child{group: group, exited: make(chan struct{})}
	if err := child.start(cmd); err != nil {
		group.release()
		return nil, err
	}
	go func() {
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			child.err = err
		}
		group.kill()
		close(child.exited)
	}()
	return child, nil
}

func (c *Child) start(cmd *exec.Cmd) error {
	// Cmd.StdoutPipe would be closed by Wait, and unread replies lost.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return err
	}
	defer childStdout.Close() //nolint:errcheck // The child has its own copy.
	c.Stdout, cmd.Stdout = stdout, childStdout
	if c.Stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err == nil {
		err = c.group.adopt(cmd.Process)
	}
	if err != nil {
		c.Stdout.Close()
	}
	return err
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
	c.group.release()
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
