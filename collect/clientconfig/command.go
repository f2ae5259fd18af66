package clientconfig

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mcpadmit/records/shell"
)

var (
	leadingAssignment = regexp.MustCompile(`^[A-Za-z_]\w*=`)
	windowsPath       = regexp.MustCompile(`[\w:.%}]\\[\w.@$]|\\\\\w`)
	windowsProgram    = regexp.MustCompile(`(?i)\.(exe|cmd|bat)$`)
	// An argument starts like this, and the rest of a path with a space in it does not.
	argumentStart = regexp.MustCompile(`^([-/.~@$"']|[A-Za-z]:\\|\w+://)`)
	interpreter   = regexp.MustCompile(`^(node|npx|npm|pnpm|yarn|bunx?|deno|python[\d.]*|uvx?|pipx|docker|podman|java|dotnet|ruby|php|go|env|(ba|z)?sh|mcpadmit)$`)
	cmdVariable   = regexp.MustCompile(`%([A-Za-z_]\w{2,})%`)
)

// splitWords splits as a POSIX shell does, but keeps the backslashes of Windows paths.
func splitWords(text string) ([]string, error) {
	const backslash = "\x00"
	if windowsPath.MatchString(text) {
		text = strings.ReplaceAll(text, `\`, backslash)
	}
	words, err := shellquote.Split(text)
	if err != nil {
		return nil, errors.New("its command has a quote that is not closed; correct it, or list the words under args")
	}
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, backslash, `\`)
	}
	return words, nil
}

// splitCommand takes apart a command that holds its arguments, and leaves whole a path that only
// has spaces in it. It never looks at the disk: the file may come from another machine.
func splitCommand(text string, hasArguments bool) ([]string, error) {
	text = strings.TrimSpace(text)
	words := strings.Split(text, " ")
	if first := words[0]; !strings.ContainsAny(first, `/\`) || strings.ContainsAny(first, `"'=`) || strings.HasSuffix(first, `\`) {
		return splitWords(text)
	}
	// The program ends with the last word before the arguments that still has a folder in it.
	end, limit := 1, 1
	for ; limit < len(words) && !argumentStart.MatchString(words[limit]) && !isProgram(words[:limit]); limit++ {
		if strings.ContainsAny(words[limit], `/\`) || windowsProgram.MatchString(words[limit]) {
			end = limit + 1
		}
	}
	if hasArguments && limit == len(words) {
		end = limit
	}
	arguments, err := splitWords(strings.Join(words[end:], " "))
	return slices.Insert(arguments, 0, strings.Join(words[:end], " ")), err
}

func isProgram(words []string) bool {
	last := words[len(words)-1]
	return interpreter.MatchString(shell.Program(last)) || windowsProgram.MatchString(last)
}

// withoutShell takes off "cmd /c", unless the line needs cmd to run it.
func withoutShell(command []string) []string {
	at := slices.IndexFunc(command, func(word string) bool { return strings.EqualFold(word, "/c") })
	if at < 0 || shell.Program(command[0]) != "cmd" || strings.ContainsAny(strings.Join(command, ""), "&|<>^") ||
		slices.ContainsFunc(command[1:at], func(word string) bool { return !strings.HasPrefix(word, "/") }) {
		return command
	}
	inner := slices.Clone(command[at+1:])
	if len(inner) == 1 {
		inner, _ = splitCommand(inner[0], false)
	}
	if len(inner) == 0 || inner[0] == "" {
		return command
	}
	for i, word := range inner {
		inner[i] = cmdVariable.ReplaceAllString(word, "$${$1}")
	}
	return inner
}
