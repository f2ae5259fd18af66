package grade

import (
	"slices"
	"strings"

	"mcpadmit/records"
)

// The checks that have a ruling of their own.
const (
	noTLS      records.CheckID = "no-tls-remote"
	tlsInvalid records.CheckID = "tls-invalid"
	authNone   records.CheckID = "auth-none-on-public-remote"
	privateAS  records.CheckID = "as-url-private-ip"
)

// Facts are what is known of one server. The zero Launch means that only its text is known.
type Facts struct {
	Launch records.Launch
	// Listed is set when at least one context has a snapshot.
	Listed bool
	// Findings are the detectors' and those that the function Findings returns, with their verdicts.
	Findings []records.RuledFinding
	// Observations holds the newest fresh observation of each check.
	Observations []records.Observation
	// Reach is how the endpoint met a request with no credential.
	Reach                records.Reach
	ChangedSinceApproval bool
}

// Input decides the state of every MCPGrade check. Findings of outside scanners have no effect.
func Input(facts Facts) records.GradeInput {
	input := records.GradeInput{Algorithm: Algorithm, Fired: []records.CheckID{}}
	if !facts.Listed && (facts.Reach == records.ReachAuthGated || facts.Reach == records.ReachUnreachable) {
		input.Reach = facts.Reach
	}
	server := examine(facts)
	stands := server.standing()
	for _, check := range catalogue {
		if !check.Graded() {
			continue
		}
		state := server.state(check)
		standing, found := stands[check.ID]
		switch {
		case found || state == Fired:
			input.Fired = append(input.Fired, check.ID)
			if found && !standing {
				input.Dismissed = append(input.Dismissed, check.ID)
			}
		case state == NotAssessed:
			input.NotAssessed = append(input.NotAssessed, check.ID)
		case state == NotApplicable:
			input.NotApplicable = append(input.NotApplicable, check.ID)
		}
	}
	return input
}

// Findings gives one finding about the whole server for each penalty that fires from an observation
// or from the endpoint's address. Its ID depends on the check alone, so a verdict outlasts a new
// collection. It does not read facts.Findings.
func Findings(facts Facts) []records.Finding { return examine(facts).findings() }

// subject is a server's facts with its launch taken apart.
type subject struct {
	Facts
	packaged, unpinned  bool
	loopback, plaintext bool
}

func examine(facts Facts) subject {
	s := subject{Facts: facts}
	_, s.packaged = facts.Launch.Package()
	_, s.unpinned = facts.Launch.Unpinned()
	s.loopback = facts.Launch.Loopback()
	s.plaintext = s.hasScheme("http") && !s.loopback
	return s
}

// hasScheme does not parse the URL, whose host may be a variable.
func (s subject) hasScheme(scheme string) bool {
	return strings.HasPrefix(strings.ToLower(s.Launch.URL), scheme+"://")
}

func (s subject) findings() []records.Finding {
	var findings []records.Finding
	for _, check := range catalogue {
		// The detectors report on the launch, and a change has its diff.
		elsewhere := check.Basis == BasisLaunch || check.Basis == BasisHistory
		if check.Modifier < 0 && !elsewhere && s.state(check) == Fired {
			finding := check.Finding(check.Title).In(records.Definition{})
			// The note varies from run to run, so it is added after the ID is taken.
			finding.Excerpt = s.observation(check.ID).Note
			findings = append(findings, finding)
		}
	}
	return findings
}

// standing has an entry for each check with a finding: true unless all were ruled false positives.
func (s subject) standing() map[records.CheckID]bool {
	stands := map[records.CheckID]bool{}
	for i := range s.Findings {
		if finding := &s.Findings[i]; finding.Scanner == "" {
			stands[finding.Check] = stands[finding.Check] || finding.Verdict != records.VerdictFalsePositive
		}
	}
	for _, observed := range s.findings() {
		if !slices.ContainsFunc(s.Findings, func(f records.RuledFinding) bool { return f.ID == observed.ID }) {
			stands[observed.Check] = true
		}
	}
	return stands
}

func (s subject) observation(id records.CheckID) records.Observation {
	for _, observation := range s.Observations {
		if observation.Check == id {
			return observation
		}
	}
	return records.Observation{}
}

// state judges a check from all but the findings.
func (s subject) state(check Check) State {
	switch {
	case s.loopback && (check.ID == noTLS || check.ID == authNone || check.ID == privateAS):
		return NotApplicable
	case check.ID == noTLS && s.plaintext, check.ID == tlsInvalid && s.Reach == records.ReachUntrusted:
		return Fired
	case check.Basis == BasisHistory && s.ChangedSinceApproval:
		return Fired
	case (check.Basis == BasisLaunch || check.Basis == BasisRelease) && check.Modifier > 0 && s.Launch.ThroughLauncher():
		return NotApplicable
	case check.Basis == BasisLaunch && s.packaged:
		if isBonus := check.Modifier > 0; isBonus != s.unpinned {
			return Fired
		}
		return Clear
	}
	observed := observedState(check, s.observation(check.ID).State)
	// An observation can show a fault in the listing, but only a snapshot shows that there is none.
	if observed == Fired || observed != NotAssessed && check.Basis != BasisListing {
		return observed
	}
	return s.unobservedState(check)
}

func observedState(check Check, observed records.State) State {
	isBonus := check.Modifier > 0
	switch {
	case observed == records.StateNotApplicable:
		return NotApplicable
	case isBonus && (observed == records.StateVerified || observed == records.StateDocumented),
		!isBonus && observed == records.StateFailed:
		return Fired
	case observed == records.StateVerified, observed == records.StateFailed:
		return Clear
	}
	return NotAssessed
}

func (s subject) unobservedState(check Check) State {
	launched := s.Launch.Local() || s.Launch.URL != ""
	switch check.Basis {
	case BasisListing:
		if s.Listed {
			return Clear
		}
	case BasisHistory:
		if s.Listed && launched {
			return Clear
		}
	case BasisLaunch, BasisRelease:
		if launched && !s.packaged {
			return NotApplicable
		}
	case BasisEndpoint, BasisReviewer:
		if s.Launch.Local() {
			return NotApplicable
		}
		if check.ID == noTLS && s.hasScheme("https") {
			return Clear
		}
	}
	return NotAssessed
}
