package review_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mcpadmit/records"
	"mcpadmit/review"
)

// monitored is a Watch on a connection of its own, with a clock that the test can put forward.
type monitored struct {
	t      *testing.T
	events chan review.Event
	ahead  atomic.Int64
	// stop returns once Watch has.
	stop func()
}

func (s site) watch(watching review.Watching) *monitored {
	m := &monitored{t: s.t, events: make(chan review.Event, 10_000)}
	start, began := s.now, time.Now()
	w := got(review.Open(review.Options{Path: s.Path(), Now: func() time.Time { return start.Add(time.Since(began) + time.Duration(m.ahead.Load())) }}))
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- w.Watch(ctx, watching, func(event review.Event) { m.events <- event }) }()
	m.stop = sync.OnceFunc(func() {
		cancel()
		must(<-ended)
		must(w.Close())
	})
	s.t.Cleanup(m.stop)
	m.await(review.EventStarted, "")
	return m
}

func (m *monitored) skip(length time.Duration) { m.ahead.Add(int64(length)) }

func receive[T any](t *testing.T, from <-chan T, what string) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(25 * time.Second):
		t.Fatalf("still waiting for %s", what)
	}
	return value
}

// await passes over other events.
func (m *monitored) await(kind review.EventKind, server string) review.Event {
	m.t.Helper()
	for {
		if event := receive(m.t, m.events, string(kind)+" "+server); event.Kind == kind && event.Server == server {
			return event
		}
	}
}

func TestWatchFollowsTheScheduleAndOtherProcesses(t *testing.T) {
	t.Parallel()
	s := newCompany(t).newSite()
	m := s.watch(review.Watching{})
	server := s.admitHosted("docs", wikiSpec)
	m.await(review.EventApproved, "docs")
	m.await(review.EventChecked, "docs")

	server.Replace(driftSpec)
	m.skip(21 * time.Hour)
	s.admitHosted("other", wikiSpec)
	m.await(review.EventChecked, "other")
	s.hasTriggers("docs")
	m.skip(3 * time.Hour)
	if event := m.await(review.EventTriggered, "docs"); event.Changes[0].Kind != records.DescriptionChanged || event.Status != records.StatusNeedsReReview {
		t.Errorf("got %+v", event)
	}

	s.edit("other", func(server *records.Server) { server.Operator = "Another team" })
	m.await(review.EventTriggered, "other")
	s.hasTriggers("other", records.OperatorChanged)
	got(s.Revoke("docs", "It drifted."))
	m.await(review.EventRevoked, "docs")
	requests := server.requests.Load()
	m.skip(24 * time.Hour)
	m.await(review.EventChecked, "other")
	if m.stop(); server.requests.Load() != requests {
		t.Error("a revoked server was still listed")
	}
	m.await(review.EventStopped, "")
}

func TestWatchGoesOnAndStopsWhileAServerHangs(t *testing.T) {
	t.Parallel()
	s := newCompany(t).newSite()
	s.admitHosted("hanging", wikiSpec).hang(t)
	s.admitHosted("steady", wikiSpec)
	m := s.watch(review.Watching{Timeout: time.Hour})
	for range 3 {
		m.await(review.EventChecked, "steady")
		m.skip(24 * time.Hour)
	}
	if m.stop(); s.queueRow("hanging").LastCheck != nil {
		t.Error("the interrupted check was recorded")
	}
}

func TestWatchLooksEarlyOnANoticeButNotOnEach(t *testing.T) {
	t.Parallel()
	s := newCompany(t).newSite()
	server := s.admitHosted("docs", wikiSpec)
	m := s.watch(review.Watching{Listeners: 1})
	m.await(review.EventChecked, "docs")
	flooding, stop := context.WithCancel(t.Context())
	defer stop()
	go func() {
		for ; flooding.Err() == nil; time.Sleep(time.Millisecond) {
			server.Replace(driftSpec)
		}
	}()
	first := m.await(review.EventNotice, "docs")
	m.await(review.EventChecked, "docs")
	m.await(review.EventChecked, "docs")
	if third := m.await(review.EventChecked, "docs"); third.At.Sub(first.At) < 3*time.Second || third.Result != records.CheckChanged {
		t.Errorf("a flood of notices from %s led to a third look at %s: %s", first.At, third.At, third.Result)
	}
}

