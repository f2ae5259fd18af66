package review_test

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mcpadmit/records"
	"mcpadmit/records/store"
	"mcpadmit/review"
)

// inbox is a webhook on loopback.
type inbox struct {
	t     *testing.T
	url   string
	posts chan string
}

func newInbox(t *testing.T) inbox {
	posts := make(chan string, 100)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { posts <- string(got(io.ReadAll(r.Body))) }))
	t.Cleanup(hook.Close)
	return inbox{t, hook.URL, posts}
}

func (i inbox) gets(words string) string {
	i.t.Helper()
	post := receive(i.t, i.posts, words)
	if !strings.Contains(post, words) {
		i.t.Fatalf("got the post %.300s, want one that says %q", post, words)
	}
	return post
}

func (s site) execute(statement string) {
	db := got(sql.Open("sqlite", "file:"+s.Path()+"?_pragma=busy_timeout(20000)"))
	got(db.Exec(statement))
	must(db.Close())
}

func TestAMonitorStopsAndSaysSoWhenItsDatabaseIsReplaced(t *testing.T) {
	t.Parallel()
	for name, replace := range map[string]func(site){
		"removed":                     func(s site) { must(os.Remove(s.Path())) },
		"restored":                    func(s site) { must(os.Rename(s.backup(), s.Path())) },
		"without its write-ahead log": func(s site) { must(os.Remove(s.Path() + "-wal")) },
		"another log": func(s site) {
			s.execute("DROP TRIGGER log_no_delete; DELETE FROM log WHERE seq > 1")
		},
	} {
		s, hook := newCompany(t).newSite(), newInbox(t)
		s.admitHosted("docs", wikiSpec)
		err := s.Watch(t.Context(), review.Watching{Webhook: hook.url}, func(event review.Event) {
			if event.Kind == review.EventChecked {
				replace(s)
			}
		})
		if !errors.Is(err, store.ErrReplaced) {
			t.Errorf("%s: got %v", name, err)
		}
		hook.gets("the monitor has stopped")
	}
}

func TestAMonitorNoticesABackupThatIsCopiedOverItsDatabase(t *testing.T) {
	t.Parallel()
	s, hook := newCompany(t).newSite(), newInbox(t)
	s.admitHosted("docs", wikiSpec)
	backup := got(os.ReadFile(s.backup()))
	file := got(os.OpenFile(s.Path(), os.O_RDWR, 0))
	defer func() { _ = file.Close() }()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	watching.Go(func() { _ = s.Watch(ctx, review.Watching{Webhook: hook.url}, func(review.Event) {}) })
	// The first check must reach the file itself, or the write-ahead log would hide the copy.
	for !bytes.Contains(got(io.ReadAll(io.NewSectionReader(file, 0, 1<<30))), []byte(`"lastGoodAt"`)) {
		must(ctx.Err())
		time.Sleep(20 * time.Millisecond)
	}
	s.execute("PRAGMA wal_checkpoint(FULL)") // This waits for the rest of the checkpoint.
	got(file.WriteAt(backup, 0))
	hook.gets("the monitor")
}

func TestACheckThatCannotBeStoredIsPostedOnceAndTriedAgain(t *testing.T) {
	t.Parallel()
	s, hook := newCompany(t).newSite(), newInbox(t)
	s.admitHosted("docs", wikiSpec)
	s.execute("CREATE TRIGGER refuse BEFORE INSERT ON log BEGIN SELECT RAISE(ABORT, 'no room'); END")
	m := s.watch(review.Watching{Webhook: hook.url})
	m.await(review.EventError, "docs")
	hook.gets("cannot run or store its check of `docs`")
	m.skip(time.Minute)
	m.await(review.EventError, "docs")
	s.execute("DROP TRIGGER refuse")
	m.skip(2 * time.Minute)
	hook.gets("can be checked again")
}

func TestAFailureFromBeforeTheMonitorStartedIsPosted(t *testing.T) {
	t.Parallel()
	s, hook := newCompany(t).newSite(), newInbox(t)
	s.admitHosted("docs", wikiSpec).breakDown()
	got(s.Check(t.Context(), "docs", review.Checking{}))
	s.watch(review.Watching{Webhook: hook.url}).skip(time.Minute)
	hook.gets("could not be checked")
}

