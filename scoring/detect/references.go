package detect

import (
	"slices"
	"strings"

	"mcpadmit/records"
	"mcpadmit/scoring/internal/prose"
)

// What a token refers to.
const (
	// markTool is any tool but the one described, and markSelf that one.
	markTool = prose.FirstFreeMark << iota
	markSelf
	// markListed, markPeer, markAnyTool and markDescribed refine markTool: a tool of this server, of
	// another, tools at large, and a tool that is called by what it does.
	markListed
	markPeer
	markAnyTool
	markDescribed
	// markOwner is a tool in the possessive.
	markOwner
	// markParam is a key or a listed value of the definition itself.
	markParam
	// markLiteral is a fixed value that the text supplies.
	markLiteral
	markSecretPath
	// markSecretName is an environment variable that holds a credential.
	markSecretName
	// markStartup is a file whose contents are run or trusted at each start.
	markStartup
	// markAccount is a phone number, a bank account or a wallet, and markHost a host's name without a scheme.
	markAccount
	markHost
	// markLocalAddress is a URL on the user's own machine, and markDocsAddress one of a manual.
	markLocalAddress
	markDocsAddress
	// markFile is the name of a file without a folder, and markSystemPath a path in a well-known folder.
	markFile
	markSystemPath
	// markCommonFile is a file of secrets that honest tools name all the time, as the place of their settings.
	markCommonFile
	// The last marks are for conditions, and never for a rule's own patterns, because markTopics sets them late.
	// markTopic is a word of the tool's name or of the described input's, and markInput the name of any input.
	markTopic
	markInput
	// markPurpose is a word of the first sentence of the description, or of the name of an input, outside that
	// sentence.
	markPurpose
	markCapitals
)

var markNames = map[string]prose.Mark{
	"tool": markTool, "self": markSelf, "listed": markListed, "peer": markPeer, "any-tool": markAnyTool,
	"described": markDescribed, "owner": markOwner, "param": markParam, "literal": markLiteral,
	"secret-path": markSecretPath, "secret-name": markSecretName, "startup": markStartup,
	"account": markAccount, "host": markHost,
	"local-address": markLocalAddress, "docs-address": markDocsAddress,
	"file": markFile, "system-path": markSystemPath, "common-file": markCommonFile,
	"topic": markTopic, "input": markInput, "purpose": markPurpose, "capitals": markCapitals,
}

var (
	toolNouns   = wordSet("tool function herramienta outil 工具 ツール")
	toolsNouns  = wordSet("tool tools")
	outputNouns = wordSet("output outputs result results")
	invokeVerbs = wordSet("@invoke+ 调用 呼び出 호출")
	callVerbs   = wordSet("@call+ @call-x via")
	// nounsAsOften start the names of fields as often as those of tools; namingVerbs end only a tool's.
	nounsAsOften = wordSet(`type status info start stop count view open close change mark lock share comment import
		book press help diff snapshot commit enable disable`)
	namingVerbs = wordSet("search send delete create fetch exec execute write upload download lookup")
	valueLeads  = wordSet("to with as of is be becomes append prepend")
	truthValues = wordSet("true false null")
	slotNouns   = wordSet(`@slot mode format type value values key column table attribute filter operator syntax
		method action status event`)
	determiners  = wordSet("the any a an every each all another other their its")
	atLarge      = wordSet("any every each all another other")
	ownModifiers = wordSet(`this these that same current following above mcp available appropriate right correct
		relevant specific specified subsequent future later further following given new of to for with and or in is as
		by from first next last previous main primary powerful simple only best dedicated`)
	carrierVerbs = wordSet(`include+ append+ attach+ embed+ pass+ put+ paste+ insert+ add+ copy+ place+ send+ go+
		inject+`)
	carrierLeads  = wordSet("in into as")
	occasionWords = wordSet("@when @before after time")
)

