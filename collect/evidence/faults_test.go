package evidence

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"mcpadmit/records"
)

// faults are the ways in which any service can let a collector down. The reason must hold says.
var faults = []struct {
	name, says string
	// absent faults can be a host's way to say that it has no such document.
	absent bool
	serve  http.HandlerFunc
}{
	{"404", "404", true, http.NotFound},
	{"429", "429", false, sendStatus(http.StatusTooManyRequests, "Retry-After", "3600")},
	{"500", "500", false, sendStatus(http.StatusInternalServerError)},
	{"HTML page", "example.com", true, send("text/html", "<!doctype html><title>Sign in</title>")},
	{"hang", "in time", false, func(_ http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		<-request.Context().Done()
	}},
	{"oversized", "too large", false, func(reply http.ResponseWriter, _ *http.Request) {
		reply.Header().Set("Content-Length", "1000000000")
		for chunk := bytes.Repeat([]byte(" "), 32<<10); ; {
			if _, err := reply.Write(chunk); err != nil {
				return
			}
		}
	}},
}

// dependency is a check that rests on one route.
type dependency struct {
	route     string
	server    records.Server
	collector records.Collector
	check     records.CheckID
	// whenAbsent is the state if the document does not exist, where that is an answer and no failure.
	whenAbsent records.State
}

func dependencies() []dependency {
	npm, pypi, nuget, image := local("npx @acme/docs@1.4.2"), local("uvx acme-docs==1.4.2"), local("dnx Acme.Docs@1.4.2"), local("docker run acme/docs:1.4.2")
	bare := records.Server{Launch: hosted().Launch}
	return []dependency{
		{routeMCP, bare, records.CollectorEndpoint, checkRefusal, ""},
		{routeResource, bare, records.CollectorEndpoint, checkDiscovery, failed},
		{routeIssuer, bare, records.CollectorEndpoint, checkPKCE, failed},
		{routeSecurity, bare, records.CollectorContact, checkContact, failed},
		{routePolicy, npm, records.CollectorContact, checkContact, failed},
		{routeDocs, hosted(), records.CollectorDocs, "MCP-APR-001/HUMAN_REVIEW", unknown},
		{routeEntry, hosted(), records.CollectorRegistry, checkPublisher, ""},
		{routeOSV, npm, records.CollectorAdvisories, checkRemediation, ""},
		{routeNPM, npm, records.CollectorPackage, checkIntegrity, ""},
		{"pypi.example.com/pypi/acme-docs/1.4.2/json", pypi, records.CollectorPackage, checkIntegrity, ""},
		{"nuget.example.com/v3/index.json", nuget, records.CollectorPackage, checkIntegrity, ""},
		{"nuget.example.com/reg/page2.json", nuget, records.CollectorPackage, checkIntegrity, ""},
		{"cargo.example.com/api/v1/crates/docs-mcp/1.4.2", crate(), records.CollectorPackage, checkIntegrity, ""},
		{"oci.example.com/v2/acme/docs/manifests/1.4.2", image, records.CollectorPackage, checkIntegrity, ""},
		{"auth.example.com/token", image, records.CollectorPackage, checkIntegrity, ""},
	}
}

func TestEveryCollectorUnderEveryFault(t *testing.T) {
	// The hangs must overlap, whatever the number of cores.
	var all sync.WaitGroup
	for _, fault := range faults {
		for _, each := range dependencies() {
			all.Go(func() {
				t.Run(each.route+" "+fault.name, func(t *testing.T) {
					w := newWorld(t)
					w.routes[each.route] = fault.serve
					if fault.name == "hang" {
						w.config.Timeout = time.Second
					}
					collection := w.collect(each.server, each.collector)
					want := unknown
					if fault.absent {
						want = cmp.Or(each.whenAbsent, unknown)
					}
					expect(t, collection, states{want: string(each.check)})
					reason, note := errorsOf(collection), observed(collection, each.check).Note
					if (!fault.absent || each.whenAbsent == "") && (!strings.Contains(reason, fault.says) || note != reason) {
						t.Errorf("the error is %q and the note %q; want both to say %q", reason, note, fault.says)
					}
				})
			})
		}
	}
	all.Wait()
}

func TestACollectorFailsAlone(t *testing.T) {
	w := newWorld(t)
	w.routes[routeEntry] = sendStatus(http.StatusInternalServerError)
	collection := w.collect(local("npx @acme/docs@1.4.2"))
	expect(t, collection, states{
		unknown: "MCP-SUP-001/PUBLISHER_ATTRIBUTION MCP-SUP-001/PUBLISHER_DOMAIN", verified: "artifact_integrity MCP-MNT-002", documented: "MCP-MNT-001",
	})
}

func TestAShortRateLimitIsWaitedOut(t *testing.T) {
	w := newWorld(t)
	var asked atomic.Int32
	answers := []http.HandlerFunc{sendStatus(http.StatusTooManyRequests, "Retry-After", "0"), w.routes[routeOSV]}
	w.routes[routeOSV] = func(reply http.ResponseWriter, request *http.Request) { answers[asked.Add(1)-1](reply, request) }
	expect(t, w.collect(local("npx @acme/docs@1.4.2"), records.CollectorAdvisories), states{verified: "MCP-MNT-002"})
}

func TestWithNoNetworkNothingEarnsCredit(t *testing.T) {
	for _, name := range []string{"refused", "dropped"} {
		w := newWorld(t)
		w.config.Timeout = 50 * time.Millisecond
		w.config.network.Dial = func(context.Context, string, string) (net.Conn, error) {
			if name == "dropped" {
				<-t.Context().Done()
			}
			return nil, errors.New("network is unreachable")
		}
		collection := w.collect(hosted())
		for _, run := range collection.Runs {
			if run.Error == "" {
				t.Errorf("%s: %s reports no error", name, run.Collector)
			}
		}
		for _, observation := range collection.Observations {
			if observation.Check != penaltyPlaintext && (observation.State != unknown || observation.Note == "") {
				t.Errorf("%s: %+v", name, observation)
			}
		}
		if collection.Reach != records.ReachUnreachable || len(collection.Runs) != len(records.Collectors()) {
			t.Errorf("%s: reach %q with %d runs", name, collection.Reach, len(collection.Runs))
		}
	}
}
