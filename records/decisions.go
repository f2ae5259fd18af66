package records

import (
	"slices"
	"strings"
)

// Answers holds the five questions of the decision tree. Nil is no answer.
type Answers struct {
	Enforced           *bool `json:"enforced"`
	Local              *bool `json:"local"`
	VariesByContext    *bool `json:"variesByContext"`
	SteersAgent        *bool `json:"steersAgent"`
	UndeclaredBehavior *bool `json:"undeclaredBehavior"`
}

// ExecutionType says where a server's code runs.
type ExecutionType string

// The execution types.
const (
	ExecutionLocal  ExecutionType = "local"
	ExecutionRemote ExecutionType = "remote"
)

// ExecutionContext is what a server can reach once it is admitted.
type ExecutionContext struct {
	Type ExecutionType `json:"type"`

	Runtime       string   `json:"runtime,omitzero"`
	Sandbox       string   `json:"sandbox,omitzero"`
	PackageDigest string   `json:"packageDigest,omitzero"`
	Paths         []string `json:"paths,omitempty"`
	Egress        []string `json:"egress,omitempty"`
	// Credentials holds names, never values.
	Credentials []string `json:"credentials,omitempty"`

	OutboundCredential string   `json:"outboundCredential,omitzero"`
	DownstreamData     []string `json:"downstreamData"`

	ClientSettings []string `json:"clientSettings,omitempty"`
}

// BuiltInSandbox is the ExecutionContext.Sandbox that asks for mcpadmit's own. In a signed record only
// Terms.Confined says so, because a record of version 1 can hold these words as a mere statement.
const BuiltInSandbox = "built-in"

// NamesBuiltIn reports whether the sandbox is BuiltInSandbox.
func (e ExecutionContext) NamesBuiltIn() bool {
	return strings.EqualFold(strings.TrimSpace(e.Sandbox), BuiltInSandbox)
}

// Unconfined reports whether the sandbox is stated to be none.
func (e ExecutionContext) Unconfined() bool {
	stated := strings.ToLower(strings.Trim(e.Sandbox, " ."))
	return slices.Contains([]string{"none", "no", "no sandbox", "nothing", "unconfined", "n/a", "-"}, stated)
}

// Exclusions is what the reviewer left out.
type Exclusions struct {
	ExcludedTools []string `json:"excludedTools"`
	// ExcludedText lists the definitions of other kinds.
	ExcludedText []Ref `json:"excludedText,omitempty"`
}

// Excludes reports whether a definition is left out.
func (e Exclusions) Excludes(ref Ref) bool {
	if ref.Kind == KindTool {
		return slices.Contains(e.ExcludedTools, ref.Name)
	}
	return slices.Contains(e.ExcludedText, ref)
}

// With returns the exclusions, sorted, with a definition left out or put back.
func (e Exclusions) With(ref Ref, excluded bool) Exclusions {
	tools := slices.DeleteFunc(slices.Clone(e.ExcludedTools), func(name string) bool { return ref == Ref{KindTool, name} })
	text := slices.DeleteFunc(slices.Clone(e.ExcludedText), func(other Ref) bool { return other == ref })
	if excluded && ref.Kind == KindTool {
		tools = append(tools, ref.Name)
	} else if excluded {
		text = append(text, ref)
	}
	slices.Sort(tools)
	slices.SortFunc(text, Ref.Compare)
	return Exclusions{tools, text}
}

// Allowances are the unpinned features that the gate lets through.
type Allowances struct {
	Resources bool `json:"resources"`
	Sampling  bool `json:"sampling"`
	Logging   bool `json:"logging,omitzero"`
}

// Effect is what a tool does to the systems behind it.
type Effect string

// The effects.
const (
	EffectRead   Effect = "read"
	EffectChange Effect = "change"
	EffectDelete Effect = "delete"
)

// Gaps gives the reason for each piece of evidence that the approval goes without.
type Gaps struct {
	SourceReview string `json:"sourceReview,omitzero"`
	LiveCapture  string `json:"liveCapture,omitzero"`
	// CodeUnread is why the locked code that must be seen was not all read.
	CodeUnread string `json:"codeUnread,omitzero"`
}

// Monitor is how often the admitted contexts are listed again.
type Monitor struct {
	Every    Duration `json:"every"`
	Schedule string   `json:"schedule,omitzero"`
	Contexts []string `json:"contexts,omitempty"`
	// LongestDelay is how long agents could read changed text unnoticed, where no point pins it.
	LongestDelay Duration `json:"longestDelay,omitzero"`
}
