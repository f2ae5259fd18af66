package evidence

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpadmit/collect/evidence/internal/osv"
	"mcpadmit/records"
	"mcpadmit/records/runner"
)

var advisoryChecks = []records.CheckID{checkAdvisoryMatch, checkRemediation, checkHourlyRefresh}

func collectAdvisories(ctx context.Context, r *run, found *report) error {
	found.source = "OSV"
	wanted, err := r.subject()
	if err != nil {
		return found.giveUp(err, advisoryChecks...)
	}
	// A hosted service with no package is matched against the incidents that reviewers enter.
	if wanted == nil {
		return nil
	}
	malware, unsearched := r.malwareInOthers(ctx, found, wanted.Package)
	found.advisories = malware
	named, covered := osv.SubjectOf(wanted.Package)
	if !covered {
		observeAffected(found, "the launch")
		found.add(records.StateUnknown, "OSV does not cover images, bundles or packages from a URL; enter this evidence by hand", advisoryChecks...)
		return unsearched
	}
	all, incomplete := r.fetchAdvisories(ctx, found, named)
	version, unresolved := wanted.Version, error(nil)
	if !wanted.Exact && len(all) > 0 {
		version, unresolved = r.installedVersion(wanted)
	}
	var undecided error
	for _, record := range all {
		match := named.Match(record, version)
		if match.Undecided && unresolved == nil {
			undecided = fmt.Errorf("the ranges of %s cannot be compared with %s; read the advisory and enter this evidence by hand", record.ID, version)
		}
		// With no release to compare, any other advisory would overwrite what an earlier run knew.
		if unresolved == nil || record.Malware() {
			match.Undecided = match.Undecided || unresolved != nil
			found.advisories = append(found.advisories, advisoryOf(record, match))
		}
	}
	incomplete = errors.Join(incomplete, unresolved, unsearched)
	undated := r.dateFixes(ctx, found.advisories)
	if observeAffected(found, either(len(malware) > 0, "the launch", strings.TrimSpace(wanted.Name+" "+version))) {
		return incomplete
	}
	if err := errors.Join(incomplete, undecided); err != nil {
		return found.giveUp(err, advisoryChecks...)
	}
	found.judge(true, fmt.Sprintf("no advisory affects the release; the package has %d in all", len(all)), checkAdvisoryMatch, checkHourlyRefresh)
	if undated != nil {
		return found.giveUp(undated, checkRemediation)
	}
	observeRemediation(found)
	return nil
}

// malwareInOthers covers a launch that installs several packages, of which only one is assessed.
func (r *run) malwareInOthers(ctx context.Context, found *report, assessed records.Package) ([]records.Advisory, error) {
	var malware []records.Advisory
	var failure error
	call := runner.Parse(r.server.Launch.Command)
	for _, other := range append(call.Packages, call.Extras...) {
		named, covered := osv.SubjectOf(other)
		if !covered || other == assessed {
			continue
		}
		all, err := r.fetchAdvisories(ctx, found, named)
		failure = errors.Join(failure, err)
		for _, record := range all {
			match := named.Match(record, other.Version)
			advisory := advisoryOf(record, osv.Match{Affects: match.Affects, Undecided: match.Undecided || !other.Exact})
			if advisory.Malware && advisory.Affects {
				malware = append(malware, advisory)
			}
		}
	}
	return malware, failure
}

// installedVersion is the release that an unpinned launch stands for today.
func (r *run) installedVersion(wanted *subject) (string, error) {
	details, err := r.details()
	// npm leaves such an empty release in the place of a package that it removes.
	if err == nil && wanted.Ecosystem == records.EcosystemNPM && strings.Contains(details.Version, "-security") {
		err = errors.New("the registry has replaced the package with a placeholder; find out why")
	}
	if err != nil {
		return "", fmt.Errorf("cannot tell which release %s installs: %w", wanted, err)
	}
	return details.Version, nil
}

