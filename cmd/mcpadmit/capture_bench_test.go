package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/review"
)

// maxCaptureRatio is how much longer than a bare listing a capture may take.
const maxCaptureRatio = 1.15

// BenchmarkCapture times `mcpadmit capture` as a person runs it, with the sandbox, the detectors
// and storage, against a client that only starts the server and lists. The two take turns, so
// that a busy machine slows both, and the ratio is that of their medians.
//
//	npm install @modelcontextprotocol/server-everything
//	MCPADMIT_BENCH_SERVER=$PWD/node_modules/.bin/mcp-server-everything go test ./cmd/mcpadmit -run '^$' -bench Capture -benchtime 30x
func BenchmarkCapture(b *testing.B) {
	given := os.Getenv("MCPADMIT_BENCH_SERVER")
	if given == "" {
		b.Skip("set MCPADMIT_BENCH_SERVER to the command of a local server")
	}
	launch, err := review.ParseLaunch(given)
	if err != nil || !launch.Local() {
		b.Fatalf("MCPADMIT_BENCH_SERVER is not a command: %v", err)
	}
	run := func(program string, args ...string) cost {
		start, command := time.Now(), exec.Command(program, args...)
		if output, err := command.CombinedOutput(); err != nil {
			b.Fatalf("%s %s: %v: %s", program, args, err, output)
		}
		return costOf(command, start)
	}
	folder := b.TempDir()
	binary := filepath.Join(folder, "mcpadmit.exe")
	run("go", "build", "-o", binary, ".")
	b.Setenv("MCPADMIT_AS", "security@example.com")

	var captures, listings []cost
	for b.Loop() {
		// In a new database every definition has yet to be scanned and stored.
		b.Setenv("MCPADMIT_DB", filepath.Join(folder, fmt.Sprintf("%d.db", len(captures))))
		run(binary, append([]string{"add", "measured", "--"}, launch.Command...)...)
		captures = append(captures, run(binary, "capture", "measured", "--yes", "--settle", "0"))
		listings = append(listings, timeBareListing(b, launch.Command))
	}
	capture, listing := median(captures), median(listings)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(capture.elapsed*1000, "capture-ms")
	b.ReportMetric(listing.elapsed*1000, "bare-ms")
	b.ReportMetric(capture.elapsed/listing.elapsed, "ratio")
	b.ReportMetric(capture.processor/listing.processor, "cpu-ratio")
	if capture.elapsed > maxCaptureRatio*listing.elapsed {
		b.Errorf("a capture takes %.3f s (%.3f s of CPU) and a bare listing %.3f s (%.3f s), which is over %.2f times",
			capture.elapsed, capture.processor, listing.elapsed, listing.processor, maxCaptureRatio)
	}
}

// cost is in seconds. The processor's time includes that of the children.
type cost struct{ elapsed, processor float64 }

func costOf(ended *exec.Cmd, start time.Time) cost {
	return cost{time.Since(start).Seconds(), (ended.ProcessState.UserTime() + ended.ProcessState.SystemTime()).Seconds()}
}

func median(costs []cost) cost {
	var elapsed, processor []float64
	for _, each := range costs {
		elapsed, processor = append(elapsed, each.elapsed), append(processor, each.processor)
	}
	slices.Sort(elapsed)
	slices.Sort(processor)
	return cost{elapsed[len(costs)/2], processor[len(costs)/2]}
}

// timeBareListing asks for the first page of each list, and kills the server without a goodbye.
func timeBareListing(b *testing.B, command []string) cost {
	check := func(err error) {
		if err != nil {
			b.Fatalf("the bare client: %v", err)
		}
	}
	start := time.Now()
	server := exec.CommandContext(b.Context(), command[0], command[1:]...)
	// A captured server gets no more, and a variable such as NODE_EXTRA_CA_CERTS slows a start.
	server.Env = []string{"PATH=" + os.Getenv("PATH")}
	requests, err := server.StdinPipe()
	check(err)
	stdout, err := server.StdoutPipe()
	check(err)
	check(server.Start())
	replies := bufio.NewReader(stdout)
	ask := func(method, params string) []byte {
		fmt.Fprintf(requests, `{"jsonrpc":"2.0","id":%q,"method":%[1]q,"params":%s}`+"\n", method, params)
		for {
			line, err := rpc.ReadLine(replies)
			check(err)
			if message, err := rpc.Parse(line); err == nil && message.Method == "" {
				return message.Result
			}
		}
	}
	ask("initialize", `{"protocolVersion":"2025-11-25","capabilities":{"roots":{},"sampling":{},"elicitation":{}},"clientInfo":{"name":"bare","version":"1"}}`)
	fmt.Fprintln(requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	if tools := ask("tools/list", "{}"); !bytes.Contains(tools, []byte(`"inputSchema"`)) {
		b.Fatalf("the bare client was listed no tool: %s", tools)
	}
	for _, method := range []string{"prompts/list", "resources/list", "resources/templates/list"} {
		ask(method, "{}")
	}
	check(server.Process.Kill())
	_ = server.Wait()
	return costOf(server, start)
}
