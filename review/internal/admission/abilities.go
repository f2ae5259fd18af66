package admission

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mcpadmit/records"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/scoring/code"
)

// abilityKind is how question 5 words one kind of item, and which words in a text count as a mention.
type abilityKind struct {
	kind  code.Kind
	label string
	// topic is what a text must mention, by a word that starts with one of the stems.
	// Without a topic, each value is looked for itself.
	topic, stems string
}

var abilityKinds = []abilityKind{
	{kind: code.KindHost, label: "names hosts"},
	{kind: code.KindEmail, label: "names e-mail"},
	{kind: code.KindSecretPath, label: "names secrets"},
	{kind: code.KindEnv, label: "reads variables"},
	{code.KindProcess, "starts processes", "processes", "process command shell terminal exec spawn subprocess launch"},
	{code.KindEval, "evaluates code", "running code", "eval exec script javascript python"},
	{code.KindNetwork, "uses the network", "the network",
		"http url web api fetch download upload online internet network remote send"},
	{code.KindFiles, "uses files", "files", "file folder director path disk"},
	{kind: code.KindInstallScript, label: "install scripts"},
	{kind: code.KindNative, label: "native code"},
	{kind: code.KindUnreadable, label: "cannot be parsed"},
}

// abilityFacts compare what the server's own code does with what its text says. Matching words is
// only a hint of where to look, so a fact says what is mentioned and never what is declared.
func (c *Case) abilityFacts(context ContextReview) (facts []Fact) {
	for _, kind := range abilityKinds {
		var values, fresh []string
		for _, ability := range c.Code.Abilities {
			if ability.Kind != string(kind.kind) {
				continue
			}
			values = append(values, ability.Value)
			if ability.New {
				fresh = append(fresh, ability.Value)
			}
		}
		if len(values) == 0 {
			continue
		}
		mention, missing := c.mentionOf(kind, values, context.Texts)
		text := phrase.Some(values) + mention
		if len(fresh) > 0 {
			text = "NEW " + phrase.Some(fresh) + mention
		}
		facts = append(facts, Fact{kind.label, text, missing || len(fresh) > 0})
	}
	if len(facts) == 0 {
		facts = append(facts, Fact{Label: "own code",
			Text: "the inventory found no item; it may act through its dependencies"})
	}
	return append(facts, Fact{Label: "code read", Text: c.Code.Reading.String()})
}

// mentionOf ends a fact with whether the text mentions the values.
func (c *Case) mentionOf(kind abilityKind, values []string, texts []Text) (words string, missing bool) {
	switch kind.kind {
	case code.KindEnv:
		given := c.credentialNames()
		if !slices.ContainsFunc(values, func(name string) bool { return !slices.Contains(given, name) }) {
			return "; the launch sets that", false
		}
		return "", false
	case code.KindInstallScript, code.KindNative, code.KindUnreadable:
		return "", true
	default:
	}
	if kind.topic == "" {
		return unmentioned(values, texts)
	}
	var mentioning []string
	for _, text := range texts {
		if text.Pinned() && mentions(text.Name+" "+text.Description(), strings.Fields(kind.stems)) {
			mentioning = append(mentioning, text.Label())
		}
	}
	if len(mentioning) == 0 {
		return "; no tool mentions " + kind.topic, true
	}
	return fmt.Sprintf("; mentioned by %s", phrase.Some(mentioning)), false
}

func unmentioned(values []string, texts []Text) (words string, missing bool) {
	absent := slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		return slices.ContainsFunc(texts, func(text Text) bool { return strings.Contains(text.Body, value) })
	})
	switch {
	case len(absent) == 0:
		return "; the text names that too", false
	case len(absent) == len(values):
		return "; not in the text", true
	}
	return "; the text does not name " + phrase.Some(absent), true
}

func mentions(text string, stems []string) bool {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(word, stem) }) {
			return true
		}
	}
	return false
}

// CodeSummary says what of the locked code must be seen, and what has been. It is empty without a lock.
func (c *Case) CodeSummary() (facts []Fact) {
	if c.Code == nil {
		return nil
	}
	switch unseen := c.Code.Unseen(); {
	case len(unseen) > 0:
		facts = append(facts, Fact{"to see", describeParts(unseen), c.Code.PassedOver == ""})
	case len(c.Code.Required) > 0:
		facts = append(facts, Fact{Label: "to see", Text: "nothing more: all that must be seen has been"})
	}
	if c.Code.PassedOver != "" {
		facts = append(facts, Fact{"passed over", c.Code.PassedOver, true})
	}
	locked := records.Count(len(c.Code.Lock.Releases()), "release") + ", by digest; the runtime lies outside the lock"
	return append(facts, Fact{Label: "read", Text: c.Code.Reading.String()}, Fact{Label: "locked", Text: locked})
}

// CodeChanged reports whether a local server under review runs other code than its record approves.
func (c *Case) CodeChanged() bool {
	return c.Record != nil && c.Server.Launch.Local() && !SameCode(c.Record.Launch, c.Server.Launch)
}
