//go:build unix

package spawn

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
)

// watchdogScript reads the group's id, then 0 once the group is dead. Its input ends when we die,
// however we die. A parent-death signal would reach only the first process, and only on Linux.
const watchdogScript = `group=0
while read -r line; do group=$line; done
[ "$group" = 0 ] || kill -s KILL -- "-$group"
[ -z "$1" ] || rm -rf -- "$1"`

// group is a session, which also keeps the child away from our terminal.
type group struct {
	id       atomic.Int64
	watchdog *exec.Cmd
	lifeline io.Writer
}

func newGroup(cmd *exec.Cmd, scratch string) (*group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript, "mcpadmit-watchdog", scratch)
	watchdog.Env, watchdog.Dir = []string{"PATH=/usr/bin:/bin"}, "/"
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lifeline, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	g := &group{lifeline: io.Discard}
	// An image without a shell can still run servers.
	if watchdog.Start() == nil {
		g.watchdog, g.lifeline = watchdog, lifeline
	}
	return g, nil
}

func (g *group) adopt(leader *os.Process) error {
	g.id.Store(int64(leader.Pid))
	fmt.Fprintln(g.lifeline, leader.Pid)
	return nil
}

func (g *group) terminate() { signal(g.id.Load(), syscall.SIGTERM) }

// kill signals once, because the id may later belong to somebody else.
func (g *group) kill() {
	signal(g.id.Swap(0), syscall.SIGKILL)
	fmt.Fprintln(g.lifeline, 0)
}

func (g *group) release() {
	if g.watchdog != nil {
		_ = g.watchdog.Process.Kill()
		_ = g.watchdog.Wait()
	}
}

func signal(id int64, which syscall.Signal) {
	if id != 0 {
		_ = syscall.Kill(-int(id), which)
	}
}
