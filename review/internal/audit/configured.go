// Package audit compares the servers in client configurations with the records.
package audit

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"mcpadmit/collect/clientconfig"
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/lists"
)

// Report is what client configurations hold. Its texts come from the files.
type Report struct {
	// Files are the configurations that were read.
	Files   []string `json:"files"`
	Servers []Server `json:"servers"`
	// Problems names each entry or file that could not be read. Nothing is known of what they run.
	Problems []string `json:"problems"`
}

// Server is one server, however many entries configure it.
type Server struct {
	// Name is the one that it has in the database, or would get there.
	Name   string `json:"name"`
	Launch string `json:"launch"`
	// Sources names each client and file that configures it.
	Sources []string `json:"sources"`
	// Known is set if it is in the database already.
	Known bool `json:"known"`
	// Approved is set if it is approved exactly as configured. Otherwise Reason says why not.
	Approved bool   `json:"approved"`
	Reason   string `json:"reason,omitzero"`
	// Disabled is set if every entry is switched off.
	Disabled bool `json:"disabled"`
	// Gated is set for an entry that runs the gate. There is nothing in it to import.
	Gated bool `json:"gated"`
	// Secrets are the variables to export before a capture.
	Secrets []records.SecretReference `json:"secrets,omitempty"`
	// Uncompared names the values that could not be compared, such as one that is not stored.
	Uncompared []string `json:"uncompared,omitempty"`

	// entries all configure this server. The first is the one to import.
	entries []clientconfig.Entry
	// key is the clientconfig.Key of their launch.
	key records.Hash
	// others are the servers with an equal launch that the database had, and that are not this one.
	others []string
	// registered has all the servers that the database had.
	registered map[string]records.Launch
	// notGate says why the program of a gate entry is not known to be mcpadmit.
	notGate string
}

func (s Server) entry() clientconfig.Entry { return s.entries[0] }

func (s Server) compared() []clientconfig.Entry { return s.entries[:min(len(s.entries), mostCompared)] }

func (s Server) clientSettings() (settings []string) {
	for _, entry := range s.entries {
		settings = append(settings, entry.Server.ClientSettings...)
	}
	return lists.Union(settings)
}

// NeedsPerson reports whether a server is not approved as configured, or something could not be read or compared.
func (c Report) NeedsPerson() bool {
	return len(c.Problems) > 0 || slices.ContainsFunc(c.Servers, func(server Server) bool {
		return !server.Approved || len(server.Uncompared) > 0
	})
}

// FindConfigured reads client configurations and judges their servers.
func FindConfigured(l *ledger.Ledger, paths []string) (Report, error) {
	found, err := readConfigured(paths, "")
	if err != nil {
		return found, err
	}
	return found, l.Read(func(tx *store.Tx) error { return JudgeConfigured(l, tx, found.Servers, nil) })
}

func readConfigured(paths []string, program string) (Report, error) {
	var home string
	named := len(paths) > 0
	if !named {
		home, _ = os.UserHomeDir()
		folder, _ := os.Getwd()
		paths = clientconfig.Find(home, folder)
	}
	var found Report
	var failures []error
	alike := map[searchKey][]int{}
	for _, path := range paths {
		file, err := clientconfig.Read(path, home)
		if err == nil {
			found.addFile(file, alike)
		} else if named || !errors.Is(err, clientconfig.ErrNotConfig) {
			failures, found.Problems = append(failures, err), append(found.Problems, err.Error())
		}
	}
	if named && len(found.Files) == 0 {
		return Report{}, errors.Join(failures...)
	}
	gates := programs{vouched: program, isSelf: map[string]bool{}}
	for i := range found.Servers {
		server := &found.Servers[i]
		server.Sources = lists.Union(server.Sources)
		if server.Gated {
			server.notGate = gates.whyNotGate(server.entry().Server.Launch)
		}
	}
	nameConfigured(found.Servers, newRegister())
	return found, nil
}

// addFile takes a file's entries. Alike holds the positions in Servers of those with each key.
func (c *Report) addFile(file clientconfig.File, alike map[searchKey][]int) {
	c.Files = append(c.Files, file.Path)
	problem := func(label, reason string) {
		c.Problems = append(c.Problems, fmt.Sprintf("%s, entry %q: %s", file.Path, label, reason))
	}
	for _, bad := range file.Problems {
		problem(bad.Label, bad.Reason)
	}
	for _, entry := range file.Entries {
		if _, err := admission.Normalize(&entry.Server); err != nil {
			problem(entry.Label, err.Error())
			continue
		}
		server := c.serverOf(entry, alike)
		server.Sources = append(server.Sources, fmt.Sprintf("%s (%s)", file.Client, file.Path))
		server.Disabled = server.Disabled && entry.Disabled
		server.entries = append(server.entries, entry)
	}
}

// serverOf finds the server that an entry configures once more, or adds one.
func (c *Report) serverOf(entry clientconfig.Entry, alike map[searchKey][]int) *Server {
	launch := clientconfig.Key(entry.Server.Launch)
	keys := []searchKey{{launch: launch, values: entry.ValuesKey()}, {launch: launch, name: entry.Server.Name}, {launch: launch}}
	differs := func(other clientconfig.Entry) bool { return !other.SameAs(entry) }
	for _, key := range keys {
		for _, at := range alike[key][:min(len(alike[key]), mostCompared)] {
			if !slices.ContainsFunc(c.Servers[at].compared(), differs) {
				return &c.Servers[at]
			}
		}
	}
	for _, key := range keys {
		alike[key] = append(alike[key], len(c.Servers))
	}
	c.Servers = append(c.Servers, Server{Disabled: true, Gated: entry.Gate != nil, Reason: notImported, key: launch})
	return &c.Servers[len(c.Servers)-1]
}

// ImportConfigured registers the servers that are new.
func ImportConfigured(l *ledger.Ledger, servers []Server) (added []string, err error) {
	err = l.Change(l.LogEntry("", "import"), func(postponing *ledger.Ledger, tx *store.Tx) error {
		added = nil
		r := loadRegister(tx)
		for _, server := range servers {
			if name, known := r.nameOf(server); known {
				// Going on gathers every server's analyses for one more attempt.
				err := addClientSettings(postponing, tx, name, server.clientSettings())
				if err != nil && !errors.Is(err, ledger.ErrPostponed) {
					return err
				}
				continue
			}
			if server.Gated {
				continue
			}
			name := r.reserve(server.Name)
			configured := server.entry().Renamed(name).Server
			configured.ClientSettings = server.clientSettings()
			entry := l.LogEntry(name, "import")
			// A new server has no text to analyse.
			if _, err := l.AddIn(tx, entry, configured, nil); err != nil {
				return err
			}
			tx.LogWrites(entry)
			added = append(added, name)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return added, nil
}

// addClientSettings leaves a review alone once it is signed, which a new setting would void.
func addClientSettings(l *ledger.Ledger, tx *store.Tx, name string, settings []string) error {
	server, _ := store.Servers.Get(tx, name, "")
	if review, _ := store.Reviews.Get(tx, name, ""); review.Status != records.StatusDraft || len(missingFrom(server.ClientSettings, settings)) == 0 {
		return nil
	}
	entry := l.LogEntry(name, "import")
	_, err := l.ActIn(tx, entry, name, func(a *ledger.Action) error {
		a.Server.ClientSettings = lists.Union(a.Server.ClientSettings, settings)
		a.Note("new client settings")
		return nil
	})
	tx.LogWrites(entry)
	return err
}

func missingFrom(known, items []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(known, item) })
}
