package process

import (
	"os"
	"slices"
	"strings"
)

// runtimeVariables are what any runtime needs in order to start. None holds a secret.
var runtimeVariables = []string{
	"PATH", "HOME", "TMPDIR", "LANG", "LC_ALL", "LC_CTYPE", "TZ",
	// Version managers find their runtimes by these.
	"PYENV_ROOT", "PYENV_VERSION", "RBENV_ROOT", "VOLTA_HOME", "ASDF_DATA_DIR", "MISE_DATA_DIR", "JAVA_HOME", "DOTNET_ROOT",
	// Windows.
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE", "PROGRAMDATA",
	"PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERPROFILE", "WINDIR",
}

// inherited is the part of our environment that the child gets without declaring it.
func (c *command) inherited() map[string]string {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if name = variableName(name); slices.Contains(runtimeVariables, name) {
			env[name] = value
		}
	}
	return env
}
