// Package clientconfig reads the MCP servers out of the configuration files of MCP clients.
//
// It starts nothing and expands no variable. No result and no error holds a literal secret.
package clientconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"mcpadmit/collect/file"
	"mcpadmit/records"
)

// ErrNotConfig marks a document that configures no MCP server for any known client, such as an
// exported record, or an editor's settings without MCP. The error also matches records.ErrInvalid.
var ErrNotConfig = errors.New("not an MCP client configuration")

// File is what one configuration file says.
type File struct {
	Path string
	// Client is the product's name, such as "Claude Desktop".
	Client string
	// Entries and Problems are sorted by their list, then by label.
	Entries  []Entry
	Problems []Problem
}

// Entry is one configured server.
type Entry struct {
	// Label is the entry's key in the file. It is outside text.
	Label string
	// Project is the folder that the entry is limited to, in a file that covers several.
	Project string
	// Server has a name made from the label, a launch without secrets, and one default context.
	// Two entries of a file share a name only if one is the SameAs the other.
	Server   records.Server
	Disabled bool
	// Secrets are the variables to export before a capture: literal secrets that were taken out,
	// and values that the client would prompt for.
	Secrets []records.SecretReference
	// Gate is set if the entry runs mcpadmit's own gate.
	Gate *Gate

	// fillings has one item for each blank of the launch.
	fillings []filling
	filters  map[records.Point]toolFilter
	// literals are the hashes of the values that were taken out, by variable.
	literals map[string]records.Hash
	// written is the command word for word, with cmd /c or a bridge.
	written []string
	// unplaced is set if it has a relative path and its file belongs to no project.
	unplaced bool
}

// Problem is an entry that could not be imported. Nothing is known about what it runs.
type Problem struct {
	Label   string
	Project string
	// Reason is "cause; next step".
	Reason string
}

// Parse reads a configuration. Its content decides the client, and path only breaks a tie and
// locates the project. A bad entry becomes a Problem. Every error matches records.ErrInvalid.
func Parse(path string, document []byte) (File, error) { return (&source{path: path}).parse(document) }

// Read is Parse for a file on this machine. It adds the approvals that the client keeps in other files:
// the project's, and those of the user whose home is given, which may be "".
func Read(path, home string) (File, error) {
	document, err := file.Read(path, file.Document)
	if err != nil {
		return File{}, err
	}
	info, err := os.Stat(path)
	onDisk := err == nil && info.Mode().IsRegular() && !strings.HasPrefix(path, "/dev/")
	return (&source{path: path, home: home, onDisk: onDisk}).parse(document)
}

// source is the file that entries come from.
type source struct {
	path, home string
	onDisk     bool

	root          object
	client        client
	project       string
	commandInputs map[string]bool
	// settings are the other files that were read, and approvals what they say for each project.
	settings  map[string]object
	approvals map[string]approvals
	problems  []Problem
}

func (s *source) projectOf(in section) string { return cmp.Or(in.project, s.project) }

func (s *source) parse(document []byte) (_ File, err error) {
	if s.root, err = parseDocument(s.path, document); err != nil {
		return File{}, err
	}
	var sections []section
	switch sections, s.problems, err = sectionsOf(s.root, filepath.Ext(s.path) == ".md"); {
	case err != nil:
		return File{}, records.Invalidf("%s: %w", s.path, err)
	case len(sections) > 0:
		s.client = identify(s.path, s.root, sections)
	case s.root.has("name") && (s.root.has("packages") || s.root.has("remotes")) && !s.root.has("lockfileVersion"):
		return File{}, records.Invalidf("%s is a registry's entry, and %w; use mcpadmit add NAME --registry ENTRY", s.path, ErrNotConfig)
	case len(s.problems) == 0:
		return File{}, notConfig(s.path)
	}
	s.project, s.settings, s.approvals = projectOf(s.path, s.onDisk), map[string]object{}, map[string]approvals{}
	s.commandInputs = commandInputs(s.root)
	file, named := File{Path: s.path, Client: string(s.client)}, map[string][]Entry{}
	for _, section := range sections {
		off := section.switchedOff()
		for _, label := range sortedKeys(section.servers) {
			entry, err := s.entry(section, label)
			if err != nil {
				s.problems = append(s.problems, Problem{label, section.project, err.Error()})
				continue
			}
			entry.Disabled = entry.Disabled || off[label]
			file.Entries = append(file.Entries, distinctlyNamed(entry, named))
		}
	}
	file.Problems = s.problems
	return file, nil
}

