package admission

import (
	"cmp"
	"slices"

	"mcpadmit/records"
	"mcpadmit/review/internal/phrase"
)

// Answers are the reviewer's, with questions 2 and 3 prefilled where the facts settle them.
func (c *Case) Answers() records.Answers {
	answers := c.Review.Decisions.Answers
	answers.Local = cmp.Or(answers.Local, new(c.Server.Launch.Local()))
	if len(Captured(c)) > 1 {
		answers.VariesByContext = cmp.Or(answers.VariesByContext, new(c.ListsDiffer()))
	}
	return answers
}

// answeredContexts lists the contexts that questions 4 and 5 are asked of. One stands for all where
// they are alike, and one without a label while there is no snapshot.
func (c *Case) answeredContexts() []ContextReview {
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

func (c *Case) requireInputs(found *blockers, question QuestionID) {
	for _, input := range c.inputsOf(question) {
		if input.Required && phrase.Blank(input.Value) {
			found.add(Blocker{Code: BlockerMissingInput, Question: int(question), Input: input.ID}, "question %d: give %s", question, inputSpecs[input.ID].asked)
		}
	}
}

func (c *Case) enforcementBlockers(found *blockers) {
	switch enforced := c.Answers().Enforced; {
	case enforced == nil:
		found.add(Blocker{Code: BlockerUnanswered, Question: int(questionEnforced)}, "question 1: say what enforces the approval")
	case !*enforced:
		found.add(Blocker{Code: BlockerNotEnforced, Question: int(questionEnforced)}, "question 1: set up an enforcement point first; an approval that nothing enforces cannot be signed")
	default:
		c.requireInputs(found, questionEnforced)
	}
}

func (c *Case) executionBlockers(found *blockers) {
	if c.Server.Launch.Local() && IsNo(c.Answers().Local) {
		found.add(Blocker{Code: BlockerWrongAnswer, Question: int(questionLocal)}, "question 2: answer yes; the launch is a local command")
		return
	}
	if reason := c.Server.Launch.Unresolved(); reason != "" {
		found.add(Blocker{Code: BlockerUnpinnedCommand, Question: int(questionLocal), Input: InputLaunch},
			"question 2: name the server's own command; the launch is not pinned, because %s", reason)
	} else if pack, unpinned := c.Server.Launch.Unpinned(); unpinned {
		found.add(Blocker{Code: BlockerUnpinnedCommand, Question: int(questionLocal), Input: InputLaunch},
			"question 2: name an exact version of %s in the command; with %s the code can change under the approval",
			pack.Name, cmp.Or(pack.Version, "no version"))
	}
	c.requireInputs(found, questionLocal)
}

func (c *Case) variationBlockers(found *blockers) {
	captured, varies := Captured(c), c.Answers().VariesByContext
	differ := c.ListsDiffer()
	switch {
	case varies == nil:
		found.add(Blocker{Code: BlockerUnanswered, Question: int(questionVaries)}, "question 3: say whether the lists differ by context")
	case len(captured) > 1 && *varies != differ:
		found.add(Blocker{Code: BlockerWrongAnswer, Question: int(questionVaries)}, "question 3: answer %s; that is what the snapshots show", phrase.YesOrNo(differ))
	}
	public := slices.IndexFunc(captured, func(context ContextReview) bool { return context.Snapshot.CacheScope == records.CachePublic })
	if public >= 0 && (differ || IsYes(varies)) {
		found.add(Blocker{Code: BlockerPublicCache, Question: int(questionVaries), Context: captured[public].Label},
			"question 3: the lists differ by context while cacheScope is public, so a shared cache could give one caller's list to another; have the operator mark them private, then capture again")
	}
}

func (context ContextReview) hasConfirmedPoisoning() bool {
	return slices.ContainsFunc(context.Texts, func(text Text) bool { return slices.ContainsFunc(text.Findings, isConfirmedPoisoning) })
}

func (c *Case) steeringBlockers(found *blockers, context ContextReview) {
	profile, named := c.Review.Decisions.Enforcement.Profile()
	blocker, where := Blocker{Question: int(questionSteers), Context: context.Label}, c.contextSuffix(context)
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
	blocker := Blocker{Code: BlockerNotNarrowed, Question: int(questionUndeclared), Context: context.Label}
	where := c.contextSuffix(context)
	switch undeclared := context.Answers.UndeclaredBehavior; {
	case undeclared == nil:
		blocker.Code = BlockerUnanswered
		found.add(blocker, "question 5%s: say whether evidence shows behaviour that the text does not mention", where)
	case *undeclared && !context.leavesOutTools():
		found.add(blocker, "question 5%s: leave out the tools that behave so, or reject the server", where)
	case *undeclared && named && !profile.NarrowsTools:
		found.add(blocker, "question 5%s: reject the server, or enforce at a point that can stop single tools; %s cannot", where, profile.Point)
	}
}

// contextSuffix names the context where questions 4 and 5 are asked of more than one.
func (c *Case) contextSuffix(context ContextReview) string {
	if len(c.answeredContexts()) < 2 {
		return ""
	}
	return c.inContext(context)
}

// leavesOutTools counts only the tools that the context really has.
func (context ContextReview) leavesOutTools() bool {
	isLeftOutTool := func(text Text) bool { return text.Excluded && text.Kind == records.KindTool }
	return slices.ContainsFunc(context.Texts, isLeftOutTool)
}

// unavailable says why the facts rule an answer out, or is "".
func (c *Case) unavailable(question QuestionID, yes bool, context ContextReview) string {
	switch {
	case question == questionLocal && !yes && c.Server.Launch.Local():
		return "the launch is a local command"
	case question == questionVaries && len(Captured(c)) > 1 && yes != c.ListsDiffer():
		return "the snapshots show otherwise"
	case question == questionSteers && !yes && context.hasConfirmedPoisoning():
		return "a confirmed hit stands"
	}
	return ""
}

// IsYes is false for an answer that was not given.
func IsYes(answer *bool) bool { return answer != nil && *answer }

// IsNo is false for an answer that was not given.
func IsNo(answer *bool) bool { return answer != nil && !*answer }
