package admission

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/scoring/grade"
)

// questionOf says which question a collector's evidence bears on. A reviewer's own has no collector.
func questionOf(collector records.Collector) QuestionID {
	switch collector {
	case records.CollectorAdvisories, records.CollectorDocs, "":
		return questionUndeclared
	default:
		return questionLocal
	}
}

func (c *Case) runs() []records.CollectorRun {
	if c.Collection == nil {
		return nil
	}
	return c.Collection.Runs
}

// Collected reports whether the evidence on the present launch has been collected. Locking asks
// only about the package, and does not count.
func (c *Case) Collected() bool {
	runs := c.runs()
	return c.Collection != nil && (len(runs) != 1 || runs[0].Collector != records.CollectorPackage)
}

// Failures lists the checks that the evidence shows to fail, and the collectors that learnt nothing.
func (c *Case) Failures() []Fact {
	return slices.Concat(c.failures(questionLocal), c.failures(questionUndeclared))
}

func (c *Case) failures(question QuestionID) (facts []Fact) {
	collectors := map[records.CheckID]records.Collector{}
	for _, run := range c.runs() {
		for _, check := range run.Checks {
			collectors[check] = run.Collector
		}
	}
	for _, observation := range c.Observations() {
		if observation.State == records.StateFailed && questionOf(collectors[observation.Check]) == question {
			text := observation.Note // A collector's note says what it looked for.
			if text == "" || collectors[observation.Check] == "" {
				text = c.checkTitle(observation.Check) + ": " + cmp.Or(observation.Note, observation.Source)
			}
			facts = append(facts, Fact{"failed", text, true})
		}
	}
	for _, run := range c.runs() {
		if run.Error != "" && questionOf(run.Collector) == question {
			facts = append(facts, Fact{"unknown", fmt.Sprintf("%s: %s", run.Collector, run.Error), true})
		}
	}
	return facts
}

func (c *Case) checkTitle(id records.CheckID) string {
	if check, graded := grade.Lookup(id); graded {
		return check.Title
	}
	for check := range c.Scores.Index.Checks() {
		if check.ID == id {
			return check.Title
		}
	}
	return string(id)
}

// collectedFacts are what was collected or entered that bears on a question.
func (c *Case) collectedFacts(question QuestionID) []Fact {
	facts := c.failures(question)
	states := map[records.CheckID]records.State{}
	for _, observation := range c.Observations() {
		states[observation.Check] = observation.State
	}
	for _, run := range c.runs() {
		if said := c.runSummary(run, states); said != "" && questionOf(run.Collector) == question {
			facts = append(facts, Fact{Label: strings.TrimPrefix(string(run.Collector), "security-"), Text: said})
		}
	}
	return facts
}

func (c *Case) runSummary(run records.CollectorRun, states map[records.CheckID]records.State) string {
	var parts []string
	switch collection := c.Collection; {
	case run.Collector == records.CollectorEndpoint && collection.Reach != "":
		parts = append(parts, "without a credential it is "+string(collection.Reach))
	case run.Collector == records.CollectorRegistry && collection.Registry != nil:
		entry := collection.Registry
		parts = append(parts, fmt.Sprintf("%s %s is %s", entry.Name, entry.Version, entry.Status))
	case run.Collector == records.CollectorAdvisories && run.Error == "":
		return fmt.Sprintf("%d known; affecting this release: %s", len(collection.Advisories),
			cmp.Or(phrase.Some(affectingIDs(collection)), "none"))
	}
	counts := map[records.State]int{}
	for _, check := range run.Checks {
		counts[states[check]]++
	}
	var counted []string
	order := []records.State{records.StateVerified, records.StateDocumented, records.StateFailed, records.StateUnknown}
	for _, state := range order {
		if counts[state] > 0 {
			counted = append(counted, fmt.Sprintf("%d %s", counts[state], state))
		}
	}
	if len(counted) > 0 {
		parts = append(parts, "checks: "+strings.Join(counted, ", "))
	}
	return strings.Join(parts, "; ")
}

// alarmsFirst keeps the order within each half.
func alarmsFirst(facts []Fact) []Fact {
	alarms := lists.Where(facts, func(fact Fact) bool { return fact.Alarm })
	return append(alarms, lists.Where(facts, func(fact Fact) bool { return !fact.Alarm })...)
}

// affecting lists the advisories that affect the release itself.
func affecting(collection *records.Collection) []records.Advisory {
	return lists.Where(collection.Advisories, func(advisory records.Advisory) bool { return advisory.Affects })
}

func affectingIDs(collection *records.Collection) []string {
	return lists.Map(affecting(collection), func(advisory records.Advisory) string { return advisory.ID })
}
