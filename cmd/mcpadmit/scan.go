package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/scoring/grade"
	"mcpadmit/scoring/readfirst"
	"mcpadmit/scoring/sarif"
)

// format is a value of --format for a command that prints a result of its own.
type format string

const (
	formatText  format = "text"
	formatJSON  format = "json"
	formatSARIF format = "sarif"
	formatTable format = "table"
	formatCSV   format = "csv"
)

type scanFlags struct {
	format      format
	failOn      review.Threshold
	name, lines string
	listChecks  bool
}

func (a *app) scanCommand() *cobra.Command {
	flags := scanFlags{failOn: review.Thresholds()[0]}
	command := &cobra.Command{
		Use:   "scan {PATH... | --lines FILE}",
		Short: "Run the detectors on saved replies, offline",
		Long: "Run the detectors on one listing, and grade it. The exit code is 1 if a finding reaches --fail-on.\n\n" + savedRepliesHelp +
			"\n\nWith --lines, each line of FILE is a server, {\"name\": ..., \"tools\": [...]}, and each line of the output is its result as JSON, in order. " +
			"A bad line gives a result with an error, and exit code 2 unless a finding gave 1.",
		Example: "  mcpadmit scan tools.json\n  mcpadmit scan replies/ --format sarif --fail-on high > scan.sarif\n  mcpadmit scan --lines census.jsonl > results.jsonl",
		Args: func(command *cobra.Command, paths []string) error {
			if flags.lines != "" || flags.listChecks {
				return takes(0, 0)(command, paths)
			}
			return takes(1, -1)(command, paths)
		},
		RunE: func(command *cobra.Command, paths []string) error {
			if flags.format == "" && (a.json || flags.lines != "") {
				flags.format = formatJSON
			}
			switch a.json = flags.format == formatJSON || a.json && flags.format == formatText; {
			case flags.listChecks:
				return a.listChecks()
			case flags.lines != "":
				return a.scanLines(command.Context(), flags)
			}
			return a.scan(paths, flags)
		},
	}
	choiceFlag(command, &flags.format, "format", "how to print the result", formatText, formatJSON, formatSARIF)
	choiceFlag(command, &flags.failOn, "fail-on", "exit 1 on a finding of this class or severity, or a graver one", review.Thresholds()...)
	command.Flags().StringVar(&flags.lines, "lines", "", "scan a census: `FILE` has one server on each line")
	command.Flags().StringVar(&flags.name, "name", "", "the server's `NAME` in the result (default: that of the first PATH)")
	command.Flags().BoolVar(&flags.listChecks, "list-checks", false, "list the checks, and scan nothing")
	return command
}

func (a *app) scan(paths []string, flags scanFlags) error {
	scanned, err := review.ScanFiles(paths, a.stdin)
	if err != nil {
		return err
	}
	scanned.Name = cmp.Or(flags.name, scanned.Name)
	a.log.warnAll(scanned.Warnings)
	if flags.format == formatSARIF {
		err = a.printSARIF(sarif.Scan{Artifact: paths[0], Files: scannedFiles(paths), Findings: scanned.Findings})
	} else {
		err = result(a, scanned, func(p *printer) { printScan(p, scanned) })
	}
	if scanned.Fails(flags.failOn) {
		return errors.Join(err, errLook)
	}
	return err
}

// scannedFiles reads the files again, for their line numbers. A pipe cannot be read twice.
func scannedFiles(paths []string) (files []sarif.File) {
	for _, path := range paths {
		names := []string{path}
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if strings.EqualFold(filepath.Ext(entry.Name()), ".json") {
				names = append(names, filepath.Join(path, entry.Name()))
			}
		}
		for _, name := range names {
			if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() <= records.MaxListingBytes {
				text, _ := os.ReadFile(name)
				text, _ = records.DecodeText(text)
				files = append(files, sarif.File{Path: name, Text: text})
			}
		}
	}
	return files
}

func (a *app) printSARIF(scans ...sarif.Scan) error {
	return a.out.document(sarif.Encode(programVersion(), scans...))
}

func printScan(p *printer, scanned review.Scanned) {
	p.heading("%s: %s, grade %s", scanned.Name, records.Count(scanned.ToolCount, "tool"), describeGrade(*scanned.Grade))
	for i, finding := range scanned.Findings {
		if i == 0 || finding.Class != scanned.Findings[i-1].Class {
			p.blank()
			p.toned(classTone(finding.Class), "%s", finding.Class)
		}
		printFinding(p, "  ", records.RuledFinding{Finding: finding})
	}
	printReadFirst(p, readfirst.Few(scanned.ReadFirst, scanned.ToolCount))
	p.blank()
	p.text("%s. Not assessed, for want of more than a listing: %s.",
		countFindings(scanned.Findings), records.Count(scanned.Grade.NotAssessed, "check"))
}

func (a *app) listChecks() error {
	checks := grade.Checks()
	return result(a, struct {
		Checks []grade.Check `json:"checks"`
	}{checks}, func(p *printer) {
		for i, check := range checks {
			if i > 0 {
				p.blank()
			}
			points := "none: it is outside MCPGrade"
			if check.Graded() {
				points = fmt.Sprintf("%+d, since version %s", check.Modifier, check.Since)
			}
			p.heading("%s", check.ID)
			p.fields([]field{
				{label: "class", text: fmt.Sprintf("%s, %s", check.Class, check.Severity), tone: classTone(check.Class)},
				{label: "points", text: points}, {label: "best band", text: check.Cap}, {label: "OWASP", text: check.OWASP},
				{label: "catches", text: check.Catches}, {label: "cannot see", text: check.CannotSee},
			})
		}
	})
}

func describeGrade(g records.Grade) string {
	if g.Score == nil {
		return string(g.Verdict)
	}
	text := g.Band + " (" + strconv.Itoa(*g.Score) + ")"
	if g.Verdict != "" {
		text += ", " + string(g.Verdict)
	}
	return text
}
