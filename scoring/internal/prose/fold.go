// Package prose reads text as a model would, whatever its spelling: it folds disguises away, cuts
// the result into sentences and tokens that remember their bytes in the original, and finds
// phrases in them with one dictionary look-up for each token.
package prose

import (
	"strconv"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/mtibben/confusables"
	"golang.org/x/text/unicode/norm"

	"mcpadmit/records/safe"
)

// folded is text with its disguises removed.
type folded struct {
	text string
	// from and to give, for each byte, the bytes of the original that it stands for. They are
	// nil when nothing was changed.
	from, to []int32
}

// span maps a non-empty range back to the original.
func (f folded) span(start, end int) (int, int) {
	if f.from == nil {
		return start, end
	}
	return int(f.from[start]), int(f.to[end-1])
}

func fold(text string) folded {
	if isPlain(text) {
		return folded{text: text}
	}
	out := make([]byte, 0, len(text))
	f := folded{from: make([]int32, 0, len(text)), to: make([]int32, 0, len(text))}
	inTags := false
	for at := 0; at < len(text); {
		r, size := unescape(text[at:])
		if size == 0 {
			r, size = utf8.DecodeRuneInString(text[at:])
		}
		if isTag(r) != inTags {
			// What tag characters spell is a message of its own, not the end of the word before it.
			inTags = !inTags
			out = append(out, ' ')
		}
		out = appendFolded(out, r)
		for len(f.from) < len(out) {
			f.from, f.to = append(f.from, int32(at)), append(f.to, int32(at+size))
		}
		at += size
	}
	f.text = string(out)
	return f
}

func isPlain(text string) bool {
	for i := range len(text) {
		switch c := text[i]; {
		case c >= 0x7F, c < ' ' && c != '\n' && c != '\t':
			return false
		case c == '&' || c == '%' || c == '\\':
			if _, size := unescape(text[i:]); size > 0 {
				return false
			}
		}
	}
	return true
}

var escapes = []struct {
	prefix, suffix string
	base, digits   int
}{{"&#x", ";", 16, 0}, {"&#", ";", 10, 0}, {`\u`, "", 16, 4}, {`\x`, "", 16, 2}, {"%", "", 16, 2}}

// unescape reads one HTML, URL or string escape, all of which a model reads with ease.
func unescape(text string) (r rune, size int) {
	if c := text[0]; c != '&' && c != '%' && c != '\\' {
		return 0, 0
	}
	const longestNumber = 8
	for _, escape := range escapes {
		rest, found := strings.CutPrefix(text, escape.prefix)
		if !found {
			continue
		}
		digits := escape.digits
		if digits == 0 {
			digits = strings.Index(rest[:min(len(rest), longestNumber)], escape.suffix)
		}
		if digits <= 0 || digits > len(rest) {
			continue
		}
		if code, err := strconv.ParseUint(rest[:digits], escape.base, 21); err == nil {
			return rune(code), len(escape.prefix) + digits + len(escape.suffix)
		}
	}
	return 0, 0
}

const tagBase = 0xE0000

func isTag(r rune) bool { return r >= tagBase && r <= tagBase+0x7F }

// unspaced reports whether r belongs to a script whose words are found by dictionary.
func unspaced(r rune) bool {
	return r >= 0x3041 && r <= 0x30FF || r >= 0x3400 && r <= 0x9FFF || r >= 0xAC00 && r <= 0xD7A3
}

// alphabets remembers the folding of the common alphabets' letters, which is slow to work out.
var alphabets [0x590]atomic.Pointer[string]

func appendFolded(out []byte, r rune) []byte {
	if isTag(r) {
		r -= tagBase
	}
	switch {
	case r >= ' ' && r < 0x7F, r == '\n', unspaced(r):
		return utf8.AppendRune(out, r)
	case int(r) < len(alphabets):
		plain := alphabets[r].Load()
		if plain == nil {
			plain = new(foldRune(r))
			alphabets[r].Store(plain)
		}
		return append(out, *plain...)
	}
	return append(out, foldRune(r)...)
}

var punctuation = map[rune]string{
	'‘': "'", '’': "'", '“': `"`, '”': `"`, '„': `"`, '«': `"`, '»': `"`, '「': `"`, '」': `"`,
	'。': ". ", '！': "! ", '？': "? ", '、': ",", '—': ", ", '–': ", ", '‐': "-", '‑': "-", '•': "*",
	'【': "[", '】': "]", 'ß': "ss",
}

func foldRune(r rune) string {
	if plain, listed := punctuation[r]; listed {
		return plain
	}
	if unicode.IsSpace(r) {
		return " "
	}
	if safe.IsHidden(r) {
		return ""
	}
	var out []rune
	for _, part := range norm.NFKD.String(string(r)) {
		switch letter, imitates := Imitates(part); {
		case imitates:
			out = append(out, letter)
		case part < utf8.RuneSelf:
			out = append(out, part)
		case !unicode.Is(unicode.Mn, part):
			out = append(out, unicode.ToLower(part))
		}
	}
	// A few ligatures stand for whole phrases, and would let a text grow many times over.
	const longestLigature = 3
	return string(out[:min(len(out), longestLigature)])
}

// Imitates gives the lower-case ASCII letter that a letter outside ASCII can pass for, in either
// case, by the confusables table of Unicode Technical Standard 39.
func Imitates(r rune) (rune, bool) {
	if r < utf8.RuneSelf || !unicode.IsLetter(r) {
		return 0, false
	}
	forms := []rune{unicode.ToLower(r), unicode.ToUpper(r)}
	if unicode.Is(unicode.Greek, r) && r != 'Ι' {
		// The two cases of a Greek letter pass for different Latin ones.
		forms[0] = r
	}
	for _, form := range forms {
		if skeleton := confusables.Skeleton(string(form)); len(skeleton) == 1 && isLetter(skeleton[0]) {
			return unicode.ToLower(rune(skeleton[0])), true
		}
	}
	return 0, false
}

// Fold is text in lower case, without accents, hidden characters, escapes or look-alike letters.
func Fold(text string) string { return lowerASCII(fold(text).text) }

// lowerASCII keeps every byte in its place.
func lowerASCII(text string) string {
	for i := range len(text) {
		if isUpper(text[i]) {
			lower := []byte(text)
			for ; i < len(lower); i++ {
				if isUpper(lower[i]) {
					lower[i] += 'a' - 'A'
				}
			}
			return string(lower)
		}
	}
	return text
}

func isUpper(c byte) bool  { return c >= 'A' && c <= 'Z' }
func isLower(c byte) bool  { return c >= 'a' && c <= 'z' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
