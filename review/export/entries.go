package export

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"mcpadmit/records"
)

// entry is one server in one authorization context.
type entry struct {
	records.Record
	context records.AdmittedContext
	// launch includes the context's environment and headers.
	launch records.Launch
	// label is the entry's name at the enforcement point.
	label string
	// gated is set once launch is the gate's.
	gated bool
}

func (e entry) toolNames() []string {
	names := []string{}
	for _, tool := range e.Served(e.context).Of(records.KindTool) {
		names = append(names, tool.Name)
	}
	return names
}

func (e entry) excludedTools() []string {
	var names []string
	for _, ref := range excluded(e.context) {
		if ref.Kind == records.KindTool {
			names = append(names, ref.Name)
		}
	}
	return names
}

func (e entry) usesSSE() bool {
	return !e.gated && cmp.Or(e.context.Transport, e.launch.Transport, e.Transport) == records.TransportSSE
}

var (
	notInLabel      = regexp.MustCompile(`[^A-Za-z0-9-]+`)
	notInTargetName = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// label fits a name to the narrowest alphabet of the clients. It never holds "__", which
// separates the parts of a Claude Code rule. Gemini CLI's rules fail on any "_", and on the label "mcp".
func (f Format) label(name string) string {
	const longest = 80
	label := strings.Trim(notInLabel.ReplaceAllString(name, "_"), "_")
	switch {
	case f.Name == AgentCoreStatic || f.Name == AgentCoreDefault:
		label = strings.Trim(notInTargetName.ReplaceAllString(name, "-"), "-")
	case f.Point == records.PointGemini && label == "mcp":
		label = "mcp-server"
	case f.Point == records.PointGemini:
		label = strings.ReplaceAll(label, "_", "-")
	}
	return cmp.Or(label[:min(len(label), longest)], "server")
}

// entries lists every subject's contexts under labels that differ.
func (j *job) entries() [][]entry {
	all, uses := make([][]entry, len(j.subjects)), map[string]int{}
	for i, subject := range j.subjects {
		record, contexts := subject.Record, subject.Record.Snapshots
		if len(contexts) == 0 {
			contexts = []records.AdmittedContext{{Label: records.DefaultContext}}
		}
		if j.options.Context != "" {
			// A record without the context keeps one entry, to be denied or to have its omission noted.
			at := slices.IndexFunc(contexts, func(c records.AdmittedContext) bool { return c.Label == j.options.Context })
			contexts = contexts[max(at, 0):][:1]
		}
		for _, context := range contexts {
			name := record.Server
			if len(contexts) > 1 {
				name += "-" + context.Label
			}
			all[i] = append(all[i], entry{record, context, record.Launch.For(context.Credential), j.label(name), false})
		}
		for _, e := range all[i] {
			uses[e.label]++
		}
	}
	for _, entries := range all {
		for i, e := range entries {
			if uses[e.label] > 1 && e.label != e.Server {
				suffix := records.HashOf([]byte(e.Server + "\n" + e.context.Label)).Short()
				entries[i].label = strings.TrimSuffix(e.label, "-") + "-" + suffix
			}
		}
	}
	return all
}

// obstacle is why a format cannot carry an approved entry.
type obstacle struct {
	reason string
	// foreign is set when the format is simply not meant for that kind of server.
	foreign bool
}

// sift splits the entries into those to allow and those to deny, and explains the rest.
// The function check says what keeps the format from carrying an entry faithfully.
func (j *job) sift(check func(entry) obstacle) (allowed, denied []entry) {
	for i, entries := range j.entries() {
		subject := j.subjects[i]
		switch record := subject.Record; {
		case j.allows(subject):
			for _, e := range entries {
				if j.runsGate(record) {
					e = j.throughGate(e)
				}
				if j.carries(e, cmp.Or(j.shortfall(e), check(e))) {
					allowed = append(allowed, e)
				}
			}
		case mustDeny(subject):
			j.notef("%s is not allowed, as it is %s. Remove it wherever an earlier export put it.",
				record.Server, whyDenied(subject))
			denied = append(denied, entries...)
		default:
			j.notef("%s is not allowed, as its status is %s.", record.Server, record.Status)
		}
	}
	return allowed, denied
}

// HasDenyList reports whether the format names the servers that must not run.
func (f Format) HasDenyList() bool {
	return slices.Contains([]Name{ClaudeCode, Copilot, Gemini, Codex}, f.Name)
}

// servesStoredText is false for a cached catalog, which lists the live server when it is applied.
func (f Format) servesStoredText(e entry) bool { return e.gated || f.Name == AgentCoreStatic }

func (j *job) allows(subject Subject) bool {
	record := subject.Record
	if subject.Exposed || record.Status != records.StatusNeedsReReview {
		return !subject.Exposed && record.Status == records.StatusApproved
	}
	// The gate stops such calls itself. A static schema would go on relaying them.
	stopsAllCalls := func(t records.Trigger) bool { return t.Kind.StopsAllCalls() }
	return j.runsGate(record) || onlyEdited(record) || j.Name == AgentCoreStatic && !slices.ContainsFunc(record.Triggers, stopsAllCalls)
}

// mustDeny includes drift that the record's own point holds, since this format would not hold it.
func mustDeny(subject Subject) bool {
	record := subject.Record
	if record.Status == records.StatusNeedsReReview && slices.ContainsFunc(record.Triggers, func(t records.Trigger) bool {
		return t.Kind.StopsAllCalls() || t.Tool+t.Name != "" || t.Kind == records.InstructionsChanged || t.Kind == records.ListingUnpinnable
	}) {
		return true
	}
	return subject.Exposed || slices.Contains([]records.Status{records.StatusRevoked, records.StatusRejected, records.StatusExpired}, record.Status)
}

func whyDenied(subject Subject) string {
	if subject.Record.Status == records.StatusNeedsReReview || subject.Record.Status == records.StatusApproved {
		return "no longer what was approved"
	}
	return string(subject.Record.Status)
}

func (f Format) narrowsTools(e entry) bool {
	profile, _ := records.Enforcement{Point: f.Point}.Profile()
	return e.gated || profile.NarrowsTools
}

// shortfall finds a condition of the approval that the format cannot keep.
func (j *job) shortfall(e entry) obstacle {
	undeclared := cmp.Or(e.context.Answers.UndeclaredBehavior, e.Answers.UndeclaredBehavior)
	switch {
	case j.options.Context != "" && e.context.Label != j.options.Context:
		return obstacle{fmt.Sprintf("its record does not admit the context %q", j.options.Context), len(j.subjects) > 1}
	case e.NeedsReviewedText() && !j.servesStoredText(e):
		return obstacle{reason: "its confirmed poisoning was cleared by leaving out or rewriting text, which this format cannot do; use gate or agentcore-static"}
	case undeclared != nil && *undeclared && len(e.excludedTools()) > 0 && !j.narrowsTools(e):
		return obstacle{reason: "it was approved only with fewer tools, and this format cannot restrict tools; use gate"}
	}
	return obstacle{}
}

// carries notes why an entry is omitted, or else what the format loses of it.
func (j *job) carries(e entry, found obstacle) bool {
	if found.reason != "" {
		j.notef("%s is omitted: %s.", e.Server, found.reason)
		j.output.Omitted = j.output.Omitted || !found.foreign || len(j.subjects) == 1 || e.Enforcement.Point == j.Point
		return false
	}
	if e.gated {
		j.noteGate(e)
	}
	if e.Enforcement.Point != j.Point && (!e.gated || e.Enforcement.Point != records.PointGate) {
		j.notef("Warning: the record of %s names the enforcement point %s, not %s.", e.Server, e.Enforcement.Point, j.Point)
	}
	if e.Status == records.StatusNeedsReReview && onlyEdited(e.Record) {
		j.notef("The launch of %s was edited and needs a review. The one that was approved stays.", e.Server)
	} else if e.Status == records.StatusNeedsReReview {
		j.notef("%s needs a re-review. It stays, as this format serves the approved text.", e.Server)
	}
	if names := e.excludedTools(); len(names) > 0 && !j.narrowsTools(e) {
		j.notef("Warning: this format cannot restrict tools, so agents can still call these of %s: %s.", e.Server, strings.Join(names, ", "))
	}
	if len(e.Rewrites)+len(e.context.ExcludedText) > 0 && !j.servesStoredText(e) {
		j.notef("Warning: agents will read the server's own text where the record of %s rewrites it or leaves it out.", e.Server)
	}
	if e.launch.Local() && !e.gated {
		j.notef("%s runs locally, and this format does not apply its sandbox or check its package digest.", e.Server)
	}
	return true
}

var (
	bracedVariable = regexp.MustCompile(`\$\{`)
	anyVariable    = regexp.MustCompile(`\$[{A-Za-z_]`)
)

// variableIn finds a variable in the URL or command. Whoever sets it would choose what is reached or run.
func variableIn(e entry, variable *regexp.Regexp) obstacle {
	switch {
	case !variable.MatchString(e.launch.URL) && !slices.ContainsFunc(e.launch.Command, variable.MatchString):
		return obstacle{}
	case e.gated:
		return obstacle{reason: "a client would take the $ in its name, its context or a path for a variable; use a plain one"}
	}
	return obstacle{reason: "a variable in its URL or command could stand for anything; move it to a header or the environment, or use gate"}
}

func remoteOnly(e entry) obstacle {
	if e.launch.Local() {
		return obstacle{"it runs locally, and this format is for remote servers", true}
	}
	return variableIn(e, bracedVariable)
}

// remoteWithTools also refuses an empty list of tools, which a service might take for no limit.
func remoteWithTools(e entry) obstacle {
	if found := remoteOnly(e); found.reason != "" || len(e.toolNames()) > 0 {
		return found
	}
	return obstacle{reason: "its record admits no tool, and an empty list might be taken for all of them"}
}

// withUnderscores maps a tool's name as the clients do: "_" for each UTF-16 unit that is not an ASCII
// letter, a digit or one of kept.
func withUnderscores(name, kept string) string {
	var mapped []byte
	for _, unit := range utf16.Encode([]rune(name)) {
		r := rune(unit)
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(kept, r) {
			r = '_'
		}
		mapped = append(mapped, byte(r))
	}
	return string(mapped)
}
