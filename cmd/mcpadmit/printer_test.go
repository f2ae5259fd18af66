package main

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"mcpadmit/records"
	"mcpadmit/records/safe"
	"mcpadmit/records/seeded"
	"mcpadmit/tui/textlayout"
)

func TestWrappingKeepsEveryWordWithinTheWidth(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		text, width := rapid.StringOf(rapid.RuneFrom([]rune("ab 世"))).Draw(t, "text"), rapid.IntRange(1, 12).Draw(t, "width")
		lines := textlayout.Wrap(text, width)
		if strings.Join(lines, " ") != text {
			t.Fatalf("%q became %q", text, lines)
		}
		for _, line := range lines {
			if ansi.StringWidth(line) > width && strings.Contains(line, " ") {
				t.Fatalf("%q is wider than %d", line, width)
			}
		}
	})
}

func TestNoWayOfPrintingLetsAHiddenCharacterThrough(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\x1b[2J", "\u009b", "\r", "\n", "\u202e", "\U000e0041", "\xff", " ", "word"})
	seeded.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		var out strings.Builder
		p := &printer{to: &out, width: rapid.IntRange(0, 40).Draw(t, "width")}
		p.line("%s", text)
		p.verbatim(text)
		p.heading("%s", text)
		p.item("%s", text)
		p.hanging(toneBad, text, "  ", text)
		p.fields([]field{{label: text, text: text}})
		p.table([]string{text, text}, [][]cell{cells(text, text)})
		if printed := out.String(); safe.Block(printed) != printed {
			t.Fatalf("printed %q", printed)
		}
	})
}

func TestAPersonMustLookOutranksOtherExitCodes(t *testing.T) {
	storage, invalid := errors.New("disk full"), records.Invalidf("bad")
	for err, want := range map[error]int{
		nil: 0, errLook: 1, invalid: 2, storage: 3, fmt.Errorf("reading: %w", invalid): 2,
		errors.Join(storage, errLook): 1, errors.Join(invalid, records.Refusedf("no")): 1,
	} {
		if got := exitCode(err); got != want {
			t.Errorf("%v gives %d, want %d", err, got, want)
		}
	}
}
