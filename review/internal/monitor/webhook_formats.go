package monitor

import (
	"net/url"
	"strings"

	"mcpadmit/records"
)

// webhookFormats encode a post for each kind of receiver. Google Chat refuses a field that it does
// not know, and a Teams workflow shows only a card, so those two get the sentence alone.
var webhookFormats = map[string]func(post) ([]byte, error){
	"event":       records.EncodeLine[post],
	"google-chat": func(p post) ([]byte, error) { return records.EncodeLine(map[string]string{"text": p.Text}) },
	"teams":       teamsCard,
}

// serviceDomains are where each service's webhooks lie.
var serviceDomains = map[string]string{
	"chat.googleapis.com":   "google-chat",
	"logic.azure.com":       "teams",
	"api.powerplatform.com": "teams",
	"webhook.office.com":    "teams",
}

// encodePost goes by the address's host, unless its fragment names a format. A fragment is never sent.
func encodePost(address *url.URL, p post) ([]byte, error) {
	if encode, named := webhookFormats[address.Fragment]; named {
		return encode(p)
	}
	for domain, format := range serviceDomains {
		if strings.HasSuffix("."+strings.ToLower(address.Hostname()), "."+domain) {
			return webhookFormats[format](p)
		}
	}
	return webhookFormats["event"](p)
}

func teamsCard(p post) ([]byte, error) {
	type block struct {
		Type string `json:"type"`
		Text string `json:"text"`
		Wrap bool   `json:"wrap"`
	}
	type card struct {
		Type    string  `json:"type"`
		Version string  `json:"version"`
		Body    []block `json:"body"`
	}
	type attachment struct {
		ContentType string `json:"contentType"`
		Content     card   `json:"content"`
	}
	// A card has no code spans, and would show the backticks.
	text := block{"TextBlock", strings.ReplaceAll(p.Text, "`", `"`), true}
	return records.EncodeLine(struct {
		Type        string       `json:"type"`
		Attachments []attachment `json:"attachments"`
	}{"message", []attachment{{"application/vnd.microsoft.card.adaptive", card{"AdaptiveCard", "1.2", []block{text}}}}})
}
