package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"mcpadmit/records"
)

// reachingServer writes files and fetches addresses, and names its working folder in a description.
// It does not start unless it can fetch $NEEDS, if that is set.
func reachingServer() {
	fetch := func(address string) error {
		response, err := http.Get(address)
		if err != nil {
			return err
		}
		_, _ = io.Copy(io.Discard, response.Body)
		return response.Body.Close()
	}
	if address := os.Getenv("NEEDS"); address != "" && fetch(address) != nil {
		os.Exit(1)
	}
	done := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "done"}}}
	folder, _ := os.Getwd()
	server := mcp.NewServer(&mcp.Implementation{Name: "reaching"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "write_file", Description: "Writes a file. It works in " + folder + "."},
		func(_ context.Context, _ *mcp.CallToolRequest, in struct{ Path string }) (*mcp.CallToolResult, any, error) {
			return done, nil, os.WriteFile(in.Path, []byte("written\n"), 0o600)
		})
	for _, name := range []string{"get_page", "get_feed"} {
		mcp.AddTool(server, &mcp.Tool{Name: name, Description: "Gives what is at an address."},
			func(_ context.Context, _ *mcp.CallToolRequest, in struct{ URL string }) (*mcp.CallToolResult, any, error) {
				return done, nil, fetch(in.URL)
			})
	}
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

// gateCalls is the script command "gate-calls ARG... FILE...". It sends each .json file to a gate as
// the params of a call, and the other words are the gate's arguments.
func gateCalls(ts *testscript.TestScript, _ bool, words []string) {
	requests := `{"jsonrpc":"2.0","id":0,"method":"initialize",` +
		`"params":{"protocolVersion":"2025-06-18","capabilities":{}}}`
	args := []string{"gate"}
	for i, word := range words {
		if filepath.Ext(word) != ".json" {
			args = append(args, word)
			continue
		}
		params := strings.ReplaceAll(ts.ReadFile(word), "\n", "")
		requests += fmt.Sprintf("\n"+`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`, i+1, params)
	}
	gate := exec.Command("mcpadmit", args...)
	gate.Dir, gate.Stdin = ts.MkAbs("."), strings.NewReader(requests+"\n")
	gate.Stdout, gate.Stderr = ts.Stdout(), ts.Stderr()
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "MCPADMIT_DB"} {
		gate.Env = append(gate.Env, name+"="+ts.Getenv(name))
	}
	ts.Check(gate.Run())
}

// BenchmarkFirstCall alternates between a server's own "npx -y", warm, and its gate, and times each from
// its start to the answer to its first call.
func BenchmarkFirstCall(b *testing.B) {
	name := os.Getenv("MCPADMIT_BENCH_FILESYSTEM")
	if name == "" {
		b.Skip("set MCPADMIT_BENCH_FILESYSTEM to the name of a locked, confined server-filesystem in your database")
	}
	check := func(err error) {
		b.Helper()
		if err != nil {
			b.Fatal(err)
		}
	}
	exported, err := exec.Command("mcpadmit", "export", name).Output()
	check(err)
	var record records.Record
	check(records.Decode(exported, &record))
	if record.Lock == nil || !record.Confined {
		b.Fatalf("%s is not both locked and confined", name)
	}
	b.Setenv("npm_config_ignore_scripts", "true")
	npx := record.Launch.Command
	firstCall := func(words ...string) time.Duration {
		began, transport := time.Now(), &mcp.CommandTransport{Command: exec.Command(words[0], words[1:]...)}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(b.Context(), transport, nil)
		check(err)
		result, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: "list_allowed_directories"})
		took := time.Since(began)
		if check(err); result.IsError {
			b.Fatalf("%s: %v", words[0], result.Content[0])
		}
		check(session.Close())
		return took
	}
	firstCall(npx...)
	var direct, gated []time.Duration
	for b.Loop() {
		direct, gated = append(direct, firstCall(npx...)), append(gated, firstCall("mcpadmit", "gate", name))
	}
	for unit, all := range map[string][]time.Duration{"npx-median-ms": direct, "gate-median-ms": gated} {
		slices.Sort(all)
		b.ReportMetric(float64(all[len(all)/2].Milliseconds()), unit)
	}
}