// advisoryOf counts malware against a release unless the release is known to be outside its ranges.
func advisoryOf(record osv.Record, match osv.Match) records.Advisory {
	return records.Advisory{
		ID: clip(record.ID), Aliases: record.Aliases, Summary: clip(record.Summary), PublishedAt: record.Published.Time,
		Malware: record.Malware(), Affects: match.Affects || match.Undecided && record.Malware(), FixedIn: clip(match.FixedIn),
	}
}

// fetchAdvisories gives those in force, sorted by id.
func (r *run) fetchAdvisories(ctx context.Context, found *report, named osv.Subject) (all []osv.Record, err error) {
	if len(r.config.OSVFiles) > 0 {
		found.source = strings.Join(r.config.OSVFiles, ", ")
		all, err = osv.ReadFiles(r.unbounded, r.config.OSVFiles, named)
	} else {
		client, base, unusable := r.service("osv", r.config.OSV)
		if unusable != nil {
			return nil, unusable
		}
		found.source = osv.QueryURL(base)
		all, err = osv.Query(ctx, client, base, named)
	}
	all = slices.DeleteFunc(all, func(record osv.Record) bool { return !named.Concerns(record) })
	return distinctByID(all), err
}

// dateFixes takes each fix's time from the package registry: an advisory's word is not a release.
func (r *run) dateFixes(ctx context.Context, advisories []records.Advisory) error {
	dates := map[string]time.Time{"": {}}
	for i, advisory := range advisories {
		if _, asked := dates[advisory.FixedIn]; !asked {
			source, err := r.source()
			if err == nil {
				dates[advisory.FixedIn], err = source.Published(ctx, advisory.FixedIn)
			}
			if err != nil {
				return fmt.Errorf("cannot date the fix of %s: %w", advisory.ID, err)
			}
		}
		advisories[i].FixedAt = dates[advisory.FixedIn]
	}
	return nil
}

func observeAffected(found *report, release string) bool {
	var affecting []string
	for _, advisory := range found.advisories {
		if advisory.Affects {
			fix := either(advisory.FixedIn == "", "no fix", "fixed in "+advisory.FixedIn)
			affecting = append(affecting, advisory.ID+" ("+either(advisory.Malware, "malware", fix)+")")
		}
	}
	if len(affecting) > 0 {
		found.judge(false, release+" is affected by "+strings.Join(affecting, ", "), advisoryChecks...)
	}
	return len(affecting) > 0
}

func observeRemediation(found *report) {
	if len(found.advisories) == 0 {
		found.judge(true, "no advisory names the package", checkRemediation)
		return
	}
	slowest, slowestID := time.Duration(-1), ""
	for _, advisory := range found.advisories {
		disclosed := firstDisclosure(advisory, found.advisories)
		if disclosed.IsZero() || advisory.FixedAt.IsZero() {
			found.add(records.StateUnknown, advisory.ID+" has no "+either(disclosed.IsZero(), "time of disclosure", "fixed release with a publish time"), checkRemediation)
			return
		}
		if took := max(0, advisory.FixedAt.Sub(disclosed)); took > slowest {
			slowest, slowestID = took, advisory.ID
		}
	}
	found.judge(true, fmt.Sprintf("the slowest fix, of %s, came %s", slowestID, either(slowest == 0, "no later than its disclosure", spoken(slowest)+" after disclosure")), checkRemediation)
	found.observations[len(found.observations)-1].RemediationHours = new(slowest.Hours())
}

// firstDisclosure is the earliest time among the records of one vulnerability.
func firstDisclosure(advisory records.Advisory, all []records.Advisory) time.Time {
	first := advisory.PublishedAt
	names := append([]string{advisory.ID}, advisory.Aliases...)
	for _, other := range all {
		same := slices.Contains(names, other.ID) || slices.ContainsFunc(other.Aliases, func(alias string) bool { return slices.Contains(names, alias) })
		if same && !other.PublishedAt.IsZero() && (first.IsZero() || other.PublishedAt.Before(first)) {
			first = other.PublishedAt
		}
	}
	return first
}
