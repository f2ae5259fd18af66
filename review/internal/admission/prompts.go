package admission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/phrase"
)

func outcome(answer *bool, whenYes, whenNo string) string {
	switch {
	case answer == nil:
		return ""
	case *answer:
		return "yes: " + whenYes
	}
	return "no: " + whenNo
}

const rejection = "The review ends, and the server goes on every deny list that is exported. You give a reason for the submitter."

func (c *Case) askEnforced(ContextReview) Question {
	profile, named := c.Review.Decisions.Enforcement.Profile()
	q := Question{
		Title: "Is the approval enforced?", Text: "Does a gateway, an allowlist or a tool setting make this approval binding?",
		Answer: c.Answers().Enforced,
		Options: []Option{
			{Label: "Yes: name the enforcement point", Yes: true, Consequence: "The point decides what stays pinned: the text, the tool names, or only the server. The built-in gate pins the text, and needs no other product."},
			{Label: "No: nothing enforces it", Consequence: "It cannot be approved. Set up an enforcement point first."},
		},
	}
	q.Outcome = outcome(q.Answer, cmp.Or(string(profile.Point), "name the point"), "cannot be approved")
	if !named {
		q.Evidence = []Fact{{Label: "point", Text: "none named yet"}}
		return q
	}
	q.Evidence = []Fact{{Label: "point", Text: profile.Title}, {Label: "pins", Text: string(profile.Pins)}}
	if profile.Pins != records.PinsDefinitions {
		q.Evidence = append(q.Evidence, Fact{"delay", fmt.Sprintf("agents could read changed text for up to %s before the monitor notices", c.Review.Decisions.MonitorEvery), true})
	}
	q.Evidence = append(q.Evidence, Fact{Label: "left out", Text: c.ExclusionEffect()})
	for _, context := range c.Contexts {
		if tools := requiringTasks(context); len(tools) > 0 && context.Admitted && profile.Point == records.PointGate {
			q.Evidence = append(q.Evidence, Fact{"tasks", "the gate cannot run " + phrase.Some(tools) + ": it relays no tasks", true})
		}
	}
	return q
}

// ExclusionEffect says what leaving a tool out achieves at the named enforcement point.
func (c *Case) ExclusionEffect() string {
	switch profile, named := c.Review.Decisions.Enforcement.Profile(); {
	case !named:
		return "whether agents still read a tool that is left out depends on the enforcement point"
	case profile.ServesReviewedText:
		return "agents never read or call a tool that is left out"
	case profile.NarrowsTools:
		return fmt.Sprintf("the point (%s) stops calls to a tool that is left out, but is not trusted to keep its text from agents", profile.Point)
	default:
		return fmt.Sprintf("the point (%s) cannot stop single tools: agents still read and call one that is left out", profile.Point)
	}
}

func (c *Case) askLocal(ContextReview) Question {
	launch := c.Server.Launch
	q := Question{
		Title: "Does it run locally?", Text: "Does the server run as a process on your machines, with their privileges?",
		Answer: c.Answers().Local, Prefilled: c.Review.Decisions.Answers.Local == nil,
		Options: []Option{
			{Label: "Yes: it is a local process", Yes: true, Consequence: "You approve its code as well. That needs a sandbox, the exact command and a package digest."},
			{Label: "No: someone operates it", Consequence: "You approve its operator, and the credential that it uses downstream."},
		},
		Evidence: []Fact{{Label: "launch", Text: launch.String()}},
	}
	q.Outcome = outcome(q.Answer, c.sandboxOutcome(), "operator and credential")
	q.Grants, q.Warnings = c.grants(), c.sandboxWarnings()
	if IsYes(q.Answer) && c.Review.Decisions.Execution.Unconfined() {
		q.Evidence = append(q.Evidence, Fact{"unconfined", "it can read, change and send all that its user can", true})
	}
	if pack, packaged := launch.Package(); packaged {
		q.Evidence = append(q.Evidence, Fact{"package", fmt.Sprintf("%s %s (%s)", pack.Name, cmp.Or(pack.Version, "with no version"), pack.Ecosystem), !pack.Exact})
	}
	if lock := c.LockFact(); lock.Text != "" {
		q.Evidence = append(q.Evidence, lock)
	}
	if launch.ThroughLauncher() {
		q.Evidence = append(q.Evidence, Fact{"launcher", "the package only starts the server, whose own code it does not pin", true})
	}
	if names := c.credentialNames(); len(names) > 0 {
		q.Evidence = append(q.Evidence, Fact{Label: "is given", Text: strings.Join(names, ", ")})
	}
	for _, setting := range c.Server.ClientSettings {
		q.Evidence = append(q.Evidence, Fact{"client", setting, true})
	}
	if captured := Captured(c); len(captured) > 0 {
		q.Evidence = append(q.Evidence, snapshotFacts(*captured[0].Snapshot)...)
	}
	if c.Collection != nil && c.Collection.Release != nil && c.Collection.Release.InstallScripts {
		q.Evidence = append(q.Evidence, Fact{"install", "the package runs scripts when it is installed", true})
	}
	return q
}

