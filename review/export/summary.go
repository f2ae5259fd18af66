package export

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"mcpadmit/records"
)

// Summary is a record in plain words, for the domain owner. It has no scores. Its texts quote
// the server and the submitter, so they must go through package safe before a person sees them.
type Summary struct {
	Question string
	// Lines starts with what changed, if there were earlier terms.
	Lines []Line
	// Tools has the tools that agents can call, by effect, gravest first. No list is empty.
	Tools []ToolList
	// OwnerStatement and SecurityStatement are what a sign-off in each role says.
	OwnerStatement, SecurityStatement string
}

// Line is one subject of a summary, with a sentence or two in each entry of Text.
type Line struct {
	Label string
	Text  []string
}

// ToolList is the tools with one effect, which is "" for those that the reviewer has not classed.
type ToolList struct {
	Effect records.Effect
	// Title is a phrase such as "12 tools that change things".
	Title string
	Names []string
}

const notStated = "Not stated yet."

// Summarize describes a record, which may be an incomplete draft. Previous is the terms that it
// supersedes, or nil.
func Summarize(record records.Record, previous *records.Terms) Summary {
	terms := record.Terms
	tools := callableTools(terms)
	summary := Summary{
		Question: "Does your team need this server, with this much access?",
		Tools:    toolLists(tools),
		OwnerStatement: fmt.Sprintf("I confirm that my team needs %s, with the access above, until %s. "+
			"I do not vouch for the text of its tools: the security reviewer judged that.", terms.Server, endDate(terms)),
		SecurityStatement: fmt.Sprintf("I have read all the text of %s that this record pins and ruled on its findings. "+
			"I agree with what each tool is classed as doing, and approve these terms until %s.", terms.Server, endDate(terms)),
	}
	add := func(label string, text ...string) {
		if len(text) > 0 {
			summary.Lines = append(summary.Lines, Line{label, text})
		}
	}
	if previous != nil {
		add("What changed", changesSince(*previous, terms)...)
	}
	add("Purpose", cmp.Or(terms.Purpose, notStated))
	add("Run by", runBy(terms))
	add("Agents may", abilities(terms, tools)...)
	add("Access", orElse(access(terms), notStated)...)
	add("Its code", codeRead(terms)...)
	add("In use", inUse(terms)...)
	add("Left out", orElse(leftOut(terms), "Nothing.")...)
	add("Known problem", knownProblems(terms)...)
	add("Accepted risk", acceptedRisks(terms)...)
	add("If it changes", ifItChanges(terms))
	add("Still unknown", unknowns(terms)...)
	add("Ends", ends(record))
	if terms.AllowSameSigner {
		add("Signers", "The policy lets one person sign in both roles.")
	}
	return summary
}

func orElse(sentences []string, otherwise string) []string {
	if len(sentences) == 0 {
		return []string{otherwise}
	}
	return sentences
}

// sentence ends text that a person typed with one full stop.
func sentence(text string) string { return strings.TrimRight(text, ". \n") + "." }

func endDate(terms records.Terms) string {
	if terms.ExpiresAt.IsZero() {
		return "a date still to be set"
	}
	return terms.ExpiresAt.UTC().Format("2 Jan 2006")
}

func runBy(terms records.Terms) string {
	operator := cmp.Or(terms.Operator, "An operator not named yet")
	if terms.Launch.Local() {
		return fmt.Sprintf("%s. It runs on each user's own machine, as: %s", operator, terms.Launch)
	}
	return fmt.Sprintf("%s, at %s", operator, cmp.Or(terms.Launch.URL, terms.Endpoint, "an address not given yet"))
}

func access(terms records.Terms) []string {
	var sentences []string
	list := func(format string, items ...string) {
		if joined := strings.Join(items, ", "); joined != "" {
			sentences = append(sentences, sentence(fmt.Sprintf(format, joined)))
		}
	}
	execution := terms.ExecutionContext
	list("Reaches: %s", execution.DownstreamData...)
	list("Signs in with: %s", execution.OutboundCredential)
	sentences = append(sentences, reach(terms)...)
	list("Is given the credentials: %s", execution.Credentials...)
	for _, context := range terms.Snapshots {
		scopes := context.GrantedScopes
		if oauth := context.Credential.OAuth; len(scopes) == 0 && oauth != nil {
			scopes = oauth.Scopes
		}
		if len(scopes) > 0 {
			list("Used as %s", context.Label+", with the scopes "+strings.Join(scopes, ", "))
		} else if context.Label != records.DefaultContext {
			list("Used as %s", context.Label)
		}
	}
	for _, setting := range execution.ClientSettings {
		list("%s", setting)
	}
	if terms.Allow.Resources {
		sentences = append(sentences, "Agents may read its documents (resources), which nobody reviews.")
	}
	for _, context := range terms.Snapshots {
		for _, tool := range terms.Served(context) {
			if terms.Enforcement.Point == records.PointGate && tool.RequiresTasks() {
				list("The tool %s runs only as a task, so it will not work through the gate", tool.Name)
			}
		}
	}
	if terms.Allow.Logging {
		sentences = append(sentences, "Its log messages, which nobody reviews, reach the agent's client.")
	}
	if terms.Allow.Sampling {
		sentences = append(sentences, "It may put its own questions to the agent's model (sampling).")
	}
	return sentences
}

func span(duration records.Duration) string {
	const day = 24 * time.Hour
	switch length := time.Duration(duration); {
	case length%day == 0:
		return records.Count(int(length/day), "day")
	case length%time.Hour == 0:
		return records.Count(int(length/time.Hour), "hour")
	case length%time.Minute == 0:
		return records.Count(int(length/time.Minute), "minute")
	}
	return duration.String()
}

func ifItChanges(terms records.Terms) string {
	profile, named := terms.Enforcement.Profile()
	text := "Nothing enforces this approval yet."
	switch delay := cmp.Or(terms.Monitor.LongestDelay, terms.Monitor.Every); {
	case !named:
	case profile.Pins == records.PinsDefinitions:
		text = fmt.Sprintf("Agents go on reading the reviewed text, held by %s.", profile.Title)
	case delay > 0:
		text = fmt.Sprintf("Agents would read the new text at once, unnoticed for up to %s: only %s are held, by %s.", span(delay), held(profile), profile.Title)
	default:
		text = fmt.Sprintf("Agents would read the new text at once: only %s are held, by %s.", held(profile), profile.Title)
	}
	if terms.Monitor.Every <= 0 {
		return text + " No regular check is planned yet."
	}
	return text + " A check every " + strings.TrimPrefix(span(terms.Monitor.Every), "1 ") + " tells security."
}

func held(profile records.PointProfile) string {
	if profile.Pins == records.PinsServer {
		return "the allowed servers"
	}
	return "the allowed " + string(profile.Pins)
}

func ends(record records.Record) string {
	if record.ExpiresAt.IsZero() {
		return "No end date is set yet."
	}
	term := ""
	if len(record.Approvals) > 0 && record.ExpiresAt.After(record.Approvals[0].At) {
		const day = 24 * time.Hour
		term = " (" + records.Count(int((record.ExpiresAt.Sub(record.Approvals[0].At)+day-1)/day), "day") + ")"
	}
	return endDate(record.Terms) + term + ". A change of tools or operator reopens the review sooner."
}
