package evidence

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"mcpadmit/collect/evidence/internal/osv"
	"mcpadmit/records"
)

const advisoriesAtOnce = 8

// AdvisoriesOf gives, for each exact release, the advisories in force that affect it, sorted by id.
// With an error it gives what it has learnt, which for some advisories may be only the id.
func AdvisoriesOf(ctx context.Context, config Config, packages []records.Package) ([][]records.Advisory, error) {
	var releases []osv.Release
	var positions []int
	for i, each := range packages {
		if subject, covered := osv.SubjectOf(each); covered {
			releases = append(releases, osv.Release{Subject: subject, Version: each.Version})
			positions = append(positions, i)
		}
	}
	affecting := make([][]records.Advisory, len(packages))
	if len(releases) == 0 {
		return affecting, nil
	}
	r, end := newRun(ctx, records.Server{}, config)
	defer end()
	search := r.queryReleases
	if len(config.OSVFiles) > 0 {
		search = r.readReleases
	}
	candidates, err := search(releases)
	for i, found := range candidates {
		for _, record := range distinctByID(found) {
			match := releases[i].Subject.Match(record, releases[i].Version)
			// A record that could not be read is here only because the API matched it.
			match.Affects = match.Affects || match.Undecided || len(record.Affected) == 0
			if match.Affects && record.Withdrawn == "" {
				affecting[positions[i]] = append(affecting[positions[i]], advisoryOf(record, match))
			}
		}
	}
	return affecting, err
}

func distinctByID(all []osv.Record) []osv.Record {
	slices.SortStableFunc(all, func(a, b osv.Record) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(all, func(a, b osv.Record) bool { return a.ID == b.ID })
}

func (r *run) readReleases(releases []osv.Release) ([][]osv.Record, error) {
	subjects := make([]osv.Subject, len(releases))
	for i, release := range releases {
		subjects[i] = release.Subject
	}
	all, err := osv.ReadFiles(r.unbounded, r.config.OSVFiles, subjects...)
	found := make([][]osv.Record, len(releases))
	for i, subject := range subjects {
		found[i] = slices.DeleteFunc(slices.Clone(all), func(record osv.Record) bool { return !subject.Concerns(record) })
	}
	return found, err
}

func (r *run) queryReleases(releases []osv.Release) (found [][]osv.Record, err error) {
	client, base, err := r.service("osv", r.config.OSV)
	for batch := range slices.Chunk(releases, osv.BatchSize) {
		if err == nil {
			var answers [][]osv.Record
			answers, err = osv.QueryBatch(r.bounded, client, base, batch)
			found = append(found, answers...)
		}
	}
	unread := map[string][]*osv.Record{}
	for _, matched := range found {
		for i, record := range matched {
			if len(record.Affected) == 0 {
				unread[record.ID] = append(unread[record.ID], &matched[i])
			}
		}
	}
	var group errgroup.Group
	group.SetLimit(advisoriesAtOnce)
	for id, places := range unread {
		group.Go(func() error {
			record, err := osv.Get(r.bounded, client, base, id)
			if err != nil {
				return err
			}
			for _, place := range places {
				*place = record
			}
			return nil
		})
	}
	return found, errors.Join(err, group.Wait())
}
