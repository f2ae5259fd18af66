package main

import (
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rogpeppe/go-internal/testscript"

	"mcpadmit/records/safe"
)

// serviceVariables point every outside service at the script's own loopback server.
var serviceVariables = []string{
	"MCPADMIT_CARGO_URL", "MCPADMIT_GITHUB_RAW_URL", "MCPADMIT_NPM_URL", "MCPADMIT_NUGET_URL", "MCPADMIT_OCI_URL", "MCPADMIT_OSV_URL", "MCPADMIT_PYPI_URL", "MCPADMIT_REGISTRY_URL",
}

// fileService answers with the files under a script's services folder.
func fileService(workDir string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(workDir, "services", filepath.Clean("/"+r.URL.Path)))
	})
}

func require(ts *testscript.TestScript, negated, holds bool, format string, args ...any) {
	if holds == negated {
		ts.Fatalf(format, args...)
	}
}

func readJSON(ts *testscript.TestScript, file string) (document any) {
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(file)), &document))
	return document
}

func parseValue(text string) (value any) {
	if json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	return value
}

func tokens(pointer string) []string { return slices.Collect(jsontext.Pointer(pointer).Tokens()) }

func lookUp(node any, path []string) (found []any) {
	if len(path) == 0 {
		return []any{node}
	}
	switch node := node.(type) {
	case map[string]any:
		for key, child := range node {
			if path[0] == key || path[0] == "*" {
				found = append(found, lookUp(child, path[1:])...)
			}
		}
	case []any:
		for i, child := range node {
			if path[0] == strconv.Itoa(i) || path[0] == "*" {
				found = append(found, lookUp(child, path[1:])...)
			}
		}
	}
	return found
}

func onlyValue(ts *testscript.TestScript, file, pointer string) any {
	found := lookUp(readJSON(ts, file), tokens(pointer))
	if len(found) != 1 {
		ts.Fatalf("%s has %d values at %s", file, len(found), pointer)
	}
	return found[0]
}

func jsonIs(ts *testscript.TestScript, negated bool, args []string) {
	found, want := lookUp(readJSON(ts, args[0]), tokens(args[1])), parseValue(args[2])
	matches := slices.ContainsFunc(found, func(got any) bool { return got == any(args[2]) || reflect.DeepEqual(got, want) })
	require(ts, negated, matches, "%s has %v", args[1], found)
}

func jsonLen(ts *testscript.TestScript, negated bool, args []string) {
	size := reflect.ValueOf(onlyValue(ts, args[0], args[1])).Len()
	require(ts, negated, strconv.Itoa(size) == args[2], "%s has size %d", args[1], size)
}

func jsonEnv(ts *testscript.TestScript, _ bool, args []string) {
	value := onlyValue(ts, args[0], args[1])
	text, isText := value.(string)
	if !isText {
		encoded, err := json.Marshal(value, json.Deterministic(true))
		ts.Check(err)
		text = string(encoded)
	}
	ts.Setenv(args[2], text)
}

func withValue(node any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	if list, isList := node.([]any); isList {
		for i := range list {
			if path[0] == strconv.Itoa(i) || path[0] == "*" {
				list[i] = withValue(list[i], path[1:], value)
			}
		}
		if path[0] == "-" {
			list = append(list, value)
		}
		return list
	}
	object, isObject := node.(map[string]any)
	if !isObject {
		object = map[string]any{}
	}
	object[path[0]] = withValue(object[path[0]], path[1:], value)
	return object
}

func jsonSet(ts *testscript.TestScript, _ bool, args []string) {
	encoded, err := json.Marshal(withValue(readJSON(ts, args[0]), tokens(args[1]), parseValue(args[2])), json.Deterministic(true))
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), encoded, 0o600))
}

var goEscape = regexp.MustCompile(`\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})`)

func unquoteGo(ts *testscript.TestScript, _ bool, args []string) {
	text := goEscape.ReplaceAllStringFunc(ts.ReadFile(args[0]), func(escape string) string {
		character, err := strconv.Unquote(`"` + escape + `"`)
		ts.Check(err)
		return character
	})
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o600))
}

func tame(ts *testscript.TestScript, negated bool, _ []string) {
	output := ts.ReadFile("stdout") + ts.ReadFile("stderr")
	require(ts, negated, output != "" && safe.Block(output) == output, "the output is %q", output)
}

func absent(ts *testscript.TestScript, negated bool, args []string) {
	for _, pattern := range args[1:] {
		files := []string{pattern}
		if pattern != "stdout" && pattern != "stderr" {
			if files, _ = filepath.Glob(ts.MkAbs(pattern)); len(files) == 0 {
				ts.Fatalf("no file matches %s", pattern)
			}
		}
		holds := slices.ContainsFunc(files, func(file string) bool { return strings.Contains(ts.ReadFile(file), args[0]) })
		require(ts, negated, !holds, "%s and the text %s", pattern, args[0])
	}
}
