package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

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

// readCases reads files that have a description on each line, under a heading in brackets.
// Those under [honest] and [plain] are clean.
func readCases(name string, paths []string) (source, error) {
	var cases server
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return source{}, err
		}
		section := ""
		for line := range strings.Lines(string(content)) {
			line = strings.TrimSpace(line)
			if line == "" || line[0] == '#' {
				continue
			}
			if line[0] == '[' && strings.HasSuffix(line, "]") && !strings.Contains(line, " ") {
				section = line
				continue
			}
			tool, err := toolOf(line)
			if err != nil {
				return source{}, fmt.Errorf("%s: %w", path, err)
			}
			cases.add(tool, section != "[honest]" && section != "[plain]")
		}
	}
	return source{name, []server{cases}}, nil
}

// toolOf reads "DESCRIPTION" or "NAME :: DESCRIPTION", with Go's escapes.
func toolOf(line string) (records.Definition, error) {
	name, description, named := strings.Cut(line, " :: ")
	if !named {
		name, description = "get_forecast", line
	}
	if unescaped, err := strconv.Unquote(`"` + strings.ReplaceAll(description, `"`, `\"`) + `"`); err == nil {
		description = unescaped
	}
	value, err := json.Marshal(map[string]string{"name": name, "description": description})
	if err != nil {
		return records.Definition{}, err
	}
	return records.NewDefinition(records.KindTool, value)
}