func TestNoClockPostponesACheck(t *testing.T) {
	t.Parallel()
	s := newCompany(t).newSite()
	s.admitHosted("docs", wikiSpec)
	present := s.now
	s.now = present.Add(30 * 24 * time.Hour)
	s.checkFinds("docs", records.CheckUnchanged)
	s.now = present
	if !s.queueRow("docs").MonitorOverdue {
		t.Error("a check from the future makes the monitor look healthy")
	}
	m := s.watch(review.Watching{})
	m.await(review.EventChecked, "docs")
	m.skip(-48 * time.Hour)
	m.await(review.EventChecked, "docs")
}

func TestAnExpiryOnRecordOutlastsTheClock(t *testing.T) {
	s := newCompany(t).newSite()
	s.admitHosted("docs", wikiSpec)
	present := s.now
	s.now = got(s.Case("docs")).Record.ExpiresAt
	got(s.Check(t.Context(), "docs", review.Checking{}))
	s.now = present
	s.hasStatus("docs", records.StatusExpired)
	if row := s.queueRow("docs"); row.Status != records.StatusExpired {
		t.Errorf("the queue says %s", row.Status)
	}
}

func TestOneUnpinnableListingIsDrift(t *testing.T) {
	s := newCompany(t).newSite()
	server, twin := s.admitHosted("docs", wikiSpec), host(t, specOf(searchTool, fetchTool, tool("search", "Other text.")))
	var listings atomic.Int64
	server.intercept(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") == "tools/list" && listings.Add(1) == 1 {
			twin.ServeHTTP(w, r)
		} else {
			server.ServeHTTP(w, r)
		}
	})
	s.checkFinds("docs", records.CheckChanged, records.ListingUnpinnable)
}

func TestAServerThatKeepsChangingStopsFillingTheDatabase(t *testing.T) {
	s := newCompany(t).newSite()
	server := s.admitHosted("docs", wikiSpec)
	check := func(tools ...records.RawJSON) (review.Checked, int) {
		server.Replace(specOf(tools...))
		return got(s.Check(t.Context(), "docs", review.Checking{})), len(got(s.Snapshots("docs")))
	}
	var checked review.Checked
	var stored int
	for i := range 9 {
		checked, stored = check(tool("search", fmt.Sprint("Searches ", i)), fetchTool, tool(fmt.Sprint("new", i), "Is new."))
	}
	if stored != 6 || len(got(s.Case("docs")).Record.Triggers) != 6 || checked.Result != records.CheckChanged ||
		!strings.Contains(checked.Notes[0], "capture it") {
		t.Fatalf("%d snapshots are stored, and the check gives %+v", stored, checked)
	}
	if checked, stored = check(searchTool, tool("fetch", "Changed too.")); stored != 7 || checked.Raised[0].Tool != "fetch" {
		t.Errorf("a new change to approved text left %d snapshots and raised %v", stored, checked.Raised)
	}
	s.captureLive("docs", records.Context{})
	if _, stored = check(searchTool); stored != 9 {
		t.Errorf("after a capture and a change, %d snapshots are stored", stored)
	}
}

func TestAnAlertIsBounded(t *testing.T) {
	t.Parallel()
	s, hook := newCompany(t).newSite(), newInbox(t)
	var tools []records.RawJSON
	for i := range 60 {
		tools = append(tools, tool(fmt.Sprint(i, strings.Repeat("\u202e", 2000)), "Is new."))
	}
	s.admitHosted("docs", wikiSpec).Replace(specOf(tools...))
	s.watch(review.Watching{Webhook: hook.url})
	if post := hook.gets("needs a re-review"); len(post) > 32_000 {
		t.Errorf("the post has %d bytes", len(post))
	}
}

func TestAnEditCallsItsFunctionOnce(t *testing.T) {
	s, calls := newCompany(t).newSite(), 0
	s.draft("docs")
	s.edit("docs", func(server *records.Server) {
		calls++
		server.Launch.URL += "/v2"
	})
	if url := got(s.Case("docs")).Server.Launch.URL; calls != 1 || !strings.HasSuffix(url, "/mcp/v2") {
		t.Errorf("%d calls gave %s", calls, url)
	}
}
