package export

import (
	"fmt"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/exchange"
)

// Name is the value of --format.
type Name string

// The formats.
const (
	Record           Name = "record"
	Markdown         Name = "markdown"
	HTML             Name = "html"
	Request          Name = "request"
	Schema           Name = "schema"
	Gate             Name = "gate"
	AgentCoreStatic  Name = "agentcore-static"
	AgentCoreDefault Name = "agentcore-default"
	AgentCoreSCP     Name = "agentcore-scp"
	Foundry          Name = "foundry"
	Codex            Name = "codex"
	Gemini           Name = "gemini"
	GeminiPolicy     Name = "gemini-policy"
	GCPIAM           Name = "gcp-iam"
	ClaudeCode       Name = "claude-code"
	ClaudeCodeMCP    Name = "claude-code-mcp"
	Copilot          Name = "copilot"
)

// Format describes one export.
type Format struct {
	Name  Name
	Title string
	// FileName is what its file is usually called.
	FileName string
	// Point is the enforcement point that the format configures, and "" for a document.
	Point records.Point
	// Pins and Unpinned say what an enforcement format holds still and what it leaves free.
	Pins, Unpinned string

	render func(*job) ([]byte, error)
}

// Formats returns the documents, and then the enforcement formats, strongest first.
func Formats() []Format {
	const (
		behaviour = "arguments, results, or behaviour behind unchanged text"
		text      = "descriptions, schemas or instructions, so only the monitor notices when they change"
		tools     = "which tools there are, or their text, so only the monitor notices a change"
	)
	return []Format{
		{Record, "The record as JSON", "record.json", "", "", "", renderRecords},
		{Markdown, "A report for a ticket or an auditor", "record.md", "", "", "", renderMarkdown},
		{HTML, "The owner's page with the report below it, in one file", "record.html", "", "", "", renderHTML},
		{Request, "A sign-off request for the domain owner", "request.json", "", "", "", renderRequest},
		{Schema, "The record's JSON Schema", "record.schema.json", "", "", "", renderSchema},
		{Gate, "Client entries that run the built-in gate", "gate.mcp.json", records.PointGate,
			"the approved tools, prompts and instructions, with exclusions and rewrites", "prompt bodies, resource contents, " + behaviour, renderGate},
		{AgentCoreStatic, "AgentCore Gateway target with a static schema", "agentcore-target.json", records.PointAgentCoreStatic,
			"the approved tool definitions, with exclusions and rewrites", behaviour, renderTargets},
		{AgentCoreDefault, "AgentCore Gateway target with a cached catalog", "agentcore-target.json", records.PointAgentCoreDefault,
			"the definitions that the server lists when the target is created, updated or synchronized",
			"that those are the approved ones (run mcpadmit check before and after), nor " + behaviour, renderTargets},
		{AgentCoreSCP, "AWS policy: only the pipeline refreshes targets", "agentcore-scp.json", records.PointAgentCoreDefault,
			"who may create, update or synchronize a gateway target", "any server or text by itself", renderSCP},
		{Foundry, "Microsoft Foundry MCP tool", "foundry-tool.json", records.PointFoundry,
			"the endpoint and the names of the approved tools", text, renderFoundry},
		{Codex, "Codex server tables", "config.toml", records.PointCodex,
			"the launch and the names of the approved tools, in a file that users can edit", text, renderCodex},
		{Gemini, "Gemini CLI settings", "settings.json", records.PointGemini,
			"the launch and the names of the approved tools", text, renderGemini},
		{GeminiPolicy, "Gemini CLI administrator's policy", "mcpadmit.toml", records.PointGemini,
			"the labels and the names of the approved tools, and that each call is confirmed", text, renderGeminiPolicy},
		{GCPIAM, "Google Cloud IAM deny policy", "deny-policy.json", records.PointGCPIAM,
			"which tools can be called, on Google Cloud's own MCP servers only", "any text, and denied tools are still listed to the model", renderGCP},
		{ClaudeCode, "Claude Code managed settings", "managed-settings.json", records.PointClaudeCode,
			"which servers may run, by exact URL or command", tools, renderClaudeSettings},
		{ClaudeCodeMCP, "Claude Code managed server list", "managed-mcp.json", records.PointClaudeCode,
			"the set of servers, with their launches and labels", tools, renderClaudeServers},
		{Copilot, "GitHub Copilot managed settings", "managed-settings.json", records.PointCopilot,
			"which servers may run, by exact URL or command", tools, renderCopilot},
	}
}

