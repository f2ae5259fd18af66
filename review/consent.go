package review

import (
	"fmt"
	"slices"
	"strings"

	"mcpadmit/collect/process"
	"mcpadmit/records"
	"mcpadmit/records/store"
)

// ConsentError says that a local command has not been agreed to. Show all of it to a person, and
// call Agree if they do. It matches records.ErrInvalid.
type ConsentError struct {
	Server string
	// Command is whole. It and the Facts can hold outside text.
	Command string
	Facts   []Fact
	id      records.Hash
}

func (e *ConsentError) Error() string {
	return fmt.Sprintf("listing %s runs a local command that nobody has agreed to: %s; read it, then pass --yes", e.Server, e.Command)
}

// Is lets errors.Is take the error for records.ErrInvalid.
func (e *ConsentError) Is(target error) bool { return target == records.ErrInvalid }

// Agree records a person's consent to exactly the command, environment and grants that were shown.
func (w *Workbench) Agree(asked *ConsentError) error {
	entry := w.logEntry(asked.Server, "consent")
	entry.Detail = asked.Command
	return w.store.Write(entry, func(tx *store.Tx) error {
		store.Consents.Put(tx, asked.Server, string(asked.id), *w.statement(asked.Command))
		return nil
	})
}

// requireConsent takes a launch with its context merged in.
func (w *Workbench) requireConsent(name string, launch records.Launch) error {
	if !launch.Local() {
		return nil
	}
	id, agreed := records.HashValue(launch), false
	if err := w.store.Read(func(tx *store.Tx) error {
		_, agreed = store.Consents.Get(tx, name, string(id))
		return nil
	}); err != nil || agreed {
		return err
	}
	return &ConsentError{Server: name, Command: launch.String(), Facts: describeLaunch(launch), id: id}
}

func describeLaunch(launch records.Launch) []Fact {
	plan := process.Describe(launch)
	list := func(items []string) string { return strings.Join(items, ", ") }
	var settings []string
	for name, value := range launch.Env {
		if value != records.Variable(name) {
			settings = append(settings, name+"="+string(value))
		}
	}
	slices.Sort(settings)
	facts := []Fact{
		{"problem", plan.Problem, true},
		{Label: "program", Text: plan.Program},
		{Label: "folder", Text: launch.Dir},
		{Label: "wrapper", Text: records.Launch{Command: plan.Wrapper}.String()},
		{Label: "environment", Text: list(plan.Env)},
		{Label: "with values", Text: list(settings)},
		{"taken from you", list(launch.Variables()), true},
	}
	if !plan.Sandboxed {
		facts = append(facts, Fact{"sandbox", "none: " + plan.NoSandbox, true})
	} else {
		network := Fact{Label: "network", Text: "none"}
		if plan.Network {
			network = Fact{"network", "allowed: " + plan.NetworkReason, true}
		}
		facts = append(facts,
			Fact{Label: "sandbox", Text: "a scratch home, the system's folders, and the paths below"},
			Fact{Label: "may read", Text: list(plan.Read)}, Fact{"may write", list(plan.Write), true},
			Fact{Label: "withheld", Text: list(plan.Withheld)}, network)
	}
	return slices.DeleteFunc(facts, func(fact Fact) bool { return fact.Text == "" })
}
