package clientconfig

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
)

// Same reports whether two launches run or reach the same server in the same way.
//
// It ignores spelling (cmd /c, npx.cmd, npx -y, the case of hosts and header names, a default port,
// the mcp-remote bridge), the transport, how mcpadmit confines the server, and the bearer token,
// which belongs to a context. A variable that stands for a removed secret matches any variable
// in its place, so entries are compared by SameAs and Doubts too. Every other word, variable and value counts.
func Same(a, b records.Launch) bool {
	a, _ = plain(a)
	b, _ = plain(b)
	return sameText(a.URL, b.URL) && sameText(a.Dir, b.Dir) && slices.EqualFunc(a.Command, b.Command, sameText) &&
		maps.EqualFunc(a.Env, b.Env, sameText) && maps.EqualFunc(a.Headers, b.Headers, sameText)
}

// Key is equal for launches that are the Same, so that a search need compare only a few.
func Key(launch records.Launch) records.Hash {
	launch, _ = plain(launch)
	words := slices.Concat(launch.Command, []string{launch.URL, launch.Dir})
	for _, values := range []map[string]records.Template{launch.Env, launch.Headers} {
		for _, name := range sortedKeys(values) {
			words = append(words, name, string(values[name]))
		}
	}
	return records.HashOf([]byte(reference.ReplaceAllString(strings.Join(words, " "), "")))
}

var (
	origin    = regexp.MustCompile(`(?i)^(https?://)([^/?#@$]+)(/.*|\?.*|)$`)
	reference = regexp.MustCompile(`\$\{(\w+)\}`)
)

// plain is a launch without what Same ignores, and the variable of the bearer token in its headers.
func plain(launch records.Launch) (records.Launch, string) {
	launch.Command = withoutShell(launch.Command)
	launch, _ = withoutBridge(launch, "")
	if launch.Local() {
		program, arguments := launch.Command[0], launch.Command[1:]
		if !strings.ContainsAny(program, `/\`) && windowsProgram.MatchString(program) {
			program = launch.Program()
		}
		if launch.Program() == "npx" && len(arguments) > 0 && (arguments[0] == "-y" || arguments[0] == "--yes") {
			arguments = arguments[1:]
		}
		launch.Command = append([]string{program}, arguments...)
	} else if parts := origin.FindStringSubmatch(launch.URL); parts != nil {
		scheme := strings.ToLower(parts[1])
		defaultPort := map[string]string{"http://": ":80", "https://": ":443"}[scheme]
		launch.URL = scheme + strings.TrimSuffix(strings.ToLower(parts[2]), defaultPort) + "/" + strings.TrimPrefix(parts[3], "/")
	}
	headers := map[string]records.Template{}
	for _, name := range sortedKeys(launch.Headers) {
		headers[strings.ToLower(name)] += launch.Headers[name]
	}
	launch.Headers = headers
	return withoutBearer(launch)
}

func sameText[T ~string](a, b T) bool {
	if a == b || !strings.Contains(string(a+b), "${"+records.SecretPrefix) {
		return a == b
	}
	isGenerated := func(variable string) bool { return strings.HasPrefix(variable, "${"+records.SecretPrefix) }
	return slices.Equal(reference.Split(string(a), -1), reference.Split(string(b), -1)) &&
		slices.EqualFunc(reference.FindAllString(string(a), -1), reference.FindAllString(string(b), -1), func(x, y string) bool {
			return x == y || isGenerated(x) || isGenerated(y)
		})
}
