package records

import (
	"maps"
	"slices"
	"strings"

	"mcpadmit/records/internal/pattern"
	"mcpadmit/records/shell"
)

// Transport is how MCP messages travel.
type Transport string

// The transports.
const (
	TransportStdio Transport = "stdio"
	TransportHTTP  Transport = "streamable-http"
	TransportSSE   Transport = "sse"
)

// Launch is an exact command or a URL. Command and URL are Templates.
type Launch struct {
	Command []string            `json:"command,omitempty"`
	Env     map[string]Template `json:"env,omitempty"`
	Dir     string              `json:"dir,omitzero"`
	Sandbox Sandbox             `json:"sandbox,omitzero"`
	// Tree is Lock.TreeSHA256 of the packages that run in place of the command's package runner, or "".
	Tree Hash `json:"treeSha256,omitzero"`

	URL string `json:"url,omitzero"`
	// Transport fixes the HTTP transport. Without it Streamable HTTP is tried, then SSE.
	Transport Transport           `json:"transport,omitzero"`
	Headers   map[string]Template `json:"headers,omitempty"`
	TLS       TLSFiles            `json:"tls,omitzero"`
}

// Sandbox is what a local server is granted while it is listed, and in use if its record is Confined.
// The zero value grants nothing.
type Sandbox struct {
	Off     bool     `json:"off,omitzero"`
	Network bool     `json:"network,omitzero"`
	Read    []string `json:"read,omitempty"`
	Write   []string `json:"write,omitempty"`
	// Hosts are all that it may reach without Network, each as ParseHost reads it.
	Hosts []string `json:"hosts,omitempty"`
	// Wrapper is a command that is put before the launch, in place of the built-in sandbox.
	Wrapper []string `json:"wrapper,omitempty"`
}

// IsZero lets JSON leave out a sandbox that grants nothing.
func (s Sandbox) IsZero() bool {
	return !s.Off && !s.Network && len(s.Read)+len(s.Write)+len(s.Hosts)+len(s.Wrapper) == 0
}

// TLSFiles are paths of PEM files.
type TLSFiles struct {
	CA   string `json:"ca,omitzero"`
	Cert string `json:"cert,omitzero"`
	Key  string `json:"key,omitzero"`
}

// Local reports whether the launch starts a process.
func (l Launch) Local() bool { return len(l.Command) > 0 }

// For is the launch with a context's environment and headers added.
func (l Launch) For(context Context) Launch {
	l.Env, l.Headers = overlay(l.Env, context.Env), overlay(l.Headers, context.Headers)
	return l
}

func overlay(base, over map[string]Template) map[string]Template {
	if len(over) == 0 {
		return base
	}
	merged := map[string]Template{}
	maps.Copy(merged, base)
	maps.Copy(merged, over)
	return merged
}

// ID identifies what is run or reached. How mcpadmit confines or trusts it is left out.
func (l Launch) ID() Hash {
	l.Sandbox, l.TLS, l.Transport = Sandbox{}, TLSFiles{}, ""
	return HashValue(l)
}

// IDFor identifies what is run or reached, and with which authority.
func (l Launch) IDFor(context Context) Hash {
	return HashOf([]byte(l.ID() + HashValue(context)))
}

// Variables lists the environment variables that the launch refers to.
func (l Launch) Variables() []string {
	names := Template(l.URL).Variables()
	for _, argument := range l.Command {
		names = append(names, Template(argument).Variables()...)
	}
	for _, values := range []map[string]Template{l.Env, l.Headers} {
		for _, value := range values {
			names = append(names, value.Variables()...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// String is the URL, or the whole command quoted as for a POSIX shell.
func (l Launch) String() string {
	if !l.Local() {
		return l.URL
	}
	return shell.Quote(l.Command...)
}

// Program is the name of what a local launch starts, in lower case and without its folder or a
// Windows extension: "npx" for C:\nodejs\NPX.cmd. It is "" for a URL.
func (l Launch) Program() string {
	if !l.Local() {
		return ""
	}
	return shell.Program(l.Command[0])
}

// Template is text in which ${NAME} or ${NAME:-default} stands for an environment variable.
// It is how a secret is named without being stored.
type Template string

// Variable is the template that stands for one variable.
func Variable(name string) Template { return Template("${" + name + "}") }

// Variables lists the names that the template refers to.
func (t Template) Variables() []string { return pattern.Variables(string(t)) }

// Expand fills the template in. A variable with neither a value nor a default is an error.
func (t Template) Expand(lookup func(name string) (string, bool)) (string, error) {
	var missing error
	expanded := pattern.Variable().ReplaceAllStringFunc(string(t), func(reference string) string {
		match := pattern.Variable().FindStringSubmatch(reference)
		value, set := lookup(match[1])
		if value == "" && match[2] != "" {
			return strings.TrimPrefix(match[2], ":-")
		}
		if !set {
			missing = Invalidf("the environment variable %s is not set; export it and try again", match[1])
		}
		return value
	})
	return expanded, missing
}
