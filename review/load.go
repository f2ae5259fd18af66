package review

import (
	"cmp"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/scoring/grade"
)

// load reads a server's facts and works out all that follows from them. It writes nothing.
func (w *Workbench) load(tx *store.Tx, name string) (*Case, error) {
	c, err := w.loadEvidence(tx, name)
	if err != nil {
		return nil, err
	}
	c.loadReview(tx)
	c.gatherFindings(w.analyses.findings(tx, c))
	c.describeTexts(w.analyses)
	c.settle(w.analyses)
	if err := c.score(); err != nil {
		return nil, err
	}
	c.Blockers = c.findBlockers()
	return c, nil
}

// loadEvidence reads what the index needs, which is little.
func (w *Workbench) loadEvidence(tx *store.Tx, name string) (*Case, error) {
	server, found := store.Servers.Get(tx, name, "")
	if !found {
		return nil, unknownServer(name, store.Servers.Names(tx))
	}
	c := &Case{Server: server, At: w.Now(), incidents: store.Incidents.All(tx, name)}
	launch := server.Launch.ID()
	if collection, found := store.Collections.Get(tx, name, ""); found {
		if c.collected = &collection; collection.LaunchID == launch {
			c.Collection = &collection
		}
	}
	store.Observations.Each(tx, name, func(key string, observation records.Observation) {
		if key == observationKey(launch, observation.Check) {
			c.entered = append(c.entered, observation)
		}
	})
	return c, nil
}

func unknownServer(name string, known []string) error {
	similar := slices.DeleteFunc(known, func(other string) bool {
		return !strings.Contains(strings.ToLower(other), strings.ToLower(name))
	})
	if len(similar) > 0 && name != "" {
		return records.Invalidf("no server is named %q; did you mean %s?", name, some(similar))
	}
	return records.Invalidf("no server is named %q; `mcpadmit list` shows the servers, and `mcpadmit add` registers one", name)
}

func (c *Case) loadReview(tx *store.Tx) {
	name := c.Server.Name
	c.Review, _ = store.Reviews.Get(tx, name, "")
	c.Policy = loadPolicy(tx)
	c.marks, c.rulings = map[records.Hash]records.ReadMark{}, map[records.FindingID]records.Ruling{}
	store.Marks.Each(tx, name, func(key string, mark records.ReadMark) { c.marks[records.Hash(key)] = mark })
	store.Rulings.Each(tx, name, func(key string, ruling records.Ruling) { c.rulings[records.FindingID(key)] = ruling })
	c.examinations = store.Examinations.All(tx, name)
	slices.SortStableFunc(c.examinations, func(a, b records.Examination) int { return cmp.Compare(a.Evidence.Date, b.Evidence.Date) })
	if gateway, found := store.Gateways.Get(tx, "", gatewayName(c.Review.Decisions.Enforcement)); found {
		c.gateway = &gateway
	}
	if run, found := store.Checks.Get(tx, name, ""); found {
		c.lastCheck = &run
	}
	if c.Review.InForce != "" {
		c.Record, c.standing = loadRecord(tx, name, c.Review.InForce)
	}
	if c.Review.Pending != "" {
		c.Pending, _ = loadRecord(tx, name, c.Review.Pending)
		c.Pending.Status = records.StatusAwaitingSignOff
	}
	for _, context := range c.Server.Contexts {
		review := ContextReview{
			Context: context, Admitted: !c.Review.Decisions.Contexts[context.Label].LeftOut, Exclusions: c.exclusionsFor(context.Label),
		}
		if id, found := store.CurrentSnapshots.Get(tx, name, context.Label); found {
			snapshot, _ := tx.Snapshot(name, id)
			review.Snapshot = &snapshot
		}
		c.Contexts = append(c.Contexts, review)
	}
}

// loadRecord leaves the status to the caller, who knows the time.
func loadRecord(tx *store.Tx, name string, digest records.Hash) (*records.Record, records.Standing) {
	standing, _ := store.Standings.Get(tx, name, string(digest))
	return &records.Record{
		SchemaVersion: records.SchemaVersion, Digest: digest, Terms: tx.Terms(name, digest), Approvals: standing.Approvals,
		Triggers: standing.Triggers, Rollout: standing.Rollout, Revocation: standing.Revocation,
	}, standing
}

