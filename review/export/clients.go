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
}

type clientConfig struct {
	Servers map[string]clientServer `json:"mcpServers"`
}

// headers adds the context's bearer token, by name, to those of the launch.
func (e entry) headers() map[string]records.Template {
	headers := map[string]records.Template{}
	maps.Copy(headers, e.launch.Headers)
	if name := e.context.Credential.BearerEnv; name != "" {
		maps.DeleteFunc(headers, func(header string, _ records.Template) bool { return strings.EqualFold(header, "Authorization") })
		headers["Authorization"] = "Bearer " + records.Variable(name)
	}
	return headers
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
	if oauth := e.context.Credential.OAuth; oauth != nil {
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
		if len(e.excludedTools()) > 0 {
			j.notef("The tools left out of %s stay callable unless you also apply the claude-code export.", e.Server)
		}
	}
	return records.Encode(config)
}

type geminiLists struct {
	Allowed  []string `json:"allowed,omitzero"`
	Excluded []string `json:"excluded,omitempty"`
}

type geminiSettings struct {
	Servers map[string]clientServer `json:"mcpServers,omitzero"`
	Lists   geminiLists             `json:"mcp"`
}

func labels(entries []entry) []string {
	list := []string{}
	for _, e := range entries {
		list = append(list, e.label)
	}
	return list
}

func renderGemini(j *job) ([]byte, error) {
	allowed, denied := j.sift(func(e entry) obstacle { return variableIn(e, anyVariable) })
	settings := geminiSettings{map[string]clientServer{}, geminiLists{labels(allowed), labels(denied)}}
	for _, e := range allowed {
		server := j.clientServer(e)
		server.IncludeTools = e.toolNames()
		settings.Servers[e.label] = server
	}
	return records.Encode(settings)
}

func renderGate(j *job) ([]byte, error) {
	allowed, _ := j.sift(func(e entry) obstacle {
		if anyVariable.MatchString(e.Server) || anyVariable.MatchString(e.context.Label) {
			return obstacle{reason: "a client would take the $ in its name or context for a variable; register it under a plain name"}
		}
		return obstacle{}
	})
	config := clientConfig{map[string]clientServer{}}
	for _, e := range allowed {
		var flags []string
		if len(e.Snapshots) > 1 || e.context.Label != records.DefaultContext {
			flags = append(flags, "--context", e.context.Label)
		}
		if strings.Contains(e.ExecutionContext.Sandbox, "gate --sandbox") { // The owner was told so.
			flags = append(flags, "--sandbox")
		}
		if j.options.Database != "" {
			flags = append(flags, "--db", j.options.Database)
		}
		args := slices.Concat([]string{"gate", e.Server}, flags)
		if strings.HasPrefix(e.Server, "-") {
			args = slices.Concat([]string{"gate"}, flags, []string{"--", e.Server})
		}
		config.Servers[e.label] = clientServer{Type: "stdio", Command: cmp.Or(j.options.Program, "mcpadmit"), Args: args}
		if names := e.variables(); len(names) > 0 {
			j.notef("The client must pass these variables to the gate for %s: %s.", e.label, strings.Join(names, ", "))
		}
	}
	return records.Encode(config)
}

// variables lists the environment variables that reaching the server takes.
func (e entry) variables() []string {
	launch := e.launch
	launch.Headers = e.headers()
	names := launch.Variables()
	if oauth := e.context.Credential.OAuth; oauth != nil && oauth.ClientSecretEnv != "" {
		names = append(names, oauth.ClientSecretEnv)
	}
	return names
}
