// Package demo fills a throw-away database with sample servers, each at another point of its
// review. The samples really speak MCP, on loopback or on stdio, and all that the database holds
// came through the ordinary use cases of package review.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"mcpadmit/records"
	"mcpadmit/review"
)

// LocalArgument is the argument on which the program given to Start must call ServeLocal.
const LocalArgument = "demo-server"

const (
	security = "security@example.com"
	owner    = "domain-owner@example.com"
)

// Demo is a workbench with running samples.
type Demo struct {
	// Workbench acts as security.
	Workbench *review.Workbench
	// Identities are security's and then the domain owner's, so that one person can play both.
	Identities []string

	folder      string
	kept        bool
	certificate certificate
	// ago sets the clock back while the samples' history is made.
	ago      time.Duration
	cleanups []func() error
}

// Start makes the database and starts the samples. Program is the path of this program, which is
// run as the local sample. Until Close, the samples' tokens are in the process's environment.
func Start(ctx context.Context, program string) (*Demo, error) { return StartIn(ctx, program, "") }

// StartIn is Start with the database in a folder, where Close leaves it. With "" it is Start.
func StartIn(ctx context.Context, program, folder string) (*Demo, error) {
	d := &Demo{Identities: []string{security, owner}, kept: folder != ""}
	d.folder, _ = filepath.Abs(folder) // Without a working directory, making the folder fails.
	if d.kept && review.Exists(d.path()) {
		return nil, records.Invalidf("%s exists already; open it with --db, or keep the demo in another folder", d.path())
	}
	err := d.open()
	if err == nil {
		err = d.stage(ctx, program)
	}
	if err != nil {
		d.kept = false
		// The cause is kept out of the chain: a sample's refusal is no fault of the caller's.
		return nil, errors.Join(fmt.Errorf("cannot start the demo: %s", err.Error()), ctx.Err(), d.Close())
	}
	return d, nil
}

// Close stops the samples and deletes the database, unless it is to be kept.
func (d *Demo) Close() (err error) {
	for _, cleanup := range slices.Backward(d.cleanups) {
		err = errors.Join(err, cleanup())
	}
	d.cleanups = nil
	return err
}

// ServeLocal serves the local sample until in ends.
func ServeLocal(in io.Reader, out io.Writer) error {
	server, err := newSample("handbook")
	if err != nil {
		return err
	}
	return server.ServeStdio(in, out, "")
}

func (d *Demo) onClose(cleanup func() error) { d.cleanups = append(d.cleanups, cleanup) }

func (d *Demo) path() string { return filepath.Join(d.folder, "mcpadmit.db") }

// makeFolder gives the cache for the samples' archives. A kept database needs them in the user's
// own, where other commands look.
func (d *Demo) makeFolder() (cache string, err error) {
	if !d.kept {
		d.folder, err = os.MkdirTemp("", "mcpadmit-demo-")
		d.onClose(func() error { return os.RemoveAll(d.folder) })
		return filepath.Join(d.folder, "cache"), err
	}
	d.onClose(func() error {
		if d.kept {
			return nil
		}
		return os.RemoveAll(d.path()) // Half a demo would only be in the way of the next try.
	})
	return "", os.MkdirAll(d.folder, 0o700)
}

func (d *Demo) open() error {
	cache, err := d.makeFolder()
	if err != nil {
		return err
	}
	if d.certificate, err = newCertificate(filepath.Join(d.folder, "demo-ca.pem")); err != nil {
		return err
	}
	nowhere, err := d.serve(http.NotFoundHandler(), nil)
	if err != nil {
		return err
	}
	baseURLs := map[string]string{}
	for _, service := range []string{"registry", "npm", "pypi", "nuget", "cargo", "oci", "osv", "github-raw"} {
		baseURLs[service] = "http://" + nowhere
	}
	d.Workbench, err = review.Open(review.Options{
		Path: d.path(), Cache: cache, Actor: security, BaseURLs: baseURLs,
		Now: func() time.Time { return time.Now().Add(-d.ago) },
	})
	if err == nil {
		d.onClose(d.Workbench.Close)
	}
	return err
}
