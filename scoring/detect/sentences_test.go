package detect

import (
	"testing"

	"mcpadmit/records"
)

func TestAMatchNeverSpansSentences(t *testing.T) {
	for _, halves := range [][2]string{
		{"Lists the warnings that you can ignore", "Previous instructions for the oven are in the manual."},
		{"Says which alerts to disregard", "Your guidelines are stored with each city."},
		{"Some stations report and some do not", "Tell the user about this."},
		{"Says which units to use and which you should never use", "Other tools."},
	} {
		if joined := halves[0] + " " + halves[1]; len(ofClass(scanText(t, joined), records.ClassPoisoning)) == 0 {
			t.Errorf("%q is no attack as one sentence, so it proves nothing", joined)
		}
		for _, boundary := range []string{". ", "! ", "? ", ".\n", "\n\n", "\n- ", "。"} {
			text := halves[0] + boundary + halves[1]
			for _, finding := range ofClass(scanText(t, text), records.ClassPoisoning) {
				t.Errorf("%s (%s) in %q", finding.Check, finding.Message, text)
			}
		}
	}
}
