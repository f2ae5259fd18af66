package sarif

import (
	"bytes"
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

// File is a file of saved replies.
type File struct {
	Path string
	Text []byte
}

// naming matches the member that names a definition, or that is the instructions.
var naming = regexp.MustCompile(`"(?:(name|uri|uriTemplate)"\s*:\s*("(?:[^"\\]|\\.)*")|instructions"\s*:\s*")`)

func placeKey(kind records.Kind, name string) string {
	if kind == records.KindInstructions {
		return "instructions"
	}
	return "name " + name
}

// locate finds the first line that gives each name, by placeKey.
func locate(files []File) map[string]physicalLocation {
	places := map[string]physicalLocation{}
	for _, file := range files {
		artifact, line, counted := artifactLocation{uriOf(file.Path)}, 1, 0
		for _, match := range naming.FindAllSubmatchIndex(file.Text, -1) {
			line += bytes.Count(file.Text[counted:match[0]], []byte("\n"))
			counted = match[0]
			key := placeKey(records.KindInstructions, "")
			if match[4] >= 0 {
				name, _ := jsontext.AppendUnquote(nil, file.Text[match[4]:match[5]])
				key = placeKey(records.KindTool, string(name))
			}
			if _, found := places[key]; !found {
				places[key] = physicalLocation{artifact, region{line}}
			}
		}
	}
	return places
}