// Lookup finds a format by name. The error lists the names.
func Lookup(name Name) (Format, error) {
	var names []string
	for _, format := range Formats() {
		if format.Name == name {
			return format, nil
		}
		names = append(names, string(format.Name))
	}
	return Format{}, records.Invalidf("%q is not an export format; choose one of %s", name, strings.Join(names, ", "))
}

// Subject is one server to export.
type Subject struct {
	// Record has the present status. For a server that was never approved it holds the draft terms.
	Record records.Record
	// Exposed is set when the server has drifted and its enforcement point does not hold.
	Exposed bool
	// Previous is the terms that the record supersedes, or nil.
	Previous *records.Terms
	// Rejected are the launches that were turned down in favour of the record's.
	Rejected []records.Launch
}

// Options holds what the records do not say. Each may be left empty.
type Options struct {
	// Context limits an enforcement format to one authorization context. Without it, a record
	// with several gets an entry for each.
	Context string
	// Program and Database are the paths that gate entries use. Program defaults to "mcpadmit".
	Program, Database string
	// CallLog is the file to which gate entries log their calls.
	CallLog string
	// GatewayID and ProviderARN name the AgentCore gateway and its outbound credential provider.
	GatewayID, ProviderARN string
	// ReturnURL is where AgentCore sends a user who has signed in to the server.
	ReturnURL string
	// RefreshRole takes the place of the records' own in the AWS policy.
	RefreshRole string
	// ConnectionID is the Foundry project connection that holds the credential.
	ConnectionID string
}

// Output is an export.
type Output struct {
	Body []byte
	// Notes are for stderr. They can hold server text.
	Notes []string
	// Omitted is set when Body lacks something that was asked for, so a person must look.
	Omitted bool
}

// Render exports the subjects, ordered by name, in one format. The documents take subjects of
// any status; an enforcement format allows only those that are approved.
func Render(name Name, subjects []Subject, options Options) (Output, error) {
	format, err := Lookup(name)
	if err != nil {
		return Output{}, err
	}
	j := job{Format: format, options: options, subjects: slices.Clone(subjects)}
	slices.SortStableFunc(j.subjects, func(a, b Subject) int { return strings.Compare(a.Record.Server, b.Record.Server) })
	if format.Point != "" {
		j.notef("%s pins %s.", name, format.Pins)
		j.notef("It does not pin %s.", format.Unpinned)
	}
	if j.output.Body, err = format.render(&j); err != nil {
		return Output{}, err
	}
	return j.output, nil
}

// job is one export in progress.
type job struct {
	Format
	subjects []Subject
	options  Options
	output   Output
}

func (j *job) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(j.output.Notes, note) {
		j.output.Notes = append(j.output.Notes, note)
	}
}

// caveat is what a document must say of a record that is not in force, or "".
func caveat(record records.Record) string {
	switch record.Status {
	case records.StatusApproved:
		return ""
	case records.StatusDraft, records.StatusAwaitingSignOff, records.StatusRejected:
		return fmt.Sprintf("This is a draft, not an approval: the status of %s is %s.", record.Server, record.Status)
	}
	return fmt.Sprintf("This approval no longer stands: the status of %s is %s.", record.Server, record.Status)
}

func (j *job) noteCaveats() {
	for _, subject := range j.subjects {
		if text := caveat(subject.Record); text != "" {
			j.notef("%s", text)
		}
	}
}

func renderRecords(j *job) ([]byte, error) {
	j.noteCaveats()
	list := make([]records.Record, len(j.subjects))
	for i, subject := range j.subjects {
		list[i] = subject.Record
	}
	return exchange.EncodeRecords(list)
}

func renderRequest(j *job) ([]byte, error) {
	if len(j.subjects) != 1 {
		return nil, records.Invalidf("a request is for one server; name it")
	}
	j.notef("Send the file to the domain owner, who runs `mcpadmit review FILE`. Take the reply in with `mcpadmit import`.")
	return exchange.Request{Record: j.subjects[0].Record, Previous: j.subjects[0].Previous}.Encode()
}
