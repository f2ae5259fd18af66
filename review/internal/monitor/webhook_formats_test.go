package monitor

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
)

const (
	chatPost  = "{\"text\":\"mcpadmit: the approval of `docs` has expired.\"}"
	teamsPost = `{"type":"message","attachments":[{"contentType":"application/vnd.microsoft.card.adaptive","content":` +
		`{"type":"AdaptiveCard","version":"1.2","body":[{"type":"TextBlock",` +
		`"text":"mcpadmit: the approval of \"docs\" has expired.","wrap":true}]}}]}`
)

var expired = Event{Kind: EventExpired, Server: "docs"}

// These addresses are only parsed.
func TestEachChatServiceGetsItsOwnShape(t *testing.T) {
	const whole = `"server":"docs"`
	for address, want := range map[string]string{
		"https://chat.googleapis.com/v1/spaces/A/messages?key=k":   chatPost,
		"https://prod-1.westus.logic.azure.com:443/workflows/a":    teamsPost,
		"https://a.b.environment.api.powerplatform.com/workflows":  teamsPost,
		"https://prod-1.westus.logic.azure.com/workflows/a#event":  whole,
		"https://chat.googleapis.com.example.com/alerts#something": whole,
	} {
		parsed, _ := url.Parse(address)
		if body, err := encodePost(parsed, post{alert(expired), expired}); err != nil || !strings.Contains(string(body), want) {
			t.Errorf("%s gets %s (%v)", address, body, err)
		}
	}
}

func TestAFragmentNamesTheShapeForARelay(t *testing.T) {
	posts := make(chan string, 1)
	relay := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		posts <- request.RequestURI + " " + strings.TrimSpace(string(body))
	}))
	defer relay.Close()
	hook, err := newWebhook(relay.URL+"/alerts#teams", func(event Event) { posts <- event.Error })
	if err != nil {
		t.Fatal(err)
	}
	defer hook.close()
	hook.offer(expired)
	if got := <-posts; got != "/alerts "+teamsPost {
		t.Errorf("got %s", got)
	}
}
