package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mcpadmit/collect/evidence"
	"mcpadmit/collect/process"
	"mcpadmit/collect/source"
	"mcpadmit/collect/wire"
	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/phrase"
)

// Packages locks and starts packages. It needs no Ledger. Progress may be nil.
func (c Client) Packages(progress func(string)) (source.Client, error) {
	config, err := c.Services()
	return source.Client{
		Cache:    c.Cache,
		Progress: progress,
		BaseURLs: map[records.Ecosystem]string{records.EcosystemNPM: config.NPM, records.EcosystemPyPI: config.PyPI},
	}, err
}

// Prepare verifies a locked tree, and gives the launch that runs it.
func (c Client) Prepare(
	ctx context.Context, launch records.Launch, lock records.Lock, progress func(string),
) (records.Launch, error) {
	packages, err := c.Packages(progress)
	if err != nil {
		return launch, err
	}
	return packages.Prepare(ctx, launch, lock)
}

// lockOf is the zero lock for a launch that has none.
func (c Client) lockOf(name string, launch records.Launch) (records.Lock, error) {
	if launch.Tree == "" {
		return records.Lock{}, nil
	}
	return ledger.Get(c.Ledger, func(tx *store.Tx) records.Lock {
		lock, _ := store.Locks.Get(tx, name, string(launch.Tree))
		return lock
	})
}

// WithLock lets a server be started from its stored lock, if its launch has one.
func (c Client) WithLock(name string, options wire.Options) wire.Options {
	options.Prepare = func(ctx context.Context, launch records.Launch, progress func(string)) (records.Launch, error) {
		lock, err := c.lockOf(name, launch)
		if err != nil {
			return launch, err
		}
		return c.Prepare(ctx, launch, lock, progress)
	}
	return options
}

// explainLocked completes the failure to list a locked launch: a request for consent with what
// would really run, and an early exit with the install scripts that were left out.
func (c Client) explainLocked(ctx context.Context, name string, launch records.Launch, failure error) error {
	lock, err := c.lockOf(name, launch)
	if err != nil || launch.Tree == "" {
		return cmp.Or(failure, err)
	}
	if asked, needed := errors.AsType[*ConsentError](failure); needed {
		runnable, err := c.Prepare(ctx, launch, lock, nil)
		if err != nil {
			return err
		}
		runs := fmt.Sprintf("%s, tree %s; they run in place of %s, with no download and no install script",
			records.Count(len(lock.Releases()), "package"), lock.TreeSHA256.Short(), launch.Program())
		// The facts show the tree's folder once, as a grant, so the arguments and options within it are left out.
		tree := runnable.Sandbox.Read[len(runnable.Sandbox.Read)-1]
		inTree := func(word string) bool { return strings.HasPrefix(word, tree) }
		arguments := slices.DeleteFunc(runnable.Command[1:], inTree)
		runnable.Command = runnable.Command[:1+len(arguments)]
		delete(runnable.Env, "NODE_OPTIONS")
		asked.Facts = append([]admission.Fact{{Label: "locked", Text: runs}}, describeLaunch(runnable)...)
		return asked
	}
	var scripted []string
	for _, p := range lock.Releases() {
		if p.InstallScript {
			scripted = append(scripted, p.Name)
		}
	}
	if len(scripted) == 0 || !errors.Is(failure, wire.ErrExited) {
		return failure
	}
	return fmt.Errorf("%w\nA locked server runs no install script, and it may need that of %s; "+
		"if so, `mcpadmit lock %s --remove` lets you admit it unlocked", failure, phrase.Some(scripted), name)
}

// ErrUnconfined says that code which nobody approved was not started, as nothing would confine it.
var ErrUnconfined = errors.New("there is no sandbox to list it in")

// ListMoved lists an approved launch with other dependencies than its lock's. Nobody agreed to
// those, so they run only in the sandbox. The snapshot counts as one of the approved launch.
func (c Client) ListMoved(
	ctx context.Context,
	name string,
	launch records.Launch,
	moved records.Lock,
	as records.Context,
	options wire.Options,
) (records.Snapshot, error) {
	if err := c.RequireConsent(name, launch.For(as)); err != nil {
		return records.Snapshot{}, c.explainLocked(ctx, name, launch.For(as), err)
	}
	options.Prepare = func(ctx context.Context, launch records.Launch, progress func(string)) (records.Launch, error) {
		launch.Tree = moved.TreeSHA256
		runnable, err := c.Prepare(ctx, launch, moved, progress)
		if err == nil && !process.Describe(runnable).Sandboxed {
			err = ErrUnconfined
		}
		return runnable, err
	}
	snapshot, err := wire.Capture(ctx, launch, as, options)
	snapshot.CapturedAt = c.Ledger.Now()
	return snapshot, err
}

// addDependencies asks about the advisories of every locked dependency, if the collection asked
// about the server's own. Without an answer the collector counts as failed, so nothing known is lost.
func (c Client) addDependencies(
	ctx context.Context, server records.Server, config evidence.Config, collection *records.Collection,
) error {
	isAdvisories := func(run records.CollectorRun) bool { return run.Collector == records.CollectorAdvisories }
	at := slices.IndexFunc(collection.Runs, isAdvisories)
	lock, err := c.lockOf(server.Name, server.Launch)
	if at < 0 || err != nil {
		return err
	}
	own, _ := server.Launch.Package()
	var dependencies []records.Package
	for _, p := range lock.Releases() {
		if !p.Own || p.Name != own.Name {
			dependency := records.Package{Ecosystem: lock.Ecosystem, Name: p.Name, Version: p.Version, Exact: true}
			dependencies = append(dependencies, dependency)
		}
	}
	affecting, err := evidence.AdvisoriesOf(ctx, config, dependencies)
	if err != nil {
		collection.Runs[at].Error = cmp.Or(collection.Runs[at].Error, "the dependencies: "+err.Error())
	}
	for i, advisories := range affecting {
		for _, advisory := range advisories {
			found := records.DependencyAdvisory{
				Package: dependencies[i].Name, Version: dependencies[i].Version, Advisory: advisory,
			}
			collection.Dependencies = append(collection.Dependencies, found)
		}
	}
	return nil
}
