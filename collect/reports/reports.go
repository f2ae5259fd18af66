// Package reports reads what other scanners wrote: SARIF 2.1.0, Snyk Agent Scan and Cisco
// mcp-scanner. A report becomes evidence and findings for a reviewer to settle. One that failed,
// skipped something or only listed the server never reads as clean.
package reports

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

var errUnknownFormat = errors.New("it is in no format that we know")

// Options say which server a report is for, and what the report itself leaves out.
type Options struct {
	// Server picks one of several servers, by the name that the report uses. A report on a single
	// server is taken whatever it calls it.
	Server string
	// Listing is the server's text. A finding is bound to the definition that it names, and a scan
	// that missed some of these tools is partial. It may be empty.
	Listing records.Listing
	// Version, Mode and Date replace the report's own. The modes whose blind spots we know are
	// metadata, source, dependencies and runtime.
	Version string
	Mode    string
	Date    time.Time
	// Today is the date of a report that has none.
	Today time.Time
}

// Report is one scan of one server. Its text comes from outside.
type Report struct {
	Evidence records.Evidence
	Findings []records.Finding
}

// scan is a report in our terms, whoever wrote it.
type scan struct {
	scanner, version string
	modes, analyzers []string
	date             time.Time
	targets          []target
	// problems explain a report that has no target.
	problems []string
	// secrets are the literal values of a configuration that the report repeats.
	secrets []string
}

// target is what a report says of one server.
type target struct {
	name, input string
	// seen is what the scanner examined. It is nil if the format does not say.
	seen     []entity
	hits     []hit
	problems []string
}

// Parse reads a report, whose format is told by its content. An error matches records.ErrInvalid.
func Parse(document []byte, opts Options) (Report, error) {
	if len(document) > records.MaxListingBytes {
		return Report{}, records.Invalidf("the report is larger than %d MiB; scan one server at a time", records.MaxListingBytes>>20)
	}
	if day(opts.Date) > day(opts.Today) {
		return Report{}, records.Invalidf("the date %s is in the future; give the day on which the scan ran", day(opts.Date))
	}
	document, err := records.DecodeText(document)
	if err != nil {
		return Report{}, fmt.Errorf("cannot read the report: %w", err)
	}
	read, err := recognise(document)
	if err != nil {
		return Report{}, records.Invalidf("cannot read the report: %s; pass SARIF 2.1.0, Snyk Agent Scan's --json or Cisco mcp-scanner's --raw output", cleaner{}.clean(err.Error()))
	}
	text := newCleaner(read.secrets)
	chosen, err := read.choose(opts.Server, text)
	if err != nil {
		return Report{}, err
	}
	listing := indexListing(opts.Listing)
	findings := listing.findings(chosen.hits, text)
	problems := slices.Concat(chosen.problems, listing.uncovered(chosen.seen))
	return Report{Evidence: read.evidence(chosen, len(findings), problems, opts, text), Findings: findings}, nil
}

// decode tolerates the broken text that a scanner may quote from a server.
func decode[T any](document []byte, into *T) error {
	return json.Unmarshal(document, into, jsontext.AllowInvalidUTF8(true))
}

func recognise(document []byte) (scan, error) {
	if err := records.CheckElements(document); err != nil {
		return scan{}, err
	}
	if jsontext.Value(document).Kind() == '[' {
		return readCiscoList(document)
	}
	var members map[string]jsontext.Value
	if err := decode(document, &members); err != nil {
		return scan{}, err
	}
	all := func(kind jsontext.Kind) bool {
		other := func(value jsontext.Value) bool { return value.Kind() != kind }
		return len(members) > 0 && !slices.ContainsFunc(slices.Collect(maps.Values(members)), other)
	}
	switch {
	case members["runs"] != nil:
		return readSARIF(document)
	case members["scan_path_responses"] != nil:
		return readSnykRisks(document)
	case members["scan_results"] != nil:
		return readCiscoWrapped(document)
	case all('['):
		return readCiscoConfigs(document)
	case all('{'):
		return readSnykIssues(document)
	}
	return scan{}, errUnknownFormat
}

