// Package grant works out which of the user's files a command needs to read in order to start.
package grant

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Set gathers readable paths. It leaves out whatever would expose a home or a store of credentials.
type Set struct {
	// Env holds the variables by which a runtime finds itself once HOME is a scratch folder.
	Env map[string]string
	// Writable is what the command may write. It could have left a link there, so no path below brings a grant.
	Writable []string

	home              string
	find              func(program string) (string, error)
	secrets           []string
	granted, withheld []string
	followed          map[string]bool
}

// NewSet starts an empty set for a user's home. find looks a program up as the command would.
func NewSet(home string, find func(program string) (string, error)) *Set {
	s := &Set{Env: map[string]string{}, home: realPath(home), find: find, followed: map[string]bool{}}
	s.secrets = strings.Fields(systemSecrets)
	for name := range strings.FieldsSeq(homeSecrets) {
		// Dotfile managers keep the real folder elsewhere.
		s.secrets = append(s.secrets, realPath(filepath.Join(s.home, name)))
	}
	return s
}

// Paths lists the grants, without links, repeats, or what the system's folders already cover.
func (s *Set) Paths() []string {
	var outermost []string
	for _, path := range slices.Sorted(slices.Values(s.granted)) {
		covers := func(folder string) bool { return within(path, folder) }
		if !covers("/usr") && !slices.ContainsFunc(outermost, covers) {
			outermost = append(outermost, path)
		}
	}
	return outermost
}

// Withheld lists the paths that the command names and that only a person may grant.
func (s *Set) Withheld() []string { return slices.Compact(slices.Sorted(slices.Values(s.withheld))) }

// Named grants a file or folder that the command names, and reports whether it exists.
func (s *Set) Named(path string) bool {
	if !exists(path) {
		return false
	}
	if !s.add(path) {
		s.withheld = append(s.withheld, path)
	}
	return true
}

// add grants a path if it exists, and reports false if it is too sensitive.
func (s *Set) add(path string) bool {
	target, err := filepath.EvalSymlinks(path)
	if err != nil || Below(path, s.Writable) {
		return true
	}
	if s.sensitive(target) {
		return false
	}
	s.granted = append(s.granted, target)
	return true
}

func (s *Set) addChildren(folder, names string) {
	for name := range strings.FieldsSeq(names) {
		s.add(filepath.Join(folder, name))
	}
}

const (
	homeSecrets = `.ssh .gnupg .aws .azure .kube .docker .netrc .npmrc .pypirc .pgpass .git-credentials .password-store .pki
		.vault-token .terraform.d .mozilla .thunderbird .bash_history .zsh_history .claude .claude.json .codex .cursor .gemini .mcp-auth
		.cargo/credentials.toml .config/gcloud .config/gh .config/git .config/op .config/google-chrome .config/chromium
		.local/share/keyrings .local/share/kwalletd .local/share/mcpadmit`
	systemSecrets = "/etc/shadow /etc/gshadow /etc/ssh /etc/ssl/private /proc /sys /dev /run/user /run/secrets /var/lib/docker"
)

// sensitive reports whether a path is a home, or holds or lies in a store of credentials.
func (s *Set) sensitive(path string) bool {
	if within(s.home, path) || path == "/root" || path == "/home" || filepath.Dir(path) == "/home" {
		return true
	}
	return slices.ContainsFunc(s.secrets, func(secret string) bool { return within(path, secret) || within(secret, path) })
}

// shared reports whether a folder holds unrelated things, so that a file in it does not bring it along.
func (s *Set) shared(folder string) bool {
	return s.sensitive(folder) || folder == realPath(os.TempDir()) ||
		slices.Contains(strings.Fields("/tmp /var/tmp /opt /srv /mnt /media"), folder) ||
		filepath.Dir(folder) == s.home && slices.Contains(strings.Fields("Desktop Documents Downloads .cache"), filepath.Base(folder))
}

func within(path, folder string) bool {
	const separator = string(filepath.Separator)
	return path == folder || strings.HasPrefix(path, strings.TrimSuffix(folder, separator)+separator)
}

// ancestors lists a folder and those above it, nearest first.
func ancestors(folder string) []string {
	chain := []string{folder}
	for parent := filepath.Dir(folder); parent != folder; folder, parent = parent, filepath.Dir(parent) {
		chain = append(chain, parent)
	}
	return chain
}

func realPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
