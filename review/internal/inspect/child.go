package inspect

import (
	"bufio"
	"encoding/gob"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"mcpadmit/scoring/code"
)

// childName selects the parser when it is the only argument, so any binary that links this package will do.
const childName = "mcpadmit-code-parser"

// limits is what a child may use for one file.
type limits struct {
	Stack  int
	Memory uint64
	// Time is granted once, and again for each megabyte.
	Time time.Duration
}

var usualLimits = limits{Stack: 256 << 20, Memory: 2 << 30, Time: 20 * time.Second}

// exitMemory is a child's exit code when it is past its memory.
const exitMemory = 3

func init() {
	if len(os.Args) == 1 && os.Args[0] == childName {
		serve()
		os.Exit(0)
	}
}

// serve reads its limits and repeats them, then answers each request until its input ends.
func serve() {
	requests, answers := gob.NewDecoder(bufio.NewReader(os.Stdin)), gob.NewEncoder(os.Stdout)
	var given limits
	if requests.Decode(&given) != nil || answers.Encode(given) != nil {
		return
	}
	debug.SetMaxStack(given.Stack)
	debug.SetGCPercent(300)
	debug.SetMemoryLimit(int64(given.Memory / 2))
	go watch(given.Memory, os.Getppid())
	for {
		var request code.Request
		if requests.Decode(&request) != nil || answers.Encode(code.Parse(request)) != nil {
			return
		}
	}
}

// watch ends the process if it outgrows its memory or outlives its parent. Go cannot run under a
// limit on address space, which not every system has anyway.
func watch(memory uint64, parent int) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(20 * time.Millisecond) {
		metrics.Read(samples)
		if samples[0].Value.Uint64()-samples[1].Value.Uint64() > memory || os.Getppid() != parent {
			os.Exit(exitMemory)
		}
	}
}
