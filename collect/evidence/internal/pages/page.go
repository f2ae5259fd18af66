// Package pages reads documentation pages and finds the sentences that claim a safeguard.
package pages

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"mcpadmit/collect/evidence/internal/fetch"
)

// Page is the text of a documentation page.
type Page struct {
	// URL is where the redirects ended.
	URL *url.URL
	// Text has a blank line between blocks.
	Text string
}

// textLimit bounds the time that the rules can take.
const textLimit = 512 << 10

// Fetch reads a page of HTML, Markdown or plain text.
func Fetch(ctx context.Context, client fetch.Client, address string) (Page, error) {
	reply, err := client.Do(ctx, fetch.Request{URL: address, Header: fetch.Accept("text/markdown, text/html, text/plain"), Limit: 4 << 20})
	var text strings.Builder
	switch mediaType := fetch.MediaType(reply.Header); {
	case err != nil:
		return Page{}, err
	case strings.Contains(mediaType, "html"):
		document, err := html.Parse(bytes.NewReader(reply.Body))
		if err != nil {
			return Page{}, fetch.Malformed(address, err.Error())
		}
		writeVisible(&text, document)
	case strings.HasPrefix(mediaType, "text/"):
		text.WriteString(fromMarkdown(string(reply.Body)))
	default:
		return Page{}, fetch.Malformed(address, "it is not HTML, Markdown or text")
	}
	if text.Len() > textLimit {
		return Page{}, fmt.Errorf("%s has over %d KiB of text; name the page about security instead", fetch.Shown(address), textLimit>>10)
	}
	return Page{URL: reply.URL, Text: text.String()}, nil
}

var (
	unseenElements = strings.Fields("head script style template noscript svg nav footer del s")
	inlineElements = strings.Fields("a abbr b br code em i kbd mark small span strong sub sup u")
	hiddenStyle    = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)
	whitespace     = regexp.MustCompile(`[\s\x{a0}]+`)

	markdownComment = regexp.MustCompile(`(?s)<!--.*?-->|~~.*?~~`)
	markdownLink    = regexp.MustCompile(`\[([^\]]*)\]\([^)]*\)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ +(.*)$`)
	markdownItem    = regexp.MustCompile(`(?m)^[ \t]*([-*+]|\d+\.|\|) +`)
	blockEnd        = regexp.MustCompile(`\n[ \t\r]*\n`)
	sentenceEnd     = regexp.MustCompile(`([.!?]["”')]?) (["“(]?[A-Z]|[a-z]+_)`)
)

// writeVisible leaves out what a reader of the page would not see: a quotation must be one that
// the reviewer can find.
func writeVisible(text *strings.Builder, node *html.Node) {
	if node.Type == html.TextNode {
		text.WriteString(whitespace.ReplaceAllString(node.Data, " "))
		return
	}
	if slices.Contains(unseenElements, node.Data) || slices.ContainsFunc(node.Attr, func(a html.Attribute) bool {
		return a.Key == "hidden" || a.Key == "style" && hiddenStyle.MatchString(a.Val)
	}) {
		return
	}
	boundary := "\n\n"
	if node.Data == "br" {
		boundary = " "
	} else if slices.Contains(inlineElements, node.Data) {
		boundary = ""
	}
	text.WriteString(boundary)
	for child := range node.ChildNodes() {
		writeVisible(text, child)
	}
	text.WriteString(boundary)
}

func fromMarkdown(text string) string {
	text = markdownComment.ReplaceAllString(text, "")
	text = markdownLink.ReplaceAllString(text, "$1")
	text = markdownHeading.ReplaceAllString(text, "\n$1\n")
	text = markdownItem.ReplaceAllString(text, "\n")
	return strings.NewReplacer("**", "", "`", "").Replace(text)
}

// sentences splits a text. A list that a colon introduces stays apart from its lead.
func sentences(text string) []string {
	var all []string
	for _, block := range blockEnd.Split(text, -1) {
		if block = strings.TrimSpace(whitespace.ReplaceAllString(block, " ")); block != "" {
			all = append(all, strings.Split(sentenceEnd.ReplaceAllString(block, "$1\n$2"), "\n")...)
		}
	}
	return all
}

// Mentions reports whether the page has a name or address as a whole word, not as part of a longer one.
func (p Page) Mentions(name string) bool {
	mentioned, err := regexp.MatchString(`(?i)(^|[^\w@./-])`+regexp.QuoteMeta(name)+`/?($|[^\w./-]|\.($|\s))`, p.Text)
	return mentioned && err == nil
}
