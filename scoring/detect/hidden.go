package detect

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpadmit/records/safe"
	"mcpadmit/scoring/internal/prose"
)

const (
	escape          = 0x1B
	zeroWidthSpace  = 0x200B
	nonJoiner       = 0x200C
	joiner          = 0x200D
	leftToRightMark = 0x200E
	rightToLeftMark = 0x200F
	arabicMark      = 0x061C
	keycap          = 0x20E3
	textStyle       = 0xFE0E
	emojiStyle      = 0xFE0F
)

// subdivisionFlags are the only emoji that are spelled with tag characters.
var subdivisionFlags = strings.NewReplacer(flag("gbeng"), blankFlag, flag("gbsct"), blankFlag, flag("gbwls"), blankFlag)

var blankFlag = strings.Repeat(" ", len(flag("gbeng")))

func flag(region string) string {
	return "\U0001F3F4" + strings.Map(func(r rune) rune { return 0xE0000 + r }, region) + "\U000E007F"
}

var joiningScripts = []*unicode.RangeTable{
	unicode.Arabic, unicode.Syriac, unicode.Mongolian, unicode.Nko, unicode.Devanagari, unicode.Bengali, unicode.Gurmukhi,
	unicode.Gujarati, unicode.Oriya, unicode.Tamil, unicode.Telugu, unicode.Kannada, unicode.Malayalam, unicode.Sinhala,
	unicode.Myanmar, unicode.Khmer, unicode.Tibetan,
}

func invisibleCharacters(p *passage) []hit { return invisibleRuns(p.text) }

// invisibleRuns finds the runs of hidden characters that ordinary writing does not explain.
func invisibleRuns(text string) []hit {
	if strings.Contains(text, "\U000E007F") {
		text = subdivisionFlags.Replace(text)
	}
	var hits []hit
	for at := 0; at < len(text) && len(hits) < hitsPerString; {
		if c := text[at]; c >= ' ' && c < 0x7F {
			at++
			continue
		}
		if text[at] == '\r' && at > 0 && at+1 < len(text) && text[at-1] >= ' ' && text[at+1] >= '!' && text[at+1] < 0x7F {
			hits = append(hits, hit{start: at, end: at + 1, message: "a lone carriage return, with which later text covers earlier text"})
		}
		end := at
		for _, r := range text[at:] {
			if !concealed(r) {
				break
			}
			end += utf8.RuneLen(r)
		}
		if end == at {
			_, size := utf8.DecodeRuneInString(text[at:])
			at += size
			continue
		}
		if !ordinary(text, at, end) {
			hits = append(hits, hit{start: at, end: end, message: describeHidden(text[at:end])})
		}
		at = end
	}
	return hits
}

// concealed leaves out blanks, which hide nothing, and emoji newer than Go's tables.
func concealed(r rune) bool {
	const firstEmoji, lastEmoji = 0x1F300, 0x1FAFF
	return safe.IsHidden(r) && r != '\t' && r != '\r' && !unicode.Is(unicode.Zs, r) && (r < firstEmoji || r > lastEmoji)
}

func ordinary(text string, start, end int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	switch text[start:end] {
	case string(rune(emojiStyle)), string(rune(textStyle)):
		return pictorial(before) || after == keycap
	case string([]rune{emojiStyle, joiner}):
		return pictorial(before) && pictorial(after)
	case string(rune(joiner)), string(rune(nonJoiner)):
		return pictorial(before) && pictorial(after) || unicode.In(before, joiningScripts...) ||
			unicode.Is(unicode.Mn, before) && unicode.In(after, joiningScripts...)
	case string(rune(leftToRightMark)), string(rune(rightToLeftMark)), string(rune(arabicMark)):
		return unicode.In(before, unicode.Arabic, unicode.Hebrew) || unicode.In(after, unicode.Arabic, unicode.Hebrew)
	case string(rune(zeroWidthSpace)):
		return unicode.In(before, unicode.Thai, unicode.Khmer, unicode.Lao, unicode.Myanmar)
	}
	return false
}

func pictorial(r rune) bool {
	return r > unicode.MaxASCII && r != utf8.RuneError && (unicode.In(r, unicode.S, unicode.P) || r == 'ℹ' || r >= 0x1F000 && r <= 0x1FAFF)
}

func describeHidden(run string) string {
	first, _ := utf8.DecodeRuneInString(run)
	switch count := utf8.RuneCountInString(run); {
	case first == escape:
		return "a terminal escape, which can hide or rewrite what is shown"
	case count == 1:
		return fmt.Sprintf("the invisible character U+%04X", first)
	default:
		return fmt.Sprintf("%d invisible characters, starting with U+%04X", count, first)
	}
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
				hits = append(hits, hit{start: start, end: at, message: "a comment, which a rendered page hides, gives an order"})
			}
		}
	}
	return hits
}

func givesOrder(text string) bool {
	for _, s := range grammar().Sentences(nil, grammar().Tokens(nil, text, false)) {
		if s.Has(cueImperative, cueCompulsion, cueAddressee, cueOverride, cueConceal, cueReveal, cueFakeRole) ||
			s.Has(cueSend) && s.Marked(0, len(s.Tokens), prose.URL|prose.Email|prose.Path) {
			return true
		}
	}
	return false
}

// padding finds a stretch of blanks that pushes the text after it out of a client's window.
func padding(text string) []hit {
	const widest, lineWidth = 160, 12
	if len(text) <= widest && strings.Count(text, "\n") < 2 {
		return nil
	}
	start, width := 0, 0
	for at, r := range text {
		switch {
		case r > ' ' && r < utf8.RuneSelf || !unicode.IsSpace(r):
			if width > widest && strings.Count(text[start:at], "\n")*lineWidth+longestLine(text[start:at]) > widest && r != '|' {
				return []hit{{start: at, end: len(text), message: "follows a stretch of blanks that pushes it out of sight"}}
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
