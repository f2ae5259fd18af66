package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpadmit/records"
	"mcpadmit/review"
)

// credentialFlags describe an authorization context. No error of theirs repeats a value, which
// could be a secret.
type credentialFlags struct {
	label, bearerEnv string
	env, headers     []string
	oauth            records.OAuth
}

func (f *credentialFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.label, "context", "", "the `LABEL` of the authorization context (default \"default\")")
	flags.StringVar(&f.bearerEnv, "bearer-env", "", "send the token in the variable `VAR`")
	flags.StringArrayVar(&f.headers, "header", nil, "send a `HEADER`, such as 'X-Api-Key: ${VAR}'; repeatable")
	flags.StringArrayVar(&f.env, "env", nil, "give a local server your `VAR`, or VAR=VALUE; repeatable")
	choiceFlag(command, &f.oauth.Grant, "oauth", "get a token by OAuth", records.GrantAuthorizationCode, records.GrantClientCredentials)
	flags.StringArrayVar(&f.oauth.Scopes, "scope", nil, "request an OAuth `SCOPE`; repeatable")
	flags.StringVar(&f.oauth.ClientID, "client-id", "", "the `ID` of a pre-registered OAuth client")
	flags.StringVar(&f.oauth.ClientSecretEnv, "client-secret-env", "", "the variable `VAR` that holds the client's secret")
	flags.BoolVar(&f.oauth.Register, "register", false, "register an OAuth client dynamically")
	flags.StringVar(&f.oauth.Resource, "oauth-resource", "", "ask for a token for this resource `URI`, or none to send no resource")
	flags.StringVar(&f.oauth.Issuer, "oauth-issuer", "", "trust the authorization server at `URL`, whatever the server names")
	flags.IntVar(&f.oauth.CallbackPort, "callback-port", 0, "receive the OAuth redirect on this `PORT`")
}

var (
	envName    = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)
	headerForm = regexp.MustCompile(`^\s*([\w.!#$%&'*+^|~-]+)\s*[:=]\s*(.*?)\s*$`)
)

func (f *credentialFlags) context() (records.Context, error) {
	context := records.Context{Label: f.label, BearerEnv: f.bearerEnv}
	for _, given := range f.env {
		name, value, hasValue := strings.Cut(given, "=")
		if !envName.MatchString(name) {
			return context, records.Invalidf("an --env does not start with a variable's name; write VAR or VAR=VALUE")
		}
		if !hasValue {
			value = string(records.Variable(name))
		}
		context.Env = with(context.Env, name, records.Template(value))
	}
	for _, given := range f.headers {
		parts := headerForm.FindStringSubmatch(given)
		if parts == nil {
			return context, records.Invalidf("a --header is not a name and a value; write it like 'X-Api-Key: ${VAR}'")
		}
		context.Headers = with(context.Headers, parts[1], records.Template(parts[2]))
	}
	oauth := f.oauth
	oauth.Scopes = strings.Fields(strings.Join(oauth.Scopes, " "))
	if oauth.Grant != "" {
		context.OAuth = &oauth
	} else if len(oauth.Scopes) > 0 || oauth.ClientID+oauth.ClientSecretEnv+oauth.Resource+oauth.Issuer != "" ||
		oauth.Register || oauth.CallbackPort != 0 {
		return context, records.Invalidf("OAuth flags were given without a grant; add --oauth authorization-code or --oauth client-credentials")
	}
	return context, nil
}

func with[V any](entries map[string]V, key string, value V) map[string]V {
	if entries == nil {
		entries = map[string]V{}
	}
	entries[key] = value
	return entries
}

// sandboxFlags say what a local server is granted.
type sandboxFlags struct {
	set         *pflag.FlagSet
	read, write []string
	hosts       []string
	network     bool
	off, reset  bool
	wrapper     string
}

func (f *sandboxFlags) register(command *cobra.Command) {
	f.set = pflag.NewFlagSet("sandbox", pflag.ContinueOnError)
	f.set.SortFlags = false
	f.set.StringArrayVar(&f.read, "allow-read", nil, "let the sandboxed server read `PATH`; repeatable")
	f.set.StringArrayVar(&f.write, "allow-write", nil, "let it write `PATH`; repeatable")
	f.set.StringArrayVar(&f.hosts, "allow-host", nil,
		"let it reach `HOST`[:PORT], port 443 by default, or *.DOMAIN; repeatable")
	f.set.BoolVar(&f.network, "allow-network", false, "let it reach any host")
	f.set.BoolVar(&f.off, "no-sandbox", false, "list it with no sandbox")
	f.set.StringVar(&f.wrapper, "wrapper", "", "put `COMMAND` before the launch, in place of the sandbox")
	f.set.BoolVar(&f.reset, "reset-sandbox", false, "drop the earlier grants and wrapper first")
	command.Flags().AddFlagSet(f.set)
}

func (f *sandboxFlags) given() (given bool) {
	f.set.VisitAll(func(flag *pflag.Flag) { given = given || flag.Changed })
	return given
}

func (f *sandboxFlags) apply(server *records.Server) error {
	sandbox := &server.Launch.Sandbox
	if f.reset {
		*sandbox = records.Sandbox{}
	}
	sandbox.Read, sandbox.Write = withPaths(sandbox.Read, f.read), withPaths(sandbox.Write, f.write)
	hosts, err := records.GrantableHosts(slices.Concat(sandbox.Hosts, f.hosts))
	if err != nil {
		return err
	}
	sandbox.Hosts = hosts
	setIfGiven(f.set, "allow-network", &sandbox.Network, f.network)
	setIfGiven(f.set, "no-sandbox", &sandbox.Off, f.off)
	wrapper, err := review.ParseLaunch(f.wrapper)
	setIfGiven(f.set, "wrapper", &sandbox.Wrapper, wrapper.Command)
	return err
}

func setIfGiven[T any](flags *pflag.FlagSet, name string, target *T, value T) {
	if flags.Changed(name) {
		*target = value
	}
}

func withPaths(paths, more []string) []string {
	for _, path := range more {
		if path != "~" && !strings.HasPrefix(path, "~/") { // Each user's own home.
			path = absolute(path)
		}
		if path != "" && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// absolute makes a path that is stored mean the same from any folder. It leaves a URL, and a path
// that starts with a variable, as they are.
func absolute(path string) string {
	if path == "" || strings.Contains(path, "://") || strings.HasPrefix(path, "${") {
		return path
	}
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}
