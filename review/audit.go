package review

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"mcpadmit/collect/clientconfig"
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/signature"
)

const notImported = "it is not in the database"

// AuditConfigured is FindConfigured for a machine that may have no database. It creates none.
// The keys in signersFile, which may be "", vouch for the files of `gate --record` entries.
func AuditConfigured(options Options, paths []string, signersFile string) (Configured, error) {
	signers, _, err := readSigners(signersFile)
	if err != nil {
		return Configured{}, err
	}
	found, err := readConfigured(paths)
	if err != nil {
		return found, err
	}
	for i, server := range found.Servers {
		if server.Gated && server.entry.Gate.Record != "" {
			found.Servers[i].judge(whyNotRecordFile(*server.entry.Gate, signers, nil, time.Now()))
		}
	}
	return found, readIfExists(options, func(w *Workbench, tx *store.Tx) error { return w.judgeConfigured(tx, found.Servers, signers) })
}

func (s *ConfiguredServer) judge(reason string) { s.Approved, s.Reason = reason == "", reason }

// judgeConfigured holds each server against the records themselves, never the queue's summaries.
func (w *Workbench) judgeConfigured(tx *store.Tx, servers []ConfiguredServer, alsoTrusted []records.Signer) error {
	r, signers := loadRegister(tx), trustedSigners(tx, alsoTrusted)
	nameConfigured(servers, r)
	for i := range servers {
		server := &servers[i]
		if server.Gated {
			_, server.Known = store.Servers.Get(tx, server.Name, "")
			server.judge(w.whyNotGate(tx, *server.entry.Gate, signers))
			continue
		}
		for _, name := range r.matching(server.Name, server.entry.Server.Launch) {
			c, err := w.load(tx, name)
			if err != nil {
				return err
			}
			if reason := c.whyNotAsConfigured(server.entry.Server); reason == "" || name == server.Name {
				server.Name = name
				if server.judge(reason); server.Approved {
					break
				}
			}
		}
	}
	return nil
}

func (c *Case) whyNotAsConfigured(configured records.Server) string {
	if c.Status() != records.StatusApproved {
		return hasStatus(c.Status())
	}
	record := c.Record
	switch unseen := missingFrom(record.ExecutionContext.ClientSettings, configured.ClientSettings); {
	case !slices.ContainsFunc(record.Snapshots, func(admitted records.AdmittedContext) bool {
		return clientconfig.Same(record.Launch.For(admitted.Credential), configured.Launch)
	}):
		return "its record admits another launch or context"
	case record.NeedsReviewedText():
		return "it is approved only where poisoned text is kept from the model, and this entry reaches it directly"
	case len(unseen) > 0:
		return "its record does not have these client settings: " + strings.Join(unseen, " ")
	}
	return ""
}

func hasStatus(status records.Status) string { return fmt.Sprintf("its status is %s", status) }

func (w *Workbench) whyNotGate(tx *store.Tx, entry clientconfig.Gate, signers []records.Signer) string {
	if entry.Record != "" {
		return whyNotRecordFile(entry, signers, func(record records.Record) (records.Status, bool) {
			if _, stored := store.Standings.Get(tx, record.Server, string(record.Digest)); !stored {
				return "", false
			}
			c, err := w.load(tx, record.Server)
			if err != nil || c.Record != nil && c.Record.Digest != record.Digest {
				return records.StatusSuperseded, true
			}
			return c.Status(), true
		}, w.Now())
	}
	if entry.Database != "" && !sameFile(entry.Database, w.Path()) {
		return "its gate reads another database; audit with --db " + entry.Database
	}
	c, err := w.load(tx, entry.Name)
	switch {
	case err != nil:
		return notImported
	case c.Status() != records.StatusApproved:
		return hasStatus(c.Status())
	}
	return whyNotContext(*c.Record, entry.Context)
}

// whyNotRecordFile believes a file if local, which may be nil, knows its record, or if the signers signed it.
func whyNotRecordFile(entry clientconfig.Gate, signers []records.Signer, local func(records.Record) (records.Status, bool), now time.Time) string {
	data, err := ReadFile(entry.Record)
	if err != nil {
		return err.Error()
	}
	record, err := pickRecord(data, entry.Name, "")
	if err != nil {
		return err.Error()
	}
	report, status, known := signature.VerifyRecord(record, signers), records.StatusApproved, false
	if local != nil {
		status, known = local(record)
	}
	switch claimed := statusInFile(record, now); {
	case !report.Intact():
		return report.Err().Error()
	case claimed != records.StatusApproved:
		return hasStatus(claimed)
	case known && status != records.StatusApproved:
		return hasStatus(status)
	case !known && !report.Trusted:
		return "no trusted keys signed its record; name them with --signers"
	}
	return whyNotContext(record, entry.Context)
}

func whyNotContext(record records.Record, label string) string {
	if _, err := record.ContextToServe(label); err != nil {
		return err.Error()
	}
	return ""
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
