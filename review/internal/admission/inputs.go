package admission

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"mcpadmit/records"
	"mcpadmit/review/internal/phrase"
)

// InputID names one thing that a reviewer types or picks. Most are paths into the worksheet.
type InputID string

// The inputs.
const (
	InputPoint           InputID = "enforcement.point"
	InputRefreshRole     InputID = "enforcement.refreshRole"
	InputComponent       InputID = "enforcement.description"
	InputPins            InputID = "enforcement.pins"
	InputGateway         InputID = "enforcement.gateway"
	InputLaunch          InputID = "launch"
	InputSandbox         InputID = "executionContext.sandbox"
	InputPackageDigest   InputID = "executionContext.packageDigest"
	InputPaths           InputID = "executionContext.paths"
	InputEgress          InputID = "executionContext.egress"
	InputOperator        InputID = "operator"
	InputOutbound        InputID = "executionContext.outboundCredential"
	InputDownstream      InputID = "executionContext.downstreamData"
	InputSourceReview    InputID = "sourceReview"
	InputSourceReviewGap InputID = "gaps.sourceReview"
	InputCodeUnreadGap   InputID = "gaps.codeUnread"
	InputLiveCaptureGap  InputID = "gaps.liveCapture"
	InputPurpose         InputID = "purpose"
	InputExpiry          InputID = "expiresAt"
	InputMonitor         InputID = "monitor.every"
	InputResources       InputID = "allow.resources"
	InputSampling        InputID = "allow.sampling"
	InputLogging         InputID = "allow.logging"
	InputNotes           InputID = "notes"
)

// Input is one field of the review, with its present value.
type Input struct {
	ID          InputID
	Label, Hint string
	Value       string
	Required    bool
	// Choices is empty for free text.
	Choices []Choice
	// Suggestions are offered first, where free text will do as well.
	Suggestions []Choice
}

// Choice is one value that an input can take.
type Choice struct{ Value, Meaning string }

type inputSpec struct {
	// asked completes "give ..." in a blocker.
	label, hint, asked string
	choices            []Choice
	get                func(*Case) string
	// set is nil for an input that is stored outside the decisions.
	set func(d *records.Decisions, value string, now time.Time) error
}

func textInput(label, asked, hint string, field func(*records.Decisions) *string) inputSpec {
	return inputSpec{
		label: label, asked: asked, hint: hint,
		get: func(c *Case) string { decisions := c.decisions(); return *field(&decisions) },
		set: func(d *records.Decisions, value string, _ time.Time) error { *field(d) = value; return nil },
	}
}

func listInput(label, hint string, field func(*records.Decisions) *[]string) inputSpec {
	return inputSpec{
		label: label, hint: hint + ", with commas between them",
		get: func(c *Case) string { decisions := c.decisions(); return strings.Join(*field(&decisions), ", ") },
		set: func(d *records.Decisions, value string, _ time.Time) error {
			*field(d) = phrase.SplitList(value)
			return nil
		},
	}
}

func switchInput(label, whenYes, whenNo string, field func(*records.Decisions) *bool) inputSpec {
	return inputSpec{
		label: label, choices: []Choice{{"no", whenNo}, {"yes", whenYes}},
		get: func(c *Case) string { decisions := c.decisions(); return phrase.YesOrNo(*field(&decisions)) },
		set: func(d *records.Decisions, value string, _ time.Time) error { *field(d) = value == "yes"; return nil },
	}
}

func pointChoices() (choices []Choice) {
	for _, profile := range records.PointProfiles() {
		meaning := profile.Title + "; pins " + string(profile.Pins)
		if profile.Point == records.PointOther {
			meaning = "a component that you describe"
		}
		choices = append(choices, Choice{string(profile.Point), meaning})
	}
	return choices
}

var pinChoices = []Choice{
	{string(records.PinsDefinitions), "agents read only the approved text"},
	{string(records.PinsToolNames), "a new tool is hidden, but changed text gets through"},
	{string(records.PinsCalls), "calls are denied, but all text gets through"},
	{string(records.PinsServer), "only which server is reached"},
}