func (c *Case) exclusionsFor(label string) records.Exclusions {
	all, own := c.Review.Decisions.Exclusions, c.Review.Decisions.Contexts[label].Exclusions
	tools, text := slices.Concat(all.ExcludedTools, own.ExcludedTools), slices.Concat(all.ExcludedText, own.ExcludedText)
	slices.Sort(tools)
	slices.SortFunc(text, records.Ref.Compare)
	return records.Exclusions{ExcludedTools: slices.Compact(tools), ExcludedText: slices.Compact(text)}
}

// gatherFindings joins the detectors' findings with those of the evidence, and adds the verdicts.
func (c *Case) gatherFindings(detected []records.Finding) {
	c.inAdmittedText = map[records.Hash]bool{}
	listed := map[records.Hash]bool{}
	for _, context := range c.captured() {
		for _, definition := range context.Snapshot.Listing {
			listed[definition.SHA256] = true
			if context.Admitted {
				c.inAdmittedText[definition.SHA256] = true
			}
		}
	}
	findings := slices.Concat(detected, grade.Findings(c.gradeFacts()), c.publishedFindings())
	launch := c.Server.Launch.ID()
	for _, examination := range c.examinations {
		for _, finding := range examination.Findings {
			if listed[finding.SHA256] || finding.SHA256 == "" && examination.LaunchID == launch {
				findings = append(findings, finding)
			}
		}
	}
	seen, classes := map[records.FindingID]bool{}, records.Classes()
	for _, finding := range findings {
		if !seen[finding.ID] {
			seen[finding.ID] = true
			c.Findings = append(c.Findings, records.RuledFinding{Finding: finding, Ruling: c.rulings[finding.ID]})
		}
	}
	slices.SortStableFunc(c.Findings, func(a, b records.RuledFinding) int {
		return slices.Index(classes, a.Class) - slices.Index(classes, b.Class)
	})
}

func (c *Case) findingsByText() map[records.Hash][]records.RuledFinding {
	findings := map[records.Hash][]records.RuledFinding{}
	for _, finding := range c.Findings {
		findings[finding.SHA256] = append(findings[finding.SHA256], finding)
	}
	return findings
}

func (c *Case) describeTexts(analyses *analyses) {
	findings, captured := c.findingsByText(), c.captured()
	for i, context := range c.Contexts {
		if context.Snapshot == nil {
			continue
		}
		texts, excluded := make([]Text, len(context.Snapshot.Listing)), excludedRefs(context.Exclusions)
		for j, definition := range context.Snapshot.Listing {
			texts[j] = analyses.text(definition)
			c.reviewText(&texts[j], excluded, findings)
			for _, other := range captured {
				if other.Label != context.Label {
					texts[j].compareWith(other)
				}
			}
		}
		c.Contexts[i].Texts = texts
	}
	answers := c.Answers()
	for i, context := range c.Contexts {
		own := c.Review.Decisions.Contexts[context.Label].Answers
		c.Contexts[i].Answers = answers
		c.Contexts[i].Answers.SteersAgent = cmp.Or(own.SteersAgent, answers.SteersAgent)
		c.Contexts[i].Answers.UndeclaredBehavior = cmp.Or(own.UndeclaredBehavior, answers.UndeclaredBehavior)
	}
}

func (c *Case) reviewText(text *Text, excluded map[records.Ref]bool, findings map[records.Hash][]records.RuledFinding) {
	_, text.Read = c.marks[text.SHA256]
	text.Excluded, text.Findings, text.Rewrite = excluded[text.Ref], findings[text.SHA256], nil
	if rewrite, found := c.Review.Decisions.Rewrites[text.SHA256]; found {
		text.Rewrite = &rewrite
	}
	if text.Kind == records.KindTool {
		text.Effect = cmp.Or(c.Review.Decisions.Effects[text.Name], text.Effect)
	}
}

func (t *Text) compareWith(other ContextReview) {
	switch twin, found := other.Snapshot.Listing.Find(t.Ref); {
	case !found:
		t.AbsentIn = append(t.AbsentIn, other.Label)
	case twin.SHA256 != t.SHA256:
		t.DiffersIn = append(t.DiffersIn, other.Label)
	default:
		t.SameIn = append(t.SameIn, other.Label)
	}
}
