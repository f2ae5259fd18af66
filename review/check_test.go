package review_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/review"
)

// hosted is a sample server on loopback, in front of which a test can put a handler of its own.
type hosted struct {
	*sample.Server
	url      string
	front    atomic.Pointer[http.HandlerFunc]
	requests atomic.Int64
}

func host(t testing.TB, spec sample.Spec) *hosted {
	h := &hosted{Server: sample.New(spec)}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if h.requests.Add(1); h.front.Load() != nil {
			(*h.front.Load())(w, r)
		} else {
			h.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		listener.CloseClientConnections()
		listener.Close()
	})
	h.url = listener.URL + "/mcp"
	return h
}

func (h *hosted) intercept(handler http.HandlerFunc) { h.front.Store(&handler) }

func (h *hosted) breakDown() {
	h.intercept(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "down", http.StatusServiceUnavailable) })
}

// hang holds every request until release is called.
func (h *hosted) hang(t *testing.T) (release func()) {
	held, release := context.WithCancel(t.Context())
	h.intercept(func(w http.ResponseWriter, r *http.Request) {
		<-held.Done()
		h.ServeHTTP(w, r)
	})
	return release
}

var (
	searchTool = tool("search", "Searches the wiki.")
	fetchTool  = tool("fetch", "Gives one page.")
	wikiSpec   = specOf(searchTool, fetchTool)
	driftSpec  = specOf(tool("search", "Searches the wiki and the tracker."), fetchTool)
)

func (s site) admitHosted(name string, spec sample.Spec, edits ...func(*review.Worksheet)) *hosted {
	h := host(s.t, spec)
	s.register(name, records.Launch{URL: h.url})
	s.captureLive(name, records.Context{})
	s.approve(name, edits...)
	return h
}

func enforcedBy(point records.Point) func(*review.Worksheet) {
	return func(sheet *review.Worksheet) {
		if sheet.Enforcement.Point = point; strings.HasPrefix(string(point), "agentcore") {
			sheet.Enforcement.RefreshRole = "arn:aws:iam::111122223333:role/admission"
		}
	}
}

// checkFinds checks a server, and requires a result with exactly these kinds of change.
func (s site) checkFinds(name string, result records.CheckResult, kinds ...records.ChangeKind) review.Checked {
	s.t.Helper()
	checked := got(s.Check(s.t.Context(), name, review.Checking{}))
	var found []records.ChangeKind
	for _, change := range checked.Changes {
		found = append(found, change.Kind)
	}
	slices.Sort(found)
	if checked.Result != result || !slices.Equal(found, slices.Sorted(slices.Values(kinds))) {
		s.t.Fatalf("the check gave %+v, want %s with %v", checked, result, kinds)
	}
	if len(kinds) > 0 && !checked.NeedsPerson() {
		s.t.Fatalf("no person is called for by %+v", checked)
	}
	return checked
}

func (s site) queueRow(name string) review.Row {
	rows := got(s.Queue())
	return rows[slices.IndexFunc(rows, func(row review.Row) bool { return row.Name == name })]
}

