package rpc

import "strings"

// Modern is the revision without a handshake. NewestLegacy is the last that has one.
const (
	Modern       = "2026-07-28"
	NewestLegacy = "2025-11-25"
)

// Revisions lists the protocol revisions, newest first.
func Revisions() []string {
	return []string{Modern, NewestLegacy, "2025-06-18", "2025-03-26", "2024-11-05"}
}

// The keys of _meta that take the place of a handshake in the modern revision.
const (
	MetaVersion      = "io.modelcontextprotocol/protocolVersion"
	MetaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	MetaClientInfo   = "io.modelcontextprotocol/clientInfo"
	MetaServerInfo   = "io.modelcontextprotocol/serverInfo"
	MetaSubscription = "io.modelcontextprotocol/subscriptionId"
)

// Methods beyond those of a listing.
const (
	MethodInitialized  = "notifications/initialized"
	MethodCancelled    = "notifications/cancelled"
	MethodPing         = "ping"
	MethodListen       = "subscriptions/listen"
	MethodAcknowledged = "notifications/subscriptions/acknowledged"
	MethodCallTool     = "tools/call"
	MethodGetPrompt    = "prompts/get"
	MethodReadResource = "resources/read"
	MethodSubscribe    = "resources/subscribe"
	MethodUnsubscribe  = "resources/unsubscribe"
	MethodListRoots    = "roots/list"
	MethodElicit       = "elicitation/create"
)

// FilterResources names the URIs whose updates a subscriptions/listen asks for.
const FilterResources = "resourceSubscriptions"

// Topic is a list whose change a server can announce. It is also the capability's name.
type Topic string

// Topics lists them all.
func Topics() []Topic { return []Topic{"tools", "prompts", "resources"} }

// Filter is the topic's switch in subscriptions/listen.
func (t Topic) Filter() string { return string(t) + "ListChanged" }

// Notice is the notification that the list changed.
func (t Topic) Notice() string { return "notifications/" + string(t) + "/list_changed" }

// IsListChanged reports whether the message says that a list changed.
func (m Message) IsListChanged() bool { return strings.HasSuffix(m.Method, "/list_changed") }

// Within marks a notification as part of the modern subscription that has the id. A nil id, as
// on a legacy connection, removes the mark.
func (m Message) Within(subscription []byte) Message {
	params := ObjectOf(m.Params)
	m.Params = params.WithMeta(params.Object("_meta").With(MetaSubscription, subscription)).JSON()
	return m
}

// WithMeta replaces _meta, and leaves it out if it is empty.
func (o Object) WithMeta(meta Object) Object {
	if len(meta) == 0 {
		return o.Without("_meta")
	}
	return o.With("_meta", meta.JSON())
}

// VersionList is revisions as a JSON array.
func VersionList(revisions []string) []byte {
	var quoted [][]byte
	for _, revision := range revisions {
		quoted = append(quoted, Quote(revision))
	}
	return Array(quoted)
}

// FailVersion answers a request for a revision that is not served.
func (m Message) FailVersion(requested string, supported []string) Message {
	reply := m.Fail(CodeUnsupportedVersion, "unsupported protocol version")
	data := Object{{"supported", VersionList(supported)}, {"requested", Quote(requested)}}
	reply.Error = ObjectOf(reply.Error).With("data", data.JSON()).JSON()
	return reply
}
