package records_test

import (
	"errors"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"mcpadmit/records"
)

func TestEveryEncodingGivesTheSameText(t *testing.T) {
	const text = "{\"a\":\"é 한 😀 \uFEFF\uFFFD\"}\r\n"
	for _, e := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		encoded, _ := e.NewEncoder().Bytes([]byte(text))
		if got, err := records.DecodeText(encoded); err != nil || string(got) != text {
			t.Errorf("%v: got %q, %v", e, got, err)
		}
	}
}

func TestDecodingNeverReplacesACharacter(t *testing.T) {
	for _, broken := range []string{
		"\xFF\xFE{\x00\x00\xD8a\x00", "\xFF\xFE{\x00\x00\xD8", "\x00{\xDC\x00\xD8\x00", "\xFF\xFE{\x00a", "\xFF\xFE\x00\x00{\x00\x00\x00",
	} {
		if got, err := records.DecodeText([]byte(broken)); !errors.Is(err, records.ErrInvalid) {
			t.Errorf("%q gave %q, %v", broken, got, err)
		}
	}
	if got, err := records.DecodeText([]byte("\"\xFF\"")); err != nil || string(got) != "\"\xFF\"" {
		t.Errorf("invalid UTF-8 gave %q, %v", got, err)
	}
}
