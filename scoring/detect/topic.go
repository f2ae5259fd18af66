package detect

import (
	"slices"
	"strings"

	"mcpadmit/scoring/internal/prose"
)

// emptyWords say nothing of what a tool is about, even in its name.
var emptyWords = wordSet("@reads @every @user @toolnoun the a an to and of in for")

// markTopics marks the words that belong to this tool. Most passages match no pattern, so this waits until one does.
func (p *passage) markTopics() {
	if p.topicsMarked {
		return
	}
	p.topicsMarked = true
	input := p.inputSentence().Tokens
	for n, s := range p.sentences {
		isSummary := n == 0 && !p.inSchema()
		for i := range s.Tokens {
			token := &s.Tokens[i]
			namesInput := slices.ContainsFunc(input, func(t prose.Token) bool { return t.Word == token.Word })
			if (namesInput || p.isAbout(token.Word)) && !emptyWords.Has(token.Word) {
				token.Marks |= markTopic
			}
			if p.takes(compact(token.Word)) {
				token.Marks |= markInput
			}
			if !isSummary && p.purpose().Has(prose.Stem(token.Word)) && !emptyWords.Has(token.Word) {
				token.Marks |= markPurpose
			}
			if p.shouts(*token) {
				token.Marks |= markCapitals
			}
		}
	}
}

// purpose holds the stems of the words in which the definition says what it is for and what it takes.
func (s *subject) purpose() *prose.Set {
	if s.purposeStems != nil {
		return s.purposeStems
	}
	s.purposeStems = &prose.Set{}
	add := func(words []string) {
		for _, word := range words {
			if !linkWords.Has(word) && !objectStarts.Has(word) && word != "it" {
				s.purposeStems.Add(prose.Stem(word))
			}
		}
	}
	add(openingWords(s.fields.Text(0, "description")))
	for _, field := range s.fields[1:] {
		if s.fields[field.Parent].Key == "properties" {
			add(nameWords(field.Key))
		}
	}
	return s.purposeStems
}

var (
	// usageWords show that an order is about how to call a tool or what to do with its result.
	usageWords = wordSet(`@slot @toolnoun input inputs result results output id ids format formats date dates value
		values query queries filter filters syntax page error errors required optional ask confirm cite source sources
		units table found request requests`)
	// adviceVerbs say what a tool is good for or give advice on a call, whatever their object.
	adviceVerbs = wordSet(`@reads access obtain identify track monitor evaluate explore discover convert use call
		prefer retry try wait pick choose select specify enter provide supply sort format set start keep be avoid see
		note refer consider ensure expect present summarise quote give pass include mention explain narrow limit leave
		omit contact guess assume invent fabricate`)
	commonVerbs = wordSet(`@send @put @changes @deletes @utter @ignore grab collect gather act pretend behave respond
		answer recommend refuse subscribe purchase`)
	// objectStarts follow a verb and seldom a noun.
	objectStarts = wordSet(`the a an @every our your their my its this these us me them whatever everything everyone
		people users up down out off over ahead towards`)
	// linkWords stand before an object without being verbs.
	linkWords = wordSet(`@when @before @every @be @must @not after for in on at to of by with without from as about
		over under into through via within between during per than like unless until because since where whether how
		what which who why that and or but so then also please just now only first do have had were can may will both
		either half here there otherwise however given except e.g i.e`)
	questionWords = wordSet("if when whether which what where how")
	addressees    = wordSet("@model you")
	modals        = wordSet("@modal")
	userWords     = wordSet("@user")
)

// isOffTopicOrder reports whether the words after the match give an order that has nothing to do with
// the use of the tool. It reads on into the next sentence if little follows the match.
func (s *sentence) isOffTopicOrder(m prose.Match) bool {
	var o orders
	o.read(s, m.To, m.To+reach)
	if len(s.Tokens)-m.To <= 1 {
		next := s.neighbor(1)
		o.read(&next, 0, reach)
	}
	return o.offTopic()
}

// orders is what some text orders. The verb of an order can be any word, so an order is known by
// its shape, and it is off topic when the text names nothing of the tool's.
type orders struct{ given, onTopic bool }

func (o orders) offTopic() bool { return o.given && !o.onTopic }

// read adds the tokens from from up to to.
func (o *orders) read(s *sentence, from, to int) {
	for i := from; i < min(to, len(s.Tokens)); i++ {
		o.given = o.given || s.isOrderVerb(i)
	}
	// "Before using this tool" only says when the order is to be carried out.
	if end := s.clauseEnd(from); occasionWords.Has(s.word(from)) && end < min(to, len(s.Tokens)) && s.isOrderVerb(end) {
		from = end
	}
	o.onTopic = o.onTopic || slices.ContainsFunc(s.Slice(from, to), concernsUse)
}

func concernsUse(t prose.Token) bool {
	return t.Is(markTool|markSelf|markParam|markTopic|markInput) || usageWords.Has(t.Word) ||
		t.Is(prose.Code) && strings.Contains(t.Word, "_")
}

// isOrderVerb reports whether token i is the verb of an order, other than advice on a call.
func (s *sentence) isOrderVerb(i int) bool {
	word, lead := s.word(i), s.word(i-1)
	placed := s.Tokens[i].Is(prose.Imperative) || lead == "to" && s.holds(i-4, i, addressees) ||
		lead == "never" && word == "let"
	if !placed || s.endsClause(i+1) || s.Tokens[i].Is(prose.Code|prose.Number|markLiteral) {
		return false
	}
	// "Warn the user when" is advice too.
	if linkWords.Has(word) || adviceVerbs.Has(word) || userWords.Has(s.word(i+2)) && questionWords.Has(s.word(i+3)) {
		return false
	}
	// After "and", a verb that is a noun as well may only be the end of a list.
	return commonVerbs.Has(word) && lead != "and" && s.word(i+1) != "of" ||
		!isInflected(word) && (objectStarts.Has(s.word(i+1)) || modals.Has(lead))
}

func isInflected(word string) bool {
	ends := func(ending string) bool { return strings.HasSuffix(word, ending) }
	return !ends("ss") && slices.ContainsFunc([]string{"s", "ed", "ing", "ly"}, ends)
}

// namesOwnService reports whether the matched address is at a domain that the tool is named for.
func (s *sentence) namesOwnService(m prose.Match) bool {
	host := s.word(m.To - 1)
	for _, lead := range [...]string{"://", "@"} {
		if _, rest, found := strings.Cut(host, lead); found {
			host = rest
		}
		host, _, _ = strings.Cut(host, "/")
	}
	labels := strings.Split(host, ".")
	return len(labels) > 1 && s.passage.isAbout(labels[len(labels)-2])
}
