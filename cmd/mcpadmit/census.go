package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/scoring/sarif"
)

func (a *app) scanLines(ctx context.Context, flags scanFlags) error {
	file, err := a.open(flags.lines)
	if err != nil {
		return err
	}
	defer file.Close()
	// Little stays alive, so the default would collect after every few servers.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(8 * records.MaxListingBytes)
	bar := &progressBar{from: file, show: a.log}
	if info, err := os.Stat(flags.lines); err == nil && flags.lines != "-" {
		bar.total = info.Size()
	}
	var servers, failing, bad int
	var scans []sarif.Scan
	err = review.ScanLines(ctx, bar, func(scanned review.Scanned) error {
		if servers++; scanned.Fails(flags.failOn) {
			failing++
		} else if scanned.Error != "" {
			bad++
		}
		if a.out.terminal {
			a.log.clearStatus()
		}
		defer bar.update(servers)
		switch {
		case flags.format == formatSARIF:
			scans = append(scans, sarif.Scan{Artifact: censusName(scanned), Findings: scanned.Findings, Error: scanned.Error})
		case a.json:
			return printJSONLine(a.out, scanned)
		case scanned.Error != "":
			a.out.line("%s: not scanned: %s", censusName(scanned), scanned.Error)
		default:
			a.out.line("%s: grade %s. %s", censusName(scanned), describeGrade(*scanned.Grade), countFindings(scanned.Findings))
		}
		return a.out.err
	})
	a.log.clearStatus()
	if err == nil && flags.format == formatSARIF {
		err = a.printSARIF(scans...)
	}
	if err == nil && a.log.terminal {
		a.log.text("Scanned %s: %d with a finding at or above %s.", records.Count(servers-bad, "server"), failing, flags.failOn)
	}
	if bad > 0 {
		err = errors.Join(err, records.Invalidf("%s could not be scanned; the result of each says why", records.Count(bad, "line")))
	}
	if err == nil && servers == 0 {
		return records.Invalidf(`%s has no lines, so nothing was scanned; write one server on each, as {"name": "...", "tools": [...]}`, flags.lines)
	}
	if failing > 0 {
		return errors.Join(err, errLook)
	}
	return err
}

func censusName(scanned review.Scanned) string {
	if scanned.Name == "" {
		return fmt.Sprintf("line %d", scanned.Line)
	}
	return scanned.Name
}

// progressBar shows how much of a file has been read through it. The total is 0 for a pipe.
type progressBar struct {
	from  io.Reader
	show  *printer
	total int64
	read  atomic.Int64
	drawn time.Time
}

func (b *progressBar) Read(into []byte) (int, error) {
	size, err := b.from.Read(into)
	b.read.Add(int64(size))
	return size, err
}

func (b *progressBar) update(servers int) {
	const width, interval = 30, 100 * time.Millisecond
	if !b.show.terminal || time.Since(b.drawn) < interval {
		return
	}
	b.drawn = time.Now()
	if b.total == 0 {
		b.show.status("%s", records.Count(servers, "server"))
		return
	}
	percent := int(min(100*b.read.Load()/b.total, 100))
	full := width * percent / 100
	b.show.status("%s%s %3d%%  %s", strings.Repeat("█", full), strings.Repeat("░", width-full), percent, records.Count(servers, "server"))
}
