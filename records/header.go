package records

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

const headerKeyword = "x-mcp-header"

// HeaderParam is an argument that an HTTP client copies into the header Mcp-Param-<Name>.
type HeaderParam struct {
	Name string
	// Keys lead from the arguments to the value.
	Keys []string
}

// HeaderProblem says why an HTTP client must drop the tool, or is "" if it may keep it.
// It can hold server text.
func (d Definition) HeaderProblem() string {
	_, problem := d.headerParams()
	return problem
}

// HeaderParams lists the tool's x-mcp-header arguments. A tool with a HeaderProblem has none.
func (d Definition) HeaderParams() []HeaderParam {
	params, _ := d.headerParams()
	return params
}

func (d Definition) headerParams() (params []HeaderParam, problem string) {
	if d.Kind != KindTool || !strings.Contains(d.Body, `"`+headerKeyword+`"`) {
		return nil, ""
	}
	fields := d.Fields()
	root, found := fields.Find(0, "inputSchema")
	if !found {
		return nil, ""
	}
	taken := map[string]bool{}
	for _, mark := range headerMarks(fields, root) {
		name, schema := fields[mark].Text, fields[mark].Parent
		keys, reachable := propertyKeys(fields.Keys(schema)[1:])
		switch {
		case fields[mark].Type != FieldString || !httpguts.ValidHeaderFieldName(name):
			problem = "is not a valid header name"
		case !reachable:
			problem = `is not on a property that "properties" alone leads to`
		case !fitsHeader(fields, schema):
			problem = "is on a property that is not a string, an integer or a boolean"
		case taken[strings.ToLower(name)]:
			problem = fmt.Sprintf("repeats the name %q", name)
		}
		if problem != "" {
			return nil, fmt.Sprintf("%s %s", fields.Path(mark), problem)
		}
		taken[strings.ToLower(name)] = true
		params = append(params, HeaderParam{name, keys})
	}
	return params, ""
}

// headerMarks finds the keyword in a schema and those inside it. A property of that name, or
// example data that holds it, is not the keyword.
func headerMarks(fields Fields, schema int) (marks []int) {
	for _, child := range fields.Children(schema) {
		switch fields[child].Key {
		case headerKeyword:
			marks = append(marks, child)
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
			for _, named := range fields.Children(child) {
				marks = append(marks, headerMarks(fields, named)...)
			}
		case "default", "const", "enum", "examples":
		default:
			marks = append(marks, headerMarks(fields, child)...)
		}
	}
	return marks
}

func propertyKeys(path []string) (keys []string, reachable bool) {
	for step := range slices.Chunk(path, 2) {
		if len(step) != 2 || step[0] != "properties" {
			return nil, false
		}
		keys = append(keys, step[1])
	}
	return keys, len(keys) > 0
}

// fitsHeader allows "null" beside a type, because a null argument is sent as no header.
func fitsHeader(fields Fields, schema int) bool {
	declared, found := fields.Find(schema, "type")
	if !found {
		return false
	}
	types, fits := []int{declared}, false
	if fields[declared].Type == FieldArray {
		types = fields.Children(declared)
	}
	for _, at := range types {
		switch fields[at].Text {
		case "string", "integer", "boolean":
			fits = true
		case "null":
		default:
			return false
		}
	}
	return fits
}
