package monitor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"mcpadmit/records"
	"mcpadmit/review/internal/lists"
	"mcpadmit/review/internal/phrase"
)

const (
	webhookBacklog  = 1024
	webhookAttempts = 6
	webhookTimeout  = 10 * time.Second
	// webhookGrace is how long a stopping monitor waits for the backlog.
	webhookGrace = 2 * time.Second
	// These keep a post within what chat services accept. The log has the whole event.
	postedBytes, postedChanges, postedItems, postedText = 16 << 10, 50, 5, 300
)

// webhook posts alerts in order, on a goroutine of its own. A nil one posts nothing.
type webhook struct {
	address *url.URL
	log     func(Event)
	backlog chan post
	giveUp  context.CancelFunc
	done    chan struct{}
}

// post is an event with the sentence that chat services display.
type post struct {
	Text  string `json:"text"`
	Event `json:",inline"`
}

func newWebhook(address string, log func(Event)) (*webhook, error) {
	if address == "" {
		return nil, nil
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, records.Invalidf("the webhook is not an http or https URL; write it like https://hooks.example.com/alerts")
	}
	ctx, giveUp := context.WithCancel(context.Background())
	h := &webhook{
		address: parsed, log: log, backlog: make(chan post, webhookBacklog), giveUp: giveUp, done: make(chan struct{}),
	}
	go func() {
		defer close(h.done)
		for next := range h.backlog {
			if err := h.deliver(ctx, next); err != nil {
				h.lost(next, err)
			}
		}
	}()
	return h, nil
}

// offer never waits.
func (h *webhook) offer(event Event) {
	text := alert(event)
	if h == nil || text == "" {
		return
	}
	next := post{text, abridged(event)}
	select {
	case h.backlog <- next:
	default:
		h.lost(next, errors.New("too many alerts are waiting"))
	}
}

func (h *webhook) close() {
	if h != nil {
		close(h.backlog)
		defer time.AfterFunc(webhookGrace, h.giveUp).Stop()
		<-h.done
		h.giveUp()
	}
}

// lost keeps the address out of the log: its path, and often its host, is the credential.
func (h *webhook) lost(p post, err error) {
	if failed, named := errors.AsType[*url.Error](err); named {
		err = failed.Err
	}
	cause := strings.NewReplacer(h.address.Host, "its host", h.address.Hostname(), "its host").Replace(err.Error())
	h.log(Event{Kind: EventWebhookFailed, Server: p.Server, Error: fmt.Sprintf("the event %q was not posted: %s", p.Kind, cause)})
}

func (h *webhook) deliver(ctx context.Context, p post) error {
	body, err := encodePost(h.address, p)
	if err != nil {
		return err
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, h.address.String(), body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	reply, err := webhookClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered HTTP %d", reply.StatusCode)
	}
	return nil
}

// webhookClient has no logger, and passes errors through, because both would quote the address.
var webhookClient = retryablehttp.Client{
	HTTPClient: &http.Client{
		Timeout: webhookTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	},
	RetryMax: webhookAttempts - 1, ErrorHandler: retryablehttp.PassthroughErrorHandler,
	Backoff: func(_, _ time.Duration, attempt int, _ *http.Response) time.Duration {
		return time.Second / 2 * time.Duration(math.Pow(3, float64(attempt)))
	},
	CheckRetry: func(ctx context.Context, reply *http.Response, err error) (bool, error) {
		return ctx.Err() == nil && (err != nil || reply.StatusCode >= http.StatusInternalServerError ||
			reply.StatusCode == http.StatusTooManyRequests || reply.StatusCode == http.StatusRequestTimeout), nil
	},
}

var notPlain = regexp.MustCompile(`[^\pL\pN ._/-]`)

// alert is the sentence for an event that a person should hear of, or "". Chat services differ in
// what they read as markup, links and mentions, so it holds no word that a server wrote.
func alert(event Event) string {
	name := "`" + notPlain.ReplaceAllString(event.Server, "?") + "`"
	switch {
	case event.Kind == EventTriggered:
		var kinds []string
		for _, change := range event.Changes {
			kinds = append(kinds, notPlain.ReplaceAllString(string(change.Kind), "?"))
		}

		text := fmt.Sprintf("mcpadmit: %s needs a re-review (%s).", name, strings.Join(lists.Union(kinds), ", "))
		if event.Exposed {
			text += " Agents are exposed: freeze it first."
		}
		return text
	case event.Kind == EventFailed:
		return fmt.Sprintf("mcpadmit: %s could not be checked.", name)
	case event.Kind == EventRecovered:
		return fmt.Sprintf("mcpadmit: %s can be checked again.", name)
	case event.Kind == EventExpiring:
		return fmt.Sprintf("mcpadmit: the approval of %s expires on %s.", name, phrase.Date(event.ExpiresAt))
	case event.Kind == EventExpired:
		return fmt.Sprintf("mcpadmit: the approval of %s has expired.", name)
	case event.Kind == EventAdvisoriesFailed:
		return fmt.Sprintf("mcpadmit: the monitor cannot fetch advisories, starting with those of %s.", name)
	case event.Kind == EventError && slices.Contains(event.Notes, stopped):
		return "mcpadmit: the monitor has stopped, and no server is being checked."
	case event.Kind == EventError && event.Server == "":
		return "mcpadmit: the monitor cannot read its database."
	case event.Kind == EventError:
		return fmt.Sprintf("mcpadmit: the monitor cannot run or store its check of %s.", name)
	}
	return ""
}

// abridged cuts all that a server can make long.
func abridged(event Event) Event {
	cut := func(text string) string {
		if len(text) <= postedText {
			return text
		}
		return strings.ToValidUTF8(text[:postedText], "") + "..."
	}
	few := func(texts []string) []string { return lists.Map(texts[:min(len(texts), postedItems)], cut) }
	changes := event.Changes[:min(len(event.Changes), postedChanges)]
	event.Changes, event.Error, event.Notes = nil, cut(event.Error), few(event.Notes)
	event.Notices = nil // No alert is about them.
	room := postedBytes
	for _, change := range changes {
		change.Tool, change.Name, change.Detail = cut(change.Tool), cut(change.Name), cut(change.Detail)
		change.Old, change.New, change.Paths = cut(change.Old), cut(change.New), few(change.Paths)
		encoded, _ := records.EncodeLine(change)
		room -= len(encoded)
		if room < 0 {
			break
		}
		event.Changes = append(event.Changes, change)
	}
	return event
}
