package launcher

import (
	"fmt"
	"strings"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The Landlock ABI that first restricts each thing.
const (
	ABIRefer      = 2
	ABITruncate   = 3
	ABITCP        = 4
	ABIIoctl      = 5
	ABIScopes     = 6
	ABIUnixSocket = 9
	ABIUDP        = 10
)

const devices = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom"

const (
	readAccess = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSReadDir
	// fileAccess is all that can be said of something that is not a folder.
	fileAccess = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate |
		ll.AccessFSIoctlDev | ll.AccessFSResolveUnix
)

// KernelABI is the version of Landlock that this kernel offers, or 0.
func KernelABI() int {
	abi, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return abi
}

// handledBy is everything that a Landlock ABI can deny.
func handledBy(abi int, denyNetwork bool) ll.RulesetAttr {
	since := func(first int, rights uint64) uint64 {
		if abi < first {
			return 0
		}
		return rights
	}
	handled := ll.RulesetAttr{
		HandledAccessFS: (ll.AccessFSRefer - 1) | since(ABIRefer, ll.AccessFSRefer) | since(ABITruncate, ll.AccessFSTruncate) |
			since(ABIIoctl, ll.AccessFSIoctlDev) | since(ABIUnixSocket, ll.AccessFSResolveUnix),
		Scoped: since(ABIScopes, ll.ScopeAbstractUnixSocket|ll.ScopeSignal),
	}
	if denyNetwork {
		handled.HandledAccessNet = since(ABITCP, ll.AccessNetBindTCP|ll.AccessNetConnectTCP) |
			since(ABIUDP, ll.AccessNetBindUDP|ll.AccessNetConnectSendUDP)
	}
	return handled
}

func applyLandlock(order Order, denyNetwork bool) error {
	handled := handledBy(order.ABI, denyNetwork)
	ruleset, err := ll.LandlockCreateRuleset(&handled, 0)
	if err != nil {
		return err
	}
	for _, rule := range []struct {
		paths  []string
		access uint64
	}{
		{order.Read, readAccess},
		{strings.Fields(devices), ll.AccessFSReadFile | ll.AccessFSWriteFile},
		{order.Write, handled.HandledAccessFS &^ (ll.AccessFSMakeChar | ll.AccessFSMakeBlock)},
	} {
		for _, path := range rule.paths {
			if err := allow(ruleset, path, rule.access); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	return ll.LandlockRestrictSelf(ruleset, 0)
}

func allow(ruleset int, path string, access uint64) error {
	file, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil // What cannot be opened stays denied.
	}
	defer unix.Close(file) //nolint:errcheck // It only names the path.
	var status unix.Stat_t
	if err := unix.Fstat(file, &status); err != nil {
		return err
	}
	if status.Mode&unix.S_IFMT != unix.S_IFDIR {
		access &= fileAccess
	}
	return ll.LandlockAddPathBeneathRule(ruleset, &ll.PathBeneathAttr{AllowedAccess: access, ParentFd: file}, 0)
}