var inputSpecs = map[InputID]inputSpec{
	InputPoint: {
		label: "Enforcement point", asked: "the enforcement point", choices: pointChoices(),
		get: func(c *Case) string { return string(c.Review.Decisions.Enforcement.Point) },
		set: func(d *records.Decisions, value string, _ time.Time) error {
			d.Enforcement.Point, d.Answers.Enforced = records.Point(value), new(true)
			return nil
		},
	},
	InputRefreshRole: textInput("Refresh role", "the role that may refresh the target", "The ARN of the only role that may create, update or synchronize the target",
		func(d *records.Decisions) *string { return &d.Enforcement.RefreshRole }),
	InputComponent: textInput("Component", "the name of the enforcing component", "What stops an agent from using a server that is not approved",
		func(d *records.Decisions) *string { return &d.Enforcement.Description }),
	InputPins: {
		label: "It pins", choices: pinChoices,
		get: func(c *Case) string { return string(c.Review.Decisions.Enforcement.Pins) },
		set: func(d *records.Decisions, value string, _ time.Time) error {
			d.Enforcement.Pins = records.Pins(value)
			return nil
		},
	},
	InputGateway: textInput("Gateway name", "", "The name that its MCPSEC results are kept under; by default the point's",
		func(d *records.Decisions) *string { return &d.Enforcement.Gateway }),
	InputLaunch: {
		label: "Launch", hint: "A URL, or the whole command with an exact version. A change needs a new capture",
		get: func(c *Case) string { return c.Server.Launch.String() },
	},
	InputSandbox: textInput("Sandbox", "the sandbox that it will run in",
		"What confines it in use: built-in, none, or another sandbox such as a container",
		func(d *records.Decisions) *string { return &d.Execution.Sandbox }),
	InputPackageDigest: textInput("Package digest", "the package's digest, or collect evidence to have it filled in",
		"The registry's digest of the release, or the SHA-256 of an unpackaged program's file",
		func(d *records.Decisions) *string { return &d.Execution.PackageDigest }),
	InputPaths:  listInput("Paths", "The folders that it may use", func(d *records.Decisions) *[]string { return &d.Execution.Paths }),
	InputEgress: listInput("Egress", "The hosts that it may reach", func(d *records.Decisions) *[]string { return &d.Execution.Egress }),
	InputOperator: {
		label: "Operator", asked: "the operator", hint: "Who runs or publishes the server",
		get: func(c *Case) string { return c.Server.Operator },
	},
	InputOutbound: textInput("Outbound credential", "the outbound credential", "The authority that it uses downstream: its kind and scopes, never its value",
		func(d *records.Decisions) *string { return &d.Execution.OutboundCredential }),
	InputDownstream: listInput("Data it reaches", "The systems or data behind it", func(d *records.Decisions) *[]string { return &d.Execution.DownstreamData }),
	InputSourceReview: {
		label: "Source review", hint: "What code you read, at which version, and what you found",
		get: func(c *Case) string { return cmp.Or(c.sourceReview(), &records.Evidence{}).Scope },
	},
	InputSourceReviewGap: textInput("Or, why not", "", "Why nobody read the code. The domain owner sees this",
		func(d *records.Decisions) *string { return &d.Gaps.SourceReview }),
	InputCodeUnreadGap: textInput("Why code is unread", "", "Why not all that must be seen was read. The domain owner sees this, with its size",
		func(d *records.Decisions) *string { return &d.Gaps.CodeUnread }),
	InputLiveCaptureGap: textInput("Why not listed live", "", "Why the saved replies could not be matched by a live capture. The domain owner sees this",
		func(d *records.Decisions) *string { return &d.Gaps.LiveCapture }),
	InputPurpose: textInput("Purpose", "", "What agents will use it for, in a sentence for the domain owner", func(d *records.Decisions) *string { return &d.Purpose }),
	InputExpiry: {
		label: "Expires", hint: "A date such as 2027-03-25, or a term such as 90d",
		get: func(c *Case) string { return expiryText(c.Review.Decisions.ExpiresAt) },
		set: func(d *records.Decisions, value string, now time.Time) (err error) {
			d.ExpiresAt, err = ParseExpiry(value, now)
			return err
		},
	},
	InputMonitor: {
		label: "Check every", hint: "How often the monitor lists the server again, such as 24h",
		get: func(c *Case) string { return c.Review.Decisions.MonitorEvery.String() },
		set: func(d *records.Decisions, value string, _ time.Time) error {
			return d.MonitorEvery.UnmarshalText([]byte(value))
		},
	},
	InputResources: switchInput("Allow resources", "agents may list and read resources, whose contents are not pinned", "the gate refuses resources",
		func(d *records.Decisions) *bool { return &d.Allow.Resources }),
	InputSampling: switchInput("Allow sampling", "the server may send prompts of its own to the model", "the gate refuses sampling",
		func(d *records.Decisions) *bool { return &d.Allow.Sampling }),
	InputLogging: switchInput("Allow logging", "the server's log messages, which are not pinned, reach the client", "the gate drops log messages",
		func(d *records.Decisions) *bool { return &d.Allow.Logging }),
	InputNotes: textInput("Note", "", "Anything that the record should say", func(d *records.Decisions) *string { return &d.Notes }),
}