func notConfig(path string) error {
	return records.Invalidf("%s is %w; give a file that has mcpServers, servers, mcp_servers or context_servers", path, ErrNotConfig)
}

// distinctlyNamed numbers the different servers whose labels give one name.
func distinctlyNamed(entry Entry, named map[string][]Entry) Entry {
	base := entry.Server.Name
	const mostCompared = 16 // The cost must not grow with the square of a file's size.
	for _, earlier := range named[base][:min(len(named[base]), mostCompared)] {
		if earlier.SameAs(entry) {
			return entry.Renamed(earlier.Server.Name)
		}
	}
	name := base
	for n := max(2, len(named[base])+1); len(named[name]) > 0; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	entry = entry.Renamed(name)
	named[base] = append(named[base], entry)
	if name != base {
		named[name] = append(named[name], entry)
	}
	return entry
}

// Renamed gives the server another name, and its secrets other variables with it, so that two
// servers that were configured under one label never receive each other's credential.
func (e Entry) Renamed(name string) Entry {
	oldPrefix, newPrefix := records.SecretVariable(e.Server.Name, "")+"_", records.SecretVariable(name, "")+"_"
	e.Server.Name = name
	renamed := map[string]string{}
	var references []string
	e.Secrets = slices.Clone(e.Secrets)
	for i, secret := range e.Secrets {
		if rest, generated := strings.CutPrefix(secret.Variable, oldPrefix); generated {
			e.Secrets[i].Variable, renamed[secret.Variable] = newPrefix+rest, newPrefix+rest
			references = append(references, string(records.Variable(secret.Variable)), string(records.Variable(newPrefix+rest)))
		}
	}
	literals := map[string]records.Hash{}
	for variable, hash := range e.literals {
		literals[cmp.Or(renamed[variable], variable)] = hash
	}
	e.literals = literals
	e.Server.Launch = rewritten(e.Server.Launch, strings.NewReplacer(references...).Replace)
	e.Server.Contexts = slices.Clone(e.Server.Contexts)
	for i, context := range e.Server.Contexts {
		context.BearerEnv = cmp.Or(renamed[context.BearerEnv], context.BearerEnv)
		if context.OAuth != nil {
			oauth := *context.OAuth
			oauth.ClientSecretEnv = cmp.Or(renamed[oauth.ClientSecretEnv], oauth.ClientSecretEnv)
			context.OAuth = &oauth
		}
		e.Server.Contexts[i] = context
	}
	return e
}

// rewritten is a copy of the launch with every template passed through rewrite, in a fixed order.
func rewritten(launch records.Launch, rewrite func(string) string) records.Launch {
	launch.Command, launch.Env, launch.Headers = slices.Clone(launch.Command), maps.Clone(launch.Env), maps.Clone(launch.Headers)
	for i, word := range launch.Command {
		launch.Command[i] = rewrite(word)
	}
	launch.URL, launch.Dir = rewrite(launch.URL), rewrite(launch.Dir)
	for _, values := range []map[string]records.Template{launch.Env, launch.Headers} {
		for _, name := range sortedKeys(values) {
			values[name] = records.Template(rewrite(string(values[name])))
		}
	}
	return launch
}

var (
	accent    = regexp.MustCompile(`\pM`)
	notInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)
)

// serverName leaves room for the number that tells equal names apart.
func serverName(label string) string {
	const longest, separators = 56, "._-"
	label = norm.NFKD.String(label)
	name := strings.TrimLeft(notInName.ReplaceAllString(accent.ReplaceAllString(label, ""), "-"), separators)
	return cmp.Or(strings.TrimRight(name[:min(len(name), longest)], separators), "server-"+records.HashOf([]byte(label)).Short())
}
