package clientconfig

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

// connection is what the clients write to say where a server is. Other members are ignored.
type connection struct {
	Type          string `json:"type"`
	TransportType string `json:"transportType"`

	// Command is a string, a list of words, or in Zed's oldest files an object with Path.
	Command jsontext.Value `json:"command"`
	Cmd     jsontext.Value `json:"cmd"`
	Path    string         `json:"path"`
	// Args is a list, or one string.
	Args    jsontext.Value     `json:"args"`
	Env     map[string]*scalar `json:"env"`
	EnvVars []jsontext.Value   `json:"env_vars"`
	Cwd     string             `json:"cwd"`
	// These are other clients' names for the three above.
	Environment      map[string]*scalar `json:"environment"`
	Envs             map[string]*scalar `json:"envs"`
	EnvKeys          []jsontext.Value   `json:"env_keys"`
	WorkingDirectory string             `json:"working_directory"`

	URL            string             `json:"url"`
	HTTPURL        string             `json:"httpUrl"`
	ServerURL      string             `json:"serverUrl"`
	Headers        map[string]*scalar `json:"headers"`
	HTTPHeaders    map[string]*scalar `json:"http_headers"`
	EnvHTTPHeaders map[string]string  `json:"env_http_headers"`
	BearerEnv      string             `json:"bearer_token_env_var"`
	BearerToken    string             `json:"bearer_token"`
	URI            string             `json:"uri"`
	APIKey         string             `json:"apiKey"`
	Request        struct {
		Headers map[string]*scalar `json:"headers"`
	} `json:"requestOptions"`
}

// scalar is a string, or a number or truth value as the text that a process would get.
type scalar string

// UnmarshalJSON refuses arrays and objects.
func (s *scalar) UnmarshalJSON(value []byte) error {
	switch jsontext.Value(value).Kind() {
	case '{', '[', 'n':
		return errors.New("not a single value")
	case '"':
		return json.Unmarshal(value, (*string)(s))
	}
	*s = scalar(value)
	return nil
}

// templates leaves out null values, which unset a variable.
func templates(sources ...map[string]*scalar) map[string]records.Template {
	merged := map[string]records.Template{}
	for _, values := range sources {
		for name, value := range values {
			if value != nil {
				merged[name] = records.Template(*value)
			}
		}
	}
	return merged
}

// decode words a failure without the value, which may be a secret.
func decode[T any](value jsontext.Value, field string, into *T) error {
	err := json.Unmarshal(value, into)
	if err == nil {
		return nil
	}
	place := func(pointer jsontext.Pointer) string { return strings.TrimPrefix(field+string(pointer), "/") }
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("its %q has the wrong type; correct it", place(semantic.JSONPointer))
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && errors.Is(err, jsontext.ErrDuplicateName) {
		return fmt.Errorf("it has %q twice; keep one", place(syntax.JSONPointer))
	}
	return errNotUnicode
}

var errNotUnicode = errors.New("it has text that is not valid Unicode; save the file as UTF-8")

// connectionOf flattens Cline's nested transport and Zed's nested command.
func connectionOf(value jsontext.Value, entry object) (connection, error) {
	var c connection
	err := decode(value, "", &c)
	if nested := entry["transport"]; err == nil && nested.Kind() == '{' {
		err = decode(nested, "transport", &c)
	} else if c.Type == "" {
		c.Type = optional[string](nested)
	}
	if c.Command == nil {
		c.Command = c.Cmd
	}
	if nested := c.Command; err == nil && nested.Kind() == '{' {
		if err = decode(nested.Clone(), "command", &c); err == nil {
			c.Command, err = json.Marshal(c.Path)
		}
	}
	return c, err
}

// wordsOf reads a list of words, or one string, which split takes apart.
func wordsOf(value jsontext.Value, field string, split func(string) ([]string, error)) ([]string, error) {
	switch value.Kind() {
	case 0, 'n':
		return nil, nil
	case '"':
		return split(optional[string](value))
	}
	var scalars []scalar
	err := decode(value, field, &scalars)
	words := make([]string, len(scalars))
	for i, word := range scalars {
		words[i] = string(word)
	}
	return words, err
}
