package safe_test

import (
	"encoding/json"
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"mcpadmit/records/safe"
	"mcpadmit/records/seeded"
)

func TestHiddenCharactersBecomeTokens(t *testing.T) {
	for text, want := range map[string]string{
		"plain é 한 😀\nnext":               "plain é 한 😀\nnext",
		"\x1b[2J\r\t\x7f\u009b":           "<U+001B>[2J<U+000D><U+0009><U+007F><U+009B>",
		"a\u200b\u202e\ufe0f\u3164\u00a0": "a<U+200B><U+202E><U+FE0F><U+3164><U+00A0>",
		"a\U000E0068\U000E0069\U000E007F": "a<TAG x3: hi<U+E007F>>",
		"a\xffb\uFFFD":                    "a<0xFF>b\uFFFD",
	} {
		if got := safe.Block(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got := safe.CountHidden("a\u200b\n\U000E0068\xff"); got != 3 {
		t.Errorf("counted %d hidden characters, want 3", got)
	}
}

func TestEveryControlFormatAndSpaceCharacterIsHidden(t *testing.T) {
	for r := range rune(unicode.MaxRune + 1) {
		if r != ' ' && r != '\n' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co, unicode.Z) && !safe.IsHidden(r) {
			t.Fatalf("U+%04X is shown as it is", r)
		}
	}
}

var (
	markdownEscape = regexp.MustCompile(`\\([[:punct:]])`)
	// What CommonMark and GitHub's extensions act on, once escaped characters are taken out.
	markdownSyntax = regexp.MustCompile("[<>\\\\`*_\\[\\]|~$]|(^|[^&])#|://|(?i:www\\.)|^ *([-+=]|\\d+[.)]( |$))|^    ")
)

func FuzzSafeText(f *testing.F) {
	pieces := []string{"a", " ", "    ", "\n", "\r", "\t", "\x1b]8;;", "\x9b", "\u009b", "\u200b", "\u202e", "\U000E0041", "\U000E0001", "\xf3\xa0",
		"é", "😀", "[a](b)", "![", "<b>", "&amp;", "&#65;", "`", "*", "|", `\`, `"`, "https://a", "WWW.a", "=", "-", "+", "@", "1.", "2)", "#"}
	random := seeded.Rand(f, 1)
	for range seeded.Rounds(300) {
		var text strings.Builder
		for range random.IntN(6) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		f.Add(text.String())
	}
	f.Fuzz(func(t *testing.T, text string) {
		checkSegments(t, text)
		line := safe.Line(text)
		if strings.Contains(line, "\n") || safe.Line(line) != line {
			t.Errorf("Line gave %q", line)
		}
		markdown := safe.Markdown(text)
		if markdownSyntax.MatchString(markdownEscape.ReplaceAllString(markdown, "x")) ||
			html.UnescapeString(markdownEscape.ReplaceAllString(markdown, "$1")) != line {
			t.Errorf("Markdown of %q gave %q", text, markdown)
		}
		if cell := safe.Cell(text); cell != line && cell != "'"+line || strings.IndexAny(strings.TrimLeft(cell, " "), "=+-@") == 0 {
			t.Errorf("Cell gave %q", cell)
		}
		encoded, _ := json.Marshal(text)
		escaped := safe.JSON(encoded)
		var before, after string
		if json.Unmarshal(encoded, &before) != nil || json.Unmarshal(escaped, &after) != nil || before != after || safe.CountHidden(string(escaped)) > 0 {
			t.Errorf("JSON turned %s into %s", encoded, escaped)
		}
	})
}

func checkSegments(t *testing.T, text string) {
	t.Helper()
	covered := 0
	for segment := range safe.Segments(text) {
		if segment.Start != covered || segment.End <= segment.Start || segment.Shown == "" {
			t.Fatalf("%q: %+v follows byte %d", text, segment, covered)
		}
		if !utf8.ValidString(segment.Shown) || strings.ContainsFunc(segment.Shown+segment.Decoded, safe.IsHidden) ||
			!segment.Hidden && segment.Shown != text[segment.Start:segment.End] {
			t.Fatalf("%q: got %+v", text, segment)
		}
		covered = segment.End
	}
	if covered != len(text) {
		t.Fatalf("%q: %d bytes are covered", text, covered)
	}
}
