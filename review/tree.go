package review

import (
	"cmp"
	"slices"

	"mcpadmit/records"
)

// Answers are the reviewer's, with questions 2 and 3 prefilled where the facts settle them.
func (c *Case) Answers() records.Answers {
	answers := c.Review.Decisions.Answers
	answers.Local = cmp.Or(answers.Local, new(c.Server.Launch.Local()))
	if len(c.captured()) > 1 {
		answers.VariesByContext = cmp.Or(answers.VariesByContext, new(c.ListsDiffer()))
	}
	return answers
}

// decidedApart lists what questions 4 and 5 are asked of: each admitted context, or one nameless
// stand-in for all of them while there is no snapshot.
func (c *Case) decidedApart() []ContextReview {
	admitted := c.admitted()
	if len(admitted) == 0 {
		return []ContextReview{{Answers: c.Answers(), Exclusions: c.Review.Decisions.Exclusions}}
	}
	ownDecisions := slices.ContainsFunc(admitted, func(context ContextReview) bool {
		return records.HashValue(c.Review.Decisions.Contexts[context.Label]) != records.HashValue(records.ContextDecisions{})
	})
	if !c.ListsDiffer() && !ownDecisions {
		return admitted[:1]
	}
	return admitted
}

func (c *Case) requireInputs(found *blockers, question int) {
	for _, input := range c.inputsOf(question) {
		if input.Required && blank(input.Value) {
			found.add(Blocker{Code: BlockerMissingInput, Question: question, Input: input.ID}, "question %d: give %s", question, inputSpecs[input.ID].asked)
		}
	}
}

func (c *Case) enforcementBlockers(found *blockers) {
	switch enforced := c.Answers().Enforced; {
	case enforced == nil:
		found.add(Blocker{Code: BlockerUnanswered, Question: 1}, "question 1: say what enforces the approval")
	case !*enforced:
		found.add(Blocker{Code: BlockerNotEnforced, Question: 1}, "question 1: set up an enforcement point first; an approval that nothing enforces cannot be signed")
	default:
		c.requireInputs(found, 1)
	}
}

func (c *Case) executionBlockers(found *blockers) {
	if c.Server.Launch.Local() && isNo(c.Answers().Local) {
		found.add(Blocker{Code: BlockerWrongAnswer, Question: 2}, "question 2: answer yes; the launch is a local command")
		return
	}
	if pack, packaged := c.Server.Launch.Package(); packaged && !pack.Exact {
		found.add(Blocker{Code: BlockerUnpinnedCommand, Question: 2, Input: InputLaunch},
			"question 2: name an exact version of %s in the command; with %s the code can change under the approval",
			pack.Name, cmp.Or(pack.Version, "no version"))
	}
	c.requireInputs(found, 2)
}

func (c *Case) variationBlockers(found *blockers) {
	captured, varies := c.captured(), c.Answers().VariesByContext
	differ := c.ListsDiffer()
	switch {
	case varies == nil:
		found.add(Blocker{Code: BlockerUnanswered, Question: 3}, "question 3: say whether the lists differ by context")
	case len(captured) > 1 && *varies != differ:
		found.add(Blocker{Code: BlockerWrongAnswer, Question: 3}, "question 3: answer %s; that is what the snapshots show", yesOrNo(differ))
	}
	public := slices.IndexFunc(captured, func(context ContextReview) bool { return context.Snapshot.CacheScope == records.CachePublic })
	if public >= 0 && (differ || isYes(varies)) {
		found.add(Blocker{Code: BlockerPublicCache, Question: 3, Context: captured[public].Label},
			"question 3: the lists differ by context while cacheScope is public, so a shared cache could give one caller's list to another; have the operator mark them private, then capture again")
	}
}

func (context ContextReview) hasConfirmedPoisoning() bool {
	return slices.ContainsFunc(context.Texts, func(text Text) bool { return slices.ContainsFunc(text.Findings, isConfirmedPoisoning) })
}

