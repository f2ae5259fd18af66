// Package review holds the rules of admission and the use cases that apply them. The terminal
// workbench and the commands both call it, so each rule exists once.
//
// A Case is everything known of one server at one time: stored facts, and the findings, scores,
// blockers and status that follow from them. Each use case loads a Case, changes facts, loads it
// again to see what the change set off, and commits all of that as one logged action.
package review

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"mcpadmit/collect/evidence"
	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/records/store"
)

// Options say which database is opened, and by whom.
type Options struct {
	// Path defaults to $MCPADMIT_DB, then to a file in the user's data directory.
	Path string
	// Actor defaults to $MCPADMIT_AS, then to git's user.email.
	Actor string
	// Now defaults to the system clock.
	Now func() time.Time
	// BaseURLs replaces the addresses of outside services, by the names in docs/evidence.md.
	BaseURLs map[string]string
	// AdvisoryFiles are offline OSV files to read in place of the API.
	AdvisoryFiles []string
}

// Workbench is one person's access to one database. It is safe for concurrent use.
type Workbench struct {
	store    *store.Store
	analyses *analyses
	actor    func() string
	clock    func() time.Time
	services func() (evidence.Config, error)
	// lookingAhead is set when the clock is not the present, so nothing derived may be kept.
	lookingAhead bool
}

// Open opens the database, creating it on first use.
func Open(options Options) (*Workbench, error) {
	path, err := options.path()
	if err != nil {
		return nil, err
	}
	opened, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	w := &Workbench{
		store: opened, analyses: newAnalyses(), clock: options.Now,
		actor:    sync.OnceValue(func() string { return Identity(options.Actor) }),
		services: sync.OnceValues(func() (evidence.Config, error) { return serviceConfig(options) }),
	}
	if w.clock == nil {
		w.clock = time.Now
	}
	return w, nil
}

func (o Options) path() (string, error) {
	if path := cmp.Or(o.Path, os.Getenv("MCPADMIT_DB")); path != "" {
		return path, nil
	}
	return inDataDirectory("mcpadmit.db")
}

// Exists reports whether Open would find a database for this Options.Path, and not create one.
func Exists(given string) bool {
	path, err := Options{Path: given}.path()
	if err == nil {
		_, err = os.Stat(path)
	}
	return err == nil
}

// Close releases the database.
func (w *Workbench) Close() error { return w.store.Close() }

// Path is where the database is.
func (w *Workbench) Path() string { return w.store.Path() }

// Actor is who acts, or "" if nobody was named.
func (w *Workbench) Actor() string { return w.actor() }

// As is the same database under another identity.
func (w *Workbench) As(actor string) *Workbench {
	other := *w
	other.actor = func() string { return actor }
	return &other
}

// At is the same database as it will stand at another time, if nothing changes. It is for reading.
func (w *Workbench) At(moment time.Time) *Workbench {
	other := *w
	other.clock, other.lookingAhead = func() time.Time { return moment }, true
	return &other
}

// Now is the workbench's time, in whole seconds of UTC.
func (w *Workbench) Now() time.Time { return wholeSeconds(w.clock()) }

func wholeSeconds(moment time.Time) time.Time { return moment.UTC().Truncate(time.Second) }

// Identity is the given address, else $MCPADMIT_AS, else git's user.email, else "".
func Identity(given string) string {
	if named := strings.TrimSpace(cmp.Or(given, os.Getenv("MCPADMIT_AS"))); named != "" {
		return named
	}
	email, _ := exec.Command("git", "config", "--get", "user.email").Output()
	return strings.TrimSpace(string(email))
}

// checkIdentity refuses an identity that could not be held to a decision, or could pass for another.
func checkIdentity(actor string) error {
	switch {
	case actor == "":
		return records.Invalidf("nobody is named as the one who decides; pass --as EMAIL, or set MCPADMIT_AS or git's user.email")
	case safe.Line(actor) != actor:
		return records.Invalidf("the identity %s holds hidden characters; type it again", actor)
	case strings.ContainsAny(strings.TrimSpace(actor), " <>,") || strings.HasSuffix(actor, "."):
		return records.Invalidf("%q is not an address; give it alone, as in name@example.com", actor)
	}
	return nil
}

func inDataDirectory(name string) (string, error) {
	base := os.Getenv("XDG_DATA_HOME")
	var err error
	switch {
	case base != "":
	case runtime.GOOS == "windows" || runtime.GOOS == "darwin":
		base, err = os.UserConfigDir()
	default:
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "share")
	}
	if err != nil {
		return "", fmt.Errorf("cannot find your data directory: %w; set XDG_DATA_HOME, or pass --db", err)
	}
	return filepath.Join(base, "mcpadmit", name), nil
}

func (w *Workbench) logEntry(server, action string) *records.LogEntry {
	return &records.LogEntry{At: w.Now(), Actor: w.actor(), Server: server, Action: action}
}

func (w *Workbench) statement(reason string) *records.Statement {
	return &records.Statement{By: w.actor(), At: w.Now(), Reason: strings.TrimSpace(reason)}
}
