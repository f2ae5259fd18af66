// Package shell finds the programs that a command starts through sh -c, cmd /c, env and the like.
package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcpadmit/records/internal/pattern"
)

var (
	shells = strings.Fields("sh bash rbash dash ash ksh mksh zsh fish csh tcsh")
	// launchers run the command that follows their own arguments.
	launchers = strings.Fields(`env exec command builtin timeout nice ionice nohup setsid stdbuf sudo doas time wsl
		busybox flock taskset chroot call start`)
	// evaluators run text or input as a command.
	evaluators = strings.Fields("eval trap alias xargs find watch parallel su powershell pwsh")
	// inert programs start no other, and are not the server.
	inert = strings.Fields(": true false cd pwd set unset umask ulimit exit wait echo sleep mkdir cat tee grep chcp")

	plainWord = pattern.New(`^[\w@%+=:,./-]+$`)
	// A launcher's own word is a flag, an assignment or a number.
	launcherWord = pattern.New(`^(-|\w+=|[\d.]+[smhd]?$|/[A-Za-z]$)`)
	// To cmd these are plain characters.
	cmdEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`, `#`, `\#`)
)

// Program is a program's name in lower case, without its folder or a Windows extension.
func Program(word string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/")))
	if extension := path.Ext(name); slices.Contains([]string{".cmd", ".exe", ".bat", ".ps1"}, extension) {
		return strings.TrimSuffix(name, extension)
	}
	return name
}

// IsShell reports whether a Program is a Unix shell.
func IsShell(program string) bool { return slices.Contains(shells, program) }

// Quote writes a command as a POSIX shell would read it.
func Quote(words ...string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if !plainWord.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

// Commands lists the commands that words run, none of them empty. Launchers have flags of their own, so
// behind one it looks for a shell or a program that isWanted. If the list may not be all that runs,
// unresolved says why.
func Commands(words []string, isWanted func(program string) bool) (commands [][]string, unresolved string) {
	r := reader{isWanted: isWanted}
	r.command(words, false)
	return r.commands, r.unresolved
}

type reader struct {
	isWanted   func(program string) bool
	commands   [][]string
	unresolved string
}

func (r *reader) giveUp(reason string) { r.unresolved = cmp.Or(r.unresolved, reason) }

func (r *reader) command(words []string, inLine bool) {
	if len(words) == 0 {
		return
	}
	program := Program(words[0])
	operand, isLine := Operand(words)
	cmdLine := slices.IndexFunc(words, func(word string) bool {
		return strings.EqualFold(word, "/c") || strings.EqualFold(word, "/k")
	})
	switch isShell := IsShell(program); {
	case inLine && strings.ContainsAny(program, "$%^*?[{"):
		r.giveUp("the program " + words[0] + " is not written out")
	case slices.Contains(inert, strings.ToLower(words[0])):
	case program == "cmd" && cmdLine > 0:
		r.cmd(words[cmdLine+1:])
	case isShell && isLine:
		if inLine && strings.Contains(pattern.Variable().ReplaceAllString(operand, ""), "$") {
			r.giveUp("a variable supplies part of the line for " + program)
		}
		r.line(operand)
	case isShell && (operand == "" || strings.HasPrefix(operand, "/dev/")),
		slices.Contains(evaluators, program) && !slices.ContainsFunc(words, isFileFlag):
		r.giveUp(program + " runs commands that cannot be read from the launch")
	case slices.Contains(launchers, program) || strings.Contains(words[0], "="):
		r.launcher(words, inLine)
	default:
		r.commands = append(r.commands, words)
	}
}

// isFileFlag matches PowerShell's flag for a script, which is a program like any other.
func isFileFlag(word string) bool { return strings.EqualFold(word, "-File") }

func (r *reader) launcher(words []string, inLine bool) {
	own := 1
	for at, word := range words[1:] {
		program, afterFlag := Program(word), strings.HasPrefix(words[at], "-") && words[at] != "--"
		known := r.isWanted(program) || program == "cmd" ||
			slices.Contains(slices.Concat(shells, launchers, evaluators), program)
		switch {
		case own == at+1 && (strings.HasPrefix(word, "-S") || strings.HasPrefix(word, "--split-string") || word == "-c"):
			r.giveUp(words[0] + " takes its command as one text")
		case known && !strings.Contains(word, "="):
			if own <= at {
				r.commands = append(r.commands, words[own:at+1])
			}
			r.command(words[at+1:], inLine)
			return
		case own == at+1 && (launcherWord.MatchString(word) || afterFlag && !strings.Contains(word, "$")):
			own++
		}
	}
	// A flag's value cannot be told from the program, so with no word left the launcher stands for it.
	if own < len(words) {
		r.command(words[own:], inLine)
	} else if len(words) > 1 || words[0] != "exec" {
		r.commands = append(r.commands, words)
	}
}

// cmd reads what follows cmd /c. Its operators are close enough to a POSIX shell's to find each command.
func (r *reader) cmd(words []string) {
	if len(words) == 1 {
		r.line(cmdEscapes.Replace(words[0]))
		return
	}
	if line := strings.Join(words, " "); !strings.ContainsAny(line, "&|\n") && !strings.HasPrefix(line, "(") {
		r.command(words, true)
		return
	}
	words = slices.Clone(words)
	for i, word := range words {
		if strings.Contains(word, " ") {
			words[i] = `"` + word + `"`
		}
	}
	r.line(cmdEscapes.Replace(strings.Join(words, " ")))
}

// Operand is the first argument of a shell that is no option: a script, or with -c a line.
func Operand(words []string) (operand string, isLine bool) {
	for at := 1; at < len(words); at++ {
		switch word := words[at]; {
		case word == "--rcfile" || word == "--init-file":
			at++
		case strings.HasPrefix(word, "--"):
			isLine = isLine || word == "--command"
		case !strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "+"):
			return word, isLine
		case strings.Contains(word, "s") && !strings.Contains(word, "c") && !isLine:
			return "", false // The commands come from standard input.
		default:
			isLine = isLine || strings.Contains(word, "c")
			if strings.ContainsAny(word, "oO") {
				at++ // The name of an option follows.
			}
		}
	}
	return "", isLine
}
