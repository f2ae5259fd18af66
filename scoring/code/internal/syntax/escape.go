package syntax

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"
)

// AddEscaped appends the inside of a string literal that uses the backslash escapes which
// JavaScript and Python share. Each escape starts a new part, so that places stay exact.
func (l *Literal) AddEscaped(raw []byte, offset int) {
	for {
		plain := bytes.IndexByte(raw, '\\')
		if plain < 0 || plain == len(raw)-1 {
			l.Add(raw, offset)
			return
		}
		l.Add(raw[:plain], offset)
		decoded, size := unescape(raw[plain:])
		l.Add(decoded, offset+plain)
		raw, offset = raw[plain+size:], offset+plain+size
	}
}

// unescape decodes the escape at the start of raw. An unknown one stands for its own letter.
func unescape(raw []byte) (decoded []byte, size int) {
	const longest = len(`\u{0010FFFF}`)
	escape := string(raw[:min(len(raw), longest)])
	if r, _, rest, err := strconv.UnquoteChar(escape, 0); err == nil {
		return utf8.AppendRune(nil, r), len(escape) - len(rest)
	}
	if end := strings.IndexByte(escape, '}'); end > 0 && strings.HasPrefix(escape, `\u{`) {
		if r, err := strconv.ParseInt(escape[len(`\u{`):end], 16, 32); err == nil {
			return utf8.AppendRune(nil, rune(r)), end + 1
		}
	}
	if raw[1] == '\n' {
		return nil, 2
	}
	return raw[1:2], 2
}