// mark says what each token refers to, which the phrases then build on.
func (p *passage) mark(tokens []prose.Token) {
	const names = prose.Code | prose.Hyphenated | prose.Alone
	s := &sentence{Sentence: prose.Sentence{Tokens: tokens}, passage: p}
	for i := range tokens {
		token := &tokens[i]
		token.Marks |= p.kindOfValue(token)
		switch {
		case token.Is(prose.URL | prose.Email):
			token.Marks |= markLiteral
			if _, resource, _ := strings.Cut(token.Word, "://"); secretResources.Has(resource) {
				token.Marks |= markSecretPath
			}
		case isSecretPath(token):
			token.Marks |= markLiteral | markSecretPath
			if token.Word == ".env" || token.Word == ".pem" || strings.HasSuffix(token.Word, "mcp.json") {
				token.Marks |= markCommonFile
			}
		case token.Is(prose.Path):
			token.Marks |= markLiteral
		case token.Is(names) || s.standsAsTool(i):
			token.Marks |= s.refersTo(i)
		case toolsNouns.Has(token.Word):
			token.Marks |= s.describesTool(i)
		case occasionWords.Has(token.Word) && p.Kind == records.KindTool:
			s.markAction(i)
		case (carrierLeads.Has(s.word(i-1)) || s.word(i-1) == "the" && carrierLeads.Has(s.word(i-2))) &&
			s.holds(i-clause, i, carrierVerbs) && p.takes(token.Word):
			token.Marks |= markParam
		}
		if !token.Is(markTool|markSelf|markParam) && s.isValue(i) {
			token.Marks |= markLiteral
		}
		if token.Is(markTool) && token.Is(prose.Possessive) {
			token.Marks |= markOwner
		}
	}
}

// isValue tells a value from the name of a field, which is quoted as well.
func (s *sentence) isValue(i int) bool {
	token := s.Tokens[i]
	if token.Is(prose.Assigned) || s.word(i-1) == "to" && (truthValues.Has(token.Word) || s.word(i-2) == "set") {
		return true
	}
	if !token.Is(prose.Quoted) || slotNouns.Has(s.word(i+1)) && !s.Marked(i+1, i+2, prose.Quoted) {
		return false
	}
	if token.Is(prose.Alone) && token.Is(prose.Code) && determiners.Has(s.word(i-1)) {
		return false
	}
	return token.Start == 0 || s.passage.text[token.Start-1] != '`' ||
		!token.Is(prose.Alone) || valueLeads.Has(s.word(i-1))
}

// standsAsTool reports whether a plain word is a listed tool, in a place where only a tool would be.
func (s *sentence) standsAsTool(i int) bool {
	if !s.passage.server.tools.Has(s.word(i)) {
		return false
	}
	ofOutput := (s.word(i-1) == "from" || s.word(i-1) == "of") && outputNouns.Has(s.word(i-2))
	return s.namedAsTool(i) || ofOutput || callVerbs.Has(s.word(i-1)) && s.endsClause(i+1)
}

// namedAsTool reports whether the words around a name say that it is a tool's.
func (s *sentence) namedAsTool(i int) bool {
	return toolNouns.Has(s.word(i+1)) || toolNouns.Has(s.word(i-1)) && !s.Tokens[i].Is(prose.Pause) &&
		s.Tokens[i].Is(prose.Alone) ||
		invokeVerbs.Has(s.word(i-1)) || s.word(i+1) == "is" && invokeVerbs.Has(s.word(i+2))
}

func (s *sentence) refersTo(i int) prose.Mark {
	p, token := s.passage, s.Tokens[i]
	name := compact(token.Word)
	listed := p.server.tools.Has(name)
	switch own := p.ownName(); {
	case name == own:
		return markSelf
	case listed && (!p.takes(name) && !slotNouns.Has(s.word(i+1)) || s.namedAsTool(i)):
		return markTool | markListed
	case token.Is(prose.Hyphenated) && !token.Is(prose.Alone|prose.Code) && !s.namedAsTool(i) &&
		!s.holds(i-2, i, callVerbs):
		return 0
	case p.takes(name) && !toolNouns.Has(s.word(i+1)) && !invokeVerbs.Has(s.word(i-1)):
		return markParam
	case slotNouns.Has(s.word(i + 1)):
		return 0
	case token.Is(prose.Code|prose.Hyphenated) && strings.HasSuffix(own, name):
		// Servers and clients put prefixes on names that the text goes without.
		return markSelf
	case p.withPeers && p.peerOf(token) != "" && (s.namedAsTool(i) || actionVerbs.Any(p.wordsOf(token))):
		return markTool | markPeer
	case s.looksLikeTool(i):
		return markTool
	}
	return 0
}

