package admission

import (
	"cmp"
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

// Worksheet is the open review as one document, for pipelines and screen readers.
type Worksheet struct {
	Server string `json:"server"`
	// Basis identifies the launch and the snapshots under review.
	Basis            records.Hash             `json:"basis"`
	Operator         string                   `json:"operator"`
	Purpose          string                   `json:"purpose"`
	Enforcement      records.Enforcement      `json:"enforcement"`
	ExecutionContext records.ExecutionContext `json:"executionContext"`
	// Grants is there once the sandbox is built-in. More entries can be added to it.
	Grants             []WorksheetGrant       `json:"grants,omitempty"`
	Answers            records.Answers        `json:"answers"`
	Findings           []records.RuledFinding `json:"findings"`
	Contexts           []WorksheetContext     `json:"contexts"`
	Gaps               records.Gaps           `json:"gaps"`
	records.Exclusions `json:",inline"`
	Rewrites           []WorksheetRewrite        `json:"rewrites"`
	Effects            map[string]records.Effect `json:"effects"`
	Allow              records.Allowances        `json:"allow"`
	Notes              string                    `json:"notes"`
	// ReadInFull attests that all pinned text of the admitted contexts has been read.
	ReadInFull bool `json:"readInFull"`
	// CodeRead attests that all that must be seen of locked code has been. It is nil without a lock.
	CodeRead  *bool           `json:"codeRead,omitzero"`
	Monitor   records.Monitor `json:"monitor"`
	ExpiresAt string          `json:"expiresAt"`
}

// MarshalJSONTo shows every allowance. A record leaves out a newer one that is off, to keep its digest.
func (w Worksheet) MarshalJSONTo(encoder *jsontext.Encoder) error {
	type plain Worksheet
	type allowances struct {
		Resources bool `json:"resources"`
		Sampling  bool `json:"sampling"`
		Logging   bool `json:"logging"`
	}
	inFull := json.MarshalToFunc(func(encoder *jsontext.Encoder, allow records.Allowances) error {
		return json.MarshalEncode(encoder, allowances(allow))
	})
	return json.MarshalEncode(encoder, plain(w), json.WithMarshalers(inFull))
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
		Server: c.Server.Name, Basis: withLateServerInfo(c.Basis(), c.Contexts),
		Operator: c.Server.Operator, Purpose: decisions.Purpose,
		Enforcement: decisions.Enforcement, ExecutionContext: decisions.Execution, Answers: decisions.Answers,
		Findings: c.Findings, Gaps: decisions.Gaps, Exclusions: decisions.Exclusions, Effects: map[string]records.Effect{},
		Allow: decisions.Allow, Notes: decisions.Notes, ReadInFull: len(c.admitted()) > 0 && progress.Read == progress.Texts,
		Monitor: records.Monitor{Every: decisions.MonitorEvery}, ExpiresAt: expiryText(decisions.ExpiresAt),
	}
	if c.Code != nil {
		sheet.CodeRead = new(len(c.Code.Unseen()) == 0)
	}
	for _, grant := range c.grants() {
		sheet.Grants = append(sheet.Grants, WorksheetGrant{Grant: grant})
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

// OverlayWorksheet lays the fields of a document over the present worksheet.
func OverlayWorksheet(present Worksheet, document []byte) (sheet Worksheet, err error) {
	var fields, given map[string]jsontext.Value
	if document, err = records.DecodeText(document); err != nil {
		return sheet, err
	}
	if err := records.CheckElements(document); err != nil {
		return sheet, records.Invalidf("cannot read the worksheet: %w; check that it is the right file", err)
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
