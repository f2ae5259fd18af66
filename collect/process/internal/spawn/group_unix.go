//go:build unix

package spawn

import (
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
)

// group is a session, which also keeps the child away from our terminal.
type group struct{ id atomic.Int64 }

func newGroup(cmd *exec.Cmd) (*group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return &group{}, nil
}

func (g *group) adopt(leader *os.Process) error {
	g.id.Store(int64(leader.Pid))
	return nil
}

func (g *group) terminate() { signal(g.id.Load(), syscall.SIGTERM) }

// kill signals once, because the id may later belong to somebody else.
func (g *group) kill() { signal(g.id.Swap(0), syscall.SIGKILL) }

func signal(id int64, which syscall.Signal) {
	if id != 0 {
		_ = syscall.Kill(-int(id), which)
	}
}
