package clientconfig

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"mcpadmit/records"
)

// maxYAMLBytes bounds a document with its aliases filled in, and the parser's tree, which is far larger.
const maxYAMLBytes = 2 << 20

var (
	yamlLine     = regexp.MustCompile(`line \d+`)
	errYAMLLimit = fmt.Errorf("it is past YAML's limit of %d MiB or %d levels", maxYAMLBytes>>20, records.MaxNesting)
)

// parseYAML gives a document as JSON. It walks the nodes, because decoding would change a value such as
// 1.10 or 2027-01-01, and refuse the whole file for one repeated key.
func parseYAML(text []byte) (object, error) {
	if len(text) > maxYAMLBytes {
		return nil, errYAMLLimit
	}
	var document, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil && bytes.Contains(text, []byte("\n\t")) {
		return nil, errors.New("it is indented with tabs, where YAML takes only spaces")
	} else if err != nil {
		return nil, fmt.Errorf("malformed YAML at %s", yamlLine.FindString(err.Error()+" line 1"))
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || second.Content[0].Tag != "!!null") {
		return nil, errors.New("it has a second YAML document")
	}
	var w yamlWriter
	w.value(document.Content[0], 0)
	if w.pastLimit {
		return nil, errYAMLLimit
	}
	return objectOf(w.json), nil
}

type yamlWriter struct {
	json      []byte
	steps     int
	pastLimit bool
}

func (w *yamlWriter) stops(depth int) bool {
	w.steps++
	w.pastLimit = w.pastLimit || depth > records.MaxNesting || len(w.json)+w.steps > 2*maxYAMLBytes
	return w.pastLimit
}

func (w *yamlWriter) value(node *yaml.Node, depth int) {
	switch {
	case w.stops(depth):
	case node.Kind == yaml.AliasNode:
		w.value(node.Alias, depth+1)
	case node.Kind == yaml.MappingNode:
		w.json = append(w.json, '{')
		w.members(node, map[string]bool{}, depth+1)
		w.json = append(bytes.TrimSuffix(w.json, []byte(",")), '}')
	case node.Kind == yaml.SequenceNode:
		w.json = append(w.json, '[')
		for _, item := range node.Content {
			w.value(item, depth+1)
			w.json = append(w.json, ',')
		}
		w.json = append(bytes.TrimSuffix(w.json, []byte(",")), ']')
	case node.Tag == "!!null":
		w.json = append(w.json, "null"...)
	case node.Tag == "!!bool" && node.Value != "":
		w.json = fmt.Append(w.json, node.Value[0] == 't' || node.Value[0] == 'T')
	default:
		w.json, _ = jsontext.AppendQuote(w.json, node.Value) // The text is valid UTF-8.
	}
}

// members writes a mapping's own keys, and then those that "<<" merges in and that are not taken.
func (w *yamlWriter) members(node *yaml.Node, taken map[string]bool, depth int) {
	var merged []*yaml.Node
	switch {
	case w.stops(depth):
	case node.Kind == yaml.AliasNode:
		merged = append(merged, node.Alias)
	case node.Kind == yaml.SequenceNode:
		merged = node.Content
	default:
		var own []string
		for i := 0; i+1 < len(node.Content) && !w.stops(depth); i += 2 {
			key, value := node.Content[i], node.Content[i+1]
			if key.Kind == yaml.AliasNode {
				key = key.Alias
			}
			if key.Tag == "!!merge" {
				merged = append(merged, value)
			} else if !taken[key.Value] {
				own = append(own, key.Value)
				w.json, _ = jsontext.AppendQuote(w.json, key.Value)
				w.json = append(w.json, ':')
				w.value(value, depth)
				w.json = append(w.json, ',')
			}
		}
		for _, key := range own {
			taken[key] = true
		}
	}
	for _, other := range merged {
		w.members(other, taken, depth+1)
	}
}
