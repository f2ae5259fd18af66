// Package index computes the Durin MCP Security Index, version 2: which safeguards a provider
// demonstrates. It is an independent implementation, and docs/scoring.md lists the rulings that
// settle what the method leaves open. A result depends only on its input and a time.
package index

import (
	"strings"

	"mcpadmit/records"
)

// Edition names the catalogue. Scores of two editions are never compared.
const Edition = "durin-2026-11-11-v2"

// The checks that have rules of their own.
const (
	// CheckAdvisories is the one check whose evidence can carry RemediationHours.
	CheckAdvisories records.CheckID = "MCP-MNT-002"

	checkRecentRelease records.CheckID = "MCP-MNT-003"
	checkFilesystem    records.CheckID = "MCP-PRV-003/FILESYSTEM_BOUNDARY"
	checkCatchAll      records.CheckID = "catch_all_execution"
)

// Proof is the weakest kind of evidence that a check accepts.
type Proof string

// The kinds of proof.
const (
	// ProofDocument is a first-party statement.
	ProofDocument Proof = "document"
	// ProofObservation is something seen to happen. A statement counts as unknown.
	ProofObservation Proof = "observation"
	// ProofTest is an authorized test. A statement is shown and earns nothing.
	ProofTest Proof = "test"
)

// Scope is the cohorts that a check applies to.
type Scope string

// The scopes. A bridge counts as a package.
const (
	ScopeAll     Scope = "all"
	ScopeHosted  Scope = "hosted"
	ScopePackage Scope = "package"
)

func (s Scope) covers(cohort records.Cohort) bool {
	return s == ScopeAll || (s == ScopeHosted) == (cohort == records.CohortHosted)
}

// Check is one question that takes evidence of its own.
type Check struct {
	ID    records.CheckID `json:"id"`
	Title string          `json:"title"`
	// Needs completes the sentence "This check needs ...".
	Needs string `json:"needs"`
	// Weight is in whole points. The checks of Tables 5 and 6 have none.
	Weight int   `json:"weight"`
	Proof  Proof `json:"proof"`
	Scope  Scope `json:"scope"`
	// Required marks a check of Table 5 that must be verified before a server is ranked.
	Required bool `json:"required,omitzero"`
}

// Name is the ID without its control, such as HUMAN_REVIEW.
func (c Check) Name() string {
	return string(c.ID[strings.IndexByte(string(c.ID), '/')+1:])
}

// control is one safeguard. Its points are the sum of its checks' weights.
type control struct {
	id, title      string
	requiredToRank bool
	checks         []Check
}

// budget is a scored category with its baseline controls.
type budget struct {
	name     string
	points   int
	controls []control
}

// allChecks has every check in the order of a result, and position finds one in it.
var allChecks, position = listChecks()

func listChecks() ([]Check, map[records.CheckID]int) {
	var checks []Check
	for _, category := range baseline {
		for _, control := range category.controls {
			checks = append(checks, control.checks...)
		}
	}
	for _, control := range advanced {
		checks = append(checks, control.checks...)
	}
	checks = append(append(checks, releaseChecks...), additionalChecks...)
	positions := make(map[records.CheckID]int, len(checks))
	for i, check := range checks {
		positions[check.ID] = i
	}
	return checks, positions
}

func stated(id records.CheckID, weight int, title, needs string) Check {
	return Check{ID: id, Title: title, Needs: needs, Weight: weight, Proof: ProofDocument, Scope: ScopeAll}
}

func observed(id records.CheckID, weight int, title, needs string) Check {
	return Check{ID: id, Title: title, Needs: needs, Weight: weight, Proof: ProofObservation, Scope: ScopeAll}
}

func tested(id records.CheckID, weight int, title, needs string) Check {
	return Check{ID: id, Title: title, Needs: needs, Weight: weight, Proof: ProofTest, Scope: ScopeAll}
}

func (c Check) only(scope Scope) Check {
	c.Scope = scope
	return c
}

func (c Check) required() Check {
	c.Required = true
	return c
}
