package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// approval is one context of one record, with what the gate has seen to differ from it.
type approval struct {
	digest   records.Hash
	server   string
	launch   records.Launch
	lock     *records.Lock
	confined bool
	allow    records.Allowances
	context  records.AdmittedContext
	served   records.Listing
	leftOut  uriPatterns

	mu sync.Mutex
	// drifted and stopped only grow: a change that reverts clears nothing.
	drifted  map[records.Ref]bool
	stopped  error
	reported map[string]bool
}

func newApproval(record records.Record, label string) (*approval, error) {
	admitted, err := record.ContextToServe(label)
	if err != nil {
		return nil, err
	}
	served := record.Served(admitted)
	if !record.Launch.Local() && cmp.Or(admitted.ProtocolVersion, rpc.Modern) == rpc.Modern {
		// The gate is the HTTP client that must drop them.
		served = slices.DeleteFunc(served, func(d records.Definition) bool { return d.HeaderProblem() != "" })
	}
	leftOut, err := leftOutURIs(admitted.ExcludedText)
	if err != nil {
		return nil, err
	}
	return &approval{
		digest: record.Digest, server: record.Server, launch: record.Launch, lock: record.Lock, allow: record.Allow,
		confined: record.Confined, context: admitted, served: served,
		leftOut: leftOut, drifted: map[records.Ref]bool{}, reported: map[string]bool{},
	}, nil
}

func (a *approval) stoppedBy(triggers []records.Trigger) error {
	for _, trigger := range triggers {
		if trigger.Kind.StopsAllCalls() {
			a.stopCalls(trigger.Kind)
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.stopped
}

func (a *approval) stopCalls(why records.ChangeKind) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stopped == nil {
		a.stopped = fmt.Errorf("all calls to %s are stopped (%s); ask its reviewer to review it again", a.server, why)
	}
}

func (a *approval) isOtherProgram(program records.Hash) bool {
	return a.context.ProgramSHA256 != "" && program != a.context.ProgramSHA256
}

// compare notes the definitions that a live listing lacks or has changed, and reports whether it
// differs from the approved one in a way that has not been reported.
func (a *approval) compare(live records.Snapshot) (unreported bool) {
	listing, _ := a.context.Align(live)
	a.mu.Lock()
	for _, approved := range a.context.Definitions {
		if now, _ := listing.Find(approved.Ref); approved.Pinned() && now.SHA256 != approved.SHA256 {
			a.drifted[approved.Ref] = true
		}
	}
	a.mu.Unlock()
	pin := listing.PinSHA256()
	differs := pin != a.context.Definitions.PinSHA256() || a.isOtherProgram(live.ProgramSHA256) ||
		a.context.ProtocolVersion != "" &&
			(live.ProtocolVersion != a.context.ProtocolVersion || live.CacheScope != a.context.CacheScope)
	return differs && a.isNewDifference(fmt.Sprintln(pin, live.ProgramSHA256, live.ProtocolVersion, live.CacheScope))
}

func (a *approval) isNewDifference(difference string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	seen := a.reported[difference]
	a.reported[difference] = true
	return !seen
}

// permits says why a request about the definition may not be relayed now.
func (s state) permits(ref records.Ref) error {
	if s.stopped != nil {
		return s.stopped
	}
	s.mu.Lock()
	drifted := s.drifted[ref]
	s.mu.Unlock()
	if drifted || slices.ContainsFunc(s.triggers, func(t records.Trigger) bool { return s.concerns(t, ref) }) {
		return fmt.Errorf("the %s %q has changed since %s was approved; ask its reviewer to review it again%s",
			ref.Kind, ref.Name, s.server, s.otherSetting())
	}
	return nil
}

func (s state) concerns(trigger records.Trigger, ref records.Ref) bool {
	switch ref.Kind {
	case records.KindTool:
		// That another context gained the tool says nothing against its approved text.
		elsewhere := trigger.Kind == records.ToolAdded && trigger.Context != s.context.Label
		return trigger.Tool == ref.Name && ref.Name != "" && !elsewhere
	case records.KindPrompt:
		return trigger.Kind == records.PromptsChanged && trigger.Name == ref.Name
	default:
		return trigger.Kind == records.ResourcesChanged && trigger.Name == ref.Name && ref.Name != ""
	}
}

// covers reports whether the record lets a client use the definition at all.
func (a *approval) covers(ref records.Ref) bool {
	if _, served := a.served.Find(ref); served || ref.Kind != records.KindResource {
		return served
	}
	if a.leftOut.match(ref.Name) {
		return false
	}
	if !ref.Pinned() {
		return true
	}
	// A ui:// resource need not be listed, if approved text leads to it.
	quoted := string(rpc.Quote(ref.Name))
	return slices.ContainsFunc(a.served, func(d records.Definition) bool {
		prefix, _, _ := strings.Cut(d.Name, "{")
		return d.Kind == records.KindTool && strings.Contains(d.Body, quoted) ||
			d.Kind == records.KindTemplate && len(prefix) > len("ui://") && strings.HasPrefix(ref.Name, prefix)
	})
}

func (a *approval) serverInfo() []byte {
	if info, found := a.served.Find(records.Ref{Kind: records.KindServerInfo}); found {
		return info.JSON()
	}
	return rpc.Object{}.With("name", rpc.Quote(a.server)).With("version", rpc.Quote(a.digest.Short())).JSON()
}

func (a *approval) capabilities() rpc.Object {
	stored, _ := a.served.Find(records.Ref{Kind: records.KindCapabilities})
	return rpc.ObjectOf(stored.JSON())
}

func (a *approval) offersPrompts() bool {
	return a.capabilities().Get("prompts") != nil || len(a.served.Of(records.KindPrompt)) > 0
}

// greeting is what discover and initialize share. It advertises only what the gate can pass.
func (a *approval) greeting() rpc.Object {
	approved, announced := a.capabilities(), []byte(`{"listChanged":true}`)
	capabilities := rpc.Object{}.With("tools", announced)
	if a.offersPrompts() {
		capabilities = capabilities.With("prompts", announced)
	}
	if a.allow.Resources && approved.Get("resources") != nil {
		resources := rpc.ObjectOf(announced)
		if a.offersSubscriptions() {
			resources = resources.With("subscribe", []byte("true"))
		}
		capabilities = capabilities.With("resources", resources.JSON())
	}
	if a.allow.Logging && approved.Get("logging") != nil {
		capabilities = capabilities.With("logging", []byte("{}"))
	}
	if approved.Get("completions") != nil {
		capabilities = capabilities.With("completions", []byte("{}"))
	}
	greeting := rpc.Object{}.With("capabilities", capabilities.JSON())
	if instructions, found := a.served.Find(records.Ref{Kind: records.KindInstructions}); found {
		greeting = greeting.With("instructions", instructions.JSON())
	}
	return greeting
}
