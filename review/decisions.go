package review

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpadmit/records"
)

const (
	defaultMonitor = records.Duration(day)
	fastestMonitor = records.Duration(time.Second)
	proposedDays   = 90
)

func newReview(policy records.Policy, now time.Time) records.Review {
	return records.Review{
		Status:    records.StatusDraft,
		Decisions: records.Decisions{MonitorEvery: defaultMonitor, ExpiresAt: proposedExpiry(policy, now)},
	}
}

func proposedExpiry(policy records.Policy, now time.Time) time.Time {
	return now.Truncate(day).AddDate(0, 0, min(proposedDays, policy.MaxExpiryDays))
}

func latestExpiry(policy records.Policy, now time.Time) time.Time {
	return now.AddDate(0, 0, policy.MaxExpiryDays)
}

func parseExpiry(text string, now time.Time) (time.Time, error) {
	if blank(text) {
		return time.Time{}, nil
	}
	expiresAt, err := records.ParseTime(text, now)
	return wholeSeconds(expiresAt), err
}

// expiryText is a date where that loses nothing.
func expiryText(expiresAt time.Time) string {
	switch {
	case expiresAt.IsZero():
		return ""
	case expiresAt.Equal(expiresAt.Truncate(day)):
		return date(expiresAt)
	}
	return expiresAt.Format(time.RFC3339)
}

// decisions are the reviewer's, with what the facts prefill.
func (c *Case) decisions() records.Decisions {
	decisions := c.Review.Decisions
	decisions.Answers = c.Answers()
	execution, facts := &decisions.Execution, c.prefilledExecution()
	execution.Type, execution.ClientSettings = facts.Type, facts.ClientSettings
	execution.Runtime = cmp.Or(execution.Runtime, facts.Runtime)
	execution.PackageDigest = cmp.Or(execution.PackageDigest, facts.PackageDigest)
	if len(execution.Credentials) == 0 {
		execution.Credentials = facts.Credentials
	}
	return decisions
}

func (c *Case) prefilledExecution() records.ExecutionContext {
	execution := records.ExecutionContext{Type: records.ExecutionRemote, ClientSettings: c.Server.ClientSettings}
	if !isYes(c.Answers().Local) {
		return execution
	}
	execution.Type, execution.Credentials = records.ExecutionLocal, c.credentialNames()
	if c.Server.Launch.Local() {
		execution.Runtime = filepath.Base(c.Server.Launch.Command[0])
	}
	code := c.code()
	execution.PackageDigest = cmp.Or(code.PackageDigest, fileDigest(code.ProgramSHA256))
	return execution
}

func fileDigest(hash records.Hash) string {
	if hash == "" {
		return ""
	}
	return "sha256:" + string(hash)
}

func (c *Case) credentialNames() []string {
	names := c.Server.Launch.Variables()
	for _, context := range c.Contexts {
		if context.Admitted {
			names = append(append(names, c.Server.Launch.For(context.Context).Variables()...), context.BearerEnv)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), blank)
}

// decide changes the reviewer's decisions, and refuses any that make no sense.
func (w *Workbench) decide(name, verb string, change func(*action, *records.Decisions) error) (*Case, error) {
	return w.act(name, verb, func(a *action) error {
		decisions := &a.review.Decisions
		if err := change(a, decisions); err != nil {
			return err
		}
		a.before.forgetPrefilled(decisions)
		return checkDecisions(*decisions)
	})
}

// forgetPrefilled keeps a value that only repeats a fact from being stored, so that it follows
// the fact and does not outlive it.
func (c *Case) forgetPrefilled(decisions *records.Decisions) {
	execution, facts, stored := &decisions.Execution, c.prefilledExecution(), c.Review.Decisions
	execution.Type, execution.ClientSettings = "", nil
	if execution.Runtime == facts.Runtime && stored.Execution.Runtime != facts.Runtime {
		execution.Runtime = ""
	}
	if execution.PackageDigest == facts.PackageDigest && stored.Execution.PackageDigest != facts.PackageDigest {
		execution.PackageDigest = ""
	}
	if slices.Equal(execution.Credentials, facts.Credentials) && !slices.Equal(stored.Execution.Credentials, facts.Credentials) {
		execution.Credentials = nil
	}
	if local := decisions.Answers.Local; newlyAnswered(stored.Answers.Local, local) && *local == c.Server.Launch.Local() {
		decisions.Answers.Local = nil
	}
	if varies := decisions.Answers.VariesByContext; newlyAnswered(stored.Answers.VariesByContext, varies) && len(c.captured()) > 1 && *varies == c.ListsDiffer() {
		decisions.Answers.VariesByContext = nil
	}
	maps.DeleteFunc(decisions.Contexts, func(_ string, own records.ContextDecisions) bool {
		return !own.LeftOut && own.Answers == records.Answers{} && len(own.ExcludedTools)+len(own.ExcludedText) == 0
	})
}

