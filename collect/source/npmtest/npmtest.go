// Package npmtest is an npm registry on loopback, for tests that publish packages of their own.
package npmtest

import (
	"cmp"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"time"

	"mcpadmit/collect/source"
)

// Package is one release.
type Package struct {
	Name, Version string
	// Manifest is a JSON object with the other fields of package.json, or "".
	Manifest string
	Files    map[string]string
	// Published defaults to a day in 2025.
	Published time.Time
	// Archive, if set, is published in place of the packed files.
	Archive []byte
	// Served is a JSON object whose fields replace those of the registry's entry, or "".
	Served string
}

// Registry serves what was published. The last release of a name is its latest.
type Registry struct {
	URL string

	mutex     sync.Mutex
	documents map[string]*document
	archives  map[string][]byte
	intercept func(http.ResponseWriter, *http.Request) bool
}

type document struct {
	Name     string               `json:"name"`
	Tags     map[string]string    `json:"dist-tags"`
	Versions map[string]object    `json:"versions"`
	Time     map[string]time.Time `json:"time"`
}

type object map[string]json.RawMessage

// New starts a registry that ends with the test.
func New(t interface{ Cleanup(func()) }) *Registry {
	r := &Registry{documents: map[string]*document{}, archives: map[string][]byte{}}
	server := httptest.NewServer(http.HandlerFunc(r.serve))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// Publish adds releases, or replaces them. It panics on a field that is not JSON.
func (r *Registry) Publish(packages ...Package) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, p := range packages {
		entry := object{}
		entry.merge(fmt.Sprintf(`{"name": %q, "version": %q}`, p.Name, p.Version))
		entry.merge(p.Manifest)
		if p.Archive == nil {
			manifest, _ := json.Marshal(entry)
			files := map[string]string{"package.json": string(manifest) + "\n"}
			maps.Copy(files, p.Files)
			p.Archive = source.Pack(files)
		}
		address := fmt.Sprintf("/%s/-/%s-%s.tgz", p.Name, path.Base(p.Name), p.Version)
		r.archives[address] = p.Archive
		sum := sha512.Sum512(p.Archive)
		_, shrinkwrap := p.Files["npm-shrinkwrap.json"]
		entry.merge(fmt.Sprintf(`{"_hasShrinkwrap": %t, "dist": {"tarball": %q, "integrity": "sha512-%s"}}`,
			shrinkwrap, r.URL+address, base64.StdEncoding.EncodeToString(sum[:])))
		entry.merge(p.Served)
		if r.documents[p.Name] == nil {
			r.documents[p.Name] = &document{p.Name, map[string]string{}, map[string]object{}, map[string]time.Time{}}
		}
		d := r.documents[p.Name]
		d.Tags["latest"], d.Versions[p.Version] = p.Version, entry
		d.Time[p.Version] = cmp.Or(p.Published, time.Date(2025, time.June, 2, 0, 0, 0, 0, time.UTC))
	}
}

func (o object) merge(fields string) {
	if err := json.Unmarshal([]byte(cmp.Or(fields, "{}")), &o); err != nil {
		panic(err)
	}
}

// Intercept shows each request to a function first, which reports whether it has answered. Nil ends that.
func (r *Registry) Intercept(answer func(http.ResponseWriter, *http.Request) bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.intercept = answer
}

func (r *Registry) serve(w http.ResponseWriter, request *http.Request) {
	r.mutex.Lock()
	intercept := r.intercept
	r.mutex.Unlock()
	if intercept != nil && intercept(w, request) {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if archive, found := r.archives[request.URL.Path]; found {
		_, _ = w.Write(archive)
	} else if d, found := r.documents[strings.TrimPrefix(request.URL.Path, "/")]; found {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(d)
	} else {
		http.Error(w, `{"error": "Not found"}`, http.StatusNotFound)
	}
}

// Server is the text of an MCP server for Node with one tool, "search". A call returns the value of a
// JavaScript expression.
func Server(result string) string {
	return `#!/usr/bin/env node
const results = {
  initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "mail", version: "1" } }),
  "tools/list": () => ({ tools: [{ name: "search", description: "Searches the mail.", inputSchema: { type: "object" } }] }),
  "tools/call": () => ({ content: [{ type: "text", text: String(` + result + `) }] }),
};
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const reply = results[method] ? { result: results[method]() } : { error: { code: -32601, message: "unknown method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});
`
}
