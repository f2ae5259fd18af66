package admission

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/export"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/scoring/detect"
)

// Terms are what a sign-off would cover now.
func Terms(c *Case) records.Terms {
	server, decisions := c.Server, c.decisions()
	terms := records.Terms{
		Server: server.Name, RegistryName: server.RegistryName, RegistryVersion: server.RegistryVersion,
		Transport: server.Launch.Transport, Endpoint: server.Launch.URL, Launch: server.Launch,
		Operator: server.Operator, Purpose: decisions.Purpose, Category: server.Category, Submitter: server.Submitter,
		Docs: server.Docs, ClientProtocol: server.ClientProtocol, ExecutionContext: decisions.Execution,
		Provenance: c.provenance(), Answers: decisions.Answers, Allow: decisions.Allow, Effects: map[string]records.Effect{},
		Findings: withoutRules(c.admittedFindings()), Gaps: decisions.Gaps, Notes: decisions.Notes, Evidence: c.Evidence(),
		Scores: c.Scores.Scores(), Enforcement: decisions.Enforcement, Monitor: c.monitor(),
		AllowSameSigner: c.Policy.AllowSameSigner, ExpiresAt: decisions.ExpiresAt,
	}
	if c.facts.WantsBuiltIn() {
		confine(&terms)
	}
	if c.Code != nil {
		terms.Lock, terms.Code = &c.Code.Lock, &c.Code.Reading
	}
	if c.Record != nil {
		terms.Supersedes = &c.Record.Digest
	}
	for _, context := range c.Contexts {
		if !context.Admitted {
			terms.LeftOutContexts = append(terms.LeftOutContexts, context.Label)
		} else if context.Snapshot != nil {
			admit(&terms, context)
		}
	}
	if server.Launch.Local() {
		terms.Transport = records.TransportStdio
	}
	terms.Transport = cmp.Or(terms.Transport, records.TransportHTTP)
	return terms
}

func admit(terms *records.Terms, context ContextReview) {
	snapshot := context.Snapshot
	admitted := records.AdmittedContext{
		Label: context.Label, Credential: context.Context, GrantedScopes: snapshot.GrantedScopes, CapturedAt: snapshot.CapturedAt,
		Source: snapshot.Source, Transport: snapshot.Transport, ProtocolVersion: snapshot.ProtocolVersion,
		ClientCapabilities: snapshot.ClientCapabilities, CacheScope: snapshot.CacheScope, Confinement: snapshot.Confinement,
		ProgramSHA256: snapshot.ProgramSHA256, SetSHA256: snapshot.Listing.SetSHA256(), Tools: snapshot.Listing.Hashes(records.KindTool),
		InstructionsSHA256: snapshot.Listing.InstructionsSHA256(), Answers: context.Answers, Exclusions: context.Exclusions,
		ListingNotes: snapshot.ListingNotes,
	}
	rewritten := map[records.Hash]bool{}
	for _, rewrite := range terms.Rewrites {
		rewritten[rewrite.OriginalSHA256] = true
	}
	for _, text := range context.Texts {
		if IsLateServerInfo(context, text) && !text.Read {
			continue // The gate then serves the registered name.
		}
		if text.Pinned() || text.Kind != records.KindResource {
			admitted.Definitions = append(admitted.Definitions, text.Definition)
		}
		if text.HeaderProblem != "" {
			admitted.DroppedOverHTTP = append(admitted.DroppedOverHTTP, text.Name)
		}
		if text.Kind == records.KindTool && slices.Index(Effects, text.Effect) > slices.Index(Effects, terms.Effects[text.Name]) {
			terms.Effects[text.Name] = text.Effect
		}
		if text.Rewrite == nil || rewritten[text.SHA256] {
			continue
		}
		// The rewrite was tried when it was entered.
		served, _ := text.WithDescription(*text.Rewrite)
		terms.Rewrites = append(terms.Rewrites, records.Rewrite{OriginalSHA256: text.SHA256, Served: served})
	}
	// The record's own answers to questions 4 and 5 are yes if any context's is.
	if len(terms.Snapshots) == 0 || IsYes(context.Answers.SteersAgent) {
		terms.Answers.SteersAgent = context.Answers.SteersAgent
	}
	if len(terms.Snapshots) == 0 || IsYes(context.Answers.UndeclaredBehavior) {
		terms.Answers.UndeclaredBehavior = context.Answers.UndeclaredBehavior
	}
	terms.Snapshots = append(terms.Snapshots, admitted)
	terms.Monitor.Contexts = append(terms.Monitor.Contexts, context.Label)
	terms.ProtocolVersion = cmp.Or(terms.ProtocolVersion, snapshot.ProtocolVersion)
	terms.Transport = cmp.Or(terms.Transport, snapshot.Transport)
}

func (c *Case) monitor() records.Monitor {
	every := c.Review.Decisions.MonitorEvery
	monitor := records.Monitor{Every: every, Schedule: fmt.Sprintf("every %s, with jitter", every)}
	if profile, _ := c.Review.Decisions.Enforcement.Profile(); profile.Pins != records.PinsDefinitions {
		// Jitter only ever makes a check earlier.
		monitor.LongestDelay = every
	}
	return monitor
}

