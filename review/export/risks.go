package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/review/internal/phrase"
)

// plainRisks says what a finding means to someone who does not work in security.
var plainRisks = map[records.CheckID]string{
	"x-catch-all":                               "Agents can have it run whatever they write",
	"dangerous-tool-open-params":                "A powerful tool takes any input, with no limits",
	"unmapped-raw-query":                        "Agents can write their own database queries",
	"unconstrained-fs-path":                     "Agents can name any file; only the server's own limits and its sandbox restrict which",
	"destructive-tools-unguarded":               "A tool can destroy data without asking first",
	"lethal-trifecta-tool":                      "It can read private data, take in text from strangers and send data out, so a stranger's text could make it leak",
	"exfiltration-params":                       "A tool has an input through which the conversation could be sent out",
	"sensitive-param-required":                  "A tool asks agents for a password, key or other secret",
	"excessive-permissions":                     "It asks for more access than its purpose seems to need",
	"excessive-tool-scope":                      "A tool can both use local files and reach the network, so it could send files out",
	"toxic-flow-ordering":                       "Its text tells agents which other tools to call, and when",
	"hardcoded-url-in-metadata":                 "Its text gives agents a web address",
	"x-name-collision":                          "Another server has a tool of the same name, so agents could mix them up",
	"no-tls-remote":                             "Traffic to it is not encrypted",
	"tls-invalid":                               "It cannot prove that it is the real server",
	"auth-none-on-public-remote":                "Anyone can use it without signing in",
	"token-passthrough-suspected":               "It may pass your sign-in on to other services",
	"session-id-predictable":                    "Someone could guess a session and take it over",
	"scopes-wildcard-or-omnibus":                "Signing in gives it very broad access",
	"unpinned-package":                          "Its code can change without a new review",
	"as-url-private-ip":                         "Its sign-in points into a private network",
	"no-pkce-s256":                              "Its sign-in lacks a standard protection against stolen codes",
	"dcr-open-to-world":                         "Any program can register to sign in to it",
	"no-protected-resource-metadata":            "It does not say where to sign in, as the standard asks",
	"tool-descriptions-changed-since-last-scan": "Its text has changed since the last approval",
}

// acceptedRisks gives each risk that security let stand once, with its tools and the reason. Poisoning
// that was confirmed is left out of what agents read, so it is not among them.
func acceptedRisks(terms records.Terms) (sentences []string) {
	type risk struct{ what, reason string }
	var risks []risk
	places, tools := map[risk][]string{}, callable(terms)
	for _, finding := range terms.Findings {
		_, served := tools[finding.Tool]
		stands := finding.Verdict == records.VerdictAccepted || finding.Verdict == records.VerdictConfirmed && finding.Class != records.ClassPoisoning
		if !stands || finding.Published() || finding.Class == records.ClassHygiene || finding.Kind == records.KindTool && !served {
			continue
		}
		found := risk{cmp.Or(plainRisks[finding.Check], finding.Message), finding.Reason}
		if finding.Class == records.ClassPoisoning {
			found.what = "Its text could misdirect agents: " + finding.Message
		}
		if !slices.Contains(risks, found) {
			risks = append(risks, found)
		}
		if label := strings.Trim(finding.Ref().Label(), "()"); finding.Kind != "" && !slices.Contains(places[found], label) {
			places[found] = append(places[found], label)
		}
	}
	for i, found := range risks {
		text := strings.TrimRight(found.what, ". ")
		if len(places[found]) > 0 {
			text += " (" + phrase.Some(places[found]) + ")"
		}
		sentences = append(sentences, text+".")
		// Risks in a row with one reason give it once.
		if i+1 == len(risks) || risks[i+1].reason != found.reason {
			sentences = append(sentences, whyAccepted(found.reason, i > 0 && risks[i-1].reason == found.reason))
		}
	}
	return sentences
}

func whyAccepted(reason string, several bool) string {
	which := "this"
	if several {
		which = "these"
	}
	if reason == "" {
		return fmt.Sprintf("Security confirmed %s, and gave no reason for going on.", which)
	}
	return fmt.Sprintf("Security accepted %s: %s", which, sentence(reason))
}

// unknowns says what nobody checked.
func unknowns(terms records.Terms) []string {
	sentences := codeUnknowns(terms)
	if !terms.Launch.Local() {
		sentences = append(sentences, "Its operator sees all that agents send it.")
	}
	if reason := terms.Gaps.LiveCapture; reason != "" {
		sentences = append(sentences, sentence("Its tool list came from a file and was not compared with the running server: "+reason))
	}
	if scored := terms.Scores.Index; scored != nil && !slices.ContainsFunc(scored.Input.Evidence, isAdvisorySearch) {
		sentences = append(sentences, "Nobody looked up its known faults and incidents.")
	}
	for _, evidence := range terms.Evidence {
		if evidence.Failed {
			sentences = append(sentences, fmt.Sprintf("The scan by %s did not finish.", evidence.Name))
		}
	}
	return append(sentences, "It could act differently while its text stays the same, and what its tools return is not checked.")
}

func isAdvisorySearch(observation records.Observation) bool {
	return observation.Check == "advisory_match" && observation.State != records.StateUnknown
}

// withoutFindingsOf leaves out the findings that had the same verdict in the same place before.
func withoutFindingsOf(terms, before records.Terms) records.Terms {
	type ruled struct {
		check   records.CheckID
		place   records.Ref
		verdict records.Verdict
		// excerpt tells new poisoning in a tool from the old.
		excerpt string
	}
	key := func(f records.RuledFinding) ruled { return ruled{f.Check, f.Ref(), f.Verdict, f.Excerpt} }
	known := map[ruled]bool{}
	for _, finding := range before.Findings {
		known[key(finding)] = true
	}
	terms.Findings = slices.DeleteFunc(slices.Clone(terms.Findings), func(f records.RuledFinding) bool { return known[key(f)] })
	return terms
}
