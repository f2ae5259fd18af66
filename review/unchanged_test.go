package review_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"mcpadmit/collect/sample"
	"mcpadmit/records"
	"mcpadmit/review"
)

func TestACheckSpeaksTheApprovedRevisionAndNoticesAReorderedRequired(t *testing.T) {
	requiring := func(names string) sample.Spec {
		return specOf(records.RawJSON(`{"name":"search","description":"Searches.","inputSchema":{"required":[` + names + `]}}`))
	}
	s, spec := newCompany(t).newSite(), requiring(`"a","b"`)
	spec.Revisions = []string{"2025-06-18"}
	server := s.serveSample("docs", spec)
	s.approve("docs")
	server.Replace(requiring(`"b","a"`))
	checked := got(s.Check(t.Context(), "docs", review.Checking{}))
	if checked.Result != records.CheckUnchanged || len(checked.Notices) != 1 || checked.Notices[0].Kind != "required-reordered" {
		t.Errorf("got %+v", checked)
	}
	s.hasStatus("docs", records.StatusApproved)
}

func TestAFailedListIsNeitherAChangeNorUnchanged(t *testing.T) {
	s, spec := newCompany(t).newSite(), specOf(tool("search", "Searches the wiki."))
	spec.Prompts = []records.RawJSON{`{"name":"brief"}`}
	server := sample.New(spec)
	var failing atomic.Bool
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if failing.Load() && bytes.Contains(body, []byte("prompts/list")) {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		server.ServeHTTP(w, r)
	}))
	defer listening.Close()
	s.register("docs", records.Launch{URL: listening.URL})
	s.captureLive("docs", records.Context{})
	s.approve("docs")
	failing.Store(true)
	checked := got(s.Check(t.Context(), "docs", review.Checking{}))
	if checked.Result != records.CheckFailed || checked.Status != records.StatusApproved || !strings.Contains(checked.Error, "prompts/list") {
		t.Errorf("got %+v", checked)
	}
	spec.Tools = []records.RawJSON{tool("search", "Searches every wiki.")}
	server.Replace(spec)
	if changes := got(s.Check(t.Context(), "docs", review.Checking{})).Changes; len(changes) != 1 || changes[0].Tool != "search" {
		t.Errorf("got %+v", changes)
	}
}

func TestAToolThatRequiresTasksIsFlaggedBeforeSigning(t *testing.T) {
	s := newCompany(t).newSite()
	s.register("docs", records.Launch{URL: "https://docs.example.com/mcp"})
	s.captureTools("docs", "", tool("search", "Searches."), `{"name":"research","execution":{"taskSupport":"required"}}`)
	c := got(s.apply("docs", complete))
	flagged, summary := c.Overview().Contexts[0].RequireTasks, string(got(records.Encode(c.Summary())))
	if len(flagged) != 1 || !strings.Contains(summary, "research runs only as a task") {
		t.Errorf("got %v and %s", flagged, summary)
	}
}

func TestSavedRepliesThatRepeatACredentialAreRefused(t *testing.T) {
	const token = "made-up-0123456789-token"
	t.Setenv("DOCS_TOKEN", token)
	s := newCompany(t).newSite()
	s.register("docs", records.Launch{URL: "https://docs.example.com/mcp"})
	_, err := s.Capture(t.Context(), "docs", review.Capture{
		Context: records.Context{BearerEnv: "DOCS_TOKEN"}, Files: []string{s.write(toolsSaying("Signed in with " + token))},
	})
	if err == nil || !strings.Contains(err.Error(), "${DOCS_TOKEN}") || strings.Contains(err.Error(), token) {
		t.Errorf("got %v", err)
	}
}