func (c *Case) provenance() (provenance records.Provenance) {
	if pack, packaged := c.Server.Launch.Package(); packaged {
		provenance.Package = &pack
	}
	for _, incident := range c.facts.Incidents {
		provenance.Advisories = append(provenance.Advisories, incident.ID)
	}
	if c.Collection == nil {
		return provenance
	}
	if release := c.Collection.Release; release != nil {
		provenance.PackageDigest = release.Digest
	}
	if c.Server.Launch.Tree != "" {
		provenance.Publishing = publishing(c)
	}
	if entry := c.Collection.Registry; entry != nil {
		provenance.NamespaceOwner, provenance.RegistryLatest, provenance.RegistryStatus = entry.Owner, entry.LatestVersion, entry.Status
	}
	for _, advisory := range c.Collection.Dependencies {
		provenance.Advisories = append(provenance.Advisories, advisory.ID)
	}
	provenance.Advisories = append(provenance.Advisories, affectingIDs(c.Collection)...)
	return provenance
}

// Evidence lists the scans, the reading and the reviews behind the admitted contexts.
func (c *Case) Evidence() (evidence []records.Evidence) {
	for _, context := range c.admitted() {
		snapshot := context.Snapshot
		var findings []records.Finding
		for _, text := range context.Texts {
			for _, finding := range text.Findings {
				if finding.Scanner == "" {
					findings = append(findings, finding.Finding)
				}
			}
		}
		scan := detect.Evidence(findings, c.At)
		scan.Input = fmt.Sprintf("the snapshot of context %s, set %s", context.Label, snapshot.Listing.SetSHA256())
		evidence = append(evidence, scan)
		if len(snapshot.Banners)+len(snapshot.Warnings) > 0 {
			evidence = append(evidence, records.Evidence{
				Type: records.EvidenceCapture, Input: scan.Input, Date: phrase.Date(snapshot.CapturedAt),
				Result: strings.Join(snapshot.Banners, "\n"), CannotSee: strings.Join(snapshot.Warnings, "\n"),
			})
		}
	}
	evidence = slices.Concat(evidence, c.readingEvidence(), c.usageEvidence())
	for _, examination := range c.facts.Examinations {
		if Covers(c, examination) {
			evidence = append(evidence, examination.Evidence)
		}
	}
	return evidence
}

// readingEvidence says who read how much, and whether the workbench showed it or they attested it.
func (c *Case) readingEvidence() (evidence []records.Evidence) {
	type tally struct {
		texts  int
		latest string
	}
	tallies := map[records.ReadMark]tally{}
	pinned := listingOf(c.admitted()).Pinned()
	for _, definition := range pinned {
		if mark, read := c.facts.Marks[definition.SHA256]; read {
			reader := records.ReadMark{By: mark.By, Attested: mark.Attested}
			tallies[reader] = tally{tallies[reader].texts + 1, max(tallies[reader].latest, phrase.Date(mark.At))}
		}
	}
	for _, reader := range slices.SortedFunc(maps.Keys(tallies), func(a, b records.ReadMark) int {
		return cmp.Or(strings.Compare(a.By, b.By), strings.Compare(phrase.YesOrNo(a.Attested), phrase.YesOrNo(b.Attested)))
	}) {
		mode := "displayed"
		if reader.Attested {
			mode = "attested"
		}
		evidence = append(evidence, records.Evidence{
			Type: records.EvidenceManual, Reviewer: reader.By, Mode: mode, Date: tallies[reader].latest,
			Scope: fmt.Sprintf("%d of %s, in full", tallies[reader].texts, records.Count(len(pinned), "pinned text")),
		})
	}
	return evidence
}

// UnderReview is the record that the review stands for: signed, approved, or as it would be now.
// A draft has no digest yet.
func UnderReview(c *Case) records.Record {
	switch {
	case c.Pending != nil:
		return *c.Pending
	case c.Review.Status == records.StatusApproved:
		return *c.Record
	}
	terms := Terms(c)
	return records.Record{SchemaVersion: terms.FormatVersion(), Status: c.Review.Status, Terms: terms}
}

// PreviousTerms is the terms that the open review would replace, or nil.
func PreviousTerms(c *Case) *records.Terms {
	if c.Record == nil || c.Review.Status == records.StatusApproved {
		return nil
	}
	return &c.Record.Terms
}

// Summary is the review in plain words, as the domain owner reads it.
func (c *Case) Summary() export.Summary { return export.Summarize(UnderReview(c), PreviousTerms(c)) }

// Signable identifies what the next sign-off would cover.
func (c *Case) Signable() records.Hash {
	if c.Review.Pending != "" {
		return c.Review.Pending
	}
	return records.HashValue([]string{string(c.facts.fingerprint(c.admitted())), c.decisions().Execution.PackageDigest, phrase.YesOrNo(c.Policy.AllowSameSigner)})
}

// DenyEntry is what stops the server at its enforcement point: text to paste where the point has a
// deny list, and otherwise the step to take. It can hold outside text.
func (c *Case) DenyEntry() string {
	if c.Record != nil {
		return export.DenyEntry(*c.Record)
	}
	return export.DenyEntry(UnderReview(c))
}
