package source

import (
	"bytes"
	"cmp"
	"context"
	"crypto"
	_ "crypto/sha1" // Some registries give nothing stronger. A lock never keeps it.
	_ "crypto/sha256"
	_ "crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"mcpadmit/records"
)

const (
	maxArchiveBytes   = 256 << 20
	parallelDownloads = 8
)

// CacheDir is $MCPADMIT_CACHE, else a folder in the user's cache folder. It can be deleted.
func CacheDir() (string, error) {
	if dir := os.Getenv("MCPADMIT_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	base, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("cannot find your cache folder: %w; set MCPADMIT_CACHE", err)
	}
	return filepath.Join(base, "mcpadmit"), nil
}

// cache holds archives by digest and trees by lock. Nothing in it is believed unchecked.
type cache string

func openCache(dir string) (c cache, err error) {
	if dir == "" {
		dir, err = CacheDir()
	} else {
		dir, err = filepath.Abs(dir)
	}
	return cache(dir), err
}

// tree differs with the archives chosen, as when the machine gets another Python.
func (c cache) tree(lock records.Lock, chosen []records.LockedPackage) string {
	lock.Packages = chosen
	// Half the hash keeps paths short enough for Windows. Verification does not rely on the name.
	return filepath.Join(string(c), "trees", string(lock.ComputeTreeSHA256()[:32]))
}

func (c cache) archive(d digest) string {
	return filepath.Join(string(c), "archives", hex.EncodeToString(d.sum))
}

func unwritable(err error) error {
	return fmt.Errorf("cannot write to the cache: %w; point MCPADMIT_CACHE at a folder with room", err)
}

// digest is one hash in Subresource Integrity form.
type digest struct {
	algorithm string
	sum       []byte
}

var algorithms = map[string]crypto.Hash{"sha1": crypto.SHA1, "sha256": crypto.SHA256, "sha512": crypto.SHA512}

// digestOf picks the strongest of a package's hashes, or that of the wheel that was chosen for it.
func digestOf(p records.LockedPackage) (digest, error) {
	if len(p.Wheels) == 1 {
		p.Integrity = p.Wheels[0].Integrity
	}
	var best digest
	for field := range strings.FieldsSeq(p.Integrity) {
		name, encoded, _ := strings.Cut(field, "-")
		sum, err := base64.StdEncoding.DecodeString(encoded)
		if algorithm, known := algorithms[name]; known && err == nil && len(sum) == algorithm.Size() &&
			len(sum) > len(best.sum) {
			best = digest{name, sum}
		}
	}
	if best.sum == nil {
		return best, records.Invalidf("the registry gives no usable digest for %s; %s", p, orUnlocked)
	}
	return best, nil
}

func hashAs(algorithm string, data []byte) digest {
	hash := algorithms[algorithm].New()
	hash.Write(data)
	return digest{algorithm, hash.Sum(nil)}
}

func (d digest) String() string { return d.algorithm + "-" + base64.StdEncoding.EncodeToString(d.sum) }

// get returns the very bytes that it checked.
func (c cache) get(p records.LockedPackage) ([]byte, error) {
	want, err := digestOf(p)
	if err != nil {
		return nil, err
	}
	packed, err := os.ReadFile(c.archive(want))
	if err != nil || !bytes.Equal(hashAs(want.algorithm, packed).sum, want.sum) {
		return nil, fmt.Errorf("the archive of %s in the cache is missing or has changed; "+
			"try again, which fetches it", p)
	}
	return packed, nil
}

// put keeps an archive only if it has the package's digest.
func (c cache) put(p records.LockedPackage, content io.Reader) error {
	want, err := digestOf(p)
	if err != nil {
		return err
	}
	path := c.archive(want)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return unwritable(err)
	}
	partial, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return unwritable(err)
	}
	defer os.Remove(partial.Name()) //nolint:errcheck // It is gone once it has been renamed.
	err = copyChecked(partial, content, p, want)
	if err := cmp.Or(err, partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

func copyChecked(to io.Writer, from io.Reader, p records.LockedPackage, want digest) error {
	hash := algorithms[want.algorithm].New()
	size, err := io.Copy(io.MultiWriter(to, hash), io.LimitReader(from, maxArchiveBytes+1))
	got := digest{want.algorithm, hash.Sum(nil)}
	switch {
	case err != nil:
		return fmt.Errorf("the download of %s broke off: %w; try again", p, err)
	case size > maxArchiveBytes:
		return records.Invalidf("the archive of %s is larger than %d MB, "+
			"which is the limit; %s", p, maxArchiveBytes>>20, orUnlocked)
	case !bytes.Equal(got.sum, want.sum):
		return records.Refusedf("the archive of %s has the wrong digest: "+
			"its integrity should be %s, and the registry sent %s; "+
			"nothing was run, ask who keeps the registry", p, want, got)
	}
	return nil
}

// fetch downloads the chosen archives that the cache lacks, or holds with other bytes.
func (j *job) fetch(ctx context.Context) error {
	var missing []records.LockedPackage
	seen := map[string]bool{}
	for _, p := range j.chosen {
		if seen[p.Integrity] {
			continue
		}
		seen[p.Integrity] = true
		if _, err := j.cache.get(p); err != nil {
			missing = append(missing, p)
		}
	}
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(parallelDownloads)
	var started atomic.Int64
	for _, p := range missing {
		group.Go(func() error {
			if err := groupCtx.Err(); err != nil {
				return err
			}
			j.progress(fmt.Sprintf("downloading %d of %d: %s", started.Add(1), len(missing), p))
			return j.fetchOne(groupCtx, p)
		})
	}
	err := group.Wait()
	return cmp.Or(ctx.Err(), err)
}

// fetchOne tries twice, since one of several hundred downloads often fails by chance.
func (j *job) fetchOne(ctx context.Context, p records.LockedPackage) (err error) {
	for range 2 {
		var body io.ReadCloser
		if body, err = j.download(ctx, p); err == nil {
			err = j.cache.put(p, body)
			body.Close()
		}
		if err == nil || errors.Is(err, records.ErrRefused) || errors.Is(err, records.ErrInvalid) {
			break
		}
	}
	return err
}
