package review

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"mcpadmit/collect/clientconfig"
	"mcpadmit/records"
	"mcpadmit/records/store"
)

// Configured is what client configurations hold. Its texts come from the files.
type Configured struct {
	// Files are the configurations that were read.
	Files   []string           `json:"files"`
	Servers []ConfiguredServer `json:"servers"`
	// Problems names each entry or file that could not be read. Nothing is known of what they run.
	Problems []string `json:"problems"`
}

// ConfiguredServer is one server, however many entries configure it.
type ConfiguredServer struct {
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

	entry clientconfig.Entry
}

// NeedsPerson reports whether a server is not approved as configured, or an entry is unreadable.
func (c Configured) NeedsPerson() bool {
	return len(c.Problems) > 0 || slices.ContainsFunc(c.Servers, func(server ConfiguredServer) bool { return !server.Approved })
}

// FindConfigured reads client configurations, or with no paths those of this user and project.
// It changes nothing and starts nothing.
func (w *Workbench) FindConfigured(paths []string) (Configured, error) {
	found, err := readConfigured(paths)
	if err != nil {
		return found, err
	}
	return found, w.store.Read(func(tx *store.Tx) error { return w.judgeConfigured(tx, found.Servers, nil) })
}

func readConfigured(paths []string) (Configured, error) {
	named := len(paths) > 0
	if !named {
		home, _ := os.UserHomeDir()
		folder, _ := os.Getwd()
		paths = clientconfig.Find(home, folder)
	}
	var found Configured
	var failures []error
	alike := map[records.Hash][]int{}
	for _, path := range paths {
		data, err := ReadFile(path)
		var file clientconfig.File
		if err == nil {
			file, err = clientconfig.Parse(path, data)
		}
		if err == nil {
			found.addFile(file, alike)
		} else if named || !errors.Is(err, clientconfig.ErrNotConfig) {
			failures, found.Problems = append(failures, err), append(found.Problems, err.Error())
		}
	}
	if named && len(found.Files) == 0 {
		return Configured{}, errors.Join(failures...)
	}
	nameConfigured(found.Servers, newRegister())
	return found, nil
}

// addFile takes a file's entries. Alike holds the positions in Servers of those with each key.
func (c *Configured) addFile(file clientconfig.File, alike map[records.Hash][]int) {
	c.Files = append(c.Files, file.Path)
	problem := func(label, reason string) {
		c.Problems = append(c.Problems, fmt.Sprintf("%s, entry %q: %s", file.Path, label, reason))
	}
	for _, bad := range file.Problems {
		problem(bad.Label, bad.Reason)
	}
	for _, entry := range file.Entries {
		if _, err := normalize(&entry.Server); err != nil {
			problem(entry.Label, err.Error())
			continue
		}
		key := clientconfig.Key(entry.Server.Launch)
		twin := slices.IndexFunc(alike[key], func(at int) bool {
			return clientconfig.Same(c.Servers[at].entry.Server.Launch, entry.Server.Launch)
		})
		if twin < 0 {
			twin, alike[key] = len(alike[key]), append(alike[key], len(c.Servers))
			c.Servers = append(c.Servers, ConfiguredServer{Disabled: true, Gated: entry.Gate != nil, Reason: notImported, entry: entry})
		}
		server := &c.Servers[alike[key][twin]]
		server.Sources = union(server.Sources, fmt.Sprintf("%s (%s)", file.Client, file.Path))
		server.Disabled = server.Disabled && entry.Disabled
		server.entry.Server.ClientSettings = union(server.entry.Server.ClientSettings, entry.Server.ClientSettings...)
	}
}

func union(list []string, more ...string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(list, more))))
}

// register finds servers by launch, and names that are free.
type register struct {
	launches map[records.Hash][]namedLaunch
	// taken is keyed by the prefix of secret variables, which two servers must never share.
	taken map[string]bool
}

type namedLaunch struct {
	name   string
	launch records.Launch
}

func newRegister() register { return register{map[records.Hash][]namedLaunch{}, map[string]bool{}} }

func loadRegister(tx *store.Tx) register {
	r := newRegister()
	for _, name := range store.Servers.Names(tx) {
		server, _ := store.Servers.Get(tx, name, "")
		r.taken[records.SecretVariable(name, "")] = true
		r.add(name, server.Launch)
		for _, context := range server.Contexts {
			r.add(name, server.Launch.For(context))
		}
	}
	return r
}

func (r register) add(name string, launch records.Launch) {
	key := clientconfig.Key(launch)
	r.launches[key] = append(r.launches[key], namedLaunch{name, launch})
}

// matching lists the servers with a launch, the one with the wanted name first.
func (r register) matching(wanted string, launch records.Launch) (names []string) {
	for _, known := range r.launches[clientconfig.Key(launch)] {
		if clientconfig.Same(known.launch, launch) {
			names = union(names, known.name)
		}
	}
	if at := slices.Index(names, wanted); at > 0 {
		names[0], names[at] = names[at], names[0]
	}
	return names
}

func (r register) reserve(wanted string) string {
	name := wanted
	for n := 2; r.taken[records.SecretVariable(name, "")]; n++ {
		name = fmt.Sprintf("%s-%d", wanted, n)
	}
	r.taken[records.SecretVariable(name, "")] = true
	return name
}

// nameConfigured gives each server the name that it has in the register, or a free one.
func nameConfigured(servers []ConfiguredServer, r register) {
	for i := range servers {
		server := &servers[i]
		entry := server.entry
		matches := r.matching(entry.Server.Name, entry.Server.Launch)
		switch server.Known = len(matches) > 0; {
		case server.Gated:
			server.Name = cmp.Or(entry.Gate.Name, entry.Server.Name)
		case server.Known:
			server.Name = matches[0]
		default:
			server.Name = r.reserve(entry.Server.Name)
		}
		entry = entry.Renamed(server.Name)
		server.Launch, server.Secrets = entry.Server.Launch.String(), entry.Secrets
	}
}

// ImportConfigured registers the servers that are new, in one transaction, and starts nothing.
// A known server gains the client settings that are new, while its review is a draft.
func (w *Workbench) ImportConfigured(servers []ConfiguredServer) (added []string, err error) {
	err = w.store.Write(w.logEntry("", "import"), func(tx *store.Tx) error {
		r := loadRegister(tx)
		for _, server := range servers {
			configured := server.entry.Server
			if server.Gated {
				continue
			}
			if matches := r.matching(server.Name, configured.Launch); len(matches) > 0 {
				if err := w.addClientSettings(tx, matches[0], configured.ClientSettings); err != nil {
					return err
				}
				continue
			}
			name := r.reserve(server.Name)
			entry := w.logEntry(name, "import")
			if _, err := w.addIn(tx, entry, server.entry.Renamed(name).Server, nil); err != nil {
				return err
			}
			tx.LogWrites(entry)
			r.add(name, configured.Launch)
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
func (w *Workbench) addClientSettings(tx *store.Tx, name string, settings []string) error {
	server, _ := store.Servers.Get(tx, name, "")
	if review, _ := store.Reviews.Get(tx, name, ""); review.Status != records.StatusDraft || len(missingFrom(server.ClientSettings, settings)) == 0 {
		return nil
	}
	entry := w.logEntry(name, "import")
	_, err := w.actIn(tx, entry, name, func(a *action) error {
		a.server.ClientSettings = union(a.server.ClientSettings, settings...)
		a.note("new client settings")
		return nil
	})
	tx.LogWrites(entry)
	return err
}

func missingFrom(known, items []string) []string {
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(known, item) })
}
