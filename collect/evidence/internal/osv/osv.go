// Package osv reads advisories in the Open Source Vulnerability format, from the API or from files.
package osv

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/semver"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/records"
)

const mostPages = 100

// Record is one advisory.
type Record struct {
	ID        string     `json:"id"`
	Aliases   []string   `json:"aliases"`
	Summary   string     `json:"summary"`
	Published fetch.Time `json:"published"`
	Withdrawn string     `json:"withdrawn"`
	Affected  []affected `json:"affected"`
	Specific  struct {
		Weaknesses []string `json:"cwe_ids"`
	} `json:"database_specific"`
}

// Malware reports a record of the OpenSSF's list of malicious packages, or one that GitHub classes
// as embedded malicious code.
func (r Record) Malware() bool {
	listed := func(id string) bool { return strings.HasPrefix(id, "MAL-") }
	return listed(r.ID) || slices.ContainsFunc(r.Aliases, listed) || slices.Contains(r.Specific.Weaknesses, "CWE-506")
}

type packageName struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
}

// Subject is a package as OSV knows it.
type Subject struct {
	packageName
	ordering semver.System
}

// SubjectOf reports false for a package that OSV does not cover.
func SubjectOf(p records.Package) (Subject, bool) {
	subject, covered := map[records.Ecosystem]Subject{
		records.EcosystemNPM:   {packageName{Ecosystem: "npm"}, semver.NPM},
		records.EcosystemPyPI:  {packageName{Ecosystem: "PyPI"}, semver.PyPI},
		records.EcosystemNuGet: {packageName{Ecosystem: "NuGet"}, semver.NuGet},
		records.EcosystemCargo: {packageName{Ecosystem: "crates.io"}, semver.Cargo},
	}[p.Ecosystem]
	subject.Name = subject.normalize(p.Name)
	return subject, covered && !p.Direct
}

var separators = regexp.MustCompile(`[-_.]+`)

// normalize follows PEP 503 for PyPI.
func (s Subject) normalize(name string) string {
	if s.ordering == semver.PyPI {
		return separators.ReplaceAllString(strings.ToLower(name), "-")
	}
	return name
}

func (s Subject) is(other packageName) bool {
	return other.Ecosystem == s.Ecosystem && strings.EqualFold(s.normalize(other.Name), s.Name)
}

type page struct {
	Records []Record `json:"vulns"`
	Token   string   `json:"next_page_token"`
	Message string   `json:"message"`
	Error   string   `json:"error"`
}

// QueryURL is the route that Query posts to.
func QueryURL(base string) string { return fetch.Join(base, "v1", "query") }

// Query asks for the advisories of every version. With an error it gives those that it has read.
func Query(ctx context.Context, client fetch.Client, base string, subject Subject) ([]Record, error) {
	query := struct {
		Package packageName `json:"package"`
		Token   string      `json:"page_token,omitzero"`
	}{Package: subject.packageName}
	var found []Record
	for range mostPages {
		page, err := post[page](ctx, client, QueryURL(base), query)
		// An empty object means no advisory, so an error with status 200 must not pass for one.
		if complaint := page.Message + page.Error; err == nil && complaint != "" {
			err = fetch.Malformed(QueryURL(base), complaint)
		}
		if err != nil {
			return found, err
		}
		if found = append(found, page.Records...); page.Token == "" {
			return found, nil
		}
		query.Token = page.Token
	}
	return found, fmt.Errorf("%s has more than %d pages", QueryURL(base), mostPages)
}
