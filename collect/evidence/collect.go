// Package evidence gathers what the outside world shows about a server: its endpoint, its entry in
// the MCP Registry, its package, advisories, documentation and security contact. It only reads,
// and sends no credential but an npm registry's own token, for a launch that is locked.
package evidence

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/collect/evidence/internal/registry"
	"mcpadmit/collect/evidence/internal/release"
	"mcpadmit/records"
)

// timeoutsPerRun bounds a run: a collector makes its requests one after another.
const timeoutsPerRun = 5

// Options vary one run.
type Options struct {
	// Now dates the observations. The zero value means the present.
	Now time.Time
	// Only limits the run to these collectors. Lay its result over the last with Collection.Merge.
	Only []records.Collector
	// Approved is the version of the package that is in force, to compare its publisher with, or "".
	Approved string
	// Progress is called as each collector ends, never twice at once.
	Progress func(run records.CollectorRun, done, total int)
}

type collector struct {
	name    records.Collector
	applies func(*run) bool
	collect func(context.Context, *run, *report) error
}

var collectors = []collector{
	{records.CollectorEndpoint, (*run).hasEndpoint, collectEndpoint},
	{records.CollectorRegistry, (*run).hasEntry, collectRegistry},
	{records.CollectorPackage, (*run).mayHavePackage, collectPackage},
	{records.CollectorAdvisories, (*run).mayHavePackage, collectAdvisories},
	{records.CollectorDocs, func(r *run) bool { return len(r.server.Docs) > 0 }, collectDocs},
	{records.CollectorContact, func(r *run) bool { return r.hasEndpoint() || r.mayHavePackage() }, collectContact},
}

// Collect runs, at once, the collectors that apply to a server. Each fails alone: its checks
// become unknown, and its CollectorRun has the reason.
func Collect(ctx context.Context, server records.Server, config Config, options Options) records.Collection {
	r, end := newRun(ctx, server, config)
	defer end()
	r.approved = options.Approved
	r.now = cmp.Or(options.Now, time.Now().Truncate(time.Second)).UTC()
	chosen := slices.DeleteFunc(slices.Clone(collectors), func(c collector) bool {
		return !c.applies(r) || len(options.Only) > 0 && !slices.Contains(options.Only, c.name)
	})
	reports := make([]report, len(chosen))
	ended := make(chan *report)
	for i, each := range chosen {
		go func() {
			found := &reports[i]
			found.now, found.run.Collector = r.now, each.name
			if err := each.collect(r.bounded, r, found); err != nil {
				found.run.Error = clip(withNextStep(err))
			}
			ended <- found
		}()
	}
	for done := range chosen {
		if found := <-ended; options.Progress != nil {
			options.Progress(found.run, done+1, len(chosen))
		}
	}
	collection := records.Collection{CollectedAt: r.now, LaunchID: server.Launch.ID()}
	for _, found := range reports {
		collection.Add(found.run, found.observations)
		collection.Reach = cmp.Or(collection.Reach, found.reach)
		collection.Registry = cmp.Or(collection.Registry, found.registry)
		collection.Release = cmp.Or(collection.Release, found.release)
		collection.Advisories = append(collection.Advisories, found.advisories...)
	}
	return collection
}

// run is what the collectors of one run share. Facts that several need are fetched once, by
// whichever asks first, so no collector depends on another being chosen.
type run struct {
	server records.Server
	config Config
	now    time.Time
	// approved is Options.Approved.
	approved string
	// bounded ends at the run's deadline. Reading local files is bound only by unbounded.
	bounded, unbounded context.Context

	entry   func() (registry.Entry, error)
	subject func() (*subject, error)
	source  func() (release.Source, error)
	details func() (release.Details, error)

	mutex   sync.Mutex
	clients []*http.Client
}

func newRun(ctx context.Context, server records.Server, config Config) (r *run, end func()) {
	config.Timeout = cmp.Or(config.Timeout, defaultTimeout)
	config.WaitingPeriod = cmp.Or(config.WaitingPeriod, defaultWaitingPeriod)
	bounded, cancel := context.WithTimeout(ctx, timeoutsPerRun*config.Timeout)
	r = &run{server: server, config: config, bounded: bounded, unbounded: ctx}
	r.entry = sync.OnceValues(func() (registry.Entry, error) { return r.fetchEntry(bounded, server.RegistryVersion) })
	r.subject = sync.OnceValues(r.findSubject)
	r.source = sync.OnceValues(func() (release.Source, error) { return r.openSource(bounded) })
	r.details = sync.OnceValues(func() (release.Details, error) { return r.fetchDetails(bounded) })
	return r, func() {
		cancel()
		for _, client := range r.clients {
			client.CloseIdleConnections()
		}
	}
}

func (r *run) hasEntry() bool { return r.server.RegistryName != "" }

func (r *run) hasEndpoint() bool {
	_, bridged := r.server.Launch.BridgeURL()
	return bridged || r.server.Launch.URL != ""
}

func (r *run) mayHavePackage() bool {
	_, installs := r.server.Launch.Package()
	return installs || r.hasEntry()
}

// client reaches an address that a person chose, and from there only what web.Guard allows. It
// trusts the launch's CA, and leaves out the client certificate, which is a credential.
func (r *run) client(chosen string) (fetch.Client, error) {
	guard := r.config.network
	guard.Server, guard.TLS = chosen, records.TLSFiles{CA: r.server.Launch.TLS.CA}
	client, err := guard.Client()
	if err != nil {
		return fetch.Client{}, err
	}
	client.Timeout = 0
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.clients = append(r.clients, client)
	return fetch.Client{HTTP: client, Timeout: r.config.Timeout}, nil
}

// service gives the client for a base URL, and that URL without any credential.
func (r *run) service(name, address string) (client fetch.Client, base string, err error) {
	parsed, ok := parseHTTP(address)
	if !ok {
		return client, "", fmt.Errorf("%s has no usable base URL; set %s", name, variableOf(name))
	}
	client, err = r.client(parsed.String())
	return client, parsed.String(), err
}
