package evidence

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/evidence/internal/npm"
	"mcpadmit/collect/evidence/internal/registry"
	"mcpadmit/collect/evidence/internal/release"
	"mcpadmit/records"
)

var (
	pinChecks     = []records.CheckID{penaltyUnpinned, bonusPinned}
	releaseChecks = []records.CheckID{checkIntegrity, checkReleaseAge, checkInstallScripts, checkRecentRelease, bonusSigned}
)

func collectPackage(ctx context.Context, r *run, found *report) error {
	found.source = r.entryURL()
	wanted, err := r.subject()
	if err != nil {
		return found.giveUp(err, slices.Concat(pinChecks, releaseChecks)...)
	}
	if wanted == nil {
		if !r.server.Launch.Local() {
			found.add(records.StateNotApplicable, "the entry lists no package", penaltyUnpinned, bonusPinned, bonusSigned, checkRecentRelease)
		}
		return nil
	}
	if wanted.listing == nil {
		found.source = "the launch"
	}
	found.judge(wanted.Exact, wanted.String()+either(wanted.Exact, " is one exact release", " can stand for another release tomorrow"), pinChecks...)
	found.add(records.StateUnknown, "dependencies are not assessed", checkDependencies)

	details, err := r.details()
	if err != nil {
		if r.server.Launch.Local() {
			found.add(records.StateUnknown, withNextStep(err), checkIdentity)
		}
		if err = found.giveUp(err, releaseChecks...); errors.Is(err, errDirect) {
			return nil
		}
		return err
	}
	found.sourceOf(details.URL)
	found.release = bounded(details.Release)
	found.release.Publishing = r.publishing(ctx, details.Version)
	if r.server.Launch.Local() {
		note := either(wanted.Exact, "the registry has "+wanted.String(), fmt.Sprintf("%s is not pinned, and is %s today", wanted, details.Version))
		found.judge(wanted.Exact, note+either(details.Withdrawn == "", "", " (withdrawn: "+details.Withdrawn+")"), checkIdentity)
	}
	r.observeRelease(found, details)
	return errors.Join(details.ProvenanceErr, r.observeReference(found, wanted, details), r.observeRecency(ctx, found, details))
}

// publishing is nil for a registry that does not say who published a release.
func (r *run) publishing(ctx context.Context, version string) *records.Publishing {
	source, _ := r.source()
	described, isNPM := source.(*npm.Package)
	if !isNPM {
		return nil
	}
	describe := func(version string) *records.Publication {
		p, err := described.Publication(ctx, version)
		if err != nil {
			return nil
		}
		for _, text := range []*string{&p.Version, &p.Publisher, &p.Repository, &p.BuiltFrom, &p.Workflow} {
			*text = clip(*text)
		}
		return &p
	}
	candidate := describe(version)
	if candidate == nil {
		return nil
	}
	publishing := &records.Publishing{Release: *candidate}
	if r.approved != "" && r.approved != version {
		publishing.Approved = describe(r.approved)
	}
	return publishing
}

func bounded(found records.Release) *records.Release {
	found.Version, found.Digest, found.Withdrawn = clip(found.Version), clip(found.Digest), clip(found.Withdrawn)
	if strings.Contains(found.Repository, "://") {
		found.Repository = fetch.Shown(found.Repository)
	}
	found.Repository, found.ServerNames = clip(found.Repository), slices.Clone(found.ServerNames)
	for i, name := range found.ServerNames {
		found.ServerNames[i] = clip(name)
	}
	return &found
}

func (r *run) observeRelease(found *report, details release.Details) {
	found.judge(details.Digest != "", either(details.Digest != "", details.Digest, "the registry gives no digest"), checkIntegrity)
	if details.PublishedAt.IsZero() {
		found.add(records.StateUnknown, "the registry gives no publish time", checkReleaseAge)
	} else {
		age := r.now.Sub(details.PublishedAt)
		found.judge(age >= r.config.WaitingPeriod, fmt.Sprintf("published %s ago; the waiting period is %s", spoken(max(0, age)), spoken(r.config.WaitingPeriod)), checkReleaseAge)
	}
	if details.Scripts == "" {
		found.add(records.StateUnknown, "the registry does not say what runs at install time", checkInstallScripts)
	} else {
		found.judge(!details.InstallScripts, details.Scripts, checkInstallScripts)
	}
	switch {
	case details.ProvenanceErr != nil:
		found.add(records.StateUnknown, withNextStep(details.ProvenanceErr), bonusSigned)
	case details.Provenance:
		found.add(records.StateDocumented, "the registry holds provenance for the release; its signature was not checked", bonusSigned)
	default:
		found.judge(false, "the registry shows no provenance for the release", bonusSigned)
	}
}

// observeReference asks whether a local package belongs to the publisher: the entry must list it,
// and it must name the entry.
func (r *run) observeReference(found *report, wanted *subject, details release.Details) error {
	if !r.server.Launch.Local() {
		return nil
	}
	claims := either(len(details.ServerNames) == 0, "no registry entry", strings.Join(details.ServerNames, ", "))
	if !r.hasEntry() {
		found.add(records.StateUnknown, "the server has no registry name to compare; its package names "+claims, checkPublisherDomain)
		return nil
	}
	entry, err := r.entry()
	if err != nil {
		return found.giveUp(err, checkPublisherDomain)
	}
	_, listed := r.describedBy(entry.Server)
	switch {
	case !listed && wanted.listing == nil || entry.Meta.Official.Status == registry.StatusDeleted:
		found.add(records.StateUnknown, "no current entry of "+entry.Server.Name+" lists "+wanted.Name, checkPublisherDomain)
	case wanted.Ecosystem == records.EcosystemMCPB:
		found.add(records.StateUnknown, "a bundle has no reference back to its entry", checkPublisherDomain)
	case details.ServerNamesErr != nil:
		return found.giveUp(details.ServerNamesErr, checkPublisherDomain)
	default:
		found.judge(slices.Contains(details.ServerNames, entry.Server.Name), fmt.Sprintf("%s lists the package, which names %s", entry.Server.Name, claims), checkPublisherDomain)
	}
	return nil
}

func (r *run) observeRecency(ctx context.Context, found *report, details release.Details) error {
	yearAgo, published := r.now.AddDate(-1, 0, 0), details.PublishedAt
	if published.Before(yearAgo) {
		source, err := r.source()
		if err == nil {
			published, err = source.Published(ctx, "")
		}
		if err != nil {
			return found.giveUp(err, checkRecentRelease)
		}
	}
	if published.IsZero() {
		found.add(records.StateUnknown, "the registry does not say when the newest release came out", checkRecentRelease)
		return nil
	}
	recent := !published.Before(yearAgo)
	found.judge(recent, either(recent, "a release", "the newest release")+" came out on "+published.Format(time.DateOnly), checkRecentRelease)
	return nil
}
