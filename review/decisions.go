package review

import (
	"cmp"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/phrase"
)

// Answer records the answer to a question. Where lists differ, questions 4 and 5 are answered for
// the named context alone.
func (w *Workbench) Answer(name, label string, question int, yes bool) (*Case, error) {
	return w.ledger.Decide(name, "answer", func(a *ledger.Action, decisions *records.Decisions) error {
		alone, err := admission.SetAnswer(a.Before, decisions, label, admission.QuestionID(question), yes)
		a.Note("question %d: %s", question, phrase.YesOrNo(yes))
		if alone {
			a.Note("context %s", label)
		}
		return err
	})
}

// Enter stores the value of one input.
func (w *Workbench) Enter(name string, id InputID, value string) (*Case, error) {
	return w.ledger.Decide(name, "enter", func(a *ledger.Action, decisions *records.Decisions) error {
		a.Note("%s", id)
		value = strings.TrimSpace(value)
		switch id {
		case admission.InputOperator:
			a.Server.Operator = value
			return nil
		case admission.InputSourceReview:
			return a.AddReview(records.EvidenceSourceReview, value, "")
		case admission.InputLaunch:
			launch, err := ParseLaunch(value)
			if err == nil {
				_, err = a.Register(func(server *records.Server) error { server.Launch = Relaunch(server.Launch, launch); return nil })
			}
			return err
		}
		return admission.SetInput(decisions, id, value, a.Before.At)
	})
}

// Admit admits a context or leaves it out.
func (w *Workbench) Admit(name, label string, admit bool) (*Case, error) {
	return w.ledger.Decide(name, "admit-context", func(a *ledger.Action, decisions *records.Decisions) error {
		if _, err := admission.KnownContext(a.Before, label); err != nil {
			return err
		}
		own := decisions.Contexts[label]
		own.LeftOut = !admit
		decisions.Contexts[label] = own
		a.Note("%s: %s", label, phrase.YesOrNo(admit))
		return nil
	})
}

// Exclude leaves a definition out of every context, or puts it back.
func (w *Workbench) Exclude(name string, ref records.Ref, excluded bool) (*Case, error) {
	return w.ledger.Decide(name, "exclude", func(a *ledger.Action, decisions *records.Decisions) error {
		if err := admission.CheckExcludable(name, a.Facts.Listing(), ref); err != nil && excluded {
			return err
		}
		decisions.Exclusions = decisions.With(ref, excluded)
		for label, own := range decisions.Contexts {
			own.Exclusions = own.With(ref, false)
			decisions.Contexts[label] = own
		}
		a.Note("%s: %s", ref.Label(), phrase.YesOrNo(excluded))
		return nil
	})
}

// Reclass gives a tool the next effect: read, change, delete, and round again.
func (w *Workbench) Reclass(name string, tool Text) (*Case, error) {
	return w.ledger.Decide(name, "class-tool", func(a *ledger.Action, decisions *records.Decisions) error {
		if tool.Kind != records.KindTool {
			return records.Invalidf("only a tool has an effect")
		}
		present := cmp.Or(decisions.Effects[tool.Name], tool.Effect)
		decisions.Effects[tool.Name] = admission.Effects[(slices.Index(admission.Effects, present)+1)%len(admission.Effects)]
		a.Note("%s: %s", tool.Name, decisions.Effects[tool.Name])
		return nil
	})
}

// Rewrite replaces the description of the definition with a hash. The original text undoes it.
func (w *Workbench) Rewrite(name string, hash records.Hash, description string) (*Case, error) {
	return w.ledger.Decide(name, "rewrite", func(a *ledger.Action, decisions *records.Decisions) error {
		definition, err := admission.Definition(a.Before, hash)
		if err != nil {
			return err
		}
		a.Note("%s", definition.Label())
		return admission.RewriteIn(decisions, definition, description)
	})
}

// Reopen makes a draft of a review that was rejected or approved. A record stays in force.
func (w *Workbench) Reopen(name string) (*Case, error) {
	return w.ledger.Act(name, "reopen", func(a *ledger.Action) error {
		a.ReopenIfClosed()
		return nil
	})
}

// ApplyWorksheet takes an edited worksheet back, all of it or none. A top-level field that is
// absent keeps its value. A review that was closed is opened again if the worksheet changes it.
func (w *Workbench) ApplyWorksheet(name string, document []byte) (*Case, error) {
	return w.ledger.Act(name, "worksheet", func(a *ledger.Action) error { return a.ApplyWorksheet(document) })
}
