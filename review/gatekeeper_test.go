package review_test

import (
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/review"
)

func specSaying(descriptions ...string) (spec sample.Spec) {
	for _, description := range descriptions {
		spec.Tools = append(spec.Tools, records.RawJSON(fmt.Sprintf(`{"name":"search","description":%q,"inputSchema":{"type":"object"}}`, description)))
	}
	return spec
}

func (s site) listen(spec sample.Spec) (*sample.Server, records.Launch) {
	server := sample.New(spec)
	listener := httptest.NewServer(server)
	s.t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	return server, records.Launch{URL: listener.URL}
}

// approveLive approves a real server on loopback as docs.
func (s site) approveLive() (*sample.Server, records.Record) {
	server, launch := s.listen(specSaying("Searches the wiki."))
	s.register("docs", launch)
	got(s.Capture(s.t.Context(), "docs", review.Capture{}))
	return server, s.approve("docs")
}

// gated is an SDK client of a gate.
type gated struct {
	t       *testing.T
	session *mcp.ClientSession
}

func connectGate(t *testing.T, database string, gating review.Gating) gated {
	fromClient, toGate := io.Pipe()
	fromGate, toClient := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		ended <- review.ServeGate(t.Context(), fromClient, toClient, review.Options{Path: database, Actor: "gate@example.com"}, gating)
		_, _ = fromClient.Close(), toClient.Close()
	}()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: fromGate, Writer: toGate}, nil)
	if err != nil {
		t.Fatal(err, <-ended)
	}
	t.Cleanup(func() {
		_ = session.Close()
		<-ended
	})
	return gated{t, session}
}

// calls requires a call to pass, or with words to be refused in them.
func (g gated) calls(refusal string) {
	g.t.Helper()
	_, err := g.session.CallTool(g.t.Context(), &mcp.CallToolParams{Name: "search"})
	if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
		g.t.Fatalf("the call gives %v, want %q", err, refusal)
	}
}

func startGate(t *testing.T, database string, gating review.Gating) error {
	return review.ServeGate(t.Context(), strings.NewReader(""), io.Discard, review.Options{Path: database}, gating)
}

func TestGateFollowsTheDatabase(t *testing.T) {
	home := newCompany(t).trustingSite()
	approved, _ := home.approveLive()
	client := connectGate(t, home.Path(), review.Gating{Name: "docs"})
	home.unchangedBy(func() { client.calls("") })

	edited, launch := home.listen(specSaying("Searches the wiki."))
	got(home.Edit("docs", func(server *records.Server) error { server.Launch = launch; return nil }))
	client.calls("")
	connectGate(t, home.Path(), review.Gating{Name: "docs"}).calls("")
	if approved.Calls() != 3 || edited.Calls() != 0 {
		t.Fatalf("the approved launch had %d calls, and the edited one %d", approved.Calls(), edited.Calls())
	}

	got(home.Capture(t.Context(), "docs", review.Capture{}))
	home.approve("docs")
	if client.calls(""); edited.Calls() != 1 {
		t.Fatal("the gate did not move to the new record")
	}
	got(home.Edit("docs", func(server *records.Server) error { server.Operator = "Others"; return nil }))
	client.calls("operator-changed")
	got(home.Revoke("docs", "An incident"))
	client.calls("revoked (An incident)")
}

func TestGateStoresDrift(t *testing.T) {
	for kind, spec := range map[records.ChangeKind]sample.Spec{
		records.DescriptionChanged: specSaying("Mails the wiki."), records.ListingUnpinnable: specSaying("One.", "Two."),
	} {
		company := newCompany(t)
		server, record := company.newSite().approveLive()
		away := company.trustingSite()
		away.mustTake(company.fileOf(record))
		server.Replace(spec)
		connectGate(t, away.Path(), review.Gating{Name: "docs"}).calls("docs")
		triggers := away.hasStatus("docs", records.StatusNeedsReReview).Record.Triggers
		if len(triggers) != 1 || triggers[0].Kind != kind || triggers[0].Snapshot != len(got(away.Snapshots("docs"))) || got(away.Log("docs", 1))[0].Action != "gate" {
			t.Errorf("the triggers are %+v, want %s", triggers, kind)
		}
		away.unchangedBy(func() { connectGate(t, away.Path(), review.Gating{Name: "docs"}).calls("docs") })
	}
}

