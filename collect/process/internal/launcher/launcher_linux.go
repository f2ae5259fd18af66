// Package launcher restricts its own process and then becomes another program. It takes over in
// init when the executable is started under Name, so any binary that links it will do. It imports
// little, so that Go runs that init before those of the heavy packages.
package launcher

import (
	"cmp"
	"encoding/gob"
	"fmt"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	// Name selects the launcher when it is the only argument. It talks gob to its parent on parentFD,
	// after one byte that carries its sockets.
	Name     = "mcpadmit-sandbox-launcher"
	parentFD = 3
)

// Order is what the launcher is to become, and under which restrictions.
type Order struct {
	Path, Dir   string
	Args, Env   []string
	Read, Write []string
	// Scratch is a writable folder. ScratchAt, if set, is where it is mounted.
	Scratch, ScratchAt string
	Network            bool
	// Ports are listened on in the private network.
	Ports      []uint16
	Strict     bool
	Namespaces bool
	ABI        int
}

// Outcome is the launcher's account of the steps that succeeded.
type Outcome struct {
	ABI                                          int
	Namespaces, OwnProc, ReadOnlyMounts, Seccomp bool
	Failure                                      string
	// NoNamespaces is set on a failure for want of a right in the namespaces.
	NoNamespaces bool
}

// Go runs init on one fixed thread. Each restriction binds that thread, and exec ends the others.
func init() {
	if len(os.Args) == 1 && os.Args[0] == Name {
		launch(os.NewFile(parentFD, "parent"))
		os.Exit(127)
	}
}

// launch returns only if it fails.
func launch(parent *os.File) {
	var task Order
	if gob.NewDecoder(parent).Decode(&task) != nil {
		return
	}
	answers := gob.NewEncoder(parent)
	result, sockets, err := task.prepareNamespaces()
	noNamespaces := err != nil
	if unix.Sendmsg(parentFD, []byte{0}, unix.UnixRights(sockets...), nil, 0) != nil {
		return
	}
	if err == nil {
		result.Seccomp, err = task.restrictSelf()
	}
	if err == nil {
		err = answers.Encode(result)
	}
	if err == nil {
		// Open files escape Landlock, and our caller may have left us some.
		_ = unix.CloseRange(parentFD, ^uint(0)>>1, unix.CLOSE_RANGE_CLOEXEC)
		unix.CloseOnExec(parentFD)
		err = unix.Exec(task.Path, task.Args, task.Env)
	}
	_ = answers.Encode(Outcome{Failure: err.Error(), NoNamespaces: noNamespaces})
}

// prepareNamespaces does what the system permits, and fails only if ScratchAt or Ports need more.
func (o *Order) prepareNamespaces() (result Outcome, sockets []int, err error) {
	result = Outcome{ABI: o.ABI, Namespaces: o.Namespaces}
	required := o.ScratchAt != "" || len(o.Ports) > 0
	// Landlock is given the folder itself, since another user may own the place where it is mounted.
	o.Write = append(o.Write, o.Scratch)
	if !o.Namespaces {
		return result, nil, nil
	}
	var networkErr error
	if !o.Network {
		sockets, networkErr = o.openNetwork()
	}
	// Until it is cut off, a mount here would spread to the whole machine.
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		if required {
			return result, nil, fmt.Errorf("mount: %w", err)
		}
		return result, sockets, nil
	}
	if sockets != nil {
		networkErr = pointAtResolver(o.Scratch)
	}
	if networkErr != nil && len(o.Ports) > 0 {
		return result, nil, networkErr
	}
	if o.ScratchAt != "" {
		if err := unix.Mount(o.Scratch, o.ScratchAt, "", unix.MS_BIND, ""); err != nil {
			return result, nil, fmt.Errorf("mounting the home: %w", err)
		}
	}
	const inert = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
	result.ReadOnlyMounts = mountReadOnlyExcept(append(slices.Clip(o.Write), cmp.Or(o.ScratchAt, o.Scratch)))
	result.OwnProc = unix.Mount("proc", "/proc", "proc", inert|unix.MS_RDONLY, "") == nil
	if unix.Mount("tmpfs", "/dev/shm", "tmpfs", inert, "size=64m") == nil {
		o.Write = append(o.Write, "/dev/shm")
	}
	return result, sockets, nil
}

func (o Order) restrictSelf() (seccomp bool, err error) {
	if err := os.Chdir(o.Dir); err != nil {
		return false, err
	}
	if err := dropPrivileges(); err != nil {
		return false, fmt.Errorf("dropping privileges: %w", err)
	}
	// A private network leads only to the parent, so it needs no further limit.
	denyNetwork, denyUnix := !o.Network && !o.Namespaces, o.ABI < ABIUnixSocket
	if err := applyLandlock(o, denyNetwork); err != nil {
		return false, fmt.Errorf("applying Landlock: %w", err)
	}
	err = applySeccomp(denyNetwork, denyUnix)
	if err != nil && o.Strict && (denyNetwork || denyUnix) {
		return false, fmt.Errorf("this kernel needs seccomp to limit sockets: %w", err)
	}
	return err == nil, nil
}

// mountReadOnlyExcept stops what Landlock does not: chmod, chown, utime and setxattr.
func mountReadOnlyExcept(writable []string) bool {
	if slices.Contains(writable, "/") ||
		unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}) != nil {
		return false
	}
	allowWrites := &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY}
	for _, path := range writable {
		// A mount that was read-only to begin with stays so, and fails the recursive form.
		if unix.Mount(path, path, "", unix.MS_BIND|unix.MS_REC, "") == nil &&
			unix.MountSetattr(unix.AT_FDCWD, path, unix.AT_RECURSIVE, allowWrites) != nil {
			_ = unix.MountSetattr(unix.AT_FDCWD, path, 0, allowWrites)
		}
	}
	return true
}

// dropPrivileges leaves root only its disregard of file modes, which Landlock still bounds.
func dropPrivileges() error {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	kept := sets[0].Permitted & (1 << unix.CAP_DAC_OVERRIDE)
	sets = [2]unix.CapUserData{{Permitted: kept, Effective: kept}}
	return unix.Capset(&header, &sets[0])
}
