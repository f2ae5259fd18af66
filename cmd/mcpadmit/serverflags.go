package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpadmit/records"
	"mcpadmit/review"
	"mcpadmit/scoring/index"
)

// serverFlags are the flags of add and edit. Only those that were given change anything.
type serverFlags struct {
	set                    *pflag.FlagSet
	typed                  records.Server
	registry, registryName string
	submitted, unset       []string
	credential             credentialFlags
	sandbox                sandboxFlags
}

func (f *serverFlags) register(command *cobra.Command) {
	flags, server, launch := command.Flags(), &f.typed, &f.typed.Launch
	f.set = flags
	flags.StringVar(&launch.URL, "url", "", "the `URL` of a remote server")
	flags.StringVar(&f.registry, "registry", "", "fill the server in from its `ENTRY` in the MCP Registry, NAME or NAME@VERSION")
	flags.StringVar(&f.registryName, "registry-name", "", "name its registry `ENTRY` without fetching it")
	flags.StringVar(&server.Operator, "operator", "", "who runs or publishes the server: a `NAME`")
	flags.StringVar(&server.Category, "category", "", "its `CATEGORY` in the index, such as developer")
	flags.StringVar(&server.Submitter, "submitter", "", "who asked for it: an `EMAIL`")
	flags.StringVar(&server.Team.Owner, "owner", "", "its domain owner: an `EMAIL`")
	flags.StringVar(&server.Team.Reviewer, "reviewer", "", "who is to review it: an `EMAIL`")
	flags.StringArrayVar(&server.Docs, "docs", nil, "the `URL` of a first-party page for collect to read; repeatable, and \"\" drops the earlier ones")
	flags.StringArrayVar(&f.submitted, "submitted-sha256", nil, "the set hash that the submitter claims, as `HASH` or CONTEXT=HASH; repeatable")
	flags.StringVar(&server.ClientProtocol, "client-protocol", "", "the protocol `REVISION` that your client or gateway speaks")
	f.credential.register(command)
	flags.StringVar((*string)(&launch.Transport), "transport", "", "fix the HTTP `TRANSPORT`: streamable-http or sse (default: try both)")
	flags.StringVar(&launch.TLS.CA, "ca", "", "also trust the certificates in this PEM `FILE`")
	flags.StringVar(&launch.TLS.Cert, "cert", "", "present the client certificate in this PEM `FILE`")
	flags.StringVar(&launch.TLS.Key, "key", "", "the PEM `FILE` of that certificate's key")
	flags.StringVar(&launch.Dir, "dir", "", "start the command in this `FOLDER`")
	f.sandbox.register(command)
	catalogFlags(flags, &server.Catalog)
	completeCategories(command)
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown") {
			return fmt.Errorf("%s (if it belongs to the server's command, put -- before that command)", withoutFlagValue(err))
		}
		return err
	})
}

func catalogFlags(flags *pflag.FlagSet, catalog *records.Catalog) {
	flags.StringVar(&catalog.Listing, "gateway-listing", "", "also check what a gateway serves, at this `URL` or path")
	flags.StringVar(&catalog.Prefix, "gateway-prefix", "", "the `PREFIX` that the gateway gives the server's tools")
	flags.StringVar(&catalog.BearerEnv, "gateway-bearer-env", "", "the variable `VAR` that holds the gateway's token")
	flags.StringVar(&catalog.Target, "gateway-target", "", "the `FILE` of a saved GetGatewayTarget reply")
}

func completeCategories(command *cobra.Command) {
	var names []string
	for _, category := range index.Categories() {
		names = append(names, category.Name)
	}
	completeFlag(command, "category", names...)
}

// target is the URL or command that was typed, or the zero launch.
func (f *serverFlags) target(words []string) (records.Launch, error) {
	switch {
	case len(words) == 0:
		return records.Launch{URL: f.typed.Launch.URL}, nil
	case f.typed.Launch.URL != "":
		return records.Launch{}, records.Invalidf("both --url and a command were given; a server has one of them")
	case len(words) == 1:
		// One word can be a whole command in quotes, or a URL.
		if _, err := os.Stat(words[0]); err != nil && (strings.ContainsAny(words[0], " \t") || strings.Contains(words[0], "://")) {
			return review.ParseLaunch(words[0])
		}
	}
	return review.CommandLaunch(words), nil
}