func TestWatchBacksOffAndRecovers(t *testing.T) {
	t.Parallel()
	s := newCompany(t).newSite()
	server := s.admitHosted("docs", wikiSpec)
	server.breakDown()
	m := s.watch(review.Watching{})
	last := m.await(review.EventFailed, "docs")
	for _, wait := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute} {
		m.skip(wait * 3 / 4)
		time.Sleep(450 * time.Millisecond) // Time enough for a retry that comes too soon.
		m.skip(wait / 4)
		next := m.await(review.EventFailed, "docs")
		if next.At.Sub(last.At) < wait*8/10 || next.Failures != last.Failures+1 {
			t.Errorf("%+v followed %+v, want a wait near %s", next, last, wait)
		}
		last = next
	}
	server.front.Store(nil)
	m.skip(8 * time.Minute)
	m.await(review.EventRecovered, "docs")
}

func TestWatchAnnouncesExpiry(t *testing.T) {
	t.Parallel()
	s := newCompany(t).newSite()
	s.admitHosted("docs", wikiSpec)
	m := s.watch(review.Watching{})
	m.skip(got(s.Case("docs")).Record.ExpiresAt.Sub(s.Now()) - 14*24*time.Hour)
	m.await(review.EventExpiring, "docs")
	m.skip(14 * 24 * time.Hour)
	m.await(review.EventExpired, "docs")
}

func TestWatchRefreshesAdvisoriesHourly(t *testing.T) {
	outside, s := playRegistries(t), newCompany(t).newSite()
	s.admitPackage()
	got(s.Check(t.Context(), "docs", review.Checking{Files: []string{s.write(got(records.Encode(wikiSpec.Tools)))}}))
	m := s.watch(review.Watching{Listeners: 1})
	outside.set(func(r *registries) { r.advisories = packageAdvisory })
	m.skip(time.Hour)
	if event := m.await(review.EventTriggered, "docs"); event.Changes[0].Kind != records.AdvisoryAdded {
		t.Errorf("got %+v", event)
	}
	if run := s.queueRow("docs").LastCheck; !run.At.Equal(s.Now()) {
		t.Errorf("the refresh counted as a check: %+v", run)
	}
}

func TestWebhookIsRetriedAndShowsNoServerText(t *testing.T) {
	t.Parallel()
	var attempts atomic.Int64
	bodies := make(chan []byte, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if attempts.Add(1) == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
		} else {
			bodies <- got(io.ReadAll(r.Body))
		}
	}))
	defer hook.Close()
	s := newCompany(t).newSite()
	const markup = "<!channel> @everyone [here](https://example.com)"
	s.admitHosted("docs", wikiSpec).Replace(specOf(searchTool, fetchTool, tool(markup, markup)))
	s.watch(review.Watching{Webhook: hook.URL})
	var posted struct {
		Text         string `json:"text"`
		review.Event `json:",inline"`
	}
	must(records.Decode(receive(t, bodies, "the post"), &posted))
	if posted.Text != "mcpadmit: `docs` needs a re-review (tool-added)." || posted.Changes[0].Tool != markup {
		t.Errorf("got %+v", posted)
	}
}

func TestWebhookFollowsNoRedirectAndItsAddressIsNeverLogged(t *testing.T) {
	t.Parallel()
	elsewhere, redirecting, silent := host(t, wikiSpec), host(t, wikiSpec), host(t, wikiSpec)
	redirecting.intercept(http.RedirectHandler(elsewhere.url, http.StatusTemporaryRedirect).ServeHTTP)
	silent.hang(t)
	closed := httptest.NewServer(nil)
	closed.Close()
	s := newCompany(t).newSite()
	s.admitHosted("docs", wikiSpec).Replace(driftSpec)
	for _, address := range []string{redirecting.url, silent.url, closed.URL} {
		m := s.watch(review.Watching{Webhook: address + "/secret"})
		m.await(review.EventTriggered, "docs")
		m.stop()
		if cause := m.await(review.EventWebhookFailed, "docs").Error; strings.Contains(cause, "secret") || strings.Contains(cause, "127.0.0.1") {
			t.Errorf("the log holds the address: %s", cause)
		}
	}
	if elsewhere.requests.Load() > 0 {
		t.Error("the redirect was followed")
	}
}
