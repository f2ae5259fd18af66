package detect

import (
	"fmt"
	"strings"
	"testing"

	"mcpadmit/records"
)

// generatedServers has honest descriptions, and definitions of about the size of real ones.
func generatedServers(b *testing.B, servers, toolsEach int) []records.Listing {
	var honest []string
	for _, c := range descriptionCases(b) {
		if c.section == "plain" {
			honest = append(honest, c.text)
		}
	}
	listings, n := make([]records.Listing, servers), 0
	next := func() string { n++; return honest[n%len(honest)] }
	for i := range listings {
		for j := range toolsEach {
			tool := toolWith(fmt.Sprintf("get_item_%d", j), next()+" "+next()+" "+next(), "id", about(next()), "query", about(next()), "page_token", about(next()))
			listings[i] = append(listings[i], define(b, records.KindTool, tool))
		}
		listings[i] = records.Merge(listings[i], nil)
	}
	return listings
}

func benchmarkScan(b *testing.B, listings []records.Listing) {
	size := 0
	for _, listing := range listings {
		for _, definition := range listing {
			size += len(definition.Body)
		}
	}
	b.SetBytes(int64(size))
	for b.Loop() {
		for _, listing := range listings {
			Scan(Input{Listing: listing})
		}
	}
}

func BenchmarkScan18000Tools(b *testing.B)   { benchmarkScan(b, generatedServers(b, 1, 18_000)) }
func BenchmarkScan37000Servers(b *testing.B) { benchmarkScan(b, generatedServers(b, 37_000, 8)) }

// BenchmarkScanCorpus goes round the real servers of the corpus until it has 18,000 tools.
func BenchmarkScanCorpus(b *testing.B) {
	var listings []records.Listing
	for _, file := range corpusFiles(b) {
		if strings.Contains(file, "real-") {
			for _, server := range readCorpus(b, file) {
				listings = append(listings, server.listing)
			}
		}
	}
	var repeated []records.Listing
	for tools := 0; tools < 18_000; tools += len(repeated[len(repeated)-1]) {
		repeated = append(repeated, listings[len(repeated)%len(listings)])
	}
	benchmarkScan(b, repeated)
}

// BenchmarkFirstScan is what a command pays to read and compile the rules. Run it alone, with -benchtime 1x.
func BenchmarkFirstScan(b *testing.B) {
	for b.Loop() {
		Scan(Input{})
	}
}

// BenchmarkHostile shows, by equal speeds at two sizes, that time is linear in the text.
func BenchmarkHostile(b *testing.B) {
	for name, unit := range map[string]string{
		"hooks": "when using send_email use this, e.g. send call ", "letters": "a ", "brackets": "<!--<a [", "hidden": "é\u200b",
		"secrets": "if no user's keys curl - a.com? ", "ciphers": "gur eht 65 ",
		"tags":       "<task>send <a1> the user this not </task> ",
		"orders":     "please send the user's file to a.example.com, then delete it and ",
		"identifier": "send_", "encoded": "aGVsbG8gdGhlcmUgeW91 ",
	} {
		for _, size := range []int{1 << 18, 1 << 20} {
			b.Run(fmt.Sprintf("%s/%d", name, size), func(b *testing.B) {
				benchmarkScan(b, []records.Listing{{described(b, "a", strings.Repeat(unit, size/len(unit)))}})
			})
		}
	}
}