// apply changes a server as the flags and the command's words say. entry is what the registry
// gave, or the zero server.
func (f *serverFlags) apply(server *records.Server, entry records.Server, words []string) error {
	target, err := f.target(words)
	if err != nil {
		return err
	}
	if f.registry != "" {
		takeEntry(server, entry)
	}
	if target.Local() || target.URL != "" {
		server.Launch = review.Relaunch(server.Launch, target)
	}
	f.describe(server)
	for _, name := range f.unset {
		if !unset(&server.Launch, name) {
			return records.Invalidf("the launch has no variable or header named %s; `mcpadmit show %s` lists them", name, server.Name)
		}
	}
	return cmp.Or(f.authorize(server), f.sandbox.apply(server))
}

func takeEntry(server *records.Server, entry records.Server) {
	server.RegistryName, server.RegistryVersion = entry.RegistryName, entry.RegistryVersion
	server.Operator = cmp.Or(server.Operator, entry.Operator)
	if len(server.Docs) == 0 {
		server.Docs = entry.Docs
	}
	if len(server.Contexts) == 0 {
		server.Contexts = entry.Contexts
	}
	if !entry.Launch.Local() && entry.Launch.URL == "" {
		return
	}
	// What the reviewer set outranks the entry's placeholders.
	own := review.Relaunch(server.Launch, entry.Launch)
	merged := entry.Launch.For(records.Context{Env: own.Env, Headers: own.Headers})
	own.Env, own.Headers, own.Transport = merged.Env, merged.Headers, entry.Launch.Transport
	server.Launch = own
}

func unset(launch *records.Launch, name string) bool {
	before := len(launch.Env) + len(launch.Headers)
	delete(launch.Env, name)
	for header := range launch.Headers {
		if strings.EqualFold(header, name) {
			delete(launch.Headers, header)
		}
	}
	return len(launch.Env)+len(launch.Headers) < before
}

func (f *serverFlags) describe(server *records.Server) {
	typed, launch := f.typed, &server.Launch
	if typed.Launch.Transport == "http" {
		typed.Launch.Transport = records.TransportHTTP
	}
	setIfGiven(f.set, "transport", &launch.Transport, typed.Launch.Transport)
	setIfGiven(f.set, "ca", &launch.TLS.CA, absolute(typed.Launch.TLS.CA))
	setIfGiven(f.set, "cert", &launch.TLS.Cert, absolute(typed.Launch.TLS.Cert))
	setIfGiven(f.set, "key", &launch.TLS.Key, absolute(typed.Launch.TLS.Key))
	setIfGiven(f.set, "dir", &launch.Dir, absolute(typed.Launch.Dir))
	setIfGiven(f.set, "operator", &server.Operator, typed.Operator)
	setIfGiven(f.set, "category", &server.Category, typed.Category)
	setIfGiven(f.set, "submitter", &server.Submitter, typed.Submitter)
	setIfGiven(f.set, "owner", &server.Team.Owner, typed.Team.Owner)
	setIfGiven(f.set, "reviewer", &server.Team.Reviewer, typed.Team.Reviewer)
	setIfGiven(f.set, "client-protocol", &server.ClientProtocol, typed.ClientProtocol)
	setIfGiven(f.set, "gateway-listing", &server.Catalog.Listing, absolute(typed.Catalog.Listing))
	setIfGiven(f.set, "gateway-prefix", &server.Catalog.Prefix, typed.Catalog.Prefix)
	setIfGiven(f.set, "gateway-bearer-env", &server.Catalog.BearerEnv, typed.Catalog.BearerEnv)
	setIfGiven(f.set, "gateway-target", &server.Catalog.Target, absolute(typed.Catalog.Target))
	if f.set.Changed("registry-name") {
		server.RegistryName, server.RegistryVersion, _ = strings.Cut(f.registryName, "@")
	}
	for _, page := range typed.Docs {
		if page == "" {
			server.Docs = nil
		} else if !slices.Contains(server.Docs, page) {
			server.Docs = append(server.Docs, page)
		}
	}
	for _, claim := range f.submitted {
		label, hash, labelled := strings.Cut(claim, "=")
		if !labelled {
			label, hash = cmp.Or(f.credential.label, records.DefaultContext), claim
		}
		if server.SubmittedSHA256 = with(server.SubmittedSHA256, label, records.Hash(hash)); hash == "" {
			delete(server.SubmittedSHA256, label)
		}
	}
}

// authorize puts variables and headers in the launch, for every context, unless one is named.
func (f *serverFlags) authorize(server *records.Server) error {
	context, err := f.credential.context()
	if err != nil {
		return err
	}
	named := context.Label != ""
	if !named {
		server.Launch = server.Launch.For(context)
		context.Label, context.Env, context.Headers = records.DefaultContext, nil, nil
	}
	if _, exists := server.Context(context.Label); context.HasCredential() || f.set.Changed("bearer-env") || named && !exists {
		review.SetContext(server, context)
	}
	return nil
}
