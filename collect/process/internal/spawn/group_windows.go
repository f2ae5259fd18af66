package spawn

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a job object. Windows kills its processes when its handle closes, even if we crash.
type group struct {
	job  windows.Handle
	kill func()
}

func newGroup(cmd *exec.Cmd, _ string) (*group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
	if isBatch(cmd.Path) {
		system, err := windows.GetSystemDirectory()
		if err != nil {
			return nil, err
		}
		if cmd.SysProcAttr.CmdLine, err = batchCommandLine(cmd.Path, cmd.Args[1:]); err != nil {
			return nil, err
		}
		cmd.Path = filepath.Join(system, "cmd.exe")
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &group{job: job, kill: sync.OnceFunc(func() { _ = windows.CloseHandle(job) })}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		g.kill()
		return nil, err
	}
	return g, nil
}

func (g *group) adopt(leader *os.Process) error {
	var assignErr error
	err := leader.WithHandle(func(handle uintptr) {
		assignErr = windows.AssignProcessToJobObject(g.job, windows.Handle(handle))
	})
	if err = cmp.Or(err, assignErr); err != nil {
		_ = leader.Kill()
	}
	return err
}

// terminate kills, because Windows has no polite signal for a process without our console.
func (g *group) terminate() { g.kill() }

func (g *group) release() { g.kill() }
