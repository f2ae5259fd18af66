// Package pypitest is a Python index on loopback, for tests that publish wheels of their own.
package pypitest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
)

// Wheel is one file of a release.
type Wheel struct {
	// Name is in its normal form.
	Name, Version string
	// Tag defaults to py3-none-any. With "sdist", the file is a source distribution.
	Tag string
	// Metadata is more lines of METADATA, and Scripts those of its console_scripts.
	Metadata, Scripts string
	Files             map[string]string
	// Published defaults to a day in 2025.
	Published time.Time
	Yanked    bool
}

func (w Wheel) stem() string { return strings.ReplaceAll(w.Name, "-", "_") + "-" + w.Version }

// File is its file name.
func (w Wheel) File() string {
	if w.Tag == "sdist" {
		return w.stem() + ".tar.gz"
	}
	return w.stem() + "-" + cmp.Or(w.Tag, "py3-none-any") + ".whl"
}

// Pack makes the archive.
func (w Wheel) Pack() []byte {
	info := w.stem() + ".dist-info/"
	files := map[string]string{
		info + "METADATA": fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n%s\n", w.Name, w.Version,
			w.Metadata),
		info + "WHEEL":  "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: " + cmp.Or(w.Tag, "py3-none-any") + "\n",
		info + "RECORD": "",
	}
	if w.Scripts != "" {
		files[info+"entry_points.txt"] = "[console_scripts]\n" + w.Scripts + "\n"
	}
	maps.Copy(files, w.Files)
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	// Writing to memory does not fail.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, _ := writer.Create(name)
		fmt.Fprint(file, files[name])
	}
	_ = writer.Close()
	return packed.Bytes()
}

// Index serves what was published, below URL/simple.
type Index struct {
	URL string

	mutex     sync.Mutex
	wheels    []Wheel
	intercept func(http.ResponseWriter, *http.Request) bool
}

// New starts an index that ends with the test.
func New(t interface{ Cleanup(func()) }) *Index {
	index := &Index{}
	server := httptest.NewServer(http.HandlerFunc(index.serve))
	t.Cleanup(server.Close)
	index.URL = server.URL
	return index
}

// Publish adds files.
func (x *Index) Publish(wheels ...Wheel) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.wheels = append(x.wheels, wheels...)
}

// Intercept shows each request to a function first, which reports whether it has answered. Nil ends that.
func (x *Index) Intercept(answer func(http.ResponseWriter, *http.Request) bool) {
	x.mutex.Lock()
	defer x.mutex.Unlock()
	x.intercept = answer
}

type listedFile struct {
	Name     string            `json:"filename"`
	URL      string            `json:"url"`
	Hashes   map[string]string `json:"hashes"`
	Yanked   bool              `json:"yanked"`
	Uploaded time.Time         `json:"upload-time"`
}

// serve answers in the JSON of PEP 691 if that is accepted, and otherwise in the HTML of PEP 503.
func (x *Index) serve(w http.ResponseWriter, request *http.Request) {
	x.mutex.Lock()
	wheels, intercept := x.wheels, x.intercept
	x.mutex.Unlock()
	if intercept != nil && intercept(w, request) {
		return
	}
	var files []listedFile
	for _, wheel := range wheels {
		switch request.URL.Path {
		case "/files/" + wheel.File():
			http.ServeContent(w, request, "", time.Time{}, bytes.NewReader(wheel.Pack()))
			return
		case "/simple/" + wheel.Name + "/":
			files = append(files, listedFile{
				wheel.File(), "../../files/" + wheel.File(),
				map[string]string{"sha256": fmt.Sprintf("%x", sha256.Sum256(wheel.Pack()))},
				wheel.Yanked, cmp.Or(wheel.Published, time.Date(2025, time.June, 2, 0, 0, 0, 0, time.UTC)),
			})
		}
	}
	switch {
	case files == nil:
		http.NotFound(w, request)
	case strings.Contains(request.Header.Get("Accept"), "json"):
		w.Header().Set("Content-Type", "application/vnd.pypi.simple.v1+json")
		listed, _ := json.Marshal(files)
		fmt.Fprintf(w, `{"meta": {"api-version": "1.0"}, "name": %q, "files": %s}`, path.Base(request.URL.Path), listed)
	default:
		w.Header().Set("Content-Type", "text/html")
		for _, file := range files {
			yanked := map[bool]string{true: " data-yanked"}[file.Yanked]
			fmt.Fprintf(w, "<a href=\"%s#sha256=%s\"%s>%s</a>\n", file.URL, file.Hashes["sha256"], yanked, file.Name)
		}
	}
}

// Server is the text of a module whose main is an MCP server with one tool, "search". A call returns
// the value of a Python expression.
func Server(result string) string {
	return `import json, sys

def main():
    results = {
        "initialize": lambda: {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
            "serverInfo": {"name": "mail", "version": "1"}},
        "tools/list": lambda: {"tools": [{"name": "search", "description": "Searches the mail.",
            "inputSchema": {"type": "object"}}]},
        "tools/call": lambda: {"content": [{"type": "text", "text": str(` + result + `)}]},
    }
    for request in map(json.loads, sys.stdin):
        result = results.get(request["method"])
        reply = {"result": result()} if result else {"error": {"code": -32601, "message": "unknown method"}}
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}))
`
}
