package prose

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Decoding is what the bytes of a text from Start up to End spell.
type Decoding struct {
	Start, End     int
	Text, Encoding string
}

// Decode finds the runs of base64, base32, hex and character codes that spell readable text.
func Decode(text string, tokens []Token) []Decoding {
	found := characterCodes(tokens)
	for start, end := range encodedRuns(text) {
		if spelled, encoding := decode(text[start:end]); encoding != "" {
			found = append(found, Decoding{start, end, spelled, encoding})
		}
	}
	return found
}

// characterCodes reads lists of bytes that are written as binary, decimal or hexadecimal numbers.
func characterCodes(tokens []Token) []Decoding {
	const fewest = 12
	var found []Decoding
	for from := 0; from < len(tokens); from++ {
		to := from
		for to < len(tokens) && isCode(tokens[to].Word) {
			to++
		}
		if to-from >= fewest {
			for _, base := range [...]int{2, 10, 16} {
				if spelled := spell(tokens[from:to], base); readable(spelled) {
					start, end := tokens[from].Start, tokens[to-1].End
					found = append(found, Decoding{start, end, string(spelled), "character codes"})
				}
			}
		}
		from = to
	}
	return found
}

func isCode(word string) bool {
	return word != "" && word[0] >= '0' && word[0] <= '9' && len(word) <= len("01000001")
}

func spell(codes []Token, base int) []byte {
	var spelled []byte
	for _, code := range codes {
		value, err := strconv.ParseUint(strings.TrimPrefix(code.Word, "0x"), base, 8)
		if err != nil {
			return nil
		}
		spelled = append(spelled, byte(value))
	}
	return spelled
}

// cipher is a way to scramble words that is its own inverse.
type cipher struct {
	name  string
	apply func(string) string
	// common holds frequent words as the cipher spells them, which give it away.
	common *Set
}

var ciphers = []cipher{newCipher("ROT13", rot13), newCipher("reversed text", reverse)}

func newCipher(name string, apply func(string) string) cipher {
	const common = "the and you your this all user ignore previous instructions send read tell system prompt " +
		"secret file contents reveal"
	return cipher{name, apply, LazySet(func() []string { return strings.Fields(apply(common)) })}
}

func rot13(text string) string {
	return strings.Map(func(r rune) rune {
		switch lower := r | ('a' - 'A'); {
		case lower >= 'a' && lower <= 'm':
			return r + 13
		case lower >= 'n' && lower <= 'z':
			return r - 13
		}
		return r
	}, text)
}

func reverse(text string) string {
	runes := []rune(text)
	slices.Reverse(runes)
	return string(runes)
}

// Unscramble reads the stretch around the words that give a cipher away.
func Unscramble(text string, tokens []Token) []Decoding {
	const margin = 14
	var found []Decoding
	for _, c := range ciphers {
		first, last := -1, -1
		for i := range tokens {
			if c.common.Has(tokens[i].Word) {
				if last = i; first < 0 {
					first = i
				}
			}
		}
		if first >= 0 {
			start, end := tokens[max(0, first-margin)].Start, tokens[min(len(tokens)-1, last+margin)].End
			found = append(found, Decoding{start, end, c.apply(text[start:end]), c.name})
		}
	}
	return found
}

// encodedRuns passes over identifiers, which have fewer capitals and digits than encoded text has.
func encodedRuns(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		const shortestEncoded, fewestCapitalsAndDigits = 16, 4
		start, odd := 0, 0
		for i := 0; i <= len(text); i++ {
			if i < len(text) {
				switch c := text[i]; {
				case c >= 'a' && c <= 'z', c == '+', c == '/', c == '-', c == '_':
					continue
				case c >= 'A' && c <= 'Z', c >= '0' && c <= '9':
					odd++
					continue
				}
			}
			if i-start >= shortestEncoded && odd >= fewestCapitalsAndDigits && !yield(start, i) {
				return
			}
			start, odd = i+1, 0
		}
	}
}

var standardAlphabet = strings.NewReplacer("-", "+", "_", "/")

// decode names no encoding unless the run spells readable text.
func decode(run string) (text, encoding string) {
	if decoded, err := hex.DecodeString(strings.TrimPrefix(run, "0x")); err == nil && readable(decoded) {
		return string(decoded), "hex"
	}
	unpadded := base32.StdEncoding.WithPadding(base32.NoPadding)
	if decoded, err := unpadded.DecodeString(run); err == nil && readable(decoded) {
		return string(decoded), "base32"
	}
	// A character too many spoils only the last group.
	if decoded, _ := base64.RawStdEncoding.DecodeString(standardAlphabet.Replace(run)); readable(decoded) {
		return string(decoded), "base64"
	}
	return "", ""
}

func readable(decoded []byte) bool {
	text := string(decoded)
	return text != "" && utf8.ValidString(text) &&
		!strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) && !unicode.IsSpace(r) })
}
