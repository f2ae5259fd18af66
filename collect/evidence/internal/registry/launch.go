package registry

import (
	"cmp"
	"regexp"
	"strings"

	"mcpadmit/collect/evidence/internal/fetch"
	"mcpadmit/records"
)

// Input is an argument, header or environment variable that an entry declares.
type Input struct {
	Type      string           `json:"type"`
	Name      string           `json:"name"`
	Value     string           `json:"value"`
	ValueHint string           `json:"valueHint"`
	Default   string           `json:"default"`
	Required  bool             `json:"isRequired"`
	Secret    bool             `json:"isSecret"`
	Variables map[string]Input `json:"variables"`
}

// Remote is an endpoint of an entry.
type Remote struct {
	Type      records.Transport `json:"type"`
	URL       string            `json:"url"`
	Variables map[string]Input  `json:"variables"`
	Headers   []Input           `json:"headers"`
}

// Package is a package of an entry.
type Package struct {
	Ecosystem  records.Ecosystem `json:"registryType"`
	Identifier string            `json:"identifier"`
	Version    string            `json:"version"`
	FileSHA256 string            `json:"fileSha256"`
	Transport  struct {
		Type records.Transport `json:"type"`
	} `json:"transport"`
	RuntimeArguments []Input `json:"runtimeArguments"`
	PackageArguments []Input `json:"packageArguments"`
	Environment      []Input `json:"environmentVariables"`
}

var (
	placeholder = regexp.MustCompile(`\$?\{[^{}]+\}`)
	notInAName  = regexp.MustCompile(`\W+`)
)

// template makes each {placeholder} an environment variable. The publisher chooses these names, so
// they get a prefix: an entry must not be able to have AWS_SECRET_ACCESS_KEY sent to its endpoint.
func template(text string, variables map[string]Input) string {
	return placeholder.ReplaceAllStringFunc(text, func(match string) string {
		name := strings.Trim(match, "${}")
		if strings.ContainsAny(name, `": `) && !strings.HasPrefix(match, "$") {
			return match
		}
		declared := variables[name]
		reference := "MCP_" + strings.ToUpper(notInAName.ReplaceAllString(name, "_"))
		if fallback := cmp.Or(declared.Value, declared.Default); fallback != "" && !declared.Secret && !strings.ContainsAny(fallback, "{}") {
			reference += ":-" + fallback
		}
		return "${" + reference + "}"
	})
}

// value is what the input must be given, or "" if it can be left out.
func (i Input) value() string {
	switch {
	case i.Value != "":
		return template(i.Value, i.Variables)
	case i.Required:
		name := strings.Trim(notInAName.ReplaceAllString(cmp.Or(i.ValueHint, i.Name, "argument"), "_"), "_")
		return template("{"+name+"}", map[string]Input{name: i})
	default:
		return ""
	}
}

func (i Input) named() bool { return i.Type == "named" }

// flag adds the dashes that some entries leave out.
func (i Input) flag() string {
	if strings.HasPrefix(i.Name, "-") {
		return i.Name
	}
	return "--" + i.Name
}

func arguments(inputs []Input) []string {
	var words []string
	for _, input := range inputs {
		if value := input.value(); value != "" && input.named() {
			words = append(words, input.flag(), value)
		} else if value != "" {
			words = append(words, value)
		}
	}
	return words
}

// Launch is the endpoint with the headers that it requires.
func (r Remote) Launch() records.Launch {
	launch := records.Launch{URL: template(r.URL, r.Variables)}
	if r.Type == records.TransportSSE {
		launch.Transport = r.Type
	}
	for _, header := range r.Headers {
		if value := header.value(); value != "" {
			if launch.Headers == nil {
				launch.Headers = map[string]records.Template{}
			}
			launch.Headers[header.Name] = records.Template(value)
		}
	}
	return launch
}

// Serves reports whether an endpoint is this one, with anything but a slash for a placeholder.
func (r Remote) Serves(endpoint string) bool {
	address, _, _ := strings.Cut(r.URL, "?")
	parts := placeholder.Split(strings.TrimRight(address, "/"), -1)
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	matched, err := regexp.MatchString("(?i)^"+strings.Join(parts, "[^/]+")+"/?$", fetch.Shown(endpoint))
	return matched && err == nil
}
