package process

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/runner"
	"mcpadmit/records/shell"
)

// ProgramSHA256 hashes the script that a launch gives to an interpreter, or else its program's
// file, looking through env and sh -c. It is "" for a launch that installs a package, or whose
// code cannot be found. It starts nothing.
func ProgramSHA256(launch records.Launch) (records.Hash, error) {
	command, err := resolve(launch, false)
	if err != nil {
		return "", err
	}
	return command.programSHA256()
}

func (c *command) programSHA256() (records.Hash, error) {
	path := c.codeFile()
	if path == "" {
		return "", nil
	}
	digest := sha256.New()
	file, err := os.Open(path)
	if err == nil {
		defer file.Close() //nolint:errcheck // It was only read.
		_, err = io.Copy(digest, file)
	}
	if err != nil {
		return "", fmt.Errorf("cannot hash the program: %s; make its file readable", c.secrets.Hide(err.Error()))
	}
	return records.Hash(hex.EncodeToString(digest.Sum(nil))), nil
}

// codeFile is the file that holds the server's code, or "". It is never one that only starts that
// code, whose hash would stay the same whatever became of the server.
func (c *command) codeFile() string {
	inner := c.innermost()
	switch {
	case inner == nil || c.launch.Tree != "" || inner.container:
		return ""
	case inner.runner && !runner.Parse(inner.args).Wrapped: // An unknown wrapper is code of its own.
		// A launcher such as tsx runs a script that is no part of its package.
		at := slices.IndexFunc(inner.args, func(word string) bool { return isScriptName(word) && isFile(inner.absolute(word)) })
		if at < 1 || !runner.Parse(inner.args).Launcher {
			return ""
		}
		return inner.absolute(inner.args[at])
	}
	tool := toolName(inner.program)
	interpreted := slices.Contains(interpreters, tool)
	switch script := inner.script(); {
	case script == "" && interpreted && len(inner.args) > 1 && slices.Contains(codeFlags, inner.args[1]):
		return inner.program // The code itself is part of the launch.
	case interpreted, slices.Contains(shells, tool):
		return script
	}
	return inner.program
}

var (
	interpreters     = strings.Fields("node nodejs bun deno tsx ts-node python py uv ruby perl php java dotnet pwsh")
	scriptExtensions = strings.Fields(".js .mjs .cjs .ts .mts .py .rb .pl .php .jar .dll .sh .ps1")
	// fileFlags take a file that is not the script.
	fileFlags = strings.Fields("-r --require --import --loader --env-file --config --with-requirements")
	// codeFlags put the code on the command line, so that what follows is its arguments.
	codeFlags = strings.Fields("-c -e --eval")
)

func isScriptName(path string) bool {
	return slices.Contains(scriptExtensions, strings.ToLower(filepath.Ext(path)))
}

// script is the file that an interpreter is told to run, or "".
func (c *command) script() string {
	if slices.Contains(shells, toolName(c.program)) {
		if name, inline := shell.Operand(c.args); !inline && isFile(c.absolute(name)) {
			return c.absolute(name)
		}
	}
	if !slices.Contains(interpreters, toolName(c.program)) {
		return ""
	}
	base, named := c.dir, false
	for at := 1; at < len(c.args); at++ {
		switch argument, previous := c.args[at], c.args[at-1]; {
		case slices.Contains(codeFlags, argument):
			return ""
		case argument == "-m":
			return c.pythonModule()
		case previous == "--directory":
			base = c.absolute(argument)
		case strings.HasPrefix(argument, "-") || slices.Contains(fileFlags, previous):
		case named && !isScriptName(argument): // Such as the database of a command that "uv run" starts.
		case filepath.IsAbs(argument) && isFile(argument):
			return argument
		case isFile(filepath.Join(base, argument)):
			return filepath.Join(base, argument)
		default:
			named = true
		}
	}
	return ""
}

// pythonModule is the file that "-m NAME" would run from the working directory, or "".
func (c *command) pythonModule() string {
	at := slices.Index(c.args, "-m") + 1
	if at == 0 || at == len(c.args) {
		return ""
	}
	module := c.absolute(strings.ReplaceAll(c.args[at], ".", "/"))
	for _, path := range []string{module + ".py", filepath.Join(module, "__main__.py")} {
		if isFile(path) {
			return path
		}
	}
	return ""
}
