package export

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/page"
	"mcpadmit/review/internal/phrase"
)

// report is a record in detail.
type report struct{ page.Writer }

type row = page.Row

func (r *report) table(header row, rows []row) {
	if len(rows) == 0 {
		r.Paragraph("None.")
	} else {
		r.Table(header, rows)
	}
}

// facts writes the pairs that have a value.
func (r *report) facts(pairs ...row) {
	r.Facts(slices.DeleteFunc(pairs, func(pair row) bool { return pair[1] == "" }))
}

func answer(given *bool) string {
	if given == nil {
		return "not answered"
	}
	return phrase.YesOrNo(*given)
}

func joined(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "; ")
}

func renderMarkdown(j *job) ([]byte, error) { return renderReports(j, page.Markdown()), nil }

func renderHTML(j *job) ([]byte, error) {
	title := "Admission records"
	if len(j.subjects) == 1 {
		title = "Admission record: " + j.subjects[0].Record.Server
	}
	return renderReports(j, page.HTML(title)), nil
}

func renderReports(j *job, p page.Writer) []byte {
	j.noteCaveats()
	r := report{p}
	if len(j.subjects) > 1 {
		var rows []row
		for _, s := range j.subjects {
			rows = append(rows, row{s.Record.Server, string(s.Record.Status), endDate(s.Record.Terms), s.Record.Purpose})
		}
		r.Heading(1, "Index")
		r.table(row{"Server", "Status", "Ends", "Purpose"}, rows)
	}
	for _, subject := range j.subjects {
		record := subject.Record
		r.Heading(1, "Admission record: "+record.Server)
		if text := caveat(record); text != "" {
			r.Warning(text)
		}
		r.summary(subject)
		r.signOffs(record)
		r.terms(record)
		r.decisions(record.Terms)
		r.code(record.Terms)
		r.scores(record.Scores)
		r.history(record)
		for _, context := range record.Snapshots {
			r.context(record.Terms, context)
		}
	}
	return r.Bytes()
}

func (r *report) summary(subject Subject) {
	rows := []row{{"Status", string(subject.Record.Status)}}
	if subject.Exposed {
		rows = append(rows, row{"Exposed", "The server has changed, and its enforcement point does not hold the change back."})
	}
	summary := Summarize(subject.Record, subject.Previous)
	for _, line := range summary.Lines {
		rows = append(rows, row{line.Label, strings.Join(line.Text, "\n")})
	}
	r.Heading(2, "Summary")
	r.facts(rows...)
	var lists []row
	for _, tools := range summary.Tools {
		lists = append(lists, row{tools.Title, strings.Join(tools.Names, ", ")})
	}
	if len(lists) > 0 {
		r.Heading(2, "What each tool can do")
		r.facts(lists...)
	}
}

func (r *report) signOffs(record records.Record) {
	var rows []row
	for _, s := range record.Approvals {
		verification := string(cmp.Or(s.Verification, records.Unverified))
		rows = append(rows, row{string(s.Role), s.By, string(s.Decision), phrase.Instant(s.At), verification, s.Note})
	}
	r.Heading(2, "Sign-offs")
	r.table(row{"Role", "By", "Decision", "Time", "Signature", "Note"}, rows)
	r.Paragraph("This report is a reading copy. To check the hashes and signatures, run mcpadmit verify on the JSON record.")
}

func (r *report) terms(record records.Record) {
	var supersedes records.Hash
	if record.Supersedes != nil {
		supersedes = *record.Supersedes
	}
	var environment []string
	for _, values := range []map[string]records.Template{record.Launch.Env, record.Launch.Headers} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			environment = append(environment, name+"="+string(values[name]))
		}
	}
	point := string(record.Enforcement.Point)
	if profile, named := record.Enforcement.Profile(); named {
		point = fmt.Sprintf("%s (%s), which pins %s", point, profile.Title, profile.Pins)
	}
	r.Heading(2, "Terms")
	r.facts(
		row{"Digest", string(record.Digest)}, row{"Supersedes", string(supersedes)},
		row{"Launch", record.Launch.String()}, row{"Environment and headers", strings.Join(environment, "\n")},
		row{"Transport", string(record.Transport)}, row{"Protocol revision", record.ProtocolVersion}, row{"Client's revision", record.ClientProtocol},
		row{"Registry entry", joined(record.RegistryName, record.RegistryVersion)}, row{"Runtime", record.ExecutionContext.Runtime},
		row{"Package digest", cmp.Or(record.ExecutionContext.PackageDigest, record.Provenance.PackageDigest)},
		row{"Known advisories", strings.Join(record.Provenance.Advisories, ", ")},
		row{"Category", record.Category}, row{"Submitter", record.Submitter}, row{"Documentation", strings.Join(record.Docs, "\n")},
		row{"Enforcement point", point}, row{"Refresh role", record.Enforcement.RefreshRole},
		row{"Expires", phrase.Instant(record.ExpiresAt)}, row{"Reviewer's notes", record.Notes},
	)
	if publishing := record.Provenance.Publishing; publishing != nil {
		var rows []row
		for _, fact := range publishing.Facts(record.Scores.At) {
			rows = append(rows, row{fact.Label, fact.Text})
		}
		r.Heading(2, records.PublishingTitle)
		r.facts(rows...)
	}
}

