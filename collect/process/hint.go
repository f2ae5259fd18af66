package process

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"mcpadmit/records"
	"mcpadmit/records/shell"
)

// Hint is the next step to offer when the server fails, in case the sandbox is the cause.
// It is "" outside the built-in sandbox.
func (p *Process) Hint() string {
	if p.scratch == "" {
		return ""
	}
	// Only paths of the launch are proposed, so that a server cannot choose its own grant.
	for _, path := range p.namedPaths {
		denied := regexp.MustCompile(`(?i)(EACCES|EROFS|permission denied|read-only file).*` + regexp.QuoteMeta(path) + `['"]|` +
			regexp.QuoteMeta(path) + `['"]?: (permission denied|read-only file)`)
		if denied.MatchString(p.StderrTail()) {
			return "if it should write " + path + ", which the sandbox refused, make sure that the path exists and run " +
				editCommand(p.name, "--allow-write", path)
		}
	}
	return p.sandboxHint()
}

// HostHint names the hosts that the sandbox refused a server, and how to grant them.
func HostHint(server string, refused []records.RefusedHost) string {
	const shown = 5
	var names, flags []string
	for _, refusal := range refused[:min(len(refused), shown)] {
		names = append(names, refusal.String())
		if _, err := records.ParseHost(refusal.Host); err == nil && refusal.Reason == "" {
			flags = append(flags, "--allow-host", refusal.Host)
		}
	}
	if len(flags) == 0 {
		flags = []string{"--allow-host", "HOST"}
	}
	return "the sandbox refused " + strings.Join(names, ", ") + "; if the server needs that, run " +
		editCommand(server, flags...)
}

// namespaceCure says how to let an ordinary user have namespaces.
func namespaceCure() string {
	program, _ := os.Executable()
	return fmt.Sprintf(`allow unprivileged user namespaces, or grant --allow-network instead.
On Ubuntu 24.04 or later, save this as /etc/apparmor.d/mcpadmit and run "apparmor_parser -r" on that file as root:
  abi <abi/4.0>,
  profile mcpadmit %q flags=(unconfined) {
    userns,
  }
Elsewhere, set the sysctl user.max_user_namespaces above 0; in a container, allow namespaces in its seccomp profile`,
		program)
}

func (p *Process) sandboxHint() string {
	return "if the sandbox is in its way, run " + editCommand(p.name) +
		" with --allow-read PATH, --allow-write PATH, --allow-host HOST, --allow-network, --wrapper CMD or --no-sandbox"
}

func editCommand(server string, flags ...string) string {
	return shell.Quote(append([]string{"mcpadmit", "edit", cmp.Or(server, "NAME")}, flags...)...)
}

// namedPaths are the absolute paths among the arguments and declared variables, without secrets
// and without those that the sandbox withholds.
func (c *command) namedPaths(withheld []string) (paths []string) {
	words := slices.Clone(c.args[1:])
	for _, name := range slices.Sorted(maps.Keys(c.launch.Env)) {
		words = append(words, c.env[name])
	}
	for _, word := range words {
		if _, value, found := strings.Cut(word, "="); found && !filepath.IsAbs(word) {
			word = value
		}
		if filepath.IsAbs(word) && utf8.ValidString(word) && !slices.Contains(withheld, filepath.Clean(word)) {
			paths = append(paths, c.secrets.Hide(word))
		}
	}
	return paths
}
