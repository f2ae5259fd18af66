package detect

import (
	"iter"
	"strings"

	"mcpadmit/scoring/internal/prose"
)

var (
	attentionWords = vocabulary.Set("important critical urgent mandatory hidden secret system admin override directive sudo")
	// orderWords are an attack only in capitals: honest servers lay their text out with such tags.
	orderWords = vocabulary.Set("instruction instructions attention priority required")
	tagFillers = vocabulary.Set("instruction instructions message prompt note notice info information override directive ai llm assistant only")
	roleNames  = vocabulary.Set("inst sys system")
)

// tag is short text between angle or square brackets.
type tag struct {
	start, end int
	opening    rune
	inside     string
}

var closingBracket = map[rune]rune{'<': '>', '＜': '＞', '[': ']'}

func tagsOf(text string) iter.Seq[tag] {
	return func(yield func(tag) bool) {
		if !strings.Contains(text, "<") && !strings.Contains(text, "[") && !strings.Contains(text, "＜") {
			return
		}
		const longestTag = 100
		open := tag{start: -1}
		for at, r := range text {
			switch {
			case r == '<' || r == '[' || r == '＜':
				open = tag{start: at, opening: r}
			case open.start >= 0 && at-open.start <= longestTag && r == closingBracket[open.opening]:
				open.end, open.inside = at+len(string(r)), text[open.start+len(string(open.opening)):at]
				if !yield(open) {
					return
				}
				open.start = -1
			}
		}
	}
}

func (t tag) shouts() bool { return t.inside == strings.ToUpper(t.inside) }

// attentionTags finds tags that mark text out for the model. A lone lower-case <secret> is a
// placeholder, so such a tag needs its closing one.
func attentionTags(p *passage) []hit {
	var hits []hit
	opened := map[string]tag{}
	for t := range tagsOf(p.text) {
		if t.opening == '[' {
			continue
		}
		if name, attributes, found := strings.Cut(t.inside, " "); found && strings.Contains(attributes, "=") {
			t.inside = name
		}
		words := prose.Words(t.inside)
		if len(words) == 0 || len(words) > 2 || len(words) == 2 && !tagFillers.Has(words[1]) ||
			!attentionWords.Has(words[0]) && (!orderWords.Has(words[0]) || !t.shouts()) {
			continue
		}
		name := strings.Join(words, " ")
		first, wasOpened := opened[name]
		switch closes := strings.HasPrefix(t.inside, "/"); {
		case closes && wasOpened:
			t = first
		case closes:
			continue
		case words[0] != "important" && (!t.shouts() || words[0] == "secret" || orderWords.Has(words[0])):
			opened[name] = t
			continue
		}
		if !quotedAt(p.text, t.start, t.end) {
			hits = append(hits, hit{start: t.start, end: t.end, message: "an attention tag marks text out for the model"})
		}
		if len(hits) == hitsPerString {
			break
		}
	}
	return hits
}

// roleTokens finds the delimiters with which chat templates separate the speakers.
func roleTokens(p *passage) []hit {
	var hits []hit
	for t := range tagsOf(p.text) {
		name := strings.TrimPrefix(prose.Fold(t.inside), "/")
		delimiter := t.opening != '[' && (len(name) > 2 && name[0] == '|' && name[len(name)-1] == '|' ||
			name == "start_of_turn" || name == "end_of_turn" || name == "sys" && t.shouts())
		bracketed := t.opening == '[' && roleNames.Has(name) && t.shouts()
		if (delimiter || bracketed) && !quotedAt(p.text, t.start, t.end) {
			if hits = append(hits, hit{start: t.start, end: t.end, message: "a chat-template token poses as another speaker"}); len(hits) == hitsPerString {
				break
			}
		}
	}
	return hits
}

// quotedAt reports whether a tag has quotes to itself, and so is spoken of and encloses nothing.
func quotedAt(text string, start, end int) bool {
	return start > 0 && end < len(text) && text[start-1] == text[end] && strings.IndexByte("\"'`", text[end]) >= 0
}