func (r *report) decisions(terms records.Terms) {
	r.Heading(2, "Decision tree")
	r.table(row{"Question", "Answer"}, []row{
		{"Does something enforce the approval?", answer(terms.Answers.Enforced)},
		{"Does it run locally?", answer(terms.Answers.Local)},
		{"Do its lists differ by context?", answer(terms.Answers.VariesByContext)},
		{"Does any text steer the agent?", answer(terms.Answers.SteersAgent)},
		{"Does evidence show undeclared behaviour?", answer(terms.Answers.UndeclaredBehavior)},
	})
	var findings, evidence []row
	for _, f := range terms.Findings {
		findings = append(findings, row{
			joined(string(f.Check), string(f.Class), string(f.Severity)), joined(place(f.Finding), f.Path), f.Message, f.Excerpt,
			joined(cmp.Or(string(f.Verdict), "no verdict"), f.Reason, f.By),
		})
	}
	r.Heading(2, "Findings")
	if len(findings) == 0 {
		r.Paragraph("No rule matched.")
	} else {
		r.table(row{"Check", "Place", "Finding", "Excerpt", "Verdict"}, findings)
	}
	for _, e := range terms.Evidence {
		if e.Failed {
			e.Result = joined("did not finish", e.Result)
		}
		evidence = append(evidence, row{e.Date, string(e.Type), joined(e.Name, e.Version, e.Mode, e.Reviewer), joined(e.Input, e.Scope), e.Result, e.CannotSee})
	}
	r.Heading(2, "Evidence")
	r.table(row{"Date", "Type", "By", "Examined", "Result", "Cannot see"}, evidence)
}

func gradeText(grade records.Grade) string {
	if grade.Score == nil {
		return cmp.Or(string(grade.Verdict), "not graded")
	}
	return grade.Band + ", " + strconv.Itoa(*grade.Score)
}

func (r *report) scores(scores records.Scores) {
	var rows []row
	if g := scores.Grade; g != nil {
		rows = append(rows, row{"MCPGrade", gradeText(g.Grade), fmt.Sprintf("%s; after review %s; %s not assessed", g.Algorithm, gradeText(g.Reviewed), records.Count(g.NotAssessed, "check"))})
	}
	if i := scores.Index; i != nil {
		rows = append(rows, row{"Durin MCP Security Index", strconv.Itoa(i.Score), fmt.Sprintf("%s; %s confidence; %d applicable points", i.Edition, i.Confidence, i.ApplicablePoints)})
	}
	if g := scores.Gateway; g != nil {
		rows = append(rows, row{"MCPSEC, of the gateway", fmt.Sprint(g.Score), fmt.Sprintf("%s; tier %d", g.Method, g.Tier)})
	}
	if len(rows) > 0 {
		r.Heading(2, "Scores")
		r.table(row{"Method", "Result", "Basis"}, rows)
		r.Paragraph("The scores are evidence. None of them approves a server.")
	}
}

func (r *report) history(record records.Record) {
	var rows []row
	for _, step := range record.Rollout {
		probation := ""
		if !step.ProbationUntil.IsZero() {
			probation = "on probation until " + phrase.Instant(step.ProbationUntil)
		}
		detail := joined(step.By, probation, step.Note)
		rows = append(rows, row{phrase.Instant(step.At), "rollout to " + string(step.Stage), detail})
	}
	for _, trigger := range record.Triggers {
		detail := joined(trigger.Context, trigger.Tool, trigger.Name, trigger.Detail)
		rows = append(rows, row{phrase.Instant(trigger.At), string(trigger.Kind), detail})
	}
	if revoked := record.Revocation; revoked != nil {
		rows = append(rows, row{phrase.Instant(revoked.At), "revoked", joined(revoked.By, revoked.Reason)})
	}
	if len(rows) > 0 {
		slices.SortStableFunc(rows, func(a, b row) int { return strings.Compare(a[0], b[0]) })
		r.Heading(2, "Since approval")
		r.table(row{"Time", "Event", "Detail"}, rows)
	}
}

func (r *report) context(terms records.Terms, context records.AdmittedContext) {
	r.Heading(2, "Context "+context.Label)
	r.facts(
		row{"Captured", joined(phrase.Instant(context.CapturedAt), string(context.Source))},
		row{"Protocol revision", context.ProtocolVersion},
		row{"Cache scope", string(context.CacheScope)}, row{"Tool set SHA-256", string(context.SetSHA256)},
		row{"Text steers the agent", answer(cmp.Or(context.Answers.SteersAgent, terms.Answers.SteersAgent))},
		row{"Undeclared behaviour", answer(cmp.Or(context.Answers.UndeclaredBehavior, terms.Answers.UndeclaredBehavior))},
	)
	served := terms.Served(context)
	for _, definition := range context.Definitions.Pinned() {
		r.Heading(3, definition.Label())
		state := "Admitted"
		rewrite, admitted := served.Find(definition.Ref)
		if !admitted {
			state = "Left out"
		} else if effect := effectWords[terms.Effects[definition.Name]]; definition.Kind == records.KindTool && effect != "" {
			state += ", to " + effect
		}
		r.Paragraph(fmt.Sprintf("%s. SHA-256 %s.", state, definition.SHA256))
		rows := fieldRows(definition)
		if admitted && rewrite != definition {
			rows = append(rows, row{"The reviewer's rewrite, SHA-256 " + string(rewrite.SHA256), rewrite.Description()})
		}
		r.table(row{"Field", "Value"}, rows)
	}
}

func fieldRows(definition records.Definition) []row {
	var rows []row
	fields := definition.Fields()
	empty := map[records.FieldType]string{records.FieldObject: "{}", records.FieldArray: "[]", records.FieldString: `""`}
	for i, field := range fields {
		if field.End == i+1 {
			rows = append(rows, row{cmp.Or(fields.Path(i), "text"), cmp.Or(field.Text, empty[field.Type])})
		}
	}
	return rows
}
