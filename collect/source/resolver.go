package source

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"mcpadmit/collect/process"
	"mcpadmit/records"
)

// ask runs a tool, away from any project's settings, and returns what it prints.
func ask(ctx context.Context, program string, arguments ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, program, arguments...)
	command.Dir, command.WaitDelay = os.TempDir(), time.Second
	return command.Output()
}

// passNetworkSettings gives a resolver our proxy variables, and the others that it needs.
func passNetworkSettings(resolver records.Launch, needs func(name string) bool) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasSuffix(strings.ToUpper(name), "_PROXY") || needs(name) {
			resolver.Env[name] = records.Variable(name)
		}
	}
}

// resolverFailure is what a package manager that failed has printed.
type resolverFailure struct {
	// stderr is the exit status, if it wrote nothing there.
	stderr string
	stdout []byte
	redact func(string) string
}

// runResolver runs a package manager in the sandbox. Both results are nil if it succeeds.
func runResolver(ctx context.Context, resolver records.Launch) (*resolverFailure, error) {
	running, err := process.Start(ctx, resolver, process.Options{Name: resolver.Command[0], Sandbox: true})
	if err != nil {
		return nil, err
	}
	defer running.Close() //nolint:errcheck // The result is known by then.
	stdout, _ := io.ReadAll(io.LimitReader(running.Stdout, 1<<20))
	_, _ = io.Copy(io.Discard, running.Stdout)
	<-running.Exited()
	if running.ExitErr() == nil || ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return &resolverFailure{cmp.Or(running.StderrTail(), running.ExitErr().Error()), stdout, running.Redact}, nil
}
