//go:build unix

package main

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"
)

// terminal is the command on a pseudo-terminal that answers no query.
type terminal struct {
	t       *testing.T
	command *exec.Cmd
	tty     *os.File
	seen    []byte
}

// desk is a folder with a database, in which commands are run one after another.
type desk struct {
	t   *testing.T
	dir string
	env []string
}

func newDesk(t *testing.T) desk {
	t.Parallel()
	dir := t.TempDir()
	return desk{t, dir, []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TERM=xterm-256color", "MCPADMIT_KEYRING=off",
		"MCPADMIT_DB=" + filepath.Join(dir, "db", "mcpadmit.db"), "MCPADMIT_AS=security@example.com",
	}}
}

func (d desk) write(name, text string) {
	if err := os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o600); err != nil {
		d.t.Fatal(err)
	}
}

func (d desk) start(args ...string) *terminal {
	command := exec.CommandContext(d.t.Context(), "mcpadmit", args...)
	command.Dir, command.Env = d.dir, d.env
	tty, err := pty.StartWithSize(command, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		d.t.Fatal(err)
	}
	// A command that hangs is ended, so that the test fails with what it printed.
	watchdog := time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() })
	d.t.Cleanup(func() {
		watchdog.Stop()
		_ = tty.Close()
	})
	return &terminal{t: d.t, command: command, tty: tty}
}

func (term *terminal) await(text string) *terminal {
	term.t.Helper()
	for chunk := make([]byte, 4096); !bytes.Contains(term.seen, []byte(text)); {
		size, err := term.tty.Read(chunk)
		if term.seen = append(term.seen, chunk[:size]...); err != nil {
			term.t.Fatalf("%q never appeared in %q", text, term.seen)
		}
	}
	return term
}

func (term *terminal) press(keys string) *terminal {
	if _, err := term.tty.WriteString(keys); err != nil {
		term.t.Fatal(err)
	}
	return term
}

// exits requires an exit code, and returns all that was printed.
func (term *terminal) exits(code int) string {
	term.t.Helper()
	rest, _ := io.ReadAll(term.tty)
	output := string(term.seen) + string(rest)
	if err := term.command.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		term.t.Fatal(err)
	}
	if got := term.command.ProcessState.ExitCode(); got != code {
		term.t.Fatalf("exit code %d, want %d, after %q", got, code, output)
	}
	return output
}

const oneTool = `{"tools": [{"name": "search", "inputSchema": {"type": "object"}}]}`

func TestNoCommandQueriesTheTerminal(t *testing.T) {
	d := newDesk(t)
	d.write("tools.json", oneTool)
	for _, args := range [][]string{{"--version"}, {"--help"}, {"hash", "tools.json"}, {"scan", "tools.json"}, {"list"}} {
		requireNoQuery(t, d.start(args...).exits(exitFine))
	}
}

func requireNoQuery(t *testing.T, output string) {
	t.Helper()
	for _, query := range []string{"\x1b]11;?", "\x1b]10;?", "\x1b[6n"} {
		if strings.Contains(output, query) {
			t.Errorf("the terminal was asked %q in %q", query, output)
		}
	}
}

func TestColourIsForTerminalsThatWantIt(t *testing.T) {
	d := newDesk(t)
	coloured := d.start("add", "docs", "--url", "https://docs.example.com/mcp").exits(exitFine)
	d.env = append(d.env, "NO_COLOR=1")
	plain := d.start("show", "docs").exits(exitFine)
	if !strings.Contains(coloured, "\x1b[") || strings.Contains(plain, "\x1b") {
		t.Errorf("by default %q, and with NO_COLOR %q", coloured, plain)
	}
}

func TestConsentIsAskedAndOutputFitsTheTerminal(t *testing.T) {
	d := newDesk(t)
	d.write("server.json", oneTool)
	d.start("add", "local", "--", "sample-server", "server.json").exits(exitFine)
	d.start("capture", "local").await("sample-server server.json").await("[y/N]").press("\n").exits(exitLook)
	d.start("capture", "local").await("[y/N]").press("\x03").await("interrupted").exits(exitUnfinished)
	d.start("capture", "local").await("[y/N]").press("y\n").await("Captured local").exits(exitFine)
	for _, args := range [][]string{{"list"}, {"show", "local"}, {"show", "local", "--text"}, {"score", "local"}, {"rank"}, {"evidence", "local"}} {
		for line := range strings.Lines(d.start(args...).exits(exitFine)) {
			// A path is never broken.
			if ansi.StringWidth(strings.TrimSpace(line)) > 80 && !strings.Contains(line, d.dir) {
				t.Errorf("%v is wider than the terminal: %q", args, line)
			}
		}
	}
}

func TestASlowServerShowsProgressAndCanBeCancelled(t *testing.T) {
	d := newDesk(t)
	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	defer silent.Close()
	d.start("add", "slow", "--url", silent.URL).exits(exitFine)
	d.start("capture", "slow").await("Ctrl-C cancels").press("\x03").await("interrupted").exits(exitUnfinished)
	d.start("capture", "slow", "--timeout", "100ms").await("--timeout").exits(exitUnfinished)
}

func TestACensusHasAProgressBar(t *testing.T) {
	d := newDesk(t)
	d.write("census.jsonl", `{"name": "docs", "tools": []}`)
	d.start("scan", "--lines", "census.jsonl").await("100%").await("Scanned 1 server").exits(exitFine)
	d.start("scan", "--lines", "-").press(`{"name": "docs", "tools": []}` + "\n").await(`"grade"`).press("\x03").exits(exitUnfinished)
}
