// Package source locks the packages that a launch installs, and starts a server from them.
//
// A package manager only resolves versions. This package downloads each archive, checks its digest,
// and lays the files out in a cache. No code of a package runs until the launch that Prepare
// returns is started.
package source

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"mcpadmit/collect/source/internal/archive"
	"mcpadmit/records"
)

// File is a regular file of a package.
type File = archive.File

// ReadArchive reads an npm archive or a wheel, within the limits on a package.
func ReadArchive(r io.Reader) ([]File, error) {
	packed, err := io.ReadAll(io.LimitReader(r, maxArchiveBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(packed) > maxArchiveBytes:
		return nil, records.Invalidf("it is larger than %d MB, which is the limit", maxArchiveBytes>>20)
	case bytes.HasPrefix(packed, []byte("PK")):
		return archive.ReadZip(packed)
	}
	return archive.ReadTarball(bytes.NewReader(packed))
}

// ReadFolder reads a folder within the same limits. A link becomes a file that says where it points.
func ReadFolder(dir string) ([]File, error) { return archive.ReadFolder(dir) }

// Pack makes an npm archive of texts, by path.
func Pack(files map[string]string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	writer := tar.NewWriter(zipped)
	// Writing to memory does not fail.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = writer.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(files[name]))})
		_, _ = io.WriteString(writer, files[name])
	}
	_ = writer.Close()
	_ = zipped.Close()
	return packed.Bytes()
}

// ecosystem is all that differs between package registries. A value serves one launch.
type ecosystem interface {
	// version is the release that a tag, a range or "" stands for, among those published by a time.
	version(ctx context.Context, wanted records.Package, before time.Time) (string, error)
	// resolve fills in a lock's Runtime, Registry and Packages. It works in dir, which is empty.
	resolve(ctx context.Context, dir string, before time.Time) (records.Lock, error)
	// download leaves checking the digest to its caller.
	download(ctx context.Context, p records.LockedPackage) (io.ReadCloser, error)
	// installed lists the archives that this machine lays out.
	installed(ctx context.Context, lock records.Lock) ([]records.LockedPackage, error)
	unpack(packed []byte) ([]File, error)
	// place gives a package's files their paths in the tree.
	place(lock records.Lock, p records.LockedPackage, files []File) []File
	// start is the launch that runs a verified tree. It follows a call of installed.
	start(tree string, lock records.Lock) (records.Launch, error)
}

// Client locks and starts packages. The zero value uses the user's cache and registry settings.
type Client struct {
	// Cache defaults to CacheDir.
	Cache string
	// BaseURLs outrank the user's registry settings.
	BaseURLs map[records.Ecosystem]string
	// Progress is told what is being done, perhaps from several goroutines. It may be nil.
	Progress func(string)
}

// job is a Client's work on one launch.
type job struct {
	ecosystem
	cache        cache
	installation records.Installation
	progress     func(string)
	// choose sets these: the archives that this machine lays out, and where.
	chosen []records.LockedPackage
	tree   string
}

func (j *job) choose(ctx context.Context, lock records.Lock) (err error) {
	j.chosen, err = j.installed(ctx, lock)
	j.tree = j.cache.tree(lock, j.chosen)
	return err
}

// open takes the lock's registry, if there is a lock, for a machine that has no setting of its own.
func (c Client) open(launch records.Launch, lockedAt string) (*job, error) {
	installation, err := launch.Installation()
	if err != nil {
		return nil, err
	}
	j := &job{installation: installation, progress: c.Progress}
	if j.progress == nil {
		j.progress = func(string) {}
	}
	if j.cache, err = openCache(c.Cache); err != nil {
		return nil, err
	}
	switch base := c.BaseURLs[installation.Ecosystem]; installation.Ecosystem {
	case records.EcosystemNPM:
		j.ecosystem = newNPM(launch, installation, base, lockedAt)
	case records.EcosystemPyPI:
		j.ecosystem = newPyPI(launch, installation, base, lockedAt)
	default:
		return nil, records.Invalidf("packages from %s cannot be locked; "+
			"admit the server unlocked", installation.Ecosystem)
	}
	return j, nil
}

// Version is the release that a package's tag or range stands for; with neither, the latest. Only
// releases published by the given time count, unless it is zero. It needs no package manager.
func (c Client) Version(
	ctx context.Context, launch records.Launch, wanted records.Package, before time.Time,
) (string, error) {
	j, err := c.open(launch, "")
	if err != nil {
		return "", err
	}
	return j.version(ctx, wanted, before)
}

func asOf(before time.Time) string {
	if before.IsZero() {
		return ""
	}
	return " as of " + before.UTC().Format(time.DateOnly)
}

// Resolve is the lock that a launch would get now, without its FilesSHA256. It lays nothing out.
func (c Client) Resolve(ctx context.Context, launch records.Launch, before time.Time) (records.Lock, error) {
	j, err := c.open(launch, "")
	if err != nil {
		return records.Lock{}, err
	}
	return j.resolveLock(ctx, before)
}