func TestCheckClassifiesWhatAServerChanges(t *testing.T) {
	search := func(more string) sample.Spec {
		return specOf(records.RawJSON(`{"name":"search","description":"Searches the wiki.",`+more+`}`), fetchTool)
	}
	but := func(change func(*sample.Spec)) sample.Spec {
		spec := wikiSpec
		change(&spec)
		return spec
	}
	for kind, spec := range map[records.ChangeKind]sample.Spec{
		records.ToolAdded:           specOf(searchTool, fetchTool, tool("count", "Counts pages.")),
		records.ToolRemoved:         specOf(searchTool),
		records.DescriptionChanged:  driftSpec,
		records.SchemaChanged:       search(`"inputSchema":{"type":"object","properties":{"q":{"type":"string"}}}`),
		records.AnnotationsChanged:  search(`"inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}`),
		records.OtherFieldChanged:   search(`"inputSchema":{"type":"object"},"x-vendor":1`),
		records.InstructionsChanged: but(func(s *sample.Spec) { s.Instructions = "Search first." }),
		records.PromptsChanged:      but(func(s *sample.Spec) { s.Prompts = []records.RawJSON{`{"name":"digest"}`} }),
		records.ResourcesChanged:    but(func(s *sample.Spec) { s.Resources = []records.RawJSON{`{"name":"panel","uri":"ui://panel"}`} }),
		records.ProtocolChanged:     but(func(s *sample.Spec) { s.Revisions = []string{"2025-11-25"} }),
		records.CacheScopeChanged:   but(func(s *sample.Spec) { s.CacheScope = records.CachePublic }),
		records.ListingUnpinnable:   specOf(searchTool, tool("search", "Another text.")),
	} {
		t.Run(string(kind), func(t *testing.T) {
			s := newCompany(t).newSite()
			s.admitHosted("docs", wikiSpec).Replace(spec)
			kinds := []records.ChangeKind{kind}
			if kind == records.ProtocolChanged {
				kinds = append(kinds, records.CacheScopeChanged) // Older revisions state none.
			}
			first, second := s.checkFinds("docs", records.CheckChanged, kinds...), s.checkFinds("docs", records.CheckChanged, kinds...)
			if len(first.Raised) != len(kinds) || len(second.Raised) != 0 {
				t.Errorf("two checks raised %v, then %v", first.Raised, second.Raised)
			}
			if c := s.hasStatus("docs", records.StatusNeedsReReview); c.Review.Status != records.StatusDraft {
				t.Errorf("the review is %s, want a new draft", c.Review.Status)
			}
		})
	}
}

func TestOrderPagingSpacingAndDataAreNotDrift(t *testing.T) {
	s := newCompany(t).newSite()
	server := s.admitHosted("docs", wikiSpec)
	server.Replace(sample.Spec{
		Tools:    []records.RawJSON{fetchTool, `{ "inputSchema": { "type": "object" },  "description": "Searches the \u0077iki.", "name": "search" }`},
		PageSize: 1, ServerInfo: `{"name":"sample","version":"9"}`, Resources: []records.RawJSON{`{"name":"today","uri":"wiki://today"}`},
	})
	if checked := s.checkFinds("docs", records.CheckUnchanged); checked.NeedsPerson() || server.Calls() != 0 {
		t.Errorf("got %+v after %d tool calls", checked, server.Calls())
	}
}

func TestSavedRepliesThatLackTheInstructionsAreWarnedOf(t *testing.T) {
	s := newCompany(t).newSite()
	s.admitHosted("docs", sample.Spec{Tools: wikiSpec.Tools, Instructions: "A wiki."})
	checked := got(s.Check(t.Context(), "docs", review.Checking{Files: []string{s.write(got(records.Encode(wikiSpec.Tools)))}}))
	if checked.Result != records.CheckChanged || !strings.Contains(strings.Join(checked.Notes, " "), "counts as removed") {
		t.Errorf("the check gave %+v", checked)
	}
}

func TestAServerThatStartsToRepeatItsTokenGoesBackToReview(t *testing.T) {
	const token = "k3y0123456789abcdefgh"
	t.Setenv("DOCS_TOKEN", token)
	s, server := newCompany(t).newSite(), host(t, wikiSpec)
	s.register("docs", records.Launch{URL: server.url})
	s.captureLive("docs", records.Context{BearerEnv: "DOCS_TOKEN"})
	s.approve("docs")
	server.Replace(sample.Spec{Tools: wikiSpec.Tools, Instructions: "You are " + token})
	checked := s.checkFinds("docs", records.CheckChanged, records.ListingUnpinnable)
	if told := string(got(records.Encode(checked))) + string(s.exported("docs", "record")); strings.Contains(told, token) {
		t.Errorf("the token is in %s", told)
	}
}

