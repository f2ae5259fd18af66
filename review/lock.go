package review

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"mcpadmit/collect/source"
	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/ledger"
	"mcpadmit/review/internal/survey"
)

// LockOptions vary a lock or an upgrade.
type LockOptions struct {
	// Pin writes the version that a tag or a range stands for into the launch.
	Pin bool
	// Before leaves out every release that was published after it, unless it is zero.
	Before time.Time
	// Progress is told what is being done, perhaps from several goroutines. It may be nil.
	Progress func(string)
}

// UnpinnedError says that a launch names no exact version. It matches records.ErrRefused.
type UnpinnedError struct {
	Server, Package string
	// Version is what the launch would install now.
	Version string
}

func (e *UnpinnedError) Error() string {
	return fmt.Sprintf("the launch of %s names no exact version of %s, and would install %s; "+
		"`mcpadmit lock %[1]s --pin` writes that version into it", e.Server, e.Package, e.Version)
}

// Is lets errors.Is take the error for records.ErrRefused.
func (e *UnpinnedError) Is(target error) bool { return target == records.ErrRefused }

// Lock resolves a server's packages, downloads and verifies them, and works out what must be read.
// It runs none of their code, and a failure changes nothing. A record in force stays approved.
func (w *Workbench) Lock(ctx context.Context, name string, options LockOptions) (*Case, error) {
	return w.lockFromRegistry(ctx, name, nil, options)
}

// Upgrade opens the review of another release and locks it: a version, tag or range, or with "" the
// latest. The record in force is served and exported until the new one is approved.
func (w *Workbench) Upgrade(ctx context.Context, name, version string, options LockOptions) (*Case, error) {
	options.Pin = true
	return w.lockFromRegistry(ctx, name, &version, options)
}

// lockFromRegistry also asks who published the release, and which advisories affect the tree. The
// lock stands whatever becomes of that.
func (w *Workbench) lockFromRegistry(ctx context.Context, name string, upTo *string, opts LockOptions) (*Case, error) {
	verb := "lock"
	if upTo != nil {
		verb = "upgrade"
	}
	resolve := func(packages source.Client, launch records.Launch) (_ records.Launch, lock records.Lock, err error) {
		if launch, err = pin(ctx, packages, name, launch, upTo, opts); err == nil {
			lock, err = packages.Lock(ctx, launch, opts.Before)
		}
		return launch, lock, err
	}
	c, err := w.lock(ctx, name, verb, opts.Progress, resolve)
	if err != nil {
		return nil, err
	}
	if opts.Progress != nil {
		opts.Progress("asking about the publisher and advisories")
	}
	collectors := []records.Collector{records.CollectorPackage, records.CollectorAdvisories}
	collection, err := w.live().CollectForReview(ctx, c, Collecting{}, collectors...)
	if err != nil {
		return c, nil //nolint:nilerr // A cancel this late leaves the server locked.
	}
	return w.ledger.Act(name, "collect", func(a *ledger.Action) error {
		a.AddCollection(collection)
		return nil
	})
}

// pin gives every package of a launch an exact version. The first gets upTo, unless that is nil.
func pin(
	ctx context.Context, packages source.Client, name string, launch records.Launch, upTo *string, options LockOptions,
) (records.Launch, error) {
	installation, err := launch.Installation()
	if err != nil {
		return launch, err
	}
	for i, p := range installation.Packages {
		if i == 0 && upTo != nil {
			p.Version, p.Exact = *upTo, false
		}
		if p.Exact {
			continue
		}
		version, err := packages.Version(ctx, launch, p, options.Before)
		if err != nil {
			return launch, err
		}
		if !options.Pin {
			return launch, &UnpinnedError{Server: name, Package: p.Name, Version: version}
		}
		if launch, err = launch.WithVersion(p.Name, version); err != nil {
			return launch, err
		}
	}
	return launch, nil
}

// LockSaved locks an npm launch to archives that are at hand, with no npm and no network. The first
// is the server's own, and its version goes into the launch.
func (w *Workbench) LockSaved(ctx context.Context, name string, archives ...[]byte) (*Case, error) {
	saved := func(packages source.Client, launch records.Launch) (records.Launch, records.Lock, error) {
		return packages.LockArchives(ctx, launch, archives...)
	}
	return w.lock(ctx, name, "lock", nil, saved)
}

// locker gives a launch's lock, and the launch with the versions that were locked.
type locker func(source.Client, records.Launch) (records.Launch, records.Lock, error)

func (w *Workbench) lock(
	ctx context.Context, name, verb string, progress func(string), makeLock locker,
) (*Case, error) {
	c, err := w.Case(name)
	if err != nil {
		return nil, err
	}
	packages, err := w.live().Packages(progress)
	if err != nil {
		return nil, err
	}
	launch, lock, err := makeLock(packages, c.Server.Launch)
	if err != nil {
		return nil, err
	}
	var surveyed *records.CodeSurvey
	if lock.TreeSHA256 != admission.TreeOf(admission.ApprovedLock(c.Record)) {
		locked, err := survey.Open(ctx, packages, launch, lock, c.Record)
		if err != nil {
			return nil, err
		}
		found, err := locked.Survey(ctx)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		surveyed = &found
	}
	return w.ledger.Act(name, verb, func(a *ledger.Action) error {
		if records.HashValue(a.Server.Launch) != records.HashValue(c.Server.Launch) ||
			a.Review.InForce != c.Review.InForce {
			return fmt.Errorf("%s was edited or approved while it was being locked; try again", name)
		}
		a.SetLock(launch, lock, surveyed)
		return nil
	})
}

// Unlock takes the lock off the launch under review, for a server that needs its install scripts.
func (w *Workbench) Unlock(name string) (*Case, error) {
	return w.ledger.Act(name, "unlock", func(a *ledger.Action) error {
		a.Relaunch(a.Server.Launch.Unlocked())
		return nil
	})
}
