// Package confine starts a program inside the kernel's own sandbox and reports what took effect.
//
// Landlock restricts the caller and cannot be undone, so the work is done by a launcher: this very
// executable, started again, which confines itself and then becomes the program.
package confine

import (
	"errors"

	"mcpadmit/collect/process/internal/egress"
	"mcpadmit/collect/process/internal/spawn"
	"mcpadmit/records"
)

// Policy is what the program may reach beyond the system's own folders and its spawn.Spec's Scratch.
type Policy struct {
	Read, Write []string
	// Network opens all of it. Otherwise Egress says what can be reached.
	Network bool
	Egress  egress.Rules
	// ScratchAt, if set, is a folder at which the program finds its scratch folder.
	ScratchAt string
	// Strict refuses to start where the network or other programs' sockets would stay open.
	Strict bool
}

// ErrNoNamespaces marks a policy with hosts or ScratchAt, on a system that does not permit them.
var ErrNoNamespaces = errors.New("this system permits no private mounts or network")

// Sandbox is a running program with what confines it.
type Sandbox struct {
	Child       *spawn.Child
	Confinement records.Confinement
	// Relay is nil where the program has no private network. The caller closes it.
	Relay *egress.Relay
}