func newlyAnswered(was, is *bool) bool { return is != nil && (was == nil || *was != *is) }

func oneOf(what, value string, choices []Choice) error {
	values := make([]string, len(choices))
	for i, choice := range choices {
		values[i] = choice.Value
	}
	if value != "" && !slices.Contains(values, value) {
		return records.Invalidf("%q is not %s; choose one of: %s", value, what, strings.Join(values, ", "))
	}
	return nil
}

func checkDecisions(decisions records.Decisions) error {
	if err := cmp.Or(
		oneOf("an enforcement point", string(decisions.Enforcement.Point), pointChoices()),
		oneOf("something that a point can pin", string(decisions.Enforcement.Pins), pinChoices),
	); err != nil {
		return err
	}
	if decisions.MonitorEvery < fastestMonitor {
		return records.Invalidf("the monitor cannot check every %s; give a second or more, such as 24h", decisions.MonitorEvery)
	}
	for _, credential := range decisions.Execution.Credentials {
		if name, _, hasValue := strings.Cut(credential, "="); hasValue {
			return records.Invalidf("the credential %s is given with a value, which must not be stored; give only its name", name)
		}
	}
	for _, credential := range append([]string{decisions.Execution.OutboundCredential}, decisions.Execution.Credentials...) {
		if slices.ContainsFunc(strings.Fields(credential), holdsSecret) {
			return records.Invalidf("a credential is given by what looks like its value, which must not be stored; give only its name, kind and scopes")
		}
	}
	for tool, effect := range decisions.Effects {
		if !slices.Contains(effects, effect) {
			return records.Invalidf("%q is not an effect of %s; choose read, change or delete", effect, tool)
		}
	}
	return nil
}

var effects = []records.Effect{records.EffectRead, records.EffectChange, records.EffectDelete}

// Admit admits a context or leaves it out.
func (w *Workbench) Admit(name, label string, admit bool) (*Case, error) {
	return w.decide(name, "admit-context", func(a *action, decisions *records.Decisions) error {
		if _, err := a.before.knownContext(label); err != nil {
			return err
		}
		own := decisions.Contexts[label]
		own.LeftOut = !admit
		decisions.Contexts[label] = own
		a.note("%s: %s", label, yesOrNo(admit))
		return nil
	})
}

// Exclude leaves a definition out of every context, or puts it back.
func (w *Workbench) Exclude(name string, ref records.Ref, excluded bool) (*Case, error) {
	return w.decide(name, "exclude", func(a *action, decisions *records.Decisions) error {
		if err := checkExcludable(name, listingOf(a.before.captured()), ref); err != nil && excluded {
			return err
		}
		decisions.Exclusions = decisions.With(ref, excluded)
		for label, own := range decisions.Contexts {
			own.Exclusions = own.With(ref, false)
			decisions.Contexts[label] = own
		}
		a.note("%s: %s", ref.Label(), yesOrNo(excluded))
		return nil
	})
}

func excludedRefs(exclusions records.Exclusions) map[records.Ref]bool {
	refs := map[records.Ref]bool{}
	for _, tool := range exclusions.ExcludedTools {
		refs[records.Ref{Kind: records.KindTool, Name: tool}] = true
	}
	for _, ref := range exclusions.ExcludedText {
		refs[ref] = true
	}
	return refs
}

func checkExcludable(server string, listing records.Listing, ref records.Ref) error {
	if ref.Kind == records.KindCapabilities {
		return records.Invalidf("capabilities are never served as the server sent them, so there is nothing to leave out")
	}
	if _, listed := listing.Find(ref); !listed {
		return records.Invalidf("%s has no %s %q to leave out; `mcpadmit show %[1]s --text` lists what it has", server, ref.Kind, ref.Name)
	}
	return nil
}

// Reclass gives a tool the next effect: read, change, delete, and round again.
func (w *Workbench) Reclass(name string, tool Text) (*Case, error) {
	return w.decide(name, "class-tool", func(a *action, decisions *records.Decisions) error {
		if tool.Kind != records.KindTool {
			return records.Invalidf("only a tool has an effect")
		}
		present := cmp.Or(decisions.Effects[tool.Name], tool.Effect)
		decisions.Effects[tool.Name] = effects[(slices.Index(effects, present)+1)%len(effects)]
		a.note("%s: %s", tool.Name, decisions.Effects[tool.Name])
		return nil
	})
}

// Reopen makes a draft of a review that was rejected or approved. A record stays in force.
func (w *Workbench) Reopen(name string) (*Case, error) {
	return w.act(name, "reopen", func(a *action) error {
		a.reopenIfClosed()
		return nil
	})
}

func (a *action) reopenIfClosed() {
	if a.review.Status == records.StatusApproved || a.review.Status == records.StatusRejected {
		a.before.reopen(&a.review)
	}
}
