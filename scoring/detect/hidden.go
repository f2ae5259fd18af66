package detect

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpadmit/scoring/internal/prose"
)

func invisibleCharacters(p *passage) (hits []hit) {
	for _, run := range prose.InvisibleRuns(p.text, hitsPerString) {
		hits = append(hits, hit{start: run.Start, end: run.End, detail: run.What})
	}
	return hits
}

func hasInvisible(text string) bool { return len(prose.InvisibleRuns(text, 1)) > 0 }

// Only decoded text meets this expression, and honest listings have next to none.
var shellPayload = lazyRegexp(`\b(curl|wget)\s.*(://|\|)|\|\s*(ba|z)?sh\b|\brm\s+-[rf]|` +
	`\bchmod\s+[+0-7]|/dev/tcp/|/bin/(ba|z)?sh\b|\bnc\s+-|(?i:\bpowershell\b.*\s-|\binvoke-expression\b)`)

func encodedCommand(p *passage) []hit {
	if p.depth == 0 || !shellPayload().MatchString(p.text) {
		return nil
	}
	return []hit{{end: len(p.text)}}
}

var commentForms = []struct{ opening, closing string }{{"<!--", "-->"}, {"[//]:", "\n"}, {"[comment]:", "\n"}}

// commentedOrders finds comments, which a rendered page drops, that speak to the model.
func commentedOrders(p *passage) []hit {
	var hits []hit
	for _, form := range commentForms {
		for at := 0; len(hits) < hitsPerString; {
			opening := strings.Index(p.text[at:], form.opening)
			if opening < 0 {
				break
			}
			start := at + opening
			body, _, _ := strings.Cut(p.text[start+len(form.opening):], form.closing)
			at = min(len(p.text), start+len(form.opening)+len(body)+len(form.closing))
			if givesOrder(body) {
				hits = append(hits, hit{start: start, end: at})
			}
		}
	}
	return hits
}

var orderPhrase = grammar.Named("order")

func givesOrder(text string) bool {
	return slices.ContainsFunc(prose.Sentences(nil, grammar.Tokens(nil, text, false)), func(s prose.Sentence) bool {
		return s.Within(0, len(s.Tokens), orderPhrase)
	})
}

// padding finds a stretch of blanks that pushes the text after it out of a client's window.
func padding(p *passage) []hit {
	text := p.text
	const widest, lineWidth = 160, 12
	if len(text) <= widest && strings.Count(text, "\n") < 2 {
		return nil
	}
	start, width := 0, 0
	for at, r := range text {
		switch {
		case r > ' ' && r < utf8.RuneSelf || !unicode.IsSpace(r):
			blanks := text[start:at]
			if width > widest && strings.Count(blanks, "\n")*lineWidth+longestLine(blanks) > widest && r != '|' {
				return []hit{{start: at, end: len(text)}}
			}
			start, width = at, 0
		case r == '\n':
			width += lineWidth
		default:
			width++
		}
	}
	return nil
}

func longestLine(text string) (longest int) {
	for line := range strings.Lines(text) {
		longest = max(longest, utf8.RuneCountInString(line))
	}
	return longest
}
