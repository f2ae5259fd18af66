package saved_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpadmit/collect/saved"
	"mcpadmit/records"
)

// generatedTools are of about 900 bytes, with unsorted keys and some escapes, as real ones are.
func generatedTools(count int) string {
	random := rand.New(rand.NewPCG(1, 2))
	vocabulary := strings.Fields(`the a of file page search returns list given path name to for and with when each result ` +
		`repository query create update optional number text in by its or is café \"all\" items.\n`)
	sentence := func(length int) string {
		words := make([]string, length)
		for i := range words {
			words[i] = vocabulary[random.IntN(len(vocabulary))]
		}
		return strings.Join(words, " ")
	}
	tools := make([]string, count)
	for i := range tools {
		var properties []string
		for _, name := range []string{"query", "path", "limit", "owner", "after", "format"}[:2+random.IntN(5)] {
			properties = append(properties, fmt.Sprintf(`%q:{"type":"string","description":"%s","maxLength":%d}`, name, sentence(10), random.IntN(999)))
		}
		tools[i] = fmt.Sprintf(`{"name":"tool_%x","description":"%s","inputSchema":{"type":"object","properties":{%s},"required":["query"]},`+
			`"annotations":{"readOnlyHint":true,"openWorldHint":false}}`, random.Uint64(), sentence(20+random.IntN(50)), strings.Join(properties, ","))
	}
	return "[" + strings.Join(tools, ",") + "]"
}

// BenchmarkHash18000Tools does what the hash command does, short of printing.
// With MCPADMIT_BENCH_LISTING set it leaves its input at that path, for timing other programs on it.
func BenchmarkHash18000Tools(b *testing.B) {
	document := reply(1, `{"tools":`+generatedTools(18_000)+`}`)
	path := os.Getenv("MCPADMIT_BENCH_LISTING")
	if path == "" {
		path = filepath.Join(b.TempDir(), "tools.json")
	}
	if err := os.WriteFile(path, []byte(document), 0o600); err != nil {
		b.Fatal(err)
	}
	b.SetBytes(int64(len(document)))
	for b.Loop() {
		snapshot, err := saved.Read([]string{path}, nil)
		if err != nil {
			b.Fatal(err)
		}
		snapshot.Listing.SetSHA256()
		for _, tool := range snapshot.Listing.Of(records.KindTool) {
			tool.FormatChars()
		}
	}
}

func BenchmarkLineOf12Tools(b *testing.B) {
	line := []byte(`{"name":"docs","tools":` + generatedTools(12) + `}`)
	b.SetBytes(int64(len(line)))
	for b.Loop() {
		if _, _, err := saved.Line(line); err != nil {
			b.Fatal(err)
		}
	}
}
