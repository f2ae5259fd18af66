package review

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"mcpadmit/collect/evidence"
	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/records/store"
	"mcpadmit/scoring/index"
)

// Registered is a server as it was stored.
type Registered struct {
	*Case
	// Secrets are the literal secrets that became references. Each variable must be exported.
	Secrets []records.SecretReference
}

// Add registers a server. It starts nothing.
func (w *Workbench) Add(server records.Server) (added Registered, err error) {
	entry := w.logEntry(server.Name, "add")
	err = w.store.Write(entry, func(tx *store.Tx) error {
		added, err = w.addIn(tx, entry, server, nil)
		return err
	})
	return added, err
}

// addIn registers a server, and lets then do more within the same action.
func (w *Workbench) addIn(tx *store.Tx, entry *records.LogEntry, server records.Server, then func(*action) error) (added Registered, err error) {
	if added.Secrets, err = normalize(&server); err != nil {
		return added, err
	}
	if _, taken := store.Servers.Get(tx, server.Name, ""); taken {
		return added, records.Invalidf("a server named %s exists already; change it with `mcpadmit edit %[1]s`, or choose another name", server.Name)
	}
	store.Servers.Put(tx, server.Name, "", server)
	store.Reviews.Put(tx, server.Name, "", newReview(loadPolicy(tx), entry.At))
	added.Case, err = w.actIn(tx, entry, server.Name, func(a *action) error {
		if a.note("%s", server.Launch); then != nil {
			return then(a)
		}
		return nil
	})
	return added, err
}

// Edit changes how a server is registered. Its name stays.
func (w *Workbench) Edit(name string, change func(*records.Server) error) (edited Registered, err error) {
	edited.Case, err = w.act(name, "edit", func(a *action) error {
		edited.Secrets, err = a.register(change)
		return err
	})
	return edited, err
}

func (a *action) register(change func(*records.Server) error) ([]records.SecretReference, error) {
	if err := change(&a.server); err != nil {
		return nil, err
	}
	a.server.Name = a.name
	secrets, err := normalize(&a.server)
	if a.server.Launch.ID() != a.before.Server.Launch.ID() {
		a.note("launch %s", a.server.Launch)
	}
	if !slices.Equal(a.server.Launch.Command, a.before.Server.Launch.Command) {
		// These spoke of other code.
		a.review.Decisions.Execution.PackageDigest, a.review.Decisions.Answers.Local = "", nil
	}
	return secrets, err
}

// FromRegistry describes a server from its entry in the MCP Registry, NAME or NAME@VERSION.
// It stores nothing.
func (w *Workbench) FromRegistry(ctx context.Context, entry string) (records.Server, error) {
	config, err := w.services()
	if err != nil {
		return records.Server{}, err
	}
	return evidence.FromRegistry(ctx, config, entry)
}