func (j *job) resolveLock(ctx context.Context, before time.Time) (records.Lock, error) {
	j.progress("resolving the dependencies of " + strings.Join(j.installation.Specs, ", "))
	dir, err := os.MkdirTemp("", "mcpadmit-resolve-")
	if err != nil {
		return records.Lock{}, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // It holds no secret, and the system clears its folder.
	lock, err := j.resolve(ctx, dir, before)
	if err != nil {
		return records.Lock{}, err
	}
	if len(lock.Packages) > maxPackages {
		return records.Lock{}, records.Invalidf("the tree has more than %d packages, "+
			"which is the limit; %s", maxPackages, orUnlocked)
	}
	return j.named(lock), nil
}

func (j *job) named(lock records.Lock) records.Lock {
	lock.Ecosystem, lock.Requested = j.installation.Ecosystem, j.installation.Request()
	slices.SortFunc(lock.Packages, func(a, b records.LockedPackage) int { return strings.Compare(a.Path, b.Path) })
	lock.TreeSHA256 = lock.ComputeTreeSHA256()
	return lock
}

// Lock resolves a launch, then downloads, verifies and lays out its packages.
func (c Client) Lock(ctx context.Context, launch records.Launch, before time.Time) (records.Lock, error) {
	j, err := c.open(launch, "")
	if err != nil {
		return records.Lock{}, err
	}
	lock, err := j.resolveLock(ctx, before)
	if err != nil {
		return records.Lock{}, err
	}
	return j.finish(ctx, lock)
}

// LockArchives locks an npm launch to archives that are at hand, side by side in node_modules. The
// first is the server's own, and the launch that is returned has its version. It needs no npm and no network.
func (c Client) LockArchives(
	ctx context.Context, launch records.Launch, archives ...[]byte,
) (records.Launch, records.Lock, error) {
	lock := records.Lock{Runtime: nodeRuntime}
	cached, err := openCache(c.Cache)
	for i := 0; i < len(archives) && err == nil; i++ {
		var p records.LockedPackage
		if p, err = describeTarball(archives[i]); err == nil {
			err = cached.put(p, bytes.NewReader(archives[i]))
		}
		p.Own = i == 0
		if p.Own && err == nil {
			launch, err = launch.WithVersion(p.Name, p.Version)
		}
		lock.Packages = append(lock.Packages, p)
	}
	if err != nil {
		return launch, lock, err
	}
	j, err := c.open(launch, "")
	if err == nil {
		lock, err = j.finish(ctx, j.named(lock))
	}
	return launch, lock, err
}

// finish lays the tree out afresh, so that locking again also repairs the cache.
func (j *job) finish(ctx context.Context, lock records.Lock) (records.Lock, error) {
	if err := j.choose(ctx, lock); err != nil {
		return records.Lock{}, err
	}
	files, err := j.layOut(ctx, lock)
	if err != nil {
		return records.Lock{}, err
	}
	lock.FilesSHA256 = files.hash()
	if _, err := j.start(j.tree, lock); err != nil {
		return records.Lock{}, err
	}
	return lock, nil
}

// Archive is one release of a lock, to read.
type Archive struct {
	records.LockedPackage
	// Files is nil for a release that is for another platform.
	Files func() ([]File, error)
}

// Archives lists each archive of a lock once, own packages first. It fetches those that the cache lacks.
func (c Client) Archives(ctx context.Context, launch records.Launch, lock records.Lock) ([]Archive, error) {
	j, err := c.open(launch, lock.Registry)
	if err != nil {
		return nil, err
	}
	if err := j.choose(ctx, lock); err != nil {
		return nil, err
	}
	if err := j.fetch(ctx); err != nil {
		return nil, err
	}
	here := map[string]records.LockedPackage{}
	for _, p := range j.chosen {
		here[p.Integrity] = p
	}
	var archives []Archive
	listed := map[string]bool{}
	for _, p := range slices.Concat(lock.Own(), lock.Packages) {
		if p.Bundled || listed[p.Integrity] {
			continue
		}
		listed[p.Integrity] = true
		entry := Archive{LockedPackage: p}
		if chosen, found := here[p.Integrity]; found {
			entry.Files = func() ([]File, error) { return j.read(chosen) }
		}
		archives = append(archives, entry)
	}
	return archives, nil
}

// Prepare verifies every file of a locked tree, and returns the launch that runs it with no package
// manager. A tree that the cache lacks is laid out first, from archives fetched by digest.
func (c Client) Prepare(ctx context.Context, launch records.Launch, lock records.Lock) (records.Launch, error) {
	if launch.Tree != lock.TreeSHA256 || lock.ComputeTreeSHA256() != lock.TreeSHA256 || !lock.Fits(launch) {
		return records.Launch{}, records.Refusedf("the lock is not that of the launch, and nothing was started; " +
			"lock the server again")
	}
	j, err := c.open(launch, lock.Registry)
	if err == nil {
		err = j.choose(ctx, lock)
	}
	if err != nil {
		return records.Launch{}, err
	}
	if _, err = os.Lstat(j.tree); errors.Is(err, os.ErrNotExist) {
		_, err = j.layOut(ctx, lock)
	}
	if err != nil {
		return records.Launch{}, err
	}
	if err := j.verify(ctx, lock); err != nil {
		return records.Launch{}, err
	}
	runnable, err := j.start(j.tree, lock)
	runnable.Sandbox.Read = append(slices.Clip(runnable.Sandbox.Read), j.tree)
	return runnable, err
}

const orUnlocked = "choose another release, or admit the server unlocked"

func (j *job) read(p records.LockedPackage) ([]File, error) {
	packed, err := j.cache.get(p)
	if err != nil {
		return nil, err
	}
	files, err := j.unpack(packed)
	if err != nil {
		return nil, fmt.Errorf("the archive of %s is refused: %w; %s", p, err, orUnlocked)
	}
	return files, nil
}
