package admission

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
	"mcpadmit/review/internal/phrase"
)

// SandboxFacts is what this machine's files say of a launch that is to run in the built-in sandbox.
type SandboxFacts struct {
	// Obstacles say why the sandbox would not hold it to its grants, each with what to do about it.
	Obstacles []string
	// DataFolders are where it seems to keep data.
	DataFolders []string
}

// WantsBuiltIn reports whether the reviewer chose the built-in sandbox for a local command.
func (f *Facts) WantsBuiltIn() bool {
	return f.Server.Launch.Local() && f.Review.Decisions.Execution.NamesBuiltIn()
}

var sandboxSuggestions = []Choice{
	{records.BuiltInSandbox, "the gate confines it to the paths and hosts that you grant (Linux)"},
	{"none", "unconfined: it can read, change and send all that its user can"},
}

// confine makes the grants terms of the record, in place of the paths and hosts that were only stated.
func confine(terms *records.Terms) {
	granted, execution := terms.Launch.Sandbox, &terms.ExecutionContext
	terms.Confined, execution.Sandbox = true, records.BuiltInSandbox
	execution.Paths = lists.Union(granted.Read, granted.Write)
	if execution.Egress = granted.Hosts; granted.Network {
		execution.Egress = []string{"any host"}
	}
}

func (c *Case) sandboxBlockers(found *blockers) {
	if !c.Review.Decisions.Execution.NamesBuiltIn() || !IsYes(c.Answers().Local) {
		return
	}
	obstacles := c.facts.Sandbox.Obstacles
	if !c.Server.Launch.Local() {
		obstacles = []string{"mcpadmit does not start a server that has a URL; name what confines it"}
	}
	if point := c.Review.Decisions.Enforcement.Point; point != "" && point != records.PointGate {
		obstacles = append(slices.Clip(obstacles),
			fmt.Sprintf("only the gate applies it, and the point is %s; "+
				"enforce at the gate, or name another sandbox", point))
	}
	for _, obstacle := range obstacles {
		found.add(Blocker{Code: BlockerCannotConfine, Question: int(questionLocal), Input: InputSandbox},
			"question 2: the built-in sandbox would not hold: %s", obstacle)
	}
}

func (c *Case) sandboxOutcome() string {
	switch execution := c.Review.Decisions.Execution; {
	case execution.NamesBuiltIn():
		return "built-in sandbox"
	case execution.Unconfined():
		return "unconfined"
	}
	return "sandbox and digest"
}

// Warnings say what may not work as the signers expect. None blocks a sign-off. They can hold server text.
func (c *Case) Warnings() []string {
	if status := c.Review.Status; status != records.StatusDraft && status != records.StatusAwaitingSignOff {
		return nil
	}
	return append(c.sandboxWarnings(), c.usageWarnings()...)
}

func (c *Case) sandboxWarnings() (warnings []string) {
	if c.facts.WantsBuiltIn() {
		warnings = []string{c.cannotWrite(), c.cannotFetch(), c.onlyStated()}
	}
	for _, context := range c.admitted() {
		if warning := c.listedOtherwise(*context.Snapshot); !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
	}
	return slices.DeleteFunc(warnings, phrase.Blank)
}

func (c *Case) listedOtherwise(snapshot records.Snapshot) string {
	const risk = ", so its text may differ in use; "
	execution, inSandbox := c.Review.Decisions.Execution, snapshot.Confinement.BuiltIn()
	switch builtIn := c.facts.WantsBuiltIn(); {
	case builtIn && !inSandbox:
		return "it was not listed in the sandbox that it will run in" + risk + "capture it there"
	case builtIn && snapshot.GrantsSHA256 != "" && snapshot.GrantsSHA256 != records.HashValue(c.Server.Launch.Sandbox):
		return "it was listed with other grants" + risk + "capture it again"
	case !builtIn && inSandbox && execution.Sandbox != "" && !strings.Contains(execution.Sandbox, "gate --sandbox"):
		return "it was listed in the built-in sandbox and will run outside it" + risk +
			"choose the sandbox built-in, or capture it with --no-sandbox"
	}
	return ""
}

var (
	pathParameter = regexp.MustCompile(
		`(?i:(^|_)(path|file(name)?|folder|dir(ectory)?|destination))$|[a-z](Path|File|Dir)$`)
	urlParameter = regexp.MustCompile(`(?i)^(url|uri|host|endpoint)s?$|[a-z_]url$`)
	fetchingName = regexp.MustCompile(`(?i)fetch|download|upload|scrape|crawl|navigate|http|web`)
)

// servedTools names the tools that agents may call and that pass a test.
func (c *Case) servedTools(passes func(tool Text, fields records.Fields) bool) (names []string) {
	for _, context := range c.admitted() {
		for _, text := range context.Texts {
			if text.Kind == records.KindTool && !text.Excluded && passes(text, text.Fields()) {
				names = append(names, text.Name)
			}
		}
	}
	return lists.Union(names)
}

func takes(fields records.Fields, parameter *regexp.Regexp) bool {
	at, found := fields.Find(0, "inputSchema", "properties")
	return found && slices.ContainsFunc(fields.Children(at), func(i int) bool {
		return parameter.MatchString(fields[i].Key)
	})
}

func (c *Case) offline() bool {
	return !c.Server.Launch.Sandbox.Network && len(c.Server.Launch.Sandbox.Hosts) == 0
}

// cannotWrite counts every tool that changes things if there is no sign of a host at which it does so.
func (c *Case) cannotWrite() string {
	if len(c.Server.Launch.Sandbox.Write) > 0 {
		return ""
	}
	onlyFiles := c.offline() && len(c.proposedHosts()) == 0
	tools := c.servedTools(func(tool Text, fields records.Fields) bool {
		return tool.Effect != records.EffectRead && (onlyFiles || takes(fields, pathParameter))
	})
	if len(tools) == 0 {
		return ""
	}
	return "no path may be written, so a change to a file by " + phrase.Some(tools) +
		" will fail; grant one with --allow-write PATH, or leave the tools out"
}

func (c *Case) cannotFetch() string {
	const advice = "; grant one with --allow-host HOST"
	if !c.offline() {
		return ""
	}
	tools := c.servedTools(func(tool Text, fields records.Fields) bool {
		return takes(fields, urlParameter) || fetchingName.MatchString(tool.Name) ||
			fields.Text(0, "annotations", "openWorldHint") == "true"
	})
	if len(tools) > 0 {
		return "no host may be reached, so a fetch by " + phrase.Some(tools) + " will fail" +
			advice + ", or leave the tools out"
	}
	if hosts := c.proposedHosts(); len(hosts) > 0 {
		return fmt.Sprintf("no host may be reached, and it may need %s (%s)%s", hosts[0].Value, hosts[0].Why, advice)
	}
	return ""
}

// onlyStated catches a worksheet that gives its paths and hosts as it would for someone else's sandbox.
func (c *Case) onlyStated() string {
	execution, granted := c.Review.Decisions.Execution, c.Server.Launch.Sandbox
	stated := slices.DeleteFunc(slices.Concat(execution.Paths, execution.Egress), func(text string) bool {
		return strings.EqualFold(text, "none") ||
			slices.Contains(slices.Concat(granted.Read, granted.Write, granted.Hosts), text)
	})
	if len(stated) == 0 {
		return ""
	}
	return "executionContext.paths and egress grant nothing, and the record will leave out " + phrase.Some(stated) +
		"; use --allow-read, --allow-write or --allow-host"
}
