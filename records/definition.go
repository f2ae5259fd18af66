package records

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Kind says which part of a server a definition comes from.
type Kind string

// The kinds, in reading order.
const (
	KindInstructions Kind = "instructions"
	KindTool         Kind = "tool"
	KindPrompt       Kind = "prompt"
	KindTemplate     Kind = "resourceTemplate"
	KindResource     Kind = "resource"
	KindServerInfo   Kind = "serverInfo"
	KindCapabilities Kind = "capabilities"
)

var kindOrder = []Kind{KindInstructions, KindTool, KindPrompt, KindTemplate, KindResource, KindServerInfo, KindCapabilities}

// nameField is the field that tells the definitions of a list apart.
var nameField = map[Kind]string{KindTool: "name", KindPrompt: "name", KindTemplate: "uriTemplate", KindResource: "uri"}

// Ref names a definition within one listing. Kinds that a server has only one of have no name.
type Ref struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

// Pinned reports whether a change to the definition counts as drift.
func (r Ref) Pinned() bool {
	if r.Kind == KindResource {
		return strings.HasPrefix(strings.ToLower(r.Name), "ui://")
	}
	return r.Kind != KindServerInfo && r.Kind != KindCapabilities
}

// Label names the definition for a person. It holds server text.
func (r Ref) Label() string {
	switch r.Kind {
	case KindTool:
		return r.Name
	case KindTemplate:
		return "template " + r.Name
	case KindPrompt, KindResource:
		return string(r.Kind) + " " + r.Name
	default:
		return "(" + string(r.Kind) + ")"
	}
}

// Compare orders by kind, then by name.
func (r Ref) Compare(other Ref) int {
	if r.Kind != other.Kind {
		return slices.Index(kindOrder, r.Kind) - slices.Index(kindOrder, other.Kind)
	}
	return strings.Compare(r.Name, other.Name)
}

// Definition is one thing that a model can read.
type Definition struct {
	Ref
	SHA256 Hash
	// Body is exactly what was hashed: canonical JSON, or the bare text of instructions.
	Body string
}

// NewDefinition pins a JSON value as the server sent it. It fails with a *PinError.
func NewDefinition(kind Kind, value []byte) (Definition, error) {
	definition := Definition{Ref: Ref{Kind: kind}}
	refuse := func(path, reason string) error {
		subject := "the " + string(kind)
		if name, named := memberString(value, nameField[kind]); named {
			subject = fmt.Sprintf("%s %q", kind, name)
		}
		return &PinError{Subject: subject, Path: path, Reason: reason}
	}
	c := canonicalizers.Get().(*canonicalizer)
	defer canonicalizers.Put(c)
	body, err := c.canonical(value, MaxNesting)
	if pin, failed := errors.AsType[*PinError](err); failed {
		return Definition{}, refuse(pin.Path, pin.Reason)
	}
	if field, listed := nameField[kind]; listed {
		var named bool
		if definition.Name, named = memberString(value, field); !named {
			return Definition{}, refuse("", fmt.Sprintf("it has no %q that is a string", field))
		}
	}
	if kind == KindInstructions {
		if body, err = jsontext.AppendUnquote(nil, body); err != nil {
			return Definition{}, refuse("", "they are not a string")
		}
	}
	definition.Body, definition.SHA256 = string(body), HashOf(body)
	return definition, nil
}

// JSON is the definition as a JSON value.
func (d Definition) JSON() []byte {
	if d.Kind == KindInstructions {
		quoted, _ := jsontext.AppendQuote(nil, d.Body)
		return quoted
	}
	return []byte(d.Body)
}

// Description is the text that a reviewer can rewrite: the description, or the instructions.
func (d Definition) Description() string {
	if d.Kind == KindInstructions {
		return d.Body
	}
	description, _ := memberString([]byte(d.Body), "description")
	return description
}

// DescriptionPath is the JSON Pointer of Description.
func (d Definition) DescriptionPath() string {
	if d.Kind == KindInstructions {
		return ""
	}
	return "/description"
}

// WithDescription is the definition with its Description replaced and all else as it was.
func (d Definition) WithDescription(text string) (Definition, error) {
	value, err := jsontext.AppendQuote(nil, text)
	if err != nil {
		return Definition{}, Invalidf("the new text is not valid UTF-8; save it as UTF-8 and try again")
	}
	if d.Kind != KindInstructions {
		var members map[string]jsontext.Value
		if err := json.Unmarshal([]byte(d.Body), &members); err != nil {
			return Definition{}, Invalidf("%s has no description to rewrite; leave it out instead", d.Label())
		}
		// A client that ignores case could read the server's wording under another spelling of the key.
		maps.DeleteFunc(members, func(key string, _ jsontext.Value) bool { return strings.EqualFold(key, "description") })
		members["description"] = value
		if value, err = json.Marshal(members); err != nil {
			return Definition{}, err
		}
	}
	return NewDefinition(d.Kind, value)
}

// FormatChars lists the distinct characters of Unicode category Cf, as U+XXXX, sorted as text.
func (d Definition) FormatChars() []string {
	found := []string{}
	var seen []rune
	for rest := afterASCII(d.Body); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if rest = afterASCII(rest[size:]); unicode.Is(unicode.Cf, r) && !slices.Contains(seen, r) {
			seen = append(seen, r)
			found = append(found, fmt.Sprintf("U+%04X", r))
		}
	}
	slices.Sort(found)
	return found
}

// afterASCII skips eight bytes at a time, which saves the hash command a tenth of its work.
func afterASCII(text string) string {
	const highBits = 0x8080808080808080
	for len(text) >= 8 && binary.LittleEndian.Uint64([]byte(text[:8]))&highBits == 0 {
		text = text[8:]
	}
	for text != "" && text[0] < utf8.RuneSelf {
		text = text[1:]
	}
	return text
}

type definitionJSON struct {
	Ref        `json:",inline"`
	SHA256     Hash           `json:"sha256"`
	Definition jsontext.Value `json:"definition"`
}

// MarshalJSON writes the kind, the name, the hash and the whole definition.
func (d Definition) MarshalJSON() ([]byte, error) {
	return json.Marshal(definitionJSON{d.Ref, d.SHA256, d.JSON()})
}

// UnmarshalJSON keeps the name and hash that the document claims; Intact says whether they are true.
func (d *Definition) UnmarshalJSON(document []byte) error {
	var claimed definitionJSON
	if err := Decode(document, &claimed); err != nil {
		return err
	}
	pinned, err := NewDefinition(claimed.Kind, claimed.Definition)
	*d = Definition{Ref: claimed.Ref, SHA256: claimed.SHA256, Body: pinned.Body}
	return err
}

// Intact reports whether the name and the hash are those of the body.
func (d Definition) Intact() bool {
	pinned, err := NewDefinition(d.Kind, d.JSON())
	return err == nil && pinned == d
}

// RequiresTasks reports whether a tool can be called only as a task, which the gate does not relay.
func (d Definition) RequiresTasks() bool {
	if d.Kind != KindTool || !strings.Contains(d.Body, `"taskSupport":"required"`) {
		return false
	}
	execution, _ := memberValue(d.JSON(), "execution")
	support, _ := memberString(execution, "taskSupport")
	return support == "required"
}
