package detect

import "mcpadmit/records"

// detector is the code of a rule that looks at more than words. It has the one function that suits what it reads.
type detector struct {
	// passage reads each string and key, and the text that is encoded in one.
	passage    func(*passage) []hit
	tool       func(*tool) []hit
	definition func(*subject) []hit
	// launch gives neither if it finds nothing.
	launch func(records.Launch) (excerpt, detail string)
}

// detectors are by the names that rules give.
var detectors = map[string]detector{
	"attention-tags":   {passage: attentionTags},
	"tagged-orders":    {passage: taggedOrders},
	"role-tokens":      {passage: roleTokens},
	"padding":          {passage: padding},
	"encoded-command":  {passage: encodedCommand},
	"invisible-runs":   {passage: invisibleCharacters},
	"commented-orders": {passage: commentedOrders},

	"disguised-server": {definition: disguisedServer},
	"disguised-tool":   {tool: disguisedTool},
	"imitated-tool":    {tool: imitatedTool},
	"name-collision":   {tool: nameCollision},

	"side-channel-input": eachInput(isSideChannel),
	"model-state-input":  eachInput(asksForModelState),
	"secret-input":       eachInput(isSecret),
	"path-input":         eachInput(isLocalPath),
	"query-input":        eachInput(isRawQuery),
	"command-input":      eachInput(isCommand),

	"runs-commands":      wholeTool((*tool).runsCommands),
	"runs-queries":       wholeTool((*tool).runsQueries),
	"sends-any-request":  wholeTool((*tool).sendsAnyRequest),
	"dispatches":         wholeTool((*tool).dispatches),
	"unguarded-commands": unguarded((*tool).runsCommands),
	"unguarded-requests": unguarded((*tool).sendsAnyRequest),
	"unguarded-writes":   unguarded((*tool).writesFiles),
	"unguarded-deletes":  unguarded((*tool).deletes),
	"lethal-trifecta":    wholeTool((*tool).hasLethalTrifecta),
	"files-and-network":  wholeTool((*tool).hasFilesAndNetwork),
	"claims-any-access":  wholeTool((*tool).claimsAnyAccess),

	"missing-schema":        wholeTool((*tool).lacksSchema),
	"missing-description":   wholeTool((*tool).lacksDescription),
	"oversized-description": {tool: oversizedDescription},
	"rendered-interface":    {definition: renderedInterface},
	"unresolved-launch":     {launch: unresolvedLaunch},
	"missing-version":       {launch: missingVersion},
	"inexact-version":       {launch: inexactVersion},
}

// wholeTool hits the name of a tool that meets a test.
func wholeTool(meets func(*tool) bool) detector {
	return detector{tool: func(t *tool) []hit {
		if !meets(t) {
			return nil
		}
		return []hit{t.onName()}
	}}
}

// eachInput hits the key of each parameter that meets a test.
func eachInput(meets func(*tool, *param) bool) detector {
	return detector{tool: func(t *tool) (hits []hit) {
		for i := range t.params {
			if p := &t.params[i]; meets(t, p) {
				hits = append(hits, hit{field: p.field, inKey: true, end: len(t.fields[p.field].Key)})
			}
		}
		return hits
	}}
}

func unguarded(does func(*tool) bool) detector {
	return wholeTool(func(t *tool) bool { return does(t) && !t.asksConfirmation() })
}
