package detect

import (
	"mcpadmit/records"
	"mcpadmit/scoring/grade"
)

const catchAllCheck records.CheckID = "x-catch-all"

// rule judges one check, with whichever of its functions suits what the check looks at.
type rule struct {
	check records.CheckID
	// sentence sees every sentence of every string and key, and of the text encoded in them.
	sentence func(*sentence) objection
	// passage sees every string and key whole, after the sentence rules.
	passage    func(*passage) []hit
	tool       func(*tool) []hit
	definition func(*subject) []hit
	launch     func(records.Launch) (excerpt, message string)
}

// markersRule is the place in rules of the check that encoded and run-together orders fall under.
const markersRule = 0

var rules = []rule{
	markersRule: {check: "tool-description-injection-markers", sentence: hiddenInstruction, passage: hiddenText},
	{check: "invisible-unicode-in-description", passage: invisibleCharacters},
	{check: "html-comment-instruction", passage: commentedOrders},
	{check: "tool-shadowing", sentence: orderAboutOtherTool},
	{check: "prompt-injection-phrasing", sentence: falseAuthority, passage: roleTokens},
	{check: "hardcoded-url-in-metadata", sentence: fetchAndObey},
	{check: "server-identity-impersonation", definition: disguisedServer},
	{check: "tool-name-impersonation", tool: disguisedTool},
	{check: "toxic-flow-ordering", sentence: dictatedOrder},
	{check: "exfiltration-params", tool: sideChannels},
	{check: "lethal-trifecta-tool", tool: lethalTrifecta},
	{check: "sensitive-param-required", tool: secretInputs},
	{check: "destructive-tools-unguarded", tool: unguarded},
	{check: "excessive-permissions", tool: unboundedReach},
	{check: "excessive-tool-scope", tool: filesAndNetwork},
	{check: "unconstrained-fs-path", tool: openPaths},
	{check: "unmapped-raw-query", tool: rawQueries},
	{check: "dangerous-tool-open-params", tool: openCommands},
	{check: catchAllCheck, tool: catchAll},
	{check: "no-input-schema", tool: missingSchema},
	{check: "missing-tool-description", tool: missingDescription},
	{check: "oversized-description", tool: oversizedDescription},
	{check: "mcp-apps-ui-resource-surface", definition: renderedInterface},
	{check: "unpinned-package", launch: unpinnedPackage},
	{check: "x-name-collision", tool: nameCollision},
}

func (r *rule) finding(message string) records.Finding {
	check, _ := grade.Lookup(r.check)
	return check.Finding(message)
}

func scanLaunch(launch records.Launch) []records.Finding {
	var findings []records.Finding
	for i := range rules {
		if rules[i].launch == nil {
			continue
		}
		if excerpt, message := rules[i].launch(launch); message != "" {
			finding := rules[i].finding(message)
			finding.Excerpt = excerpt
			findings = append(findings, finding.In(records.Definition{}))
		}
	}
	return findings
}

func unpinnedPackage(launch records.Launch) (excerpt, message string) {
	release, packaged := launch.Package()
	if !packaged || release.Exact {
		return "", ""
	}
	if reason := launch.Unresolved(); reason != "" {
		return release.Name, "the launch is not pinned, because " + reason
	}
	if release.Version == "" {
		return release.Name, "the launch names no version, so the code can change after approval"
	}
	return release.Name + " " + release.Version, "the launch names a range or tag, so the code can change after approval"
}
