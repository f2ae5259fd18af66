package gate_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"mcpadmit/records"
	"mcpadmit/review/internal/gate"
)

// BenchmarkCall alternates between a call through the gate, with its call log on, and one straight
// to the same local server.
// The memory is all that the Go runtime holds for the gate and the benchmark together.
func BenchmarkCall(b *testing.B) {
	path := filepath.Join(b.TempDir(), "spec.json")
	if err := os.WriteFile(path, must(records.Encode(oldSpec())), 0o600); err != nil {
		b.Fatal(err)
	}
	launch := local(path)
	server := exec.CommandContext(b.Context(), launch.Command[0], launch.Command[1:]...)
	direct := &rawClient{t: b, in: bufio.NewReader(must(server.StdoutPipe())), out: must(server.StdinPipe())}
	if err := server.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = server.Wait() })
	clients := []*rawClient{direct, dial(b, approve(b, launch, ""), gate.Options{CallLog: path + ".log"})}
	took := make([][]time.Duration, len(clients))
	for b.Loop() {
		for i, c := range clients {
			c.modern = true
			c.transcript.Reset()
			began := time.Now()
			c.gets(call, `{"name":"echo","arguments":{"message":"hello"}}`, "hello")
			took[i] = append(took[i], time.Since(began))
		}
	}
	median := func(all []time.Duration) float64 { return float64(slices.Sorted(slices.Values(all))[len(all)/2]) }
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric((median(took[1])-median(took[0]))/float64(time.Millisecond), "added-median-ms")
	b.ReportMetric(float64(memory.Sys)/1e6, "MB")
}
