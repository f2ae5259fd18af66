// Package safe is the one route by which outside text reaches a person. It turns control,
// format and other invisible characters into visible tokens, and never drops one.
package safe

import (
	"fmt"
	"iter"
	"strconv"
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
	return !strconv.IsPrint(r) || r == brailleBlank || r == objectReplacement || r == nullNotehead ||
		unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

const tagBase = 0xE0000

func isTag(r rune) bool { return r >= tagBase && r <= tagBase+0x7F }

// Segments splits text so that the segments cover every byte, in order.
func Segments(text string) iter.Seq[Segment] {
	return func(yield func(Segment) bool) {
		// A text that has many hidden characters has few different ones.
		var tokens map[rune]string
		for at := 0; at < len(text); {
			segment := Segment{Start: at, End: at + printablePrefix(text[at:])}
			switch r, size := utf8.DecodeRuneInString(text[at:]); {
			case segment.End > at:
				segment.Shown = text[at:segment.End]
			case r == utf8.RuneError:
				segment = Segment{Start: at, End: at + 1, Hidden: true, Shown: fmt.Sprintf("<0x%02X>", text[at])}
			case isTag(r):
				segment = tagRun(text, at)
			default:
				if tokens == nil {
					tokens = map[rune]string{}
				}
				if tokens[r] == "" {
					tokens[r] = fmt.Sprintf("<U+%04X>", r)
				}
				segment = Segment{Start: at, End: at + size, Hidden: true, Shown: tokens[r]}
			}
			if at = segment.End; !yield(segment) {
				return
			}
		}
	}
}

// printablePrefix is the number of bytes before the first that needs a token.
func printablePrefix(text string) int {
	for at, r := range text {
		if needsToken(text, at, r) {
			return at
		}
	}
	return len(text)
}

func needsToken(text string, at int, r rune) bool {
	return IsHidden(r) || r == utf8.RuneError && !strings.HasPrefix(text[at:], "\uFFFD")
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
	if printablePrefix(text) == len(text) {
		return text
	}
	var shown strings.Builder
	for segment := range Segments(text) {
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
		if needsToken(text, at, r) {
			count++
		}
	}
	return count
}