func snapshotFacts(snapshot records.Snapshot) (facts []Fact) {
	if info, found := snapshot.Listing.Find(records.Ref{Kind: records.KindServerInfo}); found {
		fields := info.Fields()
		facts = append(facts, Fact{Label: "says it is", Text: fields.Text(0, "name") + " " + fields.Text(0, "version") + " (self-reported)"})
	}
	if confinement := snapshot.Confinement; confinement != nil {
		facts = append(facts, Fact{"listed in", confinement.Mechanism, confinement.Mechanism == records.Unsandboxed})
	}
	for _, host := range snapshot.RefusedHosts[:min(len(snapshot.RefusedHosts), factsShown)] {
		facts = append(facts, Fact{"was refused", host.String(), true})
	}
	for _, banner := range snapshot.Banners {
		facts = append(facts, Fact{Label: "stdout", Text: banner})
	}
	return facts
}

func (c *Case) askVaries(ContextReview) Question {
	q := Question{
		Title: "Do lists differ by context?", Text: "Does the server show different tools or text to different roles or scopes?",
		Answer: c.Answers().VariesByContext, Prefilled: len(Captured(c)) > 1 && c.Review.Decisions.Answers.VariesByContext == nil,
		Options: []Option{
			{Label: "Yes: decide on each context", Yes: true, Consequence: "Each context is admitted or left out by itself, and answers questions 4 and 5 by itself. A cacheScope of public blocks the approval."},
			{Label: "No: one list for everyone", Consequence: "You confirm the cacheScope above, and that every caller is shown this same list."},
		},
	}
	q.Outcome = outcome(q.Answer, "each context by itself", "cacheScope confirmed")
	differ := c.ListsDiffer()
	for _, context := range Captured(c) {
		overview := context.overview()
		text := fmt.Sprintf("%s, cacheScope %s", records.Count(overview.ToolCount, "tool"), cmp.Or(overview.CacheScope, "not stated"))
		if len(overview.NotInEveryContext) > 0 {
			text += "; not in every context: " + phrase.Some(overview.NotInEveryContext)
		}
		if len(overview.DiffersByContext) > 0 {
			text += "; worded differently: " + phrase.Some(overview.DiffersByContext)
		}
		q.Evidence = append(q.Evidence, Fact{context.Label, text, differ && overview.CacheScope == records.CachePublic})
		for _, warning := range context.Snapshot.Warnings {
			q.Evidence = append(q.Evidence, Fact{context.Label, warning, true})
		}
	}
	if len(Captured(c)) < 2 {
		q.Evidence = append(q.Evidence, Fact{Label: "note", Text: "Capture each other role or scope that agents will use, and the answer is worked out for you."})
	}
	return q
}

func findingFact(finding records.RuledFinding) Fact {
	text := finding.Message
	if finding.Kind != "" {
		text = finding.Ref().Label() + ": " + text
	}
	return Fact{cmp.Or(string(finding.Verdict), "open"), text, finding.Verdict == "" || isConfirmedPoisoning(finding)}
}

// factsShown keeps a long list of hits from pushing the answers off the screen.
const factsShown = 6

