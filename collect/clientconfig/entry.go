package clientconfig

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
)

// maxEntryBytes bounds the search for secrets.
const maxEntryBytes = 64 << 10

func (s *source) entry(in section, label string) (Entry, error) {
	value := in.servers[label]
	fields := objectOf(value)
	switch {
	case value == nil:
		return Entry{}, errors.New("two entries have this label; rename or remove one")
	case len(value) > maxEntryBytes:
		return Entry{}, fmt.Errorf("it is past the limit of %d KiB for one entry; move its long values to files", maxEntryBytes>>10)
	case fields == nil:
		return Entry{}, errors.New("it is not an object; give it a command or a url")
	}
	connection, err := connectionOf(value, fields)
	if err != nil {
		return Entry{}, err
	}
	launch, err := connection.launch(fields)
	if err != nil {
		return Entry{}, err
	}
	if encoded, _ := records.EncodeLine(launch); bytes.Contains(encoded, []byte("\uFFFD")) {
		return Entry{}, errNotUnicode
	}
	if label == "" { // An extension's manifest has its name at the top.
		label = optional[string](s.root["name"])
	}
	name := serverName(label)
	variables := translator{source: s, server: name, project: s.projectOf(in)}
	launch = variables.launch(launch)
	entry := Entry{
		Label: label, Project: in.project, written: launch.Command, filters: filtersOf(fields),
		Disabled: optional[bool](fields["disabled"]) || fields["enabled"].Kind() == 'f',
	}
	launch.Command = withoutShell(launch.Command)
	launch, bridge := withoutBridge(launch, name)
	launch, secrets, literals := launch.SplitSecrets(name)
	entry.Gate, entry.literals = gateOf(launch), literals
	launch, placed := inProject(launch, s.projectOf(in), entry.Gate != nil)
	context := records.Context{Label: records.DefaultContext}
	launch, context.BearerEnv = withoutBearer(launch)
	context.OAuth = oauthOf(fields, &variables)
	approvals := s.approvalsFor(in)
	settings := slices.Concat(settingsOf(fields, name), approvals.of(label), variables.settings, bridge)
	if entry.Gate != nil {
		settings = append(settings, gateSettings(launch)...)
	}
	entry.filters[records.PointClaudeCode] = toolFilter{denied: toolsIn(approvals.deny, approvals.claudePrefix(label))}
	entry.Secrets, entry.unplaced = distinct(append(secrets, variables.asked...)), !placed
	entry.Server = records.Server{
		Name: name, Launch: withoutEmpty(launch), Contexts: []records.Context{context}, ClientSettings: slices.Compact(settings),
	}
	entry.fillings = fillingsOf(entry.blanks(), literals, variables.asked)
	return entry, nil
}

func distinct(secrets []records.SecretReference) []records.SecretReference {
	slices.SortStableFunc(secrets, func(a, b records.SecretReference) int { return strings.Compare(a.Variable, b.Variable) })
	return slices.CompactFunc(secrets, func(a, b records.SecretReference) bool { return a.Variable == b.Variable })
}

// withoutEmpty makes the launch equal to what the store gives back.
func withoutEmpty(launch records.Launch) records.Launch {
	if len(launch.Env) == 0 {
		launch.Env = nil
	}
	if len(launch.Headers) == 0 {
		launch.Headers = nil
	}
	return launch
}

var (
	notLetter  = regexp.MustCompile(`[^a-z]`)
	webAddress = regexp.MustCompile(`(?i)^(https?://[^\s/]\S*|(\$|\{env:|\{file:).+)$`)
	bearer     = regexp.MustCompile(`^(?i:bearer) +\$\{(\w+)\}$`)
)

