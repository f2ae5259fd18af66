package process

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"mcpadmit/records"
)

// ProgramSHA256 hashes the script that a launch gives to an interpreter, or else its program's
// file. It is "" for a launch that installs a package. It starts nothing.
func ProgramSHA256(launch records.Launch) (records.Hash, error) {
	command, err := resolve(launch)
	if err != nil {
		return "", err
	}
	return command.programSHA256()
}

func (c *command) programSHA256() (records.Hash, error) {
	if slices.Contains([]string{"npx", "uvx", "pipx", "dnx", "docker"}, toolName(c.program)) {
		return "", nil
	}
	path := c.script()
	if path == "" {
		path = c.program
	}
	digest := sha256.New()
	file, err := os.Open(path)
	if err == nil {
		defer file.Close() //nolint:errcheck // It was only read.
		_, err = io.Copy(digest, file)
	}
	if err != nil {
		return "", fmt.Errorf("cannot hash the program: %s; make its file readable", c.secrets.redact(err.Error()))
	}
	return records.Hash(hex.EncodeToString(digest.Sum(nil))), nil
}

var interpreters = []string{"node", "bun", "deno", "tsx", "python", "py", "uv", "ruby", "perl", "php", "java", "dotnet", "sh", "bash"}

// script is the file that an interpreter is told to run, or "".
func (c *command) script() string {
	if !slices.Contains(interpreters, toolName(c.program)) {
		return ""
	}
	for _, argument := range c.args[1:] {
		if path := c.absolute(argument); !strings.HasPrefix(argument, "-") && isFile(path) {
			return path
		}
	}
	return ""
}
