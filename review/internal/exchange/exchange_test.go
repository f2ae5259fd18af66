package exchange_test

import (
	"bytes"
	"errors"
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"mcpadmit/records"
	"mcpadmit/review/internal/exchange"
	"mcpadmit/review/internal/recordtest"
	"mcpadmit/review/signature"
)

func encoded(t testing.TB) func([]byte, error) []byte {
	return func(data []byte, err error) []byte {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
}

func replace(data []byte, old, with string) []byte {
	return bytes.Replace(data, []byte(old), []byte(with), 1)
}

func TestRecordsReadBackIntact(t *testing.T) {
	all := []records.Record{recordtest.Approved(t, "docs", recordtest.Rewritten(t, "Edits.")), recordtest.Approved(t, "mail")}
	for n := range 3 {
		file := encoded(t)(exchange.EncodeRecords(all[:n]))
		marked := append([]byte("\uFEFF"), file...)
		read, err := exchange.ReadRecords(marked)
		if err != nil || exchange.Sniff(marked) != exchange.TypeRecord || !bytes.Equal(file, encoded(t)(exchange.EncodeRecords(read))) {
			t.Fatalf("%d records do not read back: %v", n, err)
		}
		for _, record := range read {
			if err := signature.VerifyRecord(record, nil).Err(); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestReadRecordsIsStrict(t *testing.T) {
	record := recordtest.Approved(t, "docs")
	file := encoded(t)(records.Encode(record))
	for want, data := range map[string][]byte{
		"upgrade mcpadmit":   replace(file, `"schemaVersion": 1`, `"schemaVersion": 3, "new": 1`),
		"/extra":             replace(file, `"server"`, `"extra": 1, "server"`),
		"duplicate":          replace(file, `"server"`, `"purpose": "x", "server"`),
		"cannot read":        file[:len(file)/2],
		"no schemaVersion":   []byte(`{"mcpServers":{}}`),
		"a sign-off request": encoded(t)(exchange.Request{Record: record}.Encode()),
	} {
		if _, err := exchange.ReadRecords(data); !errors.Is(err, records.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, other := range []string{``, `[]`, `{"mcpServers":{"a":{"type":"mcpadmit-reply"}}}`, `{"type":"stdio"}`, `[mcp_servers]`} {
		if got := exchange.Sniff([]byte(other)); got != exchange.TypeOther {
			t.Errorf("%q was taken for %s", other, got)
		}
	}
}

func TestAlteredRequestIsRefused(t *testing.T) {
	previous := recordtest.Approved(t, "docs", func(r *records.Record) { r.Purpose = "Earlier purpose" })
	record := recordtest.Approved(t, "docs", func(r *records.Record) { r.Supersedes = &previous.Digest })
	record.Status, record.Approvals = records.StatusAwaitingSignOff, record.Approvals[:1]
	file := encoded(t)(exchange.Request{Record: record, Previous: &previous.Terms}.Encode())
	if request, err := exchange.ParseRequest(file); err != nil || request.Previous.Purpose != previous.Purpose || exchange.Sniff(file) != exchange.TypeRequest {
		t.Fatalf("the request does not read back: %v", err)
	}
	for _, text := range []string{"Search the wiki", "Earlier purpose", "Edits a page.", "approve"} {
		if _, err := exchange.ParseRequest(replace(file, text, "decline")); !errors.Is(err, records.ErrRefused) {
			t.Errorf("with %q altered: got %v", text, err)
		}
	}
}

func TestAlteredReplyIsRefusedSignedOrNot(t *testing.T) {
	key, _, err := signature.EnsureKey(filepath.Join(t.TempDir(), "key"))
	reply := exchange.Reply{Server: "docs", SignOff: recordtest.Approved(t, "docs").Approvals[1]}
	reply.Note = "fine"
	signed := reply
	if err := errors.Join(err, key.Sign(&signed.SignOff)); err != nil {
		t.Fatal(err)
	}
	for _, reply := range []exchange.Reply{reply, signed} {
		file := encoded(t)(reply.Encode())
		if read, err := exchange.ParseReply(file); err != nil || read != reply || exchange.Sniff(file) != exchange.TypeReply {
			t.Fatalf("got %+v, %v", read, err)
		}
		for old, with := range map[string]string{`"docs"`: `"mail"`, `"approve"`: `"decline"`, "owner@": "other@", "fine": "no", "T09:": "T10:"} {
			if _, err := exchange.ParseReply(replace(file, old, with)); !errors.Is(err, records.ErrRefused) {
				t.Errorf("with %s altered: got %v", old, err)
			}
		}
	}
	reply.Role = records.RoleSecurity
	if _, err := reply.Encode(); !errors.Is(err, records.ErrRefused) {
		t.Errorf("a reply in the security role: got %v", err)
	}
}

func FuzzImport(f *testing.F) {
	// Shrinking an input as long as a record takes the default minute each time, so nothing else would run.
	if err := flag.Set("test.fuzzminimizetime", "20x"); err != nil {
		f.Fatal(err)
	}
	record := recordtest.Approved(f, "docs", recordtest.Rewritten(f, "Edits."))
	f.Add(encoded(f)(records.EncodeLine(record)))
	f.Add(encoded(f)(exchange.Request{Record: record}.Encode()))
	f.Add(encoded(f)(exchange.Reply{Server: "docs", SignOff: record.Approvals[1]}.Encode()))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, errRequest := exchange.ParseRequest(data)
		_, errReply := exchange.ParseReply(data)
		list, errRecords := exchange.ReadRecords(data)
		for _, err := range []error{errRequest, errReply, errRecords} {
			if err != nil && !errors.Is(err, records.ErrInvalid) && !errors.Is(err, records.ErrRefused) {
				t.Errorf("an error of no class: %v", err)
			}
		}
		for _, read := range list {
			if report := signature.VerifyRecord(read, nil); report.Trusted {
				t.Error("a record is trusted without signers")
			}
			again, err := exchange.ReadRecords(encoded(t)(records.Encode(read)))
			if read.SchemaVersion == records.SchemaVersion && (err != nil || again[0].ComputeDigest() != read.ComputeDigest()) {
				t.Errorf("the digest does not survive another export: %v", err)
			}
		}
	})
}
