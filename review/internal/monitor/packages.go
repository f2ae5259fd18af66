package monitor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"deps.dev/util/semver"
	"golang.org/x/sync/semaphore"

	"mcpadmit/records"
	"mcpadmit/review/internal/admission"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/review/internal/survey"
)

// NoticeKind names something that is worth knowing, and changes neither status nor exit code.
type NoticeKind string

// The notices.
const (
	NoticeNewerRelease       NoticeKind = "newer-release"
	NoticeDependenciesMoved  NoticeKind = "dependencies-moved"
	NoticeDependencyAdvisory NoticeKind = "dependency-advisory"
	NoticeNewFinding         NoticeKind = "new-finding"
	NoticeRequiredReordered  NoticeKind = "required-reordered"
)

// Notice is news of a server or its packages. Its texts can come from either.
type Notice struct {
	Kind    NoticeKind `json:"kind"`
	Package string     `json:"package,omitzero"`
	Version string     `json:"version,omitzero"`
	// Advisory is an advisory's id.
	Advisory string `json:"advisory,omitzero"`
	Detail   string `json:"detail"`
}

// packageData is what a check learnt of the approved launch's packages.
type packageData struct {
	notices []Notice
	// moved is the tree that clients run, if they start the server and that is not the locked one.
	moved *records.Lock
	// changes are the new items that it brings.
	changes []records.Change
	notes   []string
	err     error
}

// resolvers keeps a fleet's check from starting a package manager for every server at once.
var resolvers = semaphore.NewWeighted(4)

func (m Monitor) checkPackages(ctx context.Context, c *admission.Case, progress func(string)) (found packageData) {
	record, launch := c.Record, c.Record.Launch
	installation, err := launch.Installation()
	if err != nil || !admission.CanLock(launch) {
		return found
	}
	packages, err := m.Live.Packages(progress)
	if err != nil {
		return packageData{err: err}
	}
	own := installation.Packages[0]
	// A registry that does not answer is reported by the collector of the package.
	latest, _ := packages.Version(ctx, launch, records.Package{Name: own.Name}, time.Time{})
	system := map[records.Ecosystem]semver.System{records.EcosystemNPM: semver.NPM, records.EcosystemPyPI: semver.PyPI}[own.Ecosystem]
	if latest != "" && system.Compare(latest, own.Version) > 0 {
		found.notices = append(found.notices, Notice{
			Kind: NoticeNewerRelease, Package: own.Name, Version: latest,
			Detail: fmt.Sprintf("%s %s is out; `mcpadmit upgrade %s` opens its review",
				own.Name, latest, record.Server),
		})
	}
	if record.Lock == nil || resolvers.Acquire(ctx, 1) != nil {
		return found
	}
	defer resolvers.Release(1)
	floats := record.Enforcement.Point != records.PointGate
	fresh, err := packages.Resolve(ctx, launch, time.Time{})
	if err == nil && fresh.TreeSHA256 != record.Lock.TreeSHA256 {
		found.notices = append(found.notices, movedNotice(record, fresh, floats))
		if floats {
			found.moved = &fresh
			found.changes, err = m.newItems(ctx, record, fresh, progress)
		}
	}
	switch {
	case err == nil:
	case floats:
		found.err = fmt.Errorf("the dependencies that clients run: %w", err)
	default:
		found.notes = []string{"newer dependencies not checked: " + err.Error()}
	}
	return found
}

func movedNotice(record *records.Record, fresh records.Lock, floats bool) Notice {
	var moved []string
	for _, p := range fresh.Releases() {
		isSame := func(old records.LockedPackage) bool { return old.Integrity == p.Integrity }
		if !slices.ContainsFunc(record.Lock.Packages, isSame) {
			moved = append(moved, p.String())
		}
	}
	detail := "its dependencies now resolve otherwise"
	if len(moved) > 0 {
		detail += ", to " + phrase.Some(moved)
	}
	if floats {
		detail += "; clients run those"
	} else {
		detail += "; the gate runs the locked ones"
	}
	own, _ := record.Launch.Package()
	detail += fmt.Sprintf(", and `mcpadmit upgrade %s %s` opens their review", record.Server, own.Version)
	return Notice{Kind: NoticeDependenciesMoved, Detail: detail}
}

// newItems gives one change for each release that does something which the approved tree did not.
func (m Monitor) newItems(
	ctx context.Context, record *records.Record, fresh records.Lock, progress func(string),
) (changes []records.Change, err error) {
	packages, err := m.Live.Packages(progress)
	if err != nil {
		return nil, err
	}
	moved, err := survey.Open(ctx, packages, record.Launch, fresh, record)
	if err != nil {
		return nil, err
	}
	inventory, err := moved.Changed().Inventory(ctx)
	for _, p := range inventory.Packages {
		var brought []string
		for _, item := range inventory.Items {
			words := string(item.Kind) + " " + item.Value
			if item.New && item.Package == p.Name && item.Version == p.Version && !slices.Contains(brought, words) {
				brought = append(brought, words)
			}
		}
		if len(brought) > 0 {
			changes = append(changes, records.Change{
				Kind: records.DependenciesMoved, Name: p.Name, New: p.Version,
				Detail: fmt.Sprintf("clients now run %s@%s, which brings: %s", p.Name, p.Version, phrase.Some(brought)),
			})
		}
	}
	return changes, err
}

// advisoryNotices leaves malware to the trigger that it raises.
func advisoryNotices(collection *records.Collection) (notices []Notice) {
	if collection == nil {
		return nil
	}
	for _, found := range collection.Dependencies {
		if !found.Malware {
			notices = append(notices, Notice{
				Kind:     NoticeDependencyAdvisory,
				Package:  found.Package,
				Version:  found.Version,
				Advisory: found.ID,
				Detail:   found.String(),
			})
		}
	}
	return notices
}