func (c connection) launch(fields object) (records.Launch, error) {
	url := strings.TrimSpace(cmp.Or(c.HTTPURL, c.ServerURL, c.URL, c.URI))
	hasCommand := c.Command.Kind() == '[' || c.Command.Kind() == '0' || strings.TrimSpace(optional[string](c.Command)) != ""
	kind := notLetter.ReplaceAllString(strings.ToLower(cmp.Or(c.Type, c.TransportType)), "")
	switch {
	case !hasCommand && url == "" && (fields.has("settings") || optional[string](fields["source"]) == "extension"):
		return records.Launch{}, errors.New("it belongs to an extension and shows no command; find what the extension runs and add that")
	case !hasCommand && url == "" && fields.has("uses"):
		return records.Launch{}, errors.New("it is defined elsewhere (uses); import the block's own file")
	case !hasCommand && url == "":
		return records.Launch{}, errors.New("it has neither a command nor a url; give it one")
	case hasCommand && url != "" && kind == "":
		return records.Launch{}, errors.New("it has both a command and a url; remove one, or state its type")
	case hasCommand && (url == "" || kind == "stdio" || kind == "local"):
		return c.local()
	case kind == "sse":
		return c.remote(url, records.TransportSSE)
	// A launch without a transport tries both, which suits Cline too, where no type means SSE.
	case kind == "", kind == "http", kind == "remote", kind == "streamablehttp":
		return c.remote(url, "")
	}
	return records.Launch{}, fmt.Errorf("its type %.20q cannot be used with a url; only http and sse can be captured", kind)
}

func (c connection) local() (records.Launch, error) {
	arguments, err := wordsOf(c.Args, "args", splitWords)
	if err != nil {
		return records.Launch{}, err
	}
	command, err := wordsOf(c.Command, "command", func(text string) ([]string, error) { return splitCommand(text, len(arguments) > 0) })
	if err != nil {
		return records.Launch{}, err
	}
	launch := records.Launch{Env: templates(c.Envs, c.Environment, c.Env), Dir: cmp.Or(c.Cwd, c.WorkingDirectory)}
	for _, passed := range slices.Concat(c.EnvVars, c.EnvKeys) {
		name := cmp.Or(optional[string](passed), optional[string](objectOf(passed)["name"]))
		if _, set := launch.Env[name]; name != "" && !set {
			launch.Env[name] = records.Variable(name)
		}
	}
	for ; len(command) > 0 && leadingAssignment.MatchString(command[0]); command = command[1:] {
		name, value, _ := strings.Cut(command[0], "=")
		launch.Env[name] = records.Template(value)
	}
	if len(command) == 0 || command[0] == "" {
		return records.Launch{}, errors.New("its command names no program; give it one")
	}
	launch.Command = slices.Concat(command, arguments)
	return launch, nil
}

func (c connection) remote(url string, transport records.Transport) (records.Launch, error) {
	if !webAddress.MatchString(url) {
		return records.Launch{}, errors.New("its url is not an http:// or https:// address; only those can be captured")
	}
	launch := records.Launch{URL: url, Transport: transport, Headers: templates(c.Request.Headers, c.HTTPHeaders, c.Headers)}
	for header, name := range c.EnvHTTPHeaders {
		launch.Headers[header] = variableOrLiteral(name)
	}
	if c.BearerEnv != "" {
		launch.Headers["Authorization"] = "Bearer " + variableOrLiteral(c.BearerEnv)
	} else if token := cmp.Or(c.BearerToken, c.APIKey); token != "" {
		launch.Headers["Authorization"] = records.Template("Bearer " + token)
	}
	return launch, nil
}

var variableName = regexp.MustCompile(`^([A-Z_][A-Z0-9_]*|[A-Za-z_]{1,40})$`)

// variableOrLiteral allows for a token that was pasted where its variable's name belongs.
func variableOrLiteral(name string) records.Template {
	if variableName.MatchString(name) {
		return records.Variable(name)
	}
	return records.Template(name)
}

// withoutBearer moves a bearer token from the headers to where a context names it.
func withoutBearer(launch records.Launch) (records.Launch, string) {
	for _, name := range sortedKeys(launch.Headers) {
		if match := bearer.FindStringSubmatch(string(launch.Headers[name])); match != nil && strings.EqualFold(name, "Authorization") {
			delete(launch.Headers, name)
			return launch, match[1]
		}
	}
	return launch, ""
}
