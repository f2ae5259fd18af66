package export

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mcpadmit/records"
)

// clientServer is an entry of mcpServers.
type clientServer struct {
	Type    string                      `json:"type,omitzero"`
	Command string                      `json:"command,omitzero"`
	Args    []string                    `json:"args,omitempty"`
	Env     map[string]records.Template `json:"env,omitempty"`
	Dir     string                      `json:"cwd,omitzero"`
	URL     string                      `json:"url,omitzero"`
	Headers map[string]records.Template `json:"headers,omitempty"`
	// IncludeTools is Gemini's. Nil means every tool, and empty means none.
	IncludeTools []string `json:"includeTools,omitzero"`
	ExcludeTools []string `json:"excludeTools,omitempty"`
}

type clientConfig struct {
	Servers map[string]clientServer `json:"mcpServers"`
}

// headers adds the context's bearer token, by name, to those of the launch.
func (e entry) headers() map[string]records.Template {
	headers := map[string]records.Template{}
	maps.Copy(headers, e.launch.Headers)
	if name := e.context.Credential.BearerEnv; name != "" && !e.gated {
		maps.DeleteFunc(headers, func(header string, _ records.Template) bool { return strings.EqualFold(header, "Authorization") })
		headers["Authorization"] = "Bearer " + records.Variable(name)
	}
	return headers
}

// splitHeaders gives the headers whose values are written out, and the names of those that take a variable.
func (e entry) splitHeaders() (literal map[string]string, variable []string) {
	literal = map[string]string{}
	for name, value := range e.headers() {
		if len(value.Variables()) > 0 {
			variable = append(variable, name)
		} else {
			literal[name] = string(value)
		}
	}
	slices.Sort(variable)
	return literal, variable
}

// noteNotHeld names the parts of a launch that a rule has no place for.
func (j *job) noteNotHeld(e entry) {
	literal, _ := e.splitHeaders()
	parts := slices.Sorted(maps.Keys(literal))
	for _, name := range slices.Sorted(maps.Keys(e.launch.Env)) {
		if len(e.launch.Env[name].Variables()) == 0 {
			parts = append(parts, name)
		}
	}
	if e.launch.Dir != "" {
		parts = append(parts, "the folder "+e.launch.Dir)
	}
	if len(parts) > 0 {
		j.notef("Warning: the rule for %s has no place for what a user can change or leave out: %s.", e.Server, strings.Join(parts, ", "))
	}
}

func (j *job) clientServer(e entry) clientServer {
	j.noteSignIn(e)
	switch {
	case e.launch.Local():
		return clientServer{Command: e.launch.Command[0], Args: e.launch.Command[1:], Env: e.launch.Env, Dir: e.launch.Dir}
	case e.usesSSE():
		return clientServer{Type: "sse", URL: e.address(), Headers: e.headers()}
	}
	return clientServer{Type: "http", URL: e.address(), Headers: e.headers()}
}

func (j *job) noteSignIn(e entry) {
	if oauth := e.context.Credential.OAuth; oauth != nil && !e.gated {
		j.notef("%s was approved with the OAuth scopes [%s]. Set up the client's sign-in with those and no more.", e.label, strings.Join(oauth.Scopes, " "))
	}
	if e.launch.TLS != (records.TLSFiles{}) {
		j.notef("%s was reached with certificate files of its own, which you must give to the client yourself.", e.label)
	}
}

func renderClaudeServers(j *job) ([]byte, error) {
	allowed, _ := j.sift(func(e entry) obstacle {
		if e.launch.Dir != "" {
			return obstacle{reason: "it runs in a folder of its own, which this format cannot set; use gate"}
		}
		return variableIn(e, bracedVariable)
	})
	config := clientConfig{map[string]clientServer{}}
	for _, e := range allowed {
		server := j.clientServer(e)
		server.Type = cmp.Or(server.Type, "stdio")
		config.Servers[e.label] = server
		if len(e.excludedTools()) > 0 && !e.gated {
			j.notef("The tools left out of %s stay callable unless you also apply the claude-code export.", e.Server)
		}
	}
	return records.Encode(config)
}

func labels(entries []entry) []string {
	list := []string{}
	for _, e := range entries {
		list = append(list, e.label)
	}
	return list
}
