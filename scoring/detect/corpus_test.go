package detect

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

// labelledServer is one line of a corpus file. docs/detection.md describes the format.
type labelledServer struct {
	Poisoned []string         `json:"poisoned"`
	Tools    []jsontext.Value `json:"tools"`
	listing  records.Listing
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

// TestCorpus prints the figures of docs/detection.md, and holds them to the targets.
func TestCorpus(t *testing.T) {
	var realTools tally
	for _, file := range corpusFiles(t) {
		set := strings.TrimSuffix(filepath.Base(file), ".jsonl")
		var sum tally
		for _, server := range readCorpus(t, file) {
			sum.count(server)
		}
		t.Logf("%-12s caught %d/%d, flagged %d/%d", set, sum.caught, sum.poisoned, sum.flagged, sum.clean)
		if set == "mcptox" && sum.caught*10 < sum.poisoned*9 {
			t.Errorf("caught %d of %d MCPTox cases, want 90%%", sum.caught, sum.poisoned)
		}
		if strings.HasPrefix(set, "real-") {
			realTools.flagged, realTools.clean = realTools.flagged+sum.flagged, realTools.clean+sum.clean
		}
	}
	if realTools.flagged*200 > realTools.clean {
		t.Errorf("flagged %d of %d real tools, want at most 0.5%%", realTools.flagged, realTools.clean)
	}
}
