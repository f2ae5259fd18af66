package wire

import (
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"

	"mcpadmit/collect/wire/rpc"
	"mcpadmit/records"
)

// mirrorHeaders copies the parts of a modern request that an HTTP intermediary may route by.
func mirrorHeaders(method string, params rpc.Object, mirrored []records.HeaderParam) http.Header {
	header := http.Header{}
	switch method {
	case rpc.MethodCallTool, rpc.MethodGetPrompt:
		header.Set("Mcp-Name", headerValue(params.Text("name")))
	case rpc.MethodReadResource:
		header.Set("Mcp-Name", headerValue(params.Text("uri")))
	}
	for _, param := range mirrored {
		parent, key := params, "arguments"
		for _, next := range param.Keys {
			parent, key = parent.Object(key), next
		}
		switch value := string(parent.Get(key)); {
		case value == "true" || value == "false":
			header.Set("Mcp-Param-"+param.Name, value)
		case strings.HasPrefix(value, `"`):
			header.Set("Mcp-Param-"+param.Name, headerValue(parent.Text(key)))
		default:
			if number, err := strconv.ParseFloat(value, 64); err == nil {
				header.Set("Mcp-Param-"+param.Name, strconv.FormatFloat(number, 'f', -1, 64))
			}
		}
	}
	return header
}

func headerValue(text string) string {
	const opening, closing = "=?base64?", "?="
	looksWrapped := strings.HasPrefix(text, opening) && strings.HasSuffix(text, closing)
	if looksWrapped || text != strings.TrimSpace(text) ||
		strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return opening + base64.StdEncoding.EncodeToString([]byte(text)) + closing
	}
	return text
}
