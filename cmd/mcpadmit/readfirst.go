package main

import (
	"strings"

	"mcpadmit/records/safe"
	"mcpadmit/scoring/readfirst"
)

func printReadFirst(p *printer, sentences []readfirst.Sentence) {
	if len(sentences) == 0 {
		return
	}
	p.section("Read these first (an order of reading, not findings)")
	for _, sentence := range sentences {
		p.hanging(tonePlain, "  ", "    ", safe.Line(strings.TrimSpace(sentence.Ref.Label()+" "+sentence.Path)))
		p.hanging(tonePlain, "    > ", "    > ", sentence.Text)
	}
}
