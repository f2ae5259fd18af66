package launcher

import (
	"errors"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets into struct seccomp_data, on a little-endian machine.
const (
	callNumber     = 0
	callArch       = 4
	firstArgument  = 16
	secondArgument = 24
)

type filter = []unix.SockFilter

// applySeccomp closes what an older Landlock or a missing namespace leaves open. Above all that
// is Unix sockets, through which a session bus or a container daemon would run anything.
func applySeccomp(denyNetwork, denyUnix bool) error {
	arch, known := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !known {
		return errors.ErrUnsupported
	}
	allowed, denied, absent := verdict(unix.SECCOMP_RET_ALLOW), refusal(unix.EACCES), refusal(unix.ENOSYS)
	unless := func(deny bool) filter {
		if deny {
			return denied
		}
		return allowed
	}
	const x32Calls, typeBits = 0x40000000, 0xf
	program := slices.Concat(
		load(callArch), filter{{Code: unix.BPF_JMP | unix.BPF_JEQ, K: arch, Jt: 1}}, absent,
		load(callNumber), filter{{Code: unix.BPF_JMP | unix.BPF_JGE, K: x32Calls, Jf: 1}}, absent,
		// io_uring makes sockets without these calls, and the kernel's keyring holds the user's tickets.
		when(unix.SYS_IO_URING_SETUP, absent),
		when(unix.SYS_KEYCTL, absent), when(unix.SYS_ADD_KEY, absent), when(unix.SYS_REQUEST_KEY, absent),
		when(unix.SYS_SOCKET, load(firstArgument),
			when(unix.AF_UNIX, unless(denyUnix)),
			when(unix.AF_INET, unless(denyNetwork)), when(unix.AF_INET6, unless(denyNetwork)),
			when(unix.AF_NETLINK, allowed), denied),
		// One of a pair of datagram sockets can be aimed elsewhere.
		when(unix.SYS_SOCKETPAIR, load(secondArgument), filter{{Code: unix.BPF_ALU | unix.BPF_AND, K: typeBits}},
			when(unix.SOCK_STREAM, allowed), when(unix.SOCK_SEQPACKET, allowed), unless(denyUnix)),
		allowed,
	)
	header := unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&header)))
	if errno != 0 {
		return errno
	}
	return nil
}

func load(offset uint32) filter {
	return filter{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

// when runs the steps, which must end in a verdict, if the loaded word has the value.
func when(value uint32, steps ...filter) filter {
	body := slices.Concat(steps...)
	return append(filter{{Code: unix.BPF_JMP | unix.BPF_JEQ, K: value, Jf: uint8(len(body))}}, body...)
}

func verdict(action uint32) filter { return filter{{Code: unix.BPF_RET, K: action}} }

func refusal(errno unix.Errno) filter { return verdict(unix.SECCOMP_RET_ERRNO | uint32(errno)) }
