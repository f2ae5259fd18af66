package confine

import (
	"fmt"
	"path/filepath"
	"strings"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// systemPaths are what runtimes read. /etc is taken piecemeal, because root could read its keys.
// Landlock itself keeps the environment and memory of outside processes in /proc closed.
const systemPaths = `/usr /bin /sbin /lib /lib32 /lib64 /nix/store /gnu/store /proc
	/sys/devices/system/cpu /sys/devices/system/node /sys/fs/cgroup /sys/kernel/mm
	/etc/ld.so.* /etc/ld-musl* /etc/alternatives /etc/passwd /etc/group /etc/nsswitch.conf /etc/os-release
	/etc/debian_version /etc/alpine-release /etc/lsb-release /etc/localtime /etc/timezone /etc/locale.alias /etc/mime.types
	/etc/hosts /etc/host.conf /etc/resolv.conf /etc/gai.conf /etc/services /etc/protocols
	/etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/ca-bundle.pem /etc/ssl/openssl.cnf /etc/ca-certificates /var/lib/ca-certificates
	/etc/pki/ca-trust /etc/pki/tls/certs /etc/pki/tls/openssl.cnf /etc/crypto-policies
	/etc/python* /etc/java* /etc/perl /etc/php* /etc/dotnet /etc/fonts`

const devices = "/dev/null /dev/zero /dev/full /dev/random /dev/urandom"

const (
	readAccess = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSReadDir
	// fileAccess is all that can be said of something that is not a folder.
	fileAccess = ll.AccessFSExecute | ll.AccessFSReadFile | ll.AccessFSWriteFile | ll.AccessFSTruncate |
		ll.AccessFSIoctlDev | ll.AccessFSResolveUnix
)

func landlockABI() int {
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
		HandledAccessFS: (ll.AccessFSRefer - 1) | since(abiRefer, ll.AccessFSRefer) | since(abiTruncate, ll.AccessFSTruncate) |
			since(abiIoctl, ll.AccessFSIoctlDev) | since(abiUnixSocket, ll.AccessFSResolveUnix),
		Scoped: since(abiScopes, ll.ScopeAbstractUnixSocket|ll.ScopeSignal),
	}
	if denyNetwork {
		handled.HandledAccessNet = since(abiTCP, ll.AccessNetBindTCP|ll.AccessNetConnectTCP) |
			since(abiUDP, ll.AccessNetBindUDP|ll.AccessNetConnectSendUDP)
	}
	return handled
}

func applyLandlock(policy Policy, abi int, denyNetwork bool) error {
	handled := handledBy(abi, denyNetwork)
	ruleset, err := ll.LandlockCreateRuleset(&handled, 0)
	if err != nil {
		return err
	}
	readable := policy.Read
	for pattern := range strings.FieldsSeq(systemPaths) {
		matches, _ := filepath.Glob(pattern)
		readable = append(readable, matches...)
	}
	for _, rule := range []struct {
		paths  []string
		access uint64
	}{
		{readable, readAccess},
		{strings.Fields(devices), ll.AccessFSReadFile | ll.AccessFSWriteFile},
		{policy.Write, handled.HandledAccessFS &^ (ll.AccessFSMakeChar | ll.AccessFSMakeBlock)},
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
		return nil //nolint:nilerr // What cannot be opened stays denied.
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