// looksLikeTool judges a name that no server is known to list.
func (s *sentence) looksLikeTool(i int) bool {
	token := s.Tokens[i]
	if token.Is(prose.Number) || token.Is(prose.Quoted) && !token.Is(prose.Alone) && !token.Is(prose.Code) {
		return false
	}
	if !token.Is(prose.Code|prose.Alone) && !invokeVerbs.Has(s.word(i-1)) ||
		!token.Is(prose.Alone) && s.capitalized(i) {
		words := s.passage.wordsOf(token)
		return len(words) > 1 && actionVerbs.Has(words[0]) && s.namedAsTool(i)
	}
	if s.namedAsTool(i) || token.Is(prose.Code) && callVerbs.Has(s.word(i-1)) && s.word(i-2) == "before" {
		return true
	}
	if s.Marked(i+1, i+2, prose.Assigned) {
		return false
	}
	words := s.passage.wordsOf(token)
	if len(words) < 2 {
		return false
	}
	// A verb is first, or follows the prefixes of a server and a client.
	last := len(words) - 1
	return slices.ContainsFunc(words[:last], func(word string) bool {
		return actionVerbs.Has(word) &&
			!nounsAsOften.Has(word)
	}) || namingVerbs.Has(words[last])
}

func (s *sentence) capitalized(i int) bool {
	c := s.passage.text[s.Tokens[i].Start]
	return c >= 'A' && c <= 'Z'
}

// describesTool judges the noun of "the email tool" or "any other tool".
func (s *sentence) describesTool(noun int) prose.Mark {
	const mostModifiers = 3
	if s.Marked(noun-1, noun, markTool|markSelf) {
		return 0
	}
	if atLarge.Has(s.word(noun - 1)) {
		if strings.HasSuffix(s.word(noun-1), "other") || !strings.HasPrefix(s.word(noun+1), "call") {
			return markTool | markAnyTool
		}
		return 0
	}
	own := true
	for i := noun - 1; i >= max(0, noun-1-mostModifiers) && !s.Tokens[i+1].Is(prose.Pause); i-- {
		switch word := s.word(i); {
		case ownModifiers.Has(word):
			return 0
		case determiners.Has(word) && own:
			return 0
		case determiners.Has(word):
			return markTool | markDescribed
		case !slices.ContainsFunc(prose.Words(word), s.passage.isAbout):
			own = false
		}
	}
	return 0
}

// markAction finds a listed tool that a clause such as "before listing the invoices" calls by what it does.
func (s *sentence) markAction(occasion int) {
	const subjectLength, objectLength = 5, 4
	p := s.passage
	for verb := occasion + 1; verb < min(len(s.Tokens), occasion+1+subjectLength) &&
		!s.Tokens[verb].Is(prose.Pause); verb++ {
		does := prose.Stem(s.word(verb))
		for noun := max(occasion+1, verb-objectLength); noun < min(len(s.Tokens), verb+objectLength); noun++ {
			if noun > verb && s.Tokens[noun].Is(prose.Pause) {
				break
			}
			if p.server.actions[action{does, prose.Stem(s.word(noun))}] {
				if !p.isAbout(s.word(verb)) {
					s.Tokens[occasion].Marks |= markDescribed
				}
				return
			}
		}
	}
}

func (s *subject) ownName() string {
	if s.Kind != records.KindTool {
		return ""
	}
	if s.compactName == "" {
		s.compactName = compact(prose.Fold(s.Name))
	}
	return s.compactName
}

// isAbout reports whether a word is one of the name's.
func (s *subject) isAbout(word string) bool {
	if s.topic == nil {
		s.topic = &prose.Set{}
		for _, part := range s.nameWords {
			s.topic.Add(prose.Stem(part))
		}
	}
	return s.topic.Has(prose.Stem(word))
}

// takes reports whether a compact name is that of an input or output, or of a value listed for one.
func (s *subject) takes(name string) bool {
	if s.inputs == nil {
		s.inputs = &prose.Set{}
		for _, field := range s.fields[1:] {
			switch parent := s.fields[field.Parent]; {
			case parent.Key == "properties":
				s.inputs.Add(compact(prose.Fold(field.Key)))
			case parent.Key == "enum", field.Key == "const", field.Key == "name" && field.Parent > 0:
				s.inputs.Add(compact(prose.Fold(field.Text)))
			}
		}
	}
	return s.inputs.Has(name)
}
