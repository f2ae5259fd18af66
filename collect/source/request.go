package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"mcpadmit/collect/internal/web"
	"mcpadmit/records"
)

// registry is one package registry.
type registry struct {
	base   string
	client *http.Client
}

func newRegistry(base string, client *http.Client) *registry {
	client.Timeout = 0 // A large archive takes long. Only silence ends a request.
	return &registry{base, client}
}

// statusError is a reply with another status than 200.
type statusError int

func (e statusError) Error() string {
	text := fmt.Sprintf("it answered %d %s", int(e), http.StatusText(int(e)))
	if e == http.StatusUnauthorized || e == http.StatusForbidden {
		text += ", so check your token for it"
	}
	return text
}

var errSilent = errors.New("it stopped answering")

func (r *registry) get(ctx context.Context, address, accept string) (*watchedBody, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	body := &watchedBody{cancel: cancel, silence: time.AfterFunc(records.ReplyTimeout, func() { cancel(errSilent) })}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		_ = body.Close()
		return nil, errors.New("it gave an address that cannot be parsed")
	}
	request.URL.User = nil
	request.Header.Set("Accept", accept)
	request.Header.Set("User-Agent", "mcpadmit")
	response, err := r.client.Do(request) //nolint:bodyclose // body closes it.
	if err != nil {
		_ = body.Close()
		return nil, web.WithoutURL(err)
	}
	body.response = response
	if response.StatusCode != http.StatusOK {
		_ = body.Close()
		return nil, statusError(response.StatusCode)
	}
	return body, nil
}

// watchedBody ends its request when nothing has arrived for some time.
type watchedBody struct {
	response *http.Response
	silence  *time.Timer
	cancel   context.CancelCauseFunc
}

func (b *watchedBody) Read(into []byte) (int, error) {
	b.silence.Reset(records.ReplyTimeout)
	return b.response.Body.Read(into)
}

func (b *watchedBody) Close() error {
	defer b.cancel(nil)
	b.silence.Stop()
	if b.response == nil {
		return nil
	}
	return b.response.Body.Close()
}
