package source

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"mcpadmit/records"
)

// The limits on a whole tree.
const (
	maxPackages  = 5_000
	maxTreeBytes = 2 << 30
	maxTreeFiles = 300_000
)

// manifest holds the hash of each file of a tree, by path.
type manifest map[string]records.Hash

func (m manifest) hash() records.Hash {
	sum := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(m)) {
		fmt.Fprintf(sum, "%s\x00%s\n", name, m[name])
	}
	return records.Hash(hex.EncodeToString(sum.Sum(nil)))
}

// difference describes the first file in which a tree is not as expected, or is "".
func (m manifest) difference(found manifest) string {
	for _, name := range slices.Sorted(maps.Keys(m)) {
		if hash, present := found[name]; !present {
			return name + " is missing"
		} else if hash != m[name] {
			return name + " has changed"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		if _, expected := m[name]; !expected {
			return name + " is an extra file"
		}
	}
	return ""
}

// eachFile visits what the verified archives of a lock put in its tree.
func (j *job) eachFile(ctx context.Context, lock records.Lock, visit func(File) error) (manifest, error) {
	if err := j.fetch(ctx); err != nil {
		return nil, err
	}
	expected, size := manifest{}, int64(0)
	for i, p := range j.chosen {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		j.progress(fmt.Sprintf("unpacking %d of %d: %s", i+1, len(j.chosen), p))
		files, err := j.read(p)
		if err != nil {
			return nil, err
		}
		for _, file := range j.place(lock, p, files) {
			if _, taken := expected[file.Path]; taken {
				continue // Wheels share one folder, and the first to bring a file keeps it.
			}
			expected[file.Path] = records.HashOf(file.Data)
			size += int64(len(file.Data))
			if size > maxTreeBytes || len(expected) > maxTreeFiles {
				return nil, records.Invalidf("the tree is past the limit of %d GB or %d "+
					"files; %s", maxTreeBytes>>30, maxTreeFiles, orUnlocked)
			}
			if err := visit(file); err != nil {
				return nil, fmt.Errorf("cannot lay out %s: %w; see that the cache has room, or %s", p, err, orUnlocked)
			}
		}
	}
	return expected, nil
}

// layOut writes a tree beside its place and then renames it, so that half a tree is never seen.
func (j *job) layOut(ctx context.Context, lock records.Lock) (manifest, error) {
	tree := j.tree
	if err := os.MkdirAll(filepath.Dir(tree), 0o700); err != nil {
		return nil, unwritable(err)
	}
	partial, err := os.MkdirTemp(filepath.Dir(tree), "partial-")
	if err != nil {
		return nil, unwritable(err)
	}
	defer os.RemoveAll(partial) //nolint:errcheck // It is gone once it has been renamed.
	root, err := os.OpenRoot(partial)
	if err != nil {
		return nil, unwritable(err)
	}
	expected, err := j.eachFile(ctx, lock, func(file File) error { return write(root, file) })
	if err := cmp.Or(err, root.Close()); err != nil {
		return nil, err
	}
	if os.Rename(partial, tree) == nil {
		return expected, nil
	}
	// A server may be running from the tree that is there, so a sound one stays.
	if found, err := hashTree(ctx, tree); err == nil && maps.Equal(found, expected) {
		return expected, nil
	}
	if err := cmp.Or(ctx.Err(), os.RemoveAll(tree)); err != nil {
		return nil, err
	}
	return expected, os.Rename(partial, tree)
}

// write refuses to replace a file, as two names that differ in case would on some systems.
func write(root *os.Root, file File) error {
	mode := fs.FileMode(0o644)
	if file.Executable {
		mode = 0o755
	}
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	out, err := root.OpenFile(file.Path, flags, mode)
	if errors.Is(err, fs.ErrNotExist) {
		if err := root.MkdirAll(path.Dir(file.Path), 0o755); err != nil {
			return err
		}
		out, err = root.OpenFile(file.Path, flags, mode)
	}
	if err != nil {
		return err
	}
	_, err = out.Write(file.Data)
	return cmp.Or(err, out.Close())
}

// verify compares a tree with the lock's hash of its files. Where that differs, because the lock
// was made on another platform or a file has changed, the archives say what should be there.
func (j *job) verify(ctx context.Context, lock records.Lock) error {
	tree := j.tree
	found, err := hashTree(ctx, tree)
	if err != nil {
		return cmp.Or(ctx.Err(), fmt.Errorf("cannot verify the locked files: %w; "+
			"delete %s, and it is laid out again", err, tree))
	}
	if found.hash() == lock.FilesSHA256 {
		return nil
	}
	expected, err := j.eachFile(ctx, lock, func(File) error { return nil })
	if err != nil {
		return err
	}
	if difference := expected.difference(found); difference != "" {
		return records.Refusedf("the locked files fail verification, and nothing was started: %s; "+
			"find out what wrote there, then delete %s, and it is laid out again", difference, tree)
	}
	return nil
}

// hashTree gives anything but a regular file a hash that no content has.
func hashTree(ctx context.Context, tree string) (manifest, error) {
	found := manifest{}
	var names []string
	err := fs.WalkDir(os.DirFS(tree), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
		case entry.Type().IsRegular():
			names = append(names, name)
		default:
			found[name] = "irregular"
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	hashes := make([]records.Hash, len(names))
	group, ctx := errgroup.WithContext(ctx)
	workers := min(runtime.GOMAXPROCS(0), 4)
	for worker := range workers {
		group.Go(func() (err error) {
			buffer := make([]byte, 128<<10)
			for i := worker; i < len(names) && err == nil; i += workers {
				hashes[i], err = hashFile(filepath.Join(tree, names[i]), buffer)
				err = cmp.Or(err, ctx.Err())
			}
			return err
		})
	}
	err = group.Wait()
	for i, name := range names {
		found[name] = hashes[i]
	}
	return found, err
}

func hashFile(name string, buffer []byte) (records.Hash, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // Nothing was written.
	sum := sha256.New()
	// Bare, the file would copy itself through a new buffer each time.
	_, err = io.CopyBuffer(sum, struct{ io.Reader }{file}, buffer)
	return records.Hash(hex.EncodeToString(sum.Sum(nil))), err
}
