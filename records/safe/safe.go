// Package safe is the one route by which outside text reaches a person. It turns control,
// format and other invisible characters into visible tokens, and never drops one.
package safe

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Segment is a stretch of text that is either printable as it is or replaced by a token.
type Segment struct {
	// Start and End are byte offsets into the original.
	Start, End int
	// Shown is printable, apart from "\n" in a segment that is not Hidden.
	Shown  string
	Hidden bool
	// Decoded is what a run of tag characters spells.
	Decoded string
}

// IsHidden reports whether a reader would miss r, or a terminal would obey it.
// Space and line feed are the only blanks that need no token.
func IsHidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' || r == 0x7F
	}
	const brailleBlank, objectReplacement, nullNotehead = 0x2800, 0xFFFC, 0x1D159
	return !unicode.IsPrint(r) || r == brailleBlank || r == objectReplacement || r == nullNotehead ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

const tagBase = 0xE0000

func isTag(r rune) bool { return r >= tagBase && r <= tagBase+0x7F }

// Segments splits text so that the segments cover every byte, in order.
func Segments(text string) []Segment {
	var segments []Segment
	plainFrom := 0
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		invalid := r == utf8.RuneError && size == 1
		if !invalid && !IsHidden(r) {
			at += size
			continue
		}
		if plainFrom < at {
			segments = append(segments, Segment{Start: plainFrom, End: at, Shown: text[plainFrom:at]})
		}
		token := Segment{Start: at, End: at + size, Hidden: true}
		switch {
		case invalid:
			token.Shown = fmt.Sprintf("<0x%02X>", text[at])
		case isTag(r):
			token = tagRun(text, at)
		default:
			token.Shown = fmt.Sprintf("<U+%04X>", r)
		}
		segments = append(segments, token)
		at, plainFrom = token.End, token.End
	}
	if plainFrom < len(text) {
		segments = append(segments, Segment{Start: plainFrom, End: len(text), Shown: text[plainFrom:]})
	}
	return segments
}

func tagRun(text string, start int) Segment {
	var decoded strings.Builder
	end, count := start, 0
	for _, r := range text[start:] {
		if !isTag(r) {
			break
		}
		if letter := r - tagBase; letter >= ' ' && letter < 0x7F {
			decoded.WriteRune(letter)
		} else {
			fmt.Fprintf(&decoded, "<U+%X>", r)
		}
		end += utf8.RuneLen(r)
		count++
	}
	return Segment{
		Start: start, End: end, Hidden: true, Decoded: decoded.String(),
		Shown: fmt.Sprintf("<TAG x%d: %s>", count, decoded.String()),
	}
}

// Block makes text printable and keeps its line breaks.
func Block(text string) string {
	segments := Segments(text)
	if len(segments) == 1 {
		return segments[0].Shown
	}
	var shown strings.Builder
	for _, segment := range segments {
		shown.WriteString(segment.Shown)
	}
	return shown.String()
}

// Line makes text printable on one line.
func Line(text string) string {
	return strings.ReplaceAll(Block(text), "\n", "<U+000A>")
}

// CountHidden counts the characters of text that need a token.
func CountHidden(text string) int {
	count := 0
	for at, r := range text {
		if IsHidden(r) || r == utf8.RuneError && !strings.HasPrefix(text[at:], "\uFFFD") {
			count++
		}
	}
	return count
}
