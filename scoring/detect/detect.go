// Package detect finds what is wrong in the text and schemas that a server shows. It works offline,
// from rules alone, and the same input always gives the same findings.
//
// Package grade declares the checks. The rules that can fail them are data, in the folder rules,
// and docs/rules.md says how to write one.
package detect

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpadmit/records"
)

// RulesVersion changes whenever the same input can give other findings.
const RulesVersion = "2.0.0"

// Input is one server.
type Input struct {
	// Listing may be the records.Merge of several contexts.
	Listing records.Listing
	Launch  records.Launch
	// Peers are the tools of other servers whose NameKey is among the listing's PeerKeys.
	Peers []Peer
}

// definitionsPerWorker is the least work that is worth a goroutine.
const definitionsPerWorker = 256

// Scan runs every rule. Findings come gravest class first, then in reading order. One check reports
// at most 8 places in one string and 32 in one definition. Scan is safe for concurrent use.
func Scan(input Input) []records.Finding { return builtIn().scan(input) }

func (rules *ruleSet) scan(input Input) []records.Finding {
	server := newServer(input)
	workers := max(1, min(runtime.GOMAXPROCS(0), len(input.Listing)/definitionsPerWorker))
	found := make([][]records.Finding, len(input.Listing))
	work := func(worker int) {
		scanner := scanners.Get().(*scanner)
		defer scanner.release()
		scanner.rules = rules
		for i := worker; i < len(input.Listing); i += workers {
			found[i] = scanner.scan(server, input.Listing[i])
		}
	}
	var others sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
	found = append(found, rules.scanLaunch(input.Launch))

	findings := []records.Finding{}
	for _, class := range records.Classes() {
		for _, group := range found {
			for i := range group {
				if group[i].Class == class {
					findings = append(findings, group[i])
				}
			}
		}
	}
	return findings
}

func (rules *ruleSet) scanLaunch(launch records.Launch) (findings []records.Finding) {
	for _, r := range rules.coded {
		if r.detector.launch == nil {
			continue
		}
		if excerpt, detail := r.detector.launch(launch); excerpt+detail != "" {
			finding := r.finding(detail)
			finding.Excerpt = excerpt
			findings = append(findings, finding.In(records.Definition{}))
		}
	}
	return findings
}

// Evidence records a scan, made at the given time, that gave these findings.
func Evidence(findings []records.Finding, at time.Time) records.Evidence {
	counts := map[records.Class]int{}
	for _, finding := range findings {
		if finding.Scanner == "" {
			counts[finding.Class]++
		}
	}
	var parts []string
	for _, class := range records.Classes() {
		if counts[class] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[class], class))
		}
	}
	return records.Evidence{
		Type: records.EvidenceScanner, Name: "mcpadmit", Version: RulesVersion, Mode: "static rules, offline",
		Input:  "the launch, and every string and key of the listed tools, instructions, prompts and resources",
		Result: cmp.Or(strings.Join(parts, ", "), "no rule matched"),
		CannotSee: "the server's code and behavior, tool results, the contents of prompts and resources, " +
			"and wording that the rules lack",
		Date: at.UTC().Format(time.DateOnly),
	}
}

// CatchAll reports whether the findings show a generic code, shell, SQL, dispatch or request tool.
func CatchAll(findings []records.Finding) bool {
	return slices.ContainsFunc(findings, func(f records.Finding) bool { return f.Check == "x-catch-all" })
}
