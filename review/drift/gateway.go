package drift

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpadmit/records"
)

// searchTool is the tool that AgentCore Gateway adds for its own semantic search.
const searchTool = "x_amz_bedrock_agentcore_search"

// Unprefix turns a gateway's listing into that of one server behind it: the tools whose names
// start with prefix, without it, pinned again. All else is the gateway's own and is dropped.
func Unprefix(listing records.Listing, prefix string) (records.Listing, error) {
	var tools records.Listing
	for _, tool := range listing.Of(records.KindTool) {
		name, found := strings.CutPrefix(tool.Name, prefix)
		if !found || tool.Name == searchTool {
			continue
		}
		var members map[string]jsontext.Value
		if err := json.Unmarshal(tool.JSON(), &members); err != nil {
			return nil, err
		}
		var err error
		if members["name"], err = jsontext.AppendQuote(nil, name); err != nil {
			return nil, records.Invalidf("the prefix %q ends inside a character; give the whole prefix", prefix)
		}
		renamed, err := json.Marshal(members)
		if err == nil {
			tool, err = records.NewDefinition(records.KindTool, renamed)
		}
		if err != nil {
			return nil, err
		}
		tools = append(tools, tool)
	}
	return tools, nil
}

// Target is what a saved reply to AgentCore's GetGatewayTarget says.
type Target struct {
	Name, Status, Endpoint string
	// ListingMode is DEFAULT, for a cached catalog, or DYNAMIC.
	ListingMode string
	// LastSynchronizedAt is zero for a target that never was.
	UpdatedAt, LastSynchronizedAt time.Time
	// Static is set when the target serves a fixed schema. That is Tools, unless SchemaURI says
	// that it is kept in S3.
	Static    bool
	Tools     records.Listing
	SchemaURI string
}

// Prefix is what the gateway puts before the names of the target's tools.
func (t Target) Prefix() string { return t.Name + "___" }

type targetReply struct {
	Name               string  `json:"name"`
	Status             string  `json:"status"`
	UpdatedAt          instant `json:"updatedAt"`
	LastSynchronizedAt instant `json:"lastSynchronizedAt"`
	Configuration      struct {
		MCP struct {
			Server struct {
				Endpoint    string `json:"endpoint"`
				ListingMode string `json:"listingMode"`
				Schema      *struct {
					InlinePayload string `json:"inlinePayload"`
					S3            struct {
						URI string `json:"uri"`
					} `json:"s3"`
				} `json:"mcpToolSchema"`
			} `json:"mcpServer"`
		} `json:"mcp"`
	} `json:"targetConfiguration"`
}

// instant is an RFC 3339 time, or the seconds since 1970 that version 1 of the AWS CLI prints.
type instant struct{ time time.Time }

func (i *instant) UnmarshalJSON(value []byte) error {
	var seconds float64
	if jsontext.Value(value).Kind() != '0' {
		return json.Unmarshal(value, &i.time)
	}
	err := json.Unmarshal(value, &seconds)
	i.time = time.UnixMilli(int64(math.Round(seconds * 1000)))
	return err
}

// ParseTarget reads a saved reply to GetGatewayTarget for a target that is an MCP server.
func ParseTarget(document []byte) (Target, error) {
	const next = "save the output of `aws bedrock-agentcore-control get-gateway-target` as JSON"
	document, err := records.DecodeText(document)
	if err != nil {
		return Target{}, err
	}
	var reply targetReply
	if err := json.Unmarshal(document, &reply); err != nil {
		return Target{}, records.Invalidf("cannot read the gateway target (%v); %s", err, next)
	}
	server := reply.Configuration.MCP.Server
	if reply.Name == "" || server.Endpoint == "" {
		return Target{}, records.Invalidf("the file is not a gateway target with a name and an MCP endpoint; %s", next)
	}
	target := Target{
		Name: reply.Name, Status: reply.Status, Endpoint: server.Endpoint, ListingMode: server.ListingMode,
		UpdatedAt: reply.UpdatedAt.time.UTC(), LastSynchronizedAt: reply.LastSynchronizedAt.time.UTC(),
		Static: server.Schema != nil,
	}
	if target.ListingMode == "" {
		target.ListingMode = "DEFAULT"
	}
	if !target.Static {
		return target, nil
	}
	if target.SchemaURI = server.Schema.S3.URI; target.SchemaURI != "" {
		return target, nil
	}
	payload := bytes.TrimSpace([]byte(server.Schema.InlinePayload))
	if bytes.HasPrefix(payload, []byte("[")) {
		payload = slices.Concat([]byte(`{"tools":`), payload, []byte("}"))
	}
	snapshot, err := records.NewSnapshot([]records.Reply{{Method: records.MethodListTools, Result: payload}})
	target.Tools = snapshot.Listing
	return target, err
}
