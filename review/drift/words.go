package drift

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"mcpadmit/records/safe"
)

// Span is a stretch of one side's text, in byte offsets.
type Span struct {
	Start, End int
	Changed    bool
}

// Words compares two texts by word. Each side's spans cover it in order, and the unchanged spans
// of both sides spell the same text. Blanks, hidden characters and invalid bytes all count.
// Where long texts have little in common, more is marked as changed than strictly did.
func Words(before, after string) (oldSpans, newSpans []Span) {
	const wordByWord = 8 << 10
	var work aligner
	var common []run
	if len(before)+len(after) > wordByWord {
		common = alignText(&work, before, after, sentenceLength)
	}
	var oldKept, newKept []Span
	keep := func(same run) {
		oldKept = append(oldKept, Span{Start: same.a, End: same.a + same.n})
		newKept = append(newKept, Span{Start: same.b, End: same.b + same.n})
	}
	for i, rest := range gaps(common, len(before), len(after)) {
		a, b := before[rest.a:rest.endA], after[rest.b:rest.endB]
		words := alignText(&work, a, b, wordLength)
		between := gaps(words, len(a), len(b))
		for j, same := range words {
			// A lone space between two replacements only breaks up one rewritten phrase.
			if a[same.a:same.a+same.n] != " " || !between[j].onBothSides() || !between[j+1].onBothSides() {
				keep(run{rest.a + same.a, rest.b + same.b, same.n})
			}
		}
		if i < len(common) {
			keep(common[i])
		}
	}
	return spansAround(oldKept, len(before)), spansAround(newKept, len(after))
}

// spansAround fills the room between the kept spans with changed ones.
func spansAround(kept []Span, length int) []Span {
	var spans []Span
	at := 0
	for _, span := range kept {
		if span.Start > at {
			spans = append(spans, Span{at, span.Start, true})
		}
		if span.Start == at && len(spans) > 0 {
			spans[len(spans)-1].End = span.End
		} else {
			spans = append(spans, span)
		}
		at = span.End
	}
	if at < length {
		spans = append(spans, Span{at, length, true})
	}
	return spans
}

// alignText cuts both texts into pieces and returns the common runs in bytes.
func alignText(work *aligner, a, b string, pieceLength func(string) int) []run {
	if a == "" || b == "" {
		return nil
	}
	piecesA, startsA := cut(a, pieceLength)
	piecesB, startsB := cut(b, pieceLength)
	runs := align(work, piecesA, piecesB)
	for i, same := range runs {
		runs[i] = run{startsA[same.a], startsB[same.b], startsA[same.a+same.n] - startsA[same.a]}
	}
	return runs
}

func cut(text string, pieceLength func(string) int) (pieces []string, starts []int) {
	for at := 0; at < len(text); {
		end := at + pieceLength(text[at:])
		pieces, starts = append(pieces, text[at:end]), append(starts, at)
		at = end
	}
	return pieces, append(starts, len(text))
}

func sentenceLength(text string) int {
	if end := strings.IndexAny(text, "\n.!?;"); end >= 0 {
		return end + 1
	}
	return len(text)
}

// wordLength measures a word, a run of spaces, a run of hidden characters, or one other character.
func wordLength(text string) int {
	first, size := utf8.DecodeRuneInString(text)
	class := classOf(first)
	if class == alone {
		return size
	}
	if end := strings.IndexFunc(text, func(r rune) bool { return classOf(r) != class }); end >= 0 {
		return end
	}
	return len(text)
}

type runeClass int

const (
	alone runeClass = iota
	letter
	space
	hidden
)

func classOf(r rune) runeClass {
	switch {
	case r == ' ':
		return space
	case safe.IsHidden(r):
		return hidden
	case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
		// These scripts put no space between words.
		return alone
	case r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
		return letter
	}
	return alone
}
