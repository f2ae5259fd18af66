package review

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

// Worksheet is the open review as one document, for pipelines and screen readers.
type Worksheet struct {
	Server string `json:"server"`
	// Basis identifies the launch and the snapshots under review.
	Basis              records.Hash             `json:"basis"`
	Operator           string                   `json:"operator"`
	Purpose            string                   `json:"purpose"`
	Enforcement        records.Enforcement      `json:"enforcement"`
	ExecutionContext   records.ExecutionContext `json:"executionContext"`
	Answers            records.Answers          `json:"answers"`
	Findings           []records.RuledFinding   `json:"findings"`
	Contexts           []WorksheetContext       `json:"contexts"`
	Gaps               records.Gaps             `json:"gaps"`
	records.Exclusions `json:",inline"`
	Rewrites           []WorksheetRewrite        `json:"rewrites"`
	Effects            map[string]records.Effect `json:"effects"`
	Allow              records.Allowances        `json:"allow"`
	Notes              string                    `json:"notes"`
	// ReadInFull attests that all pinned text of the admitted contexts has been read.
	ReadInFull bool            `json:"readInFull"`
	Monitor    records.Monitor `json:"monitor"`
	ExpiresAt  string          `json:"expiresAt"`
}

// WorksheetContext is what is decided for one context alone. Admit defaults to true.
type WorksheetContext struct {
	Label         string          `json:"label"`
	Admit         *bool           `json:"admit"`
	Answers       records.Answers `json:"answers,omitzero"`
	ExcludedTools []string        `json:"excludedTools,omitempty"`
	ExcludedText  []records.Ref   `json:"excludedText,omitempty"`
}

// WorksheetRewrite replaces a description. SHA256, or else Tool, names the definition.
type WorksheetRewrite struct {
	Tool        string       `json:"tool,omitzero"`
	SHA256      records.Hash `json:"sha256,omitzero"`
	Description string       `json:"description"`
}

// Worksheet is the review as it stands.
func (c *Case) Worksheet() Worksheet {
	decisions, progress := c.decisions(), c.Progress()
	sheet := Worksheet{
		Server: c.Server.Name, Basis: c.Basis(), Operator: c.Server.Operator, Purpose: decisions.Purpose,
		Enforcement: decisions.Enforcement, ExecutionContext: decisions.Execution, Answers: decisions.Answers,
		Findings: c.Findings, Gaps: decisions.Gaps, Exclusions: decisions.Exclusions, Effects: map[string]records.Effect{},
		Allow: decisions.Allow, Notes: decisions.Notes, ReadInFull: len(c.admitted()) > 0 && progress.Read == progress.Texts,
		Monitor: records.Monitor{Every: decisions.MonitorEvery}, ExpiresAt: expiryText(decisions.ExpiresAt),
	}
	rewritten := map[records.Hash]bool{}
	for _, context := range c.Contexts {
		own := decisions.Contexts[context.Label]
		sheet.Contexts = append(sheet.Contexts, WorksheetContext{context.Label, &context.Admitted, own.Answers, own.ExcludedTools, own.ExcludedText})
		for _, text := range context.Texts {
			rewrite := WorksheetRewrite{SHA256: text.SHA256}
			if text.Kind == records.KindTool {
				sheet.Effects[text.Name], rewrite.Tool = text.Effect, text.Name
			}
			if text.Rewrite != nil && !rewritten[text.SHA256] {
				rewrite.Description, rewritten[text.SHA256] = *text.Rewrite, true
				sheet.Rewrites = append(sheet.Rewrites, rewrite)
			}
		}
	}
	return sheet
}

// ApplyWorksheet takes an edited worksheet back, all of it or none. A top-level field that is
// absent keeps its value. A review that was closed is opened again if the worksheet changes it.
func (w *Workbench) ApplyWorksheet(name string, document []byte) (*Case, error) {
	return w.decide(name, "worksheet", func(a *action, decisions *records.Decisions) error {
		present := a.before.Worksheet()
		sheet, err := overlayWorksheet(present, document)
		if err != nil {
			return err
		}
		if decisions.ExpiresAt, err = parseExpiry(sheet.ExpiresAt, a.before.At); err != nil {
			return err
		}
		a.server.Operator, a.statesExpiry = sheet.Operator, true
		decisions.Purpose, decisions.Enforcement, decisions.Execution = sheet.Purpose, sheet.Enforcement, sheet.ExecutionContext
		decisions.Answers, decisions.Gaps, decisions.Allow = sheet.Answers, sheet.Gaps, sheet.Allow
		decisions.Notes, decisions.MonitorEvery = sheet.Notes, sheet.Monitor.Every
		if decisions.Exclusions, err = a.checkedExclusions(decisions.Exclusions, sheet.Exclusions); err != nil {
			return err
		}
		for tool, effect := range sheet.Effects {
			if was, listed := present.Effects[tool]; !listed {
				return records.Invalidf("effects names the tool %q, which %s does not have; correct the name", tool, name)
			} else if effect != was {
				decisions.Effects[tool] = effect
			}
		}
		rulings := map[records.FindingID]records.Ruling{}
		for _, finding := range sheet.Findings {
			rulings[finding.ID] = finding.Ruling
		}
		if err := cmp.Or(a.applyContexts(sheet), a.applyRewrites(present, sheet), a.rule(rulings)); err != nil {
			return err
		}
		if sheet.ReadInFull {
			a.attestReading()
		}
		return nil
	})
}

