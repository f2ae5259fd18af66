package clientconfig

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// section is one map from labels to entries.
type section struct {
	servers object
	// client is set where the map's place is one client's own.
	client  client
	project string
	// holder is the object that has the map, and beside it the lists that switch servers off.
	holder object
}

// serverList matches the keys under which clients keep servers, at any depth.
var serverList = regexp.MustCompile(`(?i)^(\w+\.|managed)?(mcp[_.-]?|context_|modelContextProtocol)servers$`)

// deepestList is far below any client's list, and bounds how often a document is read.
const deepestList = 8

// finder collects the server lists of a document.
type finder struct {
	sections []section
	// skipped are the places that look like a list and were not read.
	skipped []Problem
	// inAgent is set for an agent's definition, which can refer by label to servers that are defined elsewhere.
	inAgent bool
}

func sectionsOf(root object, inAgent bool) ([]section, []Problem, error) {
	f := finder{inAgent: inAgent}
	if err := f.object(root, nil); err != nil {
		return nil, nil, err
	}
	if len(f.sections) == 0 && isBareMap(root) {
		return []section{{servers: root, client: copilotCLI}}, nil, nil
	}
	return f.sections, f.skipped, nil
}

func (f *finder) object(holder object, path []string) error {
	for _, key := range sortedKeys(holder) {
		if err := f.member(holder, append(slices.Clip(path), key)); err != nil {
			return err
		}
	}
	return nil
}

func (f *finder) member(holder object, path []string) error {
	key, place := path[len(path)-1], strings.Join(path, ".")
	value := holder[key]
	add := func(servers object, owner client) {
		found := section{servers: servers, client: owner, holder: holder}
		if len(path) == 3 && path[0] == "projects" {
			found.client, found.project = claudeCode, path[1]
		}
		f.sections = append(f.sections, found)
	}
	isVSCode := place == "servers" || place == "mcp.servers" || strings.HasSuffix(place, ".mcp.servers")
	switch {
	case value == nil && (isVSCode || serverList.MatchString(key) || place == "mcp"),
		value == nil && path[0] == "projects" && len(path) < 3:
		return fmt.Errorf("it has %q twice; merge the two", place)
	// Clients differ on which of the two counts, and a setting with a dot in its name holds no list.
	case value == nil && path[0] != "mcp" && !strings.Contains(key, "."):
		f.skip(place, "it is there twice, and may hold servers; merge the two")
	case value.Kind() == 'n':
	// A list under "servers" belongs to some other format, such as our own list --json.
	case isVSCode && value.Kind() == '{' && !connects(value):
		add(objectOf(value), vsCode)
	case serverList.MatchString(key):
		servers, owner := listOf(value)
		switch {
		case servers != nil:
			add(servers, cmp.Or(map[string]client{codexKey: codex, "context_servers": zed}[key], owner))
		case optional[string](value) == "./.mcp.json": // A plugin's usual file, which is found by itself.
		case len(path) == 1 && !f.inAgent && !strings.HasSuffix(optional[string](value), ".json"):
			return fmt.Errorf("its %q is not an object; write it as a map from names to servers", key)
		case value.Kind() != '[': // A list of labels refers to servers that are defined elsewhere.
			f.skip(place, "it is not a list of servers; if it names a file, import that file")
		}
	case place == "extensions" && len(gooseServers(value)) > 0:
		add(gooseServers(value), goose)
	case place == "mcp.serverCommand":
		add(object{"mcp": slices.Concat([]byte(`{"command":`), value, []byte("}"))}, geminiCLI)
	case place == "server.mcp_config":
		add(object{"": value}, claudeDesktop)
	case len(path) == 2 && path[0] == "mcp" && (value == nil || connects(value)):
		add(object{key: value}, openCode)
	default:
		return f.search(value, path)
	}
	return nil
}

func (f *finder) skip(place, reason string) {
	f.skipped = append(f.skipped, Problem{Label: place, Reason: reason})
}

func (f *finder) search(value jsontext.Value, path []string) error {
	// An escape could spell any key.
	mayHaveList := len(path) == 1 || bytes.Contains(value, []byte("ervers\"")) || bytes.Contains(value, []byte(`\u00`))
	switch {
	case !mayHaveList:
	case len(path) >= deepestList:
		if serversKey.Match(value) {
			f.skip(strings.Join(path, "."), "it has servers that are nested too deeply; move them up")
		}
	case value.Kind() == '[':
		items := object{}
		for i, item := range itemsOf(value) {
			items[strconv.Itoa(i)] = item
		}
		return f.object(items, path)
	default:
		return f.object(objectOf(value), path)
	}
	return nil
}

// listOf reads a map of servers, Continue's list in which each has a name, or Claude Code's list of
// maps and labels. It is nil for anything else, and for a list that has only labels.
func listOf(value jsontext.Value) (object, client) {
	if value.Kind() != '[' {
		return objectOf(value), ""
	}
	servers, owner, items := object{}, continueDev, itemsOf(value)
	for i, item := range items {
		if item.Kind() == '"' {
			continue
		}
		entry := objectOf(item)
		label := cmp.Or(optional[string](entry["name"]), optional[string](entry["uses"]), fmt.Sprint("server-", i+1))
		if keys := sortedKeys(entry); len(keys) == 1 && keys[0] != "transport" && connects(entry[keys[0]]) {
			label, item, owner = keys[0], entry[keys[0]], claudeCode
		}
		if servers.has(label) {
			item = nil
		}
		servers[label] = item
	}
	if len(servers) == 0 && len(items) > 0 {
		return nil, ""
	}
	return servers, owner
}

// gooseServers leaves out the extensions that are part of Goose, and what other programs keep under that key.
func gooseServers(value jsontext.Value) object {
	servers, _ := listOf(value)
	for label, entry := range servers {
		fields := objectOf(entry)
		if entry != nil && !connects(entry) && !fields.has("code") && !fields.has("config") {
			delete(servers, label)
		}
	}
	return servers
}

// connects reports whether a value is an entry, and not a map of entries or of settings.
func connects(value jsontext.Value) bool {
	entry := objectOf(value)
	return slices.ContainsFunc([]string{"command", "url", "cmd", "uri"}, func(key string) bool {
		return entry.has(key) && entry[key].Kind() != '{'
	})
}

// isBareMap recognises Copilot CLI's project file, which has labels at its top level.
func isBareMap(root object) bool {
	delete(root, "$schema")
	found := false
	for _, value := range root {
		if value.Kind() != '{' {
			return false
		}
		found = found || connects(value)
	}
	return found
}

// switchedOff has the labels that lists beside the section switch off.
func (s section) switchedOff() map[string]bool {
	gemini, off := objectOf(s.holder["mcp"]), map[string]bool{}
	if allowed := optional[[]string](gemini["allowed"]); len(allowed) > 0 {
		for label := range s.servers {
			off[label] = true
		}
		for _, label := range allowed {
			off[label] = false
		}
	}
	disabled, excluded := optional[[]string](s.holder["disabledMcpServers"]), optional[[]string](gemini["excluded"])
	for _, label := range slices.Concat(disabled, excluded) {
		off[label] = true
	}
	return off
}
