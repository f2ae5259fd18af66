package clientconfig

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"mcpadmit/records"
)

// projectOf is the folder that a file belongs to, or "" for a user's file, which serves whatever
// project is open. A file on disk that is in no client's place belongs to its own folder.
func projectOf(path string, onDisk bool) string {
	path, err := filepath.Abs(path)
	home, _ := os.UserHomeDir()
	if err != nil || slices.ContainsFunc(userFiles(runtime.GOOS, home, os.Getenv), func(pattern string) bool {
		matches, _ := filepath.Match(pattern, path)
		return matches || pattern == path
	}) {
		return ""
	}
	project := ""
	for pattern := range strings.FieldsSeq(projectFiles) {
		folder := path
		for range strings.Count(pattern, "/") + 1 {
			folder = filepath.Dir(folder)
		}
		inside, _ := filepath.Rel(folder, path)
		matches, _ := filepath.Match(filepath.FromSlash(pattern), inside)
		if matches && (project == "" || len(folder) < len(project)) {
			project = folder
		}
	}
	if project == "" && onDisk {
		return filepath.Dir(path)
	}
	return project
}

var (
	// These do not depend on the working folder, on any system.
	anchored = regexp.MustCompile(`^([/\\~$%]|[A-Za-z]:[/\\]|[\w+.-]+://)`)
	dotted   = regexp.MustCompile(`(^|[\s=])\.\.?([/\\:]|$)`)
	script   = regexp.MustCompile(`(?i)^[\w.][\w./\\-]*\.([cm]?[jt]s|py|rb|php|sh|ps1|jar|dll|csproj|json|ya?ml|toml)$`)
	// These build or start whatever project they are in.
	projectTool = regexp.MustCompile(`^((npm|pnpm|yarn|bun|uv|poetry|pdm|cargo|dotnet|deno)( -\S+)* (run|start|task)|` +
		`(docker|podman)[ -]compose|bundle exec|make|gradle|mvn)( |$)`)
)

// isRelative reports whether what a launch runs depends on the folder in which it starts.
func isRelative(launch records.Launch, project string) bool {
	if !launch.Local() {
		return false
	}
	_, packaged := launch.Package()
	hasAnchor := false
	for i, word := range launch.Command {
		if flag, value, joined := strings.Cut(word, "="); joined && strings.HasPrefix(flag, "-") {
			word = value
		}
		switch {
		case anchored.MatchString(word):
			hasAnchor = hasAnchor || i > 0
		case hasAnchor && slices.Contains(launch.Command[:i], "--directory"): // uv changes to that folder first.
		case dotted.MatchString(word), i == 0 && strings.ContainsAny(word, `/\`) && !strings.Contains(word, " "),
			slices.ContainsFunc(strings.Fields(word), script.MatchString),
			i > 0 && !packaged && project != "" && namesFile(project, word):
			return true
		}
	}
	for _, value := range launch.Env {
		if dotted.MatchString(string(value)) {
			return true
		}
	}
	words := append([]string{launch.Program()}, launch.Command[1:]...)
	return !hasAnchor && !packaged && projectTool.MatchString(strings.Join(words, " "))
}

// namesFile also takes a word for the Python module that it may be.
func namesFile(folder, word string) bool {
	module := strings.ReplaceAll(word, ".", "/")
	return word != "" && slices.ContainsFunc([]string{word, module, module + ".py"}, func(name string) bool {
		_, err := os.Stat(filepath.Join(folder, name))
		return err == nil
	})
}

// inProject makes a launch mean the same from anywhere. It is false if that needs a project and there is none.
func inProject(launch records.Launch, project string, isGate bool) (records.Launch, bool) {
	switch {
	case anchored.MatchString(launch.Dir), launch.Dir == "" && !isRelative(launch, project):
		return launch, true
	case project == "":
		return launch, isGate
	}
	launch.Dir = filepath.Join(project, launch.Dir)
	return launch, true
}
