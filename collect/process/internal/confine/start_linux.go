package confine

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"

	"mcpadmit/collect/process/internal/egress"
	"mcpadmit/collect/process/internal/launcher"
	"mcpadmit/collect/process/internal/spawn"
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
func Start(spec spawn.Spec, policy Policy) (box Sandbox, err error) {
	first := asUser
	if os.Geteuid() == 0 {
		first = asAdministrator
	}
	for way := first; way <= withoutNamespaces; way++ {
		if way == withoutNamespaces && (policy.ScratchAt != "" || len(policy.ports()) > 0) {
			return box, fmt.Errorf("%w (%w)", ErrNoNamespaces, err)
		}
		box, err = start(spec, policy, way, launcher.KernelABI())
		if !errors.Is(err, errNoLauncher) {
			break
		}
	}
	return box, err
}

var errNoLauncher = errors.New("the sandbox's launcher did not run")

func (p Policy) ports() (ports []uint16) {
	for _, host := range p.Egress.Hosts {
		if !p.Network && !slices.Contains(ports, host.Port) {
			ports = append(ports, host.Port)
		}
	}
	return ports
}

func start(spec spawn.Spec, policy Policy, way isolation, abi int) (Sandbox, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return Sandbox{}, err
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
		return Sandbox{}, fmt.Errorf("%w: %w", errNoLauncher, err)
	}
	result, sockets, err := converse(ours, launcher.Order{
		Path: spec.Path, Args: spec.Args, Env: spec.Env, Dir: spec.Dir,
		Read: append(presentSystemPaths(), policy.Read...), Write: policy.Write,
		Scratch: spec.Scratch, ScratchAt: policy.ScratchAt, Network: policy.Network, Ports: policy.ports(),
		Strict: policy.Strict, Namespaces: way != withoutNamespaces, ABI: abi,
	})
	if err != nil {
		child.Stop(0)
		return Sandbox{}, err
	}
	box := Sandbox{Child: child, Confinement: account(result, policy)}
	if sockets.Resolver != nil {
		box.Relay = egress.Serve(sockets, policy.Egress)
	}
	return box, nil
}

// converse sends the order. The launcher passes its sockets, answers just before exec, and again if exec fails.
func converse(line *os.File, task launcher.Order) (result launcher.Outcome, sockets egress.Sockets, err error) {
	var files []*os.File
	defer func() {
		for _, file := range files {
			_ = file.Close()
		}
	}()
	answers := gob.NewDecoder(line)
	if err = gob.NewEncoder(line).Encode(task); err == nil {
		files, err = receiveFiles(line)
	}
	if err == nil {
		err = answers.Decode(&result)
	}
	if err != nil {
		return result, sockets, fmt.Errorf("%w: %w", errNoLauncher, err)
	}
	switch err := answers.Decode(&result); {
	case err != nil && !errors.Is(err, io.EOF):
		return result, sockets, err
	case result.NoNamespaces:
		return result, sockets, fmt.Errorf("%w: %s", errNoLauncher, result.Failure)
	case result.Failure != "":
		return result, sockets, errors.New(result.Failure)
	case len(files) == 0:
		return result, sockets, nil
	}
	sockets, err = asSockets(files, len(task.Ports))
	return result, sockets, err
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
		attributes.AmbientCaps = []uintptr{
			unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE, unix.CAP_NET_RAW,
		}
	}
}
