package admission

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"mcpadmit/records"
)

// GrantKind is what a grant lets a server do.
type GrantKind string

// The kinds of grant. Each but GrantNetwork, which is any host, has a value.
const (
	GrantRead    GrantKind = "read"
	GrantWrite   GrantKind = "write"
	GrantHost    GrantKind = "host"
	GrantNetwork GrantKind = "network"
)

// Grant is one thing that a server in the built-in sandbox may do, or is proposed to.
type Grant struct {
	Kind    GrantKind `json:"kind"`
	Value   string    `json:"value"`
	Granted bool      `json:"granted"`
	// Why says where a proposal comes from.
	Why string `json:"why,omitzero"`
}

// WorksheetGrant changes a grant only if Allow is set, so that an old worksheet undoes no later edit.
type WorksheetGrant struct {
	Grant `json:",inline"`
	Allow *bool `json:"allow"`
}

// grants lists what is granted and what is proposed, by kind. It is nil without the built-in sandbox.
func (c *Case) grants() (grants []Grant) {
	if !c.facts.WantsBuiltIn() {
		return nil
	}
	sandbox := c.Server.Launch.Sandbox
	add := func(kind GrantKind, granted []string, proposed []Grant) {
		for _, grant := range proposed {
			grant.Granted = slices.Contains(granted, grant.Value)
			grants = append(grants, grant)
		}
		for _, value := range granted {
			if !slices.ContainsFunc(proposed, func(grant Grant) bool { return grant.Value == value }) {
				grants = append(grants, Grant{Kind: kind, Value: value, Granted: true})
			}
		}
	}
	var folders []Grant
	for _, folder := range c.facts.Sandbox.DataFolders {
		folders = append(folders, Grant{Kind: GrantWrite, Value: folder, Why: "named in its launch"})
	}
	add(GrantRead, sandbox.Read, nil)
	add(GrantWrite, sandbox.Write, folders)
	add(GrantHost, sandbox.Hosts, c.proposedHosts())
	return append(grants, Grant{Kind: GrantNetwork, Granted: sandbox.Network})
}

// maxProposedHosts limits the list, since code can hold a long table of addresses that it never uses.
const maxProposedHosts = 12

// proposedHosts are the likeliest first. The server chose some of them, so none is granted unasked.
func (c *Case) proposedHosts() (hosts []Grant) {
	propose := func(text, why string) {
		host, err := records.ParseHost(text)
		if err == nil && !strings.HasPrefix(host.Name, "*") && len(hosts) < maxProposedHosts &&
			!slices.ContainsFunc(hosts, func(grant Grant) bool { return grant.Value == host.String() }) {
			hosts = append(hosts, Grant{Kind: GrantHost, Value: host.String(), Why: why})
		}
	}
	proposeRefused := func(refused []records.RefusedHost, why string) {
		for _, refusal := range refused {
			if refusal.Reason == "" {
				propose(refusal.Host, why)
			}
		}
	}
	for _, host := range hostsNamedBy(c.Server.Launch) {
		propose(host, "named in its launch")
	}
	if usage := c.Usage(); usage != nil {
		proposeRefused(usage.RefusedHosts, "refused in use")
	}
	for _, context := range c.admitted() {
		proposeRefused(context.Snapshot.RefusedHosts, "refused at capture")
	}
	if c.Code != nil {
		for _, ability := range c.Code.Abilities {
			if ability.Kind == "host" && !records.IsLoopback(ability.Value) { // That is mostly where it would listen.
				propose(ability.Value, "named in its code")
			}
		}
	}
	return hosts
}

var (
	anyURL       = regexp.MustCompile(`[a-z][a-z+]*://[^\s"',]+`)
	defaultPorts = map[string]string{
		"http": "80", "ws": "80",
		"postgres": "5432", "postgresql": "5432", "mysql": "3306", "redis": "6379", "mongodb": "27017",
	}
)

func hostsNamedBy(launch records.Launch) (hosts []string) {
	words := slices.Clone(launch.Command)
	for _, name := range slices.Sorted(maps.Keys(launch.Env)) {
		words = append(words, string(launch.Env[name]))
	}
	// A password has become a variable, which a URL cannot hold.
	filled, _ := records.Template(strings.Join(words, " ")).Expand(func(string) (string, bool) { return "", true })
	for _, address := range anyURL.FindAllString(filled, -1) {
		if parsed, err := url.Parse(address); err == nil {
			port := cmp.Or(parsed.Port(), defaultPorts[parsed.Scheme], "443")
			hosts = append(hosts, net.JoinHostPort(parsed.Hostname(), port))
		}
	}
	return hosts
}

// SetGrant gives a grant or takes it away.
func SetGrant(sandbox *records.Sandbox, grant Grant) error {
	list := map[GrantKind]*[]string{
		GrantRead: &sandbox.Read, GrantWrite: &sandbox.Write, GrantHost: &sandbox.Hosts,
	}[grant.Kind]
	value := strings.TrimSpace(grant.Value)
	switch {
	case grant.Kind == GrantNetwork:
		sandbox.Network = grant.Granted
		return nil
	case list == nil:
		return records.Invalidf("%q is not a kind of grant; use read, write, host or network", grant.Kind)
	case !grant.Granted:
		*list = slices.DeleteFunc(slices.Clone(*list), func(other string) bool { return other == value })
		return nil
	case grant.Kind == GrantHost:
		hosts, err := records.GrantableHosts([]string{value})
		if err != nil {
			return err
		}
		value = hosts[0]
	case !fullPath.MatchString(value):
		return records.Invalidf("the path %q would depend on where the gate starts; "+
			"begin it with /, ~/ or ${VAR}", value)
	}
	if !slices.Contains(*list, value) {
		*list = append(*list, value)
	}
	return nil
}

var fullPath = regexp.MustCompile(`^(/|~/|~$|\$\{)`)