func TestCheckSaysWhenAServerIsUnstable(t *testing.T) {
	s := newCompany(t).newSite()
	server := s.admitHosted("docs", wikiSpec)
	server.intercept(func(w http.ResponseWriter, r *http.Request) {
		server.Replace(specOf(tool("search", fmt.Sprintf("Searches %d pages.", server.requests.Load())), fetchTool))
		server.ServeHTTP(w, r)
	})
	for range 2 {
		if checked := s.checkFinds("docs", records.CheckChanged, records.DescriptionChanged); !checked.Unstable {
			t.Errorf("got %+v, want it unstable", checked)
		}
	}
	server.front.Store(nil)
	if checked := s.checkFinds("docs", records.CheckChanged, records.DescriptionChanged); checked.Unstable || len(got(s.Case("docs")).Record.Triggers) != 1 {
		t.Errorf("got %+v, want a steady server with one trigger", checked)
	}
}

func TestCheckListsEveryAdmittedContextAndNoOther(t *testing.T) {
	t.Setenv("ADMIN_TOKEN", "admin")
	t.Setenv("GUEST_TOKEN", "guest")
	spec := func(admin, guest string) sample.Spec {
		return sample.Spec{Tools: wikiSpec.Tools, ToolsByToken: map[string][]records.RawJSON{"admin": {tool("tidy", admin)}, "guest": {tool("peek", guest)}}}
	}
	s, server := newCompany(t).newSite(), host(t, spec("Tidies.", "Peeks."))
	s.register("docs", records.Launch{URL: server.url})
	for _, as := range []records.Context{{}, {Label: "admin", BearerEnv: "ADMIN_TOKEN"}, {Label: "guest", BearerEnv: "GUEST_TOKEN"}} {
		s.captureLive("docs", as)
	}
	got(s.Admit("docs", "guest", false))
	s.approve("docs", func(sheet *review.Worksheet) {
		sheet.Answers.VariesByContext = new(true)
		for i := range sheet.Contexts {
			sheet.Contexts[i].Answers = records.Answers{SteersAgent: new(false), UndeclaredBehavior: new(false)}
		}
	})
	server.Replace(spec("Tidies more.", "Peeks more."))
	if change := s.checkFinds("docs", records.CheckChanged, records.DescriptionChanged).Changes[0]; change.Context != "admin" || change.Tool != "tidy" {
		t.Errorf("got %+v", change)
	}
}

func TestFailedAndOverdueChecksAreStatesOfTheirOwn(t *testing.T) {
	s := newCompany(t).newSite()
	server := s.admitHosted("docs", wikiSpec)
	s.now = s.now.Add(48 * time.Hour)
	if row := s.queueRow("docs"); !row.MonitorOverdue || row.Urgency != review.UrgencyUnknown {
		t.Errorf("after two days without a check the row is %+v", row)
	}
	s.checkFinds("docs", records.CheckUnchanged)
	good := s.Now()
	server.breakDown()
	for range 2 {
		s.now = s.now.Add(time.Hour)
		s.checkFinds("docs", records.CheckFailed)
	}
	row := s.queueRow("docs")
	if run := row.LastCheck; row.Status != records.StatusApproved || row.Urgency != review.UrgencyUnknown || run.Failures != 2 || !run.LastGoodAt.Equal(good) {
		t.Errorf("after two failures the row is %+v with %+v", row, run)
	}
	if d := got(s.Difference("docs", "", "", "")); d.Result != records.CheckFailed {
		t.Errorf("the diff after a failed check is %s", d.Result)
	}
	server.front.Store(nil)
	if s.checkFinds("docs", records.CheckUnchanged); s.queueRow("docs").Urgency != review.UrgencyApproved {
		t.Errorf("after a good check the row is %+v", s.queueRow("docs"))
	}
}