func (c *Case) steeringBlockers(found *blockers, context ContextReview) {
	profile, named := c.Review.Decisions.Enforcement.Profile()
	blocker, where := Blocker{Question: 4, Context: context.Label}, c.apart(context)
	rewritten := slices.ContainsFunc(context.Texts, func(text Text) bool { return text.Rewrite != nil })
	switch steers := context.Answers.SteersAgent; {
	case steers == nil:
		blocker.Code = BlockerUnanswered
		found.add(blocker, "question 4%s: say whether any text steers the agent", where)
	case !*steers && context.hasConfirmedPoisoning():
		blocker.Code = BlockerWrongAnswer
		found.add(blocker, "question 4%s: the answer cannot be no while a poisoning finding is confirmed", where)
	case (*steers || rewritten) && named && !profile.ServesReviewedText:
		blocker.Code = BlockerCannotServe
		found.add(blocker, "question 4%s: reject the server, or enforce at a point that serves reviewed text; %s cannot", where, profile.Point)
	}
}

func (c *Case) behaviourBlockers(found *blockers, context ContextReview) {
	profile, named := c.Review.Decisions.Enforcement.Profile()
	blocker, where := Blocker{Code: BlockerNotNarrowed, Question: 5, Context: context.Label}, c.apart(context)
	switch undeclared := context.Answers.UndeclaredBehavior; {
	case undeclared == nil:
		blocker.Code = BlockerUnanswered
		found.add(blocker, "question 5%s: say whether evidence shows behaviour that the text does not mention", where)
	case *undeclared && len(context.excludedTools()) == 0:
		found.add(blocker, "question 5%s: leave out the tools that behave so, or reject the server", where)
	case *undeclared && named && !profile.NarrowsTools:
		found.add(blocker, "question 5%s: reject the server, or enforce at a point that can stop single tools; %s cannot", where, profile.Point)
	}
}

// apart names the context where questions 4 and 5 are asked of more than one.
func (c *Case) apart(context ContextReview) string {
	if len(c.decidedApart()) < 2 {
		return ""
	}
	return c.inContext(context)
}

// excludedTools lists the tools that are left out and that the context really has.
func (context ContextReview) excludedTools() (names []string) {
	for _, text := range context.Texts {
		if text.Excluded && text.Kind == records.KindTool {
			names = append(names, text.Name)
		}
	}
	return names
}

// Answer records the answer to a question. Where lists differ, questions 4 and 5 are answered for
// the named context alone.
func (w *Workbench) Answer(name, label string, question int, yes bool) (*Case, error) {
	return w.decide(name, "answer", func(a *action, decisions *records.Decisions) error {
		field := func(answers *records.Answers) **bool {
			return []**bool{&answers.Enforced, &answers.Local, &answers.VariesByContext, &answers.SteersAgent, &answers.UndeclaredBehavior}[question-1]
		}
		if question < 1 || question > 5 {
			return records.Invalidf("there is no question %d; choose from 1 to 5", question)
		}
		context, unknown := a.before.knownContext(label)
		if unknown != nil && label != "" && len(a.before.Contexts) > 0 {
			return unknown
		}
		if reason := a.before.unavailable(question, yes, context); reason != "" {
			return records.Refusedf("question %d cannot be answered %s: %s", question, yesOrNo(yes), reason)
		}
		a.note("question %d: %s", question, yesOrNo(yes))
		if question >= 4 && context.Label != "" && a.before.ListsDiffer() {
			own := decisions.Contexts[label]
			*field(&own.Answers) = &yes
			decisions.Contexts[label] = own
			a.note("context %s", label)
			return nil
		}
		*field(&decisions.Answers) = &yes
		for other, own := range decisions.Contexts {
			*field(&own.Answers) = nil
			decisions.Contexts[other] = own
		}
		return nil
	})
}

// unavailable says why the facts rule an answer out, or is "".
func (c *Case) unavailable(question int, yes bool, context ContextReview) string {
	switch {
	case question == 2 && !yes && c.Server.Launch.Local():
		return "the launch is a local command"
	case question == 3 && len(c.captured()) > 1 && yes != c.ListsDiffer():
		return "the snapshots show otherwise"
	case question == 4 && !yes && context.hasConfirmedPoisoning():
		return "a confirmed hit stands"
	}
	return ""
}
