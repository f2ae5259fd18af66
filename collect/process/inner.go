package process

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mcpadmit/records/shell"
)

var (
	shells = strings.Fields("sh bash dash ash ksh zsh")
	// opaqueLaunchers run another command, by rules that are not followed here.
	opaqueLaunchers = strings.Fields(`busybox chroot cmd command direnv doas dotenv fish flock ionice mise nice nohup
		powershell setsid ssh stdbuf su sudo taskset time timeout wsl xargs`)
	assignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)
)

// shellSyntax is what makes a line more than one command with fixed words.
const shellSyntax = ";&|<>()$`{}*?[~#!\n"

// innermost looks through env and shells for the command that they run. It is nil if that cannot be told.
func (c *command) innermost() *command {
	for c != nil {
		switch tool := toolName(c.program); {
		case tool == "env":
			c = c.behindEnv()
		case slices.Contains(shells, tool):
			line, inline := shell.Operand(c.args)
			if !inline {
				return c
			}
			c = c.behindShell(line)
		case slices.Contains(opaqueLaunchers, tool):
			return nil
		default:
			return c
		}
	}
	return nil
}

func (c *command) behindEnv() *command {
	env, dir, words := maps.Clone(c.env), c.dir, c.args[1:]
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		switch flag := words[0]; {
		case flag == "--":
		case flag == "-" || flag == "-i" || flag == "--ignore-environment":
			clear(env)
		case len(words) > 1 && (flag == "-u" || flag == "--unset"):
			words = words[1:]
			delete(env, words[0])
		case len(words) > 1 && (flag == "-C" || flag == "--chdir"):
			words = words[1:]
			dir = c.absolute(words[0])
		default:
			return nil
		}
		words = words[1:]
	}
	return c.running(words, env, dir)
}

// behindShell reads one plain command, which may follow "cd DIR &&".
func (c *command) behindShell(line string) *command {
	dir := c.dir
	if first, rest, chained := strings.Cut(line, "&&"); chained {
		words := plainWords(first)
		if len(words) != 2 || words[0] != "cd" {
			return nil
		}
		dir, line = c.absolute(words[1]), rest
	}
	words := plainWords(line)
	if at := slices.IndexFunc(words, func(word string) bool { return !assignment.MatchString(word) }); at >= 0 && words[at] == "exec" {
		words = slices.Delete(words, at, at+1)
	}
	return c.running(words, maps.Clone(c.env), dir)
}

func plainWords(line string) []string {
	words, err := shellquote.Split(line)
	if err != nil || strings.ContainsAny(strings.TrimSpace(line), shellSyntax) {
		return nil
	}
	return words
}

// running is the command that words spell, after any assignments, or nil if its program is not found.
func (c *command) running(words []string, env map[string]string, dir string) *command {
	for ; len(words) > 0 && assignment.MatchString(words[0]); words = words[1:] {
		name, value, _ := strings.Cut(words[0], "=")
		env[variableName(name)] = value
	}
	if len(words) == 0 {
		return nil
	}
	inner := &command{args: words, env: env, dir: dir, secrets: c.secrets}
	inner.runner, inner.container = installs(words)
	var err error
	if inner.program, err = inner.find(words[0]); err != nil {
		return nil
	}
	return inner
}
