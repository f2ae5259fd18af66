package records

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// DecodeText turns the bytes of a text file into UTF-8 without a byte order mark. It takes UTF-8,
// and UTF-16 in either byte order, marked or not. No character is ever replaced: a lone surrogate
// is refused, and invalid UTF-8 is passed on for the parser to refuse at its place.
// The result may share memory with data.
func DecodeText(data []byte) ([]byte, error) {
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	var err error
	switch {
	case len(data) < 2:
	case starts("\xFF\xFE\x00\x00"), starts("\x00\x00"), len(data) >= 4 && string(data[1:4]) == "\x00\x00\x00":
		return nil, Invalidf("it is UTF-32 or not text at all; save it as UTF-8")
	// Unmarked UTF-16 shows by its zero byte: every format that we read starts with ASCII.
	case starts("\xFE\xFF"), data[0] == 0:
		data, err = decodeUTF16(data, binary.BigEndian)
	case starts("\xFF\xFE"), data[1] == 0:
		data, err = decodeUTF16(data, binary.LittleEndian)
	}
	// A tool that re-saves a marked file can mark it twice.
	for starts("\uFEFF") {
		data = data[len("\uFEFF"):]
	}
	return data, err
}

func decodeUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	if len(data)%2 != 0 {
		return nil, Invalidf("it looks like UTF-16 but ends in half a character; save it again as UTF-8")
	}
	text := make([]byte, 0, len(data)/2)
	for at := 0; at < len(data); at += 2 {
		r := rune(order.Uint16(data[at:]))
		if utf16.IsSurrogate(r) {
			var low rune
			if at+2 < len(data) {
				low = rune(order.Uint16(data[at+2:]))
			}
			if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
				return nil, Invalidf("its UTF-16 has a lone surrogate, which is not a character, at byte %d; save it again from its source", at)
			}
			at += 2
		}
		text = utf8.AppendRune(text, r)
	}
	return text, nil
}

// Count writes a number with a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
