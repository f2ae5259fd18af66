package confine

import (
	"fmt"
	"strings"

	"mcpadmit/records"
)

// The Landlock ABI that first restricts each thing.
const (
	abiRefer      = 2
	abiTruncate   = 3
	abiTCP        = 4
	abiIoctl      = 5
	abiScopes     = 6
	abiUnixSocket = 9
	abiUDP        = 10
)

// outcome is the launcher's account of the steps that succeeded.
type outcome struct {
	ABI                                          int
	Namespaces, OwnProc, ReadOnlyMounts, Seccomp bool
	Failure                                      string
}

func (o outcome) confinement(policy Policy) records.Confinement {
	mechanisms := []string{fmt.Sprintf("Landlock ABI %d", o.ABI)}
	switch {
	case o.Namespaces && policy.Network:
		mechanisms = append(mechanisms, "process namespace")
	case o.Namespaces:
		mechanisms = append(mechanisms, "network and process namespaces")
	}
	if o.Seccomp {
		mechanisms = append(mechanisms, "seccomp")
	}
	result := records.Confinement{Mechanism: strings.Join(mechanisms, ", ")}
	note := func(held bool, restriction string) {
		if held {
			result.Enforced = append(result.Enforced, restriction)
		} else {
			result.NotEnforced = append(result.NotEnforced, restriction)
		}
	}
	note(true, "reads only system folders and granted paths")
	note(true, "writes only its scratch home and granted paths")
	note(o.ReadOnlyMounts || o.ABI >= abiTruncate, "cannot truncate other files")
	note(o.ReadOnlyMounts, "cannot change the modes or times of other files")
	note(false, "cannot tell whether other files exist")
	switch {
	case policy.Network:
		note(false, "no network (it was granted, this machine's ports included)")
	case o.Namespaces || o.Seccomp:
		note(true, "no network")
	default:
		note(o.ABI >= abiTCP, "no TCP connect or bind")
		note(o.ABI >= abiUDP, "no UDP")
		note(false, "no other network protocol")
	}
	note(o.ABI >= abiUnixSocket || o.Seccomp, "cannot reach other programs' Unix sockets")
	note(true, "cannot read other processes' memory or environment")
	note(o.OwnProc, "cannot list other processes")
	note(o.Namespaces || o.ABI >= abiScopes, "cannot signal other processes")
	note(o.Namespaces, "no detached process outlives it")
	note(false, "limits on memory, processor time and disk space")
	return result
}