// ParseLaunch reads a URL, or a command as a POSIX shell would split it.
func ParseLaunch(text string) (records.Launch, error) {
	text = strings.TrimSpace(text)
	if scheme, _, found := strings.Cut(text, "://"); found && !strings.ContainsAny(scheme, " \t") {
		return records.Launch{URL: text}, nil
	}
	if filepath.Separator == '\\' {
		text = strings.ReplaceAll(text, `\`, `\\`)
	}
	words, err := shellquote.Split(text)
	if err != nil {
		return records.Launch{}, records.Invalidf("cannot split the command: %w; close the quotation", err)
	}
	return CommandLaunch(words), nil
}

// CommandLaunch is a command as typed in the working folder. If it names a file by a relative
// path, the folder becomes part of the launch, so that it means the same from anywhere.
func CommandLaunch(command []string) records.Launch {
	launch := records.Launch{Command: command}
	for i, word := range command {
		if _, value, isFlag := strings.Cut(word, "="); isFlag {
			word = value
		}
		onPath := i == 0 && filepath.Base(word) == word
		if _, err := os.Stat(word); err == nil && !onPath && !filepath.IsAbs(word) {
			launch.Dir, _ = os.Getwd()
		}
	}
	return launch
}

// Relaunch points a launch at another command or URL, and keeps the settings that still apply.
func Relaunch(launch, target records.Launch) records.Launch {
	if launch.Local() != target.Local() {
		return target
	}
	launch.Command, launch.URL = target.Command, target.URL
	if target.Dir != "" {
		launch.Dir = target.Dir
	}
	return launch
}

var (
	sha256Hex        = regexp.MustCompile(`^[0-9a-f]{64}$`)
	protocolRevision = regexp.MustCompile(`^\d{4}-\d{2}-\d{2}$`)
	variableName     = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// normalize checks a server, and takes its secrets out.
func normalize(server *records.Server) (secrets []records.SecretReference, err error) {
	if err := checkLabel("server name", server.Name); err != nil {
		return nil, err
	}
	server.Launch, secrets = server.Launch.WithoutSecrets(server.Name)
	if err := cmp.Or(checkNames(server.Launch), checkLaunch(server.Launch)); err != nil {
		return nil, err
	}
	server.Contexts = slices.Clone(server.Contexts)
	for i, context := range server.Contexts {
		cleaned, more := context.WithoutSecrets(server.Name)
		if err := checkContext(cleaned); err != nil {
			return nil, err
		}
		server.Contexts[i], secrets = cleaned, append(secrets, more...)
	}
	slices.SortFunc(server.Contexts, func(a, b records.Context) int { return strings.Compare(a.Label, b.Label) })
	if server.Category != "" {
		category, err := index.LookupCategory(server.Category)
		if err != nil {
			return nil, err
		}
		server.Category = category.Name
	}
	if revision := server.ClientProtocol; revision != "" && !protocolRevision.MatchString(revision) {
		return nil, records.Invalidf("%q is not a protocol revision; write its date, such as 2026-07-28", revision)
	}
	server.SubmittedSHA256 = maps.Clone(server.SubmittedSHA256)
	for label, given := range server.SubmittedSHA256 {
		hash := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(string(given))), "sha256:")
		if !sha256Hex.MatchString(hash) {
			return nil, records.Invalidf("the submitted hash %q is not 64 hex digits; give the set_sha256 that `mcpadmit hash` prints", given)
		}
		server.SubmittedSHA256[label] = records.Hash(hash)
	}
	if slices.ContainsFunc(append([]string{server.Catalog.Listing}, server.Docs...), func(address string) bool {
		return strings.Contains(address, "://") && holdsSecret(address)
	}) {
		return nil, records.Invalidf("the address of a documentation page or catalog holds a secret, which must not be stored; give it without")
	}
	for _, page := range server.Docs {
		if err := checkURL("documentation page", page); err != nil {
			return nil, err
		}
	}
	return secrets, checkVariable(server.Catalog.BearerEnv)
}

func checkLabel(what, label string) error {
	const longest = 200
	switch {
	case blank(label):
		return records.Invalidf("the %s is empty; give one, such as docs", what)
	case safe.Line(label) != label || strings.TrimSpace(label) != label || strings.HasPrefix(label, "-"):
		return records.Invalidf("the %s %q has hidden characters, outer spaces or a leading dash; choose a plain one", what, label)
	case len(label) > longest:
		return records.Invalidf("the %s is longer than %d bytes; choose a shorter one", what, longest)
	}
	return nil
}

func checkURL(what, address string) error {
	// A variable can stand for any part but the scheme.
	filled, _ := records.Template(address).Expand(func(string) (string, bool) { return "0", true })
	if parsed, err := url.Parse(filled); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return records.Invalidf("the %s %q is not an http or https URL; write it like https://mcp.example.com/mcp", what, address)
	}
	return nil
}

func checkLaunch(launch records.Launch) error {
	switch {
	case launch.Local() == (launch.URL != ""):
		return records.Invalidf("a server has either a URL or a command; give --url URL, or -- COMMAND ARG...")
	case launch.Local() && blank(launch.Command[0]):
		return records.Invalidf("the command is empty; name the program after --")
	case launch.Local() && (len(launch.Headers) > 0 || launch.TLS != records.TLSFiles{} || launch.Transport != ""):
		return records.Invalidf("headers, certificates and a transport apply to a URL; give a command its credential with --env")
	case launch.Local():
		return nil
	case len(launch.Env) > 0 || !launch.Sandbox.IsZero():
		return records.Invalidf("an environment and a sandbox apply to a command; give a URL its credential with --bearer-env or --header")
	case !slices.Contains([]records.Transport{"", records.TransportHTTP, records.TransportSSE}, launch.Transport):
		return records.Invalidf("%q is not an HTTP transport; use streamable-http or sse", launch.Transport)
	case len(records.Template(launch.URL).Variables()) > 0 && strings.HasPrefix(launch.URL, "${"):
		return nil
	}
	return checkURL("address", launch.URL)
}

func checkContext(context records.Context) error {
	if err := cmp.Or(checkLabel("context label", context.Label), checkNames(records.Launch{}.For(context))); err != nil {
		return err
	}
	oauth := context.OAuth
	switch {
	case oauth == nil:
		return checkVariable(context.BearerEnv)
	case context.BearerEnv != "":
		return records.Invalidf("the context %s has both a bearer token and OAuth; choose one", context.Label)
	case oauth.Grant != records.GrantAuthorizationCode && oauth.Grant != records.GrantClientCredentials:
		return records.Invalidf("%q is not an OAuth grant; use authorization-code or client-credentials", oauth.Grant)
	}
	return checkVariable(oauth.ClientSecretEnv)
}

// holdsSecret judges a word or an address as it would be judged in a command.
func holdsSecret(word string) bool {
	_, secrets := records.Launch{Command: []string{"program", word}}.WithoutSecrets("")
	return len(secrets) > 0
}

// errSecretAsName does not repeat the name, which is likely to be the secret itself.
var errSecretAsName = records.Invalidf("a credential is given by the name of an environment variable, never by its value; export it, and pass the name, such as DOCS_TOKEN")

func checkVariable(name string) error {
	if name != "" && (!variableName.MatchString(name) || holdsSecret(name)) {
		return errSecretAsName
	}
	return nil
}

// checkNames refuses a token that was pasted where the name of a variable belongs.
func checkNames(launch records.Launch) error {
	if slices.ContainsFunc(slices.AppendSeq(launch.Variables(), maps.Keys(launch.Env)), records.HasIssuedToken) {
		return errSecretAsName
	}
	return nil
}

// SetContext adds an authorization context to a server, or replaces the one with its label.
func SetContext(server *records.Server, context records.Context) {
	others := slices.DeleteFunc(slices.Clone(server.Contexts), func(other records.Context) bool { return other.Label == context.Label })
	server.Contexts = slices.Concat(others, []records.Context{context})
}