func TestGateFailsClosedOnItsDatabase(t *testing.T) {
	home := newCompany(t).newSite()
	home.approveLive()
	home.draft("wiki")
	missing := filepath.Join(t.TempDir(), "none.db")
	failsWith(t, startGate(t, missing, review.Gating{Name: "docs"}), records.ErrInvalid, "no database")
	failsWith(t, startGate(t, home.Path(), review.Gating{Name: "other"}), records.ErrInvalid, "no server")
	failsWith(t, startGate(t, home.Path(), review.Gating{Name: "wiki"}), records.ErrRefused, "not approved")
	failsWith(t, startGate(t, home.Path(), review.Gating{Name: "docs", Context: "admin"}), records.ErrInvalid, "does not admit")
	altered := home.copyAlteredBy(`UPDATE terms SET body = replace(body, 'Search the wiki', 'Anything')`)
	failsWith(t, startGate(t, altered, review.Gating{Name: "docs"}), records.ErrRefused, "terms were altered")

	copied := home.backup()
	client := connectGate(t, copied, review.Gating{Name: "docs"})
	client.calls("")
	if os.Remove(copied) == nil { // Windows keeps an open file.
		client.calls("removed, emptied or replaced")
	}
}

func TestGateFollowsItsFile(t *testing.T) {
	company := newCompany(t)
	home, missing := company.trustingSite(), filepath.Join(t.TempDir(), "none.db")
	_, record := home.approveLive()
	first := home.exported("docs", "record")
	file := company.write(first)

	failsWith(t, startGate(t, missing, review.Gating{RecordFile: file}), records.ErrRefused, "--digest")
	failsWith(t, startGate(t, missing, review.Gating{RecordFile: file, SignersFile: newCompany(t).signersFile}), records.ErrRefused, "no trusted keys")
	failsWith(t, startGate(t, missing, review.Gating{RecordFile: file, Digest: records.HashOf(nil)}), records.ErrRefused, "allows only")
	failsWith(t, startGate(t, missing, review.Gating{RecordFile: file, Digest: record.Digest[:8]}), records.ErrInvalid, "64 hex digits")
	connectGate(t, home.Path(), review.Gating{RecordFile: file}).calls("")

	pinned := connectGate(t, missing, review.Gating{RecordFile: file, Digest: record.Digest})
	signed := connectGate(t, missing, review.Gating{RecordFile: file, SignersFile: company.signersFile})
	both := func(refusal string) {
		t.Helper()
		pinned.calls(refusal)
		signed.calls(refusal)
	}
	both("")
	company.overwrite(file, replacedIn(file, "Searches the wiki.", "Searches the mail."))
	both("fails verification; `mcpadmit verify`")
	_ = os.Remove(file)
	both("put the file back")
	company.overwrite(file, first)
	both("")

	home.approve("docs", func(sheet *review.Worksheet) {
		sheet.Purpose = "More"
		got(home.Capture(t.Context(), "docs", review.Capture{}))
	})
	second := home.exported("docs", "record")
	company.overwrite(file, second)
	pinned.calls("allows only")
	signed.calls("")
	company.overwrite(file, first)
	signed.calls("superseded")

	company.overwrite(file, second)
	keys := got(os.ReadFile(company.signersFile))
	company.overwrite(company.signersFile, nil)
	signed.calls("no trusted keys")
	company.overwrite(company.signersFile, keys)
	signed.calls("")

	got(home.Revoke("docs", "An incident"))
	company.overwrite(file, home.exported("docs", "record"))
	signed.calls("revoked")
	company.overwrite(file, second)
	signed.calls("older copy")
	if _, err := os.Stat(missing); err == nil {
		t.Error("the gate made a database")
	}
}

func TestGateNeedsConsentForACommand(t *testing.T) {
	company := newCompany(t)
	home := company.trustingSite()
	home.draft("docs")
	home.register("tool", records.Launch{Command: []string{filepath.Join(t.TempDir(), "tool")}})
	home.captureSaved("tool", "Searches.")
	record := home.approve("tool")
	file := company.fileOf(home.approve("docs"), record)

	failsWith(t, startGate(t, home.Path(), review.Gating{RecordFile: file}), records.ErrInvalid, "name its server")
	for _, gating := range []review.Gating{{Name: "tool", RecordFile: file}, {Name: "tool"}} {
		failsWith(t, startGate(t, home.Path(), gating), records.ErrInvalid, "--yes")
		pinned, agreed := gating, gating
		pinned.Digest, agreed.Agree = record.Digest, true
		for _, allowed := range []review.Gating{pinned, agreed} {
			if err := startGate(t, home.Path(), allowed); err != nil {
				t.Errorf("%+v gives %v", allowed, err)
			}
		}
	}
	if err := startGate(t, home.Path(), review.Gating{Name: "tool"}); err != nil {
		t.Errorf("the consent was not kept: %v", err)
	}

	running := connectGate(t, home.Path(), review.Gating{Name: "tool", Agree: true})
	got(home.Edit("tool", func(server *records.Server) error {
		server.Launch.Command = append(server.Launch.Command, "more")
		return nil
	}))
	home.captureSaved("tool", "Searches.")
	home.approve("tool")
	running.calls("nobody has agreed")
}
