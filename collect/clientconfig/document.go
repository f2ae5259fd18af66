package clientconfig

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// object is a JSON object whose members are still text. A key that is there twice has a nil value,
// because clients differ on which one counts.
type object map[string]jsontext.Value

// objectOf is nil for anything but an object.
func objectOf(value jsontext.Value) object {
	parsed := rpc.ObjectOf(value)
	if parsed == nil && (value.Kind() != '{' || !value.IsValid()) {
		return nil
	}
	members := object{}
	for _, member := range parsed {
		if members.has(member.Name) {
			member.Value = nil
		}
		members[member.Name] = member.Value
	}
	return members
}

// itemsOf gives the elements of an array, or the values of an object.
func itemsOf(list jsontext.Value) (items []jsontext.Value) {
	for _, element := range rpc.Elements(list) {
		items = append(items, element)
	}
	for _, member := range rpc.ObjectOf(list) {
		items = append(items, member.Value)
	}
	return items
}

func (o object) has(key string) bool {
	_, found := o[key]
	return found
}

func sortedKeys[V any](values map[string]V) []string { return slices.Sorted(maps.Keys(values)) }

// optional decodes a setting that is only a hint or a note. One of another type counts as absent.
func optional[T any](value jsontext.Value) T {
	var decoded, absent T
	if json.Unmarshal(value, &decoded) != nil {
		return absent
	}
	return decoded
}

var (
	serversKey    = regexp.MustCompile(`[Ss]ervers"\s*:\s*\{`)
	looksLikeYAML = regexp.MustCompile(`(?m)^\s*(---|["']?(mcpServers|mcp_servers|extensions)["']?:(\s|$))`)
	startsAsJSON  = regexp.MustCompile(`^\s*(\{|//|/\*|"mcpServers"\s*:)`)
	codeFence     = regexp.MustCompile("(?s)^\\s*```\\w*(.*)```\\s*$")
	frontMatter   = regexp.MustCompile(`(?s)^\s*(---\s.*?)\n---`)
	agentServers  = regexp.MustCompile(`(?i)mcp[_-]?servers["']?\s*:`)
	errorPosition = regexp.MustCompile(`line \d+, column \d+`)
)

func textOf(document []byte) ([]byte, error) {
	if len(document) > records.MaxListingBytes {
		return nil, fmt.Errorf("it is over the limit of %d MiB; copy its servers to a smaller file", records.MaxListingBytes>>20)
	}
	text, err := records.DecodeText(document)
	// A stray byte in a comment or another setting harms nothing. An entry that has one is refused later.
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	if !bytes.Contains(text, []byte("\n")) && bytes.Contains(text, []byte("\r")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	if fenced := codeFence.FindSubmatch(text); fenced != nil {
		text = fenced[1]
	}
	return text, err
}

// parseDocument reports a syntax error by its position alone: the parsers' words quote the file.
func parseDocument(path string, document []byte) (object, error) {
	text, err := textOf(document)
	if err != nil {
		return nil, records.Invalidf("%s: %w", path, err)
	}
	parse := parseTOML
	switch extension := filepath.Ext(path); {
	case startsAsJSON.Match(text):
		parse = parseJSONC
	case extension == ".md" && frontMatter.Match(text):
		// An agent's servers are in its front matter, which is often not strict YAML where it has none.
		text, parse = frontMatter.FindSubmatch(text)[1], parseYAML
		if !agentServers.Match(text) {
			return nil, notConfig(path)
		}
	case extension == ".yaml", extension == ".yml", extension != ".toml" && looksLikeYAML.Match(text):
		parse = parseYAML
	}
	root, err := parse(text)
	switch {
	case err == nil:
		return root, nil
	case !mentionsServers(text):
		return nil, notConfig(path)
	}
	if bytes.Contains(text, []byte("\u00a0")) {
		err = fmt.Errorf("%w, and the file has a no-break space", err)
	}
	return nil, records.Invalidf("%s: %w; correct the file and import it again", path, err)
}

func parseJSONC(text []byte) (object, error) {
	if err := checkSize(text); err != nil {
		return nil, err
	}
	// Instructions often show the member without the braces around it.
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte(`"`)) {
		text = slices.Concat([]byte("{"), text, []byte("\n}"))
	}
	// The line break ends a comment on the last line.
	standard, err := hujson.Standardize(append(text, '\n'))
	if err != nil {
		return nil, fmt.Errorf("malformed JSON at %s", errorPosition.FindString(err.Error()))
	}
	return objectOf(standard), nil
}

var serverMarks = []string{commonKey, codexKey, "mcp-servers:", `"command"`, `"mcp"`, "extensions:"}

// mentionsServers tells a broken configuration from a document of another kind.
func mentionsServers(text []byte) bool {
	return serversKey.Match(text) || slices.ContainsFunc(serverMarks, func(key string) bool {
		return bytes.Contains(text, []byte(key))
	})
}

// maxValues keeps the parsers' trees, which are far larger than their text, within memory.
const maxValues = 500_000

var errTooManyValues = errors.New("it is past the limit of 500,000 values")

// checkSize guards the JSONC parser, which has no limits of its own.
func checkSize(text []byte) error {
	depth, values := 0, 0
	for at := 0; at < len(text); at++ {
		switch rest := text[at:]; {
		case depth > records.MaxNesting:
			return fmt.Errorf("its nesting is past the limit of %d levels", records.MaxNesting)
		case values > maxValues:
			return errTooManyValues
		case rest[0] == ',':
			values++
		case rest[0] == '{' || rest[0] == '[':
			depth++
			values++
		case rest[0] == '}' || rest[0] == ']':
			depth--
		case rest[0] == '"':
			for at++; at < len(text) && text[at] != '"'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		case bytes.HasPrefix(rest, []byte("//")):
			comment, _, _ := bytes.Cut(rest, []byte("\n"))
			at += len(comment)
		case bytes.HasPrefix(rest, []byte("/*")):
			comment, _, _ := bytes.Cut(rest[2:], []byte("*/"))
			at += len(comment) + len("/**/") - 1
		}
	}
	return nil
}

// parseTOML gives Codex's settings as JSON, so that one reader serves every client.
func parseTOML(text []byte) (object, error) {
	values := 0
	for _, separator := range []byte(",.\n") {
		values += bytes.Count(text, []byte{separator})
	}
	if values > maxValues {
		return nil, errTooManyValues
	}
	var tables map[string]any
	if err := toml.Unmarshal(text, &tables); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := syntax.Position()
			return nil, fmt.Errorf("neither JSON nor valid TOML, at line %d, column %d", line, column)
		}
		return nil, errors.New("its TOML defines a key or a table twice")
	}
	root := object{}
	for key, table := range tables {
		encoded, err := json.Marshal(table, json.Deterministic(true))
		if err != nil && (key == codexKey || key == "profiles") {
			return nil, errors.New("its " + key + " hold a value that no setting takes, such as inf or nan")
		} else if err == nil {
			root[key] = encoded
		}
	}
	return root, nil
}
