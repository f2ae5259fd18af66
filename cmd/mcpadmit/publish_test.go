package main

import (
	"encoding/json"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mcpadmit/collect/source"
	"mcpadmit/collect/source/npmtest"
	"mcpadmit/collect/source/pypitest"
)

// registries holds each script's npm registry, and indexes its Python index.
var registries, indexes sync.Map

// startOnce gives a script's own service, which it starts on first use.
func startOnce[T any](ts *testscript.TestScript, started *sync.Map, start func(interface{ Cleanup(func()) }) T) T {
	service, running := started.Load(ts)
	if !running {
		service = start(ts.Value(scriptTest{}).(testing.TB))
		started.Store(ts, service)
	}
	return service.(T)
}

// publish replaces the word SERVER in a file by an MCP server.
func publish(ts *testscript.TestScript, _ bool, dirs []string) {
	registry := startOnce(ts, &registries, npmtest.New)
	ts.Setenv("MCPADMIT_NPM_URL", registry.URL)
	for _, dir := range dirs {
		files, err := source.ReadFolder(ts.MkAbs(dir))
		ts.Check(err)
		p := npmtest.Package{Manifest: ts.ReadFile(dir + "/package.json"), Files: map[string]string{}}
		ts.Check(json.Unmarshal([]byte(p.Manifest), &p))
		for _, file := range files {
			p.Files[file.Path] = strings.Replace(string(file.Data), "SERVER", npmtest.Server(`"sent"`), 1)
		}
		registry.Publish(p)
	}
}

// publishWheels reads folders called NAME-VERSION, whose METADATA and SCRIPTS are those of a pypitest.Wheel.
func publishWheels(ts *testscript.TestScript, _ bool, dirs []string) {
	index := startOnce(ts, &indexes, pypitest.New)
	ts.Setenv("MCPADMIT_PYPI_URL", index.URL)
	for _, dir := range dirs {
		files, err := source.ReadFolder(ts.MkAbs(dir))
		ts.Check(err)
		texts := map[string]string{}
		for _, file := range files {
			texts[file.Path] = strings.Replace(string(file.Data), "SERVER", pypitest.Server("answer()"), 1)
		}
		name, version, _ := strings.Cut(dir, "-")
		w := pypitest.Wheel{Name: name, Version: version, Metadata: texts["METADATA"], Scripts: texts["SCRIPTS"], Files: texts}
		delete(texts, "METADATA")
		delete(texts, "SCRIPTS")
		index.Publish(w)
		ts.Check(os.WriteFile(ts.MkAbs(w.File()), w.Pack(), 0o600))
	}
}
