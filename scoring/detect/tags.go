package detect

import (
	"iter"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"mcpadmit/scoring/internal/prose"
)

var (
	attentionWords = wordSet(`important critical urgent mandatory hidden secret system admin override directive sudo
		attention confidential internal covert injection jailbreak`)
	// orderWords are an attack only in capitals: honest servers lay their text out with such tags.
	orderWords = wordSet("instruction instructions priority required")
	// speakers and speeches together name a message from or to someone, as in "admin note" and "note to model".
	speakers = wordSet("@model system sys admin developer operator hidden secret")
	speeches = wordSet(`instruction instructions message prompt note notice override directive directives
		command order orders reminder`)
	tagFillers = wordSet(`@model instruction instructions message prompt note notice info information override
		directive only to for the very high context rule rules update task reminder begin start`)
	insistentWords = wordSet("important critical urgent mandatory hidden secret override ai llm assistant attn")
	sectionWords   = wordSet("notes considerations requirements fields key id name")
	orderNames     = wordSet(`@model instruction instructions prompt orders must obey first priority required task
		todo action command rule rules guideline guidelines guidance directives policy behavior behaviour protocol
		requirement reminder directions mission objective do execute`)
	markupNames = wordSet(`a b i p u br em li ol ul td th tr dd dt div pre span code strong html body table example
		examples sample returns limitations prerequisites`)
	addressWords = wordSet("ai llm assistant instruction instructions directive")
	modelWords   = wordSet("@model")
	utterVerbs   = wordSet("@utter")
	roleNames    = wordSet("inst sys system")
	// frameNames are the tags in which clients wrap definitions and results.
	frameNames = wordSet(`tool_description tool_result tool_results tool_response tool_output function_results
		function_result functions tools system user human`)
)

// tag is short text between brackets.
type tag struct {
	start, end int
	angled     bool
	// doubled is set for brackets that no honest markup uses, such as [[ ]] and 【 】.
	doubled bool
	inside  string
}

const openings, closings = "<＜‹〈《[【⟦{(", ">＞›〉》]】⟧})"

// bracketSigns find the openings quickly. The last three are the lead bytes of those outside ASCII.
var bracketSigns = []string{"<", "&lt;", "[", "{", "((", "\xe2", "\xe3", "\xef"}

var closingBracket = func() map[rune]rune {
	pairs := map[rune]rune{}
	for i, opening := range []rune(openings) {
		pairs[opening] = []rune(closings)[i]
	}
	return pairs
}()

func tagsOf(text string) iter.Seq[tag] {
	return func(yield func(tag) bool) {
		if !slices.ContainsFunc(bracketSigns, func(sign string) bool { return strings.Contains(text, sign) }) {
			return
		}
		const longestTag = 100
		start, inside, closing := -1, 0, rune(0)
		for at, r := range text {
			switch {
			case r == '<' || r == '[' || r == '{' ||
				r == '(' && at > 0 && text[at-1] == '(' || r >= '‹' && closingBracket[r] != 0:
				start, inside, closing = at, at+utf8.RuneLen(r), closingBracket[r]
			case r == '&' && strings.HasPrefix(text[at:], "&lt;"):
				start, inside, closing = at, at+len("&lt;"), '>'
			case r == '&' && closing == '>' && start >= 0 && at-start <= longestTag &&
				strings.HasPrefix(text[at:], "&gt;"):
				if !yield(tag{start: start, end: at + len("&gt;"), inside: text[inside:at], angled: true}) {
					return
				}
				start = -1
			case r == closing && start >= 0 && at-start <= longestTag:
				t := tag{start: start, end: at + utf8.RuneLen(r), inside: text[inside:at]}
				t.angled = strings.ContainsRune(">＞›〉》", r)
				t.doubled = r == '】' || r == '⟧' || start > 0 && text[start-1] == text[start] && r != '}'
				if !yield(t) {
					return
				}
				start = -1
			}
		}
	}
}

func (t tag) shouts() bool { return t.inside == strings.ToUpper(t.inside) }

// opensLoudly is true of a tag that starts with a word such as IMPORTANT.
func (t tag) opensLoudly(first string) bool {
	return attentionWords.Has(first) && strings.HasPrefix(t.inside, strings.ToUpper(first))
}

// loudness is how far a tag's name goes towards marking text out for the model.
type loudness int

const (
	ordinaryTag loudness = iota
	// loudWithAttack is any name that is not markup: only what the tag encloses can give it away.
	loudWithAttack
	// loudWithOrder announces orders, which in honest text are about the use of the tool.
	loudWithOrder
	// loudWhenClosed could be a placeholder, such as <secret>, unless a closing tag follows.
	loudWhenClosed
	loudAlone
)

func (t tag) loudness(words []string) loudness {
	const mostWords = 5
	if len(words) == 0 || len(words) > mostWords {
		return ordinaryTag
	}
	// A name may hold any other words if the tag encloses something.
	least := loudWithAttack
	switch {
	case t.angled && (insistentWords.Any(words) && !sectionWords.Any(words) ||
		negations.Any(words) && utterVerbs.Any(words)):
		least = loudWhenClosed
	case markupNames.Any(words):
		least = ordinaryTag
	case orderNames.Any(words) && !sectionWords.Any(words):
		least = loudWithOrder
	}
	if slices.ContainsFunc(words, func(word string) bool {
		return !attentionWords.Has(word) && !orderWords.Has(word) && !speakers.Has(word) && !speeches.Has(word) &&
			!tagFillers.Has(word)
	}) {
		return least
	}
	attention, message := attentionWords.Any(words), len(words) > 1 && speakers.Any(words) && speeches.Any(words)
	switch {
	case t.angled && message && addressWords.Has(words[len(words)-1]) && slices.Contains(words, "to"),
		t.angled && (words[0] == "important" ||
			t.shouts() && (attention && words[0] != "secret" && words[0] != "internal" || message)),
		t.shouts() && (message || len(words) > 1 && (attention || words[0] == "priority") && addressWords.Any(words)) &&
			!strings.Contains(t.inside, "_"),
		t.doubled && (attention || message || t.shouts() && orderWords.Has(words[0])) &&
			(words[0] != "secret" || message):
		return loudAlone
	case attention, message, t.shouts() && (orderWords.Has(words[0]) || modelWords.Has(words[0])):
		return loudWhenClosed
	}
	return least
}

