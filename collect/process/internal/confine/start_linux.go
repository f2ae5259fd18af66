package confine

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"

	"mcpadmit/collect/process/internal/launcher"
	"mcpadmit/collect/process/internal/spawn"
	"mcpadmit/records"
)

// Available says why there is no sandbox here, or is nil.
func Available() error {
	if launcher.KernelABI() == 0 {
		return errors.New("this kernel offers no Landlock (Linux 5.13 or later, with it enabled)")
	}
	return nil
}

// isolation is a way of getting namespaces.
type isolation int

const (
	asAdministrator isolation = iota
	asUser
	withoutNamespaces
)

// Start runs the program under the policy, with namespaces if the system permits them.
func Start(spec spawn.Spec, policy Policy) (child *spawn.Child, confinement records.Confinement, err error) {
	first := asUser
	if os.Geteuid() == 0 {
		first = asAdministrator
	}
	for way := first; way <= withoutNamespaces; way++ {
		child, confinement, err = start(spec, policy, way, launcher.KernelABI())
		if !errors.Is(err, errNoLauncher) {
			break
		}
	}
	return child, confinement, err
}

var errNoLauncher = errors.New("the sandbox's launcher did not run")

func start(spec spawn.Spec, policy Policy, way isolation, abi int) (*spawn.Child, records.Confinement, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, records.Confinement{}, err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "launcher"), os.NewFile(uintptr(ends[1]), "parent")
	defer ours.Close() //nolint:errcheck // Nothing is buffered.
	// The server's environment travels in the order, so that LD_PRELOAD and the like cannot act on the launcher.
	child, err := spawn.Start(spawn.Spec{
		Path: "/proc/self/exe", Args: []string{launcher.Name}, Stderr: spec.Stderr, Scratch: spec.Scratch,
		Adjust: func(cmd *exec.Cmd) {
			cmd.ExtraFiles = []*os.File{theirs}
			way.apply(cmd.SysProcAttr, policy)
		},
	})
	_ = theirs.Close()
	if err != nil {
		return nil, records.Confinement{}, fmt.Errorf("%w: %w", errNoLauncher, err)
	}
	result, err := converse(ours, launcher.Order{
		Path: spec.Path, Args: spec.Args, Env: spec.Env, Dir: spec.Dir,
		Read: append(presentSystemPaths(), policy.Read...), Write: policy.Write, Network: policy.Network,
		Namespaces: way != withoutNamespaces, ABI: abi,
	})
	if err != nil {
		child.Stop(0)
		return nil, records.Confinement{}, err
	}
	return child, account(result, policy), nil
}

// converse sends the order. The launcher answers just before exec, and again if exec fails.
func converse(line io.ReadWriter, task launcher.Order) (launcher.Outcome, error) {
	var result launcher.Outcome
	answers := gob.NewDecoder(line)
	err := gob.NewEncoder(line).Encode(task)
	if err == nil {
		err = answers.Decode(&result)
	}
	if err != nil {
		return result, fmt.Errorf("%w: %w", errNoLauncher, err)
	}
	if err := answers.Decode(&result); err != nil && !errors.Is(err, io.EOF) {
		return result, err
	}
	if result.Failure != "" {
		return result, errors.New(result.Failure)
	}
	return result, nil
}

func (way isolation) apply(attributes *syscall.SysProcAttr, policy Policy) {
	if way == withoutNamespaces {
		return
	}
	attributes.Cloneflags = unix.CLONE_NEWPID | unix.CLONE_NEWNS | unix.CLONE_NEWIPC
	if !policy.Network {
		attributes.Cloneflags |= unix.CLONE_NEWNET
	}
	if way == asUser {
		attributes.Cloneflags |= unix.CLONE_NEWUSER
		attributes.UidMappings = []syscall.SysProcIDMap{{ContainerID: os.Geteuid(), HostID: os.Geteuid(), Size: 1}}
		attributes.GidMappings = []syscall.SysProcIDMap{{ContainerID: os.Getegid(), HostID: os.Getegid(), Size: 1}}
		attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN}
	}
}
