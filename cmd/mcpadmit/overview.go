package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/records/shell"
	"mcpadmit/review"
)

func launchFields(server records.Server) []field {
	launch := server.Launch
	target := field{label: "url", text: launch.String()}
	if launch.Local() {
		target.label = "command"
	}
	return []field{
		target,
		{label: "folder", text: launch.Dir},
		{label: "environment", text: join(slices.Sorted(maps.Keys(launch.Env)))},
		{label: "headers", text: join(slices.Sorted(maps.Keys(launch.Headers)))},
		{label: "registry", text: strings.TrimSuffix(server.RegistryName+"@"+server.RegistryVersion, "@")},
		{label: "operator", text: server.Operator},
		{label: "category", text: server.Category},
		{label: "submitter", text: server.Submitter},
		{label: "docs", text: each(server.Docs)},
	}
}

// each puts every item on a line of its own.
func each(items []string) string {
	return strings.Join(mapped(items, safe.Line), "\n")
}

// standingFields give a server's status, and what comes next.
func standingFields(overview review.Overview) []field {
	status := string(overview.Status)
	if overview.ReviewStatus != overview.Status && overview.ReviewStatus != records.StatusApproved {
		status += " (the open review: " + string(overview.ReviewStatus) + ")"
	}
	if overview.Archived {
		status += ", archived"
	}
	return []field{
		{"status", status, statusTone(overview.Status)},
		{label: "reviewer", text: overview.Reviewer}, {label: "owner", text: overview.Owner},
		{"warnings", each(overview.Warnings), toneWarn},
		{label: "next step", text: safe.Line(overview.NextStep)},
		{label: "run", text: nextCommand(overview)},
	}
}

// nextCommand is the command that takes the next step, or "".
func nextCommand(overview review.Overview) string {
	words := []string{"mcpadmit", "review", overview.Name}
	switch {
	case overview.Exposed && !overview.Frozen:
		words[1] = "freeze"
	case overview.ReviewStatus == records.StatusAwaitingSignOff:
		words = []string{"mcpadmit", "export", overview.Name, "--format", "request"}
	case overview.ReviewStatus != records.StatusDraft:
		return ""
	case len(overview.Blockers) == 0:
		words = []string{"mcpadmit", "sign", overview.Name, "--role", "security"}
	case overview.Blockers[0].Code == review.BlockerNotLocked:
		words[1] = "lock"
	case overview.Blockers[0].NeedsCapture():
		words[1] = "capture"
		if label := overview.Blockers[0].Context; label != "" && label != records.DefaultContext {
			words = append(words, "--context", label)
		}
	}
	return shell.Quote(words...)
}

func contextFields(context review.ContextOverview) []field {
	if context.Snapshot == 0 {
		return []field{{label: "snapshot", text: "none yet"}}
	}
	protocol := cmp.Or(context.ProtocolVersion, "unknown")
	if context.Transport != "" {
		protocol += " over " + string(context.Transport)
	}
	if context.CacheScope != "" {
		protocol += ", cacheScope " + string(context.CacheScope)
	}
	var needTasks string
	if len(context.RequireTasks) > 0 {
		needTasks = join(context.RequireTasks) + " (the gate relays no tasks)"
	}
	var dropped []string
	for _, tool := range slices.Sorted(maps.Keys(context.DroppedOverHTTP)) {
		dropped = append(dropped, tool+": "+context.DroppedOverHTTP[tool])
	}
	fields := []field{
		{label: "snapshot", text: fmt.Sprintf("%d (%s), %s, %s", context.Snapshot, context.Source, records.Count(context.ToolCount, "tool"), moment(context.CapturedAt))},
		{label: "protocol", text: protocol},
		{label: "set hash", text: string(context.SetSHA256)},
		{label: "instructions", text: string(context.InstructionsSHA256)},
		{label: "scopes", text: join(context.GrantedScopes)},
		{"not in all", safe.Line(join(context.NotInEveryContext)), toneWarn},
		{"differs", safe.Line(join(context.DiffersByContext)), toneWarn},
		{"HTTP drops", each(dropped), toneWarn},
		{"not via gate", safe.Line(needTasks), toneWarn},
		{label: "banners", text: each(context.Banners)},
		{"warnings", each(context.Warnings), toneWarn},
		refusedHostsField(context.RefusedHosts),
	}
	if confinement := context.Confinement; confinement != nil {
		fields = append(fields, field{label: "sandbox", text: confinement.Mechanism},
			field{label: "enforced", text: each(confinement.Enforced)}, field{"not enforced", each(confinement.NotEnforced), toneWarn})
	}
	return fields
}

func printBlockers(p *printer, blockers []review.Blocker) {
	p.heading("%s", records.Count(len(blockers), "blocker"))
	for _, blocker := range blockers {
		p.item("%s [%s]", safe.Line(blocker.Message), blocker.Code)
	}
}

// printOutcome says what an action did to a server, and where it now stands.
func (a *app) printOutcome(c *review.Case, format string, args ...any) error {
	overview := c.Overview()
	return result(a, overview, func(p *printer) {
		p.heading(format, args...)
		p.fields(standingFields(overview))
	})
}
