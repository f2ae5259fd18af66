package export

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/scoring/detect"
)

// callableTool is what an owner is told of one tool.
type callableTool struct {
	effect records.Effect
	// runs says what a tool takes from the agent and runs, as in "runs any query". It is "" for most.
	runs string
	// sends is set if it passes data to people or to an address that the agent chooses.
	sends bool
}

// stopsCalls is false for a point at which a tool stays callable although it was left out.
func stopsCalls(terms records.Terms) bool {
	profile, named := terms.Enforcement.Profile()
	return !named || profile.NarrowsTools
}

// callable maps each tool that agents can call in some context to its effect.
func callable(terms records.Terms) map[string]records.Effect {
	effects := map[string]records.Effect{}
	for name, tool := range callableTools(terms) {
		effects[name] = tool.effect
	}
	return effects
}

func callableTools(terms records.Terms) map[string]callableTool {
	runs := map[records.Hash]string{}
	for _, finding := range terms.Findings {
		if finding.Verdict != records.VerdictFalsePositive && detect.CatchAll([]records.Finding{finding.Finding}) {
			runs[finding.SHA256] = strings.TrimPrefix(finding.Message, "a generic tool that ")
		}
	}
	tools, stops := map[string]callableTool{}, stopsCalls(terms)
	for _, context := range terms.Snapshots {
		for _, definition := range context.Definitions.Of(records.KindTool) {
			if stops && context.Excludes(definition.Ref) {
				continue
			}
			tool := tools[definition.Name]
			if effect := terms.Effects[definition.Name]; effectWords[effect] != "" {
				tool.effect = effect
			}
			tool.runs = cmp.Or(runs[definition.SHA256], tool.runs)
			tool.sends = tool.sends || sends(definition, tool.effect)
			tools[definition.Name] = tool
		}
	}
	return tools
}

var (
	hump             = regexp.MustCompile(`([a-z])([A-Z])`)
	sendingName      = regexp.MustCompile(`(?i)(^|[^a-z])(send|upload|publish|share|reply|forward|notify|invite|comment|push|post)([^a-z]|$)`)
	addressParameter = regexp.MustCompile(`(?i)^((url|uri|endpoint|webhook|recipient)s?|b?cc)$|[a-z_]url$`)
)

func sends(tool records.Definition, effect records.Effect) bool {
	if effect != records.EffectRead && sendingName.MatchString(hump.ReplaceAllString(tool.Name, "${1}_$2")) {
		return true
	}
	fields := tool.FieldsWhere(func(records.Fields, int) bool { return false })
	properties, found := fields.Find(0, "inputSchema", "properties")
	return found && slices.ContainsFunc(fields.Children(properties), func(i int) bool {
		format, stated := fields.Find(i, "format")
		return addressParameter.MatchString(fields[i].Key) || stated && fields[format].Text == "uri"
	})
}

var effectWords = map[records.Effect]string{
	records.EffectRead: "look things up", records.EffectChange: "change things", records.EffectDelete: "delete things",
}

func toolsWhere(tools map[string]callableTool, wanted func(callableTool) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(tools)), func(name string) bool { return !wanted(tools[name]) })
}

// runsAnything is set unless the reviewer classed the tool as milder than the worst.
func (t callableTool) runsAnything() bool { return t.runs != "" && t.effect == records.EffectDelete }

func withEffect(tools map[string]callableTool, effect records.Effect) []string {
	return toolsWhere(tools, func(tool callableTool) bool { return tool.effect == effect && !tool.runsAnything() })
}

func toolLists(tools map[string]callableTool) (lists []ToolList) {
	add := func(effect records.Effect, what string, names []string) {
		if len(names) > 0 {
			lists = append(lists, ToolList{effect, records.Count(len(names), "tool") + " that " + what, names})
		}
	}
	add(records.EffectDelete, "can run what an agent writes", toolsWhere(tools, callableTool.runsAnything))
	for _, effect := range []records.Effect{records.EffectDelete, records.EffectChange, "", records.EffectRead} {
		if effect == "" {
			add(effect, "nobody has classed", withEffect(tools, effect))
		} else {
			add(effect, "can "+effectWords[effect], withEffect(tools, effect))
		}
	}
	return lists
}

// abilities says what agents can read, change, delete, run and send.
func abilities(terms records.Terms, tools map[string]callableTool) []string {
	if len(terms.Snapshots) == 0 {
		return []string{"Not known yet: the server's tools have not been listed."}
	}
	unclassed, none := withEffect(tools, ""), "no tool"
	if len(unclassed) > 0 {
		none = "no tool is known to"
	}
	generic := toolsWhere(tools, func(tool callableTool) bool { return tool.runs != "" })
	if slices.ContainsFunc(generic, func(name string) bool { return tools[name].runsAnything() }) {
		none = "no other tool"
	}
	line := func(what string, names []string) string {
		if len(names) == 0 {
			return what + ": " + none + "."
		}
		return fmt.Sprintf("%s: %s (%s).", what, records.Count(len(names), "tool"), phrase.Some(names))
	}
	sentences := runSentences(tools, generic)
	sentences = append(sentences,
		line("Look things up", withEffect(tools, records.EffectRead)),
		line("Change things", withEffect(tools, records.EffectChange)),
		line("Delete things", withEffect(tools, records.EffectDelete)),
		line("Send data to people, or to an address that they choose", toolsWhere(tools, func(tool callableTool) bool { return tool.sends })),
	)
	if len(generic) == 0 {
		sentences = append(sentences, line("Run code or commands", nil))
	}
	if len(unclassed) > 0 {
		sentences = append(sentences, line("Not classed, so they could do any of these", unclassed))
	}
	return sentences
}

func runSentences(tools map[string]callableTool, generic []string) (sentences []string) {
	for len(generic) > 0 {
		first := tools[generic[0]]
		like := func(tool callableTool) bool { return tool.runs == first.runs && tool.effect == first.effect }
		limit := "That can read, change, delete and send all that the server can reach."
		if !first.runsAnything() {
			limit = "Security judged that it can only " + cmp.Or(effectWords[first.effect], "do what is not known yet") + "."
		}
		sentences = append(sentences, fmt.Sprintf("Use a tool that %s that they write (%s). %s", first.runs, phrase.Some(toolsWhere(tools, like)), limit))
		generic = slices.DeleteFunc(generic, func(name string) bool { return like(tools[name]) })
	}
	return sentences
}
