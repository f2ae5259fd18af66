package main

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// writeTools writes a list of tools of about 650 bytes each, the mean of real ones.
func writeTools(to io.Writer, random *rand.Rand, tools int) {
	words := strings.Fields(`returns the a of for with list page record user project file search results matching query optional
		identifier create update given name when use this tool to and in by default maximum number items café status date`)
	sentence := func(length int) string {
		picked := make([]string, length)
		for i := range picked {
			picked[i] = words[random.IntN(len(words))]
		}
		return strings.Join(picked, " ") + "."
	}
	list := make([]string, tools)
	for i := range list {
		list[i] = fmt.Sprintf(`{"name": "get_item_%d", "description": "%s %s", "inputSchema": {"type": "object", "properties": {`+
			`"query": {"type": "string", "description": "%s"}, "limit": {"type": "integer", "maximum": 100, "description": "%s"}, `+
			`"order": {"type": "string", "enum": ["new", "old"], "description": "%s"}}, "required": ["query"]}}`,
			i, sentence(14), sentence(16), sentence(10), sentence(10), sentence(8))
	}
	fmt.Fprintf(to, "[%s]", strings.Join(list, ", "))
}

// benchmarkCommand times the whole process on a file, from its start to its last byte of output.
func benchmarkCommand(b *testing.B, input []byte, args ...string) {
	path := filepath.Join(b.TempDir(), "input.json")
	if err := os.WriteFile(path, input, 0o600); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(input)))
	for b.Loop() {
		command := exec.Command("mcpadmit", append(args, path)...)
		command.Stdout, command.Stderr = io.Discard, os.Stderr
		if err := command.Run(); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric((command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Seconds(), "cpu-s/op")
	}
}

func BenchmarkHash18000Tools(b *testing.B) {
	listing := bytes.NewBufferString(`{"result": {"tools": `)
	writeTools(listing, rand.New(rand.NewPCG(1, 1)), 18_000)
	listing.WriteString("}}")
	benchmarkCommand(b, listing.Bytes(), "hash")
}

func BenchmarkScanLines37000Servers(b *testing.B) {
	var census bytes.Buffer
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 37_000 {
		fmt.Fprintf(&census, `{"name": "server-%d", "tools": `, i)
		writeTools(&census, random, 1+random.IntN(17))
		census.WriteString("}\n")
	}
	benchmarkCommand(b, census.Bytes(), "scan", "--fail-on", "none", "--lines")
}
