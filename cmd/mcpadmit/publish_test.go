package main

import (
	"encoding/json"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"mcpadmit/collect/source"
	"mcpadmit/collect/source/npmtest"
)

// registries holds each script's npm registry.
var registries sync.Map

// publish replaces the word SERVER in a file by an MCP server.
func publish(ts *testscript.TestScript, _ bool, dirs []string) {
	if _, started := registries.Load(ts); !started {
		registries.Store(ts, npmtest.New(ts.Value(scriptTest{}).(testing.TB)))
	}
	stored, _ := registries.Load(ts)
	registry := stored.(*npmtest.Registry)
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
