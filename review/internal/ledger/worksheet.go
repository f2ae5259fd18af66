package ledger

import (
	"cmp"
	"maps"
	"slices"

	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
)

// ApplyWorksheet takes in an edited worksheet.
func (a *Action) ApplyWorksheet(document []byte) error {
	err := a.decide(func(decisions *records.Decisions) error { return a.copyWorksheet(decisions, document) })
	// Any other edit of an approved review proposes a new term. A worksheet states its own.
	if a.Review.Status == records.StatusApproved && a.fingerprint() != a.Review.Seal {
		a.Review.Status, a.Review.Seal = records.StatusDraft, ""
	}
	return err
}

func (a *Action) copyWorksheet(decisions *records.Decisions, document []byte) error {
	present := a.Before.Worksheet()
	sheet, err := admission.OverlayWorksheet(present, document)
	if err != nil {
		return err
	}
	if decisions.ExpiresAt, err = admission.ParseExpiry(sheet.ExpiresAt, a.Before.At); err != nil {
		return err
	}
	a.Server.Operator = sheet.Operator
	decisions.Purpose, decisions.Enforcement, decisions.Execution = sheet.Purpose, sheet.Enforcement, sheet.ExecutionContext
	decisions.Answers, decisions.Gaps, decisions.Allow = sheet.Answers, sheet.Gaps, sheet.Allow
	decisions.Notes, decisions.MonitorEvery = sheet.Notes, sheet.Monitor.Every
	if decisions.Exclusions, err = a.checkedExclusions(decisions.Exclusions, sheet.Exclusions); err != nil {
		return err
	}
	for tool, effect := range sheet.Effects {
		if was, listed := present.Effects[tool]; !listed {
			return records.Invalidf("effects names the tool %q, which %s does not have; correct the name", tool, a.Name)
		} else if effect != was {
			decisions.Effects[tool] = effect
		}
	}
	rulings := map[records.FindingID]records.Ruling{}
	for _, finding := range sheet.Findings {
		rulings[finding.ID] = finding.Ruling
	}
	if err := cmp.Or(a.applyGrants(sheet.Grants), a.applyContexts(sheet),
		a.applyRewrites(present, sheet), a.Rule(rulings)); err != nil {
		return err
	}
	if admission.IsYes(sheet.CodeRead) && a.Before.Code != nil {
		a.MarkCode(a.Before.Code.Unseen(), true)
	}
	if sheet.ReadInFull {
		a.attestReading()
	}
	return nil
}

// checkedExclusions refuses a name that is newly left out and matches nothing: a typing
// mistake would otherwise admit the tool that was meant.
func (a *Action) checkedExclusions(was, given records.Exclusions) (records.Exclusions, error) {
	listing, had, refs := a.Facts.Listing(), admission.ExcludedRefs(was), admission.ExcludedRefs(given)
	var exclusions records.Exclusions
	for _, ref := range slices.SortedFunc(maps.Keys(refs), records.Ref.Compare) {
		if err := admission.CheckExcludable(a.Name, listing, ref); err != nil && !had[ref] {
			return was, err
		}
		if ref.Kind == records.KindTool {
			exclusions.ExcludedTools = append(exclusions.ExcludedTools, ref.Name)
		} else {
			exclusions.ExcludedText = append(exclusions.ExcludedText, ref)
		}
	}
	return exclusions, nil
}

func (a *Action) applyContexts(sheet admission.Worksheet) error {
	for _, context := range sheet.Contexts {
		if _, err := admission.KnownContext(a.Before, context.Label); err != nil {
			return err
		}
		was := a.Review.Decisions.Contexts[context.Label]
		exclusions, err := a.checkedExclusions(was.Exclusions, records.Exclusions{ExcludedTools: context.ExcludedTools, ExcludedText: context.ExcludedText})
		if err != nil {
			return err
		}
		a.Review.Decisions.Contexts[context.Label] = records.ContextDecisions{
			LeftOut: admission.IsNo(context.Admit), Exclusions: exclusions,
			Answers: records.Answers{SteersAgent: context.Answers.SteersAgent, UndeclaredBehavior: context.Answers.UndeclaredBehavior},
		}
	}
	return nil
}

func (a *Action) applyRewrites(present, sheet admission.Worksheet) error {
	decisions := &a.Review.Decisions
	for _, rewrite := range present.Rewrites {
		delete(decisions.Rewrites, rewrite.SHA256)
	}
	named := map[admission.WorksheetRewrite]records.Listing{}
	for _, definition := range a.Facts.Listing() {
		named[admission.WorksheetRewrite{SHA256: definition.SHA256}] = records.Listing{definition}
		if byName := (admission.WorksheetRewrite{Tool: definition.Name}); definition.Kind == records.KindTool {
			named[byName] = append(named[byName], definition)
		}
	}
	for _, rewrite := range sheet.Rewrites {
		key := admission.WorksheetRewrite{SHA256: rewrite.SHA256}
		if rewrite.SHA256 == "" {
			key.Tool = rewrite.Tool
		}
		if len(named[key]) == 0 {
			return records.Invalidf("a rewrite names %q, which %s does not have; correct the tool or the hash", cmp.Or(key.Tool, string(key.SHA256)), a.Name)
		}
		for _, definition := range named[key] {
			if err := admission.RewriteIn(decisions, definition, rewrite.Description); err != nil {
				return err
			}
		}
	}
	return nil
}
