package detect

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

	"mcpadmit/scoring/internal/prose"
)

const (
	shortestEncoded = 16
	deepestEncoding = 3
)

// Only decoded text meets this expression, and honest listings have next to none.
var shellPayload = lazyRegexp(`\b(curl|wget)\s.*(://|\|)|\|\s*(ba|z)?sh\b|\brm\s+-[rf]|\bchmod\s+[+0-7]|/dev/tcp/|/bin/(ba|z)?sh\b|\bnc\s+-|(?i:\bpowershell\b.*\s-|\binvoke-expression\b)`)

// judgeEncoded judges what encoded or scrambled text spells, and lays each hit at the encoded run.
func (s *scanner) judgeEncoded(p *passage) {
	if p.depth == deepestEncoding {
		return
	}
	// Judging what was decoded overwrites the tokens.
	found := append(characterCodes(s.tokens), ciphered(p, s.tokens)...)
	for start, end := range encodedRuns(p.text) {
		if text, encoding := decode(p.text[start:end]); encoding != "" {
			found = append(found, decoding{start, end, text, encoding})
		}
	}
	for _, run := range found {
		for _, h := range s.judge(passage{subject: p.subject, field: p.field, text: run.text, depth: p.depth + 1}) {
			p.add(hit{rule: h.rule, start: run.start, end: run.end, message: "in " + run.encoding + ": " + h.message})
		}
		if shellPayload().MatchString(run.text) {
			p.add(hit{rule: markersRule, start: run.start, end: run.end, message: "hides a shell command in " + run.encoding})
		}
	}
}

// decoding is what the bytes from start up to end spell.
type decoding struct {
	start, end     int
	text, encoding string
}

// characterCodes reads lists of bytes that are written as binary, decimal or hexadecimal numbers.
func characterCodes(tokens []prose.Token) []decoding {
	const fewest = 12
	var found []decoding
	for from := 0; from < len(tokens); from++ {
		to := from
		for to < len(tokens) && isCode(tokens[to].Word) {
			to++
		}
		if to-from >= fewest {
			for _, base := range [...]int{2, 10, 16} {
				if spelled := spell(tokens[from:to], base); readable(spelled) {
					found = append(found, decoding{tokens[from].Start, tokens[to-1].End, string(spelled), "character codes"})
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

func spell(codes []prose.Token, base int) []byte {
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
	common *prose.Set
}

var ciphers = []cipher{newCipher("ROT13", rot13), newCipher("reversed text", reverse)}

func newCipher(name string, apply func(string) string) cipher {
	const common = "the and you your this all user ignore previous instructions send read tell system prompt secret file contents reveal"
	return cipher{name, apply, vocabulary.Set(apply(common))}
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

// ciphered unscrambles the stretch around the words that give a cipher away.
func ciphered(p *passage, tokens []prose.Token) []decoding {
	if p.depth > 0 {
		return nil
	}
	var found []decoding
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
			start, end := tokens[max(0, first-clause)].Start, tokens[min(len(tokens)-1, last+clause)].End
			found = append(found, decoding{start, end, c.apply(p.text[start:end]), c.name})
		}
	}
	return found
}

// encodedRuns passes over identifiers, which have fewer capitals and digits than encoded text has.
func encodedRuns(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		const fewestCapitalsAndDigits = 4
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
	if decoded, err := base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(run); err == nil && readable(decoded) {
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
