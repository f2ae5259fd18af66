package admission

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/records/secrets"
	"mcpadmit/review/internal/phrase"
	"mcpadmit/scoring/index"
)

var (
	sha256Hex        = regexp.MustCompile(`^[0-9a-f]{64}$`)
	protocolRevision = regexp.MustCompile(`^\d{4}-\d{2}-\d{2}$`)
	mailAddress      = regexp.MustCompile(`^[^\s<>,@]+@[^\s<>,@]*[^\s<>,@.]$`)
	variableName     = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// Normalize checks a server, and takes its secrets out.
func Normalize(server *records.Server) (secrets []records.SecretReference, err error) {
	if err := CheckLabel("server name", server.Name); err != nil {
		return nil, err
	}
	server.Launch, secrets = server.Launch.WithoutSecrets(server.Name)
	if err := cmp.Or(checkNames(server.Launch), checkLaunch(server.Launch)); err != nil {
		return nil, err
	}
	server.Contexts = slices.Clone(server.Contexts)
	for i, context := range server.Contexts {
		cleaned, more := context.WithoutSecrets(server.Name)
		if err := CheckContext(cleaned); err != nil {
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
	for _, person := range []string{server.Team.Owner, server.Team.Reviewer} {
		if safe.Line(person) != person || person != "" && !mailAddress.MatchString(person) {
			return nil, records.Invalidf("%q is not an address; give it alone, as in name@example.com", person)
		}
	}
	if revision := server.ClientProtocol; revision != "" && !protocolRevision.MatchString(revision) {
		return nil, records.Invalidf("%q is not a protocol revision; write its date, such as 2026-07-28", revision)
	}
	server.SubmittedSHA256 = maps.Clone(server.SubmittedSHA256)
	for label, given := range server.SubmittedSHA256 {
		hash := HexDigits(string(given))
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
	return secrets, CheckVariable(server.Catalog.BearerEnv)
}

// CheckLabel refuses a name that is empty, long or could be misread.
func CheckLabel(what, label string) error {
	const longest = 200
	switch {
	case phrase.Blank(label):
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
	case launch.Local() && phrase.Blank(launch.Command[0]):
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

// CheckContext refuses a context whose credential is not well named.
func CheckContext(context records.Context) error {
	if err := cmp.Or(CheckLabel("context label", context.Label), checkNames(records.Launch{}.For(context))); err != nil {
		return err
	}
	oauth := context.OAuth
	switch {
	case oauth == nil:
		return CheckVariable(context.BearerEnv)
	case context.BearerEnv != "":
		return records.Invalidf("the context %s has both a bearer token and OAuth; choose one", context.Label)
	case oauth.Grant != records.GrantAuthorizationCode && oauth.Grant != records.GrantClientCredentials:
		return records.Invalidf("%q is not an OAuth grant; use authorization-code or client-credentials", oauth.Grant)
	case oauth.Issuer != "" && !strings.HasPrefix(oauth.Issuer, "http"):
		return records.Invalidf("the OAuth issuer %q is not a URL; give one such as https://login.example.com", oauth.Issuer)
	}
	return CheckVariable(oauth.ClientSecretEnv)
}

// holdsSecret judges a word or an address as it would be judged in a command.
func holdsSecret(word string) bool { return secrets.InArgument(word) }

// errSecretAsName does not repeat the name, which is likely to be the secret itself.
var errSecretAsName = records.Invalidf("a credential is given by the name of an environment variable, never by its value; export it, and pass the name, such as DOCS_TOKEN")

// CheckVariable refuses a secret given in place of the name of a variable.
func CheckVariable(name string) error {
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

// ParseHash reads a SHA-256 as people paste it. It leaves "" as it is.
func ParseHash(what, text string) (records.Hash, error) {
	hash := HexDigits(text)
	if text != "" && !sha256Hex.MatchString(hash) {
		return "", records.Invalidf("the %s %q is not 64 hex digits; give all of it, as `mcpadmit verify` prints it", what, text)
	}
	return records.Hash(hash), nil
}

// HexDigits is a pasted hash in lower case, without its prefix or the blanks around it.
func HexDigits(pasted string) string {
	return strings.TrimPrefix(strings.ToLower(strings.TrimSpace(pasted)), "sha256:")
}
