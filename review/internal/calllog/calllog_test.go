package calllog_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"mcpadmit/records"
	"mcpadmit/review/internal/calllog"
)

func TestGatesShareALogThatIsRotated(t *testing.T) {
	path := filepath.Join(t.TempDir(), "calls.jsonl")
	entry := calllog.Entry{Server: "docs", Digest: "d1", Event: calllog.Call, Tool: "search", Outcome: calllog.OK}
	fail := func(err error) { t.Error(err) }
	writers := []*calllog.Writer{calllog.NewWriter(path, fail), calllog.NewWriter(path, fail)}
	writers[0].Write(entry)
	if err := os.Rename(path, path+".1"); err != nil {
		t.Fatal(err)
	}
	var gates sync.WaitGroup
	for _, writer := range writers {
		gates.Go(func() {
			for range 100 {
				writer.Write(entry)
			}
		})
	}
	gates.Wait()
	text, _ := os.ReadFile(path)
	got, err := calllog.Read(strings.NewReader(string(text)), "docs", "d1")
	if err != nil || got.Usage.Calls["search"] != 200 || got.Damaged != 0 {
		t.Errorf("read %+v, %v", got, err)
	}
}

func TestOnlyTheRecordsLinesCount(t *testing.T) {
	line := func(server, digest, rest string) string {
		return `{"time":"2026-12-01T09:00:00Z","server":"` + server + `","digest":"` + digest + `",` + rest + "}\r\n"
	}
	call := `"event":"call","tool":"search","outcome":"error"`
	log := "\uFEFF" + line("docs", "d1", call) + line("wiki", "d1", call) + line("docs", "d0", call) + "\r\n" +
		line("docs", "d1", `"event":"refused","tool":"drop"`) +
		strings.Repeat(line("docs", "d1", `"event":"egress-refused","host":"a.example"`), 2) + `{"time":"2026-12-`
	got, err := calllog.Read(strings.NewReader(log), "docs", "d1")
	const want = "1 call to 1 tool, 1 call failed, 1 request refused, 1 host refused"
	if err != nil || got.Usage.String() != want || got.OtherRecords != 1 || got.Damaged != 1 {
		t.Errorf("read %+v, %v", got, err)
	}
	if _, err := calllog.Read(strings.NewReader(log), "docs", "d2"); !errors.Is(err, records.ErrInvalid) {
		t.Errorf("a log of other records gives %v", err)
	}
}
