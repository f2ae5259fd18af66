// Package grade computes the grade of a server by the published MCPGrade method. It is an
// independent implementation, so a result can differ from the publisher's.
//
// Checks is the one table of what can be wrong. Input turns what is known of a server into the
// checks that fired, and Compute prices them. Both are pure.
package grade

import (
	"slices"
	"strings"

	"mcpadmit/records"
)

// Basis is the kind of fact that a check is judged from.
type Basis string

// The bases. Package detect has a rule for every check whose basis is the listing.
const (
	BasisListing  Basis = "listing"
	BasisEndpoint Basis = "endpoint"
	BasisReviewer Basis = "reviewer"
	BasisLaunch   Basis = "launch"
	BasisRelease  Basis = "release"
	BasisHistory  Basis = "history"
)

var assessedBy = map[Basis]string{
	BasisListing:  "a snapshot: mcpadmit capture",
	BasisEndpoint: "a probe of the endpoint: mcpadmit collect",
	BasisReviewer: "a reviewer's test: mcpadmit evidence",
	BasisLaunch:   "the server's launch: mcpadmit add",
	BasisRelease:  "the package registry's entry: mcpadmit collect",
	BasisHistory:  "an approved snapshot to compare with: mcpadmit check",
}

// Check is the declaration of one check.
type Check struct {
	ID       records.CheckID  `json:"id"`
	Title    string           `json:"title"`
	Class    records.Class    `json:"class"`
	Category string           `json:"category"`
	Severity records.Severity `json:"severity"`
	// OWASP is the entry of the OWASP MCP Top 10.
	OWASP   string `json:"owasp,omitzero"`
	SpecRef string `json:"specRef"`
	// Modifier is negative for a penalty, positive for a bonus and zero outside MCPGrade.
	Modifier int `json:"modifier"`
	// Cap is the best band that a server can have while the check fires.
	Cap string `json:"cap,omitzero"`
	// Since is the first MCPGrade version with the check, and "" outside MCPGrade.
	Since     string `json:"since,omitzero"`
	Basis     Basis  `json:"basis"`
	Catches   string `json:"catches"`
	CannotSee string `json:"cannotSee"`
	// AssessedBy says what would assess the check when it is not assessed.
	AssessedBy string `json:"assessedBy"`
}

// Graded reports whether the check is MCPGrade's. The others only produce findings.
func (c Check) Graded() bool { return !strings.HasPrefix(string(c.ID), "x-") }

// Finding starts a finding of the check. Finding.In completes it.
func (c Check) Finding(message string) records.Finding {
	return records.Finding{Check: c.ID, Class: c.Class, Severity: c.Severity, Message: message}
}

var catalogue, positions = func() ([]Check, map[records.CheckID]int) {
	checks := slices.Concat(endpointChecks, textChecks, capabilityChecks, upkeepChecks, bonusChecks, ownChecks)
	at := make(map[records.CheckID]int, len(checks))
	for i := range checks {
		checks[i].AssessedBy = assessedBy[checks[i].Basis]
		at[checks[i].ID] = i
	}
	return checks, at
}()

// Checks lists MCPGrade's penalties, then its bonuses, then our own checks.
func Checks() []Check { return slices.Clone(catalogue) }

// Lookup finds a check by its id.
func Lookup(id records.CheckID) (Check, bool) {
	if at, known := positions[id]; known {
		return catalogue[at], true
	}
	return Check{}, false
}