// choose finds the server's part of the report. Two entries of one name are taken together.
func (s scan) choose(server string, text cleaner) (target, error) {
	if len(s.targets) == 0 {
		return target{problems: append(s.problems, "the report holds no scanned server")}, nil
	}
	var names []string
	for _, candidate := range s.targets {
		names = append(names, candidate.name)
	}
	names = distinct(names)
	at := slices.Index(names, server)
	if at < 0 {
		at = slices.IndexFunc(names, func(name string) bool { return len(names) == 1 || strings.EqualFold(name, server) })
	}
	if at < 0 {
		return target{}, records.Invalidf("the report covers %d servers and none is called %q; name one of: %s",
			len(names), server, text.clean(strings.Join(names, ", ")))
	}
	chosen := target{name: names[at]}
	var inputs []string
	for _, part := range s.targets {
		if part.name == chosen.name {
			inputs = append(inputs, part.input)
			chosen.seen = append(chosen.seen, part.seen...)
			chosen.hits = append(chosen.hits, part.hits...)
			chosen.problems = append(chosen.problems, part.problems...)
		}
	}
	chosen.input = strings.Join(distinct(inputs), ", ")
	return chosen, nil
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

func day(at time.Time) string { return at.UTC().Format(time.DateOnly) }

const unstated = "not stated"

func (s scan) evidence(chosen target, findings int, problems []string, opts Options, text cleaner) records.Evidence {
	modes := distinct(s.modes)
	if opts.Mode != "" {
		modes = strings.Split(strings.ToLower(opts.Mode), "+")
	}
	mode := cmp.Or(strings.Join(modes, "+"), unstated)
	if len(s.analyzers) > 0 {
		mode += " (" + strings.Join(distinct(s.analyzers), ", ") + ")"
	}
	date := opts.Today
	if !opts.Date.IsZero() {
		date = opts.Date
	} else if !s.date.IsZero() && day(s.date) <= day(opts.Today) {
		date = s.date
	}
	input := cmp.Or(chosen.input, chosen.name, unstated)
	if chosen.name != "" && chosen.input != "" {
		input = chosen.name + " in " + chosen.input
	}
	return records.Evidence{
		Type: records.EvidenceScanner, Name: text.clean(s.scanner), Version: cmp.Or(opts.Version, text.clean(s.version), unstated),
		Mode: text.clean(mode), Input: text.clean(input), Date: day(date),
		Result: outcome(findings, problems, text), CannotSee: cannotSee(modes), Failed: len(problems) > 0,
	}
}

func outcome(findings int, problems []string, text cleaner) string {
	count := records.Count(findings, "finding")
	switch {
	case len(problems) > 0 && findings > 0:
		return count + "; incomplete: " + text.clean(some(problems, "; "))
	case len(problems) > 0:
		return "incomplete: " + text.clean(some(problems, "; "))
	case findings > 0:
		return count
	}
	return "no rule matched"
}

// some lists the first few distinct texts, and counts the rest.
func some(texts []string, separator string) string {
	const shown = 5
	if texts = distinct(texts); len(texts) > shown {
		texts = append(texts[:shown], fmt.Sprintf("and %d more", len(texts)-shown))
	}
	return strings.Join(texts, separator)
}

const (
	modeMetadata     = "metadata"
	modeSource       = "source"
	modeDependencies = "dependencies"
	modeRuntime      = "runtime"
)

var blindSpots = map[string]string{
	modeMetadata:     "the server's code and configuration, what a tool does when called, and lists shown to other credentials",
	modeSource:       "whether a flagged path can be reached, whether this code is what runs, and text that is built or fetched at run time",
	modeDependencies: "the server's own code and text, and any flaw or malware that is not yet published",
	modeRuntime:      "paths that its probes did not take, and behaviour that depends on time or caller; a second run can differ",

	string(records.KindInstructions): "everything but the server's instructions, so all of its tools",
	string(records.KindPrompt):       "everything but the server's prompts, so all of its tools",
	string(records.KindResource):     "everything but the server's resources, so all of its tools",
}

func cannotSee(modes []string) string {
	const unknown = "anything outside the scanner's input and rules, which the report does not describe"
	var spots []string
	for _, mode := range modes {
		spot := cmp.Or(blindSpots[mode], unknown)
		if len(modes) > 1 {
			spot = mode + " mode: " + spot
		}
		spots = append(spots, spot)
	}
	return cmp.Or(strings.Join(spots, "; "), unknown)
}
