package detect

import (
	"encoding/base64"
	"encoding/hex"
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	shortestEncoded = 16
	deepestEncoding = 3
)

// Only decoded text meets this expression, and honest listings have next to none.
var shellPayload = regexp.MustCompile(`\b(curl|wget)\s.*(://|\|)|\|\s*(ba|z)?sh\b|\brm\s+-[rf]|\bchmod\s+[+0-7]|/dev/tcp/|/bin/(ba|z)?sh\b|\bnc\s+-|(?i:\bpowershell\b.*\s-|\binvoke-expression\b)`)

// judgeEncoded judges what base64 and hex spell, and lays each hit at the encoded run.
func (s *scanner) judgeEncoded(p *passage) {
	if p.depth == deepestEncoding {
		return
	}
	for start, end := range encodedRuns(p.text) {
		decoded, encoding := decode(p.text[start:end])
		if encoding == "" {
			continue
		}
		for _, h := range s.judge(passage{subject: p.subject, field: p.field, text: decoded, depth: p.depth + 1}) {
			p.add(hit{rule: h.rule, start: start, end: end, message: "in " + encoding + ": " + h.message})
		}
		if shellPayload.MatchString(decoded) {
			p.add(hit{rule: markersRule, start: start, end: end, message: "hides a shell command in " + encoding})
		}
	}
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
