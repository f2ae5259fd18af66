package safe

import (
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON rewrites the hidden characters of an encoded document as \u escapes. Its value is unchanged.
func JSON(document []byte) []byte {
	var escaped []byte
	copied := 0
	for at := 0; at < len(document); {
		// Inside a string the encoder has escaped these already; outside one they are layout.
		if document[at] < 0x7F {
			at++
			continue
		}
		r, size := utf8.DecodeRune(document[at:])
		if IsHidden(r) {
			escaped = append(escaped, document[copied:at]...)
			for _, unit := range utf16.AppendRune(nil, r) {
				escaped = fmt.Appendf(escaped, `\u%04x`, unit)
			}
			copied = at + size
		}
		at += size
	}
	if escaped == nil {
		return document
	}
	return append(escaped, document[copied:]...)
}

// Markdown makes text one line that renders as itself: no link, image, HTML, emphasis or table cell.
func Markdown(text string) string {
	line := Line(text)
	afterDigits := strings.TrimLeft(line, "0123456789")
	var escaped strings.Builder
	for at, r := range line {
		numbersItem := at > 0 && at == len(line)-len(afterDigits) && (r == '.' || r == ')') && (len(afterDigits) == 1 || afterDigits[1] == ' ')
		startsBlock := at == 0 && strings.ContainsRune("-+=", r) || numbersItem
		startsLink := r == ':' && strings.HasPrefix(line[at:], "://") || r == '.' && strings.HasSuffix(strings.ToLower(line[max(0, at-3):at]), "www")
		switch {
		case at == 0 && r == ' ':
			// Indentation would start a code block, or let a list start after it.
			escaped.WriteString("&#32;")
		case r == '<':
			escaped.WriteString("&lt;")
		case r == '>':
			escaped.WriteString("&gt;")
		case r == '&':
			escaped.WriteString("&amp;")
		case startsBlock || startsLink || strings.ContainsRune("\\`*_[]#|~!$", r):
			escaped.WriteByte('\\')
			escaped.WriteRune(r)
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// Cell makes text one line that a spreadsheet does not run as a formula.
func Cell(text string) string {
	line := Line(text)
	if trimmed := strings.TrimLeft(line, " "); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + line
	}
	return line
}
