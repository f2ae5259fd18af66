package export

import (
	"maps"
	"path"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
)

// reach says what confines a local server, and what it can get at.
func reach(terms records.Terms) (sentences []string) {
	list := func(lead string, items ...string) {
		if joined := strings.Join(items, ", "); joined != "" {
			sentences = append(sentences, sentence(lead+joined))
		}
	}
	switch execution, granted := terms.ExecutionContext, terms.Launch.Sandbox; {
	case terms.Confined:
		hosts := orElse(granted.Hosts, "no host")
		if granted.Network {
			hosts = []string{"any host, on your own network too"}
		}
		list("It runs in mcpadmit's built-in sandbox, ", "which blocks all but the following")
		list("Can read: ", slices.Concat([]string{"its own code", "system programs"}, readable(terms))...)
		list("Can change: ", orElse(granted.Write, "no file outside a scratch folder")...)
		list("Can connect to: ", hosts...)
	case execution.Unconfined():
		list("Unconfined: ", "it can read, change and send all that the person who runs it can")
		list("Files, as stated and not enforced: ", execution.Paths...)
		list("Network, as stated and not enforced: ", execution.Egress...)
	default:
		list("Files: ", execution.Paths...)
		list("Network: ", execution.Egress...)
		list("Limited by the following, which security named and this record does not enforce: ", execution.Sandbox)
	}
	return sentences
}

// readable lists the granted paths with those that the launch names, which the sandbox also lets it read.
func readable(terms records.Terms) []string {
	launch := terms.Launch
	words := slices.Concat(launch.Command[min(1, len(launch.Command)):], []string{launch.Dir})
	for _, context := range terms.Snapshots {
		for value := range maps.Values(launch.For(context.Credential).Env) {
			words = append(words, string(value))
		}
	}
	paths := slices.Concat(launch.Sandbox.Read, launch.Sandbox.Write)
	for _, word := range words {
		if _, value, isFlag := strings.Cut(word, "="); isFlag && !path.IsAbs(word) {
			word = value
		}
		if word = strings.TrimPrefix(word, "file://"); path.IsAbs(word) || strings.HasPrefix(word, "${HOME}") {
			paths = append(paths, word)
		}
	}
	paths = lists.Union(paths)
	if len(launch.Variables()) > 0 {
		paths = append(paths, "any path that its variables name")
	}
	return paths
}

// inUse is what the call logs of the last record showed.
func inUse(terms records.Terms) (sentences []string) {
	for _, evidence := range terms.Evidence {
		if evidence.Type == records.EvidenceUsage {
			sentences = append(sentences, sentence("From "+evidence.Scope+": "+evidence.Result))
		}
	}
	return sentences
}
