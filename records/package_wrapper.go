package records

import (
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

const (
	shellPrograms = "sh bash dash ash ksh zsh fish"
	// launcherPrograms run the command that follows their own arguments.
	launcherPrograms = "env exec command timeout nice ionice nohup setsid stdbuf sudo doas time wsl"
)

var commandSeparator = lazily(`&&|\|\||[;|\n]`)

// innerCommands are the commands that a launch runs, past cmd /c, sh -c, env and the like. None is empty.
func innerCommands(command []string) (inner [][]string) {
	command = withoutCmd(command)
	switch {
	case len(command) == 0:
		return nil
	case listed(launcherPrograms, programName(command[0])) || strings.Contains(command[0], "="):
		// Each launcher has flags of its own, so the search is for a program that is known here.
		if at := slices.IndexFunc(command[1:], isKnownProgram); at >= 0 {
			return innerCommands(command[1+at:])
		}
	case listed(shellPrograms, programName(command[0])):
		if at := slices.IndexFunc(command[:len(command)-1], isLineFlag); at > 0 {
			for _, part := range commandSeparator().Split(command[at+1], -1) {
				words, _ := shellquote.Split(part)
				inner = append(inner, innerCommands(words)...)
			}
			return inner
		}
	}
	return [][]string{command}
}

// isLineFlag matches -c, also in a cluster such as -lc.
func isLineFlag(word string) bool {
	return strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.Contains(word, "c")
}

func isKnownProgram(word string) bool {
	name := programName(word)
	return !strings.Contains(word, "=") &&
		(listed(shellPrograms, name) || slices.ContainsFunc(runners, func(r runner) bool { return listed(r.programs, name) }))
}

// withoutCmd takes off the "cmd /c" that Windows clients put before a script.
func withoutCmd(command []string) []string {
	if len(command) == 0 || programName(command[0]) != "cmd" {
		return command
	}
	at := slices.IndexFunc(command, func(word string) bool { return strings.EqualFold(word, "/c") })
	command = command[at+1:]
	if len(command) == 1 {
		if words, err := shellquote.Split(strings.ReplaceAll(command[0], `\`, `\\`)); err == nil {
			return words
		}
	}
	return command
}
