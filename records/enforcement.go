package records

import "slices"

// Point names a component that makes an approval binding.
type Point string

// The enforcement points.
const (
	PointGate             Point = "gate"
	PointAgentCoreStatic  Point = "agentcore-static"
	PointAgentCoreDefault Point = "agentcore-default"
	PointAgentCoreDynamic Point = "agentcore-dynamic"
	PointFoundry          Point = "foundry"
	PointCodex            Point = "codex"
	PointGemini           Point = "gemini"
	PointClaudeCode       Point = "claude-code"
	PointCopilot          Point = "copilot"
	PointGCPIAM           Point = "gcp-iam"
	PointOther            Point = "other"
)

// Pins is the most that an enforcement point holds still.
type Pins string

// What a point can pin.
const (
	PinsDefinitions Pins = "definitions"
	PinsToolNames   Pins = "tool names"
	PinsCalls       Pins = "calls"
	PinsServer      Pins = "the server"
)

// PointProfile is what an enforcement point can do.
type PointProfile struct {
	Point Point
	Title string
	Pins  Pins
	// ServesReviewedText is set when it can leave out or rewrite a tool's text.
	ServesReviewedText bool
	// NarrowsTools is set when it can stop calls to single tools.
	NarrowsTools bool
	// NeedsRefreshRole is set when whoever may refresh it can undo the pin.
	NeedsRefreshRole bool
}

// PointProfiles returns every enforcement point, strongest first.
func PointProfiles() []PointProfile {
	return []PointProfile{
		{PointGate, "the built-in gate", PinsDefinitions, true, true, false},
		{PointAgentCoreStatic, "AgentCore Gateway, static schema", PinsDefinitions, true, true, true},
		{PointAgentCoreDefault, "AgentCore Gateway, cached catalog", PinsDefinitions, false, false, true},
		{PointFoundry, "Microsoft Foundry allowed tools", PinsToolNames, false, true, false},
		{PointCodex, "Codex enabled tools", PinsToolNames, false, true, false},
		{PointGemini, "Gemini CLI included tools", PinsToolNames, false, true, false},
		{PointGCPIAM, "Google Cloud IAM deny policy", PinsCalls, false, true, false},
		{PointClaudeCode, "Claude Code managed settings", PinsServer, false, true, false},
		{PointCopilot, "GitHub Copilot managed settings", PinsServer, false, false, false},
		{PointAgentCoreDynamic, "AgentCore Gateway, live listing", PinsServer, false, false, true},
		{PointOther, "another component", PinsServer, false, true, false},
	}
}

// Enforcement says what makes the approval binding.
type Enforcement struct {
	Point Point `json:"point"`
	// RefreshRole is the only role that may refresh an AgentCore target.
	RefreshRole string `json:"refreshRole,omitzero"`
	// Description names the component when Point is "other", and Pins says what it pins.
	Description string `json:"description,omitzero"`
	Pins        Pins   `json:"pins,omitzero"`
	// Gateway is the name under which the component's MCPSEC assessment is kept.
	Gateway string `json:"gateway,omitzero"`
}

// Profile is what the named point can do. It is false for no point, or an unknown one.
func (e Enforcement) Profile() (PointProfile, bool) {
	profiles := PointProfiles()
	at := slices.IndexFunc(profiles, func(p PointProfile) bool { return p.Point == e.Point })
	if at < 0 {
		return PointProfile{}, false
	}
	profile := profiles[at]
	if e.Point == PointOther && e.Pins != "" {
		profile.Pins = e.Pins
	}
	if e.Point == PointOther && e.Description != "" {
		profile.Title = e.Description
	}
	return profile, true
}
