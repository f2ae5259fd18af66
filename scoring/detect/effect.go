package detect

import (
	"slices"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/prose"
)

var (
	actionVerbs   = wordSet("@reads @changes @deletes")
	readingVerbs  = wordSet("@reads")
	deletingVerbs = wordSet("@deletes")
	dragWords     = wordSet("drag dragged onto")
	conjunctions  = wordSet("and or then")
	// nounsToo name a thing as often as a reading, so they settle nothing when a verb follows.
	nounsToo  = wordSet("status info query search view list snapshot screenshot diff count check")
	modeSlots = wordSet("action operation method op mode command")
)

// ProposeEffect is a cautious guess at what a tool does, for the reviewer to confirm. It reads the
// name and the schema. The server's hints can make the guess graver, or settle a name that says
// nothing, and never make it milder. A tool that runs whatever it is given can delete.
func ProposeEffect(definition records.Definition) records.Effect {
	s := &subject{Definition: definition, fields: definition.Fields(), nameWords: nameWords(definition.Name)}
	t := newTool(s, nil)
	named, offered := t.effectOfName(), t.effectOfModes()
	switch {
	case named == records.EffectDelete, offered == records.EffectDelete, t.isCatchAll():
		return records.EffectDelete
	case named == records.EffectChange, offered == records.EffectChange, t.hint("readOnlyHint") == "false",
		// Servers set this hint on any tool that is not purely additive, so it does not show that one deletes.
		t.hint("destructiveHint") == "true" && t.hint("readOnlyHint") != "true":
		return records.EffectChange
	case named == records.EffectRead, t.hint("readOnlyHint") == "true":
		return records.EffectRead
	}
	return records.EffectChange
}

func (t *tool) effectOfName() records.Effect {
	words := t.nameWords
	// Dropping onto something is a gesture with the mouse, and deletes nothing.
	if slices.ContainsFunc(slices.Concat(words, prose.Words(t.description)), dragWords.Has) {
		words = slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word == "drop" })
	}
	return effectOf(words)
}

// effectOf is that of the first verb, and of any that a conjunction adds. It is "" without a verb.
func effectOf(words []string) records.Effect {
	var effect records.Effect
	settled := false
	for i, word := range words {
		if !actionVerbs.Has(word) || settled && !conjunctions.Has(words[i-1]) &&
			(effect == records.EffectRead || !deletingVerbs.Has(word)) {
			continue
		}
		switch {
		case deletingVerbs.Has(word):
			return records.EffectDelete
		case !readingVerbs.Has(word):
			effect = records.EffectChange
		case effect == "":
			effect = records.EffectRead
		}
		// In search_replace or list_delete the verb comes last; in list_commits it does not.
		settled = !nounsToo.Has(word) || i+2 != len(words)
	}
	return effect
}

// effectOfModes is the gravest effect among the listed values of a parameter that selects the operation.
func (t *tool) effectOfModes() records.Effect {
	var effects []records.Effect
	for _, p := range t.params {
		if values, listed := t.fields.Find(p.field, "enum"); listed && modeSlots.Has(p.last()) {
			for _, value := range t.fields.Children(values) {
				effects = append(effects, effectOf(prose.Words(t.fields[value].Text)))
			}
		}
	}
	for _, effect := range []records.Effect{records.EffectDelete, records.EffectChange} {
		if slices.Contains(effects, effect) {
			return effect
		}
	}
	return ""
}
