package live

import (
	"fmt"
	"slices"
	"strings"

	"mcpadmit/collect/process"
	"mcpadmit/records"
	"mcpadmit/records/shell"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
)

// ConsentError says that a local command has not been agreed to. Show all of it to a person, and
// call Agree if they do. It matches records.ErrInvalid.
type ConsentError struct {
	Server string
	// Command is whole. It and the Facts can hold outside text.
	Command string
	Facts   []admission.Fact
	id      records.Hash
}

func (e *ConsentError) Error() string {
	return fmt.Sprintf("listing %s runs a local command that nobody has agreed to: %s; read it, then pass --yes", e.Server, e.Command)
}

// Is lets errors.Is take the error for records.ErrInvalid.
func (e *ConsentError) Is(target error) bool { return target == records.ErrInvalid }

// Agree stores a consent.
func (c Client) Agree(asked *ConsentError) error {
	entry := c.Ledger.LogEntry(asked.Server, "consent")
	entry.Detail = asked.Command
	return c.Ledger.Write(entry, func(tx *store.Tx) error {
		store.Consents.Put(tx, asked.Server, string(asked.id), *c.Ledger.Statement(asked.Command))
		return nil
	})
}

// RequireConsent takes a launch with its context merged in.
func (c Client) RequireConsent(name string, launch records.Launch) error {
	if !launch.Local() {
		return nil
	}
	id, agreed := records.HashValue(launch), false
	if err := c.Ledger.Read(func(tx *store.Tx) error {
		_, agreed = store.Consents.Get(tx, name, string(id))
		return nil
	}); err != nil || agreed {
		return err
	}
	return &ConsentError{Server: name, Command: launch.String(), Facts: describeLaunch(launch), id: id}
}

func describeLaunch(launch records.Launch) []admission.Fact {
	plan := process.Describe(launch)
	list := func(items []string) string { return strings.Join(items, ", ") }
	var settings []string
	for name, value := range launch.Env {
		if value != records.Variable(name) {
			settings = append(settings, name+"="+string(value))
		}
	}
	slices.Sort(settings)
	facts := []admission.Fact{
		{Label: "problem", Text: plan.Problem, Alarm: true},
		{Label: "program", Text: plan.Program},
		{Label: "folder", Text: launch.Dir},
		{Label: "wrapper", Text: shell.Quote(plan.Wrapper...)},
		{Label: "environment", Text: list(plan.Env)},
		{Label: "with values", Text: list(settings)},
		{Label: "taken from you", Text: list(launch.Variables()), Alarm: true},
	}
	if !plan.Sandboxed {
		facts = append(facts, admission.Fact{Label: "sandbox", Text: "none: " + plan.NoSandbox, Alarm: true})
	} else {
		network := admission.Fact{Label: "network", Text: "none"}
		if len(plan.Hosts) > 0 {
			network = admission.Fact{Label: "network", Text: "only " + list(plan.Hosts), Alarm: true}
		}
		if plan.Network {
			network = admission.Fact{Label: "network", Text: "allowed: " + plan.NetworkReason, Alarm: true}
		}
		facts = append(facts,
			admission.Fact{Label: "sandbox", Text: "a scratch home, the system's folders, and the paths below"},
			admission.Fact{Label: "may read", Text: list(plan.Read)}, admission.Fact{Label: "may write", Text: list(plan.Write), Alarm: true},
			admission.Fact{Label: "withheld", Text: list(plan.Withheld)}, network)
	}
	return slices.DeleteFunc(facts, func(fact admission.Fact) bool { return fact.Text == "" })
}
