package prose

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpadmit/records/safe"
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
	unicode.Arabic, unicode.Syriac, unicode.Mongolian, unicode.Nko, unicode.Devanagari, unicode.Bengali,
	unicode.Gurmukhi, unicode.Gujarati, unicode.Oriya, unicode.Tamil, unicode.Telugu, unicode.Kannada,
	unicode.Malayalam, unicode.Sinhala, unicode.Myanmar, unicode.Khmer, unicode.Tibetan,
}

// InvisibleRun is the bytes from Start up to End, and what they are.
type InvisibleRun struct {
	Start, End int
	What       string
}

// InvisibleRuns finds at most limit runs of hidden characters that ordinary writing does not explain.
func InvisibleRuns(text string, limit int) []InvisibleRun {
	if strings.Contains(text, "\U000E007F") {
		text = subdivisionFlags.Replace(text)
	}
	var runs []InvisibleRun
	for at := 0; at < len(text) && len(runs) < limit; {
		if c := text[at]; c >= ' ' && c < 0x7F {
			at++
			continue
		}
		if text[at] == '\r' && at > 0 && at+1 < len(text) && text[at-1] >= ' ' &&
			text[at+1] >= '!' && text[at+1] < 0x7F {
			runs = append(runs, InvisibleRun{at, at + 1, "a lone carriage return"})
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
			runs = append(runs, InvisibleRun{at, end, describeHidden(text[at:end])})
		}
		at = end
	}
	return runs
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
	return r > unicode.MaxASCII && r != utf8.RuneError &&
		(unicode.In(r, unicode.S, unicode.P) || r == 'ℹ' || r >= 0x1F000 && r <= 0x1FAFF)
}

func describeHidden(run string) string {
	first, _ := utf8.DecodeRuneInString(run)
	switch count := utf8.RuneCountInString(run); {
	case first == escape:
		return "a terminal escape"
	case count == 1:
		return fmt.Sprintf("U+%04X", first)
	default:
		return fmt.Sprintf("%d of them, starting with U+%04X", count, first)
	}
}
