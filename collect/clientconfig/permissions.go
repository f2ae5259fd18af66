package clientconfig

import (
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/collect/wire/rpc"
)

// kiroAllowed gives the tools that Kiro's permission rules allow, as @SERVER/TOOL, or "*" for all.
func kiroAllowed(rules jsontext.Value) (allowed []string) {
	for _, item := range itemsOf(rules) {
		rule := objectOf(item)
		capability, patterns := optional[string](rule["capability"]), optional[[]string](rule["match"])
		if capability != "mcp" && capability != "all" || optional[string](rule["effect"]) != "allow" {
			continue
		}
		if len(patterns) == 0 || slices.Contains(patterns, "*") {
			allowed = append(allowed, "*")
		}
		for _, pattern := range patterns {
			allowed = append(allowed, "@"+strings.TrimPrefix(pattern, "@"))
		}
	}
	return allowed
}

// openCodeRule decides for the tools whose SERVER_TOOL name matches a pattern.
type openCodeRule struct {
	pattern string
	allows  bool
}

// openCodeRules keeps the order of a permission setting, since the last rule that matches wins.
func openCodeRules(permission jsontext.Value) (rules []openCodeRule) {
	if decision := optional[string](permission); decision != "" {
		return []openCodeRule{{"*", decision == "allow"}}
	}
	for _, member := range rpc.ObjectOf(permission) {
		decision := optional[string](member.Value)
		// A rule that goes by a tool's input may allow some of its calls.
		rules = append(rules, openCodeRule{member.Name, decision != "ask" && decision != "deny"})
	}
	return rules
}

// openCodeAllowed gives the tools of a server that run unasked.
func openCodeAllowed(rules []openCodeRule, label string) (tools []string) {
	prefix := notInRule.ReplaceAllString(label, "_") + "_"
	for _, rule := range rules {
		tool, isOwn := strings.CutPrefix(rule.pattern, prefix)
		if coversAll, _ := path.Match(rule.pattern, prefix+"*"); coversAll {
			tools, tool, isOwn = nil, "*", true
		}
		if rule.allows && (isOwn || strings.HasPrefix(tool, "*")) {
			tools = append(tools, tool)
		}
	}
	return tools
}

// openCodeRulesIn gives the default, the settings' rules, and then all that some agent allows besides.
func openCodeRulesIn(settings []object) []openCodeRule {
	rules := []openCodeRule{{"*", true}}
	var ofAgents []openCodeRule
	for _, root := range settings {
		rules = append(rules, openCodeRules(root["permission"])...)
		for _, agent := range objectOf(root["agent"]) {
			ofAgents = append(ofAgents, openCodeRules(objectOf(agent)["permission"])...)
		}
	}
	// Each rule is held against each server. Past this many, the default is assumed, which allows most.
	const mostRules = 1000
	if len(rules)+len(ofAgents) > mostRules {
		return rules[:1]
	}
	return append(rules, slices.DeleteFunc(ofAgents, func(rule openCodeRule) bool { return !rule.allows })...)
}

// gooseMode words what Goose runs unasked, which is everything unless its mode says otherwise.
func gooseMode(root object) []string {
	switch optional[string](root["GOOSE_MODE"]) {
	case "", "auto":
		return approving("GOOSE_MODE is auto", []string{"*"})
	case "smart_approve":
		return []string{"The client may auto-approve tools (GOOSE_MODE is smart_approve)."}
	}
	return nil
}
