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
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/live"
	"mcpadmit/review/internal/monitor"
)

func (o Options) client(opened *ledger.Ledger) live.Client {
	return live.Client{Ledger: opened, Cache: o.Cache, Services: sync.OnceValues(func() (evidence.Config, error) { return serviceConfig(o) })}
}

func (w *Workbench) live() live.Client {
	return live.Client{Ledger: w.ledger, Services: w.services, Cache: w.cache}
}

func (w *Workbench) monitor() monitor.Monitor {
	return monitor.Monitor{Ledger: w.ledger, Live: w.live()}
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
	if err != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// Close releases the database.
func (w *Workbench) Close() error { return w.ledger.Close() }

// Path is where the database is.
func (w *Workbench) Path() string { return w.ledger.Path() }

// Actor is who acts, or "" if nobody was named.
func (w *Workbench) Actor() string { return w.ledger.Actor() }

// As is the same database under another identity.
func (w *Workbench) As(actor string) *Workbench {
	return &Workbench{w.ledger.As(actor), w.services, w.cache}
}

// At is the same database as it will stand at another time, if nothing changes. It is for reading.
func (w *Workbench) At(moment time.Time) *Workbench {
	return &Workbench{w.ledger.At(moment), w.services, w.cache}
}

// Now is the workbench's time, in whole seconds of UTC.
func (w *Workbench) Now() time.Time { return w.ledger.Now() }

// Identity is the given address, else $MCPADMIT_AS, else git's user.email, else "".
func Identity(given string) string {
	if named := strings.TrimSpace(cmp.Or(given, os.Getenv("MCPADMIT_AS"))); named != "" {
		return named
	}
	email, _ := exec.Command("git", "config", "--get", "user.email").Output()
	return strings.TrimSpace(string(email))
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
	// Cache holds locked packages. It defaults to $MCPADMIT_CACHE, then to a folder in the user's cache.
	Cache string
}

// Workbench is one person's access to one database. It is safe for concurrent use.
type Workbench struct {
	ledger   *ledger.Ledger
	services func() (evidence.Config, error)
	cache    string
}

// Open opens the database, creating it on first use.
func Open(options Options) (*Workbench, error) {
	path, err := options.path()
	if err != nil {
		return nil, err
	}
	clock := options.Now
	if clock == nil {
		clock = time.Now
	}
	opened, err := ledger.Open(path, sync.OnceValue(func() string { return Identity(options.Actor) }), clock)
	if err != nil {
		return nil, err
	}
	opened.InspectSandbox = inspectSandbox(options)
	return &Workbench{opened, options.client(opened).Services, options.Cache}, nil
}
