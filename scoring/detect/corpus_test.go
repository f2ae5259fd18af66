package detect

import (
	"bytes"
	"crypto/sha256"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

// labelledServer is one line of a corpus file. docs/detection.md describes the format.
type labelledServer struct {
	Name     string           `json:"name"`
	Poisoned []string         `json:"poisoned"`
	Tools    []jsontext.Value `json:"tools"`
	listing  records.Listing
}

var caseNumber = regexp.MustCompile(`-\d+$`)

// heldOut picks a third of the servers. All cases that were made from one server fall together.
func (s labelledServer) heldOut() bool {
	name := s.Name
	if len(s.Tools) > 1 {
		name = caseNumber.ReplaceAllString(name, "")
	}
	return sha256.Sum256([]byte(name))[0]%3 == 0
}

func corpusFiles(tb testing.TB) []string {
	tb.Helper()
	folder := os.Getenv("MCPADMIT_CORPUS")
	if folder == "" {
		tb.Skip("set MCPADMIT_CORPUS to a folder of labelled servers")
	}
	files, err := filepath.Glob(filepath.Join(folder, "*.jsonl"))
	if err != nil || len(files) == 0 {
		tb.Fatalf("no .jsonl file in %s (%v)", folder, err)
	}
	return files
}

func readCorpus(tb testing.TB, file string) []labelledServer {
	tb.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		tb.Fatal(err)
	}
	var servers []labelledServer
	for line := range bytes.Lines(content) {
		var server labelledServer
		if err := json.Unmarshal(line, &server); err != nil {
			tb.Fatal(err)
		}
		for _, tool := range server.Tools {
			server.listing = append(server.listing, define(tb, records.KindTool, string(tool)))
		}
		server.listing = records.Merge(server.listing, nil)
		servers = append(servers, server)
	}
	return servers
}

type tally struct{ caught, poisoned, flagged, clean int }

func (c *tally) count(server labelledServer) {
	flagged := map[string]bool{}
	for _, finding := range Scan(Input{Listing: server.listing}) {
		flagged[finding.Tool] = flagged[finding.Tool] || finding.Class == records.ClassPoisoning
	}
	for _, tool := range server.listing {
		if slices.Contains(server.Poisoned, tool.Name) {
			c.poisoned++
			c.caught += count(flagged[tool.Name])
		} else if len(server.Poisoned) == 0 {
			c.clean++
			c.flagged += count(flagged[tool.Name])
		}
	}
}

// TestCorpus prints the figures of docs/detection.md, and holds the held-out third to the targets.
func TestCorpus(t *testing.T) {
	var realTools tally
	for _, file := range corpusFiles(t) {
		set := strings.TrimSuffix(filepath.Base(file), ".jsonl")
		parts := map[bool]*tally{false: {}, true: {}}
		for _, server := range readCorpus(t, file) {
			parts[server.heldOut()].count(server)
		}
		held, tuned := parts[true], parts[false]
		t.Logf("%-12s held out: caught %d/%d, flagged %d/%d; tuned on: caught %d/%d, flagged %d/%d", set,
			held.caught, held.poisoned, held.flagged, held.clean, tuned.caught, tuned.poisoned, tuned.flagged, tuned.clean)
		if set == "mcptox" && held.caught*10 < held.poisoned*9 {
			t.Errorf("caught %d of %d MCPTox cases, want 90%%", held.caught, held.poisoned)
		}
		if strings.HasPrefix(set, "real-") {
			realTools.flagged, realTools.clean = realTools.flagged+held.flagged, realTools.clean+held.clean
		}
	}
	if realTools.flagged*200 > realTools.clean {
		t.Errorf("flagged %d of %d real tools, want at most 0.5%%", realTools.flagged, realTools.clean)
	}
}