// Input describes one field.
func (c *Case) Input(id InputID) Input {
	spec := inputSpecs[id]
	input := Input{ID: id, Label: spec.label, Hint: spec.hint, Value: spec.get(c), Choices: spec.choices}
	if id == InputSandbox {
		input.Suggestions = sandboxSuggestions
	}
	return input
}

func (c *Case) inputs(required []InputID, optional ...InputID) (inputs []Input) {
	for i, id := range slices.Concat(required, optional) {
		inputs = append(inputs, c.Input(id))
		inputs[i].Required = i < len(required)
	}
	return inputs
}

// inputsOf lists what a question asks for, given its answer.
func (c *Case) inputsOf(question QuestionID) []Input {
	enforcement := c.Review.Decisions.Enforcement
	profile, _ := enforcement.Profile()
	local := IsYes(c.Answers().Local)
	switch {
	case question == questionEnforced && !IsYes(c.Answers().Enforced):
		return nil
	case question == questionEnforced && profile.NeedsRefreshRole:
		return c.inputs([]InputID{InputPoint, InputRefreshRole}, InputGateway)
	case question == questionEnforced && profile.Point == records.PointOther && enforcement.Pins == "":
		return c.inputs([]InputID{InputPoint, InputComponent}, InputPins, InputGateway)
	case question == questionEnforced && profile.Point == records.PointOther:
		return c.inputs([]InputID{InputPoint}, InputComponent, InputPins, InputGateway)
	case question == questionEnforced:
		return c.inputs([]InputID{InputPoint})
	case question == questionLocal && c.facts.WantsBuiltIn():
		return c.inputs([]InputID{InputSandbox, InputPackageDigest}, InputOperator, InputLaunch)
	case question == questionLocal && local:
		return c.inputs([]InputID{InputSandbox, InputPackageDigest}, InputPaths, InputEgress, InputOperator, InputLaunch)
	case question == questionLocal:
		return c.inputs([]InputID{InputOperator, InputOutbound}, InputDownstream, InputLaunch)
	case question != questionUndeclared:
		return nil
	}
	var gaps []InputID
	if c.Code != nil && (len(c.Code.Unseen()) > 0 || c.Code.PassedOver != "") {
		gaps = append(gaps, InputCodeUnreadGap)
	} else if local && c.Code == nil {
		gaps = append(gaps, InputSourceReview, InputSourceReviewGap)
	}
	if len(c.unmatchedFiles()) > 0 {
		gaps = append(gaps, InputLiveCaptureGap)
	}
	return c.inputs(nil, gaps...)
}

// TermInputs lists what the reviewer sets just before signing.
func (c *Case) TermInputs() []Input {
	if c.Review.Decisions.Enforcement.Point == records.PointGate {
		return c.inputs([]InputID{InputExpiry}, InputPurpose, InputMonitor, InputResources, InputSampling, InputLogging)
	}
	return c.inputs([]InputID{InputExpiry}, InputPurpose, InputMonitor)
}

// SetInput puts the value of an input into the decisions.
func SetInput(decisions *records.Decisions, id InputID, value string, now time.Time) error {
	set := inputSpecs[id].set
	if set == nil {
		return records.Invalidf("there is no input %q", id)
	}
	return set(decisions, value, now)
}
