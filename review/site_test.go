package review_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/review/internal/exchange"
	"mcpadmit/review/signature"
)

const (
	securityAddress = "security@example.com"
	ownerAddress    = "owner@example.com"
)

// company is two people with keys, and a clock that all their machines share.
type company struct {
	t                                  *testing.T
	securityKey, ownerKey, signersFile string
	now                                time.Time
}

// site is one machine with a database of its own.
type site struct {
	*company
	*review.Workbench
}

func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newCompany(t *testing.T) *company {
	c := &company{t: t, now: time.Now().Add(-time.Hour)}
	c.securityKey, c.ownerKey = c.newKey(), c.newKey()
	c.signersFile = c.write(fmt.Appendf(nil, "%s %s roles=security\n%s %s roles=domain-owner\n",
		securityAddress, got(signature.LoadKey(c.securityKey)).PublicKey(), ownerAddress, got(signature.LoadKey(c.ownerKey)).PublicKey()))
	return c
}

func (c *company) newKey() string {
	path := filepath.Join(c.t.TempDir(), "key")
	if _, _, err := signature.EnsureKey(path); err != nil {
		c.t.Fatal(err)
	}
	return path
}

func (c *company) write(data []byte) string {
	return c.overwrite(filepath.Join(c.t.TempDir(), "file.json"), data)
}

func (c *company) overwrite(path string, data []byte) string {
	if err := review.WriteFile(path, data); err != nil {
		c.t.Fatal(err)
	}
	return path
}

func (c *company) fileOf(list ...records.Record) string {
	return c.write(got(exchange.EncodeRecords(list)))
}

func (c *company) open(path string) site {
	w := got(review.Open(review.Options{Path: path, Actor: securityAddress, Now: func() time.Time { return c.now }}))
	c.t.Cleanup(func() { _ = w.Close() })
	return site{c, w}
}

// newSite has no signers, and trustingSite has the company's.
func (c *company) newSite() site { return c.open(filepath.Join(c.t.TempDir(), "mcpadmit.db")) }

func (c *company) trustingSite() site {
	s := c.newSite()
	if _, _, err := s.ImportSigners(c.signersFile, nil); err != nil {
		c.t.Fatal(err)
	}
	return s
}

func toolsSaying(description string) []byte {
	return fmt.Appendf(nil, `{"tools":[{"name":"search","description":%q,"inputSchema":{"type":"object"}},
		{"name":"fetch","description":"Gives one page.","inputSchema":{"type":"object"}}]}`, description)
}

func (s site) register(name string, launch records.Launch) {
	got(s.Add(records.Server{Name: name, Launch: launch, Operator: "Docs team"}))
}

func (s site) captureSaved(name, description string) {
	got(s.Capture(s.t.Context(), name, review.Capture{Files: []string{s.write(toolsSaying(description))}}))
}

// draft registers a remote server that is never contacted, with a snapshot from a file.
func (s site) draft(name string) {
	s.register(name, records.Launch{URL: "https://" + name + ".example.com/mcp"})
	s.captureSaved(name, "Searches the wiki.")
}

func (s site) signForSecurity(name string, edits ...func(*review.Worksheet)) {
	s.now = s.now.Add(time.Minute)
	sheet := got(s.Case(name)).Worksheet()
	complete(&sheet)
	for _, edit := range edits {
		edit(&sheet)
	}
	got(s.ApplyWorksheet(name, got(records.Encode(sheet))))
	got(s.Sign(name, review.Signing{Role: records.RoleSecurity, KeyPath: s.securityKey}))
}

func (s site) approve(name string, edits ...func(*review.Worksheet)) records.Record {
	s.signForSecurity(name, edits...)
	return *got(s.As(ownerAddress).Sign(name, review.Signing{Role: records.RoleOwner, KeyPath: s.ownerKey})).Record
}

func (s site) exported(name, format string) []byte {
	return got(s.Export([]string{name}, review.Exporting{Format: format})).Body
}

func (s site) take(paths ...string) error {
	_, err := s.ImportFiles(paths, review.Importing{})
	return err
}

func (s site) mustTake(paths ...string) {
	s.t.Helper()
	if err := s.take(paths...); err != nil {
		s.t.Fatal(err)
	}
}

func (s site) hasStatus(name string, want records.Status) *review.Case {
	s.t.Helper()
	c := got(s.Case(name))
	if c.Status() != want {
		s.t.Fatalf("%s is %s, want %s", name, c.Status(), want)
	}
	return c
}

// unchangedBy requires that an action leaves no entry in the log.
func (s site) unchangedBy(action func()) {
	s.t.Helper()
	before := got(s.Revision())
	if action(); got(s.Revision()) != before {
		s.t.Fatalf("the database changed: %+v", got(s.Log("", 1)))
	}
}

func (s site) refuses(path, words string) {
	s.t.Helper()
	s.unchangedBy(func() { failsWith(s.t, s.take(path), records.ErrRefused, words) })
}

func failsWith(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want an error that is %q and says %q", err, kind, words)
	}
}

func replacedIn(path, old, replacement string) []byte {
	text := string(got(os.ReadFile(path)))
	if !strings.Contains(text, old) {
		panic(path + " does not hold " + old)
	}
	return []byte(strings.ReplaceAll(text, old, replacement))
}