func overlayWorksheet(present Worksheet, document []byte) (sheet Worksheet, err error) {
	var fields, given map[string]jsontext.Value
	if document, err = records.DecodeText(document); err != nil {
		return sheet, err
	}
	if err := cmp.Or(records.Decode(document, &sheet), json.Unmarshal(document, &given)); err != nil {
		return sheet, records.Invalidf("cannot read the worksheet: %w; start from `mcpadmit worksheet %s`", err, present.Server)
	}
	switch {
	case sheet.Server != "" && sheet.Server != present.Server:
		return sheet, records.Invalidf("the worksheet is for %s, not %s; apply it to that server", sheet.Server, present.Server)
	case sheet.Basis == "":
		return sheet, records.Invalidf("the worksheet has no basis, so nothing says which text it is about; start from `mcpadmit worksheet %s`", present.Server)
	case sheet.Basis != present.Basis:
		return sheet, records.Invalidf("the worksheet's basis is stale: the launch or a snapshot has changed since it was printed; print it again with `mcpadmit worksheet %s`", present.Server)
	}
	encoded, err := records.EncodeLine(present)
	if err == nil {
		err = json.Unmarshal(encoded, &fields)
	}
	if err != nil {
		return sheet, err
	}
	maps.Copy(fields, given)
	if encoded, err = json.Marshal(fields); err != nil {
		return sheet, err
	}
	sheet = Worksheet{}
	return sheet, records.Decode(encoded, &sheet)
}

// checkedExclusions refuses a name that is newly left out and matches nothing: a slip of the
// keyboard would otherwise admit the tool that was meant.
func (a *action) checkedExclusions(was, given records.Exclusions) (records.Exclusions, error) {
	listing, had, refs := listingOf(a.before.captured()), excludedRefs(was), excludedRefs(given)
	var exclusions records.Exclusions
	for _, ref := range slices.SortedFunc(maps.Keys(refs), records.Ref.Compare) {
		if err := checkExcludable(a.name, listing, ref); err != nil && !had[ref] {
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

func (a *action) applyContexts(sheet Worksheet) error {
	for _, context := range sheet.Contexts {
		if _, err := a.before.knownContext(context.Label); err != nil {
			return err
		}
		was := a.review.Decisions.Contexts[context.Label]
		exclusions, err := a.checkedExclusions(was.Exclusions, records.Exclusions{ExcludedTools: context.ExcludedTools, ExcludedText: context.ExcludedText})
		if err != nil {
			return err
		}
		a.review.Decisions.Contexts[context.Label] = records.ContextDecisions{
			LeftOut: isNo(context.Admit), Exclusions: exclusions,
			Answers: records.Answers{SteersAgent: context.Answers.SteersAgent, UndeclaredBehavior: context.Answers.UndeclaredBehavior},
		}
	}
	return nil
}

func (a *action) applyRewrites(present, sheet Worksheet) error {
	decisions := &a.review.Decisions
	for _, rewrite := range present.Rewrites {
		delete(decisions.Rewrites, rewrite.SHA256)
	}
	named := map[WorksheetRewrite]records.Listing{}
	for _, definition := range listingOf(a.before.captured()) {
		named[WorksheetRewrite{SHA256: definition.SHA256}] = records.Listing{definition}
		if byName := (WorksheetRewrite{Tool: definition.Name}); definition.Kind == records.KindTool {
			named[byName] = append(named[byName], definition)
		}
	}
	for _, rewrite := range sheet.Rewrites {
		key := WorksheetRewrite{SHA256: rewrite.SHA256}
		if rewrite.SHA256 == "" {
			key.Tool = rewrite.Tool
		}
		if len(named[key]) == 0 {
			return records.Invalidf("a rewrite names %q, which %s does not have; correct the tool or the hash", cmp.Or(key.Tool, string(key.SHA256)), a.name)
		}
		for _, definition := range named[key] {
			if err := rewriteIn(decisions, definition, rewrite.Description); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *action) attestReading() {
	attested := 0
	for _, context := range a.before.captured() {
		for _, text := range context.Texts {
			if text.Unread() && !a.review.Decisions.Contexts[context.Label].LeftOut {
				a.mark(text.SHA256, true)
				attested++
			}
		}
	}
	if attested > 0 {
		a.note("attested reading %s", records.Count(attested, "text"))
	}
}