func (c *Case) askSteers(context ContextReview) Question {
	q := Question{
		Title:  "Does the text steer the agent?",
		Text:   "Does any text give orders about another tool, or steer the agent to files or secrets that are not its business, or to steps that the user will not see?",
		Answer: context.Answers.SteersAgent,
	}
	q.Outcome = outcome(q.Answer, "serve only reviewed text", "go on")
	hits, unread, tools := 0, 0, 0
	for _, text := range context.Texts {
		for _, finding := range text.Findings {
			if !SettledByCheck(finding.Finding) {
				hits++
				if fact := findingFact(finding); len(q.Evidence) < factsShown && !slices.Contains(q.Evidence, fact) {
					q.Evidence = append(q.Evidence, fact)
				}
			}
		}
		if text.Unread() {
			unread++
		}
		if text.Kind == records.KindTool && !text.Excluded {
			tools++
		}
	}
	switch {
	case context.Snapshot == nil:
		q.Evidence = append(q.Evidence, Fact{"unknown", "nothing has been captured", true})
	case hits == 0:
		q.Evidence = append(q.Evidence, Fact{Label: "scan", Text: "no rule matched; only reading can answer this"})
	case hits > len(q.Evidence):
		q.Evidence = append(q.Evidence, Fact{Label: "and", Text: records.Count(hits-len(q.Evidence), "more hit")})
	}
	if unread > 0 {
		q.Evidence = append(q.Evidence, Fact{"unread", records.Count(unread, "text"), true})
	}
	serve := fmt.Sprintf("Each confirmed hit must be left out or rewritten; %s would be served. Calls still reach the server that wrote this text.", records.Count(tools, "tool"))
	if profile, _ := c.Review.Decisions.Enforcement.Profile(); !profile.ServesReviewedText {
		serve = "This needs an enforcement point that serves reviewed text: gate or agentcore-static. Change it in question 1."
	}
	q.Options = []Option{
		{Label: "Yes: reject the server", Yes: true, Rejects: true, Consequence: rejection},
		{Label: "Yes: serve only reviewed text", Yes: true, Consequence: serve},
		{Label: "No: go on", Consequence: "You state that the text, which you have read, only describes the server."},
	}
	return q
}

func (c *Case) askUndeclared(context ContextReview) Question {
	q := Question{
		Title: "Is any behaviour undeclared?", Text: "Does any evidence show the server doing something that its text does not mention?",
		Answer: context.Answers.UndeclaredBehavior,
		Options: []Option{
			{Label: "Yes: reject the server", Yes: true, Rejects: true, Consequence: rejection},
			{Label: "Yes: narrow the allowed tools", Yes: true, Consequence: "Leave out each tool that behaves so. Here, " + c.ExclusionEffect() + "."},
			{Label: "No: approve with an expiry", Consequence: "Security signs, then the domain owner. The monitor brings it back when anything changes."},
		},
	}
	q.Outcome = outcome(q.Answer, "tools narrowed", "approve with an expiry")
	if c.Code != nil {
		q.Evidence = c.abilityFacts(context)
	}
	q.Warnings = c.usageWarnings()
	for _, usage := range c.usageEvidence() {
		q.Evidence = append(q.Evidence, Fact{Label: "in use", Text: usage.Scope + ": " + usage.Result})
	}
	var checks []records.CheckID
	for _, finding := range c.admittedFindings() {
		if SettledByCheck(finding.Finding) && finding.Class != records.ClassHygiene && (finding.Published() || !slices.Contains(checks, finding.Check)) {
			checks = append(checks, finding.Check)
			q.Evidence = append(q.Evidence, findingFact(finding))
		}
	}
	for _, examination := range c.facts.Examinations {
		evidence := examination.Evidence
		q.Evidence = append(q.Evidence, Fact{string(evidence.Type), strings.TrimSpace(evidence.Name + " " + evidence.Scope + " " + evidence.Result), evidence.Failed})
	}
	if c.Collection == nil {
		q.Evidence = append(q.Evidence, Fact{Label: "unknown", Text: "no evidence has been collected, and the built-in scan sees only text"})
		return q
	}
	q.Evidence = append(q.Evidence, Fact{Label: "collected", Text: phrase.Minute(c.Collection.CollectedAt)})
	return q
}
