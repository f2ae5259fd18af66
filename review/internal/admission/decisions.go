package admission

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/review/internal/lists"
	"mcpadmit/review/internal/phrase"
)

const (
	defaultMonitor = records.Duration(day)
	fastestMonitor = records.Duration(time.Second)
	proposedDays   = 90
)

// NewReview is a draft with the policy's defaults.
func NewReview(policy records.Policy, now time.Time) records.Review {
	decisions := records.Decisions{
		MonitorEvery: cmp.Or(policy.DefaultMonitor, defaultMonitor), ExpiresAt: proposedExpiry(policy, now),
	}
	if policy.DefaultPoint != "" {
		decisions.Enforcement.Point, decisions.Answers.Enforced = policy.DefaultPoint, new(true)
	}
	return records.Review{Status: records.StatusDraft, Decisions: decisions}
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
	if !IsYes(c.Answers().Local) {
		return execution
	}
	execution.Type, execution.Credentials = records.ExecutionLocal, c.credentialNames()
	if c.Server.Launch.Local() {
		execution.Runtime = filepath.Base(c.Server.Launch.Command[0])
	}
	code := CodeOf(c)
	execution.PackageDigest = cmp.Or(code.PackageDigest, FileDigest(code.ProgramSHA256))
	return execution
}

// FileDigest writes a hash as sha256:HEX, and leaves "" as it is.
func FileDigest(hash records.Hash) string {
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
	return slices.DeleteFunc(lists.Union(names), phrase.Blank)
}

// ForgetPrefilled clears each value that equals what the facts prefill. If it were stored, it would
// stay the same when the fact changes.
func ForgetPrefilled(c *Case, decisions *records.Decisions) {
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
	if varies := decisions.Answers.VariesByContext; newlyAnswered(stored.Answers.VariesByContext, varies) && len(Captured(c)) > 1 && *varies == c.ListsDiffer() {
		decisions.Answers.VariesByContext = nil
	}
	maps.DeleteFunc(decisions.Contexts, func(_ string, own records.ContextDecisions) bool {
		return !own.LeftOut && own.Answers == records.Answers{} && len(own.ExcludedTools)+len(own.ExcludedText) == 0
	})
}

func newlyAnswered(was, is *bool) bool { return is != nil && (was == nil || *was != *is) }

func oneOf(what, value string, choices []Choice) error {
	values := lists.Map(choices, func(choice Choice) string { return choice.Value })
	if value != "" && !slices.Contains(values, value) {
		return records.Invalidf("%q is not %s; choose one of: %s", value, what, strings.Join(values, ", "))
	}
	return nil
}

// CheckDecisions refuses decisions that make no sense or hold a secret.
func CheckDecisions(decisions records.Decisions) error {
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
		if !slices.Contains(Effects, effect) {
			return records.Invalidf("%q is not an effect of %s; choose read, change or delete", effect, tool)
		}
	}
	return nil
}

// Effects lists the effects of a tool, mildest first.
var Effects = []records.Effect{records.EffectRead, records.EffectChange, records.EffectDelete}

// ExcludedRefs is the set of texts that are left out.
func ExcludedRefs(exclusions records.Exclusions) map[records.Ref]bool {
	refs := map[records.Ref]bool{}
	for _, tool := range exclusions.ExcludedTools {
		refs[records.Ref{Kind: records.KindTool, Name: tool}] = true
	}
	for _, ref := range exclusions.ExcludedText {
		refs[ref] = true
	}
	return refs
}

// CheckExcludable refuses to leave out what is not listed, or is never served.
func CheckExcludable(server string, listing records.Listing, ref records.Ref) error {
	if ref.Kind == records.KindCapabilities {
		return records.Invalidf("capabilities are never served as the server sent them, so there is nothing to leave out")
	}
	if _, listed := listing.Find(ref); !listed {
		return records.Invalidf("%s has no %s %q to leave out; `mcpadmit show %[1]s --text` lists what it has", server, ref.Kind, ref.Name)
	}
	return nil
}

// RewriteIn sets the description that is served. The original text takes a rewrite back.
func RewriteIn(decisions *records.Decisions, definition records.Definition, description string) error {
	if description == definition.Description() {
		delete(decisions.Rewrites, definition.SHA256)
		return nil
	}
	if !definition.Pinned() {
		return records.Invalidf("%s is not pinned, so a rewrite would not hold; leave it out instead", definition.Label())
	}
	if safe.Block(description) != description {
		return records.Invalidf("the new text of %s holds hidden characters; remove them", definition.Label())
	}
	decisions.Rewrites[definition.SHA256] = description
	_, err := definition.WithDescription(description)
	return err
}

// InDescription reports whether a finding lies in the one field that a rewrite replaces. An outside
// scanner may name the tool and no place in it.
func InDescription(finding records.Finding) bool {
	if finding.Kind == "" || finding.InKey {
		return false
	}
	return finding.Path == records.Definition{Ref: finding.Ref()}.DescriptionPath() || finding.Scanner != "" && finding.Path == ""
}
