package records

import (
	"cmp"
	"fmt"
	"time"
)

// Publishing says who published a release. All of it is the registry's word: no signature is verified.
type Publishing struct {
	Release Publication `json:"release"`
	// Approved is the release in force, where Release would replace it.
	Approved *Publication `json:"approved,omitzero"`
}

// Publication is how one release was published. What the registry does not say is empty.
type Publication struct {
	Version     string    `json:"version"`
	Publisher   string    `json:"publisher,omitzero"`
	PublishedAt time.Time `json:"publishedAt,omitzero"`
	// Repository is the one that the package names. BuiltFrom and Workflow are from its attestation.
	Repository  string      `json:"repository,omitzero"`
	BuiltFrom   string      `json:"builtFrom,omitzero"`
	Workflow    string      `json:"workflow,omitzero"`
	Attestation Attestation `json:"attestation"`
}

// Attestation says whether a release has a statement of how it was built, or why not.
type Attestation string

// The states of an attestation.
const (
	AttestationPresent Attestation = "present"
	// AttestationStopped is for a release with none, after an earlier release that has one.
	AttestationStopped Attestation = "stopped"
	// AttestationNone is for a release with none, in a registry that offers them.
	AttestationNone Attestation = "none"
	// AttestationNotOffered is for a registry, such as a mirror, that shows no signature or
	// attestation for any release of the package.
	AttestationNotOffered Attestation = "not-offered"
)

// PublishingFact is one line for a person to read. Its text comes from the registry.
type PublishingFact struct {
	Label, Text string
	// Alarm is set on what needs a closer look.
	Alarm bool
}

// PublishingTitle heads Publishing.Facts wherever they are shown.
const PublishingTitle = "Who published it (the registry's word, not verified)"

// newRelease is the age under which others have had little time to report a malicious release.
const newRelease = 3 * 24 * time.Hour

// Facts describes the release at a time, with each change since the approved one.
func (p Publishing) Facts(at time.Time) []PublishingFact {
	release, approved := p.Release, cmp.Or(p.Approved, &Publication{})
	compared := func(label, now, before string) PublishingFact {
		switch {
		case now == "" && before == "":
			return PublishingFact{label, "not stated", false}
		case before == "":
			return PublishingFact{label, now, false}
		case now == before:
			return PublishingFact{label, now + ", as for " + approved.Version, false}
		case now == "":
			return PublishingFact{label, fmt.Sprintf("not stated; it was %s for %s", before, approved.Version), true}
		}
		return PublishingFact{label, fmt.Sprintf("changed to %s; it was %s for %s", now, before, approved.Version), true}
	}
	facts := []PublishingFact{
		compared("publisher", release.Publisher, approved.Publisher), release.age(at),
		compared("repository", release.Repository, approved.Repository), release.attestation(*approved),
	}
	if release.Attestation == AttestationPresent {
		built := compared("built from", release.BuiltFrom, approved.BuiltFrom)
		if release.BuiltFrom != "" && release.Repository != "" && release.BuiltFrom != release.Repository {
			built.Text += " (not the repository that the package names)"
			built.Alarm = true
		}
		facts = append(facts, built, compared("workflow", release.Workflow, approved.Workflow))
	}
	return facts
}

func (p Publication) age(at time.Time) PublishingFact {
	if p.PublishedAt.IsZero() {
		return PublishingFact{"published", p.Version + ", at a time that is not stated", false}
	}
	age := max(0, at.Sub(p.PublishedAt))
	span := Count(int(age.Hours()/24), "day")
	if age < 48*time.Hour {
		span = Count(int(age.Hours()), "hour")
	}
	text := fmt.Sprintf("%s on %s, %s old", p.Version, p.PublishedAt.UTC().Format(time.DateOnly), span)
	return PublishingFact{"published", text, age < newRelease}
}

func (p Publication) attestation(approved Publication) PublishingFact {
	const label = "attestation"
	switch had := approved.Attestation == AttestationPresent; {
	case p.Attestation == AttestationPresent:
		return PublishingFact{label, "present", false}
	case p.Attestation == AttestationNotOffered && had:
		return PublishingFact{label, "this registry offers no attestations; " + approved.Version + " had one", true}
	case p.Attestation == AttestationNotOffered:
		return PublishingFact{label, "this registry offers no attestations", false}
	case had:
		return PublishingFact{label, "the publisher stopped attesting; " + approved.Version + " has an attestation", true}
	case p.Attestation == AttestationStopped:
		return PublishingFact{label, "the publisher stopped attesting; an earlier release has an attestation", true}
	}
	return PublishingFact{label, "none, although this registry offers them", false}
}