func TestAHangingServerOrABadNameCostsNoOtherResult(t *testing.T) {
	s := newCompany(t).newSite()
	release := s.admitHosted("hanging", wikiSpec).hang(t)
	s.admitHosted("steady", wikiSpec)
	s.admitHosted("drifting", wikiSpec).Replace(driftSpec)
	names := []string{"hanging", "missing", "steady", "drifting"}
	var ended atomic.Int64
	// The first server answers only once every other check has ended.
	results, err := s.CheckAll(t.Context(), names, review.Checking{}, func(review.Checked) {
		if ended.Add(1) == 3 {
			release()
		}
	})
	failsWith(t, err, records.ErrInvalid, "missing")
	for i, want := range []records.CheckResult{records.CheckUnchanged, records.CheckFailed, records.CheckUnchanged, records.CheckChanged} {
		if results[i].Name != names[i] || results[i].Result != want {
			t.Errorf("got %+v, want %s to be %s", results[i], names[i], want)
		}
	}
}

func TestATriggerRaisedDuringACheckIsNotReportedAsUnchanged(t *testing.T) {
	s := newCompany(t).newSite()
	server := s.admitHosted("docs", wikiSpec)
	server.intercept(func(w http.ResponseWriter, r *http.Request) {
		s.edit("docs", func(server *records.Server) { server.Operator = "Another team" })
		server.ServeHTTP(w, r)
	})
	s.checkFinds("docs", records.CheckChanged, records.OperatorChanged)
}

func TestCheckStartsNoCommandWithoutConsent(t *testing.T) {
	s := newCompany(t).newSite()
	launch := s.command(wikiSpec)
	s.register("local", launch)
	s.captureTools("local", "", wikiSpec.Tools...)
	s.approve("local")
	if _, asked := errors.AsType[*review.ConsentError](s.checkFinds("local", records.CheckFailed).Err); !asked {
		t.Fatal("the check did not fail for want of consent")
	}
	if checked := got(s.Check(t.Context(), "local", review.Checking{Consent: s.Agree})); checked.Result != records.CheckUnchanged {
		t.Errorf("with consent the check gave %+v", checked)
	}
}

func TestChecksThatFindNothingStoreAlmostNothing(t *testing.T) {
	company, path := newCompany(t), filepath.Join(t.TempDir(), "mcpadmit.db")
	s := company.open(path)
	s.admitHosted("docs", numberedSpec(0))
	must(s.Close())
	before := got(os.Stat(path)).Size()
	s = company.open(path)
	for range 100 {
		s.now = s.now.Add(time.Hour)
		s.checkFinds("docs", records.CheckUnchanged)
	}
	must(s.Close())
	grown := got(os.Stat(path)).Size() - before
	if t.Logf("grown by %d bytes", grown); grown >= 100_000 {
		t.Error("100 checks took 100 KB or more")
	}
}

// numberedSpec is 20 tools that no other number has.
func numberedSpec(number int) (spec sample.Spec) {
	for i := range 20 {
		description := strings.Repeat(fmt.Sprintf("Gives the rows of table %d in archive %d. ", i, number), 6)
		spec.Tools = append(spec.Tools, tool(fmt.Sprintf("archive%03d_table%02d", number, i), description))
	}
	return spec
}

// BenchmarkCheck500 counts the memory of the whole process, which also runs the servers.
func BenchmarkCheck500(b *testing.B) {
	options := review.Options{Path: filepath.Join(b.TempDir(), "mcpadmit.db"), Actor: securityAddress}
	s := site{Workbench: got(review.Open(options))}
	for number := range 500 {
		name := fmt.Sprint("server", number)
		s.register(name, records.Launch{URL: host(b, numberedSpec(number)).url})
		s.captureLive(name, records.Context{})
		got(s.apply(name, complete))
		got(s.Sign(name, review.Signing{Role: records.RoleSecurity}))
		got(s.As(ownerAddress).Sign(name, review.Signing{Role: records.RoleOwner}))
	}
	must(s.Close())
	for b.Loop() {
		w := got(review.Open(options))
		for _, checked := range got(w.CheckAll(b.Context(), got(w.Monitored()), review.Checking{}, nil)) {
			if checked.Result != records.CheckUnchanged {
				b.Fatalf("%+v", checked)
			}
		}
		must(w.Close())
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
}
