package review

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/audit"
	"mcpadmit/review/internal/exchange"
	"mcpadmit/review/internal/files"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/trust"
)

// Importing varies an import.
type Importing struct {
	// SignersFile is an allowed_signers file whose keys count beside the stored ones. It is not stored.
	SignersFile string
}

// IsConfig reports whether a path goes to FindConfigured, and not to ImportFile: it is no record,
// request or reply.
func IsConfig(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return true // A pipe can be read only once.
	}
	data, err := files.Read(path)
	return err != nil || exchange.Sniff(data) == exchange.TypeOther
}

// ImportFile is ImportFiles for one file.
func (w *Workbench) ImportFile(path string, options Importing) (notes []string, err error) {
	return w.ImportFiles([]string{path}, options)
}

// ImportFiles takes in domain owners' replies and files of records, and starts nothing. The notes
// say what was done, and can hold outside text. Each reply and record is its own action, so there
// can be notes beside an error.
func (w *Workbench) ImportFiles(paths []string, options Importing) (notes []string, err error) {
	signers, notes, err := trust.ReadSigners(options.SignersFile)
	if err != nil {
		return nil, err
	}
	took := func(path string, more []string, failure error) {
		notes = append(notes, more...)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", path, failure))
		}
	}
	type filed struct {
		path   string
		record records.Record
	}
	var found []filed
	for _, path := range paths {
		var list []records.Record
		var more []string
		data, failure := files.Read(path)
		if failure == nil && exchange.Sniff(data) == exchange.TypeReply {
			more, failure = w.ledger.ImportReply(data, signers)
		} else if failure == nil {
			list, failure = exchange.ReadRecords(data)
			if failure == nil && len(list) == 0 {
				more = []string{path + " holds no record"}
			}
		}
		took(path, more, failure)
		for _, record := range list {
			found = append(found, filed{path, record})
		}
	}
	// The order of the files must not decide which record ends up in force.
	slices.SortStableFunc(found, func(a, b filed) int { return trust.SignedAt(a.record).Compare(trust.SignedAt(b.record)) })
	for _, next := range found {
		more, failure := w.ledger.ImportRecord(next.record, signers)
		took(next.path, more, failure)
	}
	return notes, err
}

// AuditConfigured is FindConfigured for a machine that may have no database. It creates none.
// The keys in signersFile, which may be "", vouch for the files of `gate --record` entries.
func AuditConfigured(options Options, paths []string, signersFile string) (Configured, error) {
	return Audit(options, paths, AuditOptions{SignersFile: signersFile})
}

// AuditOptions says what an audit may trust. Each may be left empty.
type AuditOptions struct {
	// SignersFile has the keys that vouch for the files of `gate --record` entries.
	SignersFile string
	// Program is a gate entry's program, as written there, that counts as mcpadmit without being this very one.
	Program string
}

// Audit is AuditConfigured with all its options.
func Audit(options Options, paths []string, trusted AuditOptions) (Configured, error) {
	signers, _, err := trust.ReadSigners(trusted.SignersFile)
	if err != nil {
		return Configured{}, err
	}
	found, err := audit.JudgeAlone(paths, signers, trusted.Program)
	if err != nil {
		return found, err
	}
	return found, readIfExists(options, func(l *ledger.Ledger, tx *store.Tx) error {
		return audit.JudgeConfigured(l, tx, found.Servers, signers)
	})
}

// FindConfigured reads client configurations, or with no paths those of this user and project.
// It changes nothing and starts nothing.
func (w *Workbench) FindConfigured(paths []string) (Configured, error) {
	return audit.FindConfigured(w.ledger, paths)
}

// ImportConfigured registers the servers that are new, in one transaction, and starts nothing.
// A known server gains the client settings that are new, while its review is a draft.
func (w *Workbench) ImportConfigured(servers []ConfiguredServer) (added []string, err error) {
	return audit.ImportConfigured(w.ledger, servers)
}
