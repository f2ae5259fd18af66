package audit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mcpadmit/collect/clientconfig"
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/files"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/trust"
)

func whyNotGate(l *ledger.Ledger, tx *store.Tx, server Server, signers []records.Signer) string {
	entry := server.entry()
	if entry.Gate.Record != "" {
		return server.whyNotRecordFile(signers, func(record records.Record) (records.Status, bool) {
			if _, stored := store.Standings.Get(tx, record.Server, string(record.Digest)); !stored {
				return "", false
			}
			c, err := l.Load(tx, record.Server)
			if err != nil || c.Record != nil && c.Record.Digest != record.Digest {
				return records.StatusSuperseded, true
			}
			return c.Status(), true
		}, l.Now())
	}
	if reason := whyNotDatabase(entry, l.Path()); reason != "" {
		return reason
	}
	c, err := l.Load(tx, entry.Gate.Name)
	switch {
	case err != nil:
		return notImported
	case c.Status() != records.StatusApproved:
		return hasStatus(c.Status())
	}
	return server.whyNotServed(*c.Record)
}

// whyNotDatabase follows the order in which a gate looks for its database. An entry that says
// nothing about it is taken to mean the one that is audited.
func whyNotDatabase(entry clientconfig.Entry, audited string) string {
	launch := entry.Server.Launch
	path := cmp.Or(records.Template(entry.Gate.Database), launch.Env["MCPADMIT_DB"])
	if folder := launch.Env["XDG_DATA_HOME"]; path == "" && folder != "" {
		path = folder + "/mcpadmit/mcpadmit.db"
	}
	if path == "" {
		for _, name := range []string{"HOME", "APPDATA"} {
			home, set := launch.Env[name]
			if folder, _ := home.Expand(os.LookupEnv); set && folder != os.Getenv(name) {
				return fmt.Sprintf("its gate looks for a database under another %s; give the entry --db", name)
			}
		}
		return ""
	}
	if !filepath.IsAbs(string(path)) && !strings.HasPrefix(string(path), "${") {
		path = records.Template(filepath.Join(launch.Dir, string(path)))
	}
	if expanded, err := path.Expand(os.LookupEnv); err != nil || !files.Same(expanded, audited) {
		return "its gate reads another database; audit with --db " + string(path)
	}
	return ""
}

// whyNotRecordFile believes a file if local, which may be nil, knows its record, or if the signers signed it.
func (s Server) whyNotRecordFile(signers []records.Signer, local func(records.Record) (records.Status, bool), now time.Time) string {
	entry := s.entry().Gate
	digest, err := admission.ParseHash("digest", entry.Digest)
	if err != nil {
		return err.Error()
	}
	path := entry.Record
	if !filepath.IsAbs(path) {
		path = filepath.Join(s.entry().Server.Launch.Dir, path)
	}
	record, err := trust.ReadRecord(path, entry.Name, digest)
	if err != nil {
		return err.Error()
	}
	file, status, known := trust.Assess(record, signers, now), records.StatusApproved, false
	if local != nil {
		status, known = local(record)
	}
	switch {
	case file.Level == trust.Altered:
		return file.Report.Err().Error()
	case file.Status != records.StatusApproved:
		return hasStatus(file.Status)
	case known && status != records.StatusApproved:
		return hasStatus(status)
	case !known && file.Level < trust.Trusted:
		return "no trusted keys signed its record; name them with --signers"
	}
	return s.whyNotServed(record)
}

// whyNotServed compares a gate entry's flags and settings with an approved record.
func (s Server) whyNotServed(record records.Record) string {
	gate := s.entry().Gate
	digest, badDigest := admission.ParseHash("digest", gate.Digest)
	_, badContext := record.ContextToServe(gate.Context)
	if err := cmp.Or(badDigest, trust.CheckDigest(record, digest), badContext); err != nil {
		return err.Error()
	}
	if strings.Contains(record.ExecutionContext.Sandbox, "gate --sandbox") && !gate.Sandbox {
		return "its record says that it runs under gate --sandbox; add that flag to the entry"
	}
	return cmp.Or(s.notGate, whyNotSettings(record, s))
}
