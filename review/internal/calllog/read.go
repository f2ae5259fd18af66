package calllog

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mcpadmit/records"
)

// Limits on a log that is read. Its length has none.
const (
	maxLine  = 1 << 20
	maxNames = 1000
)

// Reading is what one log says of one record.
type Reading struct {
	// Log identifies the log by its first line on the record, so that a log which has grown is not counted twice.
	Log   records.Hash
	Usage records.Usage
	// OtherRecords counts the server's lines on other records, and Damaged the lines that are no entry.
	OtherRecords, Damaged int
}

// Read adds up the lines on a record.
func Read(log io.Reader, server string, digest records.Hash) (Reading, error) {
	reading := Reading{Usage: records.Usage{Calls: map[string]int{}}}
	hosts, entries := map[records.RefusedHost]bool{}, 0
	lines := bufio.NewScanner(transform.NewReader(log, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		var entry Entry
		switch line := bytes.TrimSpace(lines.Bytes()); {
		case len(line) == 0:
			continue
		case json.Unmarshal(line, &entry) != nil || entry.Event == "" || entry.Time.IsZero():
			reading.Damaged++
			continue
		case entry.Server != server:
		case entry.Digest != digest:
			reading.OtherRecords++
		default:
			reading.add(entry, hosts)
		}
		entries++
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return reading, records.Invalidf("a line is over the limit of %d MiB; give the file that `gate --log` wrote",
			maxLine>>20)
	case err != nil:
		return reading, records.Invalidf("cannot read the call log: %w; give the file that `gate --log` wrote", err)
	case entries == 0:
		return reading, records.Invalidf("the file has no line of a call log; give the file that `gate --log` wrote")
	case reading.Log == "":
		return reading, records.Invalidf("the log has no line on the record in force of %s (%s), "+
			"and %d on its other records; give the log of a gate that served it",
			server, digest.Short(), reading.OtherRecords)
	}
	return reading, nil
}

func (r *Reading) add(entry Entry, hosts map[records.RefusedHost]bool) {
	usage, at := &r.Usage, entry.Time.UTC()
	if r.Log == "" {
		r.Log, usage.From = records.HashValue(entry), at
	}
	if at.Before(usage.From) {
		usage.From = at
	}
	if at.After(usage.To) {
		usage.To = at
	}
	host := records.RefusedHost{Host: entry.Host, Reason: entry.Reason}
	switch {
	case entry.Event == Refused:
		usage.Refused++
	case entry.Event == EgressRefused && !hosts[host] && len(hosts) < maxNames:
		hosts[host] = true
		usage.RefusedHosts = append(usage.RefusedHosts, host)
	case entry.Event == Call && entry.Tool != "" && entry.Outcome != InputRequired:
		usage.Calls[entry.Tool]++
		if entry.Outcome == Failed {
			usage.Failed++
		}
	}
}
