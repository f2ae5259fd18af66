package process

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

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
				p.editCommand("--allow-write", path)
		}
	}
	return p.sandboxHint()
}

func (p *Process) sandboxHint() string {
	return "if the sandbox is in its way, run " + p.editCommand() +
		" with --allow-read PATH, --allow-write PATH, --allow-network, --wrapper CMD or --no-sandbox"
}

func (p *Process) editCommand(flags ...string) string {
	return shell.Quote(append([]string{"mcpadmit", "edit", cmp.Or(p.name, "NAME")}, flags...)...)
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
