package export

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
)

// runsGate reports whether the format starts the gate in place of a record's own launch. A client
// that reached the real server would go round the record's enforcement point.
func (f Format) runsGate(record records.Record) bool {
	clients := []records.Point{records.PointClaudeCode, records.PointCopilot, records.PointGemini, records.PointCodex}
	return f.Name == Gate || record.Enforcement.Point == records.PointGate && slices.Contains(clients, f.Point)
}

// throughGate is the entry with the gate's launch. That lists the variables which the gate needs, as
// some clients withhold all others.
func (j *job) throughGate(e entry) entry {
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
	if j.options.CallLog != "" {
		flags = append(flags, "--log", j.options.CallLog)
	}
	args := slices.Concat([]string{e.Server}, flags)
	if strings.HasPrefix(e.Server, "-") {
		args = slices.Concat(flags, []string{"--", e.Server})
	}
	env := map[string]records.Template{}
	for _, name := range e.variables() {
		env[name] = records.Variable(name)
		if e.hasDefault(name) {
			env[name] = records.Variable(name + ":-")
		}
	}
	program := cmp.Or(j.options.Program, "mcpadmit")
	e.launch = records.Launch{Command: append([]string{program, "gate"}, args...), Env: env}
	e.gated = true
	return e
}

// templates are the texts from which the server's launch and credential are made.
func (e entry) templates() []records.Template {
	texts := []records.Template{records.Template(e.launch.URL), records.Template(e.launch.Dir)}
	for _, word := range e.launch.Command {
		texts = append(texts, records.Template(word))
	}
	for _, values := range []map[string]records.Template{e.launch.Env, e.headers()} {
		for _, value := range values {
			texts = append(texts, value)
		}
	}
	if oauth := e.context.Credential.OAuth; oauth != nil {
		texts = append(texts, records.Template(oauth.ClientID))
		if oauth.ClientSecretEnv != "" {
			texts = append(texts, records.Variable(oauth.ClientSecretEnv))
		}
	}
	return texts
}

// variables lists the environment variables that reaching the server takes.
func (e entry) variables() (names []string) {
	for _, text := range e.templates() {
		names = append(names, text.Variables()...)
	}
	return lists.Union(names)
}

func (e entry) hasDefault(name string) bool {
	return !slices.ContainsFunc(e.templates(), func(text records.Template) bool {
		return strings.Contains(string(text), string(records.Variable(name)))
	})
}

func (j *job) noteGate(e entry) {
	if j.Name != Gate {
		j.notef("The record of %s names the gate, so this allows the gate's entry and not the server itself.", e.Server)
	}
	if names := e.launch.Variables(); len(names) > 0 {
		j.notef("The client must pass these variables to the gate for %s: %s.", e.label, strings.Join(names, ", "))
	}
	// The path may be one of another system.
	if program := e.launch.Command[0]; !path.IsAbs(program) && !filepath.IsAbs(program) && !strings.Contains(program, `:\`) {
		j.notef("Warning: any program named %s on a user's PATH will pass for the gate. "+
			"Give --program an absolute path that users cannot write.", program)
	}
	j.notef("A user can still change the gate's environment, and its database if they can write to it.")
}

func renderGate(j *job) ([]byte, error) {
	allowed, _ := j.sift(func(e entry) obstacle { return variableIn(e, anyVariable) })
	config := clientConfig{map[string]clientServer{}}
	for _, e := range allowed {
		server := j.clientServer(e)
		server.Type = "stdio"
		config.Servers[e.label] = server
	}
	return records.Encode(config)
}
