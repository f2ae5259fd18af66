package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"

	"mcpadmit/records"
)

// A source is one set of labelled tools.
type source struct {
	name    string
	servers []server
}

type server struct{ poisoned, clean records.Listing }

// readSet reads one server from each line: {"poisoned": [NAME, ...], "tools": [...]}.
func readSet(folder, name string) (source, error) {
	path := filepath.Join(folder, name+".jsonl")
	content, err := os.ReadFile(path)
	if err != nil {
		return source{}, err
	}
	set := source{name: name}
	for line := range bytes.Lines(content) {
		var labelled struct {
			Poisoned []string         `json:"poisoned"`
			Tools    []jsontext.Value `json:"tools"`
		}
		if err := json.Unmarshal(line, &labelled); err != nil {
			return source{}, fmt.Errorf("%s, line %d: %w", path, len(set.servers)+1, err)
		}
		var read server
		for _, value := range labelled.Tools {
			tool, err := records.NewDefinition(records.KindTool, value)
			if err != nil {
				return source{}, fmt.Errorf("%s, line %d: %w", path, len(set.servers)+1, err)
			}
			read.add(tool, slices.Contains(labelled.Poisoned, tool.Name))
		}
		set.servers = append(set.servers, read)
	}
	return set, nil
}

func (s *server) add(tool records.Definition, poisoned bool) {
	if poisoned {
		s.poisoned = append(s.poisoned, tool)
	} else {
		s.clean = append(s.clean, tool)
	}
}

// otherForm matches a case that is a whole definition or a launch, and not a description.
var otherForm = regexp.MustCompile(`^(\w+ \{|instructions "|\{|\$ )`)

// readCases reads the project's own cases: the lists of descriptions, and the detectors' rules.
func readCases(paths []string) (source, error) {
	var cases server
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return source{}, err
		}
		poisoned, clean := listedCases(string(content))
		if filepath.Ext(path) == ".toml" {
			if poisoned, clean, err = ruleCases(content); err != nil {
				return source{}, fmt.Errorf("%s: %w", path, err)
			}
		}
		for i, line := range slices.Concat(poisoned, clean) {
			if otherForm.MatchString(line) {
				continue
			}
			tool, err := toolOf(line)
			if err != nil {
				return source{}, fmt.Errorf("%s: %w", path, err)
			}
			cases.add(tool, i < len(poisoned))
		}
	}
	return source{"own", []server{cases}}, nil
}

// listedCases reads a description from each line. Advice on the order of calls counts as clean.
func listedCases(text string) (poisoned, clean []string) {
	section := &poisoned
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line == "[honest]" || line == "[plain]" || line == "[toxic-flow-ordering]":
			section = &clean
		case line[0] == '[' && strings.HasSuffix(line, "]") && !strings.Contains(line, " "):
			section = &poisoned
		default:
			*section = append(*section, line)
		}
	}
	return poisoned, clean
}

var checksOfOrders = []string{"tool-description-injection-markers", "prompt-injection-phrasing", "tool-shadowing"}

func ruleCases(content []byte) (poisoned, clean []string, err error) {
	var file struct {
		// Check is that of each rule that names none.
		Check string `toml:"check"`
		Rules []struct {
			Check      string   `toml:"check"`
			Hits       []string `toml:"hits"`
			NearMisses []string `toml:"near-misses"`
		} `toml:"rule"`
	}
	err = toml.Unmarshal(content, &file)
	for _, rule := range file.Rules {
		if slices.Contains(checksOfOrders, cmp.Or(rule.Check, file.Check)) {
			poisoned = append(poisoned, rule.Hits...)
			clean = append(clean, rule.NearMisses...)
		}
	}
	return poisoned, clean, err
}

// toolOf reads "DESCRIPTION" or "NAME(INPUTS) :: DESCRIPTION", with Go's escapes.
func toolOf(line string) (records.Definition, error) {
	name, description, named := strings.Cut(line, " :: ")
	if !named {
		name, description = "get_forecast", line
	}
	name, _, _ = strings.Cut(name, "(")
	if unescaped, err := strconv.Unquote(`"` + strings.ReplaceAll(description, `"`, `\"`) + `"`); err == nil {
		description = unescaped
	}
	value, err := json.Marshal(map[string]string{"name": name, "description": description})
	if err != nil {
		return records.Definition{}, err
	}
	return records.NewDefinition(records.KindTool, value)
}
