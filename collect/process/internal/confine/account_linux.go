package confine

import (
	"fmt"
	"strings"

	"mcpadmit/collect/process/internal/launcher"
	"mcpadmit/records"
)

// account words what the launcher achieved, and what it did not.
func account(o launcher.Outcome, policy Policy) records.Confinement {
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
	note(o.ReadOnlyMounts || o.ABI >= launcher.ABITruncate, "cannot truncate other files")
	note(o.ReadOnlyMounts, "cannot change the modes or times of other files")
	note(false, "cannot tell whether other files exist")
	switch {
	case policy.Network:
		note(false, "no network (it was granted, this machine's ports included)")
	case len(policy.Egress.Hosts) > 0:
		note(true, "reaches only the granted hosts")
	case o.Namespaces || o.Seccomp:
		note(true, "no network")
	default:
		note(o.ABI >= launcher.ABITCP, "no TCP connect or bind")
		note(o.ABI >= launcher.ABIUDP, "no UDP")
		note(false, "no other network protocol")
	}
	note(o.ABI >= launcher.ABIUnixSocket || o.Seccomp, "cannot reach other programs' Unix sockets")
	note(true, "cannot read other processes' memory or environment")
	note(o.OwnProc, "cannot list other processes")
	note(o.Namespaces || o.ABI >= launcher.ABIScopes, "cannot signal other processes")
	note(o.Namespaces, "no detached process outlives it")
	note(false, "limits on memory, processor time and disk space")
	return result
}