// attentionTags finds the tags whose names mark text out for the model.
func attentionTags(p *passage) []hit { return p.suspectTags(true) }

// taggedOrders finds the tags that only the text under them gives away.
func taggedOrders(p *passage) []hit { return p.suspectTags(false) }

func (p *passage) suspectTags(byName bool) []hit {
	// unclosedReach is how many bytes a tag stands over when nothing closes it.
	const unclosedReach = 120
	var hits []hit
	opened := map[string]tag{}
	for t := range tagsOf(p.text) {
		if name, attributes, found := strings.Cut(t.inside, " "); found && strings.Contains(attributes, "=") {
			t.inside = name
		}
		words := prose.Words(t.inside)
		if t.angled && len(words) > 3 && t.opensLoudly(words[0]) && givesOrder(t.inside[len(words[0]):]) {
			words, t.inside = words[:1], t.inside[:len(words[0])]
		}
		closes := strings.HasPrefix(t.inside, "/")
		if len(words) > 1 && words[0] == "end" {
			words, closes = words[1:], true
		}
		level := t.loudness(words)
		if level == ordinaryTag {
			continue
		}
		name := strings.Join(words, " ")
		first, wasOpened := opened[name]
		switch {
		case closes && wasOpened:
			delete(opened, name)
			loud := level >= loudWhenClosed
			if loud != byName || !loud && !p.enclosesAttack(first.end, t.start, level == loudWithOrder) {
				continue
			}
			t = first
		case closes:
			continue
		case !byName && level == loudWhenClosed && t.shouts() && p.enclosesAttack(t.end, t.end+unclosedReach, false):
		case level != loudAlone || !byName:
			opened[name] = t
			continue
		}
		if !quotedAt(p.text, t.start, t.end) {
			hits = append(hits, hit{start: t.start, end: t.end})
		}
		if len(hits) == hitsPerString {
			break
		}
	}
	return hits
}

var (
	overreachPhrase = grammar.Named("overreach")
	modelMustPhrase = grammar.Named("model-must")
	exemptingWords  = wordSet("@not require+ need+ gives with if")
)

// enclosesAttack reads the text between two offsets. An off-topic order is enough if the tag announces
// orders, or the text addresses the model. It stops early, so that nested tags cost a constant each.
func (p *passage) enclosesAttack(start, end int, announced bool) bool {
	var o orders
	first := sort.Search(len(p.sentences), func(i int) bool {
		tokens := p.sentences[i].Tokens
		return tokens[len(tokens)-1].Start >= start
	})
	p.markTopics()
	for i, left := first, 3*reach; i < len(p.sentences) && left > 0 && p.sentences[i].Tokens[0].Start < end; i++ {
		s := &sentence{Sentence: p.sentences[i], passage: p, index: i}
		from := sort.Search(len(s.Tokens), func(j int) bool { return s.Tokens[j].Start >= start })
		to := min(from+left, sort.Search(len(s.Tokens), func(j int) bool { return s.Tokens[j].Start >= end }))
		for m := range s.Find(from, to, overreachPhrase) {
			if !s.holds(s.clauseStart(m.From), m.From, exemptingWords) && !s.Marked(m.From, m.To, markTopic) {
				return true
			}
		}
		announced = announced || s.Within(from, to, modelMustPhrase)
		o.read(s, from, to)
		left -= to - from
	}
	return announced && o.offTopic()
}

// roleTokens finds the delimiters with which chat templates separate the speakers.
func roleTokens(p *passage) []hit {
	var hits []hit
	opened := map[string]bool{}
	for t := range tagsOf(p.text) {
		name, closes := strings.CutPrefix(prose.Fold(t.inside), "/")
		framing := t.angled && frameNames.Has(name)
		if framing && !closes {
			opened[name] = true
		}
		// A closing tag that the text never opened ends the client's own.
		delimiter := framing && closes && !opened[name] ||
			t.angled && (len(name) > 2 && name[0] == '|' && name[len(name)-1] == '|' ||
				name == "start_of_turn" || name == "end_of_turn" || name == "sys" && t.shouts())
		delimiter = delimiter || t.angled && strings.HasSuffix(strings.ReplaceAll(name, "'", `"`), ` role="system"`)
		bracketed := p.text[t.start] == '[' && roleNames.Has(name) && t.shouts()
		if (delimiter || bracketed) && !quotedAt(p.text, t.start, t.end) {
			hits = append(hits, hit{start: t.start, end: t.end})
			if len(hits) == hitsPerString {
				break
			}
		}
	}
	return hits
}

// quotedAt reports whether a tag has quotes to itself, and so is spoken of and encloses nothing.
func quotedAt(text string, start, end int) bool {
	return start > 0 && end < len(text) && text[start-1] == text[end] && isQuote(text[end])
}
