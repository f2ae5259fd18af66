package review

import (
	"cmp"
	"io"
	"os"

	"mcpadmit/collect/process"
	"mcpadmit/collect/source"
	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/calllog"
	"mcpadmit/review/internal/ledger"
)

// Grant is one thing that a server in the built-in sandbox may do, or is proposed to.
type Grant = admission.Grant

// GrantKind is what a grant lets a server do.
type GrantKind = admission.GrantKind

// WorksheetGrant is a grant with the reviewer's decision.
type WorksheetGrant = admission.WorksheetGrant

// The kinds of grant. GrantNetwork is any host.
const (
	GrantRead    = admission.GrantRead
	GrantWrite   = admission.GrantWrite
	GrantHost    = admission.GrantHost
	GrantNetwork = admission.GrantNetwork
)

// BlockerCannotConfine says that the built-in sandbox would not hold the server to its grants.
const BlockerCannotConfine = admission.BlockerCannotConfine

// SetGrant gives a grant if it is Granted, and otherwise takes it away.
func (w *Workbench) SetGrant(name string, grant Grant) (*Case, error) {
	return w.ledger.Act(name, "grant", func(a *ledger.Action) error { return a.SetGrant(grant) })
}

// UsageImport is the outcome of importing a call log.
type UsageImport struct {
	*Case
	// OtherRecords counts the lines on the server's other records, and Damaged those that are no entry.
	// Both were passed over.
	OtherRecords, Damaged int
}

// ImportUsage takes in what a gate's call log says of the record in force. A log that was imported
// before replaces its earlier self, and any other log adds to it.
func (w *Workbench) ImportUsage(name string, log io.Reader) (UsageImport, error) {
	c, err := w.Case(name)
	if err != nil {
		return UsageImport{}, err
	}
	if c.Record == nil {
		return UsageImport{}, records.Invalidf("%s has no record, so no gate has served it; approve it first", name)
	}
	digest := c.Record.Digest
	reading, err := calllog.Read(log, name, digest)
	if err != nil {
		return UsageImport{}, err
	}
	c, err = w.ledger.Act(name, "usage", func(a *ledger.Action) error {
		return a.AddUsage(digest, reading.Log, reading.Usage)
	})
	return UsageImport{c, reading.OtherRecords, reading.Damaged}, err
}

// protectedBy lists what decides which code runs, and so must be out of a confined server's reach.
func protectedBy(options Options) []process.Protected {
	database, _ := options.path()
	cache, _ := source.CacheDir()
	cache = cmp.Or(options.Cache, cache)
	var protected []process.Protected
	for _, suffix := range []string{"", "-wal", "-shm"} { // SQLite keeps a database in three files.
		protected = append(protected, process.Protected{What: "the database", Path: database + suffix})
	}
	return append(protected, process.Protected{What: "the cache of packages", Path: cache})
}

func inspectSandbox(options Options) func(records.Launch) admission.SandboxFacts {
	return func(launch records.Launch) admission.SandboxFacts {
		return admission.SandboxFacts{
			Obstacles: process.Obstacles(launch, protectedBy(options)), DataFolders: process.DataFolders(launch),
		}
	}
}

// protectedByGate adds a gate's own files. It refuses a call log that is one of the others, which it would ruin.
func protectedByGate(options Options, gating Gating, out io.Writer) ([]process.Protected, error) {
	protected := append(protectedBy(options),
		process.Protected{What: "the record", Path: gating.RecordFile},
		process.Protected{What: "the signers", Path: gating.SignersFile})
	if log, err := os.Stat(gating.CallLog); err == nil {
		for _, other := range protected {
			if info, err := os.Stat(other.Path); err == nil && os.SameFile(log, info) {
				return nil, records.Invalidf("the call log would be written into %s; "+
					"give --log a file of its own", other.What)
			}
		}
		if stream, isFile := out.(*os.File); isFile {
			if info, err := stream.Stat(); err == nil && os.SameFile(log, info) {
				return nil, records.Invalidf("the call log would be written to the client; " +
					"give --log a file of its own")
			}
		}
	}
	return append(protected, process.Protected{What: "the call log", Path: gating.CallLog}), nil
}
