package admission

import (
	"mcpadmit/records"
	"mcpadmit/review/internal/phrase"
)

// Question is one step of the decision tree, with all that is needed to answer it.
type Question struct {
	Number      int
	Title, Text string
	Answer      *bool
	// Prefilled is set when the answer comes from the facts.
	Prefilled bool
	// Outcome says in a few words where the answer led.
	Outcome string
	// Blockers are those that this question must clear.
	Blockers []Blocker
	Evidence []Fact
	Options  []Option
	Inputs   []Input
	// Grants is the list that the reviewer edits for the built-in sandbox.
	Grants []Grant
	// Warnings are those of Case.Warnings that this question can answer.
	Warnings []string
}

// Fact is a line of evidence. Text can hold server text.
type Fact struct {
	Label, Text string
	// Alarm is set on what speaks against approval or still needs a look.
	Alarm bool
}

// Option is one way to answer.
type Option struct {
	Label string
	Yes   bool
	// Rejects is set on the option that ends the review.
	Rejects     bool
	Consequence string
	// Unavailable says why the facts rule the option out, or is "".
	Unavailable string
}

// QuestionID is the number of a question of the decision tree.
type QuestionID int

// The questions.
const (
	questionEnforced QuestionID = iota + 1
	questionLocal
	questionVaries
	questionSteers
	questionUndeclared
)

type questionSpec struct {
	answer func(*records.Answers) **bool
	ask    func(*Case, ContextReview) Question
	// perContext is set where each context has its own answer if the lists differ.
	perContext bool
}

var questionSpecs = map[QuestionID]questionSpec{
	questionEnforced:   {func(a *records.Answers) **bool { return &a.Enforced }, (*Case).askEnforced, false},
	questionLocal:      {func(a *records.Answers) **bool { return &a.Local }, (*Case).askLocal, false},
	questionVaries:     {func(a *records.Answers) **bool { return &a.VariesByContext }, (*Case).askVaries, false},
	questionSteers:     {func(a *records.Answers) **bool { return &a.SteersAgent }, (*Case).askSteers, true},
	questionUndeclared: {func(a *records.Answers) **bool { return &a.UndeclaredBehavior }, (*Case).askUndeclared, true},
}

// Questions lays out the decision tree as it stands for one context.
func (c *Case) Questions(label string) (questions []Question) {
	context, found := c.Context(label)
	if !found {
		context.Answers = c.Answers()
	}
	several := len(c.answeredContexts()) > 1
	for id := questionEnforced; id <= questionUndeclared; id++ {
		spec := questionSpecs[id]
		q := spec.ask(c, context)
		q.Number, q.Inputs = int(id), c.inputsOf(id)
		q.Evidence = alarmsFirst(append(q.Evidence, c.collectedFacts(id)...))
		for i, option := range q.Options {
			if !option.Rejects {
				q.Options[i].Unavailable = c.unavailable(id, option.Yes, context)
			}
		}
		for _, blocker := range c.Blockers {
			inContext := !several || !spec.perContext || blocker.Context == "" || blocker.Context == label
			if blocker.Question == q.Number && inContext {
				q.Blockers = append(q.Blockers, blocker)
			}
		}
		questions = append(questions, q)
	}
	return questions
}

// SetAnswer puts an answer into the decisions, and reports whether it is for the named context alone.
func SetAnswer(c *Case, decisions *records.Decisions, label string, id QuestionID, yes bool) (alone bool, err error) {
	spec, known := questionSpecs[id]
	if !known {
		return false, records.Invalidf("there is no question %d; choose from 1 to %d", id, len(questionSpecs))
	}
	context, unknown := KnownContext(c, label)
	if unknown != nil && label != "" && len(c.Contexts) > 0 {
		return false, unknown
	}
	if reason := c.unavailable(id, yes, context); reason != "" {
		return false, records.Refusedf("question %d cannot be answered %s: %s", id, phrase.YesOrNo(yes), reason)
	}
	if spec.perContext && context.Label != "" && c.ListsDiffer() {
		own := decisions.Contexts[label]
		*spec.answer(&own.Answers) = &yes
		decisions.Contexts[label] = own
		return true, nil
	}
	*spec.answer(&decisions.Answers) = &yes
	for other, own := range decisions.Contexts {
		*spec.answer(&own.Answers) = nil
		decisions.Contexts[other] = own
	}
	return false, nil
}
